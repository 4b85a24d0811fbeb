//! Functions of each value of a row, vectorised. They must own what they capture: a reference keeps the
//! compiler from vectorising.

use std::any::TypeId;

use bytemuck::{Pod, cast_mut, cast_slice_mut};
use fearless_simd::Simd;
use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::simd::narrow::to_bytes;
use oxpp_base::simd::store::CHUNK;
use oxpp_base::simd::{Token, dispatch};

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

/// Truncates and saturates a chunk to an integer type. With `MODERATE`, no number may reach 2^31.
#[inline(always)]
pub fn truncate_chunk<S: Simd, D: Scalar, const MODERATE: bool>(simd: S, numbers: &[f32; CHUNK]) -> [D; CHUNK] {
    if TypeId::of::<D>() != TypeId::of::<u8>() {
        return map_chunk(numbers, truncate_f32);
    }
    let mut results = [D::zeroed(); CHUNK];
    to_bytes::<S, MODERATE>(simd, numbers, cast_mut(&mut results));
    results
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
                // SAFETY: the assertion shows that each row is as long as `out`.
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
    let mut done = 0;
    if TypeId::of::<D>() == TypeId::of::<u8>() {
        let (chunks, bytes) = (from.as_chunks().0, cast_slice_mut::<D, u8>(out).as_chunks_mut().0);
        done = chunks.len().min(bytes.len()) * CHUNK;
        dispatch!(token, simd => for (from, bytes) in chunks.iter().zip(bytes) {
            to_bytes::<_, false>(simd, &map_chunk(from, function), bytes);
        });
    }
    map_row(token, &from[done..], &mut out[done..], move |value| truncate_f32(function(value)));
}
