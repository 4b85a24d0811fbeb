// Roots, logarithms and their kin, for wide types and from one type to another.
#pragma once

#include <declared/pointwise/function.cuh>

#include "exponential.cuh"
#include "wide.cuh"

// Applies a function that has no value at negative numbers.
template <class S, class D>
DEVICE void apply_to_positive(const FunctionTerms& terms, auto& apply, auto function) {
    apply_in_f64<D>(terms.scaling, apply, [&](f64 x) {
        const f64 value = function(x);
        return is_integer<S> && x < 0 ? f64(terms.of_negative) : value;
    });
}

template <class S, class D>
struct SqrtTo {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        if constexpr (std::is_same_v<S, ci16>) {
            apply([&](ci16 z) {
                const cf32 root = complex_sqrt(cf32{{to_f32(z[0]), to_f32(z[1])}});
                return ci16{{from_f32_rounded<i16>(root[0], terms.scaling), from_f32_rounded<i16>(root[1], terms.scaling)}};
            });
        } else {
            apply_to_positive<S, D>(terms, apply, square_root<f64>);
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
        if constexpr (sizeof(D) == 2) apply_rounded<D>(terms.scaling, apply, [&](f32 x) { return x < 0 ? terms.of_negative : natural_log(x); });
        else apply_to_positive<S, D>(terms, apply, wide_ln);
    }
};

template <class S, class D>
struct Decibels {
    static DEVICE void run(const FunctionTerms& terms, auto& apply) {
        // Adding this and taking it away drops the last bits, so that a power of ten gives a whole number.
        constexpr f64 COARSE = 4096;
        apply_to_positive<S, D>(terms, apply, [](f64 x) { return fma(wide_ln(x), 10 / 2.302585092994046, COARSE) - COARSE; });
    }
};

template <class S, class D>
struct Atan {
    static DEVICE void run(const FunctionTerms&, auto& apply) { apply(arctangent<S>); }
};
