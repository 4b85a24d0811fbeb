# Gives an unchanged project cv::cuda on the stock OpenCV that it finds:
#
#   cmake -DCMAKE_PROJECT_INCLUDE=PREFIX/lib/cmake/oxpp/oxppAsOpenCVCuda.cmake ...
#
# The project's own find_package(OpenCV) runs as it is written, with its paths and version. This file only watches two
# variables that OpenCV's package sets.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "oxppAsOpenCVCuda.cmake needs CMake 3.20 or later")
endif()
# project() gives this file no policy scope of its own.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

set(oxpp_opencv_modules opencv_cudaarithm opencv_cudafeatures2d opencv_cudafilters opencv_cudaimgproc
  opencv_cudaoptflow opencv_cudawarping CACHE INTERNAL "")

# The package has listed its modules, and has not yet looked for those that the project asks for.
function(oxpp_on_opencv_components variable access value)
  if(access STREQUAL "MODIFIED_ACCESS")
    list(APPEND value ${oxpp_opencv_modules})
    list(REMOVE_DUPLICATES value)
    set(OpenCV_LIB_COMPONENTS "${value}" PARENT_SCOPE)
  endif()
endfunction()

# The package has defined its targets, in the folder that asked for it.
function(oxpp_on_opencv_libraries variable access)
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR NOT TARGET opencv_core)
    return()
  endif()
  find_package(oxpp REQUIRED COMPONENTS opencv PATHS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" NO_DEFAULT_PATH
    NO_CMAKE_FIND_ROOT_PATH)
  if(NOT TARGET opencv_cudaarithm)
    # GpuMat is core's, so a program may use it and link nothing else.
    set_property(TARGET opencv_core APPEND PROPERTY INTERFACE_LINK_LIBRARIES oxpp::opencv)
    foreach(module IN LISTS oxpp_opencv_modules)
      add_library(${module} INTERFACE IMPORTED)
      target_link_libraries(${module} INTERFACE oxpp::opencv)
    endforeach()
    message(STATUS "oxpp gives cv::cuda to OpenCV ${OpenCV_VERSION}")
  endif()
  get_target_property(headers oxpp_opencv INTERFACE_INCLUDE_DIRECTORIES)
  list(APPEND headers ${OpenCV_INCLUDE_DIRS})
  list(REMOVE_DUPLICATES headers)
  set(OpenCV_INCLUDE_DIRS "${headers}" PARENT_SCOPE)
  # Projects test this before they build their cv::cuda code.
  set(OpenCV_CUDA_VERSION 13.0 PARENT_SCOPE)
endfunction()

variable_watch(OpenCV_LIB_COMPONENTS oxpp_on_opencv_components)
variable_watch(OpenCV_LIBRARIES oxpp_on_opencv_libraries)
cmake_policy(POP)
