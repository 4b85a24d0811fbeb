//! Bytes through a table.

use fearless_simd::{Simd, SimdBase};

use super::Token;
use crate::dispatch;

/// Sets each byte of `to` to the entry that the same byte of `from` chooses.
pub fn translate(token: Token, table: &[u8; 256], from: &[u8], to: &mut [u8]) {
    dispatch!(token, simd => translate_at_level(simd, table, from, to));
}

/// The same within a level's code.
#[inline(always)]
pub fn translate_at_level<S: Simd>(_: S, table: &[u8; 256], from: &[u8], to: &mut [u8]) {
    // SAFETY: `S` proves the instructions for its own width. Those of 64 bytes have AVX-512's BW and VBMI.
    let done = unsafe {
        match S::u8s::LEN {
            #[cfg(target_arch = "x86_64")]
            64 => permute(table, from, to),
            #[cfg(target_arch = "x86_64")]
            32 => shuffle(table, from, to),
            #[cfg(target_arch = "aarch64")]
            16 => permute(table, from, to),
            _ => 0,
        }
    };
    for (to, &index) in to[done..].iter_mut().zip(&from[done..]) {
        *to = table[usize::from(index)];
    }
}

/// Translates whole vectors, and returns how many bytes that was.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vbmi")]
#[inline]
fn permute(table: &[u8; 256], from: &[u8], to: &mut [u8]) -> usize {
    use std::arch::x86_64::*;

    // SAFETY: an array of 64 bytes has a vector's bytes.
    let load = |bytes: &[u8; 64]| unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) };
    let [a, b, c, d] = std::array::from_fn(|quarter| load(&table.as_chunks().0[quarter]));
    for (from, to) in from.as_chunks::<64>().0.iter().zip(to.as_chunks_mut::<64>().0) {
        let indices = load(from);
        let (low, high) = (_mm512_permutex2var_epi8(a, indices, b), _mm512_permutex2var_epi8(c, indices, d));
        let entries = _mm512_mask_blend_epi8(_mm512_movepi8_mask(indices), low, high);
        // SAFETY: `to` is a writable array of 64 bytes, and the store needs no alignment.
        unsafe { _mm512_storeu_si512(to.as_mut_ptr().cast(), entries) };
    }
    from.len().min(to.len()) / 64 * 64
}

/// The same with AVX2, whose shuffles look up sixteen entries, or give zero for an index with its highest bit.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn shuffle(table: &[u8; 256], from: &[u8], to: &mut [u8]) -> usize {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    let row = |row: usize| _mm256_broadcastsi128_si256(cast(table.as_chunks::<16>().0[row]));
    for (from, to) in from.as_chunks::<32>().0.iter().zip(to.as_chunks_mut::<32>().0) {
        let (low, high) = (cast(*from), _mm256_xor_si256(cast(*from), _mm256_set1_epi8(i8::MIN)));
        let of_two =
            |i: usize| _mm256_or_si256(_mm256_shuffle_epi8(row(i), low), _mm256_shuffle_epi8(row(i + 8), high));
        let of_four = |i: usize| _mm256_blendv_epi8(of_two(i), of_two(i + 1), _mm256_slli_epi16::<3>(low));
        let of_eight = |i: usize| _mm256_blendv_epi8(of_four(i), of_four(i + 2), _mm256_slli_epi16::<2>(low));
        *to = cast(_mm256_blendv_epi8(of_eight(0), of_eight(4), _mm256_slli_epi16::<1>(low)));
    }
    from.len().min(to.len()) / 32 * 32
}

/// The same with NEON, whose lookups leave a byte alone where its index is beyond their 64 entries.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
#[inline]
fn permute(table: &[u8; 256], from: &[u8], to: &mut [u8]) -> usize {
    use std::arch::aarch64::*;

    let quarters: [uint8x16x4_t; 4] = bytemuck::cast(*table);
    for (from, to) in from.as_chunks::<16>().0.iter().zip(to.as_chunks_mut::<16>().0) {
        let mut indices = bytemuck::cast(*from);
        let mut entries = vqtbl4q_u8(quarters[0], indices);
        for quarter in &quarters[1..] {
            indices = vsubq_u8(indices, vdupq_n_u8(64));
            entries = vqtbx4q_u8(entries, *quarter, indices);
        }
        *to = bytemuck::cast(entries);
    }
    from.len().min(to.len()) / 16 * 16
}
