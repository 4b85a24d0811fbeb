// Arithmetic on oxpp::Vec and CUDA's vectors, after `using namespace oxpp::operators`. C++17, host and device.
// Each lane follows C++'s rules, so uchar4 + uchar4 is an int4, and nothing saturates.
// Operands go by value, because a kernel cannot bind a reference to a constexpr variable of the host.
#ifndef OXPP_OPERATORS_HPP
#define OXPP_OPERATORS_HPP

#include "saturate_cast.hpp"

// Calls f(op, V, V's template parameters) for each vector of integers of up to 32 bits, and for Vec. An operator that
// is declared so is more specialised than CV-CUDA's global one, which gives another type, and wins where both are seen.
#define OXPP_FOR_INTEGER_VECTORS(f, op)                                                                     \
    OXPP_FOR_LENGTHS(f, op, uchar) OXPP_FOR_LENGTHS(f, op, char) OXPP_FOR_LENGTHS(f, op, ushort)            \
    OXPP_FOR_LENGTHS(f, op, short) OXPP_FOR_LENGTHS(f, op, uint) OXPP_FOR_LENGTHS(f, op, int)               \
    f(op, OXPP_ANY_VEC, class T, int N, )
#define OXPP_ANY_VEC ::oxpp::Vec<T, N>
#ifdef OXPP_HAS_CUDA_VECTORS
#define OXPP_FOR_LENGTHS(f, op, name) f(op, name##1, ) f(op, name##2, ) f(op, name##3, ) f(op, name##4, )
#else
#define OXPP_FOR_LENGTHS(f, op, name)
#endif

// Declares a namespace's operators in another, so that using both is not ambiguous.
#define OXPP_USING_ARITHMETIC(from)                                             \
    using from::operator+, from::operator-, from::operator*, from::operator/;   \
    using from::operator+=, from::operator-=, from::operator*=, from::operator/=

// Defines a op b and a op= b, for the operands that `Condition` takes.
#define OXPP_LANEWISE_OPERATOR(op, Condition)                                                           \
    template <class A, class B, Condition<A, B> = 0>                                                    \
    OXPP_INLINE auto operator op(A a, B b) {                                                            \
        using T = decltype(::oxpp::element_t<A>(1) op ::oxpp::element_t<B>(1));                         \
        return ::oxpp::detail::combine<T>(a, b, [](T x, T y) { return x op y; });                       \
    }                                                                                                   \
    template <class A, class B, ::oxpp::detail::if_vector<A> = 0, Condition<A, B> = 0>                  \
    OXPP_INLINE A& operator op##=(A& a, B b) {                                                          \
        return a = ::oxpp::detail::static_cast_lanes<A>(operator op<A, B>(a, b));                       \
    }

namespace oxpp {
namespace detail {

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
    using Result = std::conditional_t<std::is_same_v<T, element_t<V>> && !is_dim3<V>, V, with_element_t<V, T>>;
    using Common = common_element_t<A, B>;
    return lanewise<Result>([&](element_t<A> x, element_t<B> y) { return T(function(Common(x), Common(y))); }, a, b);
}

template <class Result, class V>
OXPP_INLINE Result static_cast_lanes(const V& value) {
    return lanewise<Result>([](element_t<V> x) { return static_cast<element_t<Result>>(x); }, value);
}

// The operators on which oxpp, OpenCV and CV-CUDA agree.
namespace arithmetic {

OXPP_LANEWISE_OPERATOR(+, if_operands)
OXPP_LANEWISE_OPERATOR(-, if_operands)
OXPP_LANEWISE_OPERATOR(*, if_operands)
OXPP_LANEWISE_OPERATOR(/, if_operands)

template <class V, if_vector<V> = 0, std::enable_if_t<std::is_signed_v<element_t<V>>, int> = 0>
OXPP_INLINE auto operator-(V value) {
    return combine<common_element_t<V, V>>(value, value, [](auto x, auto) { return -x; });
}

}  // namespace arithmetic
}  // namespace detail

// Comparisons are left out: OpenCV's give a vector and CV-CUDA's a bool, so each has its own.
namespace operators {

OXPP_USING_ARITHMETIC(detail::arithmetic);

// Negation keeps the type of signed elements, however narrow.
#define OXPP_NEGATION(op, V, ...)                                                                          \
    template <__VA_ARGS__ class E = element_t<V>, std::enable_if_t<std::is_signed_v<E>, int> = 0>          \
    OXPP_INLINE V operator op(V value) {                                                                   \
        return detail::lanewise<V>([](E x) { return E(op x); }, value);                                    \
    }
OXPP_FOR_INTEGER_VECTORS(OXPP_NEGATION, -)
#undef OXPP_NEGATION

}  // namespace operators
}  // namespace oxpp

#endif
