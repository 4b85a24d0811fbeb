//! What an operation's CPU function works on.
//!
//! The operation gives a plain function of one unit. For each instruction level it is compiled into a
//! loop over one block, which the compiler vectorises. A row's tail goes through the same loop by way
//! of a buffer, so it cannot round differently.

use std::mem::MaybeUninit;

use bytemuck::Pod;
use fearless_simd::Simd;
use half::f16;

use super::{Args, INPUTS, OUTPUTS};
use crate::Complex;
use crate::cpu::store::{prefetch_ahead, stream_lines};
use crate::cpu::{Token, dispatch};

/// Units in a block. Small blocks keep reads and writes in flight together.
pub const BLOCK: usize = 128;

/// The same whole blocks of each operand.
pub struct Rows<'a> {
    pub args: Args,
    pub(super) blocks: &'a Blocks,
}

/// Its maker vouches that `count` blocks of each input are readable and of each output writable, for
/// units of the given sizes, and that the outputs start on a cache line if they are `streaming`.
pub struct Blocks {
    pub(super) token: Token,
    pub(super) count: usize,
    pub(super) streaming: bool,
    pub(super) inputs: [*const u8; INPUTS],
    pub(super) outputs: [*mut u8; OUTPUTS],
    pub(super) input_bytes: [usize; INPUTS],
    pub(super) output_bytes: [usize; OUTPUTS],
}

impl Rows<'_> {
    /// Sets each output unit to `function` of the input units.
    #[inline(always)]
    pub fn apply<Inputs, Out: Pod>(self, function: impl UnitFunction<Inputs, Out>) {
        self.apply_to_planes(function, |out| [out]);
    }

    /// The same, where `split` makes a unit for each output plane from the function's result.
    #[inline(always)]
    pub fn apply_to_planes<Inputs, Out, Unit: Pod, const PLANES: usize>(
        self,
        function: impl UnitFunction<Inputs, Out>,
        split: impl Fn(Out) -> [Unit; PLANES],
    ) {
        let blocks = self.blocks;
        assert!(function.fits(&blocks.input_bytes) && blocks.output_bytes[..PLANES] == [size_of::<Unit>(); PLANES]);
        // SAFETY: the maker of `blocks` vouches for them, and the units have the sizes that it assumed.
        dispatch!(blocks.token, simd => unsafe { blocks.run(simd, function, split) });
    }
}

impl Blocks {
    #[inline(always)]
    unsafe fn run<S: Simd, Inputs, Out, Unit: Pod, const PLANES: usize>(
        &self,
        simd: S,
        function: impl UnitFunction<Inputs, Out>,
        split: impl Fn(Out) -> [Unit; PLANES],
    ) {
        let (inputs, outputs) = (self.inputs, self.outputs);
        for first in (0..self.count).map(|block| block * BLOCK) {
            function.prefetch(&inputs, first);
            // The results wait here, so that an output may be an input too.
            let mut results = [[MaybeUninit::uninit(); BLOCK]; PLANES];
            for i in 0..BLOCK {
                // SAFETY: the caller's promise.
                let units = split(unsafe { function.at(&inputs, first + i) });
                for (results, unit) in results.iter_mut().zip(units) {
                    results[i].write(unit);
                }
            }
            for (results, output) in results.iter().zip(outputs) {
                // SAFETY: the caller's promise, and every result has been written.
                unsafe {
                    let output = output.add(first * size_of::<Unit>());
                    match self.streaming {
                        true => stream_lines(simd, results.as_ptr().cast(), output, size_of_val(results)),
                        false => output.copy_from_nonoverlapping(results.as_ptr().cast(), size_of_val(results)),
                    }
                }
            }
        }
    }
}

/// A closure of one to five units.
pub trait UnitFunction<Inputs, Out> {
    fn fits(&self, unit_bytes: &[usize; INPUTS]) -> bool;

    fn prefetch(&self, inputs: &[*const u8; INPUTS], first: usize);

    /// # Safety
    /// Unit `i` of each input must be readable.
    unsafe fn at(&self, inputs: &[*const u8; INPUTS], i: usize) -> Out;
}

macro_rules! unit_functions {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<$($type: Pod,)* Out, F: Fn($($type),*) -> Out> UnitFunction<($($type,)*), Out> for F {
            #[inline(always)]
            fn fits(&self, unit_bytes: &[usize; INPUTS]) -> bool {
                $(unit_bytes[$index] == size_of::<$type>())&&*
            }

            #[inline(always)]
            fn prefetch(&self, inputs: &[*const u8; INPUTS], first: usize) {
                $(prefetch_ahead(inputs[$index].wrapping_add(first * size_of::<$type>()), BLOCK * size_of::<$type>());)*
            }

            #[inline(always)]
            unsafe fn at(&self, inputs: &[*const u8; INPUTS], i: usize) -> Out {
                // SAFETY: the caller's promise.
                self($(unsafe { inputs[$index].cast::<$type>().add(i).read_unaligned() }),*)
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

on_cpu!(u8, i8, u16, i16, u32, i32, f32, Complex<i16>, Complex<i32>, Complex<f32>);

impl OnCpu for f16 {
    type Type = f32;
}
