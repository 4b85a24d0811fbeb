//! Histograms. Bin `k` counts the values from level `k` up to level `k + 1`, which is not included.
//! Twin of `histogram.cuh`.

mod bins;
mod cpu;
mod even;
mod gpu;
#[cfg(test)]
mod tests;

use std::ops::Range;

use oxpp_base::cuda::Kernel;
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, C1, ElementType, Error, Layout, LayoutType, Location, PixelType, Result, Stream,
    Table, View, common_location, require, settings, type_table,
};
use oxpp_loops::reduce::{CHANNELS, ResultRow, Walk};

use self::bins::Bins;
pub use self::cpu::{PADDING, tally};
pub use self::even::BinSpacing;
use self::even::EvenBins;
pub use self::gpu::HistogramParams;
use crate::catalog;
use crate::selection::{Mask, Results};
use crate::terms::numbers;

settings! {
    /// The choices of a histogram with even bins.
    struct HistogramEvenSettings {
        /// How the bins divide a range whose length is no multiple of their count.
        spacing: BinSpacing = BinSpacing::Equal,
    }
}

struct Histogram {
    kernel: &'static Kernel<HistogramParams>,
    cpu: fn(&Walk<'_>, &[Bins<'_>]) -> Vec<Vec<u32>>,
}

type_table! {
    /// The element types of [`histogram_range`], with that of their levels. Those of [`histogram_even`] have `i32`s.
    trait Binned<Level>: Scalar;
    static HISTOGRAM: Table<(ElementType, ElementType), Histogram> {
        [u8, u16, i16] (i32) => Histogram { kernel: catalog::CountHistogram::<T>::KERNEL, cpu: cpu::count::<T, i32> };
        [f32] (f32) => Histogram { kernel: catalog::CountHistogram::<T>::KERNEL, cpu: cpu::count::<T, f32> };
    }
}

/// Fills `levels` with the least value of each bin of a [`histogram_even`] over `range`, and then the range's end.
///
/// # Errors
/// [`TooFewValues`](Error::TooFewValues) unless there are two or more levels.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let mut levels = [0; 5];
/// statistics::even_levels(0..10, &mut levels, Default::default())?;
/// assert_eq!(levels, [0, 3, 5, 8, 10]);
/// # Ok::<(), Error>(())
/// ```
pub fn even_levels(range: Range<i32>, levels: &mut [i32], settings: HistogramEvenSettings) -> Result<()> {
    if levels.len() < 2 {
        return Err(Error::TooFewValues { given: levels.len(), needed: 2 });
    }
    let bins = levels.len() - 1;
    levels.iter_mut().enumerate().for_each(|(index, level)| *level = settings.spacing.level(&range, bins, index));
    Ok(())
}

/// Counts each channel of `src` but alpha into as many bins as its row of `counts` is wide. They divide that channel's
/// one of `ranges` evenly. Counts saturate.
///
/// # Errors
/// [`Empty`](Error::Empty) for an empty image, and [`TooFewValues`](Error::TooFewValues) for an empty row of counts.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut counts) = (View::<u8, C1>::from_row(&[0, 127, 128, 200, 255])?, [0; 2]);
/// statistics::histogram_even(src, [0..256], [ViewMut::from_row(&mut counts)?], Default::default(), Stream::DEFAULT)?;
/// assert_eq!(counts, [2, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn histogram_even<T: Binned<i32>, L: Layout, const N: usize>(
    src: View<'_, T, L>,
    ranges: [Range<i32>; N],
    counts: [Results<'_, i32>; N],
    settings: HistogramEvenSettings,
    stream: Stream,
) -> Result<()> {
    const { assert!(N == L::WRITTEN, "each channel but alpha has a histogram") };
    let lower = AnyValues::new(&ranges.each_ref().map(|range| range.start));
    let upper = AnyValues::new(&ranges.map(|range| range.end));
    histogram_even_any(src.into(), lower, upper, &mut counts.map(Into::into), settings, stream)
}

/// [`histogram_even`] for types that are known at run time. The ranges' ends are `i32`s.
pub fn histogram_even_any(
    src: AnyView<'_>,
    lower: AnyValues,
    upper: AnyValues,
    counts: &mut [AnyViewMut<'_>],
    settings: HistogramEvenSettings,
    stream: Stream,
) -> Result<()> {
    histogram_even_masked_any(src, None, lower, upper, counts, settings, stream)
}

/// [`histogram_even`] of the bytes that `mask` chooses.
///
/// # Errors
/// Those of [`histogram_even`], and [`SizeMismatch`](Error::SizeMismatch) if the mask has another size.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mask, mut counts) = (View::from_row(&[0, 127, 200])?, View::from_row(&[1, 0, 1])?, [0; 2]);
/// let row = ViewMut::from_row(&mut counts)?;
/// statistics::histogram_even_masked(src, Some(mask), 0..256, row, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(counts, [1, 1]);
/// # Ok::<(), Error>(())
/// ```
pub fn histogram_even_masked(
    src: View<'_, u8, C1>,
    mask: Mask<'_>,
    range: Range<i32>,
    counts: Results<'_, i32>,
    settings: HistogramEvenSettings,
    stream: Stream,
) -> Result<()> {
    let [lower, upper] = [range.start, range.end].map(|end| AnyValues::new(&[end]));
    histogram_even_masked_any(src.into(), mask.map(Into::into), lower, upper, &mut [counts.into()], settings, stream)
}

/// [`histogram_even_masked`] for types that are known at run time. Without a mask, it is [`histogram_even_any`].
pub fn histogram_even_masked_any(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    lower: AnyValues,
    upper: AnyValues,
    counts: &mut [AnyViewMut<'_>],
    settings: HistogramEvenSettings,
    stream: Stream,
) -> Result<()> {
    if mask.is_some() && src.pixel() != PixelType::of::<u8, C1>() {
        return Err(Error::unsupported(&(src.pixel(), "with a mask")));
    }
    let ends = |values: AnyValues| values.of_type(ElementType::I32, src.pixel().layout.written()).map(numbers::<i32>);
    let (lower, upper) = (ends(lower)?, ends(upper)?);
    let bins_of = |channel: usize, count: usize| {
        let even = EvenBins::new(lower[channel] as i32..upper[channel] as i32, count as u32, settings.spacing);
        Ok(Bins { count, levels: None, even })
    };
    run(src, mask, ElementType::I32, &bins_of, counts, stream)
}

/// Counts each channel of `src` but alpha into as many bins as its row of `counts` is wide. They lie between that
/// channel's ascending `levels`, which are where the image is. Counts saturate, and NaN is in no bin.
///
/// # Errors
/// [`Empty`](Error::Empty) for an empty image. [`TooFewValues`](Error::TooFewValues) for an empty row of counts, or
/// unless there are more levels than bins.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut counts) = (View::<f32, C1>::from_row(&[0.1, 0.5, 0.9, 1.0])?, [0; 2]);
/// let levels = View::from_row(&[0.0, 0.5, 1.0])?;
/// statistics::histogram_range(src, [levels], [ViewMut::from_row(&mut counts)?], Stream::DEFAULT)?;
/// assert_eq!(counts, [1, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn histogram_range<T: Binned<Level>, Level: Scalar, L: Layout, const N: usize>(
    src: View<'_, T, L>,
    levels: [View<'_, Level, C1>; N],
    counts: [Results<'_, i32>; N],
    stream: Stream,
) -> Result<()> {
    const { assert!(N == L::WRITTEN, "each channel but alpha has a histogram") };
    histogram_range_any(src.into(), &levels.map(Into::into), &mut counts.map(Into::into), stream)
}

/// [`histogram_range`] for types that are known at run time.
pub fn histogram_range_any(
    src: AnyView<'_>,
    levels: &[AnyView<'_>],
    counts: &mut [AnyViewMut<'_>],
    stream: Stream,
) -> Result<()> {
    require(levels.len() == src.pixel().layout.written(), "the levels", "a row for each channel but alpha")?;
    let level = levels[0].pixel().element;
    let bins_of = |channel: usize, count: usize| {
        let levels = levels[channel].of_type(PixelType::new(level, LayoutType::C1))?.leading(count + 1)?;
        common_location(src.location(), [levels.location()])?;
        Ok(Bins { count, levels: Some(levels), even: EvenBins::default() })
    };
    run(src, None, level, &bins_of, counts, stream)
}

/// `bins_of` takes a channel and the width of its counts.
fn run<'a>(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    level: ElementType,
    bins_of: &dyn Fn(usize, usize) -> Result<Bins<'a>>,
    counts: &mut [AnyViewMut<'_>],
    stream: Stream,
) -> Result<()> {
    let (histogram, walk) = (HISTOGRAM.get((src.pixel().element, level))?, Walk::new([src; 2], mask)?);
    require(counts.len() == src.pixel().layout.written(), "the counts", "a row for each channel but alpha")?;
    let (mut channels, mut rows) = ([Bins::default(); CHANNELS], [const { ResultRow::NONE }; CHANNELS]);
    let channels = &mut channels[..counts.len()];
    for (channel, counts) in counts.iter_mut().enumerate() {
        let count = counts.size().width.max(1);
        rows[channel] = ResultRow::new(Some(counts.reborrow()), ElementType::I32, count, src.location())?;
        channels[channel] = bins_of(channel, count)?;
    }
    match src.location() {
        _ if src.size().is_empty() => Err(Error::Empty),
        Location::Host => oxpp_base::cpu::run(stream, || {
            for (row, counts) in rows.iter_mut().zip((histogram.cpu)(&walk, channels)) {
                row.fill(counts.into_iter().map(Scalar::cast::<i32>));
            }
        }),
        // SAFETY: the table chose the kernel by the types of the image and the levels. The counts' types, lengths
        // and locations have been checked here, and by `bins_of` those of the levels.
        Location::Device => unsafe { gpu::count(histogram.kernel, &walk, channels, &rows, stream) },
    }
}
