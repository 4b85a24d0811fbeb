// CV-CUDA's math, for nvcv_cuda.hpp. C++17, host and device. Unlike oxpp's, it truncates and wraps integers.
#ifndef OXPP_NVCV_MATH_HPP
#define OXPP_NVCV_MATH_HPP

#define NVCV_CUDA_MATH_WRAPPERS_HPP

#include <cfenv>

#include "nvcv_casts.hpp"

namespace oxpp::detail::cvcuda {

// Rounds, and converts as a GPU does: a float saturates to an integer of at least 32 bits, which then wraps.
template <class To, Round mode, class From>
OXPP_INLINE To round_to(From value) {
    const From whole = round_scalar<mode>(value);
    if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        using Word = std::conditional_t<std::is_signed_v<To>, int, unsigned>;
        return To(saturate<std::conditional_t<sizeof(To) <= 4, Word, To>>(whole));
    } else {
        return To(whole);
    }
}

// static_cast, but defined for every value.
template <class To, class From>
OXPP_INLINE To narrow(From value) {
    if constexpr (std::is_integral_v<To>) return round_to<To, Round::toward_zero>(value);
    else return To(value);
}

template <class... T>
constexpr bool fit_float = ((sizeof(T) <= 4) && ...);

// On a GPU, these two use the fast approximations that CV-CUDA does.
template <class T>
OXPP_INLINE auto exponential(T x) {
#ifdef __CUDA_ARCH__
    if constexpr (fit_float<T>) return __expf(float(x));
    else return std::exp(double(x));
#else
    return std::exp(x);
#endif
}

template <class T, class U>
OXPP_INLINE auto power(T x, U y) {
#ifdef __CUDA_ARCH__
    if constexpr (fit_float<T, U>) return float(x) < 0 ? powf(float(x), float(y)) : __powf(float(x), float(y));
    else return std::pow(double(x), double(y));
#else
    return std::pow(x, y);
#endif
}

// Applies `function` to each element, and narrows its result to the first operand's type.
template <class Function, class V, class... Others>
OXPP_INLINE V apply(Function function, V value, Others... others) {
    using T = element_t<V>;
    return lanewise<V>([&](T x, element_t<Others>... y) { return narrow<T>(function(x, y...)); }, value, others...);
}

}  // namespace oxpp::detail::cvcuda

namespace nvcv::cuda {

enum class RoundMode {
    NEAREST = FE_TONEAREST,
    DOWN = FE_DOWNWARD,
    UP = FE_UPWARD,
    ZERO = FE_TOWARDZERO,
    DEFAULT = NEAREST
};

// round<RoundMode::UP, int>(v) and round<int>(v) give T's element type.
template <RoundMode mode, class T, class U, class = Require<HasTypeTraits<T, U>>>
OXPP_INLINE auto round(U value) {
    using namespace oxpp::detail;
    using oxpp::Round;
    constexpr Round ours = mode == RoundMode::DOWN   ? Round::down
                           : mode == RoundMode::UP   ? Round::up
                           : mode == RoundMode::ZERO ? Round::toward_zero
                                                     : Round::nearest_even;
    return cvcuda::convert<BaseType<T>>(value, [](BaseType<U> x) { return cvcuda::round_to<BaseType<T>, ours>(x); });
}

template <class T, class U, class = Require<HasTypeTraits<T, U>>>
OXPP_INLINE auto round(U value) {
    return cuda::round<RoundMode::DEFAULT, T, U>(value);
}

// round(v) and round<RoundMode::UP>(v) keep the type. The pack stops a type that follows from being taken for U.
template <RoundMode mode = RoundMode::DEFAULT, int&... no_more, class U, class = Require<HasTypeTraits<U>>>
OXPP_INLINE auto round(U value) {
    return cuda::round<mode, U, U>(value);
}

template <class U, class = Require<HasTypeTraits<U>>>
OXPP_INLINE U min(U a, U b) {
    return oxpp::min(a, b);
}

template <class U, class = Require<HasTypeTraits<U>>>
OXPP_INLINE U max(U a, U b) {
    return oxpp::max(a, b);
}

// NaN stays NaN.
template <class U, class Low, class High, class = Require<HasTypeTraits<U, Low, High>>>
OXPP_INLINE U clamp(U value, Low low, High high) {
    using T = std::common_type_t<BaseType<U>, BaseType<Low>, BaseType<High>>;
    const auto between = [](T x, T least, T most) { return x <= least ? least : x >= most ? most : x; };
    return oxpp::detail::cvcuda::apply(between, value, low, high);
}

// The lowest integer stays as it is, except in char4 and short2, which saturate.
template <class U, class = Require<HasTypeTraits<U>>>
OXPP_INLINE U abs(U value) {
    if constexpr (oxpp::detail::is_packed<U>) return oxpp::abs(value);
    else return oxpp::detail::cvcuda::apply([](auto x) { return oxpp::detail::wrapping_abs(x); }, value);
}

template <class U, class = Require<HasTypeTraits<U>>>
OXPP_INLINE U sqrt(U value) {
    using Real = std::conditional_t<oxpp::detail::cvcuda::fit_float<BaseType<U>>, float, double>;
    return oxpp::detail::cvcuda::apply([](auto x) { return std::sqrt(Real(x)); }, value);
}

template <class U, class = Require<HasTypeTraits<U>>>
OXPP_INLINE U exp(U value) {
    return oxpp::detail::cvcuda::apply([](auto x) { return oxpp::detail::cvcuda::exponential(x); }, value);
}

template <class U, class Exponent, class = Require<HasTypeTraits<U, Exponent>>>
OXPP_INLINE U pow(U base, Exponent exponent) {
    const auto power = [](auto x, auto y) { return oxpp::detail::cvcuda::power(x, y); };
    return oxpp::detail::cvcuda::apply(power, base, exponent);
}

}  // namespace nvcv::cuda

#endif
