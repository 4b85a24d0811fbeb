//! OpenCV's interpolating resizes of 8-bit images, in fixed point. Few source pixels count, so the pass along
//! the rows comes first and picks them out by byte shuffles.

use std::ops::Range;
use std::slice;

use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::Plane;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::blockwise::{BLOCK, dot, from_blocks};
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::simd::{Token, dispatch};

use super::bytes::GROUP;
use super::params::OPENCV_PRECISION as PRECISION;
use crate::resize::axis::TapTable;

const MOST_TAPS: usize = 8;
/// Output scalars whose taps one shuffle picks from a block of bytes.
const QUAD: usize = BLOCK / 4;
/// Output scalars in the widest vector.
const RUN: usize = GROUP / 4;
/// Both SSSE3 and NEON give zero for it.
const ELSEWHERE: u8 = 0x80;

/// The sum stays one, so that a flat image stays flat.
fn quantise(weights: &[f32]) -> [i16; MOST_TAPS] {
    let (mut whole, mut exact, mut given) = ([0; MOST_TAPS], 0.0, 0);
    for (whole, weight) in whole.iter_mut().zip(weights) {
        exact += weight * (1 << PRECISION) as f32;
        // The offset makes the cast, which truncates, round negative sums too.
        *whole = ((exact + 4096.5) as i16 - 4096) - given;
        given += *whole;
    }
    whole
}

/// Everything about a resize but its images and its rows' taps. Its lists have an entry for each output scalar.
pub struct PickedPlan {
    channels: usize,
    row_bytes: usize,
    outputs: usize,
    /// Where the first tap is in a source row, in bytes.
    firsts: Vec<i32>,
    /// A list for each pair of taps.
    weights: Vec<Vec<[i16; 2]>>,
    /// The outputs whose taps all lie within the row.
    inner: Range<usize>,
    /// The runs whose blocks lie within the row.
    shuffled: Range<usize>,
    blocks: Blocks,
}

/// Each quad takes its taps from one block. Where they are far apart, that is loaded in two or four pieces.
#[derive(Default)]
struct Blocks {
    pieces: usize,
    /// Where each piece is in a source row.
    bases: Vec<u32>,
    /// Each output's shuffle.
    indices: Vec<[u8; 4]>,
}

impl Blocks {
    /// `None` if a quad needs more pieces.
    fn new(firsts: &[i32], channels: usize, pieces: usize) -> Option<Self> {
        let (mut bases, mut indices) = (Vec::new(), memory::with_capacity(firsts.len()));
        for quad in firsts.as_chunks::<QUAD>().0 {
            let (start, length) = (bases.len(), BLOCK / pieces);
            for (i, &first) in quad.iter().enumerate() {
                let fits =
                    |base: &u32| (first as u32).checked_sub(*base).is_some_and(|at| at as usize + channels < length);
                if !bases[start..].last().is_some_and(fits) {
                    memory::push(&mut bases, *quad[i..].iter().min()? as u32);
                }
                let (piece, base) = (bases.len() - 1 - start, bases.last().filter(|base| fits(base))?);
                let at = (piece * length) as u8 + (first as u32 - base) as u8;
                indices.push([at, ELSEWHERE, at + channels as u8, ELSEWHERE]);
            }
            memory::reserve(&mut bases, pieces);
            (bases.len() <= start + pieces).then(|| bases.resize(start + pieces, 0))?;
        }
        Some(Self { pieces, bases, indices })
    }
}

impl PickedPlan {
    /// For a source of `width` pixels.
    pub fn new(columns: &TapTable, width: usize, channels: usize) -> Self {
        let (outputs, pairs) = (columns.spans.len() * channels, columns.taps.div_ceil(2));
        let (mut firsts, mut weights) =
            (memory::with_capacity(outputs), (0..pairs).map(|_| memory::with_capacity(outputs)).gather());
        for (span, exact) in columns.windows_from(0) {
            firsts.extend((0..channels).map(|channel| (span.first * channels as isize) as i32 + channel as i32));
            for (list, pair) in weights.iter_mut().zip(quantise(exact).as_chunks::<2>().0) {
                list.extend(std::iter::repeat_n(*pair, channels));
            }
        }
        let ends_by = |first: i32, bytes: usize| i64::from(first) + bytes as i64 <= (width * channels) as i64;
        let leading = |test: &dyn Fn(i32) -> bool| firsts.iter().take_while(|first| test(**first)).count();
        let start = firsts.iter().rposition(|&first| first < 0).map_or(0, |last| last + 1);
        let inner = start..leading(&|first| ends_by(first, (2 * pairs - 1) * channels + 1)).max(start);

        let (start, end) =
            (start.next_multiple_of(RUN), leading(&|first| ends_by(first, (2 * pairs - 2) * channels + BLOCK)));
        let runs = if start + RUN <= end { start..end - (end - start) % RUN } else { inner.start..inner.start };
        let planned = [1, 2, 4].into_iter().find_map(|pieces| Blocks::new(&firsts[runs.clone()], channels, pieces));
        let (shuffled, blocks) = planned.map_or((inner.start..inner.start, Blocks::default()), |blocks| (runs, blocks));
        Self { channels, row_bytes: width * channels, outputs, firsts, weights, inner, shuffled, blocks }
    }

    /// # Safety
    /// `src` must be readable, and of the plan's width. `dst` must be writable, with a row for each of `rows`.
    pub unsafe fn run(
        &self,
        token: Token,
        store: Store,
        [ring, results]: &mut [Buffer; 2],
        [src, dst]: [Plane; 2],
        rows: &TapTable,
    ) {
        let (pitch, taps) = (self.outputs.next_multiple_of(RUN) + RUN, rows.taps);
        let (ring, results, mut end) = (ring.first::<i32>(taps * pitch), results.first::<u8>(self.outputs), isize::MIN);
        let place = |tap: isize| tap.rem_euclid(taps as isize) as usize * pitch;
        for (y, span) in rows.spans.iter().enumerate() {
            for tap in end.max(span.first)..span.end() {
                let row = src.row(tap.clamp(0, src.height as isize - 1) as usize);
                // SAFETY: the row is clamped into the source, which is readable.
                self.across(
                    token,
                    unsafe { slice::from_raw_parts(row, src.row_bytes) },
                    &mut ring[place(tap)..][..self.outputs],
                );
            }
            end = end.max(span.end());
            let (weights, sums) = (quantise(rows.weights(y)), |tap: usize| &ring[place(span.first + tap as isize)..]);
            match span.count {
                1 => down::<1>(token, std::array::from_fn(sums), weights, results),
                2 => down::<2>(token, std::array::from_fn(sums), weights, results),
                4 => down::<4>(token, std::array::from_fn(sums), weights, results),
                _ => down::<MOST_TAPS>(token, std::array::from_fn(sums), weights, results),
            }
            // SAFETY: the destination is writable, and has a row of the plan's outputs for each span.
            store.write(token, results, unsafe { slice::from_raw_parts_mut(dst.row(y), self.outputs) });
        }
    }

    fn across(&self, token: Token, row: &[u8], sums: &mut [i32]) {
        match self.weights.len() {
            1 => self.across_by::<1>(token, row, sums),
            2 => self.across_by::<2>(token, row, sums),
            _ => self.across_by::<{ MOST_TAPS / 2 }>(token, row, sums),
        }
    }

    fn across_by<const PAIRS: usize>(&self, token: Token, row: &[u8], sums: &mut [i32]) {
        let (channels, weights) = (self.channels, std::array::from_fn::<_, PAIRS, _>(|pair| &self.weights[pair][..]));
        // SSE2 has no byte shuffle.
        let emulated = cfg!(target_arch = "x86_64") && matches!(token, Token::Baseline(_));
        let shuffled = self.shuffled.start..if emulated { self.shuffled.start } else { self.shuffled.end };
        dispatch!(token, simd => match self.blocks.pieces {
            1 => self.shuffle::<_, PAIRS, BLOCK>(simd, row, weights, shuffled.clone(), sums),
            2 => self.shuffle::<_, PAIRS, { BLOCK / 2 }>(simd, row, weights, shuffled.clone(), sums),
            _ => self.shuffle::<_, PAIRS, { BLOCK / 4 }>(simd, row, weights, shuffled.clone(), sums),
        });

        #[inline(always)]
        fn total(weights: &[&[[i16; 2]]], x: usize, tap: impl Fn(usize) -> u8) -> i32 {
            (0..2 * weights.len()).map(|i| i32::from(tap(i)) * i32::from(weights[i / 2][x][i % 2])).sum()
        }
        for part in [self.inner.start..shuffled.start, shuffled.end..self.inner.end] {
            for (x, (sum, first)) in part.clone().zip(sums[part.clone()].iter_mut().zip(&self.firsts[part])) {
                let taps = &row[*first as usize..][..=(2 * PAIRS - 1) * channels];
                *sum = total(&weights, x, |tap| taps[tap * channels]);
            }
        }
        let (pixel, last) = (channels as isize, (row.len() - channels) as isize);
        for x in (0..self.inner.start).chain(self.inner.end..self.outputs) {
            let (channel, first) = (x % channels, self.firsts[x] as isize - (x % channels) as isize);
            sums[x] = total(&weights, x, |tap| row[(first + tap as isize * pixel).clamp(0, last) as usize + channel]);
        }
    }

    /// `outputs` is `shuffled`, or empty.
    #[inline(always)]
    fn shuffle<S: Simd, const PAIRS: usize, const PIECE: usize>(
        &self,
        simd: S,
        row: &[u8],
        weights: [&[[i16; 2]]; PAIRS],
        outputs: Range<usize>,
        sums: &mut [i32],
    ) {
        let (lanes, stride) = (S::i32s::LEN, 2 * self.channels);
        assert!(row.len() >= self.row_bytes);
        let vectors = self.blocks.bases.chunks_exact(4 * lanes / PIECE).zip(self.blocks.indices.chunks_exact(lanes));
        for ((x, sums), (bases, indices)) in
            (outputs.start..).step_by(lanes).zip(sums[outputs].chunks_exact_mut(lanes)).zip(vectors)
        {
            let (indices, mut total) = (S::u8s::from_slice(simd, indices.as_flattened()), S::i32s::splat(simd, 0));
            for (pair, weights) in weights.iter().enumerate() {
                // SAFETY: the plan's blocks lie within a row of its width, for every pair.
                let piece = |i: usize| unsafe { row.as_ptr().add(bases[i] as usize + pair * stride) };
                // SAFETY: each piece lies within the row, which is readable.
                let blocks = unsafe { load_pieces::<S, PIECE>(simd, piece) };
                let taps = blocks.swizzle_dyn_within_blocks(indices);
                total += dot(simd, taps, S::i16s::from_slice(simd, weights[x..][..lanes].as_flattened()));
            }
            total.store_slice(sums);
        }
    }
}

/// # Safety
/// `BYTES` must be readable at each piece of a vector.
#[inline(always)]
unsafe fn load_pieces<S: Simd, const BYTES: usize>(simd: S, piece: impl Fn(usize) -> *const u8) -> S::u8s {
    // SAFETY: `BYTES` are readable at each piece, and no read needs alignment.
    unsafe {
        match BYTES {
            4 => S::u32s::from_fn(
                simd,
                #[inline(always)]
                |i| piece(i).cast::<u32>().read_unaligned(),
            )
            .to_bytes(),
            8 => S::u64s::from_fn(
                simd,
                #[inline(always)]
                |i| piece(i).cast::<u64>().read_unaligned(),
            )
            .to_bytes(),
            _ => from_blocks(
                simd,
                #[inline(always)]
                |i| *piece(i).cast(),
            ),
        }
    }
}

fn down<const TAPS: usize>(token: Token, rows: [&[i32]; TAPS], weights: [i16; MOST_TAPS], results: &mut [u8]) {
    dispatch!(token, _simd => {
        let (results, weights, mut rows) = (&mut *results, weights, rows);
        for row in &mut rows {
            *row = &row[..results.len()];
        }
        for (x, result) in results.iter_mut().enumerate() {
            let mut sum = 1_i32 << (2 * PRECISION - 1);
            for tap in 0..TAPS {
                sum = sum.wrapping_add(rows[tap][x].wrapping_mul(weights[tap].into()));
            }
            *result = (sum >> (2 * PRECISION)).clamp(0, 255) as u8;
        }
    });
}
