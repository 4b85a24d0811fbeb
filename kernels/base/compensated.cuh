// Numbers of about 46 bits as two f32s. Most GPUs run f64 at a thirty-second of f32's rate, or less.
//
// They have only f32's range. What overflows is not finite, and what underflows is for the caller to rule out.
#pragma once

#include "reciprocal.cuh"

// Hopper runs f64 at half of f32's rate, so there it is the faster. The code for every other architecture may meet a
// slow unit: that for an A100 also runs on a GeForce, and that for a B200 on a B300.
#if __CUDA_ARCH__ == 900
constexpr bool HAS_FAST_F64 = true;
#else
constexpr bool HAS_FAST_F64 = false;
#endif

struct Compensated {
    // Adding a negative zero changes nothing, so the compiler drops it.
    f32 high = 0, low = -0.0f;

    // These three are exact.
    static DEVICE Compensated sum(f32 a, f32 b) {
        const f32 high = a + b, of_b = high - a;
        return {high, (a - (high - of_b)) + (b - of_b)};
    }

    static DEVICE Compensated product(f32 a, f32 b) { return {a * b, fmaf(a, b, -(a * b))}; }

    static DEVICE Compensated of(u32 whole) { return Compensated{f32(whole & ~255u), f32(whole & 255)}.normalised(); }

    // With `low` back within the last place of `high`.
    DEVICE Compensated normalised() const { return {high + low, low - ((high + low) - high)}; }

    DEVICE f64 widened() const { return f64(high) + low; }

    DEVICE Compensated operator-() const { return {-high, -low}; }

    DEVICE Compensated magnitude() const { return {fabsf(high), bit_cast<f32>(bit_cast<u32>(low) ^ (bit_cast<u32>(high) & 0x80000000))}; }

    // Exact for normalised numbers.
    DEVICE bool operator>(Compensated other) const { return (high > other.high) | ((high == other.high) & (low > other.low)); }

    // No result is normalised, so a long sum has to be now and then.
    DEVICE Compensated operator+(Compensated other) const {
        const Compensated highs = sum(high, other.high);
        return {highs.high, low + (highs.low + other.low)};
    }

    DEVICE Compensated operator*(Compensated other) const {
        const Compensated highs = product(high, other.high);
        return {highs.high, fmaf(high, other.low, fmaf(low, other.high, highs.low))};
    }

    DEVICE Compensated operator/(Compensated other) const {
        const f32 inverse = rough_inverse(other.high), near = high * inverse;
        return {near, fmaf(-near, other.low, fmaf(-near, other.high, high) + low) * inverse};
    }

    // Of zero, or of a number above 2^-100.
    DEVICE Compensated root() const {
        const f32 inverse = rsqrtf(fmaxf(high, 0x1p-100f)), near = high * inverse;
        return {near, (fmaf(-near, near, high) + low) * (0.5f * inverse)};
    }
};
