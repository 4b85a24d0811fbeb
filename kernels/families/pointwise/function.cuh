// Roots, logarithms and their kin, for wide types and from one type to another.
#pragma once

#include <base/compensated.cuh>
#include <declared/pointwise/function.cuh>

#include "exponential.cuh"
#include "wide.cuh"

// For a function of integers that has no value at negative ones.
DEVICE auto of_positive(const FunctionTerms& terms, auto function) {
    return [function, of_negative = terms.of_negative](auto x) {
        const auto value = function(x);
        return x < 0 ? of_negative : value;
    };
}

// An inexact root has its last bit set, so that rounding it again to 16 bits gives what the true root would.
DEVICE f32 sticky_root(u32 x) {
    const Compensated square = Compensated::of(x);
    const f32 root = square_root(square.high), rest = fmaf(-root, root, square.high) + square.low;
    return bit_cast<f32>((bit_cast<u32>(root) - (rest < 0)) | (rest != 0));
}

template <class S, class D>
struct SqrtTo {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        if constexpr (std::is_same_v<S, ci16>) {
            apply([&](ci16 z) {
                const cf32 root = complex_sqrt(cf32{{to_f32(z[0]), to_f32(z[1])}});
                return ci16{{from_f32_rounded<i16>(root[0], terms.scaling), from_f32_rounded<i16>(root[1], terms.scaling)}};
            });
        } else if constexpr (std::is_same_v<S, i32>) {
            apply([&](i32 x) { return from_f32_rounded<D>(x < 0 ? terms.of_negative : sticky_root(max(x, 0)), terms.scaling); });
        } else {
            apply_in_f64<D>(terms.scaling, apply, of_positive(terms, [](f64 x) { return square_root(x); }));
        }
    }
};

template <class S, class D>
struct Cbrt {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        if constexpr (is_integer<D>) apply_rounded<D>(terms.scaling, apply, cube_root);
        else apply(cube_root);
    }
};

template <class S, class D>
struct ExpTo {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        apply_in_f64<D>(terms.scaling, apply, [&](f64 x) { return wide_exp(x, !is_integer<D> && terms.stays_normal); });
    }
};

template <class S, class D>
struct LnTo {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        const auto narrow = of_positive(terms, [](f32 x) { return natural_log(x); });
        const auto wide = [](f64 x) { return wide_ln(x); };
        if constexpr (sizeof(D) == 2) apply_rounded<D>(terms.scaling, apply, narrow);
        else if constexpr (is_integer<S>) apply_estimated<D>(terms.scaling, apply, [&](f32 x) { return Estimate{narrow(x)}; }, of_positive(terms, wide));
        else apply_in_f64<D>(terms.scaling, apply, wide);
    }
};

template <class S, class D>
struct Decibels {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        // Adding this and taking it away drops the last bits, so that a power of ten gives a whole number.
        constexpr f64 COARSE = 4096, PER_NEPER = 10 / 2.302585092994046;
        const auto narrow = of_positive(terms, [](f32 x) { return natural_log(x) * f32(PER_NEPER); });
        const auto estimate = [&](i32 x) {
            // The only power of ten that x could be has as many factors of two.
            const int twos = __ffs(x) - 1;
            const u32 fives = (twos & 1 ? 5u : 1u) * (twos & 2 ? 25 : 1) * (twos & 4 ? 625 : 1) * (twos & 8 ? 390625 : 1);
            return u32(twos) < 10 && u32(x) >> twos == fives ? Estimate{10.0f * twos, true} : Estimate{narrow(f32(x))};
        };
        apply_estimated<D>(terms.scaling, apply, estimate, of_positive(terms, [](f64 x) { return fma(wide_ln(x), PER_NEPER, COARSE) - COARSE; }));
    }
};

template <class S, class D>
struct Atan {
    static DEVICE void run(const FunctionTerms&, auto& apply) { apply(arctangent<S>); }
};
