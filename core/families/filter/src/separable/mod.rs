//! Filters along rows, along columns, and along both in one pass with no rounding between them.
//!
//! On both back ends, every sum starts at zero and takes its terms in order of rising source position, each by one
//! fused multiply-add.

mod cpu;
mod finish;
mod gpu;
mod params;
mod rows;
#[cfg(test)]
mod tests;

use oxpp_base::{
    AnyViewMut, Element, ElementType, Error, Layout, PixelType, Point, Result, Size, Stream, Table, ViewMut, f16,
    type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, Window};

use self::gpu::SeparableKernels;
pub use self::params::*;
use crate::catalog;
use crate::convolve::ConvolveSettings;
use crate::division::Quotient;
use crate::short_sums::in_short_tiles;
use crate::taps::{AnyTaps, Taps};

/// The kernel's coordinates are 32-bit, and a tile may overshoot the last.
const FARTHEST: i64 = i32::MAX as i64 - 1024;

struct SeparableFilter {
    gpu: SeparableKernels,
    cpu: fn(&HostCall<'_>, SeparableTerms),
}

macro_rules! separable {
    ($type:ty, $tap:ty, $both_axes:expr, $short:expr, $turned:expr, $cpu:expr) => {{
        let one_axis = [catalog::Separable::<$type, $tap, 1>::KERNEL, catalog::Separable::<$type, $tap, 2>::KERNEL];
        let gpu = SeparableKernels { one_axis, both_axes: $both_axes, short: $short, turned: $turned };
        SeparableFilter { gpu, cpu: $cpu }
    }};
}

type_table! {
    /// The element types that can be filtered along an axis with taps of type `K`.
    trait Filter<K>;
    static SEPARABLE: Table<(ElementType, ElementType), SeparableFilter> {
        [u8, u16, i16] (f32) => separable!(
            T,
            f32,
            Some(catalog::Separable::<T, f32, 3>::KERNEL),
            Some(|launch, terms| match [(3, 3), (5, 1), (5, 5)].map(|(x, y)| launch.fits_strip(x, y)) {
                [true, ..] => launch.in_strips(catalog::SmallSeparable::<T, T, 3, 3>::KERNEL, terms),
                [_, true, _] => launch.in_strips(catalog::SmallSeparable::<T, T, 5, 1>::KERNEL, terms),
                [.., true] => launch.in_strips(catalog::SmallSeparable::<T, T, 5, 5>::KERNEL, terms),
                _ => in_short_tiles(launch, catalog::ShortSeparable::<T>::KERNEL, terms),
            }),
            Some(catalog::TurnedSeparable::<T>::KERNEL),
            cpu::run_float::<T>
        );
        [i32, f16, f32] (f32) =>
            separable!(T, f32, Some(catalog::Separable::<T, f32, 3>::KERNEL), None, None, cpu::run_float::<T>);
        [f64] (f64) => separable!(T, f64, None, None, None, cpu::run_double);
        [u8, u16, i16] (i32) => separable!(T, i32, None, None, None, cpu::run_integer::<T>);
    }
}

/// Convolves each row of `src` with `taps`. Results are rounded as [`convolve`](crate::convolve())'s are.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 7, 0])?, [0; 3]);
/// let taps = ops::Taps::from_slice(&[0.25_f32, 0.5, 0.25], 1)?;
/// ops::filter_row(src, ViewMut::from_row(&mut dst)?, taps, ops::ConvolveSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 4, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_row<'a, T: Filter<K>, K: Element, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    taps: Taps<'_, K>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    filter_row_any(src.into().into(), dst.into(), taps.into(), settings, stream)
}

/// [`filter_row`] for types that are known at run time.
pub fn filter_row_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    taps: AnyTaps<'_>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    run(src, dst, [Some(taps), None], settings, stream)
}

/// Convolves each column of `src` with `taps`. Results are rounded as [`convolve`](crate::convolve())'s are.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 8, 4])?, [0; 3]);
/// let taps = ops::Taps::from_slice(&[0.25_f32, 0.5, 0.25], 1)?;
/// let settings = ops::ConvolveSettings { border: BorderFill::constant([0.0; 4]), truncates: false };
/// ops::filter_column(src, ViewMut::from_row(&mut dst)?, taps, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 4, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_column<'a, T: Filter<K>, K: Element, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    taps: Taps<'_, K>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    filter_column_any(src.into().into(), dst.into(), taps.into(), settings, stream)
}

/// [`filter_column`] for types that are known at run time.
pub fn filter_column_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    taps: AnyTaps<'_>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    run(src, dst, [None, Some(taps)], settings, stream)
}

/// Convolves the columns of `src` with `column_taps` and then the rows with `row_taps`, and rounds once, with ties to
/// even.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 7, 0])?, [0; 3]);
/// let taps = ops::Taps::from_slice(&[0.25_f32, 0.5, 0.25], 1)?;
/// ops::filter_separable(src, ViewMut::from_row(&mut dst)?, taps, taps, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 4, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_separable<'a, T: Filter<f32>, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    row_taps: Taps<'_, f32>,
    column_taps: Taps<'_, f32>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    filter_separable_any(src.into().into(), dst.into(), row_taps.into(), column_taps.into(), settings, stream)
}

/// [`filter_separable`] into another element type, such as the signed derivatives of bytes. The sums are `f32` ones
/// whatever the types, so `i32` pixels keep 24 bits.
///
/// # Errors
/// As for [`filter_separable`].
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 200, 0])?, [0_i16; 3]);
/// let (slope, bell) = (ops::Taps::from_slice(&[1.0, 0.0, -1.0], 1)?, ops::Taps::from_slice(&[1.0, 2.0, 1.0], 1)?);
/// ops::filter_separable_into(src, ViewMut::from_row(&mut dst)?, slope, bell, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [800, 0, -800]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_separable_into<'a, S: Filter<f32>, D: Filter<f32>, L: Layout>(
    src: impl Into<FilterSource<'a, S, L>>,
    dst: ViewMut<'_, D, L>,
    row_taps: Taps<'_, f32>,
    column_taps: Taps<'_, f32>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    filter_separable_any(src.into().into(), dst.into(), row_taps.into(), column_taps.into(), settings, stream)
}

/// [`filter_separable_into`] for types that are known at run time.
pub fn filter_separable_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    row_taps: AnyTaps<'_>,
    column_taps: AnyTaps<'_>,
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    if let Some(other) = [row_taps, column_taps].iter().find(|taps| taps.weights.element() != ElementType::F32) {
        return Err(Error::unsupported(&(src.pixel().element, other.weights.element())));
    }
    run(src, dst, [Some(row_taps), Some(column_taps)], settings, stream)
}

fn run(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    taps: [Option<AnyTaps<'_>>; 2],
    settings: ConvolveSettings,
    stream: Stream,
) -> Result<()> {
    let (source, first) = (src.pixel().element, taps[0].or(taps[1]).expect("one axis has taps"));
    let filter = SEPARABLE.get((source, first.weights.element()))?;
    // Only a filter of both axes changes the type.
    let output = if taps.iter().all(Option::is_some) { dst.pixel().element } else { source };
    if output != source {
        SEPARABLE.get((output, first.weights.element()))?;
    }
    let [(width, left), (height, above)] =
        taps.map(|taps| taps.map_or((1, 0), |taps| (taps.weights.count(), taps.before)));
    let window = Window { size: Size::new(width, height), anchor: Point::new(left, above) };
    let call =
        CheckedCall::by_axes(src, dst.of_type(PixelType::new(output, src.pixel().layout))?, window, settings.border)?;
    if call.x.last(call.size.width).max(call.y.last(call.size.height)) > FARTHEST {
        return Err(Error::TooLarge);
    }
    let ConvolveSettings { truncates, .. } = settings;
    let terms = SeparableTerms { quotient: Quotient::new(first.divisor, truncates), output, truncates };
    let call = call.with_taps(taps.map(|taps| taps.map(|taps| taps.weights)));
    call.run(stream, &|call| (filter.cpu)(call, terms), &|launch| filter.gpu.start(launch, source, terms))
}
