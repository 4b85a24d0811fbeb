//! Lab and Luv. Twin of `perceptual/cie.cuh`.

use fearless_simd::prelude::*;

use super::PerceptualTerms;
use super::curves::{from_linear, lightness_curve, to_linear, undo_lightness_curve};
use super::vectors::{Formula, Triple, larger, multiplied};

#[derive(Clone, Copy)]
pub struct ToLab;
#[derive(Clone, Copy)]
pub struct FromLab;
#[derive(Clone, Copy)]
pub struct ToLuv;
#[derive(Clone, Copy)]
pub struct FromLuv;

/// Between linear RGB and XYZ over white's.
const TO_RELATIVE: [[f32; 3]; 3] = [
    [0.433_952_75, 0.376_219_42, 0.189_827_83],
    [0.212_671, 0.715_16, 0.072_169],
    [0.017_757_91, 0.109_476_52, 0.872_765_56],
];
const FROM_RELATIVE: [[f32; 3]; 3] = [
    [3.079_932_7, -1.537_15, -0.542_782],
    [-0.921_235_2, 1.875_991, 0.045_244_26],
    [0.052_890_98, -0.204_043, 1.151_151_6],
];
const WHITE_X: f32 = 0.950_456;
const WHITE_Z: f32 = 1.088_754;
/// Thirteen times white's chromaticity.
const WHITE_U: f32 = 2.571_912_2;
const WHITE_V: f32 = 6.088_448_5;

#[inline(always)]
fn relative_xyz<S: Simd>(simd: S, terms: &PerceptualTerms, rgb: Triple<S>) -> Triple<S> {
    multiplied::<S>(&TO_RELATIVE, to_linear(simd, terms, rgb))
}

/// What the curve gives for a lightness.
#[inline(always)]
fn curved<S: Simd>(lightness: S::f32s) -> S::f32s {
    lightness.mul_add_precise(1.0 / 116.0, 16.0 / 116.0)
}

/// Black is exactly 0.
#[inline(always)]
fn lightness<S: Simd>(curved: S::f32s) -> S::f32s {
    (curved - 16.0 / 116.0) * 116.0
}

impl Formula for ToLab {
    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, rgb: Triple<S>) -> Triple<S> {
        let [x, y, z] = relative_xyz(simd, terms, rgb);
        let [x, y, z] = [lightness_curve(simd, x), lightness_curve(simd, y), lightness_curve(simd, z)];
        [lightness::<S>(y), (x - y) * 500.0, (y - z) * 200.0]
    }
}

impl Formula for FromLab {
    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, [l, a, b]: Triple<S>) -> Triple<S> {
        let y = curved::<S>(l);
        let (x, z) = (a.mul_add_precise(0.002, y), b.mul_add_precise(-0.005, y));
        let xyz = [undo_lightness_curve::<S>(x), undo_lightness_curve::<S>(y), undo_lightness_curve::<S>(z)];
        from_linear::<S, BYTES>(simd, terms, multiplied::<S>(&FROM_RELATIVE, xyz))
    }
}

impl Formula for ToLuv {
    const TO_BYTES: Option<[[f32; 3]; 2]> =
        Some([[2.55, 255.0 / 354.0, 255.0 / 262.0], [0.0, 134.0 * 255.0 / 354.0, 140.0 * 255.0 / 262.0]]);

    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, rgb: Triple<S>) -> Triple<S> {
        let [x, y, z] = relative_xyz(simd, terms, rgb);
        let (l, x) = (lightness::<S>(lightness_curve(simd, y)), x * WHITE_X);
        let sum = z.mul_add_precise(3.0 * WHITE_Z, y.mul_add_precise(15.0, x));
        let share = S::f32s::splat(simd, 52.0) / larger::<S>(sum, S::f32s::splat(simd, f32::EPSILON));
        [l, l * x.mul_add_precise(share, -WHITE_U), l * (y * 2.25).mul_add_precise(share, -WHITE_V)]
    }
}

impl Formula for FromLuv {
    /// The divisor is kept from zero, which only colours near black or outside RGB's come to.
    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, [l, u, v]: Triple<S>) -> Triple<S> {
        let y = undo_lightness_curve::<S>(curved::<S>(l));
        let (u, v) = (l.mul_add_precise(WHITE_U, u), l.mul_add_precise(WHITE_V, v));
        let share = y / larger::<S>(v.abs(), S::f32s::splat(simd, 1.0)).copysign(v);
        let z = l.mul_add_precise(39.0, u * -0.75).mul_add_precise(share, y * -5.0);
        let xyz = [u * share * (2.25 / WHITE_X), y, z * (1.0 / WHITE_Z)];
        from_linear::<S, BYTES>(simd, terms, multiplied::<S>(&FROM_RELATIVE, xyz))
    }
}
