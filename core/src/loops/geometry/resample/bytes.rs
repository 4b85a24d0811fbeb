//! The vector steps of the fixed-point resizes: weighing rows of bytes, and turning rows into columns.

use std::mem::transmute_copy;

use fearless_simd::{Bytes, Simd, SimdBase};

/// Bits after the point in a weight.
pub const PRECISION: u32 = 22;
/// Rows that are turned together, and the bytes in the widest vector.
pub const GROUP: usize = 64;
/// Shuffles stay within blocks of this many bytes.
pub const BLOCK: usize = 16;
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

/// Returns the intrinsic for the width of `S`'s vectors, on x86-64.
macro_rules! on_x86 {
    ($sse2:ident, $avx2:ident, $avx512:ident, $a:expr, $b:expr) => {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `S` proves the instructions for its own width, which every operand and the result have.
        unsafe {
            use std::arch::x86_64::*;
            match S::u8s::LEN {
                16 => return transmute_copy(&$sse2(transmute_copy(&$a), transmute_copy(&$b))),
                32 => return transmute_copy(&$avx2(transmute_copy(&$a), transmute_copy(&$b))),
                64 => return transmute_copy(&$avx512(transmute_copy(&$a), transmute_copy(&$b))),
                _ => {}
            }
        }
    };
}

/// Interleaves the low halves of each block. Elsewhere than on x86-64, a vector is one block.
#[inline(always)]
fn zip_low<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
    on_x86!(_mm_unpacklo_epi8, _mm256_unpacklo_epi8, _mm512_unpacklo_epi8, a, b);
    a.zip_low(b)
}

#[inline(always)]
fn zip_high<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
    on_x86!(_mm_unpackhi_epi8, _mm256_unpackhi_epi8, _mm512_unpackhi_epi8, a, b);
    a.zip_high(b)
}

/// Each lane's two 16-bit numbers, which are below 256, times its two weights.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, values: S::u8s, weights: S::i16s) -> S::i32s {
    on_x86!(_mm_madd_epi16, _mm256_madd_epi16, _mm512_madd_epi16, values, weights);
    let term = |i: usize| i32::from(values[2 * i]) * i32::from(weights[i]);
    S::i32s::from_fn(simd, |lane| term(2 * lane) + term(2 * lane + 1))
}

#[inline(always)]
fn repeated<S: Simd>(simd: S, weights: [i16; 2]) -> S::i16s {
    S::i32s::splat(simd, bytemuck::cast(weights)).bitcast()
}

/// Saturates to bytes, and undoes two rounds of zips.
#[inline(always)]
fn pack<S: Simd>(simd: S, sums: [S::i32s; 4]) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn shorts<S: Simd>(a: S::i32s, b: S::i32s) -> S::i16s {
        on_x86!(_mm_packs_epi32, _mm256_packs_epi32, _mm512_packs_epi32, a, b);
        unreachable!("x86-64 has those three widths")
    }
    on_x86!(
        _mm_packus_epi16,
        _mm256_packus_epi16,
        _mm512_packus_epi16,
        shorts::<S>(sums[0], sums[1]),
        shorts::<S>(sums[2], sums[3])
    );
    S::u8s::from_fn(simd, |lane| sums[lane / 4][lane % 4].clamp(0, 255) as u8)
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
            // SAFETY: the caller's promise.
            let terms = (0..taps).map(|tap| i32::from(unsafe { *row(tap, x) }) * pairs[tap / 2].weight(tap % 2));
            *result = (terms.fold(HALF, i32::wrapping_add) >> PRECISION).clamp(0, 255) as u8;
        }
        return;
    };
    for x in (0..results.len().div_ceil(lanes)).map(|vector| last.min(vector * lanes)) {
        let (mut high, mut low) = ([S::i32s::splat(simd, 0); 4], [S::i32s::splat(simd, HALF); 4]);
        for (i, pair) in pairs[..taps.div_ceil(2)].iter().enumerate() {
            // SAFETY: the caller's promise. An odd last tap is its own partner, with a weight of zero.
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
    // SAFETY: the caller's promise.
    S::u8s::from_slice(simd, unsafe { std::slice::from_raw_parts(from, S::u8s::LEN) })
}

/// Transposes the square in each block: four times, the first half of the rows is interleaved with the second.
#[inline(always)]
fn turn<S: Simd>(rows: &mut [S::u8s; BLOCK]) {
    #[inline(always)]
    fn interleave<S: Simd>(rows: &mut [S::u8s; BLOCK]) {
        let before = *rows;
        for i in 0..BLOCK / 2 {
            let (a, b) = (before[i], before[i + BLOCK / 2]);
            (rows[2 * i], rows[2 * i + 1]) = (zip_low::<S>(a, b), zip_high::<S>(a, b));
        }
    }
    interleave::<S>(rows);
    interleave::<S>(rows);
    interleave::<S>(rows);
    interleave::<S>(rows);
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
                    crate::cpu::store::prefetch(rows[i].wrapping_add(x + AHEAD), 1);
                    // SAFETY: the caller's promise.
                    square[i] = unsafe { load(simd, rows[i].add(x)) };
                }
            } else {
                let mut ends = [[0; GROUP]; BLOCK];
                for (end, row) in ends.iter_mut().zip(rows) {
                    // SAFETY: the caller's promise.
                    unsafe { end.as_mut_ptr().copy_from_nonoverlapping(row.add(x), bytes - x) };
                }
                for i in 0..BLOCK {
                    square[i] = S::u8s::from_slice(simd, &ends[i][..lanes]);
                }
            }
            turn::<S>(&mut square);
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
                let mut blocks = [[0; BLOCK]; GROUP / BLOCK];
                for block in 0..lanes / BLOCK {
                    blocks[block].copy_from_slice(&columns[block * BLOCK + i][top..][..BLOCK]);
                }
                square[i] = S::u8s::from_slice(simd, &blocks.as_flattened()[..lanes]);
            }
            turn::<S>(&mut square);
            for (i, row) in square.iter().enumerate() {
                row.store_slice(&mut rows[(top + i) * pitch + x..][..lanes]);
            }
        }
    }
}
