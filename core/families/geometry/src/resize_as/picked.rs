//! OpenCV's resizes of 8-bit images in fixed point, where several output rows take each source row. The pass along the
//! rows comes first and picks its taps out by byte shuffles, into a ring of sums.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::dot;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::picks::Picker;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, prefetch};
use oxpp_base::{Plane, with_piece};

use super::params::OPENCV_PRECISION as PRECISION;
use crate::output::Output;
use crate::resize::axis::TapTable;
use crate::resize::pairs::{TapPairs, store_bytes, vector_at};

const MOST_TAPS: usize = 8;
/// What a strip's shuffles, weights and sums may take of the first cache.
const STRIP_BYTES: usize = 28 << 10;
/// Output rows that are finished before the next strip's.
const STRIP_ROWS: usize = 64;

/// Each pair of taps' weights. The sum stays one, so that a flat image stays flat.
#[inline(always)]
pub fn quantise_for_opencv(weights: &[f32]) -> [[i16; 2]; MOST_TAPS / 2] {
    let (mut whole, mut exact, mut given) = ([0; MOST_TAPS], 0.0, 0);
    for (whole, weight) in whole.iter_mut().zip(weights) {
        exact += weight * (1 << PRECISION) as f32;
        // The offset makes the cast, which truncates, round negative sums too.
        *whole = ((exact + 4096.5) as i16 - 4096) - given;
        given += *whole;
    }
    bytemuck::cast(whole)
}

/// Everything about a resize but its images and its rows' taps.
pub struct PickedPlan {
    columns: TapPairs,
    /// Output scalars across a strip.
    strip: usize,
}

impl PickedPlan {
    /// For a source of `width` pixels, and output rows that have this many `taps`.
    pub fn new(columns: &TapTable, taps: usize, width: usize, channels: usize) -> Self {
        let columns = TapPairs::new(columns, width, channels, columns.taps.div_ceil(2), quantise_for_opencv);
        let strips = (columns.outputs * 4 * (2 * columns.pairs + taps)).div_ceil(STRIP_BYTES);
        Self { strip: columns.outputs.div_ceil(strips).next_multiple_of(CACHE_LINE), columns }
    }

    /// # Safety
    /// `src` must be readable, and of the plan's width. `dst` must be writable, with a row for each of `rows`.
    pub unsafe fn run(&self, output: &mut Output, ring: &mut Buffer, [src, dst]: [Plane; 2], rows: &TapTable) {
        assert!(rows.taps.is_power_of_two());
        let (outputs, pitch) = (self.columns.outputs, self.strip + CACHE_LINE / 4);
        let (ring, place) =
            (ring.first::<i32>(rows.taps * pitch), |tap: isize| (tap as usize & (rows.taps - 1)) * pitch);
        let source_row = |y: isize| src.row(y.clamp(0, src.height as isize - 1) as usize).cast_const();
        let height = if self.strip < outputs { STRIP_ROWS } else { dst.height };
        for top in (0..dst.height).step_by(height) {
            for strip in (0..outputs).step_by(self.strip).map(|x| x..outputs.min(x + self.strip)) {
                let mut end = isize::MIN;
                for y in top..dst.height.min(top + height) {
                    let (span, to) = (rows.spans[y], dst.row(y).wrapping_add(strip.start));
                    for tap in end.max(span.first)..span.end() {
                        let (rows, sums) = ([source_row(tap), source_row(tap + 4)], &mut ring[place(tap)..][..pitch]);
                        // SAFETY: the row is clamped into the source, which is readable.
                        unsafe { self.across(rows, strip.clone(), sums) };
                    }
                    end = end.max(span.end());
                    let sums = |tap: usize| &ring[place(span.first + tap as isize)..][..pitch];
                    let (weights, results) = (rows.weights(y), output.start(to, strip.len()));
                    // SAFETY: the strip lies within a row of the destination, which is writable.
                    unsafe {
                        match span.count {
                            ..=2 => self.down::<2>(std::array::from_fn(sums), weights, strip.len(), results),
                            4 => self.down::<4>(std::array::from_fn(sums), weights, strip.len(), results),
                            _ => self.down::<MOST_TAPS>(std::array::from_fn(sums), weights, strip.len(), results),
                        }
                        output.finish(to, strip.len());
                    }
                }
            }
        }
    }

    /// Sums a strip of the first of `rows`, and asks for the second's.
    ///
    /// # Safety
    /// The first must be readable, and of the plan's width.
    unsafe fn across(&self, rows: [*const u8; 2], strip: Range<usize>, sums: &mut [i32]) {
        /// # Safety
        /// As for the caller.
        #[inline(always)]
        unsafe fn at_level<S: Simd>(
            simd: S,
            plan: &TapPairs,
            rows: [*const u8; 2],
            strip: Range<usize>,
            sums: &mut [i32],
        ) {
            let (lanes, weights) = (S::i32s::LEN, plan.weights.values());
            let (first, sums) = (strip.start / lanes, &mut sums[..strip.len().next_multiple_of(lanes)]);
            // SAFETY: the strip's vectors are among the plan's, and the row has its width.
            with_piece!(S, plan.picks, PIECE => unsafe {
                let picker = plan.picks.picker::<S, PIECE>(simd);
                match plan.pairs {
                    1 => sum_pairs::<S, PIECE, 1>(simd, picker, weights, rows, first, sums),
                    2 => sum_pairs::<S, PIECE, 2>(simd, picker, weights, rows, first, sums),
                    _ => sum_pairs::<S, PIECE, { MOST_TAPS / 2 }>(simd, picker, weights, rows, first, sums),
                }
            });
        }
        // SAFETY: the row has the plan's width, and this is the plan's level.
        dispatch!(self.columns.token, simd => unsafe { at_level(simd, &self.columns, rows, strip, sums) });
    }

    /// # Safety
    /// `count` bytes must be writable at `to`.
    unsafe fn down<const TAPS: usize>(&self, rows: [&[i32]; TAPS], weights: &[f32], count: usize, to: *mut u8) {
        /// # Safety
        /// As for the caller.
        #[inline(always)]
        unsafe fn at_level<S: Simd, const TAPS: usize>(
            simd: S,
            rows: [&[i32]; TAPS],
            weights: &[f32],
            count: usize,
            to: *mut u8,
        ) {
            assert!(rows.iter().all(|row| row.len() >= count.next_multiple_of(S::i32s::LEN)));
            let weights: [i16; MOST_TAPS] = bytemuck::cast(quantise_for_opencv(weights));
            // SAFETY: the bytes are writable, and each row has their vectors.
            unsafe {
                store_bytes(
                    simd,
                    0..count,
                    to,
                    #[inline(always)]
                    |vector| {
                        let mut sum = S::i32s::splat(simd, 1 << (2 * PRECISION - 1));
                        for tap in 0..TAPS {
                            sum += vector_at::<S, S::i32s>(simd, rows[tap], vector) * i32::from(weights[tap]);
                        }
                        sum >> (2 * PRECISION)
                    },
                )
            }
        }
        // SAFETY: the bytes are writable.
        dispatch!(self.columns.token, simd => unsafe { at_level(simd, rows, weights, count, to) });
    }
}

/// Makes the `sums` of a row's vectors from `first` on.
///
/// # Safety
/// The picker and the weights must have `PAIRS` for each of them, and the first of the rows be the picker's.
#[inline(always)]
unsafe fn sum_pairs<S: Simd, const PIECE: usize, const PAIRS: usize>(
    simd: S,
    picker: Picker<'_, S, PIECE>,
    weights: &[i16],
    [row, ahead]: [*const u8; 2],
    first: usize,
    sums: &mut [i32],
) {
    for (vector, sums) in (first..).zip(sums.chunks_exact_mut(S::i32s::LEN)) {
        let mut total = S::i32s::splat(simd, 0);
        // SAFETY: each pair is one of the picker's and has weights, and the row is readable.
        unsafe {
            prefetch(ahead.wrapping_add(picker.start(vector * PAIRS)), 1);
            for pair in 0..PAIRS {
                let entry = vector * PAIRS + pair;
                total += dot(simd, picker.pick(entry, row), vector_at(simd, weights, entry));
            }
        }
        total.store_slice(sums);
    }
}
