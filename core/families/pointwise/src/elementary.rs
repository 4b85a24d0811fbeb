//! Elementary functions, in steps that the compiler vectorises and that `elementary.cuh` repeats to the bit. The
//! polynomials are Chebyshev fits, and the results are within two units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LOG2_E, SQRT_2};

use oxpp_base::Complex;

use crate::real::Real;

/// ln 2, in a part whose small multiples are exact and the rest.
const LN2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
const LN2_LOW: f64 = 1.9082149292705877e-10;
/// A small number plus this has the nearest integer in its last bits.
const SHIFTER: f64 = 1.5 / f64::EPSILON;

/// `x` is `2^e * (1 + f)`, and `ln(1 + f)` is `2 atanh(f / (2 + f))`.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const COEFFICIENTS: [f64; 7] = [
        0.14616585424934123,
        0.1533171061820642,
        0.18182889455675105,
        0.22222211130259875,
        0.2857142862600327,
        0.39999999999899444,
        0.666666666666667,
    ];
    let is_subnormal = x < f64::MIN_POSITIVE;
    let bits = if is_subnormal { x / f64::EPSILON } else { x }.to_bits() as i64;
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let f = f64::from_bits(bits.wrapping_sub(exponent << 52) as u64) - 1.0;
    let e = f64::from_bits((SHIFTER.to_bits() as i64 + exponent) as u64)
        - if is_subnormal { SHIFTER + 52.0 } else { SHIFTER };
    let s = f / (2.0 + f);
    let rest = (s * s).mul_add(-(s * s).polynomial(COEFFICIENTS), f);
    let finite = e.mul_add(LN2_HIGH, f - s.mul_add(rest, e * -LN2_LOW));
    let (positive, other) =
        (if x == f64::INFINITY { x } else { finite }, if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN });
    if x > 0.0 { positive } else { other }
}

/// `x` is `n ln 2 + r`. The power of two comes in halves, so that the result may be subnormal or infinite.
#[inline(always)]
pub(crate) fn exp(x: f64, stays_normal: bool) -> f64 {
    const COEFFICIENTS: [f64; 12] = [
        2.5100377619606372e-08,
        2.7620078203806394e-07,
        2.7557268476553695e-06,
        2.4801521317484083e-05,
        0.00019841269863042963,
        0.0013888888917199863,
        0.008333333333330063,
        0.04166666666662416,
        0.16666666666666669,
        0.5000000000000001,
        1.0,
        1.0,
    ];
    let x = x.clamp(-746.0, 710.0);
    let shifted = x.mul_add(LOG2_E, SHIFTER);
    let r = (shifted - SHIFTER).mul_add(-LN2_LOW, (shifted - SHIFTER).mul_add(-LN2_HIGH, x));
    let biased = shifted.to_bits().wrapping_add(2 * 1023);
    let [first, second] = [biased >> 1, biased.wrapping_sub(biased >> 1)].map(|half| f64::from_bits(half << 52));
    let power = r.polynomial(COEFFICIENTS) * first * second;
    if stays_normal { -(-power.greater(f64::MIN_POSITIVE)).greater(-f64::MAX) } else { power }
}

/// One quotient takes the angle to within an eighth of pi of 0, a quarter of pi or a half.
#[inline(always)]
pub(crate) fn atan<T: Real>(x: T) -> T {
    const NARROW: [f64; 5] = [-0.064518414, 0.10743705, -0.14263953, 0.1999954, -0.3333333];
    const WIDE: [f64; 11] = [
        -0.01917627151743336,
        0.039231155619788405,
        -0.05085432337695831,
        0.05858145587627499,
        -0.06664511064599278,
        0.07692183163650886,
        -0.09090904576954116,
        0.11111111015227572,
        -0.14285714284666184,
        0.19999999999995519,
        -0.3333333333333333,
    ];
    let (of, size) = (T::from_f64, x.abs());
    let (is_steep, is_slanted) = (size > of(SQRT_2 + 1.0), size > of(SQRT_2 - 1.0));
    let choose = |steep: T, slanted: T, flat: T| {
        if is_steep {
            steep
        } else if is_slanted {
            slanted
        } else {
            flat
        }
    };
    let t = choose(of(-1.0), size - of(1.0), size) / choose(size, size + of(1.0), of(1.0));
    let tail = if size_of::<T>() == 4 { (t * t).polynomial(NARROW) } else { (t * t).polynomial(WIDE) };
    (choose(of(FRAC_PI_2), of(FRAC_PI_4), of(0.0)) + (t * t * t).fma(tail, t)).copysign(x)
}

/// Newton's steps toward the inverse root need no division. A last one on the root makes that of a cube exact.
#[inline(always)]
pub(crate) fn cbrt(x: f32) -> f32 {
    const THIRD: f32 = 1.0 / 3.0;
    let (into, back) = if x.abs() < 1.0 { (16_777_216.0, 1.0 / 256.0) } else { (1.0 / 16_777_216.0, 256.0) };
    let size = x.abs() * into;
    // A third of the bits, from the top 16 of them.
    let mut inverse = f32::from_bits(0x54a2_32a8 - (size.to_bits() >> 16) * 21_845);
    for _ in 0..2 {
        let error = (size * inverse).mul_add(-(inverse * inverse), 1.0);
        inverse = (inverse * error).mul_add(error.mul_add(2.0 / 9.0, THIRD), inverse);
    }
    let (square, rough) = (inverse * inverse, size * (inverse * inverse));
    let root = (rough * rough).mul_add(-rough, size).mul_add(square * THIRD, rough);
    if size > 0.0 && size < f32::INFINITY { (root * back).copysign(x) } else { x }
}

/// The root whose real part is not negative. The lesser part is a quotient, since a difference would cancel.
#[inline(always)]
pub(crate) fn complex_sqrt<T: Real>(Complex { re, im }: Complex<T>) -> Complex<T> {
    let (of, [down, up]) = (T::from_f64, re.abs().greater(im.abs()).balance());
    let (a, b) = (re.abs() * down * down, im * down * down);
    let greater = ((a + a.fma(a, b * b).sqrt()) * of(0.5)).sqrt() * up;
    let lesser =
        if greater == of(0.0) || im.abs() == of(f64::INFINITY) { greater } else { im.abs() / (greater + greater) };
    let (along, across) = if re < of(0.0) { (lesser, greater) } else { (greater, lesser) };
    Complex { re: along, im: across.copysign(im) }
}
