// Quotients of real elements.
#pragma once

#include <base/compensated.cuh>
#include <base/reciprocal.cuh>
#include <declared/pointwise/div.cuh>

#include "../scale.cuh"
#include "whole.cuh"

template <class T>
struct Div {
    static DEVICE void run(const DivTerms& terms, auto& apply) {
        if constexpr (std::is_same_v<T, i32>) {
            // Up to there, rounding to an f64 first cannot change a result.
            if (!HAS_FAST_F64 && terms.scaling.power.scale >= -FRACTION_BITS) return apply_quotient<T>(terms.scaling, apply);
            const Rounding rounding = terms.scaling.rounding;
            apply([&](i32 a, i32 b) {
                // A dividend of zero would take the division's slow branch.
                const f64 quotient = f64(a ? a : 1) / b * terms.scaling.power.wide_factor;
                return saturate_cast<i32>(rounding == Rounding::TowardZero ? trunc(quotient) : rounding == Rounding::NearestAway ? round(quotient) : quotient) & -i32(a != 0);
            });
        } else if constexpr (is_integer<T>) {
            // One Newton step gives IEEE's quotient for 16-bit operands, without its slow branch for zeros.
            apply_rounded<T>(terms.scaling, apply, [&](f32 a, f32 b) {
                const f32 inverse = rough_inverse(b);
                return b == 0 ? (a + terms.added_over_zero) * inverse : corrected_quotient(a, b, inverse);
            });
        } else {
            apply_in_f32<T>(terms.scaling.power, apply, [](auto a, auto b) { return a / b; });
        }
    }
};

template <class T>
using DivF32 = Div<T>;
template <class T>
using DivReversed = Div<T>;
