// All of OpenCV's modules, and oxpp's.
#pragma once
#pragma GCC system_header

#include_next <opencv2/opencv.hpp>

#include "cudaarithm.hpp"
#include "cudafilters.hpp"
#include "cudaimgproc.hpp"
#include "cudaoptflow.hpp"
#include "cudawarping.hpp"
#if defined(HAVE_OPENCV_FEATURES2D) || defined(HAVE_OPENCV_FEATURES)
#include "cudafeatures2d.hpp"
#endif
