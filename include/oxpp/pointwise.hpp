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

template <class Dst, auto function = detail::Set(detail::output_format<Dst>{})>
void fill(Dst&& dst, detail::constant_for<Dst> value, Stream stream = {}) {
    const auto out = detail::as_view(dst);
    check(function(value.argument(), detail::pointer(out), out.step(), out.size(), stream.context()));
}

namespace detail {

// After the images and their size, a conversion may take a rounding mode, and then a scale factor.
template <class From, class To, class... Rest, class Src, class Dst>
void convert_nearest(NppStatus (*function)(From, int, To, int, Size, Rest...), Src src, Dst dst, Stream stream) {
    if constexpr (sizeof...(Rest) == 1) unary("convert", function, src, dst, stream);
    else if constexpr (sizeof...(Rest) == 2) unary("convert", function, src, dst, stream, NPP_RND_NEAR);
    else unary("convert", function, src, dst, stream, NPP_RND_NEAR, 0);
}

}  // namespace detail

// Converts each element as saturate_cast does.
template <class Src, class Dst, auto function = detail::Convert(detail::format_of<Src>{}, detail::output_format<Dst>{})>
void convert(const Src& src, Dst&& dst, Stream stream = {}) {
    detail::convert_nearest(function, detail::Input<Src>(src), detail::as_view(dst), stream);
}

// An integer result is divided by 2^exponent before it is rounded and saturated.
struct ScaleFactor {
    explicit constexpr ScaleFactor(int exponent) : exponent(exponent) {}
    int exponent;
};

namespace detail {

template <class I>
constexpr bool is_integer = std::is_integral_v<element_of<I>>;
template <class I>
using if_integer = std::enable_if_t<is_integer<I>, int>;

// Calls function(src, constant, dst, size, more..., context).
template <class Function, class Src, class Dst, class... More>
void with_constant(const char* operation, Function function, Src src, const constant_for<Src>& constant, Dst dst,
                   Stream stream, More... more) {
    require_size(operation, src.size(), dst.size());
    check(function(pointer(src), src.step(), constant.argument(), pointer(dst), dst.step(), dst.size(), more...,
                   stream.context()));
}

}  // namespace detail

// add, subtract, multiply and divide: dst = a + b, a - b, a * b and a / b, where b is an image or a constant.
// For integers a ScaleFactor may come before the stream.
#define OXPP_ARITHMETIC(name, Op)                                                                                    \
    template <class Dst, auto function = detail::Op(detail::output_format<Dst>{}), detail::if_integer<Dst> = 0>      \
    void name(detail::Input<Dst> a, detail::Input<Dst> b, Dst&& dst, ScaleFactor scale, Stream stream = {}) {        \
        detail::binary(#name, function, b, a, detail::as_view(dst), stream, scale.exponent);                         \
    }                                                                                                                \
    template <class Dst, auto function = detail::Op(detail::output_format<Dst>{})>                                   \
    void name(detail::Input<Dst> a, detail::Input<Dst> b, Dst&& dst, Stream stream = {}) {                           \
        if constexpr (detail::is_integer<Dst>) oxpp::name(a, b, dst, ScaleFactor(0), stream);                        \
        else detail::binary(#name, function, b, a, detail::as_view(dst), stream);                                    \
    }                                                                                                                \
    template <class Dst, auto function = detail::Op##C(detail::output_format<Dst>{}), detail::if_integer<Dst> = 0>   \
    void name(detail::Input<Dst> a, detail::constant_for<Dst> b, Dst&& dst, ScaleFactor scale, Stream stream = {}) { \
        detail::with_constant(#name, function, a, b, detail::as_view(dst), stream, scale.exponent);                  \
    }                                                                                                                \
    template <class Dst, auto function = detail::Op##C(detail::output_format<Dst>{})>                                \
    void name(detail::Input<Dst> a, detail::constant_for<Dst> b, Dst&& dst, Stream stream = {}) {                    \
        if constexpr (detail::is_integer<Dst>) oxpp::name(a, b, dst, ScaleFactor(0), stream);                        \
        else detail::with_constant(#name, function, a, b, detail::as_view(dst), stream);                             \
    }
// The images are passed as b, a because NPP takes its first from its second.
OXPP_ARITHMETIC(add, Add)
OXPP_ARITHMETIC(subtract, Sub)
OXPP_ARITHMETIC(multiply, Mul)
OXPP_ARITHMETIC(divide, Div)
#undef OXPP_ARITHMETIC

#define OXPP_POWER(name, Op)                                                                                    \
    template <class Dst, auto function = detail::Op(detail::output_format<Dst>{}), detail::if_integer<Dst> = 0> \
    void name(detail::Input<Dst> src, Dst&& dst, ScaleFactor scale, Stream stream = {}) {                       \
        detail::unary(#name, function, src, detail::as_view(dst), stream, scale.exponent);                      \
    }                                                                                                           \
    template <class Dst, auto function = detail::Op(detail::output_format<Dst>{})>                              \
    void name(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {                                          \
        if constexpr (detail::is_integer<Dst>) oxpp::name(src, dst, ScaleFactor(0), stream);                    \
        else detail::unary(#name, function, src, detail::as_view(dst), stream);                                 \
    }
OXPP_POWER(square, Sqr)
OXPP_POWER(square_root, Sqrt)
#undef OXPP_POWER

template <class Dst, auto function = detail::Abs(detail::output_format<Dst>{})>
void absolute(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    detail::unary("absolute", function, src, detail::as_view(dst), stream);
}

template <class Dst, auto function = detail::Not(detail::output_format<Dst>{})>
void bitwise_not(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    detail::unary("bitwise_not", function, src, detail::as_view(dst), stream);
}

#define OXPP_BINARY(name, Op)                                                              \
    template <class Dst, auto function = detail::Op(detail::output_format<Dst>{})>         \
    void name(detail::Input<Dst> a, detail::Input<Dst> b, Dst&& dst, Stream stream = {}) { \
        detail::binary(#name, function, a, b, detail::as_view(dst), stream);               \
    }
OXPP_BINARY(absolute_difference, AbsDiff)
OXPP_BINARY(bitwise_and, And)
OXPP_BINARY(bitwise_or, Or)
OXPP_BINARY(bitwise_xor, Xor)
#undef OXPP_BINARY

// Elements above `level` become `value`, and the others are copied.
template <class Dst, auto function = detail::Threshold_GTVal(detail::output_format<Dst>{})>
void threshold_above(detail::Input<Dst> src, Dst&& dst, detail::constant_for<Dst> level,
                     detail::constant_for<Dst> value, Stream stream = {}) {
    detail::unary("threshold_above", function, src, detail::as_view(dst), stream, level.argument(), value.argument());
}

// Elements below `level` become `value`, and the others are copied.
template <class Dst, auto function = detail::Threshold_LTVal(detail::output_format<Dst>{})>
void threshold_below(detail::Input<Dst> src, Dst&& dst, detail::constant_for<Dst> level,
                     detail::constant_for<Dst> value, Stream stream = {}) {
    detail::unary("threshold_below", function, src, detail::as_view(dst), stream, level.argument(), value.argument());
}

enum class Comparison {
    less = NPP_CMP_LESS,
    less_equal = NPP_CMP_LESS_EQ,
    equal = NPP_CMP_EQ,
    greater_equal = NPP_CMP_GREATER_EQ,
    greater = NPP_CMP_GREATER,
};

// The mask is 255 where every channel of a compares so with b's, and 0 elsewhere.
template <class Src, auto function = detail::Compare(detail::format_of<Src>{})>
void compare(const Src& a, detail::Input<Src> b, View<std::uint8_t> mask, Comparison comparison, Stream stream = {}) {
    detail::binary("compare", function, detail::Input<Src>(a), b, mask, stream, NppCmpOp(comparison));
}

template <class Src, auto function = detail::CompareC(detail::format_of<Src>{})>
void compare(const Src& a, detail::constant_for<Src> b, View<std::uint8_t> mask, Comparison comparison,
             Stream stream = {}) {
    detail::with_constant("compare", function, detail::Input<Src>(a), b, mask, stream, NppCmpOp(comparison));
}

}  // namespace oxpp

#endif
