// Short vectors, and the traits that let one function serve scalars, oxpp::Vec and CUDA's uchar4
// and its kin. C++17, host and device.
#ifndef OXPP_VECTOR_HPP
#define OXPP_VECTOR_HPP

#include <type_traits>

#include "half.hpp"

#if !defined(OXPP_NO_CUDA_HEADERS) && __has_include(<cuda_runtime_api.h>) && __has_include(<vector_types.h>)
#include <cuda_runtime_api.h>
#include <vector_types.h>
#define OXPP_HAS_CUDA_VECTORS 1
#endif

struct __half;
struct dim3;

namespace oxpp {

template <class T, int N>
struct Vec {
    static_assert(N >= 1 && N <= 4);
    T lanes[N];

    OXPP_INLINE constexpr T& operator[](int i) { return lanes[i]; }
    OXPP_INLINE constexpr const T& operator[](int i) const { return lanes[i]; }
};

namespace detail {

template <class T>
constexpr bool is_half = std::is_same_v<T, half> || std::is_same_v<T, __half>;

template <class T>
constexpr bool is_scalar = std::is_arithmetic_v<T> || is_half<T>;

template <class T>
constexpr bool is_dim3 = std::is_same_v<T, dim3>;

// CUDA's vectors are recognised by their members, which also covers __half2 and double4_32a.
#define OXPP_DETECT_MEMBER(m)                  \
    template <class V, class = void>           \
    struct has_##m : std::false_type {};       \
    template <class V>                         \
    struct has_##m<V, std::void_t<decltype(V::m)>> : std::true_type {};
OXPP_DETECT_MEMBER(x)
OXPP_DETECT_MEMBER(y)
OXPP_DETECT_MEMBER(z)
OXPP_DETECT_MEMBER(w)
#undef OXPP_DETECT_MEMBER

template <class T, int N>
struct cuda_vector {
    using type = Vec<T, N>;
};

#ifdef OXPP_HAS_CUDA_VECTORS
#define OXPP_CUDA_VECTOR(T, N, name) \
    template <>                      \
    struct cuda_vector<T, N> {       \
        using type = ::name;         \
    };
#define OXPP_CUDA_VECTORS(T, name, four)                            \
    OXPP_CUDA_VECTOR(T, 1, name##1) OXPP_CUDA_VECTOR(T, 2, name##2) \
    OXPP_CUDA_VECTOR(T, 3, name##3) OXPP_CUDA_VECTOR(T, 4, name##four)
// CUDA 13 renames the vectors of 32 bytes.
#if CUDART_VERSION >= 13000
#define OXPP_WIDE_CUDA_VECTORS(T, name) OXPP_CUDA_VECTORS(T, name, 4_16a)
#else
#define OXPP_WIDE_CUDA_VECTORS(T, name) OXPP_CUDA_VECTORS(T, name, 4)
#endif
OXPP_CUDA_VECTORS(unsigned char, uchar, 4)
OXPP_CUDA_VECTORS(signed char, char, 4)
OXPP_CUDA_VECTORS(unsigned short, ushort, 4)
OXPP_CUDA_VECTORS(short, short, 4)
OXPP_CUDA_VECTORS(unsigned, uint, 4)
OXPP_CUDA_VECTORS(int, int, 4)
OXPP_CUDA_VECTORS(float, float, 4)
OXPP_WIDE_CUDA_VECTORS(unsigned long, ulong)
OXPP_WIDE_CUDA_VECTORS(long, long)
OXPP_WIDE_CUDA_VECTORS(unsigned long long, ulonglong)
OXPP_WIDE_CUDA_VECTORS(long long, longlong)
OXPP_WIDE_CUDA_VECTORS(double, double)
#undef OXPP_WIDE_CUDA_VECTORS
#undef OXPP_CUDA_VECTORS
#undef OXPP_CUDA_VECTOR
#endif

// CUDA's vectors have no plain char.
template <class T>
using lane_t = std::conditional_t<std::is_same_v<T, char>,
                                  std::conditional_t<std::is_signed_v<char>, signed char, unsigned char>, T>;

template <class V, class = void>
struct traits {};

template <class T>
struct traits<T, std::enable_if_t<is_scalar<T>>> {
    using element = T;
    static constexpr int lanes = 1;
    template <class U>
    using with = U;
};

template <class T, int N>
struct traits<Vec<T, N>> {
    using element = T;
    static constexpr int lanes = N;
    template <class U>
    using with = Vec<U, N>;
};

template <class V>
struct traits<V, std::enable_if_t<!is_scalar<V> && has_x<V>::value>> {
    using element = decltype(V::x);
    static constexpr int lanes = 1 + has_y<V>::value + has_z<V>::value + has_w<V>::value;
    template <class U>
    using with = typename cuda_vector<U, lanes>::type;
};

}  // namespace detail

// A scalar's own type, or a vector's element type.
template <class V>
using element_t = typename detail::traits<V>::element;

// 1 for a scalar.
template <class V>
constexpr int lanes_v = detail::traits<V>::lanes;

// V's shape with another element type: with_element_t<float3, int> is int3.
template <class V, class U>
using with_element_t = typename detail::traits<V>::template with<U>;

// Lane I of a vector. A scalar stands for all of its lanes.
template <int I, class V>
OXPP_INLINE constexpr auto& lane(V& value) {
    using Plain = std::remove_const_t<V>;
    if constexpr (detail::is_scalar<Plain>) return value;
    else if constexpr (!detail::has_x<Plain>::value) return value[I];
    else if constexpr (I == 0) return value.x;
    else if constexpr (I == 1) return value.y;
    else if constexpr (I == 2) return value.z;
    else return value.w;
}

namespace detail {

template <class Result, class Function, class... V>
OXPP_INLINE Result lanewise(Function function, const V&... operands) {
    constexpr int n = lanes_v<Result>;
    static_assert(((is_scalar<V> || lanes_v<V> == n) && ...), "the vectors differ in length");
    Result result;
    lane<0>(result) = function(lane<0>(operands)...);
    if constexpr (n > 1) lane<1>(result) = function(lane<1>(operands)...);
    if constexpr (n > 2) lane<2>(result) = function(lane<2>(operands)...);
    if constexpr (n > 3) lane<3>(result) = function(lane<3>(operands)...);
    return result;
}

// Narrower than the traits, so as to leave other types with an x, such as cv::Point, alone.
template <class V, class = void>
constexpr bool is_vector = false;
template <class V>
constexpr bool is_vector<V, std::enable_if_t<!is_scalar<V> && std::is_arithmetic_v<element_t<V>>>> =
    std::is_same_v<V, with_element_t<V, element_t<V>>> || is_dim3<V> ||
    (sizeof(element_t<V>) == 8 && lanes_v<V> == 4 && alignof(V) >= 16);

// Four bytes or two shorts: one register, which the GPU's packed instructions take whole.
template <class V>
constexpr bool is_packed = std::is_integral_v<element_t<V>> && lanes_v<V> > 1 && sizeof(V) == 4;

}  // namespace detail
}  // namespace oxpp

#endif
