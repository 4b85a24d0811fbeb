//! The curves of sRGB and of lightness. Twin of `perceptual/curves.cuh`.
//!
//! A root starts as a guess at its inverse, from a float's bits. Two steps of its series then need no division.

use fearless_simd::prelude::*;

use super::PerceptualTerms;
use super::vectors::{Triple, saturated};

const TOE_END: f32 = 0.008_856;
const TOE_SLOPE: f32 = 7.787;
const TOE_START: f32 = 16.0 / 116.0;

/// Minimax fits of sRGB's curve: in the square root to a fiftieth of a level, and in the fourth root to 6e-7.
const ROUGH_CURVE: [f32; 8] =
    [1.843_651_4, -7.556_392_7, 12.841_905, -11.811_296, 6.527_743_3, -2.425_670_1, 1.623_913_6, -0.043_782_603];
const FINE_CURVE: [f32; 8] =
    [-0.076_208_286, 0.394_704_85, -0.898_398_16, 1.209_136_4, -1.155_888_1, 1.461_523_4, 0.123_576_29, -0.058_446_62];

#[inline(always)]
fn guess<S: Simd>(simd: S, x: S::f32s, degree: u32, bias: u32) -> S::f32s {
    (S::u32s::splat(simd, bias) - (x.bitcast::<S::u32s>() >> 16) * (0x10000 / degree)).bitcast()
}

/// `value` times the series `1 + first e + second e^2`, where `e` is 1 less the product of `factors`.
#[inline(always)]
fn corrected<S: Simd>(value: S::f32s, factors: [S::f32s; 2], [first, second]: [f32; 2]) -> S::f32s {
    let error = (-factors[0]).mul_add_precise(factors[1], 1.0);
    (value * error).mul_add_precise(error.mul_add_precise(second, first), value)
}

/// The cube root, with a line for its toe.
#[inline(always)]
pub fn lightness_curve<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let rough = guess(simd, x, 3, 0x54a1_d000);
    let inverse = corrected::<S>(rough, [x * rough, rough * rough], [1.0 / 3.0, 2.0 / 9.0]);
    let near = x * (inverse * inverse);
    let root = corrected::<S>(near, [near, inverse], [2.0 / 3.0, 5.0 / 9.0]);
    x.simd_gt(TOE_END).select(root, x.mul_add_precise(TOE_SLOPE, TOE_START))
}

#[inline(always)]
pub fn undo_lightness_curve<S: Simd>(x: S::f32s) -> S::f32s {
    x.simd_gt(0.206_893_03).select(x * x * x, (x - TOE_START) * (1.0 / TOE_SLOPE))
}

#[inline(always)]
fn fourth_power<S: Simd>(x: S::f32s) -> S::f32s {
    (x * x) * (x * x)
}

/// The power of 2.4 is the cube of a number over its fifth root.
#[inline(always)]
pub fn to_linear<S: Simd>(simd: S, terms: &PerceptualTerms, mut rgb: Triple<S>) -> Triple<S> {
    if terms.knee.is_infinite() {
        return rgb;
    }
    for x in &mut rgb {
        let base = x.mul_add_precise(1.0 / 1.055, 0.055 / 1.055);
        let rough = guess(simd, base, 5, 0x4c2b_5000);
        let inverse = corrected::<S>(rough, [base * rough, fourth_power::<S>(rough)], [0.2, 0.12]);
        let near = base * inverse;
        let power = corrected::<S>(near * near * near, [near, fourth_power::<S>(inverse)], [0.6, 0.48]);
        *x = x.simd_gt(terms.knee).select(power, *x * terms.slope);
    }
    rgb
}

/// It clips the light first.
#[inline(always)]
pub fn from_linear<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, [r, g, b]: Triple<S>) -> Triple<S> {
    let mut rgb = [saturated(simd, r), saturated(simd, g), saturated(simd, b)];
    if terms.knee.is_infinite() {
        return rgb;
    }
    for x in &mut rgb {
        let (root, curve) = if BYTES { (x.sqrt(), &ROUGH_CURVE) } else { (x.sqrt().sqrt(), &FINE_CURVE) };
        let mut sum = S::f32s::splat(simd, curve[0]);
        for &coefficient in &curve[1..] {
            sum = sum.mul_add_precise(root, coefficient);
        }
        *x = x.simd_gt(terms.knee).select(sum, *x * terms.slope);
    }
    rgb
}
