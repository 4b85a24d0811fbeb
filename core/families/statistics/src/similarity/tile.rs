//! Filters and scores the windows of one tile on the CPU.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};
use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::elementary::{Exponential, NaturalLog, WideFunction};
use oxpp_base::simd::store::{Buffer, OnLines};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Point, Size};
use oxpp_loops::reduce::host_row;

use super::call::Images;
use super::scales::{Scale, TAPS, WINDOW};

/// The most columns of a tile in `f32`s, and in `f64`s. A ring of their rows fits the first cache.
pub const STEADIED_WIDTH: usize = 128;
pub const UNSTEADIED_WIDTH: usize = 64;
/// Columns beyond a tile that its windows reach, up to whole vectors.
const HALO: usize = 16;
/// Weighted means of a, b, a², b² and ab.
const MOMENTS: usize = 5;

pub struct Tile<'a> {
    pub token: Token,
    pub images: &'a Images<'a>,
    pub channel: usize,
    pub origin: Point,
    pub size: Size,
    /// How far the first window reaches above and to the left of the origin.
    pub outside: usize,
}

impl Tile<'_> {
    /// Values from column `left` of row `y`, both less `self.outside`. The image's edges repeat.
    #[inline(never)]
    fn load<R: Scalar>(&self, image: usize, left: usize, y: usize, values: &mut [R]) {
        #[inline(always)]
        fn convert<T: Scalar, R: Scalar>(row: &[T], channels: usize, values: &mut [R]) {
            if channels == 1 {
                values.iter_mut().zip(row).for_each(|(value, element)| *value = element.cast());
            } else {
                values.iter_mut().zip(row.chunks(channels)).for_each(|(value, pixel)| *value = pixel[0].cast());
            }
        }
        let Images { views, size, channels, are_bytes } = self.images;
        let (x, y) = (left.saturating_sub(self.outside), y.saturating_sub(self.outside).min(size.height - 1));
        let (first, element) = (x + self.outside - left, x * channels + self.channel);
        let end = values.len().min(first + size.width - x);
        let inside = &mut values[first..end];
        dispatch!(self.token, simd => match are_bytes {
            true => convert(&host_row::<u8>(&views[image], y)[element..], *channels, inside),
            false => convert(&host_row::<f32>(&views[image], y)[element..], *channels, inside),
        });
        let edges = (values[first], values[end - 1]);
        values[..first].fill(edges.0);
        values[end..].fill(edges.1);
    }

    /// Hands `take` each vector of windows: its first column, and the means, variances and covariance. Lanes beyond the
    /// tile's width are finite, and mean nothing.
    #[inline(always)]
    fn for_each_vector<S: Simd, R: Scalar, V: SimdFloat<S, Element = R>>(
        &self,
        simd: S,
        mut take: impl FnMut(usize, [V; MOMENTS]),
    ) {
        // Distances from a nearby value keep more of a variance's digits.
        let mut pivots = [[R::zeroed()]; 2];
        (0..2).for_each(|i| self.load(i, self.origin.x + self.outside, self.origin.y + self.outside, &mut pivots[i]));
        let (pivots, vectors) =
            ([V::splat(simd, pivots[0][0]), V::splat(simd, pivots[1][0])], self.size.width.div_ceil(V::LEN));
        // Each vector's moments, filtered along the last rows. On the stack, it would be most of a small one.
        let mut ring = Buffer::default();
        let ring = ring.first::<R>(vectors * TAPS * MOMENTS * V::LEN);
        let OnLines(terms) = &mut OnLines([[R::zeroed(); STEADIED_WIDTH + HALO]; MOMENTS]);
        for y in 0..self.size.height + TAPS - 1 {
            let haloed = vectors * V::LEN + HALO;
            (0..2).for_each(|i| self.load(i, self.origin.x, self.origin.y + y, &mut terms[i][..haloed]));
            for x in (0..haloed / V::LEN).map(|vector| vector * V::LEN) {
                let a = V::from_slice(simd, &terms[0][x..][..V::LEN]) - pivots[0];
                let b = V::from_slice(simd, &terms[1][x..][..V::LEN]) - pivots[1];
                for (terms, term) in terms.iter_mut().zip([a, b, a * a, b * b, a * b]) {
                    term.store_slice(&mut terms[x..][..V::LEN]);
                }
            }
            let (newest, row) = (y % TAPS, MOMENTS * V::LEN);
            for (vector, ring) in ring.chunks_exact_mut(TAPS * row).enumerate() {
                for moment in 0..MOMENTS {
                    let terms = &terms[moment][vector * V::LEN..][..V::LEN + TAPS - 1];
                    let sum: V = filtered(
                        #[inline(always)]
                        |k| V::from_slice(simd, &terms[k..][..V::LEN]),
                    );
                    sum.store_slice(&mut ring[newest * row + moment * V::LEN..][..V::LEN]);
                }
            }
            if y + 1 < TAPS {
                continue;
            }
            let rows: [usize; TAPS] = std::array::from_fn(|k| (y + 1 + k) % TAPS * row);
            for (vector, ring) in ring.chunks_exact(TAPS * row).enumerate() {
                let mut moments = [pivots[0]; MOMENTS];
                for (moment, sum) in moments.iter_mut().enumerate() {
                    *sum = filtered(
                        #[inline(always)]
                        |k| V::from_slice(simd, &ring[rows[k]..][..row][moment * V::LEN..][..V::LEN]),
                    );
                }
                let [a, b, aa, bb, ab] = moments;
                take(vector * V::LEN, [a + pivots[0], b + pivots[1], aa - a * a, bb - b * b, ab - a * b]);
            }
        }
    }

    /// The sum of similarities, each `raised` to the scale's exponent or not.
    pub fn steadied_sum(&self, scale: &Scale, raised: bool) -> f64 {
        const C1: f32 = 6.5025;
        const C2: f32 = 58.5225;
        let OnLines(sums) = &mut OnLines([0.0; STEADIED_WIDTH]);
        dispatch!(self.token, simd => self.for_each_vector::<_, f32, f32x16<_>>(
            simd,
            #[inline(always)]
            |x, [a, b, variance_a, variance_b, covariance]| {
                let mut scores = (covariance * 2.0 + C2) / (variance_a + variance_b + C2);
                if scale.is_last {
                    scores *= (a * 2.0 * b + C1) / (a * a + b * b + C1);
                }
                if raised {
                    scores = Exponential::of(NaturalLog::of(scores.abs()) * scale.weight as f32).copysign(scores);
                }
                let (lower, upper) = scores.widen();
                add_to(&mut sums[x..], lower);
                add_to(&mut sums[x + 8..], upper);
            }
        ));
        sums[..self.size.width].iter().sum()
    }

    /// The sums of contrast, structure and luminance. With no constants to steady them, it takes `f64`s to tell
    /// a flat window from a nearly flat one.
    pub fn unsteadied_sums(&self, scale: &Scale) -> [f64; 3] {
        const FLAT: f64 = 1e-9;
        let OnLines(sums) = &mut OnLines([[0.0; UNSTEADIED_WIDTH]; 3]);
        dispatch!(self.token, simd => self.for_each_vector::<_, f64, f64x8<_>>(
            simd,
            #[inline(always)]
            |x, [a, b, variance_a, variance_b, covariance]| {
                let (flat_a, flat_b, one) = (variance_a.simd_lt(FLAT), variance_b.simd_lt(FLAT), f64x8::splat(simd, 1.0));
                let (spread, if_flat) = ((variance_a * variance_b).sqrt(), (flat_a & flat_b).select(one, f64x8::splat(simd, 0.0)));
                add_to(&mut sums[0][x..], (flat_a | flat_b).select(if_flat, spread * 2.0 / (variance_a + variance_b)));
                add_to(&mut sums[1][x..], (flat_a | flat_b).select(if_flat, covariance / spread));
                let energy = a * a + b * b;
                add_to(&mut sums[2][x..], if scale.is_last { energy.simd_lt(FLAT).select(one, a * 2.0 * b / energy) } else { one });
            }
        ));
        sums.map(|sums| sums[..self.size.width].iter().sum())
    }
}

#[inline(always)]
fn add_to<S: Simd>(sums: &mut [f64], terms: f64x8<S>) {
    (f64x8::from_slice(terms.simd, &sums[..8]) + terms).store_slice(&mut sums[..8]);
}

#[inline(always)]
fn filtered<S: Simd, R: Scalar, V: SimdFloat<S, Element = R>>(input: impl Fn(usize) -> V) -> V {
    let mut sum = input(TAPS / 2) * WINDOW[TAPS / 2].cast::<R>();
    for (k, weight) in WINDOW[..TAPS / 2].iter().enumerate() {
        sum += (input(k) + input(TAPS - 1 - k)) * weight.cast::<R>();
    }
    sum
}
