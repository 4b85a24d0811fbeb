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
use crate::resize::pairs::{TapPairs, in_pairs, store_bytes, vector_at};

const MOST_TAPS: usize = 8;
/// What a strip's shuffles, weights and sums may take of the first cache.
const STRIP_BYTES: usize = 28 << 10;
/// Output rows that are finished before the next strip's.
const STRIP_ROWS: usize = 64;

/// Rounds an output's weights. Their sum stays one, so that a flat image stays flat.
pub fn quantise(weights: &mut [f32]) {
    const ONE: f32 = (1 << PRECISION) as f32;
    let (mut exact, mut given) = (0.0, 0);
    for weight in weights {
        exact += *weight * ONE;
        // The offset makes the cast, which truncates, round negative sums too.
        let whole = (exact + 4096.5) as i16 - 4096;
        (*weight, given) = (f32::from(whole - given) / ONE, whole);
    }
}

/// Everything about a resize but its images and its rows' taps.
pub struct PickedPlan {
    columns: TapPairs,
    /// Output scalars across a strip.
    strip: usize,
}

impl PickedPlan {
    /// For quantised columns of a source of `width` pixels, and output rows that have this many `taps`.
    pub fn new(columns: &TapTable, taps: usize, width: usize, channels: usize) -> Self {
        let columns = TapPairs::new(columns, width, channels, columns.taps.div_ceil(2), in_pairs::<{ MOST_TAPS / 2 }>);
        let strips = (columns.outputs * 4 * (2 * columns.pairs + taps + 2)).div_ceil(STRIP_BYTES);
        Self { strip: columns.outputs.div_ceil(strips).next_multiple_of(CACHE_LINE), columns }
    }

    /// # Safety
    /// `src` must be readable, and of the plan's width. `dst` must be writable, with a row for each of `rows`.
    pub unsafe fn run(&self, output: &mut Output, ring: &mut Buffer, [src, dst]: [Plane; 2], rows: &TapTable) {
        // Source rows are summed two at a time, so the ring may be a row ahead.
        let (outputs, pitch, slots) =
            (self.columns.outputs, self.strip + CACHE_LINE / 4, rows.taps.next_multiple_of(2) + 2);
        let ring = ring.first::<i32>(slots * pitch);
        let source_row = |y: isize| src.row(y.clamp(0, src.height as isize - 1) as usize).cast_const();
        let height = if self.strip < outputs { STRIP_ROWS } else { dst.height };
        for top in (0..dst.height).step_by(height) {
            for strip in (0..outputs).step_by(self.strip).map(|x| x..outputs.min(x + self.strip)) {
                // The next source row, and its place in the ring.
                let (mut end, mut slot) = (isize::MIN, 0);
                for y in top..dst.height.min(top + height) {
                    let (span, to) = (rows.spans[y], dst.row(y).wrapping_add(strip.start));
                    end = end.max(span.first);
                    while end < span.end() {
                        let rows = [0, 1, 4, 5].map(|later| source_row(end + later));
                        // SAFETY: the rows are clamped into the source, which is readable.
                        unsafe { self.across(rows, strip.clone(), &mut ring[slot * pitch..][..2 * pitch]) };
                        (end, slot) = (end + 2, if slot + 2 < slots { slot + 2 } else { 0 });
                    }
                    let first = slot + slots - (end - span.first) as usize;
                    let sums =
                        |tap: usize| &ring[(first + tap).min((first + tap).wrapping_sub(slots)) * pitch..][..pitch];
                    let (weights, results) = (rows.weights(y), output.start(to, strip.len()));
                    // SAFETY: the strip lies within a row of the destination, which is writable.
                    unsafe {
                        match span.count {
                            ..=2 => self.down::<2>([sums(0), sums(span.count - 1)], weights, strip.len(), results),
                            4 => self.down::<4>(std::array::from_fn(sums), weights, strip.len(), results),
                            _ => self.down::<MOST_TAPS>(std::array::from_fn(sums), weights, strip.len(), results),
                        }
                        output.finish(to, strip.len());
                    }
                }
            }
        }
    }

    /// Sums a strip of the first two `rows` into the halves of `sums`, and asks for the others'.
    ///
    /// # Safety
    /// Those two must be readable, and of the plan's width.
    unsafe fn across(&self, rows: [*const u8; 4], strip: Range<usize>, sums: &mut [i32]) {
        /// # Safety
        /// As for the caller.
        #[inline(always)]
        unsafe fn at_level<S: Simd>(
            simd: S,
            plan: &TapPairs,
            rows: [*const u8; 4],
            strip: Range<usize>,
            sums: &mut [i32],
        ) {
            let (lanes, weights) = (S::i32s::LEN, plan.weights.values());
            let (first, sums) = (strip.start / lanes, sums.split_at_mut(sums.len() / 2));
            let sums = [&mut sums.0[..strip.len().next_multiple_of(lanes)], sums.1];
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
            let weights: [i16; MOST_TAPS] =
                bytemuck::cast(in_pairs::<{ MOST_TAPS / 2 }>(&weights[..weights.len().min(TAPS)]));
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

/// Makes the sums of two rows' vectors from `first` on.
///
/// # Safety
/// The picker and the weights must have `PAIRS` for each of them, and the first two rows be the picker's.
#[inline(always)]
unsafe fn sum_pairs<S: Simd, const PIECE: usize, const PAIRS: usize>(
    simd: S,
    picker: Picker<'_, S, PIECE>,
    weights: &[i16],
    rows: [*const u8; 4],
    first: usize,
    [upper, lower]: [&mut [i32]; 2],
) {
    let lanes = S::i32s::LEN;
    for (vector, (upper, lower)) in (first..).zip(upper.chunks_exact_mut(lanes).zip(lower.chunks_exact_mut(lanes))) {
        let mut totals = [S::i32s::splat(simd, 0); 2];
        // SAFETY: each pair is one of the picker's and has weights, and the rows are readable.
        unsafe {
            for row in 0..2 {
                prefetch(rows[2 + row].wrapping_add(picker.start(vector * PAIRS)), 1);
                for entry in (0..PAIRS).map(|pair| vector * PAIRS + pair) {
                    totals[row] += dot(simd, picker.pick(entry, rows[row]), vector_at(simd, weights, entry));
                }
            }
        }
        totals[0].store_slice(upper);
        totals[1].store_slice(lower);
    }
}
