// OpenCV's own list, and the modules that oxpp has whole. Programs test these macros before they use a module.
#pragma once
#pragma GCC system_header

#include_next <opencv2/opencv_modules.hpp>

#define HAVE_OPENCV_CUDAARITHM
#define HAVE_OPENCV_CUDAFILTERS
#define HAVE_OPENCV_CUDAIMGPROC
#define HAVE_OPENCV_CUDAWARPING
