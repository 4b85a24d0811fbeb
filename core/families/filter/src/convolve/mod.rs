//! Convolution with any taps.

mod cpu;
mod float_squares;
mod large;
mod packed_taps;
pub mod small_taps;
mod terms;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, Element, ElementType, Layout, Result, Stream, Table, ViewMut, f16, settings, type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, WindowFilter, WindowLaunch};

pub use self::terms::{ConvolveTerms, LargeConvolveTerms};
use crate::catalog;
use crate::taps::{AnyTaps2d, Taps2d};

settings! {
    /// The settings of a convolution.
    struct ConvolveSettings {
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

/// Launches the first strip kernel that takes the window, or else the kernel that takes any.
macro_rules! strips_or_windows {
    ($any:ident<$source:ty, $output:ty> $(, $small:ident $width:literal x $height:literal)*) => {
        |launch, terms| {
            $(if launch.fits_strip($width, $height) {
                return launch.in_strips(catalog::$small::<$source, $output, $width, $height>::KERNEL, terms);
            })*
            launch.in_windows(catalog::$any::<$source, $output>::KERNEL, terms)
        }
    };
}

/// The same for integer taps, which first tries to pack them.
macro_rules! packed_or_else {
    (<$source:ty, $output:ty> $(, $small:ident $width:literal x $height:literal)*) => {
        |launch, terms| {
            let kernels = [
                catalog::PackedConvolve::<$source, $output, 3>::KERNEL,
                catalog::PackedConvolve::<$source, $output, 5>::KERNEL,
            ];
            let other: fn(WindowLaunch<'_>, ConvolveTerms) -> Result<()> =
                strips_or_windows!(ConvolveExact<$source, $output> $(, $small $width x $height)*);
            packed_taps::launch(launch, kernels, terms).unwrap_or_else(|| other(launch, terms))
        }
    };
}

/// A filter that takes large windows by Fourier transforms, and the others by these two.
macro_rules! of_any_size {
    (<$source:ty, $output:ty, $tap:ty>, $gpu:expr, $cpu:expr) => {
        WindowFilter::new::<$source, $output>(
            |launch, terms| {
                let small: fn(WindowLaunch<'_>, ConvolveTerms) -> Result<()> = $gpu;
                let kernel = catalog::FinishLargeConvolve::<$source, $output, $tap>::KERNEL;
                if large::is_large(launch.call()) {
                    large::on_gpu::<$source, $tap>(launch, terms, kernel)
                } else {
                    small(launch, terms)
                }
            },
            |call, terms| {
                if large::is_large(call) {
                    large::on_cpu::<$source, $output, $tap>(call, terms)
                } else {
                    $cpu(call, terms)
                }
            },
        )
    };
}

type_table! {
    /// The element types that [`convolve`] turns into `D`, with taps of type `K`.
    trait Convolve<D, K>: Scalar;
    pub static CONVOLVE: Table<(ElementType, ElementType, ElementType), WindowFilter<ConvolveTerms>> {
        [u8, u16, i16] (T, i32) => of_any_size!(
            <T, T, i32>,
            packed_or_else!(<T, T>, SmallConvolveExact 3 x 3, SmallConvolveExact 5 x 1),
            cpu::with_integers::<T, T>
        );
        [u8, i8] (i16, i32) => of_any_size!(
            <T, i16, i32>,
            packed_or_else!(<T, i16>, SmallConvolveExact 3 x 3),
            cpu::with_integers::<T, i16>
        );
        [f32] (T, f32) => of_any_size!(
            <T, T, f32>,
            strips_or_windows!(Convolve<T, T>, SmallConvolve 3 x 3, SmallConvolve 5 x 5),
            cpu::with_floats::<T, T, f32, f32>
        );
        [u8, u16, i16] (T, f32) => of_any_size!(
            <T, T, f32>,
            strips_or_windows!(Convolve<T, T>, SmallConvolve 3 x 3),
            cpu::with_floats::<T, T, f32, f32>
        );
        [i8, f16] (T, f32) => of_any_size!(
            <T, T, f32>,
            strips_or_windows!(Convolve<T, T>),
            cpu::with_floats::<T, T, f32, f32>
        );
        [u8, i8] (i16, f32) => of_any_size!(
            <T, i16, f32>,
            strips_or_windows!(Convolve<T, i16>),
            cpu::with_floats::<T, i16, f32, f32>
        );
        [i32] (T, f32) => WindowFilter::new::<T, T>(
            strips_or_windows!(Convolve<T, T>),
            cpu::with_floats::<T, T, f32, f64>,
        );
        [f64] (T, f64) => WindowFilter::new::<T, T>(
            strips_or_windows!(Convolve<T, T>),
            cpu::with_floats::<T, T, f64, f64>,
        );
    }
}

/// Convolves `src` with `taps`. Integer results saturate. Unless they are truncated, ties go to even with float taps,
/// and away from zero with integer taps, whose sums are exact.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[0.0, 8.0, 0.0])?, [0.0; 3]);
/// let taps = ops::Taps2d::new(View::from_row(&[0.5, 0.25, 0.0])?, ops::Window::centred(Size::new(3, 1))?)?;
/// ops::convolve(src, ViewMut::from_row(&mut dst)?, taps, ops::ConvolveSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [4.0, 2.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn convolve<'a, S: Convolve<D, K>, D: Element, K: Element, L: Layout>(
    src: impl Into<FilterSource<'a, S, L>>,
    dst: ViewMut<'_, D, L>,
    taps: Taps2d<'_, K>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    convolve_any(src.into().into(), dst.into(), taps.into(), settings, stream)
}

/// [`convolve`] for types that are known at run time.
pub fn convolve_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    taps: AnyTaps2d<'_>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    let output = dst.pixel().element;
    let filter = CONVOLVE.get((src.pixel().element, output, taps.weights.element()))?;
    let call = CheckedCall::new(src, dst, taps.window, settings.border)?.with_taps([Some(taps.weights), None]);
    filter.run(call, ConvolveTerms::new(output, taps.divisor, settings.truncates), stream)
}
