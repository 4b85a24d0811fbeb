// What the operations share: describing images and constants to the functions of oxpp.h.
#ifndef OXPP_DISPATCH_HPP
#define OXPP_DISPATCH_HPP

#include <limits>

#include "arguments.hpp"
#include "supported.hpp"

namespace oxpp {
namespace detail {

// A source with I's element type and channels.
template <class I>
using Input = View<const element_of<I>, channels_of<I>>;

// I's element type and layout, as supported.hpp lists them.
template <class I>
constexpr int element = element_code<element_of<I>>;
template <class I>
constexpr int layout = channels_of<I>;

template <class I>
constexpr bool is_real = element<I> < OXPP_ELEMENT_COMPLEX_I16;

// Leaves a function out unless its destination is writable.
template <class Dst>
using if_writable = std::enable_if_t<!std::is_const_v<typename view_t<Dst>::Element>, int>;

// One short error, in place of a list of the overloads that did not suit.
template <bool is_supported>
void require_types() {
    static_assert(is_supported, "oxpp: this operation lacks this element type or these channels. See docs/cpp.md.");
}

using Described = ops::Source;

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

// One number for every channel, {one, for, each}, or a cv::Scalar. For an integer T they must be integers in its range.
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

    template <class S, std::enable_if_t<is_cv_scalar<S>, int> = 0>
    Constant(const S& scalar) {
        for (int i = 0; i < C; ++i) values_[i] = exactly(scalar.val[i]);
    }

    const double* values() const { return values_; }

private:
    template <class U>
    static double exactly(U value) {
        using Limits = std::numeric_limits<Value>;
        const bool fits = double(value) >= double(Limits::lowest()) && double(value) <= double(Limits::max());
        if (std::is_integral_v<Value> && !(fits && double(Value(value)) == double(value)))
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
