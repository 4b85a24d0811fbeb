// Squares and square roots.
#pragma once

#include "elementary.cuh"
#include "packed.cuh"
#include "scale.cuh"

template <class T>
struct Sqr {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        if constexpr (std::is_same_v<T, f16>) apply.packed([](u32 x) { return mul_halves(x, x); });
        else apply_in_f32<T>(power, apply, [](auto x) { return x * x; });
    }
};

template <class T>
struct Sqrt {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        apply_in_f32<T>(power, apply, [](auto x) {
            if constexpr (std::is_same_v<T, f16>) {
                // The root of an f16 is never close enough to a tie for the last bit of an f32 to matter.
                f32 root;
                asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
                return root;
            } else {
                return square_root(x);
            }
        });
    }
};

template <class T>
struct ComplexSqrt {
    static DEVICE void run(const PowerOfTwo&, auto& apply) { apply(complex_sqrt<T>); }
};
