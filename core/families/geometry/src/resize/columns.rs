//! Sums down the source's columns on the CPU.

use std::any::TypeId;
use std::ops::Range;

use bytemuck::cast_slice;
use fearless_simd::{Simd, SimdBase, SimdFloat, SimdNarrow, SimdWiden, f32x4};
use oxpp_base::simd::store::prefetch;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Real, Sample, lacks_fma};

use super::job::Job;
use super::lanes::BAND;

/// Vectors of column sums that stay in registers over their taps.
const BLOCK: usize = 4;
/// Taps whose rows are looked up together.
const GROUP: usize = 16;

type Native<S, T> = <<T as Sample>::Real as Real>::Native<S>;

/// Sums down the columns of these `scalars` for each of the output `rows`, into parts of `sums` that are `pitch` apart.
/// It asks for the next strip's.
pub fn sum_columns<T: Sample>(
    token: Token,
    job: &Job<'_>,
    rows: Range<usize>,
    scalars: Range<usize>,
    sums: &mut [T::Real],
    pitch: usize,
) {
    assert!(scalars.end <= job.source_row::<T>(0).len());
    dispatch!(token, simd => for (y, sums) in rows.zip(sums.chunks_mut(pitch)) {
        // SAFETY: the assertion keeps the sums' scalars within the source's rows.
        unsafe { sum_row::<_, T>(simd, job, y, scalars.start, &mut sums[..scalars.len()]) };
    });
}

/// # Safety
/// The source's rows must have a scalar for each sum, from `start` on.
#[inline(always)]
unsafe fn sum_row<S: Simd, T: Sample>(simd: S, job: &Job<'_>, y: usize, start: usize, sums: &mut [T::Real]) {
    let (span, weights, lanes, count) = (job.rows.spans[y], job.rows.weights(y), Native::<S, T>::LEN, sums.len());
    let row = |tap: usize| job.source_row::<T>(span.first + tap as isize).as_ptr().wrapping_add(start);
    // The rows that the output row above did not take will be new to the next strip too.
    let known = if y.is_multiple_of(BAND) { 0 } else { (job.rows.spans[y - 1].end() - span.first).max(0) as usize };
    // SSE2 has no fused multiply-add. With such weights every term and sum of bytes is exact in `f64`.
    let in_doubles = lacks_fma::<S>()
        && TypeId::of::<T>() == TypeId::of::<u8>()
        && weights.iter().all(|weight| *weight == 0.0 || weight.abs() >= 1.0 / (1 << 20) as f32)
        && weights.iter().map(|weight| weight.abs()).sum::<f32>() < 4.0;
    // SAFETY: each row has a scalar for each sum, and each step ends within the sums.
    unsafe {
        // A known length unrolls the loop.
        if let &[upper, lower] = weights
            && count >= BLOCK * lanes
        {
            let rows = [row(0), row(1)];
            add_blocks(simd, &rows, &[upper, lower], &rows[known.min(2)..], [true, in_doubles], sums);
            return;
        }
        if span.count == 0 {
            sums.fill(T::Real::NOTHING);
        }
        let mut rows = [std::ptr::null(); GROUP];
        for (first, weights) in (0..).step_by(GROUP).zip(weights.chunks(GROUP)) {
            (0..weights.len()).for_each(|tap| rows[tap] = row(first + tap));
            let (rows, how @ [fresh, _]) = (&rows[..weights.len()], [first == 0, in_doubles]);
            let mut x =
                add_blocks(simd, rows, weights, &rows[known.saturating_sub(first).min(rows.len())..], how, sums);
            while x + lanes <= count || (x < count && fresh && lanes <= count) {
                add_vectors::<S, T, 1>(simd, rows, weights, x.min(count - lanes), how, sums);
                x += lanes;
            }
            for (x, sum) in sums.iter_mut().enumerate().skip(x) {
                *sum = if fresh { T::Real::NOTHING } else { *sum };
                for (row, &weight) in rows.iter().zip(weights) {
                    *sum = sum.plus(weight, (*row.add(x)).load());
                }
            }
        }
    }
}

/// Adds weighted `rows` to whole blocks of the `sums`, unless those are `fresh`, and returns how far it got. It asks
/// for what follows the `new` rows.
///
/// # Safety
/// Each row must have a readable scalar for each sum.
#[inline(always)]
unsafe fn add_blocks<S: Simd, T: Sample>(
    simd: S,
    rows: &[*const T],
    weights: &[f32],
    new: &[*const T],
    how @ [fresh, _]: [bool; 2],
    sums: &mut [T::Real],
) -> usize {
    let (count, block, mut x) = (sums.len(), BLOCK * Native::<S, T>::LEN, 0);
    // Fresh sums come out the same when they are done twice, so their last block may overlap.
    let end = if fresh && block <= count { count } else { count - count % block };
    while x < end {
        // Few at a time, they arrive behind the arithmetic.
        new.iter().for_each(|row| prefetch(row.wrapping_add(count + x).cast(), block * size_of::<T>()));
        // SAFETY: the block ends within the sums, and so within each row.
        unsafe { add_vectors::<S, T, BLOCK>(simd, rows, weights, x.min(count - block), how, sums) };
        x += block;
    }
    x
}

/// The same for `N` vectors of sums, from scalar `x` on.
///
/// # Safety
/// As for [`add_blocks`].
#[inline(always)]
unsafe fn add_vectors<S: Simd, T: Sample, const N: usize>(
    simd: S,
    rows: &[*const T],
    weights: &[f32],
    x: usize,
    [fresh, in_doubles]: [bool; 2],
    sums: &mut [T::Real],
) {
    let lanes = Native::<S, T>::LEN;
    let (sums, mut totals) = (&mut sums[x..][..N * lanes], [Native::<S, T>::splat(simd, T::Real::NOTHING); N]);
    macro_rules! values {
        ($row:expr, $i:expr) => {
            Native::<S, T>::from_fn(
                simd,
                #[inline(always)]
                // SAFETY: the row has a scalar for each of these sums.
                |lane| unsafe { *$row.add(x + $i * lanes + lane) }.load(),
            )
        };
    }
    for i in 0..N {
        // Adding a product to nothing rounds as the product does.
        totals[i] = match fresh {
            true => Native::<S, T>::splat(simd, weights[0].into()) * values!(rows[0], i),
            false => Native::<S, T>::from_slice(simd, &sums[i * lanes..][..lanes]),
        };
    }
    for (&row, &weight) in rows[usize::from(fresh)..].iter().zip(&weights[usize::from(fresh)..]) {
        if in_doubles {
            for (i, total) in totals.iter_mut().enumerate() {
                *total = add_in_doubles(simd, weight, values!(row, i), *total);
            }
            continue;
        }
        let weight = Native::<S, T>::splat(simd, weight.into());
        for (i, total) in totals.iter_mut().enumerate() {
            *total = weight.mul_add_precise(values!(row, i), *total);
        }
    }
    for i in 0..N {
        totals[i].store_slice(&mut sums[i * lanes..][..lanes]);
    }
}

/// `weight * values + totals` for four `f32`, rounded once if it is exact in `f64`.
#[inline(always)]
fn add_in_doubles<S: Simd, V: SimdBase<S, Element: Real>>(simd: S, weight: f32, values: V, totals: V) -> V {
    let widen = |vector: V| f32x4::from_slice(simd, cast_slice(vector.as_slice())).widen();
    let (values, totals, weight) = (widen(values), widen(totals), f64::from(weight));
    V::from_slice(simd, cast_slice((values.0 * weight + totals.0).narrow(values.1 * weight + totals.1).as_slice()))
}
