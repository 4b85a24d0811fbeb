//! What an operation's CPU function works on.
//!
//! The operation gives a plain function of one unit. For each instruction level it is compiled into a
//! loop over one block, which the compiler vectorises. A row's tail goes through the same loop by way
//! of a buffer, so it cannot round differently.

use std::cell::OnceCell;
use std::mem::MaybeUninit;

use bytemuck::Pod;
use fearless_simd::Simd;
use half::f16;

use super::shuffle::Tables;
use super::{Args, INPUTS, OUTPUTS};
use crate::cpu::store::{prefetch, store_lines};
use crate::cpu::{Token, dispatch};
use crate::{Complex, Element};

/// Units in a block. Small blocks keep reads and writes in flight together.
pub const BLOCK: usize = 128;

/// The same whole blocks of each operand.
pub struct Rows<'a> {
    pub args: Args,
    pub(super) blocks: &'a Blocks,
    pub(super) shuffle: &'a OnceCell<Box<Tables>>,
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
    pub fn apply<Inputs, Out: Lanes>(self, function: impl UnitFunction<Inputs, Out>) {
        let blocks = self.blocks;
        assert!(function.fits(&blocks.input_bytes) && blocks.output_bytes[0] == size_of::<Out>());
        // SAFETY: the maker of `blocks` vouches for them, and the units have the sizes that it assumed.
        dispatch!(blocks.token, simd => unsafe { blocks.run(simd, function) });
    }

    /// Runs `function` with each unit, of `lanes` scalars, taken as that many units. Inputs of another
    /// size are not for it to read.
    pub fn as_scalars(self, lanes: usize, function: fn(Rows<'_>)) {
        let whole = self.blocks.output_bytes[0];
        let scalar = |bytes: usize| if bytes == whole { bytes / lanes } else { 0 };
        let (input_bytes, output_bytes) = (self.blocks.input_bytes.map(scalar), self.blocks.output_bytes.map(scalar));
        function(Rows {
            args: self.args,
            shuffle: self.shuffle,
            blocks: &Blocks { count: self.blocks.count * lanes, input_bytes, output_bytes, ..*self.blocks },
        });
    }
}

impl Blocks {
    #[inline(always)]
    unsafe fn run<S: Simd, Inputs, Out: Lanes>(&self, simd: S, function: impl UnitFunction<Inputs, Out>) {
        let (inputs, output) = (self.inputs, self.outputs[0].cast::<Out>());
        let (pf, ways) = (crate::cpu::store::pf(), crate::cpu::store::ways() && self.count % 2 == 0);
        for first in
            (0..self.count).map(|block| if ways { block / 2 + block % 2 * (self.count / 2) } else { block } * BLOCK)
        {
            if pf != 0 {
                function.prefetch(&inputs, first, pf);
            }
            // The results wait here, so that the output may be an input too.
            let mut results = [MaybeUninit::<Out>::uninit(); BLOCK];
            for (i, result) in results.iter_mut().enumerate() {
                // SAFETY: the caller's promise.
                unsafe { function.at(&inputs, first + i) }.write(result);
            }
            // SAFETY: the caller's promise, and every result has been written.
            unsafe {
                store_lines(
                    simd,
                    results.as_ptr().cast(),
                    output.add(first).cast(),
                    size_of_val(&results),
                    self.streaming,
                )
            };
        }
    }
}

/// A unit. It is read and written a scalar at a time: as one wide integer it would not be vectorised.
pub trait Lanes: Pod {
    /// # Safety
    /// `from` must be readable, and aligned for a scalar.
    #[inline(always)]
    unsafe fn read(from: *const Self) -> Self {
        // SAFETY: the caller's promise.
        unsafe { *from }
    }

    #[inline(always)]
    fn write(self, to: &mut MaybeUninit<Self>) {
        to.write(self);
    }
}

impl<T: Element> Lanes for T {}

impl<T: Element, const N: usize> Lanes for [T; N] {
    #[inline(always)]
    unsafe fn read(from: *const Self) -> Self {
        // SAFETY: the caller's promise.
        std::array::from_fn(
            #[inline(always)]
            |lane| unsafe { *from.cast::<T>().add(lane) },
        )
    }

    #[inline(always)]
    fn write(self, to: &mut MaybeUninit<Self>) {
        for (lane, value) in self.into_iter().enumerate() {
            // SAFETY: `to` has room for `N` lanes.
            unsafe { to.as_mut_ptr().cast::<T>().add(lane).write(value) };
        }
    }
}

/// A closure of one to five units.
pub trait UnitFunction<Inputs, Out> {
    fn fits(&self, unit_bytes: &[usize; INPUTS]) -> bool;

    fn prefetch(&self, inputs: &[*const u8; INPUTS], first: usize, pf: usize);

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
            fn prefetch(&self, inputs: &[*const u8; INPUTS], first: usize, pf: usize) {
                $(prefetch(inputs[$index].wrapping_add(pf + first * size_of::<$type>()), BLOCK * size_of::<$type>());)*
            }

            #[inline(always)]
            unsafe fn at(&self, inputs: &[*const u8; INPUTS], i: usize) -> Out {
                // SAFETY: the caller's promise.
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

on_cpu!(u8, i8, u16, i16, u32, i32, f32, Complex<i16>, Complex<i32>, Complex<f32>);

impl OnCpu for f16 {
    type Type = f32;
}
