//! Between interleaved pixels of bytes and a vector for each of their channels, with no table to build.

use fearless_simd::{Bytes, Select, Simd, SimdBase};

use super::blockwise::{BLOCK, from_blocks, pack_shorts, zip_high, zip_low};
use super::permute::{Line, is_wide};

/// Whether one instruction can move each byte of a block to any place in it. SSE2 has none.
#[inline(always)]
pub const fn has_byte_shuffle<S: Simd>() -> bool {
    !cfg!(target_arch = "x86_64") || S::u8s::LEN > BLOCK
}

/// The channels of `N` vectors of pixels, which follow one another in memory. `N` is 2, 3 or 4.
#[inline(always)]
pub fn split<S: Simd, const N: usize>(simd: S, pixels: [S::u8s; N]) -> [S::u8s; N] {
    // Below AVX-512, each block of the vectors gets a run of pixels of its own.
    let blocks = S::u8s::LEN / BLOCK;
    let runs = regroup(simd, pixels, |vector, block| {
        let place = block * N + vector;
        (place / blocks, place % blocks)
    });
    match N {
        3 if is_wide::<S>() => permute_three(simd, runs, &const { wide_places(false) }),
        3 if has_byte_shuffle::<S>() => shuffle_each(simd, exchange(simd, runs, [0, 2, 1]), &const { places(false) }),
        2 => unriffle(simd, runs),
        4 if is_wide::<S>() => unriffle(simd, unriffle(simd, runs)),
        _ => riffle::<S, N>(riffle::<S, N>(riffle::<S, N>(riffle::<S, N>(runs)))),
    }
}

/// Undoes [`split`].
#[inline(always)]
pub fn merge<S: Simd, const N: usize>(simd: S, channels: [S::u8s; N]) -> [S::u8s; N] {
    let runs = match N {
        3 if is_wide::<S>() => permute_three(simd, channels, &const { wide_places(true) }),
        3 if has_byte_shuffle::<S>() => {
            exchange(simd, shuffle_each(simd, channels, &const { places(true) }), [0, 1, 2])
        }
        3 => unriffle(simd, unriffle(simd, unriffle(simd, unriffle(simd, channels)))),
        2 => riffle::<S, N>(channels),
        _ => riffle::<S, N>(riffle::<S, N>(channels)),
    };
    regroup(simd, runs, |vector, block| {
        let place = vector * S::u8s::LEN / BLOCK + block;
        (place % N, place / N)
    })
}

/// Gives each vector and block the one at its `origin`. AVX-512 has no need.
#[inline(always)]
fn regroup<S: Simd, const N: usize>(
    simd: S,
    vectors: [S::u8s; N],
    origin: impl Fn(usize, usize) -> (usize, usize),
) -> [S::u8s; N] {
    if is_wide::<S>() {
        return vectors;
    }
    let mut results = vectors;
    for (i, result) in results.iter_mut().enumerate() {
        *result = from_blocks(
            simd,
            #[inline(always)]
            |block| {
                let (vector, block) = origin(i, block);
                vectors[vector].as_slice().as_chunks().0[block]
            },
        );
    }
    results
}

/// Where each of the bytes of 64 pixels of three comes from.
const fn wide_places(merges: bool) -> [Line; 3] {
    let (mut places, mut packed) = ([[0; _]; 3], 0);
    while packed < 3 * 64 {
        let apart = packed % 3 * 64 + packed / 3;
        let (to, from) = if merges { (packed, apart) } else { (apart, packed) };
        places[to / 64][to % 64] = from as u8;
        packed += 1;
    }
    places
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused, reason = "only AVX-512 is wide"))]
fn permute_three<S: Simd, const N: usize>(_: S, vectors: [S::u8s; N], places: &[Line; 3]) -> [S::u8s; N] {
    assert!(is_wide::<S>());
    let mut results = vectors;
    #[cfg(target_arch = "x86_64")]
    for (result, &places) in results.iter_mut().zip(places) {
        use std::arch::x86_64::*;
        use std::mem::transmute_copy;
        // SAFETY: the wide level has these instructions, and its vectors are theirs.
        *result = unsafe {
            let (places, [first, second, third]) = (bytemuck::cast(places), transmute_copy(&vectors));
            let (of_two, is_third) = (_mm512_permutex2var_epi8(first, places, second), _mm512_movepi8_mask(places));
            transmute_copy(&_mm512_mask_permutexvar_epi8(of_two, is_third, places, third))
        };
    }
    results
}

/// Sixteen pixels of three fill three blocks, and at any one place those have three different channels. This is each
/// pixel's place for each channel, or to merge each place's pixel.
const fn places(merges: bool) -> [Line; 3] {
    let (mut places, mut i) = ([[0; _]; 3], 0);
    while i < 3 * 64 {
        let (c, start, pixel) = (i / 64, i % 64 / BLOCK * BLOCK, i % BLOCK);
        let place = (3 * pixel + c) % BLOCK;
        let (to, from) = if merges { (place, pixel) } else { (pixel, place) };
        places[c][start + to] = from as u8;
        i += 1;
    }
    places
}

#[inline(always)]
fn shuffle_each<S: Simd, const N: usize>(simd: S, mut vectors: [S::u8s; N], places: &[Line; 3]) -> [S::u8s; N] {
    for (vector, places) in vectors.iter_mut().zip(places) {
        *vector = vector.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, &places[..S::u8s::LEN]));
    }
    vectors
}

/// At a place whose remainder by three is `r`, result `i` has the byte of vector `i + turns[r]`, counting round.
#[inline(always)]
fn exchange<S: Simd, const N: usize>(simd: S, vectors: [S::u8s; N], turns: [usize; 3]) -> [S::u8s; N] {
    let remainders = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| (i % BLOCK % 3) as u8,
    );
    let mut results = vectors;
    for (i, result) in results.iter_mut().enumerate() {
        for r in 1..3 {
            *result = remainders.simd_eq(r as u8).select(vectors[(i + turns[r]) % N], *result);
        }
    }
    results
}

/// Interleaves the first half of a run's bytes with the second.
#[inline(always)]
fn riffle<S: Simd, const N: usize>(vectors: [S::u8s; N]) -> [S::u8s; N] {
    let mut results = vectors;
    for (i, result) in results.iter_mut().enumerate() {
        let (first, second) = (vectors[i / 2], vectors[(i + N) / 2]);
        let second = if N % 2 == 1 { second.slide_within_blocks::<{ BLOCK / 2 }>(second) } else { second };
        *result = match (is_wide::<S>(), i % 2) {
            (true, 0) => first.zip_low(second),
            (true, _) => first.zip_high(second),
            (false, 0) => zip_low::<S>(first, second),
            (false, _) => zip_high::<S>(first, second),
        };
    }
    results
}

/// A run's even bytes, and then its odd ones.
#[inline(always)]
fn unriffle<S: Simd, const N: usize>(simd: S, vectors: [S::u8s; N]) -> [S::u8s; N] {
    let mut results = vectors;
    for (i, result) in results.iter_mut().enumerate() {
        let (first, second) = (vectors[2 * i % N], vectors[(2 * i + 1) % N]);
        *result = match is_wide::<S>() {
            true if 2 * i < N => first.unzip_low(second),
            true => first.unzip_high(second),
            false => pack_shorts(simd, [every_other::<S>(first, 2 * i >= N), every_other::<S>(second, 2 * i + 1 >= N)]),
        };
    }
    results
}

#[inline(always)]
fn every_other<S: Simd>(bytes: S::u8s, odd: bool) -> S::i16s {
    let pairs = S::u16s::from_bytes(bytes);
    if odd { pairs >> 8 } else { pairs & 0xff }.bitcast()
}
