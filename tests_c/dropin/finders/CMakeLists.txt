# A project that knows nothing of oxpp, and reaches for the NPP in CUDA_TOOLKIT_ROOT_DIR in every other way.
cmake_minimum_required(VERSION 3.10)
project(npp_finder LANGUAGES C)
cmake_policy(GET CMP0102 policy)
if(policy)
  message(FATAL_ERROR "The project's policies have changed")
endif()
set(folder "${CUDA_TOOLKIT_ROOT_DIR}/lib64")

find_package(CUDA REQUIRED)
file(WRITE "${PROJECT_BINARY_DIR}/found.txt" "${CUDA_npp_LIBRARY}")
include_directories(${CUDA_INCLUDE_DIRS})
link_directories("${folder}")

find_library(hinted nppc HINTS "${folder}")
find_library(confined nppc PATHS "${folder}" NO_DEFAULT_PATH)
file(APPEND "${PROJECT_BINARY_DIR}/found.txt" ";${hinted}")

add_library(imported UNKNOWN IMPORTED)
set_target_properties(imported PROPERTIES IMPORTED_LOCATION "${confined}")

function(program name)
  add_executable(${name} ../release.c)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

program(by_variable ${CUDA_npp_LIBRARY})
program(by_name nppc)
program(by_hint ${hinted})
program(by_confined_search ${confined})
program(by_path "${folder}/libnppc.so")
# Before 3.21, CMake cannot list imported targets.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set_target_properties(imported PROPERTIES IMPORTED_LOCATION "${hinted}")
endif()
program(by_imported_target imported)
