// The level that THRESH_OTSU chooses.
#pragma once

#include <opencv2/core/cuda.hpp>

namespace cv::cuda::bridge {

// The greatest value of the darker class, of CV_8UC1 or CV_16UC1. It waits for the stream.
double otsu_level(InputArray src, Stream& stream);

}  // namespace cv::cuda::bridge
