// The names of OpenCV's cv::cuda::device and cv::gpu::device, in place of its headers in opencv2/core/cuda/.
// C++17, host and device.
#ifndef OXPP_CV_CUDA_DEVICE_HPP
#define OXPP_CV_CUDA_DEVICE_HPP

#include <math.h>
#include <stdlib.h>

#include "cv_cuda_borders.hpp"
#include "cv_cuda_types.hpp"
#include "math.hpp"
#include "operators.hpp"

namespace cv::cuda::device {

using oxpp::saturate_cast;
OXPP_USING_OPERATORS;

OXPP_INLINE constexpr int divUp(int total, int grain) { return total / grain + (total % grain > 0); }

// TypeVec<float, 3>::vec_type is float3, or an oxpp::Vec where CUDA has no such type. One channel is the scalar.
template <class T, int N>
struct TypeVec {
    using vec_type = std::conditional_t<N == 1, T, typename oxpp::detail::cuda_vector<oxpp::element_t<T>, N>::type>;
};

template <class V>
struct VecTraits {
    using elem_type = oxpp::element_t<V>;
    enum { cn = oxpp::lanes_v<V> };

    static OXPP_INLINE V all(elem_type value) { return oxpp::saturate_cast<V>(value); }

    template <class... T, std::enable_if_t<sizeof...(T) == cn && (std::is_arithmetic_v<T> && ...), int> = 0>
    static OXPP_INLINE V make(T... values) {
        return V{elem_type(values)...};
    }

    static OXPP_INLINE V make(const elem_type* values) {
        oxpp::Vec<elem_type, cn> lanes;
        for (int i = 0; i < cn; ++i) lanes[i] = values[i];
        return oxpp::detail::lanewise<V>([](elem_type x) { return x; }, lanes);
    }
};

// A comparison or a logical operator gives a vector of uchar, each 0 or 1. A bitwise one keeps the type.
#define OXPP_OPERATOR(op, Result)                                                            \
    template <class A, class B, oxpp::detail::if_operands<A, B> = 0>                         \
    OXPP_INLINE auto operator op(const A& a, const B& b) {                                   \
        using T = oxpp::detail::common_element_t<A, B>;                                      \
        return oxpp::detail::combine<Result>(a, b, [](T x, T y) { return x op y; });         \
    }
#define OXPP_KEPT oxpp::element_t<std::conditional_t<oxpp::detail::is_vector<A>, A, B>>
OXPP_OPERATOR(==, uchar)
OXPP_OPERATOR(!=, uchar)
OXPP_OPERATOR(<, uchar)
OXPP_OPERATOR(<=, uchar)
OXPP_OPERATOR(>, uchar)
OXPP_OPERATOR(>=, uchar)
OXPP_OPERATOR(&&, uchar)
OXPP_OPERATOR(||, uchar)
OXPP_OPERATOR(&, OXPP_KEPT)
OXPP_OPERATOR(|, OXPP_KEPT)
OXPP_OPERATOR(^, OXPP_KEPT)
#undef OXPP_KEPT
#undef OXPP_OPERATOR

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE auto operator!(const V& value) {
    return value == 0;
}

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE V operator~(const V& value) {
    return value ^ -1;
}

// The functions take vectors only. The global ones for scalars are named too, or these would hide them.
using ::abs;
#ifdef __CUDACC__
using ::max, ::min;
#endif

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE V abs(const V& value) {
    return oxpp::abs(value);
}

// Like elements keep their type, and unlike ones take their common type.
#define OXPP_EXTREME(name)                                                                        \
    template <class A, class B, oxpp::detail::if_operands<A, B> = 0>                              \
    OXPP_INLINE auto name(const A& a, const B& b) {                                               \
        using T = oxpp::detail::common_element_t<A, B>;                                           \
        using Result = std::common_type_t<oxpp::element_t<A>, oxpp::element_t<B>>;                \
        return oxpp::detail::combine<Result>(a, b, [](T x, T y) { return oxpp::name(x, y); });    \
    }
OXPP_EXTREME(min)
OXPP_EXTREME(max)
#undef OXPP_EXTREME

// These give doubles if an operand has them, and otherwise floats.
#define OXPP_UNARY(name)                                                                                       \
    using ::name;                                                                                              \
    template <class V, oxpp::detail::if_vector<V> = 0>                                                         \
    OXPP_INLINE auto name(const V& value) {                                                                    \
        using T = oxpp::detail::common_element_t<V, float>;                                                    \
        return oxpp::detail::combine<T>(value, 0.0f, [](T x, T) { return std::name(x); });                     \
    }
#define OXPP_BINARY(name)                                                                                      \
    using ::name;                                                                                              \
    template <class A, class B, oxpp::detail::if_operands<A, B> = 0>                                           \
    OXPP_INLINE auto name(const A& a, const B& b) {                                                            \
        using T = std::common_type_t<oxpp::element_t<A>, oxpp::element_t<B>, float>;                           \
        return oxpp::detail::combine<T>(a * T(1), b, [](T x, T y) { return std::name(x, y); });                \
    }
#define OXPP_UNARY_FUNCTIONS(f) \
    f(sqrt) f(exp) f(exp2) f(log) f(log2) f(log10) f(sin) f(cos) f(tan) f(asin) f(acos) f(atan) \
    f(sinh) f(cosh) f(tanh) f(asinh) f(acosh) f(atanh)
OXPP_UNARY_FUNCTIONS(OXPP_UNARY)
OXPP_BINARY(hypot)
OXPP_BINARY(atan2)
#undef OXPP_BINARY
#undef OXPP_UNARY

}  // namespace cv::cuda::device

// OpenCV 2's namespaces. These are declarations because with a using-directive cv's own names would compete.
namespace cv::gpu {

using cuda::PtrStep, cuda::PtrStepb, cuda::PtrStepi, cuda::PtrStepf;
using cuda::PtrStepSz, cuda::PtrStepSzb, cuda::PtrStepSzi, cuda::PtrStepSzf;
using cuda::device::divUp;

namespace device {

#define OXPP_USE(name) using ::cv::cuda::device::name;
#define OXPP_USE_BORDERS(Kind) OXPP_USE(BrdRow##Kind) OXPP_USE(BrdCol##Kind) OXPP_USE(Brd##Kind)
OXPP_USE(saturate_cast) OXPP_USE(divUp) OXPP_USE(TypeVec) OXPP_USE(VecTraits) OXPP_USE(BorderReader)
OXPP_USE_BORDERS(Constant) OXPP_USE_BORDERS(Replicate) OXPP_USE_BORDERS(Wrap)
OXPP_USE_BORDERS(Reflect101) OXPP_USE_BORDERS(Reflect)
OXPP_USING_OPERATORS;
OXPP_USE(operator==) OXPP_USE(operator!=) OXPP_USE(operator<) OXPP_USE(operator<=) OXPP_USE(operator>)
OXPP_USE(operator>=) OXPP_USE(operator&&) OXPP_USE(operator||) OXPP_USE(operator!)
OXPP_USE(operator&) OXPP_USE(operator|) OXPP_USE(operator^) OXPP_USE(operator~)
OXPP_USE(abs) OXPP_USE(min) OXPP_USE(max) OXPP_USE(hypot) OXPP_USE(atan2)
OXPP_UNARY_FUNCTIONS(OXPP_USE)
#undef OXPP_USE_BORDERS
#undef OXPP_USE
#undef OXPP_UNARY_FUNCTIONS

}  // namespace device
}  // namespace cv::gpu

#endif
