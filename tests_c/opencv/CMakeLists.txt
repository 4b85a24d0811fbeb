# A project that was written for an OpenCV with CUDA. It names oxpp only where it compares with, or times, a C call.
cmake_minimum_required(VERSION 3.20)
project(cv_cuda_user LANGUAGES CXX)

find_package(OpenCV REQUIRED COMPONENTS core imgproc video cudaarithm cudafilters cudaimgproc cudawarping)
if(NOT OpenCV_CUDA_VERSION)
  message(FATAL_ERROR "This OpenCV has no CUDA")
endif()
if(TARGET opencv_geometry)
  # OpenCV 5 has moved some of the CPU functions that are compared with.
  list(APPEND OpenCV_LIBS opencv_geometry)
endif()
include_directories(${OpenCV_INCLUDE_DIRS})
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Werror -pedantic)
get_filename_component(repository ../.. ABSOLUTE)

# It is in the oldest C++ that OpenCV takes, and has a search of its own.
add_subdirectory(example)

file(GLOB sources *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(test_${name} "${source}")
  target_link_libraries(test_${name} ${OpenCV_LIBS} oxpp::oxpp)
endforeach()

if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  enable_language(CUDA)
  add_executable(own_kernel own_kernel.cu)
  set_target_properties(own_kernel PROPERTIES CUDA_STANDARD 17
    COMPILE_OPTIONS "-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror")
  target_link_libraries(own_kernel ${OpenCV_LIBS})
endif()

file(GLOB sources "${repository}/tools/bench/cv_cuda/*.cpp")
add_executable(cv_cuda_bench ${sources})
set_target_properties(cv_cuda_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(cv_cuda_bench ${OpenCV_LIBS} oxpp::oxpp)
