// The parts of cv::cuda::device that need one thread.
#ifndef KERNEL_HELPERS_OPENCV_HPP
#define KERNEL_HELPERS_OPENCV_HPP

#include "expect.hpp"

OXPP_INLINE void opencv_names(int& failure) {
    using namespace cv::gpu::device;
    using namespace oxpp::operators;
    const Vector<uchar> a = VecTraits<Vector<uchar>>::make(200, 100, 4), b = VecTraits<Vector<uchar>>::all(100);
    EXPECT(is<uchar>(a == b, 0, 1, 0) && is<uchar>(a != b, 1, 0, 1) && is<uchar>(a < 100, 0, 0, 1));
    EXPECT(is<uchar>(a >= b, 1, 1, 0) && is<uchar>(!(a > b), 0, 1, 1) && is<uchar>((a > b) || (a < b), 1, 0, 1));
    EXPECT(is<uchar>(a & b, 64, 100, 4) && is<uchar>(~a, 55, 155, 251) && is<int>(a - b, 100, 0, -96));
    EXPECT(is<uchar>(saturate_cast<Vector<uchar>>(a * 1.5f - 7.5f), 255, 142, 0) && saturate_cast<schar>(300) == 127);
    EXPECT(is<uchar>(max(a, b), 200, 100, 100) && is<float>(min(a, 50.5f), 50.5, 50.5, 4));
    EXPECT(is<float>(dev::sqrt(a * a), 200, 100, 4) && is<int>(dev::abs(a - b), 100, 0, 96));
    EXPECT(is<float>(oxpp::round(hypot(a * 3, a * 4)), 1000, 500, 20));
    EXPECT(dev::sqrt(6.25f) == 2.5f && dev::abs(-1.5) == 1.5 && sqrt(9.0) == 3);
    EXPECT(is<uchar>(a & 15, 8, 4, 4) && is<uchar>(1 | a, 201, 101, 5) && is<uchar>(a == 4, 0, 0, 1));
    EXPECT(is<float>(oxpp::round(exp10(a / 100)), 100, 10, 1) && CV_PI_F == float(3.141592653589793));
    const uchar lanes[3] = {1, 2, 3};
    EXPECT(is<uchar>(VecTraits<Vector<uchar>>::make(lanes), 1, 2, 3) && VecTraits<float>::all(2) == 2);
    EXPECT(divUp(33, 16) == 3 && divUp(32, 16) == 2 && divUp(0, 16) == 0 && divUp(INT_MAX, 2) == 1 << 30);
}

static_assert(dev::numeric_limits<short>::min() == -32768 && dev::numeric_limits<uchar>::max() == 255);
static_assert(dev::numeric_limits<float>::min() == FLT_MIN && dev::numeric_limits<double>::epsilon() == DBL_EPSILON);
static_assert(std::is_same_v<Vector<bool>, Vector<uchar>> && sizeof(Vector<short, 8>) == 16);
static_assert(dev::TypeTraits<Vector<int>>::isVec == 1 && dev::TypeTraits<const uint>::isUnsignedInt == 1);
static_assert(std::is_same_v<dev::TypeTraits<Vector<int>>::ParameterType, const Vector<int>&>);
static_assert(dev::TransformFunctorTraits<dev::plus<uchar>>::smart_shift == 4);
static_assert(dev::TransformFunctorTraits<dev::sqrt_func<uchar>>::smart_shift == 1);

OXPP_INLINE void opencv_function_objects(int& failure) {
    using namespace cv::cuda::device;
    EXPECT(plus<uchar>()(200, 100) == 44 && minus<int>()(7, 2) == 5 && multiplies<int>()(7, 2) == 14);
    EXPECT(divides<int>()(7, 2) == 3 && modulus<int>()(7, 2) == 1 && negate<int>()(7) == -7 && identity<int>()(7) == 7);
    EXPECT(bit_and<int>()(6, 3) == 2 && bit_or<int>()(6, 3) == 7 && bit_xor<int>()(6, 3) == 5);
    EXPECT(bit_not<uchar>()(6) == 249);
    EXPECT(!logical_and<int>()(2, 0) && logical_or<int>()(2, 0) && logical_not<int>()(0));
    for (int i = 0; i < 3; ++i) {
        EXPECT(less<int>()(i, 1) == (i == 0) && equal_to<int>()(i, 1) == (i == 1) && greater<int>()(i, 1) == (i == 2));
        EXPECT(greater_equal<int>()(i, 1) == (i != 0) && not_equal_to<int>()(i, 1) == (i != 1));
        EXPECT(less_equal<int>()(i, 1) == (i != 2) && not2(less<int>())(i, 1) == (i != 0));
        EXPECT(not1(bind2nd(less<int>(), 1))(i) == (i != 0) && bind1st(minus<int>(), 9)(i) == 9 - i);
        EXPECT(thresh_binary_func<int>(1, 9)(i) == (i == 2 ? 9 : 0));
        EXPECT(thresh_binary_inv_func<int>(1, 9)(i) == (i < 2 ? 9 : 0));
        EXPECT(thresh_to_zero_func<int>(1)(i) == (i == 2 ? 2 : 0) && thresh_to_zero_inv_func<int>(1)(i) == (i == 1));
        EXPECT(thresh_trunc_func<int>(1)(i) == (i > 0));
    }
    EXPECT(project1st<int, float>()(1, 2) == 1 && project2nd<int, float>()(1, 2) == 2);
    EXPECT(minimum<float>()(NAN, 2) == 2 && maximum<schar>()(-3, 2) == 2 && abs_func<short>()(-5) == 5);
    EXPECT(sqrt_func<uchar>()(2) == sqrtf(2) && sqrt_func<double>()(2) == sqrt(2.0));
    EXPECT(hypot_sqr_func<int>()(3, 4) == 25);
    EXPECT(fabsf(pow_func<int>()(2, 3) - 8) < 1e-5f && fabsf(atan2_func<int>()(1, 0) - CV_PI_F / 2) < 1e-6f);
    EXPECT(saturate_cast_func<float, uchar>()(300) == 255 && numeric_limits<float>::max() == FLT_MAX);
    EXPECT(is<int>(plus<Vector<int>>()({1, 2, 3}, {4, 5, 6}), 5, 7, 9));
    EXPECT(is<int>(maximum<Vector<int>>()({1, 5, 3}, {4, 2, 6}), 4, 5, 6));
}

#endif
