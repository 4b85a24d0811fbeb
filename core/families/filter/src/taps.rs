//! What several filters take: taps, masks, and the simplest settings.

use std::marker::PhantomData;
use std::num::NonZeroI32;

use oxpp_base::{
    AnyView, BorderFill, C1, Element, ElementType, Error, LayoutType, PixelType, Result, View, require, settings,
};
use oxpp_loops::window::{MAX_TAPS, WINDOW_INLINE_TAPS, Weights, Window};

/// Up to this many `i32` or `f32` taps in host memory serve either device.
pub const MAX_HOST_TAPS: usize = WINDOW_INLINE_TAPS as usize;

settings! {
    /// The settings of a filter that has just a window.
    struct WindowSettings {
        /// The pixels around each output's own.
        window: Window = Window::square(3),
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }

    /// The side of a small square window.
    enum Aperture {
        /// 3x3
        Three = 3,
        /// 5x5
        Five = 5,
    }
}

/// The weights of a convolution along one axis: `dst[x] = sum of taps[i] * src[x + anchor - i]`.
///
/// They must be where the images are, except that up to 25 `i32` or `f32` taps in host memory serve either device.
#[derive(Clone, Copy, Debug)]
pub struct Taps<'a, K>(AnyTaps<'a>, PhantomData<K>);

/// The weights of a convolution: `dst(x, y) = sum of taps(i, j) * src(x + anchor.x - i, y + anchor.y - j)`.
///
/// They must be where [`Taps`] may be. A tap of zero is skipped, so an infinite pixel under it does no harm.
#[derive(Clone, Copy, Debug)]
pub struct Taps2d<'a, K>(AnyTaps2d<'a>, PhantomData<K>);

/// A window with an entry for each pixel. The entries must be where the images are.
#[derive(Clone, Copy, Debug)]
pub struct Mask<'a, K = u8>(AnyMask<'a>, PhantomData<K>);

/// [`Taps`] of any type.
#[derive(Clone, Copy, Debug)]
pub struct AnyTaps<'a> {
    pub(crate) weights: Weights<'a>,
    /// Source pixels before the output's own.
    pub(crate) before: usize,
    pub(crate) divisor: i32,
}

/// [`Taps2d`] of any type.
#[derive(Clone, Copy, Debug)]
pub struct AnyTaps2d<'a> {
    pub(crate) weights: Weights<'a>,
    /// In the source.
    pub(crate) window: Window,
    pub(crate) divisor: i32,
}

/// A [`Mask`] of any type.
#[derive(Clone, Copy, Debug)]
pub struct AnyMask<'a> {
    pub(crate) entries: Weights<'a>,
    pub(crate) window: Window,
}

/// The entries in a table's first row.
pub fn row_length(table: AnyView<'_>) -> usize {
    if table.size().is_empty() { 0 } else { table.size().width }
}

fn checked_divisor(weights: &Weights<'_>, divisor: NonZeroI32) -> Result<i32> {
    require(weights.element().is_integer() || divisor.get() == 1, "the divisor of float taps", "1")
        .map(|()| divisor.get())
}

impl<'a> AnyTaps<'a> {
    /// As [`Taps::new`].
    pub fn new(table: AnyView<'a>, anchor: usize) -> Result<Self> {
        let count = row_length(table);
        if !(1..=MAX_TAPS).contains(&count) {
            return Err(Error::TapCount { count, rule: "1 to 65,535" });
        }
        let before = (count - 1).checked_sub(anchor).ok_or(Error::Anchor { count })?;
        Ok(Self { weights: Weights::new(table, count, true)?, before, divisor: 1 })
    }

    /// As [`Taps::centred`].
    pub fn centred(table: AnyView<'a>) -> Result<Self> {
        let count = row_length(table);
        if count < 3 || count.is_multiple_of(2) {
            return Err(Error::TapCount { count, rule: "an odd number, and at least 3" });
        }
        let mut taps = Self::new(table, count / 2)?;
        taps.weights.reversed = false;
        Ok(taps)
    }

    /// As [`Taps::divided_by`]. Float taps take only 1.
    pub fn divided_by(self, divisor: NonZeroI32) -> Result<Self> {
        Ok(Self { divisor: checked_divisor(&self.weights, divisor)?, ..self })
    }
}

impl<'a> AnyTaps2d<'a> {
    /// As [`Taps2d::new`].
    pub fn new(table: AnyView<'a>, window: Window) -> Result<Self> {
        Ok(Self { weights: Weights::new(table, window.check()?.area(), true)?, window: window.turned(), divisor: 1 })
    }

    /// As [`Taps2d::divided_by`]. Float taps take only 1.
    pub fn divided_by(self, divisor: NonZeroI32) -> Result<Self> {
        Ok(Self { divisor: checked_divisor(&self.weights, divisor)?, ..self })
    }
}

impl<'a> AnyMask<'a> {
    /// As [`Mask::new`].
    pub fn new(table: AnyView<'a>, window: Window) -> Result<Self> {
        Ok(Self { entries: Weights::new(table, window.check()?.area(), false)?, window })
    }

    /// Its entries, if they are the bytes that select pixels.
    pub(crate) fn selection(&self) -> Result<Weights<'a>> {
        let [given, wanted] = [self.entries.element(), ElementType::U8].map(|of| PixelType::new(of, LayoutType::C1));
        if given == wanted { Ok(self.entries) } else { Err(Error::TypeMismatch { given, wanted }) }
    }
}

impl<'a, K: Element> Taps<'a, K> {
    /// The first row of `table`, which has 1 to 65,535 taps. `anchor` is the index of one of them.
    pub fn new(table: View<'a, K, C1>, anchor: usize) -> Result<Self> {
        Ok(Self(AnyTaps::new(table.into(), anchor)?, PhantomData))
    }

    /// The taps of a correlation: an odd number, at least 3, centred on the output, with the first weighing the first
    /// pixel.
    pub fn centred(table: View<'a, K, C1>) -> Result<Self> {
        Ok(Self(AnyTaps::centred(table.into())?, PhantomData))
    }

    /// Taps in host memory.
    pub fn from_slice(taps: &'a [K], anchor: usize) -> Result<Self> {
        Self::new(View::from_row(taps)?, anchor)
    }
}

impl<'a, K: Element> Taps2d<'a, K> {
    /// The first row of `table` holds the window's rows, one after another.
    pub fn new(table: View<'a, K, C1>, window: Window) -> Result<Self> {
        Ok(Self(AnyTaps2d::new(table.into(), window)?, PhantomData))
    }
}

impl<'a, K: Element> Mask<'a, K> {
    /// The first row of `table` holds the window's rows, one after another.
    pub fn new(table: View<'a, K, C1>, window: Window) -> Result<Self> {
        Ok(Self(AnyMask::new(table.into(), window)?, PhantomData))
    }
}

impl Taps<'_, i32> {
    /// Divides each sum, which is exact.
    pub fn divided_by(self, divisor: NonZeroI32) -> Self {
        Self(AnyTaps { divisor: divisor.get(), ..self.0 }, PhantomData)
    }
}

impl Taps2d<'_, i32> {
    /// Divides each sum, which is exact.
    pub fn divided_by(self, divisor: NonZeroI32) -> Self {
        Self(AnyTaps2d { divisor: divisor.get(), ..self.0 }, PhantomData)
    }
}

impl<'a, K> From<Taps<'a, K>> for AnyTaps<'a> {
    fn from(typed: Taps<'a, K>) -> Self {
        typed.0
    }
}

impl<'a, K> From<Taps2d<'a, K>> for AnyTaps2d<'a> {
    fn from(typed: Taps2d<'a, K>) -> Self {
        typed.0
    }
}

impl<'a, K> From<Mask<'a, K>> for AnyMask<'a> {
    fn from(typed: Mask<'a, K>) -> Self {
        typed.0
    }
}
