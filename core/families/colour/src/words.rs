//! Widens vectors of bytes, in the order that `pack` undoes.

use fearless_simd::prelude::*;
use oxpp_base::simd::blockwise::{zip_high, zip_low};

/// Each word has two 16-bit numbers, which are given as their low bytes and their high ones.
#[inline(always)]
pub fn paired_shorts<S: Simd>(lows: [S::u8s; 2], highs: [S::u8s; 2]) -> [S::i16s; 4] {
    let (a, b) = (zip_low::<S>(lows[0], lows[1]), zip_low::<S>(highs[0], highs[1]));
    let (c, d) = (zip_high::<S>(lows[0], lows[1]), zip_high::<S>(highs[0], highs[1]));
    [
        zip_low::<S>(a, b).bitcast(),
        zip_high::<S>(a, b).bitcast(),
        zip_low::<S>(c, d).bitcast(),
        zip_high::<S>(c, d).bitcast(),
    ]
}

/// Each word has a byte of each, in 16 bits.
#[inline(always)]
pub fn paired<S: Simd>(simd: S, first: S::u8s, second: S::u8s) -> [S::i16s; 4] {
    paired_shorts::<S>([first, second], [S::u8s::splat(simd, 0); 2])
}

#[inline(always)]
pub fn to_floats<S: Simd>(simd: S, bytes: S::u8s) -> [S::f32s; 4] {
    let [a, b, c, d] = paired(simd, bytes, S::u8s::splat(simd, 0));
    [
        a.bitcast::<S::i32s>().to_float(),
        b.bitcast::<S::i32s>().to_float(),
        c.bitcast::<S::i32s>().to_float(),
        d.bitcast::<S::i32s>().to_float(),
    ]
}

/// The two in each word.
#[inline(always)]
pub fn weight_pairs<S: Simd>(simd: S, first: i16, second: i16) -> S::i16s {
    S::i32s::splat(simd, bytemuck::cast([first, second])).bitcast()
}
