// CV-CUDA's operators on vectors, which are global, for nvcv_cuda.hpp. C++17, host and device.
// Each lane follows C++'s rules, so that -uchar4 and uchar4 & uchar4 are int4.
#ifndef OXPP_NVCV_OPERATORS_HPP
#define OXPP_NVCV_OPERATORS_HPP

#define NVCV_CUDA_MATH_OPS_HPP

#include "operators.hpp"

namespace oxpp::detail::cvcuda {

template <class A, class B>
using if_integers =
    std::enable_if_t<std::is_integral_v<element_t<A>> && std::is_integral_v<element_t<B>>, if_operands<A, B>>;

template <class A, class B>
using if_vectors = std::enable_if_t<is_vector<A> && is_vector<B>, if_operands<A, B>>;

}  // namespace oxpp::detail::cvcuda

OXPP_USING_ARITHMETIC(::oxpp::detail::arithmetic);

OXPP_LANEWISE_OPERATOR(%, ::oxpp::detail::cvcuda::if_integers)
OXPP_LANEWISE_OPERATOR(&, ::oxpp::detail::cvcuda::if_integers)
OXPP_LANEWISE_OPERATOR(|, ::oxpp::detail::cvcuda::if_integers)
OXPP_LANEWISE_OPERATOR(^, ::oxpp::detail::cvcuda::if_integers)
OXPP_LANEWISE_OPERATOR(<<, ::oxpp::detail::cvcuda::if_integers)
OXPP_LANEWISE_OPERATOR(>>, ::oxpp::detail::cvcuda::if_integers)

template <class V, oxpp::detail::if_vector<V> = 0>
OXPP_INLINE auto operator+(V value) {
    return value * 1;
}

template <class V, oxpp::detail::if_vector<V> = 0, std::enable_if_t<std::is_unsigned_v<oxpp::element_t<V>>, int> = 0>
OXPP_INLINE auto operator-(V value) {
    return 0 - value;
}

template <class V, oxpp::detail::cvcuda::if_integers<V, V> = 0>
OXPP_INLINE auto operator~(V value) {
    return value ^ -1;
}

// True if every lane is equal.
template <class A, class B, oxpp::detail::cvcuda::if_vectors<A, B> = 0>
OXPP_INLINE bool operator==(A a, B b) {
    using T = oxpp::detail::common_element_t<A, B>;
    bool equal = true;
    oxpp::detail::combine<int>(a, b, [&](T x, T y) { return equal = equal && x == y; });
    return equal;
}

template <class A, class B, oxpp::detail::cvcuda::if_vectors<A, B> = 0>
OXPP_INLINE bool operator!=(A a, B b) {
    return !(a == b);
}

namespace nvcv::cuda {

template <class A, class B, oxpp::detail::cvcuda::if_vectors<A, B> = 0>
OXPP_INLINE auto dot(A a, B b) {
    const auto products = a * b;
    auto sum = oxpp::lane<0>(products);
    if constexpr (oxpp::lanes_v<A> > 1) sum += oxpp::lane<1>(products);
    if constexpr (oxpp::lanes_v<A> > 2) sum += oxpp::lane<2>(products);
    if constexpr (oxpp::lanes_v<A> > 3) sum += oxpp::lane<3>(products);
    return sum;
}

}  // namespace nvcv::cuda

#endif
