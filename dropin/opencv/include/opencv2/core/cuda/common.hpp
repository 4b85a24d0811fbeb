// Up to OpenCV 4.6, this header names a type that CUDA 12 dropped.
#pragma once
#pragma GCC system_header

struct textureReference;

#include_next <opencv2/core/cuda/common.hpp>
