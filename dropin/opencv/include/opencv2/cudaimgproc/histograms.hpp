// Histograms, and equalising by them.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// Counts each value of CV_8UC1, into a row of 256 CV_32S.
void calcHist(InputArray src, OutputArray hist, Stream& stream = Stream::Null());
void calcHist(InputArray src, InputArray mask, OutputArray hist, Stream& stream = Stream::Null());

// Spreads the values of CV_8UC1 over 0 to 255.
void equalizeHist(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

// Contrast-limited adaptive histogram equalisation, of CV_8UC1 or CV_16UC1.
class CLAHE : public cv::CLAHE {
public:
    using cv::CLAHE::apply;
    virtual void apply(InputArray src, OutputArray dst, Stream& stream) = 0;
};

// A bin keeps at most `clipLimit` times the mean bin's count. With 0 there is no limit.
Ptr<cuda::CLAHE> createCLAHE(double clipLimit = 40.0, Size tileGridSize = Size(8, 8));

// A row of CV_32S levels that divide a range. The steps are whole, and the first few are one longer.
void evenLevels(OutputArray levels, int nLevels, int lowerLevel, int upperLevel, Stream& stream = Stream::Null());

// Counts CV_16UC1 or CV_16SC1 into the bins of evenLevels. Those of CV_8UC1 have one width, which is rounded up, and also
// count `upperLevel` if it falls in one.
void histEven(InputArray src, OutputArray hist, int histSize, int lowerLevel, int upperLevel, Stream& stream = Stream::Null());
// Counts each channel of CV_8UC4, CV_16UC4 or CV_16SC4 into the bins of evenLevels.
void histEven(InputArray src, GpuMat hist[4], int histSize[4], int lowerLevel[4], int upperLevel[4],
              Stream& stream = Stream::Null());

// Counts one channel into the bins between a row of levels. They are CV_32S for CV_8U, CV_16U and CV_16S, or else CV_32F.
void histRange(InputArray src, OutputArray hist, InputArray levels, Stream& stream = Stream::Null());
// The same for each of four channels.
void histRange(InputArray src, GpuMat hist[4], const GpuMat levels[4], Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
