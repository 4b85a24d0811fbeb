//! What an operation's CPU function works on: part of a row, with each component on its own.

use std::any::TypeId;
use std::array::from_fn;
use std::cell::Cell;
use std::sync::OnceLock;

use bytemuck::{cast_mut, cast_ref, cast_slice, cast_slice_mut};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::simd::half as halves;
use oxpp_base::simd::narrow::to_bytes;
use oxpp_base::simd::store::{CACHE_LINE, OnLines};
use oxpp_base::simd::table::translate_at_level;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{ElementType, Plane, f16};

use super::ahead::Ahead;
use super::band::Band;
use super::planes::Planes;
use super::shape::Shape;
use super::side::Side;
use super::unpack::STRETCH_BYTES;

/// A stretch is a multiple of this many pixels, but for a row's last, which is whole steps.
pub const BLOCK: usize = 128;
/// Pixels in one turn of an operation's loop.
pub const STEP: usize = CACHE_LINE;

/// A band, and whether an operation has converted it.
pub struct Offer {
    pub band: Band,
    pub is_taken: Cell<bool>,
}

/// The rows are of one length, with padding beyond the frame. Absent components are zero.
///
/// A stretch with empty rows offers a whole band of bytes, which only its methods convert. If the function does not call
/// one, it gets those pixels again in rows.
pub struct Stretch<'a> {
    pub token: Token,
    /// The image of a batch, and the first pixel's column and row.
    pub image: usize,
    pub x: usize,
    pub y: usize,
    /// How many pixels a frame has.
    pub frame_pixels: usize,
    /// The source's first plane, for an operation that reads a window.
    pub source: &'a Plane,
    /// This row's components, then those of the row that shares its output chroma, which may be itself.
    pub inputs: [&'a [&'a [u8]; 4]; 2],
    pub outputs: [&'a mut [u8]; 4],
    pub(super) tables: &'a OnceLock<Vec<u32>>,
    pub(super) ahead: &'a Ahead,
    /// Whether each even column of the source has the next one's chroma.
    pub(super) columns_share_chroma: bool,
    pub(super) offer: Option<&'a Offer>,
}

impl<'a> Stretch<'a> {
    /// At this place of a source, with no rows and no offer.
    #[inline(always)]
    pub(super) fn empty(
        token: Token,
        src: &'a Planes,
        [x, y]: [usize; 2],
        tables: &'a OnceLock<Vec<u32>>,
        ahead: &'a Ahead,
    ) -> Self {
        Self {
            token,
            image: 0,
            x,
            y,
            frame_pixels: src.size.width * src.size.height,
            source: &src.planes[0],
            inputs: [&[&[]; 4]; 2],
            outputs: Default::default(),
            tables,
            ahead,
            columns_share_chroma: src.format.is_subsampled(),
            offer: None,
        }
    }

    /// What the first stretch to ask made for the whole call.
    pub fn tables(&self, make: impl FnOnce() -> Vec<u32>) -> &'a [u32] {
        self.tables.get_or_init(make)
    }

    /// Sets each pixel's leading `K` components to `function` of its leading `M`. Integers are truncated
    /// and saturated.
    #[inline(always)]
    pub fn convert<T: Scalar, const M: usize, const K: usize>(self, function: impl Fn([f32; M]) -> [f32; K]) -> usize {
        self.convert_rows::<T, M, K, false>(
            #[inline(always)]
            move |rows, i| function(numbers_at(rows, i)),
        )
    }

    /// The same for bytes, and a function whose results stay below 2^31.
    #[inline(always)]
    pub fn convert_bytes<const M: usize>(self, function: impl Fn([f32; M]) -> [f32; 3]) -> usize {
        self.convert_rows::<u8, M, 3, true>(
            #[inline(always)]
            move |rows, i| function(numbers_at(rows, i)),
        )
    }

    /// For a function of any elements: `function(rows, i)` gives pixel `i`.
    /// With `MODERATE`, its results must stay below 2^31.
    #[inline(always)]
    pub fn convert_rows<T: Scalar, const M: usize, const K: usize, const MODERATE: bool>(
        self,
        function: impl Fn([&[T; STEP]; M], usize) -> [f32; K],
    ) -> usize {
        self.convert_rows_between::<T, T, M, K, MODERATE>(function)
    }

    /// The same from one element type to another.
    #[inline(always)]
    pub fn convert_rows_between<In: Scalar, Out: Scalar, const M: usize, const K: usize, const MODERATE: bool>(
        self,
        function: impl Fn([&[In; STEP]; M], usize) -> [f32; K],
    ) -> usize {
        self.convert_steps_between::<In, Out, M, K, MODERATE>(
            #[inline(always)]
            move |sources, results| {
                #[allow(clippy::needless_range_loop, reason = "it indexes each component's row")]
                for i in 0..STEP {
                    let result = function(sources, i);
                    for c in 0..K {
                        results[c][i] = result[c];
                    }
                }
            },
        )
    }

    /// The same for a function of [`STEP`] pixels, whose parts may be loops of their own.
    #[inline(always)]
    pub fn convert_steps<T: Scalar, const M: usize, const K: usize, const MODERATE: bool>(
        self,
        function: impl Fn([&[T; STEP]; M], &mut [[f32; STEP]; K]),
    ) -> usize {
        self.convert_steps_between::<T, T, M, K, MODERATE>(function)
    }

    /// The same from one element type to another. Six inputs are three of this row's, and three of the row that shares
    /// its output chroma.
    #[inline(always)]
    pub fn convert_steps_between<In: Scalar, Out: Scalar, const M: usize, const K: usize, const MODERATE: bool>(
        mut self,
        function: impl Fn([&[In; STEP]; M], &mut [[f32; STEP]; K]),
    ) -> usize {
        if const { matches!((In::TYPE, Out::TYPE), (ElementType::U8, ElementType::U8)) } {
            let (band, token, ahead) = (self.take_band(K), self.token, self.ahead);
            dispatch!(token, simd => {
                let (function, mut numbers) = (function, [[0.0; STEP]; K]);
                band.walk::<K>(token, ahead, #[inline(always)] |_, inputs, results| {
                    function(from_fn(#[inline(always)] |c| cast_ref(*input::<_, M>([&inputs[0], &inputs[1]], c))), &mut numbers);
                    for (c, numbers) in numbers.iter().enumerate() {
                        to_bytes::<_, MODERATE>(simd, numbers, results[c]);
                    }
                })
            });
            return K;
        }
        dispatch!(self.token, simd => {
            let (function, ahead, steps) = (function, self.ahead, self.inputs[0][0].len() / size_of::<[In; STEP]>());
            let mut inputs = [&[][..]; M];
            for (c, steps_of) in inputs.iter_mut().enumerate() {
                *steps_of = &cast_slice::<u8, In>(input::<&[u8], M>(self.inputs, c)).as_chunks::<STEP>().0[..steps];
            }
            let mut outputs: [&mut [[Out; STEP]]; K] = from_fn(#[inline(always)] |_| Default::default());
            for (output, row) in outputs.iter_mut().zip(&mut self.outputs) {
                *output = &mut cast_slice_mut::<u8, Out>(row).as_chunks_mut::<STEP>().0[..steps];
            }
            let (mut results, widest) = ([[0.0; STEP]; K], size_of::<In>().max(size_of::<Out>()));
            for step in 0..steps {
                for line in step * widest..(step + 1) * widest {
                    ahead.fetch(line);
                }
                function(from_fn(#[inline(always)] |c| &inputs[c][step]), &mut results);
                for c in 0..K {
                    store::<_, Out, MODERATE>(simd, self.token, &results[c], &mut outputs[c][step]);
                }
            }
        });
        K
    }

    /// Sets each of the leading `K` components of bytes to its entry in that component's table.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the compiler unrolls a counted loop")]
    pub fn translate<const K: usize>(mut self, tables: [&[u8; 256]; K]) -> usize {
        if K == 0 && self.offer.is_none() {
            return 0;
        }
        let (band, token, ahead) = (self.take_band(K), self.token, self.ahead);
        dispatch!(token, simd => {
            let (tables, shape) = (OnLines(tables.map(|table| *table)), if K == 1 { Shape::Planes(1) } else { Shape::Threes });
            let is_fused = matches!(K, 1 | 3) && band.fuse::<_, 1>(simd, ahead, [shape; 2], #[inline(always)] |vectors| {
                let mut results = [vectors[0]; 3];
                for c in 0..K.min(3) {
                    translate_at_level(simd, &tables.0[c], vectors[c].as_slice(), results[c].as_mut_slice());
                }
                results
            });
            if !is_fused {
                band.walk::<K>(token, ahead, #[inline(always)] |_, [lines, _], results| {
                    for c in 0..K {
                        translate_at_level(simd, &tables.0[c], lines[c], results[c]);
                    }
                });
            }
        });
        K
    }

    /// Sets three components by a function of each step's column and row, for an operation that reads a window. A step
    /// may reach beyond the frame.
    #[inline(always)]
    pub fn generate<T: Scalar>(mut self, mut function: impl FnMut([usize; 2], [&mut [T; STEP]; 3])) -> usize {
        let Self { token, ahead, x: left, y: top, .. } = self;
        if const { matches!(T::TYPE, ElementType::U8) } {
            let band = self.take_band(3);
            dispatch!(token, simd => band.walk::<3>(token, ahead, #[inline(always)] |[x, y], _, [a, b, c]| {
                function([left + x, top + y], [cast_mut(a), cast_mut(b), cast_mut(c)])
            }));
            return 3;
        }
        dispatch!(token, simd => {
            let [a, b, c, _] = self.outputs.each_mut().map(|row| cast_slice_mut::<u8, T>(row).as_chunks_mut().0);
            for (step, ((a, b), c)) in a.iter_mut().zip(b).zip(c).enumerate() {
                function([left + step * STEP, top], [a, b, c]);
            }
        });
        3
    }

    /// The band that it offers, which is then converted, or else its rows of bytes as one. Those must not be used again.
    pub(super) fn take_band(&mut self, written: usize) -> Band {
        if let Some(offer) = self.offer {
            offer.is_taken.set(true);
            return offer.band;
        }
        let ([own, partner], width) = (self.inputs, self.inputs[0][0].len());
        assert!(width >= STEP && width.is_multiple_of(STEP) && own.iter().chain(partner).all(|row| row.len() >= width));
        assert!(self.outputs[..written].iter().all(|row| row.len() >= width));
        let side = |rows: &[&[u8]; 4]| Side::of_rows(rows.map(|row| row.as_ptr().cast_mut()), 4);
        let output = Side::of_rows(self.outputs.each_mut().map(|row| row.as_mut_ptr()), written);
        Band { staged_partner: Some(side(partner)), ..Band::of_row(side(own), output, width) }
    }

    /// Runs a function of `f32` on `f16` components.
    pub fn widened(mut self, function: &dyn Fn(Stretch<'_>) -> usize) -> usize {
        const PART: usize = STRETCH_BYTES / size_of::<f32>();
        let (pixels, mut written) = (self.inputs[0][0].len() / size_of::<f16>(), 0);
        let [mut inputs, mut outputs] = [[[0.0_f32; PART]; 4]; 2];
        for start in (0..pixels).step_by(PART) {
            let count = PART.min(pixels - start);
            for (narrow, wide) in self.inputs[0].iter().zip(&mut inputs) {
                halves::widen(self.token, &cast_slice(narrow)[start..][..count], &mut wide[..count]);
            }
            written = function(Stretch {
                x: self.x + start,
                inputs: [&from_fn(|c| cast_slice(&inputs[c][..count])); 2],
                outputs: outputs.each_mut().map(|row| cast_slice_mut(&mut row[..count])),
                offer: None,
                ..self
            });
            for (wide, narrow) in outputs.iter().zip(&mut self.outputs).take(written) {
                halves::narrow(self.token, &wide[..count], &mut cast_slice_mut(narrow)[start..][..count]);
            }
        }
        written
    }
}

/// One of `M`, from a row's components and its partner's.
#[inline(always)]
fn input<T, const M: usize>([own, partner]: [&[T; 4]; 2], index: usize) -> &T {
    if M > 4 && index >= 3 { &partner[index - 3] } else { &own[index] }
}

#[inline(always)]
fn numbers_at<T: Scalar, const M: usize>(rows: [&[T; STEP]; M], i: usize) -> [f32; M] {
    from_fn(
        #[inline(always)]
        |c| rows[c][i].cast(),
    )
}

#[inline(always)]
fn store<S: Simd, T: Scalar, const MODERATE: bool>(simd: S, token: Token, from: &[f32; STEP], to: &mut [T; STEP]) {
    if TypeId::of::<T>() == TypeId::of::<f16>() {
        return halves::narrow(token, from, cast_slice_mut(to));
    }
    if TypeId::of::<T>() == TypeId::of::<u8>() {
        return to_bytes::<S, MODERATE>(simd, from, cast_mut(to));
    }
    for (to, &number) in to.iter_mut().zip(from) {
        *to = if T::INTEGER { truncate_f32(number) } else { number.cast() };
    }
}
