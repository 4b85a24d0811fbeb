//! Runs an operation that is written for whole vectors, one for each of three components.

#![allow(clippy::needless_range_loop, reason = "the compiler unrolls counted loops, so the vectors stay in registers")]

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CACHE_LINE;

use super::ahead::Ahead;
use super::band::Band;
use super::shape::Shape;
use super::stretch::{STEP, Stretch};

/// From three components of bytes to `K`, which is 1 or 3.
pub trait ByteFunction<const K: usize>: Copy {
    /// Whether it is so little work that the commonest formats repay loops of their own.
    const IS_LIGHT: bool;

    fn of_bytes<S: Simd>(&self, simd: S, components: [S::u8s; 3]) -> [S::u8s; K];
}

pub trait FloatFunction: Copy {
    fn of_floats<S: Simd>(&self, simd: S, components: [S::f32s; 3]) -> [S::f32s; 3];
}

impl Stretch<'_> {
    /// For frames of `u8`.
    #[inline(always)]
    pub fn convert_byte_vectors<const K: usize, F: ByteFunction<K>>(mut self, function: F) -> usize {
        let (band, token, ahead) = (self.take_band(K), self.token, self.ahead);
        dispatch!(token, simd => {
            let (function, ahead) = (function, ahead);
            if !(const { F::IS_LIGHT } && fuse(simd, &band, ahead, &function)) {
                band.walk::<K>(token, ahead, #[inline(always)] |_, [lines, _], results| {
                    convert_step(simd, &function, lines, results)
                });
            }
        });
        K
    }

    /// For frames of `f32`.
    #[inline(always)]
    pub fn convert_float_vectors(self, function: impl FloatFunction) -> usize {
        let Self { token, ahead, inputs: [inputs, _], outputs: [a, b, c, _], .. } = self;
        let inputs: [&[f32]; 3] = [cast_slice(inputs[0]), cast_slice(inputs[1]), cast_slice(inputs[2])];
        let outputs: [&mut [f32]; 3] = [cast_slice_mut(a), cast_slice_mut(b), cast_slice_mut(c)];
        dispatch!(token, simd => convert_rows(simd, function, ahead, inputs, outputs));
        3
    }
}

/// Returns whether the band has a pair of shapes with a loop of its own.
#[inline(always)]
fn fuse<S: Simd, const K: usize>(simd: S, band: &Band, ahead: &Ahead, function: &impl ByteFunction<K>) -> bool {
    let is_reversed = band.source.order[..3] == [2, 1, 0];
    macro_rules! fuse {
        ($from:expr => $to:expr) => {
            band.fuse_reading::<S, _, 1>(
                simd,
                ahead,
                [$from, $to],
                // SAFETY: it is given pixels of the source, which has that shape.
                #[inline(always)]
                |row, x| unsafe { $from.read(simd, row, x, false) },
                #[inline(always)]
                |[a, b, c, _]| {
                    let results = function.of_bytes(simd, if is_reversed { [c, b, a] } else { [a, b, c] });
                    [results[0], results[1 % K], results[2 % K]]
                },
            )
        };
    }
    if !is_reversed && band.source.order[..3] != [0, 1, 2] {
        false
    } else if const { K == 1 } {
        fuse!(Shape::Threes => Shape::Planes(1)) || fuse!(Shape::Fours => Shape::Planes(1))
    } else {
        fuse!(Shape::Threes => Shape::Threes)
    }
}

#[inline(always)]
fn convert_step<S: Simd, const K: usize>(
    simd: S,
    function: &impl ByteFunction<K>,
    [a, b, c, _]: [&[u8; STEP]; 4],
    results: [&mut [u8; STEP]; K],
) {
    let lanes = S::u8s::LEN;
    for x in (0..STEP / lanes).map(|vector| vector * lanes) {
        let [a, b, c] = [&a[x..][..lanes], &b[x..][..lanes], &c[x..][..lanes]];
        let components = [S::u8s::from_slice(simd, a), S::u8s::from_slice(simd, b), S::u8s::from_slice(simd, c)];
        let vectors = function.of_bytes(simd, components);
        for c in 0..K {
            vectors[c].store_slice(&mut results[c][x..][..lanes]);
        }
    }
}

#[inline(always)]
fn convert_rows<S: Simd>(
    simd: S,
    function: impl FloatFunction,
    ahead: &Ahead,
    [a, b, c]: [&[f32]; 3],
    outputs: [&mut [f32]; 3],
) {
    let (lanes, per_line) = (S::f32s::LEN, CACHE_LINE / size_of::<f32>());
    for x in (0..a.len() / lanes).map(|vector| vector * lanes) {
        if x.is_multiple_of(per_line) {
            ahead.fetch(x / per_line);
        }
        let [a, b, c] = [&a[x..][..lanes], &b[x..][..lanes], &c[x..][..lanes]];
        let components = [S::f32s::from_slice(simd, a), S::f32s::from_slice(simd, b), S::f32s::from_slice(simd, c)];
        let vectors = function.of_floats(simd, components);
        for c in 0..3 {
            vectors[c].store_slice(&mut outputs[c][x..][..lanes]);
        }
    }
}
