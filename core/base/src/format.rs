//! What a pixel is made of, as types and as values for run time.

use std::alloc;
use std::fmt::{self, Debug};

use bytemuck::Pod;
use half::{bf16, f16};

use crate::complex::Complex;
use crate::settings;

mod sealed {
    pub trait Sealed {}
}

settings! {
    /// The type of one channel of one pixel, at run time.
    #[allow(missing_docs, reason = "the names say it")]
    #[non_exhaustive]
    #[doc(alias = "OxppElement")]
    enum ElementType {
        U8 = 1,
        I8,
        U16,
        I16,
        U32,
        I32,
        I64,
        F16,
        Bf16,
        F32,
        F64,
        ComplexI16,
        ComplexI32,
        ComplexF32,
        ComplexI64,
        ComplexF64,
    }

    /// A pixel's interleaved channels, at run time.
    #[doc(alias = "OxppChannels")]
    enum LayoutType {
        /// One channel.
        C1 = 1,
        /// Two channels.
        C2,
        /// Three channels.
        C3,
        /// Four channels.
        C4,
        /// Four channels, of which the last is alpha and keeps its value.
        AC4,
    }
}

/// An element type or a layout.
pub trait TypeKey {
    /// [`ElementType`] or [`LayoutType`].
    type Key;
    /// Its name at run time.
    const KEY: Self::Key;
}

/// The type of one channel of one pixel.
pub trait Element: Pod + Debug + PartialEq + Send + Sync + sealed::Sealed {
    /// Its name at run time.
    const TYPE: ElementType;
    /// What a pipeline's step takes as a scale factor: an `i32` for integers, and `()` for floats.
    type Scale: ScaleFactor;
    /// The type of a constant in arithmetic: `f32` for `f16`, and otherwise the element's own.
    type Constant: Element;
    /// The type of the same size as which operations that only move elements see them.
    type Bits: Element;
}

/// `i32` or `()`: see [`Element::Scale`].
pub trait ScaleFactor: Copy + Default {
    /// The result is multiplied by 2 to the minus this.
    fn exponent(self) -> i32;
}

impl ScaleFactor for i32 {
    fn exponent(self) -> i32 {
        self
    }
}

impl ScaleFactor for () {
    fn exponent(self) -> i32 {
        0
    }
}

macro_rules! elements {
    ($($type:ty: $variant:ident, $scale:ty, $constant:ty, $bits:ty;)*) => {
        $(
            impl sealed::Sealed for $type {}

            impl Element for $type {
                const TYPE: ElementType = ElementType::$variant;
                type Scale = $scale;
                type Constant = $constant;
                type Bits = $bits;
            }

            impl TypeKey for $type {
                type Key = ElementType;
                const KEY: ElementType = Self::TYPE;
            }
        )*

        impl ElementType {
            /// Its size and alignment.
            #[inline]
            pub const fn memory(self) -> alloc::Layout {
                match self {
                    $(Self::$variant => alloc::Layout::new::<$type>(),)*
                }
            }

            /// [`Element::Constant`]
            #[inline]
            pub const fn constant(self) -> Self {
                match self {
                    $(Self::$variant => <$constant>::TYPE,)*
                }
            }
        }
    };
}

elements! {
    u8: U8, i32, u8, u8;
    i8: I8, i32, i8, u8;
    u16: U16, i32, u16, u16;
    i16: I16, i32, i16, u16;
    u32: U32, i32, u32, u32;
    i32: I32, i32, i32, u32;
    i64: I64, i32, i64, Complex<i32>;
    f16: F16, (), f32, u16;
    bf16: Bf16, (), f32, u16;
    f32: F32, (), f32, u32;
    f64: F64, (), f64, Complex<i32>;
    Complex<i16>: ComplexI16, i32, Complex<i16>, Complex<i16>;
    Complex<i32>: ComplexI32, i32, Complex<i32>, Complex<i32>;
    Complex<f32>: ComplexF32, (), Complex<f32>, Complex<i32>;
    Complex<i64>: ComplexI64, i32, Complex<i64>, Complex<i64>;
    Complex<f64>: ComplexF64, (), Complex<f64>, Complex<i64>;
}

impl ElementType {
    /// Bytes in one.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.memory().size()
    }

    /// The type of each part of a complex one, and otherwise itself.
    #[inline]
    pub const fn part(self) -> Self {
        match self {
            Self::ComplexI16 => Self::I16,
            Self::ComplexI32 => Self::I32,
            Self::ComplexF32 => Self::F32,
            Self::ComplexI64 => Self::I64,
            Self::ComplexF64 => Self::F64,
            real => real,
        }
    }

    /// Whether it, or each of its parts, is an integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        !matches!(self.part(), Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Whether it has values below zero.
    #[inline]
    pub const fn is_signed(self) -> bool {
        !matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The greatest finite value of it, or of each of its parts.
    pub fn greatest(self) -> f64 {
        match self.part() {
            Self::F16 => f16::MAX.into(),
            Self::Bf16 => bf16::MAX.into(),
            Self::F32 => f32::MAX.into(),
            Self::F64 => f64::MAX,
            integer => (u64::MAX >> (64 - 8 * integer.bytes() + usize::from(integer.is_signed()))) as f64,
        }
    }
}

/// How many interleaved channels a pixel has, and how many of them operations write.
pub trait Layout: Copy + Debug + Send + Sync + sealed::Sealed + 'static {
    /// Its name at run time.
    const TYPE: LayoutType;
    /// Channels in memory.
    const CHANNELS: usize = Self::TYPE.channels();
    /// Leading channels that operations write.
    const WRITTEN: usize = Self::TYPE.written();
    /// One value for each written channel: `[T; WRITTEN]`.
    type Values<T: Element>: Pod + Debug + AsRef<[T]> + AsMut<[T]>;
}

macro_rules! layouts {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl sealed::Sealed for $name {}

        impl Layout for $name {
            const TYPE: LayoutType = LayoutType::$name;
            type Values<T: Element> = [T; LayoutType::$name.written()];
        }

        impl TypeKey for $name {
            type Key = LayoutType;
            const KEY: LayoutType = Self::TYPE;
        }
    )*};
}

layouts! {
    /// One channel.
    C1;
    /// Two channels.
    C2;
    /// Three channels.
    C3;
    /// Four channels.
    C4;
    /// Four channels, of which the last is alpha and keeps its value.
    AC4;
}

impl LayoutType {
    /// Channels in memory.
    #[inline]
    pub const fn channels(self) -> usize {
        self as usize - self.keeps_alpha() as usize
    }

    /// Leading channels that operations write.
    #[inline]
    pub const fn written(self) -> usize {
        self.channels() - self.keeps_alpha() as usize
    }

    /// Whether the last channel keeps its value.
    #[inline]
    pub const fn keeps_alpha(self) -> bool {
        matches!(self, Self::AC4)
    }
}

/// An element type and a layout, at run time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PixelType {
    /// Of each channel.
    pub element: ElementType,
    /// The channels.
    pub layout: LayoutType,
}

impl PixelType {
    /// Element first.
    #[inline]
    pub const fn new(element: ElementType, layout: LayoutType) -> Self {
        Self { element, layout }
    }

    /// That of the types.
    pub const fn of<T: Element, L: Layout>() -> Self {
        Self::new(T::TYPE, L::TYPE)
    }

    /// The same layout, of another element.
    #[inline]
    pub const fn with_element(self, element: ElementType) -> Self {
        Self { element, ..self }
    }

    /// The same element, in another layout.
    #[inline]
    pub const fn with_layout(self, layout: LayoutType) -> Self {
        Self { layout, ..self }
    }

    /// Bytes in one.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.element.bytes() * self.layout.channels()
    }

    /// Its size and alignment.
    #[inline]
    pub fn memory(self) -> alloc::Layout {
        alloc::Layout::from_size_align(self.bytes(), self.element.memory().align()).expect("a pixel is a few bytes")
    }
}

impl Debug for PixelType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} {:?}", self.element, self.layout)
    }
}
