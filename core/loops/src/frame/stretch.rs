//! What an operation's CPU function works on: part of a row, with each component on its own.

use std::any::TypeId;
use std::array::from_fn;
use std::sync::OnceLock;

use bytemuck::{cast_mut, cast_slice, cast_slice_mut};
use fearless_simd::Simd;
use oxpp_base::Plane;
use oxpp_base::f16;
use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::simd::half as halves;
use oxpp_base::simd::narrow::to_bytes;
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};

use super::ahead::Ahead;
use super::unpack::{Components, STRETCH_BYTES};

/// A stretch is a multiple of this many pixels.
pub const BLOCK: usize = 128;
/// Pixels in one turn of an operation's loop.
pub const STEP: usize = CACHE_LINE;

/// The row below a stretch, where it has the same chroma.
pub struct RowBelow<'a> {
    pub luma: &'a [u8],
    pub outputs: &'a mut Components,
    /// Whether the operation has made these outputs too.
    pub done: &'a mut bool,
}

/// The rows are of one length, with padding beyond the frame. Absent components are zero.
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
    pub(super) below: Option<RowBelow<'a>>,
}

impl<'a> Stretch<'a> {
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
            from_fn(|c| c),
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

    /// The same for a function of [`STEP`] pixels of the `chosen` inputs, whose parts may be loops of their own.
    #[inline(always)]
    pub fn convert_steps<T: Scalar, const M: usize, const K: usize, const MODERATE: bool>(
        self,
        chosen: [usize; M],
        function: impl Fn([&[T; STEP]; M], &mut [[f32; STEP]; K]),
    ) -> usize {
        self.convert_steps_between::<T, T, M, K, MODERATE>(chosen, function)
    }

    /// The same from one element type to another.
    #[inline(always)]
    pub fn convert_steps_between<In: Scalar, Out: Scalar, const M: usize, const K: usize, const MODERATE: bool>(
        mut self,
        chosen: [usize; M],
        function: impl Fn([&[In; STEP]; M], &mut [[f32; STEP]; K]),
    ) -> usize {
        dispatch!(self.token, simd => {
            let (function, ahead, steps) = (function, self.ahead, self.inputs[0][0].len() / size_of::<[In; STEP]>());
            let mut inputs = [&[][..]; M];
            for (input, c) in inputs.iter_mut().zip(chosen) {
                *input = &cast_slice::<u8, In>(self.inputs[c / 4][c % 4]).as_chunks::<STEP>().0[..steps];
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
                below: None,
                ..self
            });
            for (wide, narrow) in outputs.iter().zip(&mut self.outputs).take(written) {
                halves::narrow(self.token, &wide[..count], &mut cast_slice_mut(narrow)[start..][..count]);
            }
        }
        written
    }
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
