// Arithmetic, logic and comparisons of each element.
#pragma once

#include <opencv2/core/cuda.hpp>

namespace cv {
namespace cuda {

}  // namespace cuda
}  // namespace cv
