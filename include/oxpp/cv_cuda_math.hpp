// OpenCV's saturate_cast, and its operators and functions on vectors, for cv_cuda_device.hpp. C++17, host and device.
#ifndef OXPP_CV_CUDA_MATH_HPP
#define OXPP_CV_CUDA_MATH_HPP

#define OPENCV_CUDA_SATURATE_CAST_HPP
#define OPENCV_CUDA_VECMATH_HPP

#include <math.h>
#include <stdlib.h>

#include "cv_cuda_types.hpp"
#include "math.hpp"
#include "operators.hpp"

// The functions of one real number that standard C++ has too.
#define OXPP_FOR_REAL_FUNCTIONS(f)                                                               \
    f(sqrt) f(exp) f(exp2) f(log) f(log2) f(log10) f(sin) f(cos) f(tan) f(asin) f(acos) f(atan) \
    f(sinh) f(cosh) f(tanh) f(asinh) f(acosh) f(atanh)

namespace oxpp::detail::opencv {

// Functions of real numbers work in double if an operand has it, and otherwise in float.
template <class... V>
using real_t = std::common_type_t<element_t<V>..., float>;

template <class T>
OXPP_INLINE T power_of_ten(T exponent) {
#ifdef __CUDA_ARCH__
    return ::exp10(exponent);
#else
    return std::pow(T(10), exponent);
#endif
}

}  // namespace oxpp::detail::opencv

namespace cv::cuda::device {

using oxpp::saturate_cast;
OXPP_USING_ARITHMETIC(::oxpp::operators);

// A comparison or a logical operator gives a vector of uchar, each 0 or 1.
#define OXPP_COMPARISON(op)                                                         \
    template <class A, class B, oxpp::detail::if_operands<A, B> = 0>                \
    OXPP_INLINE auto operator op(A a, B b) {                                        \
        using T = oxpp::detail::common_element_t<A, B>;                             \
        return oxpp::detail::combine<uchar>(a, b, [](T x, T y) { return x op y; }); \
    }
OXPP_COMPARISON(==)
OXPP_COMPARISON(!=)
OXPP_COMPARISON(<)
OXPP_COMPARISON(<=)
OXPP_COMPARISON(>)
OXPP_COMPARISON(>=)
OXPP_COMPARISON(&&)
OXPP_COMPARISON(||)
#undef OXPP_COMPARISON

// These are more specialised than CV-CUDA's global pair, and so win wherever both are seen.
template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE auto operator==(V a, V b) {
    return device::operator== <V, V>(a, b);
}

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE auto operator!=(V a, V b) {
    return device::operator!= <V, V>(a, b);
}

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE auto operator!(V value) {
    return value == 0;
}

// A bitwise operator keeps the vector's type.
#define OXPP_BITWISE(op, V, ...)                                                                   \
    template <__VA_ARGS__ class B, oxpp::detail::if_operands<V, B> = 0>                            \
    OXPP_INLINE V operator op(V a, B b) {                                                          \
        using C = oxpp::detail::common_element_t<V, B>;                                            \
        return oxpp::detail::combine<oxpp::element_t<V>>(a, b, [](C x, C y) { return x op y; });   \
    }                                                                                              \
    template <__VA_ARGS__ class A, std::enable_if_t<std::is_integral_v<A>, int> = 0>               \
    OXPP_INLINE V operator op(A a, V b) {                                                          \
        return b op a;                                                                             \
    }
#define OXPP_COMPLEMENT(op, V, ...)      \
    template <__VA_ARGS__ class A = int> \
    OXPP_INLINE V operator op(V value) { \
        return value ^ A(-1);            \
    }
OXPP_FOR_INTEGER_VECTORS(OXPP_BITWISE, &)
OXPP_FOR_INTEGER_VECTORS(OXPP_BITWISE, |)
OXPP_FOR_INTEGER_VECTORS(OXPP_BITWISE, ^)
OXPP_FOR_INTEGER_VECTORS(OXPP_COMPLEMENT, ~)
#undef OXPP_COMPLEMENT
#undef OXPP_BITWISE

// The functions take vectors only. The global ones for scalars are named too, or these would hide them.
using ::abs;
#ifdef __CUDACC__
using ::max, ::min;
#endif

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE V abs(V value) {
    return oxpp::abs(value);
}

// Like elements keep their type, and unlike ones take their common type.
#define OXPP_EXTREME(name)                                                                        \
    template <class A, class B, oxpp::detail::if_operands<A, B> = 0>                              \
    OXPP_INLINE auto name(A a, B b) {                                                             \
        using T = oxpp::detail::common_element_t<A, B>;                                           \
        using Result = std::common_type_t<oxpp::element_t<A>, oxpp::element_t<B>>;                \
        return oxpp::detail::combine<Result>(a, b, [](T x, T y) { return oxpp::name(x, y); });    \
    }
OXPP_EXTREME(min)
OXPP_EXTREME(max)
#undef OXPP_EXTREME

#define OXPP_UNARY(name, function)                                                      \
    template <class V, oxpp::detail::if_vector<V> = 0>                                  \
    OXPP_INLINE auto name(V value) {                                                    \
        using T = oxpp::detail::opencv::real_t<V>;                                      \
        return oxpp::detail::combine<T>(value, 0.0f, [](T x, T) { return function(x); }); \
    }
#define OXPP_STANDARD_UNARY(name) \
    using ::name;                 \
    OXPP_UNARY(name, std::name)
#define OXPP_BINARY(name)                                                                       \
    using ::name;                                                                               \
    template <class A, class B, oxpp::detail::if_operands<A, B> = 0>                            \
    OXPP_INLINE auto name(A a, B b) {                                                           \
        using T = oxpp::detail::opencv::real_t<A, B>;                                           \
        return oxpp::detail::combine<T>(a * T(1), b, [](T x, T y) { return std::name(x, y); }); \
    }
OXPP_FOR_REAL_FUNCTIONS(OXPP_STANDARD_UNARY)
#if defined(__CUDACC__) || defined(__GLIBC__)
using ::exp10;
#endif
OXPP_UNARY(exp10, oxpp::detail::opencv::power_of_ten)
OXPP_BINARY(hypot)
OXPP_BINARY(atan2)
#undef OXPP_BINARY
#undef OXPP_STANDARD_UNARY
#undef OXPP_UNARY

}  // namespace cv::cuda::device

#endif
