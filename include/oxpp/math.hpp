// round, min, max, clamp, abs, sqrt, exp and pow for the scalars and vectors that saturate_cast
// takes. C++17, host and device. Results have the first operand's type and saturate to it.
#ifndef OXPP_MATH_HPP
#define OXPP_MATH_HPP

#include "saturate_cast.hpp"

namespace oxpp {

enum class Round { nearest_even, down, up, toward_zero };

namespace detail {

// The narrowest float that holds every T.
template <class T>
using exact_float_t = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;

// Integers go through double, so that a last-bit difference between devices cannot reach the result.
template <class T>
using transcendental_t = std::conditional_t<std::is_integral_v<T>, double, exact_float_t<T>>;

template <Round mode, class T>
OXPP_INLINE T round_scalar(T value) {
    if constexpr (std::is_integral_v<T>) {
        return value;
    } else {
        const auto x = cast_scalar<exact_float_t<T>>(value);
        if constexpr (mode == Round::nearest_even) return cast_scalar<T>(std::nearbyint(x));
        else if constexpr (mode == Round::down) return cast_scalar<T>(std::floor(x));
        else if constexpr (mode == Round::up) return cast_scalar<T>(std::ceil(x));
        else return cast_scalar<T>(std::trunc(x));
    }
}

template <bool largest, class T>
OXPP_INLINE T extreme_scalar(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        return (a < b) == largest ? b : a;
    } else {
        const auto x = cast_scalar<exact_float_t<T>>(a), y = cast_scalar<exact_float_t<T>>(b);
#ifdef __CUDA_ARCH__
        return cast_scalar<T>(largest ? std::fmax(x, y) : std::fmin(x, y));
#else
        // The GPU orders -0 below +0, which the host's fmin need not.
        if (std::isnan(x) || std::isnan(y)) return std::isnan(x) ? b : a;
        return (x == y ? std::signbit(x) : x < y) == largest ? b : a;
#endif
    }
}

template <bool largest, class V>
OXPP_INLINE V extreme(const V& a, const V& b) {
    using T = element_t<V>;
#ifdef __CUDA_ARCH__
    if constexpr (is_packed<V>) {
        const auto x = bit_cast<unsigned>(a), y = bit_cast<unsigned>(b);
        if constexpr (sizeof(T) == 1 && std::is_signed_v<T>) return bit_cast<V>(largest ? __vmaxs4(x, y) : __vmins4(x, y));
        else if constexpr (sizeof(T) == 1) return bit_cast<V>(largest ? __vmaxu4(x, y) : __vminu4(x, y));
        else if constexpr (std::is_signed_v<T>) return bit_cast<V>(largest ? __vmaxs2(x, y) : __vmins2(x, y));
        else return bit_cast<V>(largest ? __vmaxu2(x, y) : __vminu2(x, y));
    } else
#endif
        return lanewise<V>([](T x, T y) { return extreme_scalar<largest>(x, y); }, a, b);
}

template <class T>
OXPP_INLINE T abs_scalar(T value) {
    if constexpr (is_half<T>) return bit_cast<T>(std::uint16_t(bit_cast<std::uint16_t>(value) & 0x7fff));
    else if constexpr (std::is_floating_point_v<T>) return std::fabs(value);
    else if constexpr (std::is_signed_v<T>) return cast_scalar<T>(value < 0 ? 0u - unsigned(value) : unsigned(value));
    else return value;
}

// C's abs, which leaves a type's lowest value as it is.
template <class T>
OXPP_INLINE T wrapping_abs(T value) {
    if constexpr (std::is_floating_point_v<T>) return std::fabs(value);
    else if constexpr (std::is_signed_v<T>) return value < 0 ? T(0u - std::make_unsigned_t<T>(value)) : value;
    else return value;
}

}  // namespace detail

// Rounds to a whole number of the same type: round(v), round<Round::down>(v).
template <Round mode = Round::nearest_even, class V, class = element_t<V>>
OXPP_INLINE V round(const V& value) {
    return detail::lanewise<V>([](element_t<V> x) { return detail::round_scalar<mode>(x); }, value);
}

// Rounds, then saturates to T: round<int>(v), round<uchar4, Round::up>(v).
template <class T, Round mode = Round::nearest_even, class V>
OXPP_INLINE detail::cast_t<T, V> round(const V& value) {
    return oxpp::saturate_cast<T>(oxpp::round<mode>(value));
}

// min and max pass over a NaN operand, and order -0 below +0.
template <class V, class = element_t<V>>
OXPP_INLINE V min(const V& a, const V& b) {
    return detail::extreme<false>(a, b);
}

template <class V, class = element_t<V>>
OXPP_INLINE V max(const V& a, const V& b) {
    return detail::extreme<true>(a, b);
}

// min(max(value, low), high), so NaN gives `low`. Each bound is a vector or a scalar of any type,
// and is saturated to the value's type first.
template <class V, class Low, class High, class = element_t<V>>
OXPP_INLINE V clamp(const V& value, const Low& low, const High& high) {
    return oxpp::min(oxpp::max(value, oxpp::saturate_cast<V>(low)), oxpp::saturate_cast<V>(high));
}

// Saturates: the abs of an 8-bit -128 is 127.
template <class V, class = element_t<V>>
OXPP_INLINE V abs(const V& value) {
    using T = element_t<V>;
#ifdef __CUDA_ARCH__
    if constexpr (detail::is_packed<V> && std::is_signed_v<T>) {
        const auto word = detail::bit_cast<unsigned>(value);
        return detail::bit_cast<V>(sizeof(T) == 1 ? __vabsss4(word) : __vabsss2(word));
    } else
#endif
        return detail::lanewise<V>([](T x) { return detail::abs_scalar(x); }, value);
}

// A negative float gives NaN, and a negative integer 0.
template <class V, class = element_t<V>>
OXPP_INLINE V sqrt(const V& value) {
    using T = element_t<V>;
    using F = detail::exact_float_t<T>;
    return detail::lanewise<V>([](T x) { return detail::cast_scalar<T>(std::sqrt(detail::cast_scalar<F>(x))); }, value);
}

template <class V, class = element_t<V>>
OXPP_INLINE V exp(const V& value) {
    using T = element_t<V>;
    using F = detail::transcendental_t<T>;
    return detail::lanewise<V>([](T x) { return detail::cast_scalar<T>(std::exp(detail::cast_scalar<F>(x))); }, value);
}

// The exponent is a vector or a scalar, of any element type.
template <class V, class Exponent, class = element_t<V>>
OXPP_INLINE V pow(const V& base, const Exponent& exponent) {
    using T = element_t<V>;
    using F = std::common_type_t<detail::transcendental_t<T>, detail::exact_float_t<element_t<Exponent>>>;
    const auto power = [](T x, element_t<Exponent> y) {
        return detail::cast_scalar<T>(std::pow(detail::cast_scalar<F>(x), detail::cast_scalar<F>(y)));
    };
    return detail::lanewise<V>(power, base, exponent);
}

}  // namespace oxpp

#endif
