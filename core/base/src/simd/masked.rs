//! Storing only the pixels that a mask selects.

use super::Token;
use super::store::store_some;

/// As [`store_some`] with a mask, and by masked stores where the level has them.
///
/// # Safety
/// The first `bytes` of each selected pixel must be writable at `to`.
pub unsafe fn store_masked(token: Token, from: &[u8], to: *mut u8, pixel_bytes: usize, bytes: usize, mask: &[u8]) {
    match token {
        #[cfg(target_arch = "x86_64")]
        Token::Avx512(simd) => fearless_simd::Simd::vectorize(
            simd,
            // SAFETY: the token proves the instructions, and the caller vouches for the pixels.
            #[inline(always)]
            || unsafe { wide::store(from, to, pixel_bytes, bytes, &mask[..from.len() / pixel_bytes]) },
        ),
        // SAFETY: it stores the same bytes.
        _ => unsafe { store_some(from, to, pixel_bytes, bytes, Some(mask)) },
    }
}

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;

    const LANES: usize = 64;

    /// For each byte of a vector's worth of pixels, its pixel.
    const fn owners<const PIXEL_BYTES: usize>() -> [[u8; LANES]; PIXEL_BYTES] {
        let (mut table, mut byte) = ([[0; LANES]; PIXEL_BYTES], 0);
        while byte < LANES * PIXEL_BYTES {
            table[byte / LANES][byte % LANES] = (byte / PIXEL_BYTES) as u8;
            byte += 1;
        }
        table
    }

    /// # Safety
    /// As for `store_masked`, with a flag for each pixel. The processor must have AVX-512's byte permutes.
    #[inline(always)]
    pub unsafe fn store(from: &[u8], to: *mut u8, pixel_bytes: usize, bytes: usize, mask: &[u8]) {
        macro_rules! owners {
            ($($size:literal)*) => {
                match pixel_bytes {
                    $($size => const { &owners::<$size>() }.as_slice(),)*
                    _ => unreachable!("no pixel has {pixel_bytes} bytes"),
                }
            };
        }
        let owners = owners!(1 2 3 4 6 8 12 16 24 32);
        // A pixel that is written in part has four channels, and so divides a vector.
        let written = match bytes == pixel_bytes {
            true => u64::MAX,
            false => u64::MAX / ((1 << pixel_bytes) - 1) * ((1 << bytes) - 1),
        };
        for first in (0..mask.len()).step_by(LANES) {
            let present = u64::MAX >> LANES.saturating_sub(mask.len() - first);
            // SAFETY: masked accesses touch only the flags that are present, and the pixels that those select.
            unsafe {
                let flags = _mm512_maskz_loadu_epi8(present, mask.as_ptr().add(first).cast());
                if _mm512_test_epi8_mask(flags, flags) == 0 {
                    continue;
                }
                for (owners, at) in owners.iter().zip((first * pixel_bytes..).step_by(LANES)) {
                    let flags = _mm512_permutexvar_epi8(_mm512_loadu_si512(owners.as_ptr().cast()), flags);
                    let selected = _mm512_mask_test_epi8_mask(written, flags, flags);
                    let values = _mm512_maskz_loadu_epi8(selected, from.as_ptr().wrapping_add(at).cast());
                    _mm512_mask_storeu_epi8(to.wrapping_add(at).cast(), selected, values);
                }
            }
        }
    }
}
