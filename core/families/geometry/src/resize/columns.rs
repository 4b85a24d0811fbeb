//! Sums down the source's columns on the CPU.

use fearless_simd::{Simd, SimdBase, SimdFloat};
use oxpp_base::simd::store::{CACHE_LINE, prefetch};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Real, Sample};

use super::job::Job;
use super::lanes::BAND;

/// Cache lines of column sums that stay in registers over their taps.
const BLOCK: usize = 4;

/// Sums down the columns of scalars from `start` on, for output row `y`.
/// With `look_ahead`, it asks for the next strip's.
pub fn sum_columns<T: Sample>(
    token: Token,
    job: &Job<'_>,
    y: usize,
    start: usize,
    look_ahead: bool,
    sums: &mut [T::Real],
) {
    /// Taps whose rows are looked up together.
    const GROUP: usize = 8;

    let (span, count) = (job.rows.spans[y], sums.len());
    if span.count == 0 {
        sums.fill(T::Real::NOTHING);
    }
    for (tap, weights) in (span.first..).step_by(GROUP).zip(job.rows.weights(y).chunks(GROUP)) {
        let mut rows = [&[] as &[T]; GROUP];
        for (y, row) in (tap..).zip(&mut rows[..weights.len()]) {
            *row = &job.source_row(y)[start..][..count];
        }
        // The rows that the output row above did not take will be new to the next strip too.
        let known = if y.is_multiple_of(BAND) { tap } else { job.rows.spans[y - 1].end().max(tap) };
        let new = if look_ahead { ((known - tap) as usize).min(weights.len()) } else { weights.len() };
        let fresh = tap == span.first;
        dispatch!(token, simd => {
            let (rows, sums) = (&rows[..weights.len()], &mut *sums);
            let lanes = CACHE_LINE / size_of::<T::Real>();
            let (blocks, lines) = (count / (BLOCK * lanes) * BLOCK, count / lanes);
            for first in (0..blocks).step_by(BLOCK) {
                prefetch_next(&rows[new..], first * lanes, BLOCK * lanes);
                add_rows::<_, T, BLOCK>(simd, rows, weights, first * lanes, fresh, sums);
            }
            prefetch_next(&rows[new..], blocks * lanes, BLOCK * lanes);
            for first in blocks..lines {
                add_rows::<_, T, 1>(simd, rows, weights, first * lanes, fresh, sums);
            }
            // Fresh sums come out the same when they are done twice.
            if fresh && lines > 0 {
                return add_rows::<_, T, 1>(simd, rows, weights, count - lanes, true, sums);
            }
            for x in lines * lanes..count {
                sums[x] = if fresh { T::Real::NOTHING } else { sums[x] };
                for (row, &weight) in rows.iter().zip(weights) {
                    sums[x] = sums[x].plus(weight, row[x].load());
                }
            }
        });
    }
}

/// Asks for `count` scalars that are `x` past each row's end. Few at a time, they arrive behind the arithmetic.
#[inline(always)]
fn prefetch_next<T>(rows: &[&[T]], x: usize, count: usize) {
    for row in rows {
        prefetch(row.as_ptr_range().end.wrapping_add(x).cast(), count * size_of::<T>());
    }
}

/// Adds to `N` cache lines of sums, from scalar `x` on.
#[inline(always)]
fn add_rows<S: Simd, T: Sample, const N: usize>(
    simd: S,
    rows: &[&[T]],
    weights: &[f32],
    x: usize,
    fresh: bool,
    sums: &mut [T::Real],
) {
    type Line<S, T> = <<T as Sample>::Real as Real>::Line<S>;
    let lanes = Line::<S, T>::LEN;
    let (sums, mut totals) = (&mut sums[x..][..N * lanes], [Line::<S, T>::splat(simd, T::Real::NOTHING); N]);
    for i in (0..N).filter(|_| !fresh) {
        totals[i] = Line::<S, T>::from_slice(simd, &sums[i * lanes..][..lanes]);
    }
    for (row, &weight) in rows.iter().zip(weights) {
        let (scalars, weight) = (&row[x..][..N * lanes], Line::<S, T>::splat(simd, weight.into()));
        for i in 0..N {
            let values = Line::<S, T>::from_fn(
                simd,
                #[inline(always)]
                |lane| scalars[i * lanes + lane].load(),
            );
            totals[i] = weight.mul_add_precise(values, totals[i]);
        }
    }
    for i in 0..N {
        totals[i].store_slice(&mut sums[i * lanes..][..lanes]);
    }
}
