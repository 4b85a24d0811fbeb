// Corner measures and detectors.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

class CornernessCriteria : public Algorithm {
public:
    // Gives each pixel its measure, as CV_32FC1. The source has the type that the object was made for.
    virtual void compute(InputArray src, OutputArray dst, Stream& stream = Stream::Null()) = 0;
};

// det - k * trace^2 of the gradients' products, summed over a block. `ksize` is 1, 3, 5 or 7 for Sobel's operator, and
// below 1 for Scharr's. The source has one channel, and the border replicates or reflects.
Ptr<CornernessCriteria> createHarrisCorner(int srcType, int blockSize, int ksize, double k, int borderType = BORDER_REFLECT101);

// The smaller eigenvalue of the same sums.
Ptr<CornernessCriteria> createMinEigenValCorner(int srcType, int blockSize, int ksize, int borderType = BORDER_REFLECT101);

class CornersDetector : public Algorithm {
public:
    // Lists the corners as one row of CV_32FC2, strongest first, or releases it if there are none. It waits for their number.
    virtual void detect(InputArray image, OutputArray corners, InputArray mask = noArray(), Stream& stream = Stream::Null()) = 0;

    virtual void setMaxCorners(int maxCorners) = 0;
    virtual void setMinDistance(double minDistance) = 0;
};

// Finds peaks of either measure that exceed `qualityLevel` times the whole image's greatest, whatever the mask. None is
// nearer than `minDistance` to a stronger one that is listed. A `maxCorners` of 0 lists all.
Ptr<CornersDetector> createGoodFeaturesToTrackDetector(int srcType, int maxCorners = 1000, double qualityLevel = 0.01,
                                                       double minDistance = 0.0, int blockSize = 3,
                                                       bool useHarrisDetector = false, double harrisK = 0.04);

}  // namespace cuda
}  // namespace cv
