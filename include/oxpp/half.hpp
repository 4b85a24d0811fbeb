// A 16-bit IEEE float that needs no CUDA header. C++17, host and device.
#ifndef OXPP_HALF_HPP
#define OXPP_HALF_HPP

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define OXPP_INLINE __host__ __device__ __forceinline__
#else
#define OXPP_INLINE inline
#endif

namespace oxpp {

// Laid out like Npp16f and CUDA's __half. Convert it with saturate_cast.
struct half {
    std::uint16_t bits;
};

namespace detail {

template <class To, class From>
OXPP_INLINE To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

OXPP_INLINE float to_float(half value) {
#ifdef __CUDA_ARCH__
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
    return result;
#else
    const std::uint32_t sign = std::uint32_t(value.bits & 0x8000) << 16;
    const std::uint32_t magnitude = value.bits & 0x7fff;
    if (magnitude >= 0x7c00) return bit_cast<float>(sign | 0x7f800000 | magnitude << 13);
    if (magnitude >= 0x0400) return bit_cast<float>(sign | ((magnitude << 13) + (112u << 23)));
    return bit_cast<float>(sign | bit_cast<std::uint32_t>(float(magnitude) * 0x1p-24f));
#endif
}

// The bits leave in an integer register: asked for the low byte of a register that holds a half,
// as memcpy may ask, ptxas 13.0 converts the value instead.
#define OXPP_TO_HALF_BITS(mode, from) "{ .reg .b16 h; cvt." mode ".f16." from " h, %1; mov.b32 %0, {h, h}; }"

// Rounds once: going through float would round twice.
OXPP_INLINE half to_half(double value) {
#ifdef __CUDA_ARCH__
    unsigned bits;
    asm(OXPP_TO_HALF_BITS("rn", "f64") : "=r"(bits) : "d"(value));
    return {std::uint16_t(bits)};
#else
    const int sign = std::signbit(value) ? 0x8000 : 0;
    const double magnitude = std::fabs(value);
    if (std::isnan(value)) return {std::uint16_t(sign | 0x7e00)};
    if (magnitude >= 65520) return {std::uint16_t(sign | 0x7c00)};
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    // The significand's leading 1 and any carry from rounding add to the exponent field.
    const int significand = int(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    return {std::uint16_t(sign | (((exponent + 14) << 10) + significand))};
#endif
}

OXPP_INLINE half to_half(float value) {
#ifdef __CUDA_ARCH__
    unsigned bits;
    asm(OXPP_TO_HALF_BITS("rn", "f32") : "=r"(bits) : "f"(value));
    return {std::uint16_t(bits)};
#else
    return to_half(double(value));
#endif
}

}  // namespace detail
}  // namespace oxpp

#endif
