// Arithmetic, logic and comparisons of each element. Integer results are rounded and saturated. Where a function takes
// two operands, either may be a Scalar. Under a mask, the other pixels keep their values.
#pragma once

#include <oxpp_cv_core.hpp>

namespace cv {
namespace cuda {

// src1 + src2, at the depth `dtype`, which by default is the images'.
CV_EXPORTS void add(InputArray src1, InputArray src2, OutputArray dst, InputArray mask = noArray(), int dtype = -1,
                    Stream& stream = Stream::Null());
inline void addWithScalar(InputArray src1, Scalar src2, OutputArray dst, InputArray mask = noArray(), int dtype = -1,
                          Stream& stream = Stream::Null()) {
    cuda::add(src1, src2, dst, mask, dtype, stream);
}

// src1 - src2.
CV_EXPORTS void subtract(InputArray src1, InputArray src2, OutputArray dst, InputArray mask = noArray(),
                         int dtype = -1, Stream& stream = Stream::Null());
inline void subtractWithScalar(InputArray src1, Scalar src2, OutputArray dst, InputArray mask = noArray(),
                               int dtype = -1, Stream& stream = Stream::Null()) {
    cuda::subtract(src1, src2, dst, mask, dtype, stream);
}

// scale * src1 * src2. A CV_32FC1 src2 serves every channel of src1.
CV_EXPORTS void multiply(InputArray src1, InputArray src2, OutputArray dst, double scale = 1, int dtype = -1,
                         Stream& stream = Stream::Null());
inline void multiplyWithScalar(InputArray src1, Scalar src2, OutputArray dst, double scale = 1, int dtype = -1,
                               Stream& stream = Stream::Null()) {
    cuda::multiply(src1, src2, dst, scale, dtype, stream);
}

// scale * src1 / src2, or 0 where src2 is. Two images of integers at a scale of 1 give integers by truncation.
CV_EXPORTS void divide(InputArray src1, InputArray src2, OutputArray dst, double scale = 1, int dtype = -1,
                       Stream& stream = Stream::Null());
inline void divideWithScalar(InputArray src1, Scalar src2, OutputArray dst, double scale = 1, int dtype = -1,
                             Stream& stream = Stream::Null()) {
    cuda::divide(src1, src2, dst, scale, dtype, stream);
}

// |src1 - src2|.
CV_EXPORTS void absdiff(InputArray src1, InputArray src2, OutputArray dst, Stream& stream = Stream::Null());
inline void absdiffWithScalar(InputArray src1, Scalar src2, OutputArray dst, Stream& stream = Stream::Null()) {
    cuda::absdiff(src1, src2, dst, stream);
}

// The lesser of the two. One number serves every channel.
CV_EXPORTS void min(InputArray src1, InputArray src2, OutputArray dst, Stream& stream = Stream::Null());
inline void minWithScalar(InputArray src1, Scalar src2, OutputArray dst, Stream& stream = Stream::Null()) {
    cuda::min(src1, src2, dst, stream);
}

// The greater of the two. One number serves every channel.
CV_EXPORTS void max(InputArray src1, InputArray src2, OutputArray dst, Stream& stream = Stream::Null());
inline void maxWithScalar(InputArray src1, Scalar src2, OutputArray dst, Stream& stream = Stream::Null()) {
    cuda::max(src1, src2, dst, stream);
}

// 255 in each channel where the CMP_ relation holds, and 0 elsewhere.
CV_EXPORTS void compare(InputArray src1, InputArray src2, OutputArray dst, int cmpop, Stream& stream = Stream::Null());
inline void compareWithScalar(InputArray src1, Scalar src2, OutputArray dst, int cmpop,
                              Stream& stream = Stream::Null()) {
    cuda::compare(src1, src2, dst, cmpop, stream);
}

// Inverts every bit.
CV_EXPORTS void bitwise_not(InputArray src, OutputArray dst, InputArray mask = noArray(),
                            Stream& stream = Stream::Null());

// The bitwise and. A Scalar gives whole numbers whose bits count, also beside floats.
CV_EXPORTS void bitwise_and(InputArray src1, InputArray src2, OutputArray dst, InputArray mask = noArray(),
                            Stream& stream = Stream::Null());
inline void bitwise_and_with_scalar(InputArray src1, Scalar src2, OutputArray dst, InputArray mask = noArray(),
                                    Stream& stream = Stream::Null()) {
    cuda::bitwise_and(src1, src2, dst, mask, stream);
}

// The bitwise or.
CV_EXPORTS void bitwise_or(InputArray src1, InputArray src2, OutputArray dst, InputArray mask = noArray(),
                           Stream& stream = Stream::Null());
inline void bitwise_or_with_scalar(InputArray src1, Scalar src2, OutputArray dst, InputArray mask = noArray(),
                                   Stream& stream = Stream::Null()) {
    cuda::bitwise_or(src1, src2, dst, mask, stream);
}

// The bitwise exclusive or.
CV_EXPORTS void bitwise_xor(InputArray src1, InputArray src2, OutputArray dst, InputArray mask = noArray(),
                            Stream& stream = Stream::Null());
inline void bitwise_xor_with_scalar(InputArray src1, Scalar src2, OutputArray dst, InputArray mask = noArray(),
                                    Stream& stream = Stream::Null()) {
    cuda::bitwise_xor(src1, src2, dst, mask, stream);
}

// Shifts each channel left. The bits that leave are lost.
CV_EXPORTS void lshift(InputArray src, Scalar_<int> val, OutputArray dst, Stream& stream = Stream::Null());
inline void lshift(InputArray src, Scalar val, OutputArray dst, Stream& stream = Stream::Null()) {
    cuda::lshift(src, Scalar_<int>(val), dst, stream);
}

// Shifts each channel right, keeping its sign.
CV_EXPORTS void rshift(InputArray src, Scalar_<int> val, OutputArray dst, Stream& stream = Stream::Null());
inline void rshift(InputArray src, Scalar val, OutputArray dst, Stream& stream = Stream::Null()) {
    cuda::rshift(src, Scalar_<int>(val), dst, stream);
}

// Each element's magnitude.
CV_EXPORTS void abs(InputArray src, OutputArray dst, Stream& stream = Stream::Null());
// Its square.
CV_EXPORTS void sqr(InputArray src, OutputArray dst, Stream& stream = Stream::Null());
// Its square root.
CV_EXPORTS void sqrt(InputArray src, OutputArray dst, Stream& stream = Stream::Null());
// e to its power.
CV_EXPORTS void exp(InputArray src, OutputArray dst, Stream& stream = Stream::Null());
// Its natural logarithm.
CV_EXPORTS void log(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

// Each element to a power. One that is not whole raises the magnitude.
CV_EXPORTS void pow(InputArray src, double power, OutputArray dst, Stream& stream = Stream::Null());

// src1 * alpha + src2 * beta + gamma. The images may differ in depth, and the default is then the greater.
CV_EXPORTS void addWeighted(InputArray src1, double alpha, InputArray src2, double beta, double gamma, OutputArray dst,
                            int dtype = -1, Stream& stream = Stream::Null());

// src1 * alpha + src2.
inline void scaleAdd(InputArray src1, double alpha, InputArray src2, OutputArray dst, Stream& stream = Stream::Null()) {
    cuda::addWeighted(src1, alpha, src2, 1, 0, dst, -1, stream);
}

// Applies a THRESH_ rule, and returns the level, which for integers is rounded down. With THRESH_OTSU it finds the level
// of a CV_8UC1 image first, and waits for that.
CV_EXPORTS double threshold(InputArray src, OutputArray dst, double thresh, double maxval, int type,
                            Stream& stream = Stream::Null());

// 255 where every channel is from its lower bound to its upper, and 0 elsewhere. For integers the bounds are rounded.
CV_EXPORTS void inRange(InputArray src, const Scalar& lowerb, const Scalar& upperb, OutputArray dst,
                        Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
