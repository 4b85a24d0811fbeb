//! From a window's sums to its score. Twin of `score.cuh`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use oxpp_base::ElementType;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::fold::Lane;
use oxpp_loops::window::lanewise::{map_row, truncate_row};

use super::MatchMeasure;
use super::terms::MatchTerms;
use crate::correlate::{TapSummary, Tile};

/// `f32` or `f64`.
pub trait Real:
    Scalar + Lane + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    fn root(self) -> Self;
    /// `self * self + sum`, rounded once.
    fn square_onto(self, sum: Self) -> Self;
}

macro_rules! reals {
    ($($type:ty),*) => {$(
        impl Real for $type {
            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn square_onto(self, sum: Self) -> Self {
                self.mul_add(self, sum)
            }
        }
    )*};
}
reals!(f32, f64);

/// NaN stays, and everything else is finite.
#[inline(always)]
pub fn normalized<A: Real>(measure: MatchMeasure, sum: A, norms: A) -> A {
    let (ratio, is_distance, zero) = (sum / norms, measure == MatchMeasure::SquaredDistance, A::default());
    let limit = A::from_f32(if is_distance { f32::MAX } else { 1.0 });
    let below = if ratio > limit { limit } else { ratio };
    let within = if below < -limit { -limit } else { below };
    if (if is_distance { sum } else { norms }) == zero { zero } else { within }
}

/// From the exact sums of a window's products, pixels and squares. The root of a square is exact, so a window that is
/// the template gets exactly 1.
#[inline(always)]
pub fn score_of_bytes(terms: &MatchTerms, count: f64, [product, sum, squares]: [f64; 3], taps: &TapSummary) -> f32 {
    let centres = terms.measure == MatchMeasure::CentredCorrelation;
    let energy = |squares: f64, sum: f64| (if centres { count * squares - sum * sum } else { squares }) as f32;
    let total = match terms.measure {
        MatchMeasure::CentredCorrelation => count * product - sum * taps.sum,
        MatchMeasure::Correlation => product,
        MatchMeasure::SquaredDistance => squares - 2.0 * product + taps.squares,
    } as f32;
    let total = if terms.gives_energies { energy(squares, sum) } else { total };
    match (terms.normalizes, centres) {
        (true, _) => normalized(terms.measure, total, (energy(squares, sum) * energy(taps.squares, taps.sum)).sqrt()),
        (false, true) => total / count as f32,
        (false, false) => total,
    }
}

/// Stores the scores of a tile's row `y` from column `x` on, in the output's type.
pub fn store<A: Real>(terms: &MatchTerms, tile: &Tile<'_>, [x, y]: [usize; 2], scores: &[A], spare: &mut Buffer) {
    let MatchTerms { output, factor, rounder, .. } = *terms;
    if output == A::TYPE {
        tile.store(x, y, scores);
    } else if output == ElementType::U8 {
        let bytes = spare.first::<u8>(scores.len());
        truncate_row(tile.token, scores, bytes, move |score| score.cast::<f32>() * factor + rounder - rounder);
        tile.store(x, y, bytes);
    } else {
        let floats = spare.first::<f32>(scores.len());
        map_row(tile.token, scores, floats, A::cast);
        tile.store(x, y, floats);
    }
}

/// Runs `$body` with `$terms` as a copy whose measure is a constant, so that its loops have no choice to make.
macro_rules! for_measure {
    ($terms:ident => $body:expr) => {{
        use $crate::matching::MatchMeasure::*;
        $crate::matching::score::for_measure!(@each $terms, $body, CentredCorrelation Correlation SquaredDistance)
    }};
    (@each $terms:ident, $body:expr, $($measure:ident)*) => {
        match $terms.measure {
            $($measure => {
                let $terms = $crate::matching::MatchTerms { measure: $measure, ..$terms };
                $body
            })*
        }
    };
}
pub(super) use for_measure;
