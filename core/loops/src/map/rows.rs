//! What an operation's CPU function works on.
//!
//! The operation gives a plain function of one unit. For each instruction level it is compiled into a
//! loop over one block, which the compiler vectorises. A row's tail goes through the same loop by way
//! of a buffer, so it cannot round differently.

use std::any::TypeId;
use std::cell::OnceCell;
use std::mem::MaybeUninit;

use fearless_simd::{Simd, SimdBase, f32x16};
use oxpp_base::f16;

use super::{INPUTS, MapShape, OUTPUTS, Unit};
use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::elementary::WideFunction;
use oxpp_base::simd::lanes::Lanes;
use oxpp_base::simd::narrow::to_nearest_bytes;
use oxpp_base::simd::permute::{MOST_FROM, MOST_TO, Permutation};
use oxpp_base::simd::store::{CACHE_LINE, prefetch_ahead, store_lines};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Complex, Element};

/// Units in a block, which is whole cache lines of any operand.
pub const BLOCK: usize = 128;
/// The fewest units that are read, computed and stored together.
const LEAST_STEP: usize = BLOCK / 4;

/// The same whole blocks of each operand.
pub struct Rows<'a> {
    pub(super) blocks: &'a Blocks,
    pub(super) shuffle: &'a OnceCell<Box<Tables>>,
}

/// Its maker vouches that in each of `height` rows, `count` blocks of each input are readable and of each output
/// writable, for units of the given sizes, and that the outputs start on a cache line if they are streamed.
pub struct Blocks {
    pub(super) token: Token,
    pub(super) count: usize,
    pub(super) height: usize,
    pub(super) sink: Sink,
    /// With a second image to read, the processor's own prefetching does better alone.
    pub(super) prefetch: bool,
    pub(super) inputs: [*const u8; INPUTS],
    pub(super) outputs: [*mut u8; OUTPUTS],
    pub(super) input_steps: [isize; INPUTS],
    pub(super) output_steps: [isize; OUTPUTS],
    pub(super) input_bytes: [usize; INPUTS],
    pub(super) output_bytes: [usize; OUTPUTS],
}

/// Whole blocks of one row, for a caller that walks its images itself and takes them through several CPU functions.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub token: Token,
    pub blocks: usize,
    /// Each one's address, and the bytes in its unit.
    pub inputs: [(*const u8, usize); 2],
    pub output: (*mut u8, usize),
    /// Whether the first input is in memory, and not in a buffer.
    pub prefetches: bool,
    /// Whether results go past the caches.
    pub streams: bool,
}

impl Stretch {
    /// # Safety
    /// The inputs' blocks must be readable and the output's writable, and aligned for their scalars. To stream, the
    /// output must start on a cache line.
    #[inline]
    pub unsafe fn run(self, function: impl FnOnce(Rows<'_>)) {
        let ([(a, a_bytes), (b, b_bytes)], (output, output_bytes)) = (self.inputs, self.output);
        let blocks = Blocks {
            token: self.token,
            count: self.blocks,
            height: 1,
            sink: if self.streams { Sink::Streaming } else { Sink::Cached },
            prefetch: self.prefetches,
            inputs: [a, b, b, b, b],
            outputs: [output; OUTPUTS],
            input_steps: [0; INPUTS],
            output_steps: [0; OUTPUTS],
            input_bytes: [a_bytes, b_bytes, 0, 0, 0],
            output_bytes: [output_bytes, 0, 0, 0],
        };
        function(Rows { blocks: &blocks, shuffle: &OnceCell::new() });
    }
}

/// How results are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Cached,
    Streaming,
    /// As the `f32` that they would be if stored as `f16` and read again.
    RoundedToHalf,
}

impl Rows<'_> {
    /// Sets each output unit to `function` of the input units.
    #[inline(always)]
    pub fn apply<Inputs, Out: Lanes>(self, function: impl UnitFunction<Inputs, Out>) {
        let blocks = self.blocks;
        assert!(function.fits(&blocks.input_bytes) && blocks.output_bytes[0] == size_of::<Out>());
        dispatch!(blocks.token, simd => {
            let (input_bytes, function) = (function.first_bytes(), function);
            // SAFETY: the maker of `blocks` vouches for them, and the units have the sizes that it assumed.
            unsafe {
                blocks.run(simd, input_bytes, LEAST_STEP, #[inline(always)] |inputs, first, results| {
                    for (i, result) in results.iter_mut().enumerate() {
                        function.at(inputs, first + i).write(result);
                    }
                });
            }
        });
    }

    /// Sets each output byte to `function` of the input units, rounded and saturated. NaN gives 0. The compiler would narrow
    /// each vector alone.
    #[inline(always)]
    pub fn apply_to_bytes<Inputs>(self, function: impl UnitFunction<Inputs, f32>) {
        let blocks = self.blocks;
        assert!(function.fits(&blocks.input_bytes) && blocks.output_bytes[0] == 1);
        dispatch!(blocks.token, simd => {
            let (input_bytes, function) = (function.first_bytes(), function);
            // SAFETY: as in `apply`. A step of bytes is a whole number of these chunks.
            unsafe {
                blocks.run(simd, input_bytes, CACHE_LINE, #[inline(always)] |inputs, first, results: &mut [MaybeUninit<u8>]| {
                    for (chunk, results) in results.as_chunks_mut::<CACHE_LINE>().0.iter_mut().enumerate() {
                        let (mut numbers, mut bytes) = ([0.0; CACHE_LINE], [0; CACHE_LINE]);
                        for (i, number) in numbers.iter_mut().enumerate() {
                            *number = function.at(inputs, first + chunk * CACHE_LINE + i);
                        }
                        to_nearest_bytes(simd, &numbers, &mut bytes);
                        results.as_mut_ptr().cast::<[u8; CACHE_LINE]>().write(bytes);
                    }
                });
            }
        });
    }

    /// Sets each output byte to `combine` of what `test` gives for each channel of two pixels. As one function, the
    /// compiler would part the channels of its comparisons a bit at a time.
    #[inline(always)]
    pub fn apply_to_channels<T: Element, const C: usize>(
        self,
        test: impl Fn(T, T) -> u8,
        combine: impl Fn([u8; C]) -> u8,
    ) {
        let (blocks, pixel) = (self.blocks, size_of::<[T; C]>());
        assert!(blocks.input_bytes[..2] == [pixel; 2] && blocks.output_bytes[0] == 1);
        dispatch!(blocks.token, simd => {
            let (test, combine) = (test, combine);
            // SAFETY: the maker of `blocks` vouches for them, and the units have the sizes that it assumed.
            unsafe {
                blocks.run(simd, pixel, LEAST_STEP, #[inline(always)] |inputs, first, results: &mut [MaybeUninit<u8>]| {
                    let mut tested = [[0; C]; BLOCK];
                    let scalar = |input: usize, i: usize| *inputs[input].cast::<T>().add(first * C + i);
                    for (i, byte) in tested[..results.len()].as_flattened_mut().iter_mut().enumerate() {
                        *byte = test(scalar(0, i), scalar(1, i));
                    }
                    for (result, channels) in results.iter_mut().zip(std::hint::black_box(&tested)) {
                        result.write(combine(Lanes::read(channels)));
                    }
                });
            }
        });
    }

    /// Sets each output to `finish` of its input and `F`'s result for it. This is for a long chain of
    /// dependent steps, where the compiler's own vectors would leave the processor waiting.
    #[inline(always)]
    pub fn apply_wide<T: Scalar, F: WideFunction>(self, finish: impl Fn(T, f32) -> T) {
        self.apply_wide_to::<T, T, F>(T::cast, finish);
    }

    /// The same where `F` takes `argument` of each input, and the output may have another type.
    #[inline(always)]
    pub fn apply_wide_to<T: Scalar, Out: Scalar, F: WideFunction>(
        self,
        argument: impl Fn(T) -> f32,
        finish: impl Fn(T, f32) -> Out,
    ) {
        let blocks = self.blocks;
        assert!([blocks.input_bytes[0], blocks.output_bytes[0]] == [size_of::<T>(), size_of::<Out>()]);
        dispatch!(blocks.token, simd => {
            let (argument, finish) = (argument, finish);
            // SAFETY: as in `apply`. A step is a whole number of these vectors.
            unsafe {
                blocks.run(simd, size_of::<T>(), F::LEAST_STEP, #[inline(always)] |inputs, first, results| {
                    let values = |i: usize| *inputs[0].cast::<T>().add(first + 16 * i).cast::<[T; 16]>();
                    let results = results.as_chunks_mut::<16>().0;
                    let mut reduced = [[f32x16::splat(simd, 0.0); 2]; BLOCK / 16];
                    let numbers = |i: usize| f32x16::from_fn(simd, #[inline(always)] |lane| argument(values(i)[lane]));
                    for (i, reduced) in reduced[..results.len()].iter_mut().enumerate() {
                        *reduced = F::reduce(numbers(i));
                    }
                    for (i, (results, reduced)) in results.iter_mut().zip(&reduced).enumerate() {
                        let (values, computed) = (values(i), F::finish(numbers(i), *reduced));
                        for lane in 0..16 {
                            results[lane].write(finish(values[lane], computed.as_slice()[lane]));
                        }
                    }
                });
            }
        });
    }

    /// Sets the units of two output planes to the pair that `function` gives for the input units.
    #[inline(always)]
    pub fn apply_to_planes<Inputs, T: Scalar>(self, function: impl UnitFunction<Inputs, [T; 2]>) {
        let blocks = self.blocks;
        assert!(function.fits(&blocks.input_bytes) && blocks.output_bytes[..2] == [size_of::<T>(); 2]);
        dispatch!(blocks.token, simd => {
            let (function, streams) = (function, blocks.sink == Sink::Streaming);
            for (inputs, outputs) in blocks.rows() {
                for first in (0..blocks.count * BLOCK).step_by(LEAST_STEP) {
                    let mut results = [[T::zeroed(); LEAST_STEP]; 2];
                    // SAFETY: the maker of `blocks` vouches for them, and the units have the sizes that it assumed.
                    unsafe {
                        let [firsts, seconds] = &mut results;
                        for (i, (one, other)) in firsts.iter_mut().zip(seconds).enumerate() {
                            [*one, *other] = function.at(&inputs, first + i);
                        }
                        for (results, output) in results.iter().zip(outputs) {
                            let to = output.cast::<T>().add(first);
                            store_lines(simd, results.as_ptr().cast(), to.cast(), size_of_val(results), streams);
                        }
                    }
                }
            }
        });
    }

    /// Runs `function` with each unit, of `lanes` scalars, taken as that many units. Inputs of another
    /// size are not for it to read.
    pub fn run_on_scalars(self, lanes: usize, function: impl FnOnce(Rows<'_>)) {
        let whole = self.blocks.output_bytes[0];
        let scalar = |bytes: usize| if bytes == whole { bytes / lanes } else { 0 };
        let (input_bytes, output_bytes) = (self.blocks.input_bytes.map(scalar), self.blocks.output_bytes.map(scalar));
        function(Rows {
            shuffle: self.shuffle,
            blocks: &Blocks { count: self.blocks.count * lanes, input_bytes, output_bytes, ..*self.blocks },
        });
    }
}

impl Blocks {
    /// No blocks yet.
    #[inline]
    pub(super) fn new(token: Token, kernel: &MapShape) -> Self {
        let bytes = |units: &[Unit], i: usize| units.get(i).map_or(0, |unit| computed_bytes(*unit));
        Self {
            token,
            count: 0,
            height: 1,
            sink: Sink::Cached,
            prefetch: false,
            inputs: [std::ptr::null(); INPUTS],
            outputs: [std::ptr::null_mut(); OUTPUTS],
            input_steps: [0; INPUTS],
            output_steps: [0; OUTPUTS],
            input_bytes: std::array::from_fn(|i| bytes(kernel.inputs, i)),
            output_bytes: std::array::from_fn(|i| bytes(kernel.outputs, i)),
        }
    }

    /// Where the inputs and outputs start in each row.
    #[inline(always)]
    pub(super) fn rows(&self) -> impl Iterator<Item = ([*const u8; INPUTS], [*mut u8; OUTPUTS])> {
        (0..self.height as isize).map(
            #[inline(always)]
            |y| {
                let (mut inputs, mut outputs) = (self.inputs, self.outputs);
                for (input, step) in inputs.iter_mut().zip(&self.input_steps) {
                    *input = input.wrapping_offset(y * step);
                }
                for (output, step) in outputs.iter_mut().zip(&self.output_steps) {
                    *output = output.wrapping_offset(y * step);
                }
                (inputs, outputs)
            },
        )
    }

    /// # Safety
    /// `Out` must be the output's unit, and `fill(inputs, first, results)` write every result, from unit `first` on.
    /// `least_step` must divide a block.
    #[inline(always)]
    unsafe fn run<S: Simd, Out: 'static>(
        &self,
        simd: S,
        input_bytes: usize,
        least_step: usize,
        fill: impl Fn(&[*const u8; INPUTS], usize, &mut [MaybeUninit<Out>]),
    ) {
        let (prefetch, sink) = (self.prefetch, self.sink);
        // Short steps keep reads, arithmetic and writes in flight together.
        let step = (2 * CACHE_LINE / size_of::<Out>()).next_power_of_two().clamp(least_step, BLOCK);
        for (inputs, outputs) in self.rows() {
            for first in (0..self.count * (BLOCK / step)).map(|index| index * step) {
                if prefetch {
                    prefetch_ahead(inputs[0].wrapping_add(first * input_bytes), step * input_bytes);
                }
                // The results wait here, so that the output may be an input too.
                let mut results = [const { MaybeUninit::<Out>::uninit() }; BLOCK];
                fill(&inputs, first, &mut results[..step]);
                // SAFETY: the output has this unit and these blocks, and these results have been written.
                unsafe {
                    let (from, to) = (results.as_ptr(), outputs[0].cast::<Out>().add(first));
                    if TypeId::of::<Out>() == TypeId::of::<f32>() && sink == Sink::RoundedToHalf {
                        oxpp_base::simd::half::round(simd, from.cast(), to.cast(), step);
                    } else {
                        store_lines(simd, from.cast(), to.cast(), step * size_of::<Out>(), sink == Sink::Streaming);
                    }
                }
            }
        }
    }
}

/// A closure of one to five units.
pub trait UnitFunction<Inputs, Out> {
    fn fits(&self, unit_bytes: &[usize; INPUTS]) -> bool;

    fn first_bytes(&self) -> usize;

    /// # Safety
    /// Unit `i` of each input must be readable.
    unsafe fn at(&self, inputs: &[*const u8; INPUTS], i: usize) -> Out;
}

macro_rules! unit_functions {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<$($type: Lanes,)* Out, F: Fn($($type),*) -> Out> UnitFunction<($($type,)*), Out> for F {
            #[inline(always)]
            fn fits(&self, unit_bytes: &[usize; INPUTS]) -> bool {
                $(unit_bytes[$index] == size_of::<$type>())&&*
            }

            #[inline(always)]
            fn first_bytes(&self) -> usize {
                size_of::<A>()
            }

            #[inline(always)]
            unsafe fn at(&self, inputs: &[*const u8; INPUTS], i: usize) -> Out {
                // SAFETY: unit `i` of each input is readable, and images are aligned for their scalars.
                self($(unsafe { $type::read(inputs[$index].cast::<$type>().add(i)) }),*)
            }
        }
    )*};
}

unit_functions! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
}

/// The type in which a CPU function sees an element.
pub trait OnCpu {
    type Type;
}

macro_rules! on_cpu {
    ($($type:ty),*) => {$(
        impl OnCpu for $type {
            type Type = Self;
        }
    )*};
}

on_cpu!(u8, i8, u16, i16, u32, i32, i64, f32, f64, Complex<i16>, Complex<i32>, Complex<f32>);

impl OnCpu for f16 {
    type Type = f32;
}

/// Bytes of a unit as the CPU function sees it.
pub fn computed_bytes(unit: Unit) -> usize {
    unit.bytes() << usize::from(unit.half)
}

/// For one of a group's vectors: its operand, its place in that operand's part of the group, and
/// that part's size. The channel of the same number has that operand too.
pub(super) type Place = (usize, usize, usize);

/// One call's shuffle, made once for each thread.
pub struct Tables {
    pub(super) from: [Place; MOST_FROM],
    pub(super) to: [Place; MOST_TO],
    pub(super) permutation: Permutation,
}
