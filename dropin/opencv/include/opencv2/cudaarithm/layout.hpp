// Transposes, flips and borders.
#pragma once

#include <opencv2/core/cuda.hpp>

namespace cv {
namespace cuda {

}  // namespace cuda
}  // namespace cv
