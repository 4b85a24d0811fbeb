// An image's moments.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// The greatest sum of a moment's two powers.
enum MomentsOrder { FIRST_ORDER_MOMENTS = 1, SECOND_ORDER_MOMENTS = 2, THIRD_ORDER_MOMENTS = 3 };

// 3, 6 or 10.
int numMoments(const MomentsOrder order);

// Works out the central moments from what spatialMoments gave. Those of higher orders are taken as 0.
Moments convertSpatialMoments(Mat spatialMoments, const MomentsOrder order, const int momentsType);

// A row of CV_32F or CV_64F with m00, m10, m01, m20, m11, m02, m30, m21, m12 and m03 of one channel, up to `order`. A row
// that is already wider stays so, and its rest becomes 0.
void spatialMoments(InputArray src, OutputArray moments, const bool binaryImage = false,
                    const MomentsOrder order = MomentsOrder::THIRD_ORDER_MOMENTS, const int momentsType = CV_64F,
                    Stream& stream = Stream::Null());

// Both of those. It waits for the result.
Moments moments(InputArray src, const bool binaryImage = false, const MomentsOrder order = MomentsOrder::THIRD_ORDER_MOMENTS,
                const int momentsType = CV_64F);

}  // namespace cuda
}  // namespace cv
