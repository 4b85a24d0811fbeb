// OpenCV's cudafilters module, on oxpp.
//
// A filter takes one to four channels. An image ends where its ROI does. A negative anchor is the middle, a negative
// dstType is the source's, and a negative columnBorderMode is the rows'. Only the depth of dstType counts.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// It keeps nothing between calls, so any threads and streams may use one at once.
class CV_EXPORTS Filter : public Algorithm {
public:
    // The source has the type that the filter was made for. The destination may be the source.
    virtual void apply(InputArray src, OutputArray dst, Stream& stream = Stream::Null()) = 0;
};

// Each window's mean, of 8U, 16U, 16S, 32F or 64F, in the same depth. Integer means are truncated.
CV_EXPORTS Ptr<Filter> createBoxFilter(int srcType, int dstType, Size ksize, Point anchor = Point(-1, -1),
                                       int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// Correlates 8U, 16U, 16S, 32S or 32F with a kernel, into the same depth or from 8U into 16S.
CV_EXPORTS Ptr<Filter> createLinearFilter(int srcType, int dstType, InputArray kernel, Point anchor = Point(-1, -1),
                                          int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// A linear filter that sums the second derivatives: along the axes if ksize is 1, and along the diagonals if it is 3.
CV_EXPORTS Ptr<Filter> createLaplacianFilter(int srcType, int dstType, int ksize = 1, double scale = 1,
                                             int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// Correlates rows and columns in floats, and rounds once: any of 8U, 16U, 16S, 32S, 16F and 32F into any of them. An empty
// kernel leaves its axis alone, and a constant border is zero.
CV_EXPORTS Ptr<Filter> createSeparableLinearFilter(int srcType, int dstType, InputArray rowKernel, InputArray columnKernel,
                                                   Point anchor = Point(-1, -1), int rowBorderMode = BORDER_DEFAULT,
                                                   int columnBorderMode = -1);

// The separable filter of cv::getDerivKernels, times the scale.
CV_EXPORTS Ptr<Filter> createDerivFilter(int srcType, int dstType, int dx, int dy, int ksize, bool normalize = false,
                                         double scale = 1, int rowBorderMode = BORDER_DEFAULT, int columnBorderMode = -1);

// Sobel's derivative of those orders.
CV_EXPORTS Ptr<Filter> createSobelFilter(int srcType, int dstType, int dx, int dy, int ksize = 3, double scale = 1,
                                         int rowBorderMode = BORDER_DEFAULT, int columnBorderMode = -1);

// Scharr's first derivative along one axis.
CV_EXPORTS Ptr<Filter> createScharrFilter(int srcType, int dstType, int dx, int dy, double scale = 1,
                                          int rowBorderMode = BORDER_DEFAULT, int columnBorderMode = -1);

// The separable filter of cv::getGaussianKernel. A side of 0 follows from its sigma, and a sigma2 of 0 is sigma1.
CV_EXPORTS Ptr<Filter> createGaussianFilter(int srcType, int dstType, Size ksize, double sigma1, double sigma2 = 0,
                                            int rowBorderMode = BORDER_DEFAULT, int columnBorderMode = -1);

// Any MORPH_ operation but the hit-or-miss, of 8U, 16U, 16S, 32F or 64F. An empty kernel is a square of 3 x 3. The border is
// BORDER_REFLECT_101.
CV_EXPORTS Ptr<Filter> createMorphologyFilter(int op, int srcType, InputArray kernel, Point anchor = Point(-1, -1),
                                              int iterations = 1);

// Each window's greatest value, in the same depths.
CV_EXPORTS Ptr<Filter> createBoxMaxFilter(int srcType, Size ksize, Point anchor = Point(-1, -1),
                                          int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// Each window's least value.
CV_EXPORTS Ptr<Filter> createBoxMinFilter(int srcType, Size ksize, Point anchor = Point(-1, -1),
                                          int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// The sum of each ksize pixels along a row, from 8U, 16U or 16S into 32F.
CV_EXPORTS Ptr<Filter> createRowSumFilter(int srcType, int dstType, int ksize, int anchor = -1,
                                          int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// The same along a column.
CV_EXPORTS Ptr<Filter> createColumnSumFilter(int srcType, int dstType, int ksize, int anchor = -1,
                                             int borderMode = BORDER_DEFAULT, Scalar borderVal = Scalar::all(0));

// Each square's median, of 8U, 16U, 16S or 32F, with the edges repeated. An even side grows by one. The partition is a hint
// that changes nothing.
CV_EXPORTS Ptr<Filter> createMedianFilter(int srcType, int windowSize, int partition = 128);

}  // namespace cuda
}  // namespace cv
