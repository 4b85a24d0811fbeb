// OpenCV's own header, after oxpp's tag has been put on the functions that name none of its classes.
#pragma once
#pragma GCC system_header

#define OXPP_CV_CUDA_HPP

#include <opencv2/core.hpp>

#include "../../oxpp_cv_tags.hpp"

namespace cv {
namespace cuda {
OXPP_CV_TAG void createContinuous(int rows, int cols, int type, OutputArray arr);
OXPP_CV_TAG void ensureSizeIsEnough(int rows, int cols, int type, OutputArray arr);
OXPP_CV_TAG void setBufferPoolUsage(bool on);
OXPP_CV_TAG void setBufferPoolConfig(int deviceId, size_t stackSize, int stackCount);
OXPP_CV_TAG void registerPageLocked(Mat& m);
OXPP_CV_TAG void unregisterPageLocked(Mat& m);
OXPP_CV_TAG int getCudaEnabledDeviceCount();
OXPP_CV_TAG void setDevice(int device);
OXPP_CV_TAG int getDevice();
OXPP_CV_TAG void resetDevice();
OXPP_CV_TAG void printCudaDeviceInfo(int device);
OXPP_CV_TAG void printShortCudaDeviceInfo(int device);
}  // namespace cuda
}  // namespace cv

// Its parameter is an enum that cannot be declared ahead, so it gets another name in place of a tag.
#define deviceSupports deviceSupportsWithOxpp

#include_next <opencv2/core/cuda.hpp>

namespace cv {
namespace cuda {
// OpenCV has this from 4.8 on.
Stream wrapStream(size_t cudaStreamMemoryAddress);
}  // namespace cuda
}  // namespace cv
