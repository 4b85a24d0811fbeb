//! Means and sums of rectangles.

mod cpu;
mod gpu;
mod terms;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, settings, type_table};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Window, WindowFilter};

use self::gpu::{IntegerMeanKernels, start_floats};
pub use self::terms::MeanTerms;
use crate::catalog;
use crate::division::Quotient;
use crate::taps::WindowSettings;

settings! {
    /// The settings of a box filter.
    struct BoxSettings {
        /// The pixels around each output's own.
        window: Window = Window::square(3),
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

macro_rules! integer_mean {
    ($type:ty, $cell:ty, $sliding:expr) => {{
        const KERNELS: IntegerMeanKernels = IntegerMeanKernels {
            strips: [
                catalog::SmallSeparable::<$type, $type, 3, 3>::KERNEL,
                catalog::SmallSeparable::<$type, $type, 5, 5>::KERNEL,
            ],
            short: catalog::ShortSeparable::<$type>::KERNEL,
            sliding: $sliding,
            narrow: catalog::Mean::<$type, $cell>::KERNEL,
            wide: catalog::Mean::<$type, i64>::KERNEL,
            is_signed: <$type>::MIN != 0,
        };
        WindowFilter::new::<$type, $type>(|launch, terms| KERNELS.start(launch, terms), cpu::integer_mean::<$type>)
    }};
}

type_table! {
    /// The element types of [`filter_box`].
    trait FilterBox: Scalar;
    pub static MEANS: Table<ElementType, WindowFilter<MeanTerms>> {
        [u8] => integer_mean!(T, u16, Some(catalog::ByteMean::KERNEL));
        [u16, i16] => integer_mean!(T, i32, None);
        [f32] => WindowFilter::new::<T, T>(
            |launch, terms| {
                let strips = [
                    (3, catalog::SmallSeparable::<T, T, 3, 3>::KERNEL),
                    (5, catalog::SmallSeparable::<T, T, 5, 5>::KERNEL),
                ];
                start_floats(launch, terms, &strips, catalog::Mean::<T, T>::KERNEL)
            },
            cpu::scaled_sum::<T, T>,
        );
        [f64] => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_two_passes(catalog::Mean::<T, T>::KERNEL, terms, size_of::<T>()),
            cpu::scaled_sum::<T, T>,
        );
    }
}

type_table! {
    /// The element types of [`sum_window`].
    trait SumWindow: Scalar;
    static SUMS: Table<ElementType, WindowFilter<MeanTerms>> {
        [u8, u16, i16] => WindowFilter::new::<T, f32>(
            |launch, terms| {
                let strips = [(5, catalog::SmallSeparable::<T, f32, 5, 5>::KERNEL)];
                start_floats(launch, terms, &strips, catalog::Total::<T>::KERNEL)
            },
            cpu::scaled_sum::<T, f32>,
        );
    }
}

/// Writes to `dst` the mean of each window of `src`. Integer sums are exact, and ties are rounded away from zero.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that [`Window::check`]
/// refuses.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 5, 10])?, [0; 3]);
/// ops::filter_box(src, ViewMut::from_row(&mut dst)?, ops::BoxSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 5, 8]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_box<'a, T: FilterBox, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: BoxSettings,
    stream: Stream,
) -> Result<()> {
    filter_box_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_box`] for types that are known at run time.
pub fn filter_box_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: BoxSettings,
    stream: Stream,
) -> Result<()> {
    let (element, BoxSettings { window, border, truncates }) = (src.pixel().element, settings);
    let (filter, call) = (MEANS.get(element)?, CheckedCall::new(src, dst, window, border)?);
    let terms =
        MeanTerms { quotient: Quotient::new(window.area() as i32, truncates), scale: (window.area() as f64).recip() };
    filter.run(if element.is_integer() { call } else { call.with_runs_fixed_to_source() }, terms, stream)
}

/// Writes to `dst` the sum of each window of `src`. It is exact while the pixels' magnitudes sum to at most 2^24.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that [`Window::check`]
/// refuses.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 5, 10])?, [0.0; 3]);
/// ops::sum_window(src, ViewMut::from_row(&mut dst)?, ops::WindowSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [15.0, 45.0, 75.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn sum_window<'a, T: SumWindow, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, f32, L>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    sum_window_any(src.into().into(), dst.into(), settings, stream)
}

/// [`sum_window`] for types that are known at run time.
pub fn sum_window_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    let (filter, call) =
        (SUMS.get(src.pixel().element)?, CheckedCall::new(src, dst, settings.window, settings.border)?);
    filter.run(call.with_runs_fixed_to_source(), MeanTerms { scale: 1.0, ..Default::default() }, stream)
}
