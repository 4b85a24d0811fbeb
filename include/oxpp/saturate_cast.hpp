// saturate_cast between 8-, 16- and 32-bit integers, half, float and double, and vectors of them.
// C++17, host and device, with the same results on both.
#ifndef OXPP_SATURATE_CAST_HPP
#define OXPP_SATURATE_CAST_HPP

#include "vector.hpp"

namespace oxpp {
namespace detail {

// std::numeric_limits' functions are host-only under nvcc.
template <class T>
constexpr long long highest = (1LL << (8 * sizeof(T) - std::is_signed_v<T>)) - 1;
template <class T>
constexpr long long lowest = std::is_signed_v<T> ? -highest<T> - 1 : 0;

#ifdef __CUDA_ARCH__

// cvt writes narrow results to a 32-bit register, extended by their sign.
#define OXPP_CVT(prefix, from, constraint, value)                                              \
    int result;                                                                                \
    if constexpr (sizeof(To) == 1 && std::is_signed_v<To>)                                     \
        asm(prefix ".s8." from " %0, %1;" : "=r"(result) : constraint(value));                 \
    else if constexpr (sizeof(To) == 1)                                                        \
        asm(prefix ".u8." from " %0, %1;" : "=r"(result) : constraint(value));                 \
    else if constexpr (sizeof(To) == 2 && std::is_signed_v<To>)                                \
        asm(prefix ".s16." from " %0, %1;" : "=r"(result) : constraint(value));                \
    else if constexpr (sizeof(To) == 2)                                                        \
        asm(prefix ".u16." from " %0, %1;" : "=r"(result) : constraint(value));                \
    else if constexpr (std::is_signed_v<To>)                                                   \
        asm(prefix ".s32." from " %0, %1;" : "=r"(result) : constraint(value));                \
    else                                                                                       \
        asm(prefix ".u32." from " %0, %1;" : "=r"(result) : constraint(value));                \
    return To(result)

template <class To>
__device__ __forceinline__ To cvt_sat(int value) {
    OXPP_CVT("cvt.sat", "s32", "r", value);
}

template <class To>
__device__ __forceinline__ To cvt_sat(unsigned value) {
    OXPP_CVT("cvt.sat", "u32", "r", value);
}

template <class To>
__device__ __forceinline__ To cvt_sat(float value) {
    OXPP_CVT("cvt.rni.sat", "f32", "f", value);
}

template <class To>
__device__ __forceinline__ To cvt_sat(double value) {
    // From f64 alone, cvt turns NaN into the integer's top bit.
    const double number = value == value ? value : 0.0;
    OXPP_CVT("cvt.rni.sat", "f64", "d", number);
}

#undef OXPP_CVT

// Saturates two ints and packs them below the low half of `upper` (bytes) or on their own (shorts).
template <class T>
__device__ __forceinline__ unsigned cvt_pack(int low, int high, [[maybe_unused]] unsigned upper = 0) {
    unsigned word;
    if constexpr (sizeof(T) == 1 && std::is_signed_v<T>)
        asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(high), "r"(low), "r"(upper));
    else if constexpr (sizeof(T) == 1)
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(high), "r"(low), "r"(upper));
    else if constexpr (std::is_signed_v<T>)
        asm("cvt.pack.sat.s16.s32 %0, %1, %2;" : "=r"(word) : "r"(high), "r"(low));
    else
        asm("cvt.pack.sat.u16.s32 %0, %1, %2;" : "=r"(word) : "r"(high), "r"(low));
    return word;
}

#endif

template <class To, class From>
OXPP_INLINE To cast_scalar(From value) {
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else if constexpr (is_half<From>) {
        return cast_scalar<To>(to_float(bit_cast<half>(value)));
    } else if constexpr (is_half<To>) {
        // An integer too large to be exact in a float is infinite in a half either way.
        using Exact = std::conditional_t<std::is_same_v<From, double>, double, float>;
        return bit_cast<To>(to_half(Exact(value)));
    } else if constexpr (std::is_floating_point_v<To>) {
        return To(value);
    } else if constexpr (std::is_floating_point_v<From>) {
        static_assert(sizeof(To) <= 4, "64-bit integers are not supported");
#ifdef __CUDA_ARCH__
        return cvt_sat<To>(value);
#else
        if (std::isnan(value)) return 0;
        return To(std::fmin(std::fmax(std::nearbyint(double(value)), double(lowest<To>)), double(highest<To>)));
#endif
    } else {
        static_assert(sizeof(To) <= 4 && sizeof(From) <= 4, "64-bit integers are not supported");
        if constexpr (lowest<To> <= lowest<From> && highest<From> <= highest<To>) {
            return To(value);
        } else {
#ifdef __CUDA_ARCH__
            return cvt_sat<To>(+value);
#else
            const long long wide = value;
            return To(wide < lowest<To> ? lowest<To> : wide > highest<To> ? highest<To> : wide);
#endif
        }
    }
}

// What a cast of From to T gives: T, or From's shape if T names only the element type.
template <class T, class From>
using cast_t = std::conditional_t<is_scalar<T>, with_element_t<From, element_t<T>>, T>;

}  // namespace detail

// Converts to T's nearest value. Ties go to even. For an integer T, NaN gives 0 and values beyond
// its range, infinities too, give its limits. A float T keeps NaN, and overflows to infinity.
//
// For a vector, T is the result's type or its element type: saturate_cast<uchar4>(v) and
// saturate_cast<unsigned char>(v) are the same for a float4.
template <class T, class From>
OXPP_INLINE detail::cast_t<T, From> saturate_cast(const From& value) {
    using Result = detail::cast_t<T, From>;
    using To = element_t<Result>;
#ifdef __CUDA_ARCH__
    if constexpr (detail::is_packed<Result> && std::is_same_v<element_t<From>, int>) {
        unsigned upper = 0;
        if constexpr (sizeof(To) == 1) upper = detail::cvt_pack<To>(lane<2>(value), lane<3>(value));
        return detail::bit_cast<Result>(detail::cvt_pack<To>(lane<0>(value), lane<1>(value), upper));
    } else
#endif
        return detail::lanewise<Result>([](element_t<From> x) { return detail::cast_scalar<To>(x); }, value);
}

}  // namespace oxpp

#endif
