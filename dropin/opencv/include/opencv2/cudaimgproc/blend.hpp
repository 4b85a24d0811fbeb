// Blending by weights.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// The weighted mean of two images of CV_8U or CV_32F, with a CV_32FC1 weight for each pixel of each. Bytes are truncated.
void blendLinear(InputArray img1, InputArray img2, InputArray weights1, InputArray weights2, OutputArray result,
                 Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
