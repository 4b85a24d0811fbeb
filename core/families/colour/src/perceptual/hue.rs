//! HSV and HLS. Twin of `perceptual/hue.cuh`.

use fearless_simd::prelude::*;

use super::vectors::{Formula, Triple, larger, saturated, smaller};
use super::{PerceptualSpace, PerceptualTerms};

#[derive(Clone, Copy)]
pub struct ToHsv;
#[derive(Clone, Copy)]
pub struct ToHls;
#[derive(Clone, Copy)]
pub struct FromHue;

#[inline(always)]
fn highest_and_lowest<S: Simd>([r, g, b]: Triple<S>) -> [S::f32s; 2] {
    [larger::<S>(larger::<S>(r, g), b), smaller::<S>(smaller::<S>(r, g), b)]
}

#[inline(always)]
fn hue<S: Simd>(simd: S, terms: &PerceptualTerms, [r, g, b]: Triple<S>, highest: S::f32s, chroma: S::f32s) -> S::f32s {
    let (is_red, is_green) = (r.simd_eq(highest), g.simd_eq(highest));
    let lead = is_red.select(g - b, is_green.select(b - r, r - g));
    let others = is_green.select(S::f32s::splat(simd, 2.0), S::f32s::splat(simd, 4.0));
    let sixths = lead / chroma + is_red.select(S::f32s::splat(simd, 0.0), others);
    sixths.simd_lt(0.0).select(sixths + 6.0, sixths) * terms.sixth
}

impl Formula for ToHsv {
    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, rgb: Triple<S>) -> Triple<S> {
        let [highest, lowest] = highest_and_lowest::<S>(rgb);
        let chroma = highest - lowest;
        [hue(simd, terms, rgb, highest, chroma + f32::EPSILON), chroma / (highest.abs() + f32::EPSILON), highest]
    }
}

impl Formula for ToHls {
    const TO_BYTES: Option<[[f32; 3]; 2]> = Some([[1.0, 255.0, 255.0], [0.0; 3]]);

    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, rgb: Triple<S>) -> Triple<S> {
        let ([highest, lowest], zero) = (highest_and_lowest::<S>(rgb), S::f32s::splat(simd, 0.0));
        let (chroma, sum) = (highest - lowest, highest + lowest);
        let room = sum.simd_lt(1.0).select(sum, S::f32s::splat(simd, 2.0) - highest - lowest);
        let has_colour = chroma.simd_gt(f32::EPSILON);
        [
            has_colour.select(hue(simd, terms, rgb, highest, chroma), zero),
            sum * 0.5,
            has_colour.select(chroma / room, zero),
        ]
    }
}

impl Formula for FromHue {
    const IS_LIGHT: bool = true;

    /// Each colour falls short of the highest by a share of the chroma, which is a ramp round the hexagon.
    #[inline(always)]
    fn at<S: Simd, const BYTES: bool>(simd: S, terms: &PerceptualTerms, [hue, second, third]: Triple<S>) -> Triple<S> {
        let sixths = if BYTES {
            hue.simd_lt(6.0).select(hue, hue - 6.0)
        } else {
            let unwrapped = hue * terms.scales[0];
            unwrapped - (unwrapped * (1.0 / 6.0)).floor() * 6.0
        };
        let (highest, fall) = if terms.space == PerceptualSpace::Hsv {
            (third, -third * second)
        } else {
            let half = smaller::<S>(second, S::f32s::splat(simd, 1.0) - second) * third;
            (second + half, half * -2.0)
        };
        [
            saturated(simd, S::f32s::splat(simd, 2.0) - (sixths - 3.0).abs()).mul_add_precise(fall, highest),
            saturated(simd, (sixths - 2.0).abs() - 1.0).mul_add_precise(fall, highest),
            saturated(simd, (sixths - 4.0).abs() - 1.0).mul_add_precise(fall, highest),
        ]
    }
}
