// What the operations share: describing images and constants to the functions of oxpp.h.
#ifndef OXPP_DISPATCH_HPP
#define OXPP_DISPATCH_HPP

#include "image.hpp"
#include "supported.hpp"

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
constexpr int element_code = std::is_same_v<T, std::uint8_t>    ? OXPP_ELEMENT_U8
                             : std::is_same_v<T, std::int8_t>   ? OXPP_ELEMENT_I8
                             : std::is_same_v<T, std::uint16_t> ? OXPP_ELEMENT_U16
                             : std::is_same_v<T, std::int16_t>  ? OXPP_ELEMENT_I16
                             : std::is_same_v<T, std::uint32_t> ? OXPP_ELEMENT_U32
                             : std::is_same_v<T, std::int32_t>  ? OXPP_ELEMENT_I32
                             : is_half<T>                       ? OXPP_ELEMENT_F16
                             : std::is_same_v<T, float>         ? OXPP_ELEMENT_F32
                             : std::is_same_v<T, double>        ? OXPP_ELEMENT_F64
                                                                : 0;

// I's element type and layout, as supported.hpp lists them.
template <class I>
constexpr int element = element_code<element_of<I>>;
template <class I>
constexpr int layout = channels_of<I>;

// Leaves a function out unless `supported` holds, and Source has 1, 3 or 4 channels.
template <class Source, bool supported>
using if_reads = std::enable_if_t<supported && channels_of<Source> != 2, int>;

// The same for a destination, which must also be writable.
template <class Dst, bool supported>
using if_writes = if_reads<Dst, supported && !std::is_const_v<typename view_t<Dst>::Element>>;

// An image's descriptor, which lasts until the end of the call that it is written in.
class Described {
public:
    template <class I>
    explicit Described(I& image) {
        const auto view = as_view(image);
        image_ = {const_cast<element_of<I>*>(view.data()), view.step(), view.width(), view.height(),
                  OxppElement(element<I>), OxppChannels(layout<I>)};
    }

    operator const OxppImage*() const { return &image_; }

private:
    OxppImage image_;
};

inline void require_size(const char* operation, Size has, Size wanted) {
    if (has.width == wanted.width && has.height == wanted.height) return;
    throw Error(NPP_SIZE_ERROR,
                std::string("oxpp::") + operation + ": an image is " + to_string(has) + ", not " + to_string(wanted));
}

// Calls function(src, dst, more..., stream) for images of one size.
template <class Function, class Src, class Dst, class... More>
void unary(const char* operation, Function function, const Src& src, Dst& dst, Stream stream, More... more) {
    require_size(operation, src.size(), dst.size());
    check(function(Described(src), Described(dst), more..., stream.handle()));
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

    const double* values() const { return values_; }

private:
    template <class U>
    static double exactly(U value) {
        if (std::is_integral_v<Value> && double(Value(value)) != double(value))
            throw Error(NPP_RANGE_ERROR, "oxpp: the image's type cannot hold " + std::to_string(value));
        return double(Value(value));
    }

    double values_[C];
};

template <class I>
using constant_for = Constant<element_of<I>, channels_of<I>>;

// Calls function(a, b, dst, more..., stream) for images of one size, where b is an image or a constant.
template <class Function, class Src, class Second, class Dst, class... More>
void binary(const char* operation, Function function, Src a, const Second& b, Dst& dst, Stream stream, More... more) {
    require_size(operation, a.size(), dst.size());
    if constexpr (std::is_same_v<Second, Src>) {
        require_size(operation, b.size(), dst.size());
        check(function(Described(a), Described(b), nullptr, Described(dst), more..., stream.handle()));
    } else {
        check(function(Described(a), nullptr, b.values(), Described(dst), more..., stream.handle()));
    }
}

}  // namespace detail
}  // namespace oxpp

#endif
