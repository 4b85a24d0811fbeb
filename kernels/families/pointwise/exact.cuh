// Integer results that are exact until they are scaled.
#pragma once

#include "scale.cuh"

template <class T>
using wide_t = std::conditional_t<sizeof(T) < 4, i32, i64>;

// Scales the exact result of `function`, or for floats computes it in f32.
template <class T>
DEVICE void apply_exactly(const PowerOfTwo& power, auto& apply, auto function) {
    if constexpr (is_integer<T>) {
        using W = wide_t<T>;
        with_scale<T, W>(power.scale, [&](auto scale) {
            if constexpr (sizeof(T) < 4) apply.saturating([&](T a, T b) { return scale(function(W(a), W(b))); });
            else apply([&](T a, T b) { return saturate_wide<T>(scale(function(W(a), W(b)))); });
        });
    } else {
        apply_in_f32<T>(power, apply, function);
    }
}

// A 16f image with 32f constants.
template <class T, char OPERATOR>
struct WithF32 {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        apply_in_f32<T>(power, apply, [](f32 a, f32 b) { return OPERATOR == '+' ? a + b : OPERATOR == '-' ? a - b : a * b; });
    }
};
