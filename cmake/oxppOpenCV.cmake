# oxpp::opencv, which is cv::cuda compiled against the OpenCV that the project has found.

cmake_policy(VERSION 3.20)

function(oxpp_add_opencv_target layer_dir)
  if(TARGET oxpp::opencv)
    return()
  endif()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT CXX IN_LIST languages)
    message(FATAL_ERROR "oxpp's cv::cuda is C++, so the project must enable CXX before it finds OpenCV")
  elseif(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    message(FATAL_ERROR "oxpp's cv::cuda needs Linux")
  elseif(OpenCV_VERSION VERSION_LESS 4.5.3)
    message(FATAL_ERROR "oxpp's cv::cuda needs OpenCV 4.5.3 or later, and ${OpenCV_DIR} has ${OpenCV_VERSION}")
  elseif(OpenCV_CUDA_VERSION)
    message(FATAL_ERROR "oxpp's cv::cuda needs an OpenCV without CUDA, and the one in ${OpenCV_DIR} has its own")
  elseif(NOT TARGET opencv_imgproc)
    message(FATAL_ERROR "oxpp's cv::cuda needs OpenCV's imgproc, which the one in ${OpenCV_DIR} lacks")
  endif()

  file(GLOB sources "${layer_dir}/src/*/*.cpp")
  set(modules opencv_imgproc opencv_core)
  if(TARGET opencv_features)
    list(PREPEND modules opencv_features)
  elseif(TARGET opencv_features2d)
    list(PREPEND modules opencv_features2d)
  else()
    list(FILTER sources EXCLUDE REGEX "/cudafeatures2d/[^/]*$")
  endif()

  # A static library leaves nothing more to install. Parsing OpenCV's headers once makes it quick to build.
  add_library(oxpp_opencv STATIC EXCLUDE_FROM_ALL ${sources})
  set_target_properties(oxpp_opencv PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON
    AUTOMOC OFF AUTOUIC OFF CXX_CLANG_TIDY "" CXX_VISIBILITY_PRESET default LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES ""
    ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  # These come after the project's own options, which may be for an older C++, or make any warning an error.
  target_compile_options(oxpp_opencv PRIVATE -std=gnu++17 -O2 -fno-fast-math
    "$<IF:$<BOOL:$ENV{OXPP_DENY_WARNINGS}>,-Wall;-Wextra;-Werror,-w>")
  target_include_directories(oxpp_opencv BEFORE PUBLIC "${layer_dir}/include")
  # A project may declare `class GpuMat;` for itself, before any header of OpenCV's.
  target_compile_options(oxpp_opencv INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX,CUDA>:SHELL:-include \"${layer_dir}/include/oxpp_cv_tags.hpp\">")
  file(STRINGS "${layer_dir}/link-flags.txt" link_flags)
  target_link_libraries(oxpp_opencv PUBLIC ${modules} PRIVATE oxpp::oxpp ${link_flags})

  # A project can export targets that link an imported one.
  add_library(oxpp::opencv INTERFACE IMPORTED GLOBAL)
  target_link_libraries(oxpp::opencv INTERFACE oxpp_opencv)
endfunction()
