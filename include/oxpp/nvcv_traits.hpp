// CV-CUDA's descriptions of types and its access to their elements, for nvcv_cuda.hpp. C++17, host and device.
#ifndef OXPP_NVCV_TRAITS_HPP
#define OXPP_NVCV_TRAITS_HPP

#define NVCV_CUDA_TYPE_TRAITS_HPP

#include <cassert>
#include <cfloat>
#include <climits>
#include <cstdint>
#include <limits>

#include "operators.hpp"

#ifdef OXPP_HAS_CUDA_VECTORS
#include <cuda_runtime.h>
#endif

namespace oxpp::detail::cvcuda {

// How a scalar is spelt, and how the names of its vectors begin.
struct Spelling {
    const char *scalar, *stem;
};

template <class T>
constexpr Spelling spelling = {};
#define OXPP_SPELLING(T, stem) \
    template <>                \
    inline constexpr Spelling spelling<T> = {#T, #stem};
OXPP_SPELLING(char, char) OXPP_SPELLING(signed char, char) OXPP_SPELLING(unsigned char, uchar)
OXPP_SPELLING(short, short) OXPP_SPELLING(unsigned short, ushort)
OXPP_SPELLING(int, int) OXPP_SPELLING(unsigned int, uint)
OXPP_SPELLING(long, long) OXPP_SPELLING(unsigned long, ulong)
OXPP_SPELLING(long long, longlong) OXPP_SPELLING(unsigned long long, ulonglong)
OXPP_SPELLING(float, float) OXPP_SPELLING(double, double)
#undef OXPP_SPELLING

struct Name {
    char text[sizeof "unsigned long long"] = {};

    constexpr Name(const char* start, int components) {
        int length = 0;
        for (; start[length]; ++length) text[length] = start[length];
        if (components) text[length] = char('0' + components);
    }
};

template <class V>
inline constexpr Name name_of = is_vector<V> ? Name(is_dim3<V> ? "dim" : spelling<element_t<V>>.stem, lanes_v<V>)
                                             : Name(spelling<V>.scalar, 0);

template <class V>
constexpr bool is_described = (std::is_arithmetic_v<V> && !std::is_same_v<V, bool>) || is_vector<V>;

template <class V, bool = is_described<V>>
struct Description {};

template <class V>
struct Description<V, true> {
    using base_type = lane_t<element_t<V>>;
    static constexpr int elements = lanes_v<V>, components = is_vector<V> ? elements : 0;
    static constexpr const char* name = name_of<V>.text;
    static constexpr base_type min = std::numeric_limits<base_type>::min(), max = std::numeric_limits<base_type>::max();
};

// To, as const and as volatile as From is.
template <class From, class To, class Constant = std::conditional_t<std::is_const_v<From>, const To, To>>
using qualified_like_t = std::conditional_t<std::is_volatile_v<From>, volatile Constant, Constant>;

}  // namespace oxpp::detail::cvcuda

namespace nvcv::cuda {

// A scalar has one element and no components. The min of a float is its least normal value above zero.
template <class T>
struct TypeTraits : oxpp::detail::cvcuda::Description<std::remove_cv_t<T>> {};

template <bool condition>
using Require = std::enable_if_t<condition>;

template <class... T>
constexpr bool HasTypeTraits = (oxpp::detail::cvcuda::is_described<std::remove_cv_t<T>> && ...);

template <class T, class = Require<HasTypeTraits<T>>>
using BaseType = typename TypeTraits<T>::base_type;

template <class T, class = Require<HasTypeTraits<T>>>
constexpr int NumComponents = TypeTraits<T>::components;

template <class T, class = Require<HasTypeTraits<T>>>
constexpr int NumElements = TypeTraits<T>::elements;

template <class T, class = Require<HasTypeTraits<T>>>
constexpr bool IsCompound = NumComponents<T> > 0;

template <class T, int N, class = Require<HasTypeTraits<T>>>
constexpr bool HasEnoughComponents = NumComponents<T> >= N;

template <class T, class = Require<HasTypeTraits<T>>>
constexpr BaseType<T> Lowest = std::numeric_limits<BaseType<T>>::lowest();

template <class T>
constexpr bool IsStrideType = std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::int64_t>;

template <class T, class Stride>
constexpr bool IsIndexType =
    std::is_integral_v<T> && std::numeric_limits<T>::digits <= std::numeric_limits<Stride>::digits;

// MakeType<float, 3> is float3, and MakeType<float, 0> is float.
template <class T, int N, class = Require<HasTypeTraits<T>>>
using MakeType = oxpp::detail::cvcuda::qualified_like_t<
    T, std::conditional_t<N == 0, std::remove_cv_t<T>, typename oxpp::detail::cuda_vector<BaseType<T>, N>::type>>;

template <class Base, class T, class = Require<HasTypeTraits<Base, T>>>
using ConvertBaseTypeTo = oxpp::detail::cvcuda::qualified_like_t<T, MakeType<Base, NumComponents<T>>>;

// A scalar stands for all of its elements.
template <class T, class = Require<HasTypeTraits<T>>>
OXPP_INLINE auto& GetElement(T& value, [[maybe_unused]] int index) {
    if constexpr (IsCompound<T>) {
        assert(index >= 0 && index < NumElements<T>);
        return reinterpret_cast<oxpp::detail::cvcuda::qualified_like_t<T, BaseType<T>>*>(&value)[index];
    } else {
        return value;
    }
}

template <int index, class T, class = Require<HasTypeTraits<T>>>
OXPP_INLINE auto& GetElement(T& value) {
    static_assert(!IsCompound<T> || index < NumElements<T>);
    return oxpp::lane<index>(value);
}

template <class T, class = Require<HasTypeTraits<T>>>
OXPP_INLINE std::remove_cv_t<T> SetAll(BaseType<T> value) {
    return oxpp::detail::static_cast_lanes<std::remove_cv_t<T>>(value);
}

template <int N, class Base, class = Require<HasTypeTraits<Base>>>
OXPP_INLINE MakeType<Base, N> SetAll(Base value) {
    return cuda::SetAll<MakeType<Base, N>>(value);
}

template <class T, class = Require<HasTypeTraits<T>>>
const char* GetTypeName() {
    return TypeTraits<T>::name;
}

}  // namespace nvcv::cuda

#endif
