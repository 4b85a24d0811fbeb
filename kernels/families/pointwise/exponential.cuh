// Logarithms and exponentials. Every step is that of core/base's `elementary.rs`, so that the results are too.
#pragma once

#include <cfloat>
#include <declared/pointwise/exponential.cuh>

#include "elementary.cuh"
#include "scale.cuh"

constexpr f32 LN2_HIGH = 0x1.62e4p-1f, LN2_LOW = 0x1.7f7d1cp-20f;

DEVICE f32 natural_log(f32 x) {
    const bool subnormal = x < FLT_MIN;
    const i32 bits = bit_cast<i32>(subnormal ? x * 0x1p23f : x);
    const i32 exponent = (bits - 0x3f3504f3) >> 23;
    const f32 f = bit_cast<f32>(bits - (exponent << 23)) - 1, e = exponent - (subnormal ? 23 : 0);
    const f32 tail = polynomial(f, -0.0762211f, 0.12904692f, -0.13242976f, 0.1418178f, -0.16609077f, 0.20001976f, -0.25001583f, 0.33333325f, -0.49999988f);
    const f32 finite = fmaf(e, LN2_HIGH, fmaf(f * f, tail, fmaf(e, LN2_LOW, f)));
    return x > 0 ? (x == INFINITY ? x : finite) : x == 0 ? -INFINITY : nanf("");
}

DEVICE f32 exponential(f32 unbounded) {
    constexpr f32 SHIFTER = 0x1.8p23f;
    const f32 x = fminf(fmaxf(unbounded, -88.0f), 89.0f);
    const f32 shifted = fmaf(x, 1.442695f, SHIFTER), n = shifted - SHIFTER;
    const f32 r = fmaf(n, -LN2_LOW, fmaf(n, -LN2_HIGH, x));
    const f32 square = r * r, high = fmaf(square, 0.0013814602f, fmaf(r, 0.008368716f, 0.04166839f));
    const f32 power = fmaf(square, fmaf(square, high, fmaf(r, 0.16666521f, 0.49999994f)), 1 + r);
    const i32 bits = bit_cast<u32>(power) + (bit_cast<u32>(shifted) << 23);
    return bit_cast<f32>(min(max(bits, 0x00800000), 0x7f7fffff));
}

// The same with subnormals, zero, infinity and NaN.
DEVICE f32 unbounded_exponential(f32 x) {
    constexpr f32 LEAST_NORMAL = -0x1.5d589ep6f, GREATEST_FINITE = 0x1.62e42ep6f, EXP_OF_MINUS_32 = 1.2664166e-14f;
    const f32 finite = exponential(x < LEAST_NORMAL ? x + 32 : x) * (x < LEAST_NORMAL ? EXP_OF_MINUS_32 : 1.0f);
    return x <= GREATEST_FINITE ? finite : x > GREATEST_FINITE ? INFINITY : x;
}

template <class T>
struct Ln {
    static DEVICE void run(const LnTerms& terms, auto& apply) {
        apply_in_f32<T>(terms.power, apply, [&](f32 x) { return is_integer<T> && x < 0 ? terms.of_negative : natural_log(x); });
    }
};

template <class T>
struct Exp {
    static DEVICE void run(const ExpTerms& terms, auto& apply) {
        if constexpr (!is_integer<T>)
            if (!terms.stays_normal) return apply(unbounded_exponential);
        apply_in_f32<T>(terms.power, apply, exponential);
    }
};

template <>
struct Ln<f64> {
    static DEVICE void run(const LnTerms&, auto& apply) { apply(wide_ln); }
};

template <>
struct Exp<f64> {
    static DEVICE void run(const ExpTerms& terms, auto& apply) {
        apply([&](f64 x) { return wide_exp(x, terms.stays_normal); });
    }
};
