//! Halves and quarters of an image of bytes. The mean of 4 or 16 bytes is exact in floats and in OpenCV's fixed point,
//! so sums of integers give the same result.

use std::ops::Range;
use std::slice;

use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::simd::blockwise::{BLOCK, dot_bytes, dot_shorts};
use oxpp_base::simd::reorder::{by_channel, load_threes};
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::channel_slot;

use super::axis::TapTable;
use super::job::Job;
use crate::output::Output;

pub struct Squares {
    side: usize,
    channels: usize,
    /// The source's first pixel that counts.
    first: usize,
}

impl Squares {
    /// `None` unless each output is the mean of a square within a source of this `size`, next to its neighbour's.
    /// Two channels have no such method.
    pub fn of([columns, rows]: [&TapTable; 2], size: [usize; 2], channels: usize) -> Option<Self> {
        let side = Some(columns.spans[0].count).filter(|side| matches!(side, 2 | 4) && channels != 2)?;
        let tiles = |table: &TapTable, size: usize| {
            let (first, count) = (table.spans[0].first, table.spans.len());
            let is_mean = |i: usize| table.weights(i) == &[1.0 / side as f32; 4][..side];
            first >= 0
                && first as usize + count * side <= size
                && (0..count).all(|i| table.spans[i].first == first + (i * side) as isize && is_mean(i))
        };
        (columns.spans.len() * side * channels >= CACHE_LINE && tiles(columns, size[0]) && tiles(rows, size[1]))
            .then(|| Self { side, channels, first: columns.spans[0].first as usize })
    }

    /// # Safety
    /// The job must be of bytes and of these squares, and the band this thread's.
    pub unsafe fn band(&self, output: &mut Output, job: &Job<'_>, band: Range<usize>) {
        let means = [[means::<2, 1>, means::<2, 3>, means::<2, 4>], [means::<4, 1>, means::<4, 3>, means::<4, 4>]];
        let means = means[self.side / 4][channel_slot(self.channels as u32)];
        // SAFETY: the function is for these squares, and the band is this thread's.
        unsafe { means(output.token, self.first * self.channels, output, job, band) }
    }
}

/// # Safety
/// As for [`Squares::band`], with squares that start `first` bytes into a row.
unsafe fn means<const SIDE: usize, const C: usize>(
    token: Token,
    first: usize,
    output: &mut Output,
    job: &Job<'_>,
    band: Range<usize>,
) {
    let (src, dst) = (job.src(), job.dst);
    dispatch!(token, simd => for y in band {
        let (from, step) = (src.row(job.rows.spans[y].first as usize).wrapping_add(first), src.step);
        // SAFETY: the squares lie within the source and are a vector wide together. The row is this thread's.
        unsafe {
            row_of_means::<_, SIDE, C>(simd, from, step, output.start(dst.row(y), dst.row_bytes), dst.row_bytes);
            output.finish(dst.row(y), dst.row_bytes);
        }
    });
}

/// # Safety
/// `count` bytes must be writable at `to`. Their squares must be readable, and at least a vector wide together.
#[inline(always)]
unsafe fn row_of_means<S: Simd, const SIDE: usize, const C: usize>(
    simd: S,
    from: *const u8,
    step: isize,
    to: *mut u8,
    count: usize,
) {
    let per_block = if C == 3 { 12 } else { BLOCK } / SIDE;
    let each = S::u8s::LEN / BLOCK * per_block;
    // In a block, each channel's means lie together.
    let order = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| {
            let (block, scalar) = (i % each / per_block, i % per_block);
            (block * BLOCK + scalar % C * 4 + scalar / C * SIDE) as u8
        },
    );
    // The second vector steps back to where loads do not straddle lines, if pixels allow.
    let skew = from.addr() % S::u8s::LEN;
    let (mut x, mut back) = (0, if C != 3 && skew.is_multiple_of(SIDE * C) { skew / SIDE } else { 0 });
    loop {
        let mut sums = S::i16s::splat(simd, 0);
        for row in 0..SIDE as isize {
            let from = from.wrapping_offset(row * step).wrapping_add(x * SIDE);
            // SAFETY: these are the squares of `each` results, which end within the row.
            let pixels = unsafe {
                match C {
                    3 => load_threes(simd, from),
                    _ => S::u8s::from_slice(simd, slice::from_raw_parts(from, S::u8s::LEN)),
                }
            };
            sums += dot_bytes(simd, by_channel::<S, C>(simd, pixels), [1, 1]);
        }
        let means = match SIDE {
            2 => ((sums + 2) >> 2).to_bytes(),
            _ => ((dot_shorts(simd, sums, S::i16s::splat(simd, 1)) + 8) >> 4).to_bytes(),
        };
        // SAFETY: they end within the `count` bytes.
        unsafe { to.add(x).copy_from_nonoverlapping(means.swizzle_dyn(order).as_slice().as_ptr(), each) };
        if x + each == count {
            return;
        }
        (x, back) = ((x + each - back).min(count - each), 0);
    }
}
