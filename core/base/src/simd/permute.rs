//! Rearranges the bytes of a few vectors by tables, which the compiler does not find by itself.
//!
//! AVX-512 moves bytes across whole cache lines. The other levels move them within 16 bytes, so they take two
//! groups of such vectors at once, one in each half of their registers.

use fearless_simd::{Simd, SimdBase, SimdCombine, SimdMask, u8x16, u8x32, u8x64};

use super::Token;
use super::channels::has_byte_shuffle;
use super::store::CACHE_LINE;

/// Bytes in a vector of the levels below AVX-512.
pub const NARROW: usize = 16;
pub const MOST_FROM: usize = 7;
pub const MOST_TO: usize = 4;
/// Both SSSE3 and NEON give zero for it.
const ELSEWHERE: u8 = 0x80;

pub type Line = [u8; CACHE_LINE];

/// Where each byte of some output vectors comes from. Bytes count through all of a side's vectors.
pub struct Permutation {
    /// Bytes in a vector.
    pub width: usize,
    /// For each output vector and input vector, as [`Narrow`] takes them.
    narrow: [[[u8; NARROW]; MOST_FROM]; MOST_TO],
    /// What each output starts as: the values of filled bytes, and [`Wide`]'s indices.
    start: [Line; MOST_TO],
    /// Which pair of inputs each of [`Wide`]'s bytes comes from, counting from 1.
    pairs: [Line; MOST_TO],
}

/// The bytes of an output that come from each pair of inputs.
type Masks = [u64; MOST_FROM.div_ceil(2)];

impl Permutation {
    /// All of its outputs are zero. It takes each byte at most once.
    pub fn new(token: Token) -> Self {
        Self {
            width: token.permutation_width(),
            narrow: [[[ELSEWHERE; _]; _]; _],
            start: [[0; _]; _],
            pairs: [[0; _]; _],
        }
    }

    #[inline]
    pub fn take(&mut self, to: usize, from: usize) {
        if self.width == NARROW {
            self.narrow[to / NARROW][from / NARROW][to % NARROW] = (from % NARROW) as u8;
        } else {
            self.start[to / CACHE_LINE][to % CACHE_LINE] = (from % (2 * CACHE_LINE)) as u8;
            self.pairs[to / CACHE_LINE][to % CACHE_LINE] = (1 + from / (2 * CACHE_LINE)) as u8;
        }
    }

    #[inline]
    pub fn fill(&mut self, to: usize, value: u8) {
        self.start[to / self.width][to % self.width] = value;
    }

    /// For a level that is not [`is_wide`].
    #[inline(always)]
    pub fn narrow<S: Simd, const FROM: usize, const TO: usize>(&self, simd: S) -> Narrow<S, FROM, TO> {
        let zero = u8x32::splat(simd, 0);
        let mut narrow = Narrow { fill: [zero; TO], indices: [[zero; TO]; FROM], places: [zero + (ELSEWHERE - 1); TO] };
        for to in 0..TO {
            narrow.fill[to] = twice(simd, &self.start[to]);
            for from in 0..FROM {
                narrow.indices[from][to] = twice(simd, &self.narrow[to][from]);
                narrow.places[to] = narrow.places[to].min(narrow.indices[from][to] + (from * NARROW) as u8);
            }
        }
        narrow
    }

    /// For a level that [`is_wide`].
    #[inline(always)]
    pub fn wide<S: Simd, const FROM: usize, const TO: usize>(&self, simd: S) -> Wide<S, FROM, TO> {
        assert!(is_wide::<S>());
        let mut wide = Wide { indices: [[0; _]; TO], masks: [[0; _]; TO], _simd: simd };
        for to in 0..TO {
            wide.indices[to] = self.start[to];
            for pair in 0..FROM.div_ceil(2) {
                wide.masks[to][pair] = u8x64::from_slice(simd, &self.pairs[to]).simd_eq(1 + pair as u8).to_bitmask();
            }
        }
        wide
    }
}

#[inline(always)]
fn twice<S: Simd>(simd: S, bytes: &[u8]) -> u8x32<S> {
    let half = u8x16::from_slice(simd, &bytes[..NARROW]);
    half.combine(half)
}

/// Whether the level's vectors are [`Line`]s.
#[inline(always)]
pub fn is_wide<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::u8s::LEN == CACHE_LINE
}

/// A [`Permutation`] in registers.
pub struct Narrow<S: Simd, const FROM: usize, const TO: usize> {
    fill: [u8x32<S>; TO],
    indices: [[u8x32<S>; TO]; FROM],
    /// For SSE2, where each byte is among all of a group's inputs, or a place beyond them.
    places: [u8x32<S>; TO],
}

impl<S: Simd, const FROM: usize, const TO: usize> Narrow<S, FROM, TO> {
    /// For a permutation that fills no byte. Known zeros save an instruction and a register for each output.
    #[inline(always)]
    pub fn unfilled(self, simd: S) -> Self {
        Self { fill: [u8x32::splat(simd, 0); TO], ..self }
    }

    /// `source(i)` has input vector `i` of two groups.
    #[inline(always)]
    pub fn apply(&self, source: impl Fn(usize) -> u8x32<S>) -> [u8x32<S>; TO] {
        if !has_byte_shuffle::<S>() {
            return self.pick_each(source);
        }
        let mut results = self.fill;
        for (vector, indices) in self.indices.iter().enumerate() {
            let source = source(vector);
            for (result, &indices) in results.iter_mut().zip(indices) {
                *result |= source.swizzle_dyn_within_blocks(indices);
            }
        }
        results
    }

    /// Without a shuffle, each byte is fetched once, and not from every input.
    #[inline(always)]
    fn pick_each(&self, source: impl Fn(usize) -> u8x32<S>) -> [u8x32<S>; TO] {
        let mut groups = [[0; ELSEWHERE as usize]; 2];
        for vector in 0..FROM {
            for (group, half) in groups.iter_mut().zip(source(vector).as_slice().chunks_exact(NARROW)) {
                group[vector * NARROW..][..NARROW].copy_from_slice(half);
            }
        }
        let mut results = self.fill;
        for (result, places) in results.iter_mut().zip(&self.places) {
            *result |= u8x32::from_fn(result.simd, |i| groups[i / NARROW][usize::from(places[i] % ELSEWHERE)]);
        }
        results
    }
}

/// The same for AVX-512.
pub struct Wide<S: Simd, const FROM: usize, const TO: usize> {
    indices: [Line; TO],
    masks: [Masks; TO],
    _simd: S,
}

impl<S: Simd, const FROM: usize, const TO: usize> Wide<S, FROM, TO> {
    /// Each byte of a result starts as its own index, and its pair of inputs replaces it.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused, reason = "only x86-64 makes one"))]
    pub fn apply(&self, source: impl Fn(usize) -> Line) -> [Line; TO] {
        let mut results = self.indices;
        #[cfg(target_arch = "x86_64")]
        for pair in 0..FROM.div_ceil(2) {
            use std::arch::x86_64::*;
            let first = bytemuck::cast(source(2 * pair));
            let second = bytemuck::cast(source((2 * pair + 1).min(FROM - 1)));
            for (result, masks) in results.iter_mut().zip(&self.masks) {
                let indices = bytemuck::cast(*result);
                // SAFETY: only AVX-512 makes a `Wide`.
                *result = bytemuck::cast(unsafe {
                    match 2 * pair + 1 < FROM {
                        true => _mm512_mask2_permutex2var_epi8(first, indices, masks[pair], second),
                        false => _mm512_mask_permutexvar_epi8(indices, masks[pair], indices, first),
                    }
                });
            }
        }
        results
    }
}
