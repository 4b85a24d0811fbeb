// Twin of perceptual/curves.rs.
#pragma once

#include <declared/colour/perceptual.cuh>
#include "../matrix.cuh"

constexpr f32 TOE_END = 0.008856f, TOE_SLOPE = 7.787f, TOE_START = 16.0f / 116.0f;

DEVICE f32 guess(f32 x, u32 degree, u32 bias) { return bit_cast<f32>(bias - (bit_cast<u32>(x) >> 16) * (0x10000 / degree)); }

DEVICE f32 corrected(f32 value, f32 factor, f32 other_factor, f32 first, f32 second) {
    const f32 error = fmaf(-factor, other_factor, 1);
    return fmaf(value * error, fmaf(error, second, first), value);
}

DEVICE f32 lightness_curve(f32 x) {
    const f32 rough = guess(x, 3, 0x54a1d000), inverse = corrected(rough, x * rough, rough * rough, 1.0f / 3.0f, 2.0f / 9.0f);
    const f32 near = x * (inverse * inverse), root = corrected(near, near, inverse, 2.0f / 3.0f, 5.0f / 9.0f);
    return x > TOE_END ? root : fmaf(x, TOE_SLOPE, TOE_START);
}

DEVICE f32 undo_lightness_curve(f32 x) { return x > 0.20689303f ? x * x * x : (x - TOE_START) * (1.0f / TOE_SLOPE); }

DEVICE f32 fourth_power(f32 x) { return (x * x) * (x * x); }

DEVICE f32 to_linear(const PerceptualTerms& terms, f32 x) {
    const f32 base = fmaf(x, 1.0f / 1.055f, 0.055f / 1.055f), rough = guess(base, 5, 0x4c2b5000);
    const f32 inverse = corrected(rough, base * rough, fourth_power(rough), 0.2f, 0.12f), near = base * inverse;
    const f32 power = corrected(near * near * near, near, fourth_power(inverse), 0.6f, 0.48f);
    return x > terms.knee ? power : x * terms.slope;
}

// The steps of a correctly rounded square root, without the branch for operands near the ends of f32's range.
DEVICE f32 moderate_root(f32 x) {
    f32 inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const f32 near = x * inverse;
    return fmaf(fmaf(-near, near, x), inverse * 0.5f, near);
}

template <bool BYTES>
DEVICE f32 from_linear(const PerceptualTerms& terms, f32 light) {
    constexpr f32 ROUGH_CURVE[8] = {1.8436514f, -7.5563927f, 12.841905f, -11.811296f, 6.5277433f, -2.4256701f, 1.6239136f, -0.043782603f};
    constexpr f32 FINE_CURVE[8] = {-0.076208286f, 0.39470485f, -0.89839816f, 1.2091364f, -1.1558881f, 1.4615234f, 0.12357629f, -0.05844662f};
    const f32 x = __saturatef(light), root = BYTES ? moderate_root(x) : moderate_root(moderate_root(x));
    f32 sum = BYTES ? ROUGH_CURVE[0] : FINE_CURVE[0];
#pragma unroll
    for (int i = 1; i < 8; ++i) sum = fmaf(sum, root, BYTES ? ROUGH_CURVE[i] : FINE_CURVE[i]);
    return x > terms.knee ? sum : x * terms.slope;
}
