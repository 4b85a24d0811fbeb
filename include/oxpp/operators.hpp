// Arithmetic on oxpp::Vec and CUDA's vectors, after `using namespace oxpp::operators`. C++17, host and device.
// Each lane follows C++'s rules, so uchar4 + uchar4 is an int4, and nothing saturates.
#ifndef OXPP_OPERATORS_HPP
#define OXPP_OPERATORS_HPP

#include "saturate_cast.hpp"

namespace oxpp {
namespace detail {

// Narrower than the traits, so that the operators leave other types with an x, such as cv::Point, alone.
template <class V, class = void>
constexpr bool is_vector = false;
template <class V>
constexpr bool is_vector<V, std::enable_if_t<!is_scalar<V> && std::is_arithmetic_v<element_t<V>>>> =
    std::is_same_v<V, with_element_t<V, element_t<V>>> ||
    (std::is_same_v<element_t<V>, double> && lanes_v<V> == 4 && alignof(V) >= 16);

template <class V>
using if_vector = std::enable_if_t<is_vector<V>, int>;

// Two vectors of one length, or a vector and a number.
template <class A, class B>
constexpr bool are_operands() {
    if constexpr (is_vector<A> && is_vector<B>) return lanes_v<A> == lanes_v<B>;
    else return (is_vector<A> && std::is_arithmetic_v<B>) || (std::is_arithmetic_v<A> && is_vector<B>);
}

template <class A, class B>
using if_operands = std::enable_if_t<are_operands<A, B>(), int>;

template <class A, class B>
using common_element_t = decltype(element_t<A>() + element_t<B>());

// Applies `function` to each lane in the operands' common type, and gives a vector of T.
template <class T, class A, class B, class Function>
OXPP_INLINE auto combine(const A& a, const B& b, Function function) {
    using V = std::conditional_t<is_vector<A>, A, B>;
    using Result = std::conditional_t<std::is_same_v<T, element_t<V>>, V, with_element_t<V, T>>;
    using Common = common_element_t<A, B>;
    return lanewise<Result>([&](element_t<A> x, element_t<B> y) { return T(function(Common(x), Common(y))); }, a, b);
}

}  // namespace detail

// Comparisons are left out: OpenCV's give a vector and CV-CUDA's a bool, so each has its own.
namespace operators {

#define OXPP_OPERATOR(op)                                                                               \
    template <class A, class B, detail::if_operands<A, B> = 0>                                          \
    OXPP_INLINE auto operator op(const A& a, const B& b) {                                              \
        using T = detail::common_element_t<A, B>;                                                       \
        return detail::combine<T>(a, b, [](T x, T y) { return x op y; });                               \
    }                                                                                                   \
    template <class A, class B, detail::if_vector<A> = 0, detail::if_operands<A, B> = 0>                \
    OXPP_INLINE A& operator op##=(A& a, const B& b) {                                                   \
        using T = detail::common_element_t<A, B>;                                                       \
        return a = detail::combine<element_t<A>>(a, b, [](T x, T y) { return x op y; });                \
    }
OXPP_OPERATOR(+)
OXPP_OPERATOR(-)
OXPP_OPERATOR(*)
OXPP_OPERATOR(/)
#undef OXPP_OPERATOR

// For signed elements, whose type it keeps.
template <class V, detail::if_vector<V> = 0, std::enable_if_t<std::is_signed_v<element_t<V>>, int> = 0>
OXPP_INLINE V operator-(const V& value) {
    return detail::lanewise<V>([](element_t<V> x) { return element_t<V>(-x); }, value);
}

}  // namespace operators
}  // namespace oxpp

// Declares the same operators in another namespace, so that using both is not ambiguous.
#define OXPP_USING_OPERATORS                \
    using ::oxpp::operators::operator+;     \
    using ::oxpp::operators::operator-;     \
    using ::oxpp::operators::operator*;     \
    using ::oxpp::operators::operator/;     \
    using ::oxpp::operators::operator+=;    \
    using ::oxpp::operators::operator-=;    \
    using ::oxpp::operators::operator*=;    \
    using ::oxpp::operators::operator/=

#endif
