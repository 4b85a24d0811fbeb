//! The vector steps of Pillow's resize of bytes. Both passes weigh *quads*: four neighbouring taps in a lane.
//!
//! Along the rows, each lane of a vector is a row. Packing those sums leaves four rows' bytes side by side, which are the
//! quads of the pass down.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase, SimdCvtTruncate, f32x4, i32x4};
use oxpp_base::os::memory;
use oxpp_base::simd::blockwise::{BLOCK, pack, turn, zip_high, zip_low};
use oxpp_base::simd::picks::load_pieces;
use oxpp_base::simd::quads::{QuadSums, QuadWeights};
use oxpp_base::simd::reorder::{by_channel, store_first};
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};

use super::params::PILLOW_PRECISION as PRECISION;
use crate::resize::axis::TapTable;

pub const QUAD: usize = 4;
/// The lanes of the widest vector.
pub const MOST_ROWS: usize = CACHE_LINE / QUAD;

/// One axis's taps. Quads start at multiples of four, and the outputs are padded to one.
pub struct QuadTable {
    /// Each output's quads.
    pub spans: Vec<Range<u32>>,
    weights: Vec<QuadWeights>,
    /// How many of those each output has. Any beyond its span are zero.
    pub stride: usize,
}

impl QuadTable {
    /// The taps must lie within the source, and their weights be quantised.
    pub fn new(token: Token, table: &TapTable) -> Self {
        let (outputs, stride) = (table.spans.len().next_multiple_of(QUAD), (table.taps + QUAD - 1).div_ceil(QUAD));
        let (mut spans, mut weights) =
            (memory::with_capacity(outputs), memory::filled(Zeroable::zeroed(), outputs * stride));
        let mut placed = memory::filled([0.0; QUAD], stride);
        for ((span, exact), quads) in table.windows_from(0).zip(weights.chunks_exact_mut(stride)) {
            let first = span.first as usize;
            placed.fill([0.0; QUAD]);
            placed.as_flattened_mut()[first % QUAD..][..span.count].copy_from_slice(&exact[..span.count]);
            dispatch!(token, simd => for (quad, placed) in quads.iter_mut().zip(&placed) {
                let whole = i32x4::truncate_from(f32x4::from_slice(simd, placed) * (1 << PRECISION) as f32);
                *quad = QuadWeights::new(simd, whole.into());
            });
            spans.push((first / QUAD) as u32..(first + span.count).div_ceil(QUAD) as u32);
        }
        spans.resize(outputs, spans[spans.len() - 1].clone());
        Self { spans, weights, stride }
    }
}

/// `N` rounded sums of `count` quads. `term(i, quad)` gives where sum `i` has a quad's vector, and its weights.
///
/// # Safety
/// All of those must be readable, and the weights for this level.
#[inline(always)]
unsafe fn weigh<S: Simd, const N: usize>(
    simd: S,
    count: usize,
    term: impl Fn(usize, usize) -> (*const u8, *const QuadWeights),
) -> [S::i32s; N] {
    let mut sums = [QuadSums::new(simd, 1 << (PRECISION - 1)); N];
    for quad in 0..count {
        for i in 0..N {
            let (bytes, weights) = term(i, quad);
            // SAFETY: both are readable, and a vector is only its bytes.
            unsafe { sums[i].add(bytes.cast::<S::u8s>().read_unaligned(), &weights.read()) };
        }
    }
    let mut totals = [S::i32s::splat(simd, 0); N];
    for i in 0..N {
        totals[i] = sums[i].total() >> PRECISION;
    }
    totals
}

/// Makes a vector for each channel of these `quads` of pixels, with a lane for each of the first `rows`. Up to three
/// more vectors are written, and bytes beyond the rows' end are undefined.
///
/// # Safety
/// Each row must have `row_bytes` readable, which are at least a block.
#[inline(always)]
pub unsafe fn turn_rows<S: Simd, const C: usize>(
    simd: S,
    rows: &[*const u8; MOST_ROWS],
    row_bytes: usize,
    quads: Range<usize>,
    turned: &mut [u8],
) {
    let (width, made, last) = (S::u8s::LEN, if C == 3 { 3 } else { 4 }, row_bytes - BLOCK);
    let starts = (quads.start * QUAD * C..row_bytes.min(quads.end * QUAD * C)).step_by(QUAD * made);
    for (x, vectors) in starts.zip(turned.chunks_exact_mut(made * width)) {
        let mut square = [S::u8s::splat(simd, 0); BLOCK];
        for i in 0..QUAD {
            // SAFETY: the block ends within each row.
            square[i] = unsafe { load_pieces::<S, BLOCK>(simd, |block| rows[QUAD * block + i].add(x.min(last))) };
        }
        if x > last {
            let later = (S::u8s::from_fn(simd, |i| i as u8) + (x - last) as u8) & (BLOCK as u8 - 1);
            for i in 0..QUAD {
                square[i] = square[i].swizzle_dyn_within_blocks(later);
            }
        }
        for i in 0..QUAD {
            square[i] = by_channel::<S, C>(simd, square[i]);
        }
        turn::<S, QUAD>(&mut square);
        for i in 0..made {
            square[i].store_slice(&mut vectors[i * width..][..width]);
        }
    }
}

/// Sums the four output pixels from `first` on, of the rows in `turned`, which starts at quad `origin`. Each four
/// rows' results go to a row of quads, and those are `pitch` apart from `to` on.
///
/// # Safety
/// The table must have these outputs, and be for this level. `turned` must hold its stride of quads from each one's
/// first. The rows of quads must be writable up to these pixels' vector.
#[inline(always)]
pub unsafe fn weigh_across<S: Simd, const C: usize>(
    simd: S,
    table: &QuadTable,
    first: usize,
    (turned, origin): (*const u8, usize),
    (to, pitch): (*mut u8, usize),
) {
    let (width, spans) = (S::u8s::LEN, &table.spans[first..][..QUAD]);
    let term = |pixel: usize, channel: usize, quad: usize| {
        let vector = (spans[pixel].start as usize - origin + quad) * C + channel;
        (
            turned.wrapping_add(vector * width),
            table.weights.as_ptr().wrapping_add((first + pixel) * table.stride + quad),
        )
    };
    let (count, mut sums) =
        (|pixel: usize| (spans[pixel].end - spans[pixel].start) as usize, [[S::i32s::splat(simd, 0); QUAD]; C]);
    // SAFETY: no count is more than the stride.
    unsafe {
        if C == 1 {
            sums[0] =
                weigh(simd, count(0).max(count(1)).max(count(2).max(count(3))), |pixel, quad| term(pixel, 0, quad));
        } else {
            // Written out, so that the sums stay in registers.
            let pixels: [[_; C]; QUAD] = [
                weigh(simd, count(0), |channel, quad| term(0, channel, quad)),
                weigh(simd, count(1), |channel, quad| term(1, channel, quad)),
                weigh(simd, count(2), |channel, quad| term(2, channel, quad)),
                weigh(simd, count(3), |channel, quad| term(3, channel, quad)),
            ];
            sums.as_flattened_mut().copy_from_slice(pixels.as_flattened());
        }
    }
    for i in 0..C {
        // As `zip_rows` leaves them: four vectors hold a vector's worth of columns, and each block 16 of those.
        let (four, quads) = (first / QUAD * C + i, pack(simd, sums[i]));
        let at = (four / (width / QUAD) * QUAD + four % QUAD) * width + four % (width / QUAD) / QUAD * BLOCK;
        for block in 0..width / BLOCK {
            // SAFETY: it lies within these pixels' vector, in one of the rows of quads.
            unsafe {
                to.add(block * pitch + at).copy_from_nonoverlapping(quads.as_slice()[block * BLOCK..].as_ptr(), BLOCK)
            };
        }
    }
}

/// Makes four rows of one length a row of quads, of whole fours of vectors.
#[inline(always)]
pub fn zip_rows<S: Simd>(simd: S, rows: [&[u8]; QUAD], quads: &mut [u8]) {
    let width = S::u8s::LEN;
    for (x, quads) in (0..rows[0].len()).step_by(width).zip(quads.chunks_exact_mut(QUAD * width)) {
        let mut bytes = [S::u8s::splat(simd, 0); QUAD];
        for i in 0..QUAD {
            match rows[i].get(x..x + width) {
                Some(whole) => bytes[i] = S::u8s::from_slice(simd, whole),
                None => {
                    let mut padded = [0; CACHE_LINE];
                    padded[..rows[i].len() - x].copy_from_slice(&rows[i][x..]);
                    bytes[i] = S::u8s::from_slice(simd, &padded[..width]);
                }
            }
        }
        for _ in 0..2 {
            let [a, b, c, d] = bytes;
            bytes = [zip_low::<S>(a, c), zip_high::<S>(a, c), zip_low::<S>(b, d), zip_high::<S>(b, d)];
        }
        for i in 0..QUAD {
            bytes[i].store_slice(&mut quads[i * width..][..width]);
        }
    }
}

/// Makes the `count` bytes of an `output` row. `row(quad)` gives each of its rows of quads.
///
/// # Safety
/// The table must be for this level. The rows of quads must be readable as far as the bytes need, and those writable.
#[inline(always)]
pub unsafe fn weigh_down<S: Simd>(
    simd: S,
    table: &QuadTable,
    output: usize,
    row: impl Fn(usize) -> *const u8,
    (to, count): (*mut u8, usize),
) {
    let (width, weights) = (S::u8s::LEN, &table.weights[output * table.stride..][..table.spans[output].len()]);
    for x in (0..count.div_ceil(width)).map(|vector| vector * width) {
        let term =
            |i: usize, quad: usize| (row(quad).wrapping_add(QUAD * x + i * width), weights.as_ptr().wrapping_add(quad));
        // SAFETY: the rows of quads have these vectors, and the stores end within the writable bytes.
        unsafe {
            let bytes = pack(simd, weigh(simd, weights.len(), term));
            if x + width <= count {
                to.add(x).copy_from_nonoverlapping(bytes.as_slice().as_ptr(), width);
            } else {
                store_first::<S>(bytes, count - x, to.add(x));
            }
        }
    }
}
