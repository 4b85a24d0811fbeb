//! The interpolation filters.

use std::f64::consts::PI;

use fearless_simd::{Bytes, Select, Simd, SimdBase, SimdCvtFloat, SimdCvtTruncate, SimdFloat};
use oxpp_base::simd::picks::load_word_pairs;
use oxpp_base::{settings, shared_constants};

settings! {
    /// How a value between pixels is found. Integer results round ties away from zero, and saturate.
    #[non_exhaustive]
    enum Interpolation {
        /// The nearest pixel. A tie goes to the later one.
        Nearest = 1101,
        /// Two taps along each axis.
        Linear = 1102,
        /// The cubic polynomial through four taps.
        Cubic = 1103,
        /// Mitchell and Netravali's cubic with B = 1 and C = 0. Not for resizes.
        #[doc(alias = "OXPP_INTERPOLATION_BSPLINE")]
        BSpline = 1104,
        /// The same with B = 0 and C = 0.5.
        CatmullRom = 1105,
        /// The same with B = 0.5 and C = 0.3. Not for resizes.
        #[doc(alias = "OXPP_INTERPOLATION_B05C03")]
        B05C03 = 1106,
        /// Six taps of the three-lobed Lanczos window.
        Lanczos = 1107,
        /// The mean over an output pixel's footprint. Only for resizes.
        Area = 1108,
        /// The Lanczos window, widened as the image shrinks so that nothing aliases. Taps outside the source are left
        /// out. Only for resizes.
        WideLanczos = 1109,
        /// Eight taps of the four-lobed Lanczos window. Only for resizes.
        Lanczos4 = 1110,
    }
}

shared_constants! {
    /// Entries of the Lanczos table for each pixel of distance.
    LANCZOS_STEPS = 100;
}

const STEPS: usize = LANCZOS_STEPS as usize;

/// `sin(pi * numerator / denominator)`, by its series so that both back ends get the same bits.
const fn sin_pi(numerator: usize, denominator: usize) -> f64 {
    let angle = PI * (numerator % denominator) as f64 / denominator as f64;
    let (mut sum, mut term, mut n) = (0.0, angle, 2);
    while n < 40 {
        sum += term;
        term *= -angle * angle / (n * (n + 1)) as f64;
        n += 2;
    }
    if numerator / denominator % 2 == 1 { -sum } else { sum }
}

static LANCZOS_TABLE: [f32; 3 * STEPS + 2] = {
    let (mut table, mut i) = ([0.0; 3 * STEPS + 2], 1);
    table[0] = 1.0;
    while i < 3 * STEPS {
        let angle = PI * i as f64 / STEPS as f64;
        table[i] = (3.0 * sin_pi(i, STEPS) * sin_pi(i, 3 * STEPS) / (angle * angle)) as f32;
        i += 1;
    }
    table
};

/// Interpolated in a table, which moves weights by up to 4e-5.
#[inline(always)]
pub fn lanczos(distance: f32) -> f32 {
    let place = distance.abs().min(3.0) * STEPS as f32;
    let i = (place as usize).min(3 * STEPS);
    (place - i as f32).mul_add(LANCZOS_TABLE[i + 1] - LANCZOS_TABLE[i], LANCZOS_TABLE[i])
}

/// `sin(pi * x) / (pi * x)` from -1 to 1, by its series.
#[inline(always)]
fn sinc(x: f32) -> f32 {
    let square = x * x * (PI * PI) as f32;
    (1..=8).rev().fold(1.0, |rest, n| 1.0 - square * (1.0 / (2 * n * (2 * n + 1)) as f32) * rest)
}

/// The four-lobed window, at a distance of at most 4.
#[inline(always)]
pub fn lanczos4(distance: f32) -> f32 {
    let whole = distance.round_ties_even();
    let rest = distance - whole;
    let share = if whole == 0.0 { 1.0 } else { rest / distance };
    sinc(rest) * sinc(distance * 0.25) * if whole as i32 % 2 == 0 { share } else { -share }
}

/// The six weights of each lane, which add up to 1, for a position `t` past the third tap.
#[inline(always)]
pub fn lanczos_weights<S: Simd>(simd: S, t: S::f32s) -> [S::f32s; 6] {
    let zero = S::f32s::splat(simd, 0.0);
    let (mut weights, mut total) = ([zero; 6], zero);
    for (tap, weight) in weights.iter_mut().enumerate() {
        let place = (S::f32s::splat(simd, tap as f32 - 2.0) - t).abs().min(3.0) * STEPS as f32;
        let index = S::i32s::truncate_from(place).max(0).min(3 * STEPS as i32);
        let entry = |lane: usize| LANCZOS_TABLE.as_ptr().wrapping_add(index[lane] as usize).cast();
        // SAFETY: the table has an entry after each index.
        let [low, high] = unsafe { load_word_pairs(simd, entry) };
        let (low, high): (S::f32s, S::f32s) = (low.bitcast(), high.bitcast());
        *weight = (place - S::f32s::float_from(index)).mul_add_precise(high - low, low);
        total += *weight;
    }
    let norm = total.simd_eq(zero).select(zero, S::f32s::splat(simd, 1.0) / total);
    for weight in &mut weights {
        *weight *= norm;
    }
    weights
}

/// What makes weights of this total add up to 1.
#[inline(always)]
pub fn norm(total: f32) -> f32 {
    if total == 0.0 { 0.0 } else { 1.0 / total }
}

/// The weights of four taps, for a position `t` past the second.
#[inline(always)]
pub fn lagrange(t: f32) -> [f32; 4] {
    [
        t * (t - 1.0) * ((t - 2.0) * (-1.0 / 6.0)),
        (t + 1.0) * (t - 1.0) * ((t - 2.0) * 0.5),
        (t + 1.0) * t * ((t - 2.0) * -0.5),
        (t + 1.0) * t * ((t - 1.0) * (1.0 / 6.0)),
    ]
}

/// The same for Mitchell and Netravali's family.
#[inline(always)]
pub fn two_parameter_cubic(filter: Interpolation, t: f32) -> [f32; 4] {
    let (b, c): (f32, f32) = match filter {
        Interpolation::BSpline => (1.0, 0.0),
        Interpolation::B05C03 => (0.5, 0.3),
        _ => (0.0, 0.5),
    };
    let side = |near: f32| {
        let (far, inner) = (1.0 - near, near.mul_add(2.0 - 1.5 * b - c, 2.0 * b + c - 3.0));
        (far * far * far.mul_add(b * (1.0 / 6.0), -c * near), (near * near).mul_add(inner, 1.0 - b * (1.0 / 3.0)))
    };
    let (before, after) = (side(t), side(1.0 - t));
    [before.0, before.1, after.1, after.0]
}
