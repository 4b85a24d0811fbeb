// With this macro, MultiBandBlender would have members that the stitching library was built without.
#pragma once
#pragma GCC system_header

#include <opencv2/opencv_modules.hpp>

#undef HAVE_OPENCV_CUDAARITHM
#include_next <opencv2/stitching/detail/blenders.hpp>
#define HAVE_OPENCV_CUDAARITHM
