//! What a pixel is made of.

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable};
use half::f16;

mod sealed {
    pub trait Sealed {}
}

/// The type of one channel of one pixel.
pub trait Element: Pod + Debug + PartialEq + Send + Sync + sealed::Sealed {
    /// What an operation with a scale factor takes: for integers an `i32`, by 2 to the minus which
    /// the result is multiplied, and for floats `()`.
    type Scale: crate::ops::ScaleFactor;
}

/// A complex element, laid out like `Npp32fc` and its kin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

// SAFETY: two fields of one `Pod` type, in C layout, leave no padding.
unsafe impl<T: Pod> Pod for Complex<T> {}

macro_rules! elements {
    ($scale:ty: $($type:ty),*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            type Scale = $scale;
        }
    )*};
}

elements!(i32: u8, i8, u16, i16, u32, i32, Complex<i16>, Complex<i32>);
elements!((): f16, f32, f64, Complex<f32>);

/// How many interleaved channels a pixel has, and how many of them operations write.
pub trait Layout: Copy + Debug + Send + Sync + sealed::Sealed + 'static {
    /// Channels in memory.
    const CHANNELS: usize;
    /// Leading channels that operations write.
    const WRITTEN: usize;
    /// One value for each written channel: `[T; WRITTEN]`.
    type Values<T: Element>: Pod + Debug + AsRef<[T]>;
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
