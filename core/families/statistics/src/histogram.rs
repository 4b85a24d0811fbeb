//! Histograms. Bin `k` counts the values from level `k` up to level `k + 1`, which is not included.

use std::ops::Range;


use super::Results;
use crate::loops::histogram::{Bins, EvenLevels, Histogram, Levels, count_on_cpu};
use oxpp_loops::reduce::walk::Walk;
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Error, Layout, Result, Stream, View};

/// The element types of [`histogram_range`], and if they are integers, of [`histogram_even`].
pub trait Binned: Scalar {
    /// The type of a level: `i32` or `f32`.
    type Level: Scalar;
    #[doc(hidden)]
    const HISTOGRAM: &'static Histogram;
}

macro_rules! binned {
    ($($type:ty: $level:ty;)*) => {$(
        impl Binned for $type {
            type Level = $level;
            const HISTOGRAM: &'static Histogram = {
                static HISTOGRAM: Histogram = Histogram {
                    kernel: <catalog::CountHistogram<$type> as Instance<HistogramParams>>::KERNEL,
                    cpu: count_on_cpu::<$type, $level>,
                };
                &HISTOGRAM
            };
        }
    )*};
}

binned! {
    u8: i32;
    u16: i32;
    i16: i32;
    f32: f32;
}

/// Fills `levels`, of which there must be two or more, from `range.start` to `range.end`. Where the gaps
/// cannot all be equal, the first few are one wider.
pub fn even_levels(range: Range<i32>, levels: &mut [i32]) -> Result<()> {
    if levels.len() < 2 {
        return Err(Error::TooFewValues { given: levels.len(), needed: 2 });
    }
    let even = EvenLevels::new(range.start, range.end, levels.len() - 1);
    levels.iter_mut().enumerate().for_each(|(index, level)| *level = even.level(index));
    Ok(())
}

/// Counts each channel into as many bins as its row of `counts` is wide, between the [`even_levels`] of its range.
/// An empty image is refused.
pub fn histogram_even<T: Binned<Level = i32>, L: Layout, const N: usize>(
    src: View<'_, T, L>,
    ranges: [Range<i32>; N],
    counts: [Results<'_, i32>; N],
    stream: Stream,
) -> Result<()> {
    let even = |channel: usize, bins| Levels::Even(EvenLevels::new(ranges[channel].start, ranges[channel].end, bins));
    histogram(src, counts, &even, stream)
}

/// The same between each channel's own ascending levels, which are where the image is. There is one more
/// level than there are bins.
pub fn histogram_range<T: Binned, L: Layout, const N: usize>(
    src: View<'_, T, L>,
    levels: [View<'_, T::Level, C1>; N],
    counts: [Results<'_, i32>; N],
    stream: Stream,
) -> Result<()> {
    histogram(src, counts, &|channel, _| Levels::Table(levels[channel].plane), stream)
}

fn histogram<T: Binned, L: Layout, const N: usize>(
    src: View<'_, T, L>,
    counts: [Results<'_, i32>; N],
    levels: &dyn Fn(usize, usize) -> Levels,
    stream: Stream,
) -> Result<()> {
    const { assert!(N == L::WRITTEN, "each channel but alpha has a histogram") };
    let bins = |(channel, counts): (usize, &Results<'_, i32>)| {
        Bins::new(counts.plane, levels(channel, counts.as_view().size().width))
    };
    let channels = counts.iter().enumerate().map(bins).collect::<Result<Vec<_>>>()?;
    T::HISTOGRAM.run(&Walk::new::<T>([src.plane; 2], L::CHANNELS), &channels, stream)
}
