//! The least and the greatest pixel of a window, or of the part that a mask selects.

mod cpu;
mod gpu;
mod masked;
mod shuffled;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, settings, shared_types, type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Weights, Window, WindowFilter};

use self::gpu::MaximumKernels;
use crate::catalog;
use crate::keys::sign_flip;
use crate::taps::{AnyMask, Mask, WindowSettings};

settings! {
    /// The settings of a dilation or an erosion.
    struct MorphologySettings {
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

shared_types! {
    /// When a kernel runs. The host cannot see a mask, so it may queue one for a full mask and one for any other.
    enum MaskGate {
        /// Whatever the mask holds.
        Open,
        /// If no entry is zero.
        Full,
        /// If some entry is zero.
        Sparse,
    }

    /// What an extreme's kernels work from. The CPU needs only the flip.
    struct ExtremeTerms {
        /// Toggled in each word of the source and of the output, so that signed values compare as unsigned ones and a
        /// minimum becomes a maximum.
        flip: u32,
        /// Whether this kernel is the one to run.
        gate: MaskGate,
    }
}

/// `$scalar` is what the kernels compare, and `$key` what the CPU does.
macro_rules! maxima {
    ($type:ty, $scalar:ty, $key:ty, $turned:expr) => {{
        const KERNELS: MaximumKernels = MaximumKernels {
            masked: catalog::MaskedMaximum::<$scalar>::KERNEL,
            nested: catalog::NestedMaximum::<$scalar>::KERNEL,
            rectangle: catalog::RectangleMaximum::<$scalar>::KERNEL,
            turned: $turned,
        };
        WindowFilter::new::<$type, $type>(|launch, flip| KERNELS.start(launch, flip), cpu::maximum::<$key>)
    }};
}

type_table! {
    /// The element types of [`filter_min`], [`filter_max`], [`dilate`] and [`erode`].
    trait Extremes: Scalar;
    static MAXIMA: Table<ElementType, WindowFilter<u32>> {
        [u8] => maxima!(T, u8, u8, Some(catalog::TurnedMaximum::<u8>::KERNEL));
        [u16, i16] => maxima!(T, u16, u16, Some(catalog::TurnedMaximum::<u16>::KERNEL));
        [f32] => maxima!(T, f32, i32, None);
        [f64] => WindowFilter::new::<T, T>(
            |launch, flip| {
                launch.in_windows(catalog::MaskedMaximum::<T>::KERNEL, ExtremeTerms { flip, gate: MaskGate::Open })
            },
            cpu::maximum::<i64>,
        );
    }
}

/// Writes to `dst` the least pixel of each window of `src`. It passes over NaN, and orders -0 below +0.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that [`Window::check`]
/// refuses.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 5, 3, 4])?, [0; 4]);
/// ops::filter_min(src, ViewMut::from_row(&mut dst)?, ops::WindowSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 1, 3, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_min<'a, T: Extremes, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    filter_min_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_min`] for types that are known at run time.
pub fn filter_min_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    Extreme::Least.run(src, dst, settings.window, None, settings.border, stream)
}

/// Writes to `dst` the greatest pixel of each window of `src`. It passes over NaN, and orders -0 below +0.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that [`Window::check`]
/// refuses.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 5, 3, 4])?, [0; 4]);
/// ops::filter_max(src, ViewMut::from_row(&mut dst)?, ops::WindowSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [5, 5, 5, 4]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_max<'a, T: Extremes, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    filter_max_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_max`] for types that are known at run time.
pub fn filter_max_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    Extreme::Greatest.run(src, dst, settings.window, None, settings.border, stream)
}

/// Writes to `dst` the greatest pixel of `src` under the nonzero entries of `mask`, which is not mirrored. It passes
/// over NaN.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 5, 3, 4])?, [0; 4]);
/// let mask = ops::Mask::new(View::from_row(&[1, 0, 1])?, ops::Window::centred(Size::new(3, 1))?)?;
/// ops::dilate(src, ViewMut::from_row(&mut dst)?, mask, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [5, 3, 5, 4]);
/// # Ok::<(), Error>(())
/// ```
pub fn dilate<'a, T: Extremes, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_>,
    settings: MorphologySettings,
    stream: Stream,
) -> Result<()> {
    dilate_any(src.into().into(), dst.into(), mask.into(), settings, stream)
}

/// [`dilate`] for types that are known at run time.
pub fn dilate_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    mask: AnyMask<'_>,
    settings: MorphologySettings,
    stream: Stream,
) -> Result<()> {
    Extreme::Greatest.under(src, dst, mask, settings.border, stream)
}

/// Writes to `dst` the least pixel of `src` under the nonzero entries of `mask`, which is not mirrored. It passes over
/// NaN.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 5, 3, 4])?, [0; 4]);
/// let mask = ops::Mask::new(View::from_row(&[1, 0, 1])?, ops::Window::centred(Size::new(3, 1))?)?;
/// ops::erode(src, ViewMut::from_row(&mut dst)?, mask, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 1, 4, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn erode<'a, T: Extremes, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_>,
    settings: MorphologySettings,
    stream: Stream,
) -> Result<()> {
    erode_any(src.into().into(), dst.into(), mask.into(), settings, stream)
}

/// [`erode`] for types that are known at run time.
pub fn erode_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    mask: AnyMask<'_>,
    settings: MorphologySettings,
    stream: Stream,
) -> Result<()> {
    Extreme::Least.under(src, dst, mask, settings.border, stream)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extreme {
    Least,
    Greatest,
}

impl Extreme {
    pub fn under(
        self,
        src: AnyFilterSource<'_>,
        dst: AnyViewMut<'_>,
        mask: AnyMask<'_>,
        border: BorderFill,
        stream: Stream,
    ) -> Result<()> {
        self.run(src, dst, mask.window, Some(mask.selection()?), border, stream)
    }

    fn run(
        self,
        src: AnyFilterSource<'_>,
        dst: AnyViewMut<'_>,
        window: Window,
        mask: Option<Weights<'_>>,
        border: BorderFill,
        stream: Stream,
    ) -> Result<()> {
        let element = src.pixel().element;
        let reversal = if element.is_integer() { u32::MAX } else { 1 << 31 };
        let flip = sign_flip(element) ^ if self == Self::Least { reversal } else { 0 };
        MAXIMA.get(element)?.run(CheckedCall::new(src, dst, window, border)?.with_taps([mask, None]), flip, stream)
    }
}
