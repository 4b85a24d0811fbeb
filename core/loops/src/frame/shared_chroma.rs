//! Decodes bytes whose chroma is subsampled, and converts each sample once for all the pixels that share it.
//!
//! A lane takes a word of four pixels. Their four phases are separate vectors, so two of those, in each of two
//! rows, have the same chroma.

use fearless_simd::{Bytes, Simd, SimdBase, SimdCvtFloat};
use oxpp_base::simd::narrow::words_of_bytes;
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};

use super::ahead::Ahead;
use super::stretch::{RowBelow, Stretch};

/// From luma and chroma to three components, which must stay below 2^31. What depends on chroma alone is shared.
pub trait Decode: Copy {
    fn of<V: Real>(self, yuv: [V; 3]) -> [V; 3];
}

/// A float, or a vector of them, so that one function serves both.
pub trait Real: Copy {
    fn constant(self, value: f32) -> Self;
    fn less(self, value: f32) -> Self;
    /// With one rounding.
    fn times_plus(self, factor: f32, addend: Self) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn less(self, value: f32) -> Self {
        self - value
    }

    #[inline(always)]
    fn times_plus(self, factor: f32, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

#[derive(Clone, Copy)]
struct Vector<S: Simd>(S, S::f32s);

impl<S: Simd> Real for Vector<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self(self.0, SimdBase::splat(self.0, value))
    }

    #[inline(always)]
    fn less(self, value: f32) -> Self {
        Self(self.0, self.1 - value)
    }

    #[inline(always)]
    fn times_plus(self, factor: f32, addend: Self) -> Self {
        Self(self.0, fearless_simd::SimdFloat::mul_add_precise(self.1, self.constant(factor).1, addend.1))
    }
}

impl Stretch<'_> {
    /// As [`convert_bytes`](Self::convert_bytes), for a source in any subsampling.
    #[inline(always)]
    pub fn decode(self, function: impl Decode) -> usize {
        // SSE2 has no byte shuffle.
        if !self.columns_share_chroma || matches!(self.token, Token::Baseline(_)) {
            return self.convert_bytes(
                #[inline(always)]
                move |yuv| function.of(yuv),
            );
        }
        let Self { token, inputs: [[luma, cb, cr, _], _], outputs: [a, b, c, _], ahead, below, .. } = self;
        match below {
            Some(RowBelow { luma: lower, outputs: [d, e, f, _], done }) => {
                let outputs = [[a, b, c], [&mut d.0[..], &mut e.0[..], &mut f.0[..]]];
                dispatch!(token, simd => decode_rows(simd, function, [luma, lower], [cb, cr], outputs, ahead));
                *done = true;
            }
            None => dispatch!(token, simd => decode_rows(simd, function, [luma], [cb, cr], [[a, b, c]], ahead)),
        }
        3
    }
}

#[inline(always)]
fn decode_rows<S: Simd, const ROWS: usize>(
    simd: S,
    function: impl Decode,
    lumas: [&[u8]; ROWS],
    [cb, cr]: [&[u8]; 2],
    mut outputs: [[&mut [u8]; 3]; ROWS],
    ahead: &Ahead,
) {
    let lanes = S::u8s::LEN;
    if lanes == 16 {
        unreachable!("the baseline converts each pixel");
    }
    let phases = [phase(simd, 0), phase(simd, 1), phase(simd, 2), phase(simd, 3)];
    for x in (0..cb.len() / lanes).map(|vector| vector * lanes) {
        if x.is_multiple_of(CACHE_LINE) {
            ahead.fetch(x / CACHE_LINE);
        }
        let (cb, cr) = (S::u8s::from_slice(simd, &cb[x..][..lanes]), S::u8s::from_slice(simd, &cr[x..][..lanes]));
        for (luma, outputs) in lumas.iter().zip(&mut outputs) {
            let (luma, mut results) =
                (S::u8s::from_slice(simd, &luma[x..][..lanes]), [[S::f32s::splat(simd, 0.0); 4]; 3]);
            for (i, &own) in phases.iter().enumerate() {
                let shared = phases[i / 2 * 2];
                let pixel = function.of([pick(simd, luma, own), pick(simd, cb, shared), pick(simd, cr, shared)]);
                for c in 0..3 {
                    results[c][i] = pixel[c].1;
                }
            }
            for (output, results) in outputs.iter_mut().zip(results) {
                words_of_bytes(simd, results).store_slice(&mut output[x..][..lanes]);
            }
        }
    }
}

/// The shuffle that leaves each word with just its byte `index`.
#[inline(always)]
fn phase<S: Simd>(simd: S, index: usize) -> S::u8s {
    SimdBase::from_fn(
        simd,
        #[inline(always)]
        |i| if i % 4 == 0 { (i % 16 + index) as u8 } else { 0x80 },
    )
}

#[inline(always)]
fn pick<S: Simd>(simd: S, bytes: S::u8s, phase: S::u8s) -> Vector<S> {
    Vector(simd, S::f32s::float_from(S::i32s::from_bytes(bytes.swizzle_dyn_within_blocks(phase))))
}
