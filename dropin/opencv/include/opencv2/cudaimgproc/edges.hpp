// Canny's edge detector.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

class CannyEdgeDetector : public Algorithm {
public:
    // Gives 255 at the edges of a CV_8UC1 image, and 0 elsewhere. The outermost pixels are never edges.
    virtual void detect(InputArray image, OutputArray edges, Stream& stream = Stream::Null()) = 0;
    // The same from the gradients to the right and downwards, in CV_32SC1 or CV_16SC1.
    virtual void detect(InputArray dx, InputArray dy, OutputArray edges, Stream& stream = Stream::Null()) = 0;

    virtual void setLowThreshold(double low_thresh) = 0;
    virtual double getLowThreshold() const = 0;
    virtual void setHighThreshold(double high_thresh) = 0;
    virtual double getHighThreshold() const = 0;
    virtual void setAppertureSize(int apperture_size) = 0;
    virtual int getAppertureSize() const = 0;
    virtual void setL2Gradient(bool L2gradient) = 0;
    virtual bool getL2Gradient() const = 0;
};

// An edge's gradients all exceed the lower threshold, and one exceeds the higher. The aperture is 1, 3, 5 or 7, or -1 for
// Scharr's operator. A gradient's magnitude is its length with `L2gradient`, and otherwise |dx| + |dy|.
Ptr<CannyEdgeDetector> createCannyEdgeDetector(double low_thresh, double high_thresh, int apperture_size = 3,
                                               bool L2gradient = false);

}  // namespace cuda
}  // namespace cv
