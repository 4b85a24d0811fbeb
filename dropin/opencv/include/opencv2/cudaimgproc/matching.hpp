// Template matching.
#pragma once

#include <opencv2/core/cuda.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

}  // namespace cuda
}  // namespace cv
