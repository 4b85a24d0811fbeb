//! Rearranges the bytes of a few vectors by tables, which the compiler does not find by itself.
//!
//! AVX-512 moves bytes across whole cache lines. The other levels move them within 16 bytes, so they take two
//! groups of such vectors at once, one in each half of their registers.

use fearless_simd::{Simd, SimdBase, SimdCombine, u8x16, u8x32};

use super::Token;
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
    masks: [Masks; MOST_TO],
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
            masks: [[0; _]; _],
        }
    }

    #[inline]
    pub fn take(&mut self, to: usize, from: usize) {
        if self.width == NARROW {
            self.narrow[to / NARROW][from / NARROW][to % NARROW] = (from % NARROW) as u8;
        } else {
            self.start[to / CACHE_LINE][to % CACHE_LINE] = (from % (2 * CACHE_LINE)) as u8;
            self.masks[to / CACHE_LINE][from / (2 * CACHE_LINE)] |= 1 << (to % CACHE_LINE);
        }
    }

    pub fn fill(&mut self, to: usize, value: u8) {
        self.start[to / self.width][to % self.width] = value;
    }

    /// For a level that is not [`is_wide`].
    #[inline(always)]
    pub fn narrow<S: Simd, const FROM: usize, const TO: usize>(&self, simd: S) -> Narrow<S, FROM, TO> {
        let zero = u8x32::splat(simd, 0);
        let mut narrow = Narrow { fill: [zero; TO], indices: [[zero; TO]; FROM] };
        for to in 0..TO {
            narrow.fill[to] = twice(simd, &self.start[to]);
            for from in 0..FROM {
                narrow.indices[from][to] = twice(simd, &self.narrow[to][from]);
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
            (wide.indices[to], wide.masks[to]) = (self.start[to], self.masks[to]);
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
        // Only SSE2's shuffle, which is emulated, needs to be told about `ELSEWHERE`.
        let emulated = cfg!(target_arch = "x86_64") && S::u8s::LEN == NARROW;
        let mut results = self.fill;
        for (vector, indices) in self.indices.iter().enumerate() {
            let source = source(vector);
            for (result, &indices) in results.iter_mut().zip(indices) {
                let picked = source.swizzle_dyn_within_blocks(indices);
                *result |= if emulated { picked & ((indices >> 7) - 1) } else { picked };
            }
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
