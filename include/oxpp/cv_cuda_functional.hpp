// OpenCV's function objects, for cv_cuda_device.hpp. C++17, host and device.
#ifndef OXPP_CV_CUDA_FUNCTIONAL_HPP
#define OXPP_CV_CUDA_FUNCTIONAL_HPP

#define OPENCV_CUDA_FUNCTIONAL_HPP

#include <functional>

#include "cv_cuda_math.hpp"
#include "cv_cuda_traits.hpp"

namespace cv::cuda::device {

template <class Argument, class Result>
struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};

#define OXPP_UNARY(name, Result, ...)                                           \
    template <class T>                                                          \
    struct name : unary_function<T, Result> {                                   \
        OXPP_INLINE Result operator()(T a) const { return __VA_ARGS__; }        \
    };
#define OXPP_BINARY(name, Result, ...)                                          \
    template <class T>                                                          \
    struct name : binary_function<T, T, Result> {                               \
        OXPP_INLINE Result operator()(T a, T b) const { return __VA_ARGS__; }   \
    };
OXPP_UNARY(identity, T, a)
OXPP_UNARY(negate, T, -a)
OXPP_BINARY(plus, T, a + b)
OXPP_BINARY(minus, T, a - b)
OXPP_BINARY(multiplies, T, a * b)
OXPP_BINARY(divides, T, a / b)
OXPP_BINARY(modulus, T, a % b)
OXPP_BINARY(equal_to, bool, a == b)
OXPP_BINARY(not_equal_to, bool, a != b)
OXPP_BINARY(greater, bool, a > b)
OXPP_BINARY(less, bool, a < b)
OXPP_BINARY(greater_equal, bool, a >= b)
OXPP_BINARY(less_equal, bool, a <= b)
OXPP_UNARY(logical_not, bool, !a)
OXPP_BINARY(logical_and, bool, a && b)
OXPP_BINARY(logical_or, bool, a || b)
OXPP_UNARY(bit_not, T, ~a)
OXPP_BINARY(bit_and, T, a & b)
OXPP_BINARY(bit_or, T, a | b)
OXPP_BINARY(bit_xor, T, a ^ b)
OXPP_BINARY(minimum, T, oxpp::min(a, b))
OXPP_BINARY(maximum, T, oxpp::max(a, b))
OXPP_UNARY(abs_func, T, oxpp::detail::lanewise<T>([](auto x) { return oxpp::detail::wrapping_abs(x); }, a))
OXPP_BINARY(hypot_sqr_func, T, a * a + b * b)

#define OXPP_REAL oxpp::detail::opencv::real_t<T>
#define OXPP_REAL_UNARY(name) OXPP_UNARY(name##_func, OXPP_REAL, std::name(OXPP_REAL(a)))
OXPP_FOR_REAL_FUNCTIONS(OXPP_REAL_UNARY)
OXPP_UNARY(exp10_func, OXPP_REAL, oxpp::detail::opencv::power_of_ten(OXPP_REAL(a)))
OXPP_BINARY(hypot_func, OXPP_REAL, std::hypot(OXPP_REAL(a), OXPP_REAL(b)))
OXPP_BINARY(atan2_func, OXPP_REAL, std::atan2(OXPP_REAL(a), OXPP_REAL(b)))
OXPP_BINARY(pow_func, OXPP_REAL, std::pow(OXPP_REAL(a), OXPP_REAL(b)))
#undef OXPP_REAL_UNARY
#undef OXPP_REAL
#undef OXPP_BINARY
#undef OXPP_UNARY

template <class T, class D>
struct saturate_cast_func : unary_function<T, D> {
    OXPP_INLINE D operator()(T a) const { return oxpp::saturate_cast<D>(a); }
};

template <class First, class Second>
struct project1st : binary_function<First, Second, First> {
    OXPP_INLINE First operator()(First a, Second) const { return a; }
};

template <class First, class Second>
struct project2nd : binary_function<First, Second, Second> {
    OXPP_INLINE Second operator()(First, Second b) const { return b; }
};

// Products, and not choices, so that NaN stays NaN in the two that pass values on.
#define OXPP_THRESHOLD(name, ...)                                                        \
    template <class T>                                                                   \
    struct name : unary_function<T, T> {                                                 \
        T thresh, maxVal;                                                                \
                                                                                         \
        name() = default;                                                                \
        OXPP_INLINE name(T level, T value = 0) : thresh(level), maxVal(value) {}         \
        OXPP_INLINE T operator()(T a) const { return __VA_ARGS__; }                      \
    };
OXPP_THRESHOLD(thresh_binary_func, maxVal * (a > thresh))
OXPP_THRESHOLD(thresh_binary_inv_func, maxVal * (a <= thresh))
OXPP_THRESHOLD(thresh_to_zero_func, a * (a > thresh))
OXPP_THRESHOLD(thresh_to_zero_inv_func, a * (a <= thresh))
OXPP_THRESHOLD(thresh_trunc_func, oxpp::min(a, thresh))
#undef OXPP_THRESHOLD

template <class Predicate>
struct unary_negate : unary_function<typename Predicate::argument_type, bool> {
    Predicate pred;

    OXPP_INLINE explicit unary_negate(const Predicate& predicate = {}) : pred(predicate) {}
    OXPP_INLINE bool operator()(typename Predicate::argument_type a) const { return !pred(a); }
};

template <class Predicate>
struct binary_negate
    : binary_function<typename Predicate::first_argument_type, typename Predicate::second_argument_type, bool> {
    Predicate pred;

    OXPP_INLINE explicit binary_negate(const Predicate& predicate = {}) : pred(predicate) {}
    OXPP_INLINE bool operator()(typename Predicate::first_argument_type a,
                                typename Predicate::second_argument_type b) const {
        return !pred(a, b);
    }
};

template <class Predicate>
OXPP_INLINE unary_negate<Predicate> not1(const Predicate& predicate) {
    return unary_negate<Predicate>(predicate);
}

template <class Predicate>
OXPP_INLINE binary_negate<Predicate> not2(const Predicate& predicate) {
    return binary_negate<Predicate>(predicate);
}

#define OXPP_BINDER(which, Bound, Free, member, ...)                                                          \
    template <class Op>                                                                                       \
    struct binder##which : unary_function<typename Op::Free, typename Op::result_type> {                      \
        Op op;                                                                                                \
        typename Op::Bound member;                                                                            \
                                                                                                              \
        binder##which() = default;                                                                            \
        OXPP_INLINE binder##which(const Op& function, typename Op::Bound value) : op(function), member(value) {} \
        OXPP_INLINE typename Op::result_type operator()(typename Op::Free a) const { return op(__VA_ARGS__); }   \
    };                                                                                                        \
    template <class Op, class T>                                                                              \
    OXPP_INLINE binder##which<Op> bind##which(const Op& function, const T& value) {                           \
        return {function, static_cast<typename Op::Bound>(value)};                                            \
    }
OXPP_BINDER(1st, first_argument_type, second_argument_type, arg1, arg1, a)
OXPP_BINDER(2nd, second_argument_type, first_argument_type, arg2, a, arg2)
#undef OXPP_BINDER

// How OpenCV's transform launches a function object. Each thread stores at least four bytes.
template <class Function>
struct DefaultTransformFunctorTraits {
    enum { simple_block_dim_x = 16, simple_block_dim_y = 16, smart_block_dim_x = 16, smart_block_dim_y = 16 };
    enum { smart_shift = sizeof(typename Function::result_type) <= 2 ? 4 / sizeof(typename Function::result_type) : 1 };
};

template <class Function>
struct TransformFunctorTraits : DefaultTransformFunctorTraits<Function> {};

#define OPENCV_CUDA_TRANSFORM_FUNCTOR_TRAITS(Function) \
    template <>                                        \
    struct TransformFunctorTraits<Function> : DefaultTransformFunctorTraits<Function>

}  // namespace cv::cuda::device

#endif
