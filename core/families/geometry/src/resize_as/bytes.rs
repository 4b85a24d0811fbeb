//! The vector steps of the fixed-point resizes: weighing rows of bytes, and turning rows into columns.

use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::simd::blockwise::{BLOCK, dot, from_blocks, pack, turn, zip_high, zip_low};

use super::params::PILLOW_PRECISION;

/// Bits after the point in a weight.
pub const PRECISION: u32 = PILLOW_PRECISION;
/// Rows that are turned together, and the bytes in the widest vector.
pub const GROUP: usize = 64;
const LOW_BITS: u32 = PRECISION / 2;

/// Two taps' weights. A multiply takes 16 bits, so each is in two parts.
#[derive(Clone, Copy)]
pub struct Pair {
    high: [i16; 2],
    low: [i16; 2],
}

impl Pair {
    pub fn new(weights: [i32; 2]) -> Self {
        Self { high: weights.map(|w| (w >> LOW_BITS) as i16), low: weights.map(|w| (w & ((1 << LOW_BITS) - 1)) as i16) }
    }

    fn weight(self, tap: usize) -> i32 {
        (i32::from(self.high[tap]) << LOW_BITS) + i32::from(self.low[tap])
    }
}

#[inline(always)]
fn repeated<S: Simd>(simd: S, weights: [i16; 2]) -> S::i16s {
    S::i32s::splat(simd, bytemuck::cast(weights)).bitcast()
}

/// Sets `results` to the rounded and saturated sums of `taps` rows, the first at `first`.
///
/// # Safety
/// Each of the rows must have as many readable bytes as there are results.
#[inline(always)]
pub unsafe fn weigh<S: Simd>(simd: S, first: *const u8, step: isize, pairs: &[Pair], taps: usize, results: &mut [u8]) {
    const HALF: i32 = 1 << (PRECISION - 1);
    let (lanes, row) = (S::u8s::LEN, |tap: usize, x: usize| first.wrapping_offset(tap as isize * step).wrapping_add(x));
    let Some(last) = results.len().checked_sub(lanes) else {
        for (x, result) in results.iter_mut().enumerate() {
            // SAFETY: each row has a readable byte for each result.
            let terms = (0..taps).map(|tap| i32::from(unsafe { *row(tap, x) }) * pairs[tap / 2].weight(tap % 2));
            *result = (terms.fold(HALF, i32::wrapping_add) >> PRECISION).clamp(0, 255) as u8;
        }
        return;
    };
    for x in (0..results.len().div_ceil(lanes)).map(|vector| last.min(vector * lanes)) {
        let (mut high, mut low) = ([S::i32s::splat(simd, 0); 4], [S::i32s::splat(simd, HALF); 4]);
        for (i, pair) in pairs[..taps.div_ceil(2)].iter().enumerate() {
            // SAFETY: the vector ends within each row. An odd last tap is its own partner, with a weight of zero.
            let (a, b) = unsafe { (load(simd, row(2 * i, x)), load(simd, row((2 * i + 1).min(taps - 1), x))) };
            let (halves, zero) = ([zip_low::<S>(a, b), zip_high::<S>(a, b)], S::u8s::splat(simd, 0));
            for quarter in 0..4 {
                let half = halves[quarter / 2];
                let values = if quarter % 2 == 0 { zip_low::<S>(half, zero) } else { zip_high::<S>(half, zero) };
                high[quarter] += dot(simd, values, repeated(simd, pair.high));
                low[quarter] += dot(simd, values, repeated(simd, pair.low));
            }
        }
        for quarter in 0..4 {
            low[quarter] = ((high[quarter] << LOW_BITS) + low[quarter]) >> PRECISION;
        }
        pack(simd, low).store_slice(&mut results[x..][..lanes]);
    }
}

/// # Safety
/// A vector must be readable at `from`.
#[inline(always)]
unsafe fn load<S: Simd>(simd: S, from: *const u8) -> S::u8s {
    // SAFETY: a vector of bytes is readable there.
    S::u8s::from_slice(simd, unsafe { std::slice::from_raw_parts(from, S::u8s::LEN) })
}

/// Makes the start of each of `rows` a lane of `columns`, whose length is a multiple of `GROUP`. The rows
/// have `bytes` each, and the columns beyond those are left undefined.
///
/// # Safety
/// Those bytes must be readable.
#[inline(always)]
pub unsafe fn gather<S: Simd>(simd: S, rows: &[*const u8], bytes: usize, columns: &mut [[u8; GROUP]]) {
    let (lanes, mut square) = (S::u8s::LEN, [S::u8s::splat(simd, 0); BLOCK]);
    for (top, rows) in (0..).step_by(BLOCK).zip(rows.as_chunks::<BLOCK>().0) {
        for (x, columns) in (0..bytes).step_by(lanes).zip(columns.chunks_exact_mut(lanes)) {
            if x + lanes <= bytes {
                for i in 0..BLOCK {
                    oxpp_base::simd::store::prefetch(rows[i].wrapping_add(x + AHEAD), 1);
                    // SAFETY: the vector ends within the row's readable `bytes`.
                    square[i] = unsafe { load(simd, rows[i].add(x)) };
                }
            } else {
                let mut ends = [[0; GROUP]; BLOCK];
                for (end, row) in ends.iter_mut().zip(rows) {
                    // SAFETY: these are the last of the row's readable `bytes`, and fewer than a vector.
                    unsafe { end.as_mut_ptr().copy_from_nonoverlapping(row.add(x), bytes - x) };
                }
                for i in 0..BLOCK {
                    square[i] = S::u8s::from_slice(simd, &ends[i][..lanes]);
                }
            }
            turn::<S, 1>(&mut square);
            for i in 0..BLOCK {
                for (block, turned) in square[i].as_slice().as_chunks::<BLOCK>().0.iter().enumerate() {
                    columns[block * BLOCK + i][top..][..BLOCK].copy_from_slice(turned);
                }
            }
        }
    }
}

/// A strip's bytes, so that each row's next part arrives while this one is weighed.
pub const AHEAD: usize = 384;

/// The reverse, into the first `count` rows of `rows`, which are `pitch` apart. `count` is a multiple of 16.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, columns: &[[u8; GROUP]], count: usize, rows: &mut [u8], pitch: usize) {
    let (lanes, mut square) = (S::u8s::LEN, [S::u8s::splat(simd, 0); BLOCK]);
    for top in (0..count.min(GROUP) / BLOCK).map(|i| i * BLOCK) {
        for (x, columns) in (0..).step_by(lanes).zip(columns.chunks_exact(lanes)) {
            for i in 0..BLOCK {
                square[i] = from_blocks(
                    simd,
                    #[inline(always)]
                    |block| columns[block * BLOCK + i].as_chunks().0[top / BLOCK],
                );
            }
            turn::<S, 1>(&mut square);
            for (i, row) in square.iter().enumerate() {
                row.store_slice(&mut rows[(top + i) * pitch + x..][..lanes]);
            }
        }
    }
}
