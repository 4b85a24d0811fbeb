//! Weighted sums of bytes that lie four to a lane, by weights that are too long for one multiply.

use bytemuck::{Pod, Zeroable, cast};
use fearless_simd::{Bytes, Simd, SimdBase};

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
    #[inline(always)]
    pub fn new<S: Simd>(_: S, weights: [i32; 4]) -> Self {
        let (mut digits, mut parts) = ([[0_u8; 4]; 4], [[0_i16; 4]; 2]);
        for (tap, weight) in weights.into_iter().enumerate() {
            // Raised so that every digit is a plain byte, which is then 128 too much.
            let [low, middle, high, _] = ((weight + 0x80_8080) ^ 0x80_8080).to_le_bytes();
            (digits[0][tap], digits[1][tap], digits[2][tap]) = (low, middle, high);
            // The even taps come first.
            let place = tap % 2 * 2 + tap / 2;
            (parts[0][place], parts[1][place]) = ((weight & LOW_MASK) as i16, (weight >> LOW_BITS) as i16);
        }
        Self(if is_wide::<S>() { cast(digits) } else { cast(parts) })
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

#[test]
fn quads_are_weighed_exactly() {
    fn check<S: Simd>(simd: S, weights: [i32; 4]) {
        let (bytes, mut sums) = (S::u8s::from_fn(simd, |i| (255 - 37 * i as i32) as u8), QuadSums::new(simd, 7));
        sums.add(bytes, &QuadWeights::new(simd, weights));
        let term = |i: usize| i32::from(bytes[i]) * weights[i % 4];
        let want = (0..S::i32s::LEN).map(|lane| (4 * lane..4 * lane + 4).map(term).fold(7, i32::wrapping_add));
        assert!(sums.total().as_slice().iter().copied().eq(want), "{weights:?}");
    }
    super::tests::each_level_and_length(|token, length| {
        let seed = length as i32;
        for weights in [[-1 << 23, (1 << 23) - (1 << 16), 0, -1], [seed, -128 * seed, 0x7f80 + seed, 20_011 * seed]] {
            super::dispatch!(token, simd => check(simd, weights));
        }
    });
}
