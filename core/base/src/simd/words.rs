//! From interleaved pixels of bytes straight to a word for each sample, and from such words back to bytes.

use std::hint::black_box;

use fearless_simd::{Bytes, Simd, SimdBase};

use super::blockwise::{BLOCK, from_blocks, pack};
use super::permute::is_wide;

/// One channel of a vector's worth of pixels, in an order that only [`to_bytes`] need know.
pub type Words<S> = [<S as Simd>::i32s; 4];

/// For pixels of `N` channels, at a level that [has a byte shuffle](super::channels::has_byte_shuffle).
#[derive(Clone, Copy)]
pub struct Widener<S: Simd, const N: usize> {
    simd: S,
    /// For each result, where its words' bytes are in a load. The last load starts early, to end with the pixels.
    places: [[S::u8s; 2]; 3],
    /// For AVX-512, each word's lowest byte.
    lowest: u64,
}

impl<S: Simd, const N: usize> Widener<S, N> {
    /// Bytes across which a shuffle reaches, which is also the pixels in a run.
    const RUN: usize = if S::u8s::LEN == 64 { 64 } else { BLOCK };
    const EARLY: usize = Self::RUN - Self::RUN / 4 * N;

    /// The results are these channels.
    #[inline(always)]
    pub fn new(simd: S, channels: [u8; 3]) -> Self {
        // Any index with the highest bit gives zero.
        let first = S::u8s::from_fn(
            simd,
            #[inline(always)]
            |i| if i % 4 == 0 { (i % Self::RUN / 4 * N) as u8 } else { 0x80 },
        );
        let mut places = [[first; 2]; 3];
        for (places, channel) in places.iter_mut().zip(channels) {
            *places = [first + channel, first + (channel + Self::EARLY as u8)];
        }
        // If it knew the mask, the compiler would spend a second instruction on clearing.
        Self { simd, places, lowest: black_box(u64::MAX / 0xf) }
    }

    /// # Safety
    /// A vector's worth of pixels must be readable.
    #[inline(always)]
    pub unsafe fn read(&self, pixels: *const u8) -> [Words<S>; 3] {
        let mut words = [[S::i32s::splat(self.simd, 0); 4]; 3];
        for quarter in 0..4 {
            let start = pixels.wrapping_add(quarter * Self::RUN / 4 * N - quarter / 3 * Self::EARLY);
            // SAFETY: each load ends within its run of the pixels.
            let bytes = unsafe {
                match is_wide::<S>() {
                    true => start.cast::<S::u8s>().read_unaligned(),
                    false => from_blocks(
                        self.simd,
                        #[inline(always)]
                        |block| *start.add(block * BLOCK * N).cast(),
                    ),
                }
            };
            for (words, places) in words.iter_mut().zip(&self.places) {
                words[quarter] = S::i32s::from_bytes(lowest_bytes::<S>(bytes, places[quarter / 3], self.lowest));
            }
        }
        words
    }
}

#[inline(always)]
fn lowest_bytes<S: Simd>(bytes: S::u8s, places: S::u8s, _lowest: u64) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    if is_wide::<S>() {
        use std::arch::x86_64::_mm512_maskz_permutexvar_epi8 as permute;
        use std::mem::transmute_copy;
        // SAFETY: the wide level has the instruction, and its vectors are the instruction's.
        return unsafe { transmute_copy(&permute(_lowest, transmute_copy(&places), transmute_copy(&bytes))) };
    }
    bytes.swizzle_dyn_within_blocks(places)
}

/// Saturates, and puts the pixels in their order.
#[inline(always)]
pub fn to_bytes<S: Simd>(simd: S, words: Words<S>) -> S::u8s {
    let bytes = pack(simd, words);
    if !is_wide::<S>() {
        return bytes;
    }
    // Each block has four pixels of each quarter.
    bytes.swizzle_dyn(S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| (i / 4 % 4 * BLOCK + i / BLOCK * 4 + i % 4) as u8,
    ))
}
