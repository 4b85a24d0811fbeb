// Arithmetic whose operands and result differ in type.
#pragma once

#include "div/whole.cuh"
#include "wide.cuh"

// For an operator on integers of up to 16 bits, and sums of 32.
template <class D>
DEVICE void apply_mixed(const RoundedScale& scaling, auto& apply, auto function) {
    if constexpr (is_integer<D>) apply_in_i64<D>(scaling.power.scale, scaling.rounding, apply, function);
    else apply([&](i16 a, i16 b) { return f32(function(i32(a), i32(b))); });
}

template <class A, class B, class D>
struct AddMixed {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        apply_mixed<D>(scaling, apply, [](auto a, auto b) { return a + b; });
    }
};

template <class A, class B, class D>
struct SubMixed {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        apply_mixed<D>(scaling, apply, [](auto a, auto b) { return a - b; });
    }
};

template <class A, class B, class D>
struct MulMixed {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        const auto product = [](auto a, auto b) { return a * b; };
        if constexpr (std::is_same_v<A, cf32>) {
            apply([](cf32 z, f32 factor) { return cf32{{z[0] * factor, z[1] * factor}}; });
        } else if constexpr (std::is_same_v<A, ci32>) {
            with_exact_scale(scaling.power.scale, scaling.rounding, [&](auto scale) {
                apply([&](ci32 z, i64 factor) { return ci32{{saturated<i32>(scale(z[0] * factor)), saturated<i32>(scale(z[1] * factor))}}; });
            });
        } else if constexpr (std::is_same_v<B, f32>) {
            apply_rounded<D>(scaling, apply, product);
        } else if constexpr (std::is_same_v<B, f64>) {
            apply_in_f64<D>(scaling, apply, product);
        } else {
            apply_mixed<D>(scaling, apply, product);
        }
    }
};

template <class A, class B, class D>
struct DivMixed {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) { apply_quotient<D>(scaling, apply); }
};
