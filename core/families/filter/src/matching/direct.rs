//! Scores windows of reals by summing their terms one after another. Twin of `direct.cuh`.
//!
//! A centred window is summed about a pivot, the median of three of its pixels. A flat window then has sums of exactly
//! zero, and a faint texture on a bright ground loses nothing to cancellation.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::Size;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{Gather, filled};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::HostCall;
use oxpp_loops::window::fold::load;

use super::score::{Real, for_measure, normalized, store};
use super::terms::{GREATEST_CANCELLATION, Job, MatchTerms, is_small};
use super::{MatchMeasure, large};
use crate::correlate::{Load, Tile, walk};

const TILE: Size = Size::new(256, 64);
/// Output rows that are made at once.
const ROWS: usize = 4;
/// The most lanes in a vector.
const LANES: usize = 16;
/// Outputs of a row that are scored again at a time.
const RUN: usize = 32;

pub fn on_cpu<S: Scalar, A: Real>(call: &HostCall<'_>, job: Job) {
    let (template, wide): (_, Load<f64>) = (job.template::<S>(call), |tile, x, y, out| tile.load::<S, f64>(x, y, out));
    match is_small(Size::new(call.x.window, call.y.window), call.channels, size_of::<A>()) {
        true => in_tiles::<A>(call, job, &template, |tile, x, y, out| tile.load::<S, A>(x, y, out), wide),
        false => large::on_cpu(call, job, template, wide),
    }
}

fn in_tiles<A: Real>(call: &HostCall<'_>, job: Job, template: &[Vec<f64>], load: Load<A>, wide: Load<f64>) {
    let window = Size::new(call.x.window, call.y.window);
    let (patterns, wide_patterns) = (Pattern::<A>::all(&job, template, window), Pattern::all(&job, template, window));
    let largest = Size::new(TILE.width.min(call.size.width), TILE.height.min(call.size.height));
    walk(call, TILE, 16 + call.area() / 2, &|tiles| {
        let (mut direct, mut again) = (Direct::new(largest, window, load), Rescorer::new(largest.width, window, wide));
        let (terms, mut spare) = (job.terms(), Buffer::default());
        for tile in tiles {
            direct.score(&terms, &tile, &patterns[tile.channel], [0, 0], tile.size, &mut |y, scores| {
                if size_of::<A>() == 4 {
                    again.mend(&terms, &tile, &wide_patterns[tile.channel], y, scores, |score| {
                        score.cast::<f32>().is_nan()
                    });
                }
                store(&terms, &tile, [0, y], scores, &mut spare);
            });
        }
    });
}

#[inline(always)]
fn holds_digits<A: Real>(energy: A) -> bool {
    const LEAST: f32 = f32::from_bits((127 - 100) << 23);
    const GREATEST: f32 = f32::from_bits((127 + 120) << 23);
    (size_of::<A>() == 8) | ((energy >= A::from_f32(LEAST)) & (energy <= A::from_f32(GREATEST)))
}

/// One channel of a template.
pub struct Pattern<A> {
    /// Its pixels in columns, less their mean if the measure is centred.
    taps: Vec<A>,
    sum: A,
    norm: A,
    is_sound: bool,
}

impl<A: Real> Pattern<A> {
    pub fn all(job: &Job, template: &[Vec<f64>], window: Size) -> Vec<Self> {
        template.iter().map(|pixels| Self::new(job.terms().measure, pixels, window)).collect()
    }

    fn new(measure: MatchMeasure, pixels: &[f64], Size { width, height }: Size) -> Self {
        let mut taps: Vec<A> = (0..pixels.len()).map(|i| pixels[i % height * width + i / height].cast()).gather();
        let (centres, zero) = (measure == MatchMeasure::CentredCorrelation, A::default());
        let count = A::from_u32(taps.len() as u32);
        if centres {
            let pivot = taps[0] + taps.iter().fold(zero, |sum, pixel| sum + (*pixel - taps[0])) / count;
            taps.iter_mut().for_each(|tap| *tap = *tap - pivot);
        }
        let (sum, squares) =
            taps.iter().fold((zero, zero), |(sum, squares), tap| (sum + *tap, tap.square_onto(squares)));
        let energy = if centres { squares - sum * (sum / count) } else { squares };
        Self { sum, norm: energy.root(), is_sound: holds_digits(energy) || taps.iter().all(|tap| *tap == zero), taps }
    }

    /// NaN if `A` is too narrow for this window.
    #[inline(always)]
    fn score(&self, terms: &MatchTerms, [products, sum, squares]: [A; 3], share: A) -> A {
        let (centres, mean, zero) = (terms.measure == MatchMeasure::CentredCorrelation, sum * share, A::default());
        let (total, energy) =
            if centres { (products - mean * self.sum, squares - sum * mean) } else { (products, squares) };
        let is_blank = (squares == zero) & ((total == zero) | (terms.measure == MatchMeasure::SquaredDistance));
        let is_precise = holds_digits(energy) & (energy * A::from_u32(GREATEST_CANCELLATION) >= squares);
        let is_sound = (size_of::<A>() == 8) | (self.is_sound & (is_blank | is_precise));
        let score = normalized(terms.measure, total, energy.root() * self.norm);
        match (terms.normalizes, is_sound) {
            (false, _) => total,
            (true, true) => score,
            (true, false) => A::from_f32(f32::NAN),
        }
    }
}

/// A thread's memory for a rectangle of outputs.
struct Direct<A> {
    load: Load<A>,
    pitch: usize,
    source: Buffer,
    sums: Buffer,
}

impl<A: Real> Direct<A> {
    fn new(largest: Size, window: Size, load: Load<A>) -> Self {
        let pitch = (largest.width.next_multiple_of(LANES) + window.width - 1).next_multiple_of(LANES) | LANES;
        let mut direct = Self { load, pitch, source: Buffer::default(), sums: Buffer::default() };
        direct.source.reserve(size_of::<A>() * pitch * (largest.height.next_multiple_of(ROWS) + window.height - 1));
        direct.sums.reserve(size_of::<A>() * pitch * 3 * ROWS);
        direct
    }

    /// Gives `take` each row of that part of the tile, and its scores.
    fn score(
        &mut self,
        terms: &MatchTerms,
        tile: &Tile<'_>,
        pattern: &Pattern<A>,
        [left, top]: [usize; 2],
        size: Size,
        take: &mut dyn FnMut(usize, &mut [A]),
    ) {
        let (terms, pitch, window) = (*terms, self.pitch, tile.window);
        let source = self.source.first::<A>(pitch * (size.height.next_multiple_of(ROWS) + window.height - 1));
        for (y, row) in source.chunks_exact_mut(pitch).enumerate() {
            (self.load)(tile, left, top + y, &mut row[..size.width + window.width - 1]);
        }
        let (sums, share) =
            (self.sums.first::<A>(3 * ROWS * pitch), A::from_u32(1) / A::from_u32(pattern.taps.len() as u32));
        for first in (0..size.height).step_by(ROWS) {
            let source = &source[first * pitch..];
            dispatch!(tile.token, simd => for_measure!(terms => {
                add_up(simd, terms.measure, source, pitch, window, &pattern.taps, size.width, sums);
                for row in sums.chunks_exact_mut(3 * pitch).take(size.height - first) {
                    let (products, others) = row.split_at_mut(pitch);
                    finish(&mut products[..size.width], others.split_at(pitch), #[inline(always)] |sums| {
                        pattern.score(&terms, sums, share)
                    });
                }
            }));
            for (y, row) in (first..size.height).zip(sums.chunks_exact_mut(3 * pitch)) {
                take(top + y, &mut row[..size.width]);
            }
        }
    }
}

#[inline(always)]
fn finish<A: Real>(products: &mut [A], (sums, squares): (&[A], &[A]), score: impl Fn([A; 3]) -> A) {
    for (product, (sum, squares)) in products.iter_mut().zip(sums.iter().zip(squares)) {
        *product = score([*product, *sum, *squares]);
    }
}

/// For each of [`ROWS`] rows of outputs, makes a row of the sums of products, of pixels and of squares.
#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "it is inlined into its one caller")]
fn add_up<S: Simd, A: Real>(
    simd: S,
    measure: MatchMeasure,
    source: &[A],
    pitch: usize,
    Size { width, height }: Size,
    taps: &[A],
    count: usize,
    out: &mut [A],
) {
    let (lanes, zero) = (A::Vector::<S>::LEN, A::Vector::<S>::splat(simd, A::default()));
    assert!(count.next_multiple_of(lanes) + width - 1 <= pitch && (ROWS + height - 1) * pitch <= source.len());
    assert!(taps.len() == width * height);
    for x in (0..count).step_by(lanes) {
        macro_rules! at {
            ($column:expr, $row:expr) => {
                // SAFETY: the assertions cover every term of the last vector of the last row.
                unsafe { load::<S, A, A>(simd, source, ($row) * pitch + x + $column) }
            };
        }
        let (mut sums, mut pivots) = ([[zero; 3]; ROWS], [zero; ROWS]);
        for (r, pivot) in pivots.iter_mut().enumerate() {
            let (a, b, c) = (at!(0, r), at!(width / 2, r + height / 2), at!(width - 1, r + height - 1));
            *pivot = a.min(b).max(a.max(b).min(c));
        }
        for (i, taps) in taps.chunks_exact(height).enumerate() {
            let mut values = [zero, at!(i, 0), at!(i, 1), at!(i, 2)];
            for (j, tap) in taps.iter().enumerate() {
                let tap = A::Vector::<S>::splat(simd, *tap);
                values = [values[1], values[2], values[3], at!(i, j + ROWS - 1)];
                for r in 0..ROWS {
                    let (mut value, [products, sum, squares]) = (values[r], &mut sums[r]);
                    if measure == MatchMeasure::CentredCorrelation {
                        value -= pivots[r];
                        *sum += value;
                    }
                    *products = match measure {
                        MatchMeasure::SquaredDistance => A::multiply_add::<S>(value - tap, value - tap, *products),
                        _ => A::multiply_add::<S>(value, tap, *products),
                    };
                    *squares = A::multiply_add::<S>(value, value, *squares);
                }
            }
        }
        for (i, sums) in sums.as_flattened().iter().enumerate() {
            sums.store_slice(&mut out[i * pitch + x..][..lanes]);
        }
    }
}

/// Scores again, directly and in `f64`, the outputs that a faster way could not vouch for.
pub struct Rescorer {
    direct: Direct<f64>,
    /// For each run along a tile, the scores of some rows, which come at the cost of one, and the first row's number.
    runs: Vec<(Option<usize>, [[f64; RUN]; ROWS])>,
}

impl Rescorer {
    /// For tiles up to that width.
    pub fn new(width: usize, window: Size, load: Load<f64>) -> Self {
        let runs = filled((None, [[0.0; RUN]; ROWS]), width.div_ceil(RUN));
        Self { direct: Direct::new(Size::new(RUN, ROWS), window, load), runs }
    }

    /// Replaces the doubtful scores of row `y`. It must be given each of a tile's rows in turn.
    pub fn mend<A: Real>(
        &mut self,
        terms: &MatchTerms,
        tile: &Tile<'_>,
        pattern: &Pattern<f64>,
        y: usize,
        scores: &mut [A],
        is_doubtful: impl Fn(A) -> bool + Copy,
    ) {
        let any = |scores: &[A]| dispatch!(tile.token, simd => scores.iter().fold(false, |any, score| any | is_doubtful(*score)));
        if y == 0 {
            self.runs.iter_mut().for_each(|(held, _)| *held = None);
        }
        if !any(scores) {
            return;
        }
        let top = y - y % ROWS;
        for (i, (scores, (held, better))) in scores.chunks_mut(RUN).zip(&mut self.runs).enumerate() {
            if any(scores) && held.replace(top) != Some(top) {
                let size = Size::new(scores.len(), ROWS.min(tile.size.height - top));
                self.direct.score(terms, tile, pattern, [i * RUN, top], size, &mut |y, scores| {
                    better[y - top][..scores.len()].copy_from_slice(scores);
                });
            }
            for (score, better) in scores.iter_mut().zip(better[y - top]).filter(|(score, _)| is_doubtful(**score)) {
                *score = better.cast();
            }
        }
    }
}
