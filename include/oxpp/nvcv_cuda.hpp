// CV-CUDA's names for oxpp's casts, math and vector arithmetic, in place of its own headers.
// C++17, host and device. The operators need `using namespace nvcv::cuda`.
#ifndef OXPP_NVCV_CUDA_HPP
#define OXPP_NVCV_CUDA_HPP

#include <cfenv>

#include "math.hpp"
#include "operators.hpp"

namespace nvcv::cuda {

using oxpp::abs;
using oxpp::clamp;
using oxpp::exp;
using oxpp::max;
using oxpp::min;
using oxpp::pow;
using oxpp::sqrt;
OXPP_USING_OPERATORS;

template <class T, class U>
OXPP_INLINE auto SaturateCast(const U& value) {
    return oxpp::saturate_cast<oxpp::element_t<T>>(value);
}

enum class RoundMode { NEAREST = FE_TONEAREST, DOWN = FE_DOWNWARD, UP = FE_UPWARD, ZERO = FE_TOWARDZERO, DEFAULT = -1 };

// round(v) and round<RoundMode::UP>(v) keep the type. The pack stops a type that follows from being taken for U.
template <RoundMode mode = RoundMode::DEFAULT, int&... no_more, class U, class = oxpp::element_t<U>>
OXPP_INLINE U round(const U& value) {
    using oxpp::Round;
    constexpr Round ours = mode == RoundMode::DOWN   ? Round::down
                           : mode == RoundMode::UP   ? Round::up
                           : mode == RoundMode::ZERO ? Round::toward_zero
                                                     : Round::nearest_even;
    return oxpp::round<ours>(value);
}

// round<int>(v) and round<RoundMode::UP, int>(v) then saturate to T's element type.
template <RoundMode mode, class T, class U, class = oxpp::element_t<U>>
OXPP_INLINE auto round(const U& value) {
    return cuda::SaturateCast<T>(cuda::round<mode>(value));
}

template <class T, class U, class = oxpp::element_t<U>>
OXPP_INLINE auto round(const U& value) {
    return cuda::SaturateCast<T>(cuda::round(value));
}

// True if every lane is equal.
template <class A, class B, oxpp::detail::if_operands<A, B> = 0>
OXPP_INLINE bool operator==(const A& a, const B& b) {
    using T = oxpp::detail::common_element_t<A, B>;
    bool equal = true;
    oxpp::detail::combine<int>(a, b, [&](T x, T y) { return equal = equal && x == y; });
    return equal;
}

template <class A, class B, oxpp::detail::if_operands<A, B> = 0>
OXPP_INLINE bool operator!=(const A& a, const B& b) {
    return !(a == b);
}

}  // namespace nvcv::cuda

#endif
