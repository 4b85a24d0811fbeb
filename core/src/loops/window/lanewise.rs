//! Functions of each value of a row, vectorised. They must own what they capture: a reference keeps the
//! compiler from vectorising.

use bytemuck::Pod;

use super::rows::CHUNK;
use crate::cpu::{Token, dispatch};
use crate::numeric::{Scalar, truncate_f32};

/// `out[i] = function(from[i])`
#[inline(always)]
pub fn map_row<A: Copy, B>(token: Token, from: &[A], out: &mut [B], function: impl Fn(A) -> B) {
    #[inline(always)]
    fn each<A: Copy, B>(from: &[A], out: &mut [B], function: impl Fn(A) -> B) {
        for (out, value) in out.iter_mut().zip(from) {
            *out = function(*value);
        }
    }
    dispatch!(token, simd => each(from, out, function));
}

/// The same for a chunk, in code that has its level already.
#[inline(always)]
pub fn map_chunk<A: Copy, B: Pod>(from: &[A; CHUNK], function: impl Fn(A) -> B) -> [B; CHUNK] {
    let mut out = [B::zeroed(); CHUNK];
    for (out, value) in out.iter_mut().zip(from) {
        *out = function(*value);
    }
    out
}

/// `out[i] = function(the i-th value of each row)`
#[inline(always)]
pub fn zip_rows<const N: usize, A: Copy + Default, D>(
    token: Token,
    rows: [&[A]; N],
    out: &mut [D],
    function: impl Fn([A; N]) -> D,
) {
    #[inline(always)]
    fn each<const N: usize, A: Copy + Default, D>(rows: [&[A]; N], out: &mut [D], function: impl Fn([A; N]) -> D) {
        assert!(rows.iter().all(|row| row.len() >= out.len()));
        for (i, out) in out.iter_mut().enumerate() {
            let mut values = [A::default(); N];
            for (value, row) in values.iter_mut().zip(rows) {
                // SAFETY: the assertion covers it.
                *value = unsafe { *row.get_unchecked(i) };
            }
            *out = function(values);
        }
    }
    dispatch!(token, simd => each(rows, out, function));
}

/// The same as [`map_row`], with the results truncated and saturated to an integer type.
#[inline(always)]
pub fn truncate_row<A: Copy, D: Scalar>(token: Token, from: &[A], out: &mut [D], function: impl Fn(A) -> f32 + Copy) {
    let done = match token {
        // SAFETY: the token proves AVX2.
        #[cfg(target_arch = "x86_64")]
        Token::Avx2(_) if size_of::<D>() == 1 && D::from_i32(-1) == D::zeroed() => unsafe {
            truncate_to_bytes(from, bytemuck::cast_slice_mut(out), function)
        },
        _ => 0,
    };
    map_row(token, &from[done..], &mut out[done..], move |value| truncate_f32(function(value)));
}

/// The compiler would pack each vector on its own, with three times the shuffles. It does whole groups of
/// vectors, and returns how many values that was.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn truncate_to_bytes<A: Copy>(from: &[A], out: &mut [u8], function: impl Fn(A) -> f32) -> usize {
    use std::arch::x86_64::*;
    for (from, out) in from.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0) {
        let mut integers = [_mm256_setzero_si256(); 4];
        for (v, integers) in integers.iter_mut().enumerate() {
            let mut floats = [0.0; 8];
            for (i, float) in floats.iter_mut().enumerate() {
                *float = function(from[8 * v + i]);
            }
            // NaN passes the minimum, and becomes the least integer.
            *integers = _mm256_cvttps_epi32(_mm256_min_ps(_mm256_set1_ps(255.0), bytemuck::cast(floats)));
        }
        let [a, b, c, d] = integers;
        let bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
        *out = bytemuck::cast(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
    from.len().min(out.len()) / 32 * 32
}
