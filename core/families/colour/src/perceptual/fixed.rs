//! From bytes of RGB to HSV and Lab, in fixed point. Twin of `perceptual/fixed.cuh`.

use std::sync::LazyLock;

use bytemuck::cast_slice;
use fearless_simd::prelude::*;
use oxpp_base::simd::blockwise::{dot_shorts, pack};
use oxpp_base::simd::table::translate_at_level;
use oxpp_loops::frame::{ByteFunction, Conversion, Stretch};

use super::curves::lightness_curve;
use super::{FixedLabTerms, PerceptualTerms};
use crate::conversion::conversion;
use crate::words::{paired, paired_shorts, to_floats, weight_pairs};

pub static HSV: Conversion<PerceptualTerms> =
    conversion!(FixedHsv: FRAMES_COLOUR => FRAMES_COLOUR, |stretch, terms| stretch.convert_byte_vectors(Hsv(*terms)));
pub static LAB: Conversion<FixedLabTerms> = conversion!(FixedLab: FRAMES_COLOUR_TABULATED => FRAMES_COLOUR, lab_rows);

#[derive(Clone, Copy)]
struct Hsv(PerceptualTerms);

/// A half more than `factor` times a quotient that is rounded to twelve bits of fraction. No quotient is so near a tie
/// that a float's own rounding matters, and the rest is exact. Over zero it is NaN, which becomes 0.
#[inline(always)]
fn times_quotient<S: Simd>(simd: S, factor: S::f32s, dividend: f32, divisor: S::f32s) -> S::f32s {
    const SHIFTER: f32 = 1.5 / f32::EPSILON / 4096.0;
    factor.mul_add(S::f32s::splat(simd, dividend) / divisor + SHIFTER - SHIFTER, 0.5)
}

impl ByteFunction<3> for Hsv {
    const IS_LIGHT: bool = true;

    #[inline(always)]
    fn of_bytes<S: Simd>(&self, simd: S, [r, g, b]: [S::u8s; 3]) -> [S::u8s; 3] {
        let (highest, zero) = (r.max(g).max(b), S::u8s::splat(simd, 0));
        let (chroma, is_red, is_green) = (highest - r.min(g).min(b), r.simd_eq(highest), g.simd_eq(highest));
        let sides = paired(simd, is_red.select(g, is_green.select(b, r)), is_red.select(b, is_green.select(r, g)));
        let corner = is_red.select(zero, is_green.select(S::u8s::splat(simd, 2), S::u8s::splat(simd, 4)));
        let (corners, short_chromas) = (paired(simd, corner, zero), paired(simd, chroma, zero));
        let (values, chromas) = (to_floats(simd, highest), to_floats(simd, chroma));
        let [mut hues, mut saturations] = [[S::i32s::splat(simd, 0); 4]; 2];
        for i in 0..4 {
            let lead = dot_shorts(simd, sides[i], weight_pairs(simd, 1, -1));
            let place = lead + dot_shorts(simd, corners[i], short_chromas[i]);
            let hue = times_quotient(simd, place.to_float(), self.0.sixth, chromas[i]);
            hues[i] = hue.simd_lt(0.0).select(hue + self.0.turn, hue).to_int();
            saturations[i] = times_quotient(simd, chromas[i], 255.0, values[i]).to_int();
        }
        [pack(simd, hues), pack(simd, saturations), highest]
    }
}

/// White's light, in eighths of a level.
const WHITE: f64 = 2040.0;
/// From that to XYZ over white's, in twelve bits.
const WEIGHTS: [[i16; 3]; 3] = [[1777, 1541, 778], [871, 2929, 296], [73, 448, 3575]];

pub fn lab_terms(is_linear: bool) -> &'static FixedLabTerms {
    static TERMS: LazyLock<[FixedLabTerms; 2]> = LazyLock::new(|| {
        let srgb = |x: f64| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
        let tabulate = |curve: fn(f64) -> f64| FixedLabTerms {
            light: std::array::from_fn(|level| (WHITE * curve(level as f64 / 255.0)).round() as u16),
        };
        [tabulate(srgb), tabulate(|x| x)]
    });
    &TERMS[usize::from(is_linear)]
}

/// The low bytes of each level's light, and the high ones.
#[derive(Clone, Copy)]
struct Lab<'a>(&'a [[u8; 256]; 2]);

fn lab_rows(stretch: Stretch<'_>, terms: &FixedLabTerms) -> usize {
    let bytes = |shift: u32| bytemuck::cast::<_, [u32; 64]>(terms.light.map(|light| (light >> shift) as u8));
    let tables: &[[[u8; 256]; 2]] = cast_slice(stretch.tables(|| [bytes(0), bytes(8)].concat()));
    stretch.convert_byte_vectors(Lab(&tables[0]))
}

#[inline(always)]
fn translated<S: Simd>(simd: S, table: &[u8; 256], levels: S::u8s) -> S::u8s {
    let mut entries = levels;
    translate_at_level(simd, table, levels.as_slice(), entries.as_mut_slice());
    entries
}

/// The lightness curve of one of X, Y and Z, in fifteen bits.
#[inline(always)]
fn curved<S: Simd>(simd: S, [r, g, b]: [i16; 3], red_and_green: S::i16s, blue_and_one: S::i16s) -> S::i32s {
    let sum = dot_shorts(simd, red_and_green, weight_pairs(simd, r, g))
        + dot_shorts(simd, blue_and_one, weight_pairs(simd, b, 1 << 11));
    (lightness_curve(simd, (sum >> 12).to_float::<S::f32s>() * (1.0 / WHITE as f32)) * 32768.0).to_int()
}

impl ByteFunction<3> for Lab<'_> {
    const IS_LIGHT: bool = false;

    #[inline(always)]
    fn of_bytes<S: Simd>(&self, simd: S, [r, g, b]: [S::u8s; 3]) -> [S::u8s; 3] {
        const HALF: i32 = 1 << 14;
        let [low, high] = self.0;
        let leading = paired_shorts::<S>(
            [translated(simd, low, r), translated(simd, low, g)],
            [translated(simd, high, r), translated(simd, high, g)],
        );
        let trailing = paired_shorts::<S>(
            [translated(simd, low, b), S::u8s::splat(simd, 1)],
            [translated(simd, high, b), S::u8s::splat(simd, 0)],
        );
        let mut lab = [[S::i32s::splat(simd, 0); 4]; 3];
        for i in 0..4 {
            let x = curved(simd, WEIGHTS[0], leading[i], trailing[i]);
            let y = curved(simd, WEIGHTS[1], leading[i], trailing[i]);
            let z = curved(simd, WEIGHTS[2], leading[i], trailing[i]);
            // These are 116 and 16, times 2.55.
            lab[0][i] = (y * 296 + (HALF - 1_336_934)) >> 15;
            lab[1][i] = ((x - y) * 500 + 257 * HALF) >> 15;
            lab[2][i] = ((y - z) * 200 + 257 * HALF) >> 15;
        }
        [pack(simd, lab[0]), pack(simd, lab[1]), pack(simd, lab[2])]
    }
}
