//! Weighted sums of bytes that lie four to a lane, by weights that are too long for one multiply.

use bytemuck::{Pod, Zeroable, cast};
use fearless_simd::{Bytes, Simd, SimdBase};

use super::Token;
use super::blockwise::{add_byte_dots, dot};
use super::permute::is_wide;

/// The bits of a weight's lower part, where it has two.
const LOW_BITS: u32 = 11;
const LOW_MASK: i32 = (1 << LOW_BITS) - 1;

/// Four weights in the parts that a level multiplies by: three signed bytes for AVX-512, and otherwise two of 16 bits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct QuadWeights([i32; 4]);

impl QuadWeights {
    /// Each must be from -2^23 to 2^23 - 2^16.
    #[inline]
    pub fn new(token: Token, weights: [i32; 4]) -> Self {
        if token.permutation_width() == 64 {
            // Raised so that every digit is a plain byte, which is then 128 too much.
            let digits = weights.map(|weight| ((weight + 0x80_8080) ^ 0x80_8080).to_le_bytes());
            return Self([0, 1, 2, 3].map(|place| cast(digits.map(|digits| digits[place]))));
        }
        let (high, low) = (weights.map(|w| (w >> LOW_BITS) as i16), weights.map(|w| (w & LOW_MASK) as i16));
        Self(cast([low[0], low[2], low[1], low[3], high[0], high[2], high[1], high[3]]))
    }
}

/// Each lane's sum, in a part for each part of the weights.
#[derive(Clone, Copy)]
pub struct QuadSums<S: Simd>(S, [S::i32s; 3]);

impl<S: Simd> QuadSums<S> {
    #[inline(always)]
    pub fn new(simd: S, start: i32) -> Self {
        Self(simd, [S::i32s::splat(simd, start), S::i32s::splat(simd, 0), S::i32s::splat(simd, 0)])
    }

    /// The weights must be for this level.
    #[inline(always)]
    pub fn add(&mut self, bytes: S::u8s, QuadWeights(weights): &QuadWeights) {
        let Self(simd, ref mut sums) = *self;
        if is_wide::<S>() {
            for place in 0..3 {
                sums[place] = add_byte_dots(simd, sums[place], bytes, cast(weights[place]));
            }
            return;
        }
        let pairs = S::u16s::from_bytes(bytes);
        let (even, odd) = ((pairs & 0xff).to_bytes(), (pairs >> 8).to_bytes());
        for part in 0..2 {
            sums[part] += dot(simd, even, S::i32s::splat(simd, weights[2 * part]).bitcast())
                + dot(simd, odd, S::i32s::splat(simd, weights[2 * part + 1]).bitcast());
        }
    }

    /// It wraps.
    #[inline(always)]
    pub fn total(self) -> S::i32s {
        let [low, middle, high] = self.1;
        if is_wide::<S>() { low + (middle << 8) + (high << 16) } else { low + (middle << LOW_BITS) }
    }
}
