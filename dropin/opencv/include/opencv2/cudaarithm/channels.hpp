// Splitting and merging channels, and lookups.
#pragma once

#include <opencv2/core/cuda.hpp>

namespace cv {
namespace cuda {

}  // namespace cuda
}  // namespace cv
