//! Floats to bytes by saturating packs, which the compiler only finds at half the width.

use fearless_simd::{Simd, SimdBase};

/// Truncates and saturates. NaN gives 0. With `MODERATE`, no number may reach 2^31.
#[inline(always)]
pub fn to_bytes<S: Simd, const MODERATE: bool>(simd: S, from: &[f32; 64], to: &mut [u8; 64]) {
    narrow::<S, MODERATE, false>(simd, from, to);
}

/// The same to the nearest, with ties to even.
#[inline(always)]
pub fn to_nearest_bytes<S: Simd>(simd: S, from: &[f32; 64], to: &mut [u8; 64]) {
    narrow::<S, false, true>(simd, from, to);
}

#[inline(always)]
fn narrow<S: Simd, const MODERATE: bool, const ROUNDS: bool>(_simd: S, from: &[f32; 64], to: &mut [u8; 64]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;
        // What does not convert becomes `i32::MIN`, and so 0. A minimum gives its second operand for NaN.
        macro_rules! pack {
            ($load:ident, $splat:ident, $min:ident, $convert:ident, $round:ident, $shorts:ident, $bytes:ident, $lanes:literal, |$to:ident, $packed:ident| $store:expr) => {
                for (from, to) in
                    from.as_chunks::<{ 4 * $lanes }>().0.iter().zip(to.as_chunks_mut::<{ 4 * $lanes }>().0)
                {
                    let mut whole = [$convert($splat(0.0)); 4];
                    for (i, whole) in whole.iter_mut().enumerate() {
                        let numbers = $load(from.as_ptr().add(i * $lanes));
                        let numbers = if MODERATE { numbers } else { $min($splat(255.0), numbers) };
                        *whole = if ROUNDS { $round(numbers) } else { $convert(numbers) };
                    }
                    let ($to, $packed) =
                        (to.as_mut_ptr().cast(), $bytes($shorts(whole[0], whole[1]), $shorts(whole[2], whole[3])));
                    $store;
                }
            };
        }
        // SAFETY: `S` proves the instructions for its own width, and each access stays within its chunk.
        unsafe {
            match S::u8s::LEN {
                64 => {
                    let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
                    pack!(
                        _mm512_loadu_ps,
                        _mm512_set1_ps,
                        _mm512_min_ps,
                        _mm512_cvttps_epi32,
                        _mm512_cvtps_epi32,
                        _mm512_packs_epi32,
                        _mm512_packus_epi16,
                        16,
                        |to, bytes| _mm512_storeu_si512(to, _mm512_permutexvar_epi32(order, bytes))
                    );
                }
                32 => {
                    let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
                    pack!(
                        _mm256_loadu_ps,
                        _mm256_set1_ps,
                        _mm256_min_ps,
                        _mm256_cvttps_epi32,
                        _mm256_cvtps_epi32,
                        _mm256_packs_epi32,
                        _mm256_packus_epi16,
                        8,
                        |to, bytes| _mm256_storeu_si256(to, _mm256_permutevar8x32_epi32(bytes, order))
                    );
                }
                _ => pack!(
                    _mm_loadu_ps,
                    _mm_set1_ps,
                    _mm_min_ps,
                    _mm_cvttps_epi32,
                    _mm_cvtps_epi32,
                    _mm_packs_epi32,
                    _mm_packus_epi16,
                    4,
                    |to, bytes| _mm_storeu_si128(to, bytes)
                ),
            }
        }
    }
    #[cfg(target_arch = "aarch64")]
    for (from, to) in from.as_chunks::<16>().0.iter().zip(to.as_chunks_mut::<16>().0) {
        use fearless_simd::{SimdCvtTruncate, SimdFloat};
        // NEON's conversion saturates, and gives 0 for NaN.
        let numbers = |i: usize| S::f32s::from_slice(_simd, &from[4 * i..][..4]);
        let whole = |i: usize| S::i32s::truncate_from(if ROUNDS { numbers(i).round_ties_even() } else { numbers(i) });
        super::blockwise::pack(_simd, [whole(0), whole(1), whole(2), whole(3)]).store_slice(to);
    }
}
