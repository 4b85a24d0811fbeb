// Elementary functions. Every step is that of elementary.rs, so that the results are too.
#pragma once

#include <cfloat>

#include "real.cuh"

constexpr f64 WIDE_LN2_HIGH = 0x1.62e42feep-1, WIDE_LN2_LOW = 1.9082149292705877e-10, WIDE_SHIFTER = 0x1.8p52;

// IEEE's quotient, without the checks that extreme operands need. The divisor is near 2.
DEVICE f64 plain_quotient(f64 dividend, f64 divisor) {
    f64 inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(divisor));
    inverse = __hiloint2double(__double2hiint(inverse), 1);
    const f64 error = fma(-divisor, inverse, 1.0);
    inverse = fma(inverse, fma(error, error, error), inverse);
    inverse = fma(inverse, fma(-divisor, inverse, 1.0), inverse);
    const f64 rough = dividend * inverse;
    return fma(inverse, fma(-divisor, rough, dividend), rough);
}

DEVICE f64 wide_ln(f64 x) {
    const bool is_subnormal = x < DBL_MIN;
    const u64 bits = bit_cast<u64>(is_subnormal ? x * 0x1p52 : x);
    const i64 exponent = i64(bits - 0x3fe6a09e667f3bcd) >> 52;
    const f64 f = bit_cast<f64>(bits - (exponent << 52)) - 1;
    const f64 e = bit_cast<f64>(bit_cast<i64>(f64(WIDE_SHIFTER)) + exponent - (is_subnormal ? 52 : 0)) - WIDE_SHIFTER;
    const f64 s = plain_quotient(f, 2 + f), z = s * s;
    const f64 tail = polynomial(z, 0.14616585424934123, 0.1533171061820642, 0.18182889455675105, 0.22222211130259875, 0.2857142862600327,
                                0.39999999999899444, 0.666666666666667);
    const f64 finite = fma(e, WIDE_LN2_HIGH, f - fma(s, fma(z, -tail, f), e * -WIDE_LN2_LOW));
    return x > 0 ? (x == f64(INFINITY) ? x : finite) : x == 0 ? -f64(INFINITY) : f64(NAN);
}

DEVICE f64 wide_exp(f64 unbounded, bool stays_normal) {
    const f64 x = unbounded < -746 ? -746 : unbounded > 710 ? 710 : unbounded;
    const f64 shifted = fma(x, 1.4426950408889634, WIDE_SHIFTER), n = shifted - WIDE_SHIFTER;
    const f64 r = fma(n, -WIDE_LN2_LOW, fma(n, -WIDE_LN2_HIGH, x));
    const f64 power = polynomial(r, 2.5100377619606372e-08, 2.7620078203806394e-07, 2.7557268476553695e-06, 2.4801521317484083e-05,
                                 0.00019841269863042963, 0.0013888888917199863, 0.008333333333330063, 0.04166666666662416,
                                 0.16666666666666669, 0.5000000000000001, 1.0, 1.0);
    const u32 biased = __double2loint(shifted) + 2 * 1023;
    const f64 result = power * __hiloint2double(biased / 2 << 20, 0) * __hiloint2double((biased - biased / 2) << 20, 0);
    return stays_normal ? fmin(fmax(result, DBL_MIN), DBL_MAX) : result;
}

template <class T>
DEVICE T arctangent(T x) {
    constexpr f64 ROOT_2 = 1.4142135623730951, QUARTER_PI = 0.7853981633974483;
    const T size = fabs(x);
    const bool is_steep = size > T(ROOT_2 + 1), is_slanted = size > T(ROOT_2 - 1);
    const auto choose = [&](T steep, T slanted, T flat) { return is_steep ? steep : is_slanted ? slanted : flat; };
    const T t = over_positive(choose(-1, size - 1, size), choose(size, size + 1, 1));
    T tail;
    if constexpr (sizeof(T) == 4) tail = polynomial(t * t, -0.064518414, 0.10743705, -0.14263953, 0.1999954, -0.3333333);
    else
        tail = polynomial(t * t, -0.01917627151743336, 0.039231155619788405, -0.05085432337695831, 0.05858145587627499, -0.06664511064599278,
                          0.07692183163650886, -0.09090904576954116, 0.11111111015227572, -0.14285714284666184, 0.19999999999995519,
                          -0.3333333333333333);
    return copysign(choose(2 * QUARTER_PI, QUARTER_PI, 0) + fma(t * t * t, tail, t), x);
}

DEVICE f32 cube_root(f32 x) {
    constexpr f32 THIRD = 1.0f / 3;
    const bool is_small = fabsf(x) < 1;
    const f32 size = fabsf(x) * (is_small ? 0x1p24f : 0x1p-24f);
    f32 inverse = bit_cast<f32>(0x54a232a8 - (bit_cast<u32>(size) >> 16) * 21845);
#pragma unroll
    for (int step = 0; step < 2; ++step) {
        const f32 error = fmaf(size * inverse, -(inverse * inverse), 1);
        inverse = fmaf(inverse * error, fmaf(error, 2.0f / 9, THIRD), inverse);
    }
    const f32 square = inverse * inverse, rough = size * square;
    const f32 root = fmaf(fmaf(rough * rough, -rough, size), square * THIRD, rough);
    return size > 0 && size < INFINITY ? copysignf(root * (is_small ? 0x1p-8f : 0x1p8f), x) : x;
}

template <class T>
DEVICE Vec<T, 2> complex_sqrt(Vec<T, 2> z) {
    const T re = z[0], im = z[1];
    const Balance<T> balance(greater(fabs(re), fabs(im)));
    const T a = fabs(re) * balance.down * balance.down, b = im * balance.down * balance.down;
    const T large = square_root((a + square_root(fma(a, a, b * b))) * T(0.5)) * balance.up;
    const T quotient = over_positive(fabs(im), large == 0 ? T(1) : large + large), small = fabs(im) == T(INFINITY) ? large : quotient;
    return {{re < 0 ? small : large, copysign(re < 0 ? large : small, im)}};
}
