// Filters that keep edges.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// The mean of a disc of that diameter, weighed by distance and by the sum of the channels' differences: 8U, 16U, 16S or 32F.
// A diameter of 0 follows from sigma_spatial. A constant border is zero.
CV_EXPORTS void bilateralFilter(InputArray src, OutputArray dst, int kernel_size, float sigma_color, float sigma_spatial,
                                int borderMode = BORDER_DEFAULT, Stream& stream = Stream::Null());

// Gives each pixel of CV_8UC4 the colour at which its mean shift ends, and keeps its alpha. The window has sp pixels on each
// side of its centre, at most 511, and counts the colours within sr of its own.
CV_EXPORTS void meanShiftFiltering(InputArray src, OutputArray dst, int sp, int sr,
                                   TermCriteria criteria = TermCriteria(TermCriteria::MAX_ITER + TermCriteria::EPS, 5, 1),
                                   Stream& stream = Stream::Null());

// The same, and the places where they end, as CV_16SC2.
CV_EXPORTS void meanShiftProc(InputArray src, OutputArray dstr, OutputArray dstsp, int sp, int sr,
                              TermCriteria criteria = TermCriteria(TermCriteria::MAX_ITER + TermCriteria::EPS, 5, 1),
                              Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
