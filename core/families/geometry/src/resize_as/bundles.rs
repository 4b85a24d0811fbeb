//! The vector steps of Pillow's resize of bytes. Both passes weigh [bundles] of neighbouring taps.
//!
//! Along the rows, each lane of a vector is a row. Packing those sums leaves four rows' bytes side by side, which make
//! the bundles of the pass down.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdBase, SimdCvtTruncate, f32x4, i32x4};
use oxpp_base::os::memory;
use oxpp_base::simd::blockwise::{BLOCK, pack, turn, zip_high, zip_low};
use oxpp_base::simd::bundles::{self, BundleSums, BundleWeights};
use oxpp_base::simd::picks::load_pieces;
use oxpp_base::simd::reorder::{by_channel, store_first};
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};

use super::params::PILLOW_PRECISION as PRECISION;
use crate::resize::axis::TapTable;

/// The bytes in a lane, and so the rows or pixels that each step takes together.
pub const QUAD: usize = 4;
/// The lanes of the widest vector.
pub const MOST_ROWS: usize = CACHE_LINE / QUAD;

/// One axis's taps. Bundles start at multiples of their size, and the outputs are padded to a quad.
pub struct BundleTable {
    /// Each output's bundles.
    pub spans: Vec<Range<u32>>,
    weights: Vec<BundleWeights>,
    /// How many of those each output has. Any beyond its span are zero.
    pub stride: usize,
}

impl BundleTable {
    /// The taps must lie within the source, and their weights be quantised.
    pub fn new(token: Token, table: &TapTable) -> Self {
        let (size, outputs) = (bundles::size(token), table.spans.len().next_multiple_of(QUAD));
        let stride = (table.taps + size - 1).div_ceil(size);
        let (mut spans, mut weights) =
            (memory::with_capacity(outputs), memory::filled(Zeroable::zeroed(), outputs * stride));
        let mut placed = memory::filled(0.0, stride * size + QUAD);
        let windows = table.windows_from(0).zip(weights.chunks_exact_mut(stride));
        dispatch!(token, simd => for ((span, exact), own) in windows {
            let (first, size) = (span.first as usize, size_of_bundles(simd));
            placed.fill(0.0);
            placed[first % size..][..span.count].copy_from_slice(&exact[..span.count]);
            for (i, bundle) in own.iter_mut().enumerate() {
                let exact = f32x4::from_slice(simd, &placed[i * size..][..QUAD]);
                *bundle = BundleWeights::new(simd, i32x4::truncate_from(exact * (1 << PRECISION) as f32).into());
            }
            spans.push((first / size) as u32..(first + span.count).div_ceil(size) as u32);
        });
        spans.resize(outputs, spans[spans.len() - 1].clone());
        Self { spans, weights, stride }
    }
}

#[inline(always)]
fn size_of_bundles<S: Simd>(_: S) -> usize {
    bundles::size_at::<S>()
}

/// `N` rounded sums of `count` bundles. `term(i, bundle)` gives where sum `i` has a bundle's vector, and its weights.
///
/// # Safety
/// All of those must be readable, and the weights for this level.
#[inline(always)]
unsafe fn weigh<S: Simd, const N: usize>(
    simd: S,
    count: usize,
    term: impl Fn(usize, usize) -> (*const u8, *const BundleWeights),
) -> [S::i32s; N] {
    let mut sums = [BundleSums::new(simd, 1 << (PRECISION - 1)); N];
    for bundle in 0..count {
        for (i, sum) in sums.iter_mut().enumerate() {
            let (vector, weights) = term(i, bundle);
            // SAFETY: both are readable, and a vector is only its bytes.
            unsafe { sum.add(vector.cast::<S::u8s>().read_unaligned(), weights.read()) };
        }
    }
    let mut totals = [S::i32s::splat(simd, 0); N];
    for i in 0..N {
        totals[i] = sums[i].total() >> PRECISION;
    }
    totals
}

/// Makes a vector for each channel of each bundle of these `pixels`, with a lane for each of the first `rows`. The
/// pixels start on a bundle. Up to 16 more are made, and those beyond the rows' end are any bytes.
///
/// # Safety
/// Each row must have `row_bytes` readable, which are at least a block.
#[inline(always)]
pub unsafe fn turn_rows<S: Simd, const C: usize>(
    simd: S,
    rows: &[*const u8; MOST_ROWS],
    row_bytes: usize,
    pixels: Range<usize>,
    turned: &mut [u8],
) {
    let (width, words, last) = (S::u8s::LEN, if C == 3 { 3 } else { 4 }, row_bytes - BLOCK);
    let (starts, parts) =
        ((pixels.start * C..row_bytes.min(pixels.end * C)).step_by(QUAD * words), QUAD / size_of_bundles(simd));
    for (x, vectors) in starts.zip(turned.chunks_exact_mut(parts * words * width)) {
        let mut square = [S::u8s::splat(simd, 0); BLOCK];
        for (i, vector) in square[..QUAD].iter_mut().enumerate() {
            // SAFETY: the block ends within each row.
            *vector = unsafe { load_pieces::<S, BLOCK>(simd, |block| rows[QUAD * block + i].add(x.min(last))) };
        }
        if x > last {
            let later = (S::u8s::from_fn(simd, |i| i as u8) + (x - last) as u8) & (BLOCK as u8 - 1);
            for vector in &mut square[..QUAD] {
                *vector = vector.swizzle_dyn_within_blocks(later);
            }
        }
        for vector in &mut square[..QUAD] {
            *vector = by_channel::<S, C>(simd, *vector);
        }
        turn::<S, QUAD>(&mut square);
        for (i, &bytes) in square[..words].iter().enumerate() {
            for part in 0..parts {
                let place = (i / C * parts + part) * C + i % C;
                bundles::of_bytes::<S>(bytes, part).store_slice(&mut vectors[place * width..][..width]);
            }
        }
    }
}

/// Sums the four output pixels from `first` on, of the rows in `turned`, which starts at bundle `origin`. The results
/// go to rows of bundles, which are `pitch` apart from `to` on.
///
/// # Safety
/// The table must have these outputs, and be for this level. `turned` must hold its stride of bundles from each one's
/// first. The rows of bundles must be writable up to these pixels' vector.
#[inline(always)]
pub unsafe fn weigh_across<S: Simd, const C: usize>(
    simd: S,
    table: &BundleTable,
    first: usize,
    (turned, origin): (*const u8, usize),
    (to, pitch): (*mut u8, usize),
) {
    let (width, spans, parts) = (S::u8s::LEN, &table.spans[first..][..QUAD], QUAD / size_of_bundles(simd));
    let term = |pixel: usize, channel: usize, bundle: usize| {
        let vector = (spans[pixel].start as usize - origin + bundle) * C + channel;
        let weights = table.weights.as_ptr().wrapping_add((first + pixel) * table.stride + bundle);
        (turned.wrapping_add(vector * width), weights)
    };
    let count = |pixel: usize| (spans[pixel].end - spans[pixel].start) as usize;
    let mut sums = [[S::i32s::splat(simd, 0); QUAD]; C];
    // SAFETY: no count is more than the stride.
    unsafe {
        if C == 1 {
            let most = count(0).max(count(1)).max(count(2).max(count(3)));
            sums[0] = weigh(simd, most, |pixel, bundle| term(pixel, 0, bundle));
        } else {
            // Written out, so that the sums stay in registers.
            let pixels: [[_; C]; QUAD] = [
                weigh(simd, count(0), |channel, bundle| term(0, channel, bundle)),
                weigh(simd, count(1), |channel, bundle| term(1, channel, bundle)),
                weigh(simd, count(2), |channel, bundle| term(2, channel, bundle)),
                weigh(simd, count(3), |channel, bundle| term(3, channel, bundle)),
            ];
            sums.as_flattened_mut().copy_from_slice(pixels.as_flattened());
        }
    }
    for (i, &sums) in sums.iter().enumerate() {
        // As `zip_rows` leaves them: four vectors hold a vector's worth of columns, and each block 16 of those.
        let (four, bytes) = (first / QUAD * C + i, pack(simd, sums));
        let at = (four / (width / QUAD) * QUAD + four % QUAD) * width + four % (width / QUAD) / QUAD * BLOCK;
        for part in 0..parts {
            let vector = bundles::of_bytes::<S>(bytes, part);
            for (block, from) in vector.as_slice().as_chunks::<BLOCK>().0.iter().enumerate() {
                // SAFETY: it lies within these pixels' vector, in one of the rows of bundles.
                unsafe { to.add((block * parts + part) * pitch + at).cast::<[u8; BLOCK]>().write(*from) };
            }
        }
    }
}

/// Makes four rows of one length into rows of bundles, which are `pitch` apart and have whole fours of vectors.
#[inline(always)]
pub fn zip_rows<S: Simd>(simd: S, rows: [&[u8]; QUAD], to: &mut [u8], pitch: usize) {
    let width = S::u8s::LEN;
    for x in (0..rows[0].len()).step_by(width) {
        let mut bytes = [S::u8s::splat(simd, 0); QUAD];
        for (vector, row) in bytes.iter_mut().zip(rows) {
            match row.get(x..x + width) {
                Some(whole) => *vector = S::u8s::from_slice(simd, whole),
                None => {
                    let mut padded = [0; CACHE_LINE];
                    padded[..row.len() - x].copy_from_slice(&row[x..]);
                    *vector = S::u8s::from_slice(simd, &padded[..width]);
                }
            }
        }
        for _ in 0..2 {
            let [a, b, c, d] = bytes;
            bytes = [zip_low::<S>(a, c), zip_high::<S>(a, c), zip_low::<S>(b, d), zip_high::<S>(b, d)];
        }
        for part in 0..QUAD / size_of_bundles(simd) {
            let to = &mut to[part * pitch + QUAD * x..][..QUAD * width];
            for (i, &bytes) in bytes.iter().enumerate() {
                bundles::of_bytes::<S>(bytes, part).store_slice(&mut to[i * width..][..width]);
            }
        }
    }
}

/// Makes the `count` bytes of an `output` row. `row(bundle)` gives each of its rows of bundles.
///
/// # Safety
/// The table must be for this level. The rows of bundles must be readable as far as the bytes need, and those writable.
#[inline(always)]
pub unsafe fn weigh_down<S: Simd>(
    simd: S,
    table: &BundleTable,
    output: usize,
    row: impl Fn(usize) -> *const u8,
    (to, count): (*mut u8, usize),
) {
    let (width, weights) = (S::u8s::LEN, &table.weights[output * table.stride..][..table.spans[output].len()]);
    for x in (0..count.div_ceil(width)).map(|vector| vector * width) {
        let term = |i: usize, bundle: usize| {
            (row(bundle).wrapping_add(QUAD * x + i * width), weights.as_ptr().wrapping_add(bundle))
        };
        // SAFETY: the rows of bundles have these vectors, and the stores end within the writable bytes.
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
