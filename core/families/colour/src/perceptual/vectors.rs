//! Runs a formula on vectors of floats or of bytes, and the steps that the formulas share.

use fearless_simd::prelude::*;
use oxpp_base::simd::blockwise::pack;
use oxpp_loops::frame::{ByteFunction, FloatFunction};

use super::PerceptualTerms;
use crate::words::to_floats;

pub type Triple<S> = [<S as Simd>::f32s; 3];

/// Adding this leaves a moderate number's nearest integer in the last bits.
const SHIFTER: f32 = 1.5 / f32::EPSILON;

pub trait Formula: Copy {
    const IS_LIGHT: bool = false;
    /// For a space's bytes, what each result is multiplied by, and what is then added. RGB has none.
    const TO_BYTES: Option<[[f32; 3]; 2]> = None;

    /// With `BYTES`, the pixel has been through the terms' scales, and the results will be rounded.
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, pixel: Triple<S>) -> Triple<S>;
}

#[derive(Clone, Copy)]
pub struct Applied<F>(pub F, pub PerceptualTerms);

impl<F: Formula> FloatFunction for Applied<F> {
    #[inline(always)]
    fn of_floats<S: Simd>(&self, simd: S, components: Triple<S>) -> Triple<S> {
        F::at::<S, false>(simd, &self.1, components)
    }
}

impl<F: Formula> ByteFunction<3> for Applied<F> {
    const IS_LIGHT: bool = F::IS_LIGHT;

    #[inline(always)]
    fn of_bytes<S: Simd>(&self, simd: S, [a, b, c]: [S::u8s; 3]) -> [S::u8s; 3] {
        let (terms, numbers) = (&self.1, [to_floats(simd, a), to_floats(simd, b), to_floats(simd, c)]);
        let mut words = [[S::i32s::splat(simd, 0); 4]; 3];
        for i in 0..4 {
            let mut pixel = [numbers[0][i], numbers[1][i], numbers[2][i]];
            for c in 0..3 {
                pixel[c] = pixel[c].mul_add_precise(terms.scales[c], terms.offsets[c]);
            }
            let results = F::at::<S, true>(simd, terms, pixel);
            for c in 0..3 {
                let shifted = match F::TO_BYTES {
                    Some([scales, offsets]) => results[c].mul_add_precise(scales[c], offsets[c]) + SHIFTER,
                    None => results[c].mul_add_precise(255.0, SHIFTER),
                };
                words[c][i] = shifted.bitcast::<S::i32s>() - SHIFTER.to_bits() as i32;
            }
        }
        [pack(simd, words[0]), pack(simd, words[1]), pack(simd, words[2])]
    }
}

/// It gives `b` unless `a` is larger, as x86's instruction does.
#[inline(always)]
pub fn larger<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

#[inline(always)]
pub fn smaller<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// From 0 to 1. NaN gives 0.
#[inline(always)]
pub fn saturated<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    larger::<S>(x, S::f32s::splat(simd, 0.0)).min(1.0)
}

/// In the order of `matrix::weigh`.
#[inline(always)]
pub fn multiplied<S: Simd>(matrix: &[[f32; 3]; 3], x: Triple<S>) -> Triple<S> {
    let mut results = x;
    for (result, row) in results.iter_mut().zip(matrix) {
        *result = x[2].mul_add_precise(row[2], x[0].mul_add_precise(row[0], x[1] * row[1]));
    }
    results
}
