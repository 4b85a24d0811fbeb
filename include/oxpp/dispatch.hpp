// What the operations share: choosing a C function by element type and channels, and passing arguments to it.
#ifndef OXPP_DISPATCH_HPP
#define OXPP_DISPATCH_HPP

#include "image.hpp"

namespace oxpp {
namespace detail {

// The view that an Image or a View gives.
template <class T, int C>
View<T, C> as_view(const View<T, C>& view) { return view; }
template <class T, int C>
View<T, C> as_view(Image<T, C>& image) { return image.view(); }
template <class T, int C>
View<const T, C> as_view(const Image<T, C>& image) { return image.view(); }

template <class I>
using view_t = decltype(detail::as_view(std::declval<I&>()));
template <class I>
using element_of = std::remove_const_t<typename view_t<I>::Element>;
template <class I>
constexpr int channels_of = view_t<I>::channels;

// A source with I's element type and channels.
template <class I>
using Input = View<const element_of<I>, channels_of<I>>;

template <class I>
using if_writable = std::enable_if_t<!std::is_const_v<typename view_t<I>::Element>, int>;

template <class T>
using npp_t = std::conditional_t<is_half<T>, Npp16f, T>;

template <class T, int C>
auto pointer(View<T, C> view) {
    return reinterpret_cast<const_like_t<npp_t<std::remove_const_t<T>>, T>*>(view.data());
}

// The key of the tables below. A table is a set of overloads, so a missing row does not compile.
template <class T, int C>
struct Format {};

template <class I>
using format_of = Format<npp_t<element_of<I>>, channels_of<I>>;
template <class Dst, if_writable<Dst> = 0>
using output_format = format_of<Dst>;

#define OXPP_ROW(prefix, Op, type, channels, suffix)                   \
    constexpr auto Op(Format<Npp##type, channels>) {                   \
        return prefix##Op##_##type##_C##channels##suffix##_Ctx;        \
    }
#define OXPP_C1(Op, type, suffix) OXPP_ROW(nppi, Op, type, 1, suffix)
#define OXPP_C13(Op, type, suffix) OXPP_C1(Op, type, suffix) OXPP_ROW(nppi, Op, type, 3, suffix)
#define OXPP_C34(Op, type, suffix) OXPP_ROW(nppi, Op, type, 3, suffix) OXPP_ROW(nppi, Op, type, 4, suffix)
#define OXPP_C134(Op, type, suffix) OXPP_C1(Op, type, suffix) OXPP_C34(Op, type, suffix)
#define OXPP_SMALL(rows, Op, suffix) rows(Op, 8u, suffix) rows(Op, 16u, suffix) rows(Op, 16s, suffix)
#define OXPP_USUAL(rows, Op, suffix) OXPP_SMALL(rows, Op, suffix) rows(Op, 32f, suffix)
#define OXPP_FLOATS(Op) OXPP_C134(Op, 16f, R) OXPP_C134(Op, 32f, R)
#define OXPP_ARITHMETIC(Op) OXPP_SMALL(OXPP_C134, Op, RSfs) OXPP_C13(Op, 32s, RSfs) OXPP_FLOATS(Op)
#define OXPP_BITWISE(Op) OXPP_C134(Op, 8u, R) OXPP_C134(Op, 16u, R) OXPP_C134(Op, 32s, R)
#define OXPP_MOVEMENT(rows, Op) OXPP_USUAL(rows, Op, R) rows(Op, 32s, R)
#define OXPP_EXTENSION(Op, type, suffix) \
    OXPP_ROW(oxpp, Op, type, 1, suffix) OXPP_ROW(oxpp, Op, type, 3, suffix) OXPP_ROW(oxpp, Op, type, 4, suffix)

OXPP_MOVEMENT(OXPP_C134, Set) OXPP_C134(Set, 8s, R) OXPP_C134(Set, 32u, R) OXPP_C134(Set, 16f, R)
OXPP_ARITHMETIC(Add) OXPP_ARITHMETIC(AddC)
OXPP_ARITHMETIC(Sub) OXPP_ARITHMETIC(SubC)
OXPP_ARITHMETIC(Mul) OXPP_ARITHMETIC(MulC)
OXPP_ARITHMETIC(Div) OXPP_ARITHMETIC(DivC)
OXPP_SMALL(OXPP_C134, Sqr, RSfs) OXPP_FLOATS(Sqr)
OXPP_SMALL(OXPP_C13, Sqrt, RSfs) OXPP_FLOATS(Sqrt)
OXPP_C134(Abs, 16s, R) OXPP_FLOATS(Abs)
OXPP_C134(AbsDiff, 8u, R) OXPP_C1(AbsDiff, 16u, R) OXPP_C1(AbsDiff, 16f, R) OXPP_C1(AbsDiff, 32f, R)
OXPP_BITWISE(And) OXPP_BITWISE(Or) OXPP_BITWISE(Xor) OXPP_C134(Not, 8u, R)
OXPP_USUAL(OXPP_C13, Threshold_GTVal, R) OXPP_USUAL(OXPP_C13, Threshold_LTVal, R)
OXPP_USUAL(OXPP_C134, Compare, R) OXPP_USUAL(OXPP_C134, CompareC, R)
OXPP_USUAL(OXPP_C34, ColorToGray, C1R)
OXPP_MOVEMENT(OXPP_C34, SwapChannels)
OXPP_USUAL(OXPP_C134, ResizeSqrPixel, R) OXPP_C134(ResizeSqrPixel, 64f, R)
OXPP_BITWISE(WarpAffine) OXPP_FLOATS(WarpAffine) OXPP_C134(WarpAffine, 64f, R)
OXPP_BITWISE(WarpPerspective) OXPP_FLOATS(WarpPerspective)
OXPP_USUAL(OXPP_C134, Remap, R) OXPP_C134(Remap, 64f, R)
OXPP_MOVEMENT(OXPP_C134, Mirror)
OXPP_MOVEMENT(OXPP_C134, Transpose)
OXPP_USUAL(OXPP_EXTENSION, FilterSeparable, R) OXPP_EXTENSION(FilterSeparable, 16f, R)

#define OXPP_TO(from, to, channels, suffix)                                            \
    constexpr auto Convert(Format<Npp##from, channels>, Format<Npp##to, channels>) {   \
        return nppiConvert_##from##to##_C##channels##suffix##_Ctx;                     \
    }
#define OXPP_TO134(from, to) OXPP_TO(from, to, 1, R) OXPP_TO(from, to, 3, R) OXPP_TO(from, to, 4, R)

OXPP_TO134(8u, 16u) OXPP_TO134(8u, 16s) OXPP_TO134(8u, 32s) OXPP_TO134(8u, 32f)
OXPP_TO134(8s, 32s) OXPP_TO134(8s, 32f)
OXPP_TO134(16u, 8u) OXPP_TO134(16u, 32s) OXPP_TO134(16u, 32f)
OXPP_TO134(16s, 8u) OXPP_TO134(16s, 32s) OXPP_TO134(16s, 32f)
OXPP_TO134(32s, 8u) OXPP_TO134(32s, 8s) OXPP_TO(32s, 16u, 1, RSfs) OXPP_TO(32s, 16s, 1, RSfs) OXPP_TO(32s, 32f, 1, R)
OXPP_TO134(16f, 32f)
OXPP_TO134(32f, 8u) OXPP_TO134(32f, 8s) OXPP_TO134(32f, 16u) OXPP_TO134(32f, 16s) OXPP_TO134(32f, 16f)
OXPP_TO(32f, 32s, 1, RSfs)

#undef OXPP_TO134
#undef OXPP_TO
#undef OXPP_EXTENSION
#undef OXPP_MOVEMENT
#undef OXPP_BITWISE
#undef OXPP_ARITHMETIC
#undef OXPP_FLOATS
#undef OXPP_USUAL
#undef OXPP_SMALL
#undef OXPP_C134
#undef OXPP_C34
#undef OXPP_C13
#undef OXPP_C1
#undef OXPP_ROW

// The C functions take one size for all of their images, so they cannot check this.
inline void require_size(const char* operation, Size has, Size wanted) {
    if (has.width == wanted.width && has.height == wanted.height) return;
    throw Error(NPP_SIZE_ERROR,
                std::string("oxpp::") + operation + ": an image is " + to_string(has) + ", not " + to_string(wanted));
}

// Calls function(src, dst, size, more..., context).
template <class Function, class Src, class Dst, class... More>
void unary(const char* operation, Function function, Src src, Dst dst, Stream stream, More... more) {
    require_size(operation, src.size(), dst.size());
    check(function(pointer(src), src.step(), pointer(dst), dst.step(), dst.size(), more..., stream.context()));
}

// Calls function(a, b, dst, size, more..., context).
template <class Function, class Src, class Dst, class... More>
void binary(const char* operation, Function function, Src a, Src b, Dst dst, Stream stream, More... more) {
    require_size(operation, a.size(), dst.size());
    require_size(operation, b.size(), dst.size());
    check(function(pointer(a), a.step(), pointer(b), b.step(), pointer(dst), dst.step(), dst.size(), more...,
                   stream.context()));
}

// One number for every channel, or {one, for, each}. For an integer T they must be integers in its range.
template <class T, int C>
class Constant {
    using Value = std::conditional_t<is_half<T>, float, T>;

    template <class U>
    static constexpr bool takes = std::is_integral_v<Value> ? std::is_integral_v<U> : std::is_arithmetic_v<U>;

public:
    template <class... U, std::enable_if_t<(sizeof...(U) == 1 || sizeof...(U) == C) && (takes<U> && ...), int> = 0>
    Constant(U... values) : values_{exactly(values)...} {
        for (int i = sizeof...(U); i < C; ++i) values_[i] = values_[0];
    }

    // As the C functions take it.
    auto argument() const {
        if constexpr (C == 1) return values_[0];
        else return &values_[0];
    }

private:
    template <class U>
    static Value exactly(U value) {
        if (std::is_integral_v<Value> && double(Value(value)) != double(value))
            throw Error(NPP_RANGE_ERROR, "oxpp: the image's type cannot hold " + std::to_string(value));
        return Value(value);
    }

    Value values_[C];
};

template <class I>
using constant_for = Constant<element_of<I>, channels_of<I>>;

}  // namespace detail
}  // namespace oxpp

#endif
