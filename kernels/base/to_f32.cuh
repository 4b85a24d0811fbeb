#pragma once

#include "common.cuh"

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
