//! What a pixel is made of.

use std::fmt::Debug;

use bytemuck::Pod;
use half::{bf16, f16};
pub use oxpp_kernels::Complex;

mod sealed {
    pub trait Sealed {}
}

/// The type of one channel of one pixel.
pub trait Element: Pod + Debug + PartialEq + Send + Sync + sealed::Sealed {
    /// What an operation with a scale factor takes: for integers an `i32`, by 2 to the minus which
    /// the result is multiplied, and for floats `()`.
    type Scale: crate::ops::ScaleFactor;
    /// The type of a constant in arithmetic: `f32` for `f16`, and otherwise the element's own.
    type Constant: Element;
    /// The type of the same size as which operations that only move elements see them.
    type Bits: crate::ops::Move + crate::ops::Fill;
}

macro_rules! elements {
    ($($type:ty: $scale:ty, $constant:ty, $bits:ty;)*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            type Scale = $scale;
            type Constant = $constant;
            type Bits = $bits;
        }
    )*};
}

elements! {
    u8: i32, Self, u8;
    i8: i32, Self, u8;
    u16: i32, Self, u16;
    i16: i32, Self, u16;
    u32: i32, Self, u32;
    i32: i32, Self, u32;
    i64: i32, Self, Complex<i32>;
    f16: (), f32, u16;
    bf16: (), f32, u16;
    f32: (), Self, u32;
    f64: (), Self, Complex<i32>;
    Complex<i16>: i32, Self, Complex<i16>;
    Complex<i32>: i32, Self, Complex<i32>;
    Complex<f32>: (), Self, Complex<i32>;
}

/// How many interleaved channels a pixel has, and how many of them operations write.
pub trait Layout: Copy + Debug + Send + Sync + sealed::Sealed + 'static {
    /// Channels in memory.
    const CHANNELS: usize;
    /// Leading channels that operations write.
    const WRITTEN: usize;
    /// One value for each written channel: `[T; WRITTEN]`.
    type Values<T: Element>: Pod + Debug + AsRef<[T]> + AsMut<[T]>;
}

macro_rules! layouts {
    ($($(#[$doc:meta])* $name:ident: $written:literal of $channels:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}
        impl sealed::Sealed for $name {}
        impl Layout for $name {
            const CHANNELS: usize = $channels;
            const WRITTEN: usize = $written;
            type Values<T: Element> = [T; $written];
        }
    )*};
}

layouts! {
    /// One channel.
    C1: 1 of 1;
    /// Two channels.
    C2: 2 of 2;
    /// Three channels.
    C3: 3 of 3;
    /// Four channels.
    C4: 4 of 4;
    /// Four channels, of which the last is alpha and keeps its value.
    AC4: 3 of 4;
}
