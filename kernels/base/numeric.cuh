// Conversions between floats and integers.
#pragma once

#include <declared/base/numeric.cuh>

#include "common.cuh"

template <class T>
constexpr bool is_integer = std::is_integral_v<T>;

template <class T>
DEVICE T truncate(f32 x) {
    if constexpr (std::is_signed_v<T>) return saturate_cast<T>(__float2int_rz(x));
    else return saturate_cast<T>(__float2uint_rz(x));
}

// Truncating this rounds ties away from zero. A whole half would carry the float just below 0.5 up to 1.
DEVICE f32 raised_by_half(f32 x) { return x + copysignf(0x1.fffffep-2f, x); }

template <class T>
DEVICE T round_away(f32 x) {
    return truncate<T>(raised_by_half(x));
}

// From a narrow integer, the compiler would choose an instruction with a quarter of this one's rate.
template <class T>
DEVICE f32 to_f32(T value) {
    if constexpr (std::is_integral_v<T> && sizeof(T) < 4) {
        f32 real;
        asm("cvt.rn.f32.s32 %0, %1;" : "=f"(real) : "r"(i32(value)));
        return real;
    } else {
        return saturate_cast<f32>(value);
    }
}
