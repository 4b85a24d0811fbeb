// OpenCV's own header, which is the first to declare cv::cuda's classes.
#pragma once
#pragma GCC system_header

#include "../../oxpp_cv_tags.hpp"

#include_next <opencv2/core/base.hpp>
