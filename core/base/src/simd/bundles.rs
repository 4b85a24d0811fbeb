//! Weighted sums of bytes, by weights that are too long for one multiply.
//!
//! A *bundle* is the neighbouring taps that one lane multiplies at once: four bytes for AVX-512, and otherwise two that
//! are widened to 16 bits.

use bytemuck::{Pod, Zeroable, cast};
use fearless_simd::{Bytes, Simd, SimdBase};

use super::Token;
use super::blockwise::{add_byte_dots, dot};
use super::permute::is_wide;

/// The bits of a weight's lower part, where it has two.
const LOW_BITS: u32 = 11;

/// The taps in a bundle.
pub fn size(token: Token) -> usize {
    if token.permutation_width() == 64 { 4 } else { 2 }
}

/// The same in code that has its level.
#[inline(always)]
pub fn size_at<S: Simd>() -> usize {
    if is_wide::<S>() { 4 } else { 2 }
}

/// Bundle `index` of each lane's four bytes.
#[inline(always)]
pub fn of_bytes<S: Simd>(bytes: S::u8s, index: usize) -> S::u8s {
    if is_wide::<S>() {
        return bytes;
    }
    let two = S::u32s::from_bytes(bytes) >> (16 * index as u32);
    ((two & 0xff) | ((two << 8) & 0xff_0000)).to_bytes()
}

/// A bundle's weights, in the parts that a level multiplies by: three signed bytes, or two parts of 16 bits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BundleWeights([i32; 3]);

impl BundleWeights {
    /// It takes the first of them, which must be from -2^23 to 2^23 - 2^16.
    #[inline(always)]
    pub fn new<S: Simd>(_: S, weights: [i32; 4]) -> Self {
        if !is_wide::<S>() {
            let ([a, b, ..], low) = (weights, (1 << LOW_BITS) - 1);
            return Self(cast([a & low, b & low, a >> LOW_BITS, b >> LOW_BITS, 0, 0].map(|part| part as i16)));
        }
        let mut digits = [[0_u8; 4]; 3];
        for (tap, weight) in weights.into_iter().enumerate() {
            // Raised so that every digit is a plain byte, which is then 128 too much.
            [digits[0][tap], digits[1][tap], digits[2][tap], _] = ((weight + 0x80_8080) ^ 0x80_8080).to_le_bytes();
        }
        Self(cast(digits))
    }
}

/// Each lane's sum, in a part for each part of the weights.
#[derive(Clone, Copy)]
pub struct BundleSums<S: Simd>(S, [S::i32s; 3]);

impl<S: Simd> BundleSums<S> {
    #[inline(always)]
    pub fn new(simd: S, start: i32) -> Self {
        Self(simd, [S::i32s::splat(simd, start), S::i32s::splat(simd, 0), S::i32s::splat(simd, 0)])
    }

    /// The weights must be for this level.
    #[inline(always)]
    pub fn add(&mut self, bundles: S::u8s, BundleWeights(weights): BundleWeights) {
        let Self(simd, ref mut sums) = *self;
        for part in 0..if is_wide::<S>() { 3 } else { 2 } {
            sums[part] = match is_wide::<S>() {
                true => add_byte_dots(simd, sums[part], bundles, cast(weights[part])),
                false => sums[part] + dot(simd, bundles, S::i32s::splat(simd, weights[part]).bitcast()),
            };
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
fn bundles_are_weighed_exactly() {
    fn check<S: Simd>(simd: S, weights: [i32; 4]) {
        let (bytes, mut sums) = (S::u8s::from_fn(simd, |i| (255 - 37 * i as i32) as u8), BundleSums::new(simd, 7));
        for (index, first) in (0..4).step_by(size_at::<S>()).enumerate() {
            let own = std::array::from_fn(|tap| weights[(first + tap) % 4]);
            sums.add(of_bytes::<S>(bytes, index), BundleWeights::new(simd, own));
        }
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
