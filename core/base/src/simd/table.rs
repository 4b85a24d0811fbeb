//! Bytes through a table.

use super::Token;

/// Sets each byte of `to` to the entry that the same byte of `from` chooses.
pub fn translate(token: Token, table: &[u8; 256], from: &[u8], to: &mut [u8]) {
    let done = match token {
        // SAFETY: this level has AVX-512's BW and VBMI.
        #[cfg(target_arch = "x86_64")]
        Token::Avx512(_) => unsafe { permute(table, from, to) },
        #[cfg(target_arch = "x86_64")]
        _ => 0,
        // SAFETY: every AArch64 processor has NEON.
        #[cfg(target_arch = "aarch64")]
        Token::Baseline(_) => unsafe { permute(table, from, to) },
    };
    for (to, &index) in to[done..].iter_mut().zip(&from[done..]) {
        *to = table[usize::from(index)];
    }
}

/// Translates whole vectors, and returns how many bytes that was.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vbmi")]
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

/// The same with NEON, whose lookups leave a byte alone where its index is beyond their 64 entries.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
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
