//! The least and the greatest pixel of a window, or of the part that a mask selects.

mod cpu;
mod masked;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, settings, shared_types, type_table,
};
use oxpp_loops::window::{
    AnyFilterSource, CheckedCall, FilterSource, Weights, Window, WindowFilter, WindowKernel, WindowLaunch,
};

use crate::catalog;
use crate::keys::sign_flip;
use crate::taps::{AnyMask, Mask, WindowSettings};

/// Up to this area, taking each pixel of a rectangle in turn is faster than two passes.
const SMALL_RECTANGLE: usize = 25;
/// From this area on, a mask that turns out to be full repays the launch that finds that out.
const LARGE_MASK: usize = 81;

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

type_table! {
    /// The element types of [`filter_min`], [`filter_max`], [`dilate`] and [`erode`].
    trait Extremes: Scalar;
    static MAXIMA: Table<ElementType, WindowFilter<u32>> {
        [u8] => WindowFilter::new::<T, T>(
            |launch, flip| {
                let masked = catalog::MaskedMaximum::<T>::KERNEL;
                start(launch, flip, masked, Some(catalog::RectangleMaximum::<T>::KERNEL))
            },
            cpu::maximum::<u8>,
        );
        [u16, i16] => WindowFilter::new::<T, T>(
            |launch, flip| {
                let masked = catalog::MaskedMaximum::<u16>::KERNEL;
                start(launch, flip, masked, Some(catalog::RectangleMaximum::<u16>::KERNEL))
            },
            cpu::maximum::<u16>,
        );
        [f32] => WindowFilter::new::<T, T>(
            |launch, flip| {
                let masked = catalog::MaskedMaximum::<T>::KERNEL;
                start(launch, flip, masked, Some(catalog::RectangleMaximum::<T>::KERNEL))
            },
            cpu::maximum::<i32>,
        );
        [f64] => WindowFilter::new::<T, T>(
            |launch, flip| start(launch, flip, catalog::MaskedMaximum::<T>::KERNEL, None),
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

fn start(
    launch: WindowLaunch<'_>,
    flip: u32,
    masked: WindowKernel<ExtremeTerms>,
    rectangle: Option<WindowKernel<ExtremeTerms>>,
) -> Result<()> {
    let (call, terms) = (launch.call(), |gate| ExtremeTerms { flip, gate });
    match (rectangle, call.taps[0]) {
        (Some(rectangle), None) if call.area() > SMALL_RECTANGLE => {
            launch.in_two_passes(rectangle, terms(MaskGate::Open), call.element_bytes)
        }
        (Some(rectangle), Some(_)) if call.area() >= LARGE_MASK => {
            launch.in_two_passes(rectangle, terms(MaskGate::Full), call.element_bytes)?;
            launch.in_windows(masked, terms(MaskGate::Sparse))
        }
        _ => launch.in_windows(masked, terms(MaskGate::Open)),
    }
}
