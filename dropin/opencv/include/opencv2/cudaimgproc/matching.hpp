// Template matching.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// It keeps nothing between calls, so any threads and streams may use one at once.
class CV_EXPORTS TemplateMatching : public Algorithm {
public:
    // Gives a CV_32FC1 score, over all channels, for each place where the template lies within the image.
    virtual void match(InputArray image, InputArray templ, OutputArray result, Stream& stream = Stream::Null()) = 0;
};

// For 8U or 32F, by a TM_ method. The normed methods take 32F only in one channel. The block size is a hint that changes
// nothing.
CV_EXPORTS Ptr<TemplateMatching> createTemplateMatching(int srcType, int method, Size user_block_size = Size());

}  // namespace cuda
}  // namespace cv
