// Sums, norms, extremes and integrals.
#pragma once

#include <oxpp_cv_core.hpp>

namespace cv {
namespace cuda {

// The functions that take a stream leave their result in an array, and do not wait. The others return it.

// NORM_INF, NORM_L1 or NORM_L2 over all channels. A mask has a byte for each element.
double norm(InputArray src1, int normType, InputArray mask = noArray());
// It is one CV_64F, but NORM_INF is CV_32S for integers and CV_32F for floats.
void calcNorm(InputArray src, OutputArray dst, int normType, InputArray mask = noArray(), Stream& stream = Stream::Null());

// The norm of two images' difference, of any depth but CV_32S.
double norm(InputArray src1, InputArray src2, int normType = NORM_L2);
// It is one CV_64F, but NORM_INF and NORM_L1 of integers are CV_32S, and saturate.
void calcNormDiff(InputArray src1, InputArray src2, OutputArray dst, int normType = NORM_L2, Stream& stream = Stream::Null());

// Each channel's sum. In an array it is one pixel of CV_64F.
Scalar sum(InputArray src, InputArray mask = noArray());
void calcSum(InputArray src, OutputArray dst, InputArray mask = noArray(), Stream& stream = Stream::Null());

// The same of the magnitudes.
Scalar absSum(InputArray src, InputArray mask = noArray());
void calcAbsSum(InputArray src, OutputArray dst, InputArray mask = noArray(), Stream& stream = Stream::Null());

// The same of the squares.
Scalar sqrSum(InputArray src, InputArray mask = noArray());
void calcSqrSum(InputArray src, OutputArray dst, InputArray mask = noArray(), Stream& stream = Stream::Null());

// The least and the greatest value of one channel. NaN is passed over, and with nothing else both are 0.
void minMax(InputArray src, double* minVal, double* maxVal, InputArray mask = noArray());
// They are a row of two, which is CV_32S for integers.
void findMinMax(InputArray src, OutputArray dst, InputArray mask = noArray(), Stream& stream = Stream::Null());

// The same, with the first pixel in reading order that holds each. If there is none, it is (-1, -1).
void minMaxLoc(InputArray src, double* minVal, double* maxVal, Point* minLoc, Point* maxLoc, InputArray mask = noArray());
// Both outputs are columns of two. A place is the CV_32S y * cols + x, or -1.
void findMinMaxLoc(InputArray src, OutputArray minMaxVals, OutputArray loc, InputArray mask = noArray(),
                   Stream& stream = Stream::Null());

// How many values of one channel are not zero. In an array it is one CV_32S.
int countNonZero(InputArray src);
void countNonZero(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

// REDUCE_SUM, REDUCE_AVG, REDUCE_MAX or REDUCE_MIN into one row if `dim` is 0, or one column if it is 1. Results saturate.
void reduce(InputArray mtx, OutputArray vec, int dim, int reduceOp, int dtype = -1, Stream& stream = Stream::Null());

// The mean and the standard deviation of one channel, of any depth but CV_32S, as a row of two CV_64F.
void meanStdDev(InputArray src, OutputArray dst, InputArray mask, Stream& stream = Stream::Null());
void meanStdDev(InputArray mtx, OutputArray dst, Stream& stream = Stream::Null());
// The same for each channel.
void meanStdDev(InputArray src, Scalar& mean, Scalar& stddev, InputArray mask);
void meanStdDev(InputArray mtx, Scalar& mean, Scalar& stddev);

// The standard deviation in `rect`, moved to each pixel, from the outputs of integral and sqrIntegral. `dst` is CV_32F and
// has their size. It is 0 where the window leaves the image.
void rectStdDev(InputArray src, InputArray sqr, OutputArray dst, Rect rect, Stream& stream = Stream::Null());

// Scales an image to the norm `alpha`, or with NORM_MINMAX to the range between `alpha` and `beta`. Pixels outside the
// mask become 0. With a mask there is one channel.
void normalize(InputArray src, OutputArray dst, double alpha, double beta, int norm_type, int dtype,
               InputArray mask = noArray(), Stream& stream = Stream::Null());

// The sums above and to the left of each corner of CV_8UC1, as CV_32S modulo 2^32.
void integral(InputArray src, OutputArray sum, Stream& stream = Stream::Null());
// The same of the squares, as CV_64F.
void sqrIntegral(InputArray src, OutputArray sqsum, Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
