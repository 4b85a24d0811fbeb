//! Resizes of bytes with at most two taps along each axis. Each vector of outputs comes straight from two source rows.

use std::ops::Range;

use fearless_simd::{Bytes, Simd, SimdBase, SimdCvtFloat, SimdCvtTruncate};
use oxpp_base::simd::blockwise::dot;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::picks::Picker;
use oxpp_base::simd::store::prefetch;
use oxpp_base::with_piece;
use oxpp_loops::sample::{byte_sums, times_plus};

use super::axis::TapTable;
use super::job::Job;
use super::pairs::{TapPairs, in_pairs, store_bytes, vector_at};
use crate::output::Output;
use crate::resize_as::OPENCV_PRECISION as PRECISION;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    /// An output is its first tap.
    Copies,
    /// Down the columns and then along the row, in `f32`.
    Floats,
    /// In OpenCV's fixed point, to which the weights have been rounded.
    Fixed,
}

pub struct Direct {
    columns: TapPairs,
    arithmetic: Arithmetic,
}

#[inline(always)]
fn two(weights: &[f32]) -> [f32; 2] {
    [0, 1].map(|tap| weights.get(tap).copied().unwrap_or(0.0))
}

impl Direct {
    /// Whether it takes an axis with these taps.
    pub fn suits(table: &TapTable) -> bool {
        table.taps <= 2 && table.windows_from(0).all(|(_, weights)| weights.iter().all(|weight| *weight >= 0.0))
    }

    /// For a source of `width` pixels.
    pub fn new(columns: &TapTable, width: usize, channels: usize, arithmetic: Arithmetic) -> Self {
        let columns = match arithmetic {
            Arithmetic::Copies => TapPairs::new(columns, width, channels, 0, two),
            Arithmetic::Floats => TapPairs::new(columns, width, channels, 2, two),
            Arithmetic::Fixed => TapPairs::new(columns, width, channels, 1, in_pairs::<1>),
        };
        Self { columns, arithmetic }
    }

    /// Bytes in each load of a source row.
    pub fn piece(&self) -> usize {
        self.columns.picks.piece
    }

    /// # Safety
    /// The job must be of bytes and of these columns, with rows that it suits. The band must be this thread's.
    pub unsafe fn band(&self, output: &mut Output, job: &Job<'_>, band: Range<usize>) {
        /// # Safety
        /// As for the caller.
        #[inline(always)]
        unsafe fn at_level<S: Simd>(simd: S, plan: &Direct, output: &mut Output, job: &Job<'_>, band: Range<usize>) {
            let picks = &plan.columns.picks;
            // SAFETY: the caller's promises are passed on.
            with_piece!(S, picks, PIECE => unsafe {
                plan.rows(simd, picks.picker::<S, PIECE>(simd), output, job, band)
            });
        }
        // SAFETY: the caller's promises are passed on, at the level of the picks.
        dispatch!(self.columns.token, simd => unsafe { at_level(simd, self, output, job, band) });
    }

    /// # Safety
    /// As for [`band`](Self::band), with the plan's own picker.
    #[inline(always)]
    unsafe fn rows<S: Simd, const PIECE: usize>(
        &self,
        simd: S,
        picker: Picker<'_, S, PIECE>,
        output: &mut Output,
        job: &Job<'_>,
        band: Range<usize>,
    ) {
        let (count, floats, shorts) =
            (self.columns.outputs, self.columns.weights.values(), self.columns.weights.values());
        for y in band {
            let (span, to) = (job.rows.spans[y], output.start(job.dst.row(y), count));
            let [above, below] = [span.first, span.end() - 1].map(|y| job.source_row::<u8>(y).as_ptr());
            let (weights, ahead) = (job.rows.weights(y), job.ahead_of(y));
            // SAFETY: each vector is one of the row's, the source rows have the planned width, and `to` has room for a
            // row.
            unsafe {
                match self.arithmetic {
                    Arithmetic::Copies => store_bytes(
                        simd,
                        0..count,
                        to,
                        #[inline(always)]
                        |vector| S::i32s::from_bytes(picker.pick(vector, above)) & 0xff,
                    ),
                    Arithmetic::Floats => store_bytes(
                        simd,
                        0..count,
                        to,
                        #[inline(always)]
                        |vector| {
                            prefetch(ahead.wrapping_add(picker.start(vector)), 1);
                            let taps = [picker.pick(vector, above), picker.pick(vector, below)];
                            let across = [vector_at(simd, floats, 2 * vector), vector_at(simd, floats, 2 * vector + 1)];
                            in_floats(simd, taps, across, two(weights))
                        },
                    ),
                    Arithmetic::Fixed => {
                        let lower = i32::from(in_pairs::<1>(weights)[0][1]);
                        store_bytes(
                            simd,
                            0..count,
                            to,
                            #[inline(always)]
                            |vector| {
                                prefetch(ahead.wrapping_add(picker.start(vector)), 1);
                                let taps = [picker.pick(vector, above), picker.pick(vector, below)];
                                in_fixed_point(simd, taps, vector_at(simd, shorts, vector), lower)
                            },
                        )
                    }
                }
                output.finish(job.dst.row(y), count);
            }
        }
    }
}

/// Nothing is negative or infinite, so a tap whose weight is zero changes nothing.
#[inline(always)]
fn in_floats<S: Simd>(simd: S, [above, below]: [S::u8s; 2], across: [S::f32s; 2], down: [f32; 2]) -> S::i32s {
    let (above, below) = (S::i32s::from_bytes(above), S::i32s::from_bytes(below));
    let (upper, lower) = (S::f32s::splat(simd, down[0]), S::f32s::splat(simd, down[1]));
    let [sums] = byte_sums::<S, 1>(
        #[inline(always)]
        |fused| {
            let left = times_plus::<S>(
                fused,
                lower,
                S::f32s::float_from(below & 0xff),
                upper * S::f32s::float_from(above & 0xff),
            );
            let right = times_plus::<S>(
                fused,
                lower,
                S::f32s::float_from(below >> 16),
                upper * S::f32s::float_from(above >> 16),
            );
            [times_plus::<S>(fused, across[1], right, across[0] * left)]
        },
    );
    S::i32s::truncate_from(sums + 0.5)
}

/// The two rows' weights add up to one, so the `lower` one is enough.
#[inline(always)]
fn in_fixed_point<S: Simd>(simd: S, [above, below]: [S::u8s; 2], across: S::i16s, lower: i32) -> S::i32s {
    let (above, below) = (dot(simd, above, across), dot(simd, below, across));
    // What the first shift drops cannot carry into the result.
    (above + (1 << (PRECISION - 1)) + (((below - above) * lower) >> PRECISION)) >> PRECISION
}
