// Copying, conversion, arithmetic, logic, thresholds and comparison.
// A call's images are Images or Views of one size.
#ifndef OXPP_POINTWISE_HPP
#define OXPP_POINTWISE_HPP

#include "dispatch.hpp"

namespace oxpp {

// Copies between any kinds of memory. If either is ordinary host memory, it is finished on return.
template <class Dst, detail::if_writable<Dst> = 0>
void copy(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    const auto out = detail::as_view(dst);
    detail::require_size("copy", src.size(), out.size());
    const long long row_bytes = out.width() * static_cast<long long>(sizeof(*out.row(0)));
    if (row_bytes != int(row_bytes)) throw Error(NPP_SIZE_ERROR, "oxpp::copy: a row's bytes do not fit in an int");
    check(oxppCopy2D(src.data(), src.step(), out.data(), out.step(), int(row_bytes), out.height(), stream.context()));
}

template <class Dst, detail::if_writable<Dst> = 0>
void fill(Dst&& dst, detail::constant_for<Dst> value, Stream stream = {}) {
    detail::require_types<detail::element<Dst> != 0 && detail::is_real<Dst>>();
    check(oxppSet(detail::Described(dst), value.values(), stream.handle()));
}

// Converts each element as saturate_cast does.
template <class Src, class Dst, detail::if_writable<Dst> = 0>
void convert(const Src& src, Dst&& dst, Stream stream = {}) {
    detail::require_types<supported::Convert<detail::element<Src>, detail::element<Dst>> &&
                          detail::layout<Src> == detail::layout<Dst>>();
    detail::unary("convert", oxppConvert, src, dst, stream, nullptr);
}

// An integer result is divided by 2^exponent before it is rounded and saturated.
struct ScaleFactor {
    explicit constexpr ScaleFactor(int exponent) : exponent(exponent) {}
    int exponent;
};

namespace detail {

template <class I>
constexpr bool is_integer = std::is_integral_v<element_of<I>>;

template <class Dst>
OxppScaleSettings scaling(int scale) { return {scale}; }

// The quotients are nppiDiv's: some of 32 bits are truncated, and 0 / 0 is 255 in 8 bits.
template <class Dst>
OxppDivSettings dividing(int scale) {
    const bool truncates = element<Dst> == OXPP_ELEMENT_I32 && (scale == 0 || scale >= 2);
    return {scale, truncates ? OXPP_ROUNDING_TOWARD_ZERO : OXPP_ROUNDING_NEAREST_EVEN, element<Dst> == OXPP_ELEMENT_U8};
}

}  // namespace detail

// add, subtract, multiply and divide: dst = a + b, a - b, a * b and a / b, where b is an image or a constant.
// For integers a ScaleFactor may come before the stream.
#define OXPP_WITH(Second, name, function, types, settings_for)                                         \
    template <class Dst, detail::if_writable<Dst> = 0>                                                 \
    void name(detail::Input<Dst> a, Second<Dst> b, Dst&& dst, ScaleFactor scale, Stream stream = {}) { \
        detail::require_types<types<detail::element<Dst>> && detail::is_integer<Dst>>();               \
        const auto settings = detail::settings_for<Dst>(scale.exponent);                               \
        detail::binary(#name, function, a, b, dst, stream, &settings);                                 \
    }                                                                                                  \
    template <class Dst, detail::if_writable<Dst> = 0>                                                 \
    void name(detail::Input<Dst> a, Second<Dst> b, Dst&& dst, Stream stream = {}) {                    \
        detail::require_types<types<detail::element<Dst>> && detail::is_real<Dst>>();                  \
        const auto settings = detail::settings_for<Dst>(0);                                            \
        detail::binary(#name, function, a, b, dst, stream, &settings);                                 \
    }
#define OXPP_ARITHMETIC(...) OXPP_WITH(detail::Input, __VA_ARGS__) OXPP_WITH(detail::constant_for, __VA_ARGS__)
OXPP_ARITHMETIC(add, oxppAdd, supported::Add, scaling)
OXPP_ARITHMETIC(subtract, oxppSub, supported::Sub, scaling)
OXPP_ARITHMETIC(multiply, oxppMul, supported::Mul, scaling)
OXPP_ARITHMETIC(divide, oxppDiv, supported::Div, dividing)
#undef OXPP_ARITHMETIC
#undef OXPP_WITH

#define OXPP_POWER(name, function, types)                                                 \
    template <class Dst, detail::if_writable<Dst> = 0>                                    \
    void name(detail::Input<Dst> src, Dst&& dst, ScaleFactor scale, Stream stream = {}) { \
        detail::require_types<types<detail::element<Dst>> && detail::is_integer<Dst>>();  \
        const OxppScaleSettings settings = {scale.exponent};                              \
        detail::unary(#name, function, src, dst, stream, &settings);                      \
    }                                                                                     \
    template <class Dst, detail::if_writable<Dst> = 0>                                    \
    void name(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {                    \
        detail::require_types<types<detail::element<Dst>> && detail::is_real<Dst>>();     \
        detail::unary(#name, function, src, dst, stream, nullptr);                        \
    }
OXPP_POWER(square, oxppSqr, supported::Sqr)
OXPP_POWER(square_root, oxppSqrt, supported::Sqrt)
#undef OXPP_POWER

template <class Dst, detail::if_writable<Dst> = 0>
void absolute(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    detail::require_types<supported::Abs<detail::element<Dst>> && detail::is_real<Dst>>();
    detail::unary("absolute", oxppAbs, src, dst, stream);
}

template <class Dst, detail::if_writable<Dst> = 0>
void bitwise_not(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    detail::require_types<supported::Xor<detail::element<Dst>> && detail::is_real<Dst>>();
    detail::unary("bitwise_not", oxppNot, src, dst, stream);
}

#define OXPP_BINARY(name, function, types)                                                 \
    template <class Dst, detail::if_writable<Dst> = 0>                                     \
    void name(detail::Input<Dst> a, detail::Input<Dst> b, Dst&& dst, Stream stream = {}) { \
        detail::require_types<types<detail::element<Dst>> && detail::is_real<Dst>>();      \
        detail::binary(#name, function, a, b, dst, stream);                                \
    }
OXPP_BINARY(absolute_difference, oxppAbsDiff, supported::AbsDiff)
OXPP_BINARY(bitwise_and, oxppAnd, supported::And)
OXPP_BINARY(bitwise_or, oxppOr, supported::Or)
OXPP_BINARY(bitwise_xor, oxppXor, supported::Xor)
#undef OXPP_BINARY

// Elements above `level` become `value`, and the others are copied.
template <class Dst, detail::if_writable<Dst> = 0>
void threshold_above(detail::Input<Dst> src, Dst&& dst, detail::constant_for<Dst> level,
                     detail::constant_for<Dst> value, Stream stream = {}) {
    detail::require_types<supported::Threshold<detail::element<Dst>> && detail::is_real<Dst>>();
    const OxppThresholdSettings settings = {OXPP_SIDE_ABOVE};
    detail::unary("threshold_above", oxppThreshold, src, dst, stream, level.values(), value.values(), &settings);
}

// Elements below `level` become `value`, and the others are copied.
template <class Dst, detail::if_writable<Dst> = 0>
void threshold_below(detail::Input<Dst> src, Dst&& dst, detail::constant_for<Dst> level,
                     detail::constant_for<Dst> value, Stream stream = {}) {
    detail::require_types<supported::Threshold<detail::element<Dst>> && detail::is_real<Dst>>();
    const OxppThresholdSettings settings = {OXPP_SIDE_BELOW};
    detail::unary("threshold_below", oxppThreshold, src, dst, stream, level.values(), value.values(), &settings);
}

enum class Comparison {
    less = OXPP_COMPARISON_LESS,
    less_equal = OXPP_COMPARISON_LESS_OR_EQUAL,
    equal = OXPP_COMPARISON_EQUAL,
    greater_equal = OXPP_COMPARISON_GREATER_OR_EQUAL,
    greater = OXPP_COMPARISON_GREATER,
};

// The mask is 255 where every channel of a compares so with b's, and 0 elsewhere. b is an image or a constant.
#define OXPP_COMPARE(Second)                                                                                        \
    template <class Src>                                                                                            \
    void compare(const Src& a, Second<Src> b, View<std::uint8_t> mask, Comparison comparison, Stream stream = {}) { \
        detail::require_types<supported::Compare<detail::element<Src>, detail::layout<Src>>>();                     \
        const OxppCompareSettings settings = {OxppComparison(comparison)};                                          \
        detail::binary("compare", oxppCompare, detail::Input<Src>(a), b, mask, stream, &settings);                  \
    }
OXPP_COMPARE(detail::Input)
OXPP_COMPARE(detail::constant_for)
#undef OXPP_COMPARE

}  // namespace oxpp

#endif
