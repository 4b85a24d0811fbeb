//! Sums of bytes and of their products without widening them first, and shuffles that keep channels apart in those.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u16x16};

use super::blockwise::{BLOCK, add_byte_dots, dot_bytes, dot_shorts, sum_distances};

/// Whether one instruction adds four products of bytes.
#[inline(always)]
fn has_byte_dots<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::u8s::LEN == 64
}

/// Adds each lane's four bytes. Unless the lanes must stay `apart`, one may get its neighbour's as well.
#[inline(always)]
pub fn add_bytes<S: Simd>(simd: S, sums: S::i32s, bytes: S::u8s, apart: bool) -> S::i32s {
    if has_byte_dots::<S>() {
        add_byte_dots(simd, sums, bytes, [1; 4])
    } else if apart {
        sums + dot_shorts(simd, dot_bytes(simd, bytes, [1; 2]), S::i16s::splat(simd, 1))
    } else {
        sums + sum_distances(simd, bytes, S::u8s::splat(simd, 0)).bitcast::<S::i32s>()
    }
}

/// What [`add_byte_products`] takes from each second factor.
#[inline(always)]
pub fn factor_offset<S: Simd>() -> u8 {
    if has_byte_dots::<S>() { 128 } else { 0 }
}

/// Adds each lane's four products of `a` and `b` less [`factor_offset`]. Sums wrap.
#[inline(always)]
pub fn add_byte_products<S: Simd>(simd: S, sums: S::i32s, a: S::u8s, b: S::u8s) -> S::i32s {
    #[cfg(target_arch = "x86_64")]
    if has_byte_dots::<S>() {
        use std::arch::x86_64::_mm512_dpbusd_epi32;
        use std::mem::transmute_copy;
        let signed = b ^ 0x80;
        // SAFETY: the level of that width has the instruction, and every operand and the result have that width.
        return unsafe {
            transmute_copy(&_mm512_dpbusd_epi32(transmute_copy(&sums), transmute_copy(&a), transmute_copy(&signed)))
        };
    }
    let (a, b) = (S::u16s::from_bytes(a), S::u16s::from_bytes(b));
    let lower = dot_shorts(simd, (a & 0xff).bitcast(), (b & 0xff).bitcast());
    sums + (lower + dot_shorts(simd, (a >> 8).bitcast(), (b >> 8).bitcast()))
}

/// Of four channels of `bytes` bytes each, which is 1 or 2. Word `i` of each block gets that block's channel `i`.
#[inline(always)]
pub fn words_by_channel<S: Simd>(simd: S, pixels: S::u8s, bytes: usize) -> S::u8s {
    // SSE2 has no byte shuffle.
    if S::u8s::LEN == BLOCK {
        let upper = |vector: S::u8s| S::u64s::from_bytes(vector).zip_high(S::u64s::from_bytes(vector)).to_bytes();
        let paired = if bytes == 1 { pixels.zip_low(upper(pixels)) } else { pixels };
        return S::u16s::from_bytes(paired).zip_low(S::u16s::from_bytes(upper(paired))).to_bytes();
    }
    pixels.swizzle_dyn_within_blocks(S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| ((i % 4 / bytes * 4 + i % BLOCK / 4) * bytes + i % bytes) as u8,
    ))
}

/// Of three channels of `bytes` bytes each. Vector `i` gets channel `i`, though not in the pixels' order: at any place the
/// three vectors have three different channels, so no element has to leave its place.
#[inline(always)]
pub fn vectors_by_channel<S: Simd>(simd: S, [first, second, third]: [S::u8s; 3], bytes: usize) -> [S::u8s; 3] {
    #[inline(always)]
    fn has_channel<S: Simd>(simd: S, vector: usize, channel: usize, bytes: usize) -> S::u8s {
        S::u8s::from_fn(
            simd,
            #[inline(always)]
            |i| if (vector * S::u8s::LEN + i) / bytes % 3 == channel { 0xff } else { 0 },
        )
    }
    let (of_first, of_second) = (first ^ third, second ^ third);
    let zero = third ^ (of_first & has_channel(simd, 0, 0, bytes)) ^ (of_second & has_channel(simd, 1, 0, bytes));
    let one = third ^ (of_first & has_channel(simd, 0, 1, bytes)) ^ (of_second & has_channel(simd, 1, 1, bytes));
    [zero, one, of_first ^ second ^ zero ^ one]
}

/// Writes each byte's sum with those before it, `carry` and its word of `addends`. `carry` then gains all the bytes. Its
/// lanes are equal. Sums wrap.
#[inline(always)]
pub fn add_running_sums<S: Simd>(
    simd: S,
    bytes: &[u8; BLOCK],
    carry: &mut S::i32s,
    addends: &[i32; BLOCK],
    sums: &mut [i32; BLOCK],
) {
    let (lanes, zeros) = (S::i32s::LEN, S::i32s::splat(simd, 0));
    let mut own = [zeros; BLOCK / 4];
    if has_byte_dots::<S>() {
        for (word, bytes) in bytes.as_chunks::<4>().0.iter().enumerate() {
            let counts = S::u8s::from_fn(
                simd,
                #[inline(always)]
                |i| 0x80 + u8::from(4 * word + i % 4 <= i / 4),
            );
            own[0] =
                add_byte_products(simd, own[0], S::u32s::splat(simd, u32::from_ne_bytes(*bytes)).to_bytes(), counts);
        }
    } else {
        // Eight at a time, as shorts.
        let (lower, upper) = u8x16::from_slice(simd, bytes).widen();
        let mut shorts = lower.combine(upper);
        let none = u16x16::splat(simd, 0);
        shorts += none.slide_within_blocks::<7>(shorts);
        shorts += none.slide_within_blocks::<6>(shorts);
        shorts += none.slide_within_blocks::<4>(shorts);
        let (lower, upper) = shorts.widen();
        let words: [i32; BLOCK] = bytemuck::cast([lower.to_array(), upper.to_array()]);
        for (own, words) in own.iter_mut().zip(words.chunks_exact(lanes)) {
            *own = S::i32s::from_slice(simd, words);
        }
    }
    for vector in 0..BLOCK / lanes {
        let addends = S::i32s::from_slice(simd, &addends[vector * lanes..][..lanes]);
        (own[vector] + *carry + addends).store_slice(&mut sums[vector * lanes..][..lanes]);
        if (vector + 1) * lanes % 8 == 0 {
            *carry += S::i32s::splat(simd, own[vector][lanes - 1]);
        }
    }
}
