// cv::cuda's core, for the modules' headers.
#pragma once

#include <opencv2/core/cuda.hpp>

#ifndef OXPP_CV_CUDA_HPP
#error "OpenCV's own headers were included first. Put the folder of oxpp's cv::cuda headers before OpenCV's on the include path."
#endif
