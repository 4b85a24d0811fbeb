//! Fixed moves of a vector's bytes, between their order in memory and the order that its lanes want.

use fearless_simd::{Bytes, Simd, SimdBase};

use super::blockwise::{BLOCK, pack, zip_low};
use super::permute::is_wide;

/// Word `i` of the result is word `from(i)`. Constant choices make one instruction.
#[inline(always)]
fn move_words<S: Simd>(simd: S, bytes: S::u8s, from: impl Fn(usize) -> usize) -> S::u8s {
    let order = S::u32s::from_fn(
        simd,
        #[inline(always)]
        |i| from(i) as u32,
    );
    #[cfg(target_arch = "x86_64")]
    // SAFETY: `S` proves the instructions for its own width, which every operand and the result have.
    unsafe {
        use std::arch::x86_64::{_mm256_permutevar8x32_epi32, _mm512_permutexvar_epi32};
        use std::mem::transmute_copy as copy;
        match S::u8s::LEN {
            32 => return copy(&_mm256_permutevar8x32_epi32(copy(&bytes), copy(&order))),
            64 => return copy(&_mm512_permutexvar_epi32(copy(&order), copy(&bytes))),
            _ => {}
        }
    }
    let words = S::u32s::from_bytes(bytes);
    S::u32s::from_fn(
        simd,
        #[inline(always)]
        |i| words[order[i] as usize],
    )
    .to_bytes()
}

/// Saturates to bytes: the first vector's lanes, then the second's, and so on.
#[inline(always)]
pub fn pack_in_order<S: Simd>(simd: S, sums: [S::i32s; 4]) -> S::u8s {
    let blocks = S::u8s::LEN / BLOCK;
    move_words(simd, pack(simd, sums), |i| i % blocks * 4 + i / blocks)
}

/// Makes the four pixels of `C` bytes that each block starts with a word for each channel. Pixels of one byte stay.
#[inline(always)]
pub fn by_channel<S: Simd, const C: usize>(simd: S, pixels: S::u8s) -> S::u8s {
    #[inline(always)]
    fn riffle<S: Simd, const C: usize>(bytes: S::u8s, zero: S::u8s) -> S::u8s {
        zip_low::<S>(bytes, if C == 3 { bytes.slide::<6>(zero) } else { bytes.slide::<8>(zero) })
    }
    const { assert!(matches!(C, 1 | 3 | 4)) };
    if C == 1 {
        return pixels;
    }
    // SSE2 has no byte shuffle.
    if cfg!(target_arch = "x86_64") && S::u8s::LEN == BLOCK {
        let zero = S::u8s::splat(simd, 0);
        return riffle::<S, C>(riffle::<S, C>(pixels, zero), zero);
    }
    pixels.swizzle_dyn_within_blocks(S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| (i % 4 * C + i % BLOCK / 4) as u8,
    ))
}

/// Loads three quarters of a vector, into the first three words of each block.
///
/// # Safety
/// That much must be readable.
#[inline(always)]
pub unsafe fn load_threes<S: Simd>(simd: S, from: *const u8) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: `S` proves the instructions for its own width, and they read just three quarters of that.
    unsafe {
        use std::arch::x86_64::*;
        use std::mem::transmute_copy as copy;
        match S::u8s::LEN {
            32 => {
                let halves = _mm256_loadu2_m128i(from.add(8).cast(), from.cast());
                return move_words(simd, copy(&halves), |i| (i + i / 4).min(7));
            }
            64 => return move_words(simd, copy(&_mm512_maskz_loadu_epi32(0xfff, from.cast())), |i| i - i / 4),
            _ => {}
        }
    }
    // SAFETY: the vector is one block, of which 12 bytes are readable.
    let halves = unsafe { [from.cast::<u64>().read_unaligned(), from.add(8).cast::<u32>().read_unaligned().into()] };
    S::u64s::from_fn(simd, |i| halves[i]).to_bytes()
}

/// Closes up the first `BYTES` of each word, from 1 to 4, at the start of the vector.
#[inline(always)]
pub fn close_up<S: Simd, const BYTES: usize>(simd: S, words: S::u8s) -> S::u8s {
    if BYTES == 4 {
        return words;
    }
    if cfg!(target_arch = "x86_64") && S::u8s::LEN == BLOCK {
        let words = S::u32s::from_bytes(words) & (u32::MAX >> (32 - 8 * BYTES));
        let whole = (0..4).fold(0, |whole, i| whole | u128::from(words[i]) << (8 * BYTES * i));
        return S::u8s::from_slice(simd, &whole.to_le_bytes());
    }
    let run = if is_wide::<S>() { S::u8s::LEN } else { BLOCK };
    let order = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| ((i % run / BYTES * 4 + i % run % BYTES) % run) as u8,
    );
    if is_wide::<S>() {
        return words.swizzle_dyn(order);
    }
    move_words(simd, words.swizzle_dyn_within_blocks(order), |i| (i / BYTES * 4 + i % BYTES) % S::u32s::LEN)
}

/// Stores the first `count` bytes, and touches no others.
///
/// # Safety
/// They must be writable, and no more than the vector has.
#[inline(always)]
pub unsafe fn store_first<S: Simd>(bytes: S::u8s, count: usize, to: *mut u8) {
    #[cfg(target_arch = "x86_64")]
    if is_wide::<S>() {
        use std::arch::x86_64::{_bzhi_u64, _mm512_mask_storeu_epi8};
        // SAFETY: the level of that width has the instructions, and the mask keeps to the writable bytes.
        return unsafe {
            _mm512_mask_storeu_epi8(to.cast(), _bzhi_u64(u64::MAX, count as u32), std::mem::transmute_copy(&bytes))
        };
    }
    let from = bytes.as_slice().as_ptr();
    macro_rules! both_ends {
        ($($size:literal)*) => {$(
            if count >= $size {
                // SAFETY: both copies lie within the first `count` bytes.
                return unsafe {
                    to.copy_from_nonoverlapping(from, $size);
                    to.add(count - $size).copy_from_nonoverlapping(from.add(count - $size), $size);
                };
            }
        )*};
    }
    both_ends!(16 8 4 2 1);
}

#[test]
fn bytes_go_where_they_are_said_to() {
    fn check<S: Simd>(simd: S, count: usize) {
        let (width, bytes) = (S::u8s::LEN, super::tests::counting(S::u8s::LEN));
        let (vector, threes, mut stored) =
            (S::u8s::from_slice(simd, &bytes), bytes[..width / 4 * 3].to_vec(), vec![0; count]);
        // SAFETY: each block of memory has just the bytes that are asked for.
        let spread = unsafe {
            store_first::<S>(vector, count, stored.as_mut_ptr());
            load_threes(simd, threes.as_ptr())
        };
        assert_eq!(stored, bytes[..count]);
        let sums = [0, 1, 2, 3].map(|part| S::i32s::from_fn(simd, |lane| bytes[part * width / 4 + lane].into()));
        assert_eq!(pack_in_order(simd, sums).as_slice(), bytes);
        let parted = [by_channel::<S, 3>(simd, spread), by_channel::<S, 4>(simd, vector)];
        let closed = [close_up::<S, 1>(simd, vector), close_up::<S, 2>(simd, vector), close_up::<S, 3>(simd, vector)];
        for (i, (word, byte)) in (0..width).map(|i| (i / 4, i % 4)).enumerate() {
            assert!(word % 4 == 3 || parted[0][i] == bytes[(word / 4 * 4 + byte) * 3 + word % 4]);
            assert_eq!(parted[1][i], bytes[(word / 4 * 4 + byte) * 4 + word % 4]);
            assert!((byte + 1..4).all(|kept| closed[kept - 1][word * kept + byte] == bytes[i]));
        }
    }
    super::tests::each_level_and_length(|token, length| {
        super::dispatch!(token, simd => check(simd, length % (4 * super::picks::lanes(token) + 1)));
    });
}
