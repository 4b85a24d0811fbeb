//! A statistic of each column, or of each row. Twin of `reduce_axis.cuh`.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Launcher, WARP};
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, Layout, Location, Result, Size, Stream, Table, Temporaries, View, ViewMut,
    common_location, settings, shared_constants, shared_types, type_table,
};

use self::cpu::Folds;
use crate::catalog;
use crate::detach::detached;
use crate::pass::with_short_rows;
use crate::reals::{AS_F64, Real};

/// A thread that has this many runs of a row keeps them all in flight.
const RUNS_PER_THREAD: usize = 8;

settings! {
    /// What an image is reduced to.
    enum ReducedShape {
        /// One row, with a pixel for each column.
        Row,
        /// One column, with a pixel for each row.
        Column,
    }

    /// What is found of each column or row.
    enum AxisStatistic {
        /// The sum.
        Sum,
        /// The mean.
        Mean,
        /// The least value. NaN is passed over, and with nothing else it is infinity.
        Min,
        /// The greatest value. NaN is passed over, and with nothing else it is minus infinity.
        Max,
    }

    /// The choices of a reduction along an axis.
    struct ReduceAxisSettings {
        /// What the image is reduced to.
        shape: ReducedShape = ReducedShape::Row,
        /// What is found.
        statistic: AxisStatistic = AxisStatistic::Sum,
    }
}

shared_constants! {
    /// The most threads in a block of a reduction along an axis.
    AXIS_THREADS = 1024;
    /// Neighbouring elements that each of them takes.
    AXIS_RUN = 4;
    /// Threads across a block that reduces columns.
    AXIS_LANES = 8;
}

shared_types! {
    /// A reduction along an axis.
    struct AxisParams {
        /// The image.
        src: DevicePlane,
        /// The row or the column.
        dst: DevicePlane,
        /// The choices.
        settings: ReduceAxisSettings,
        /// The image's rows.
        height: u32,
        /// Interleaved channels.
        channels: u32,
        /// The source's type.
        from: ElementType,
        /// The destination's.
        to: ElementType,
        /// What each total is divided by.
        divisor: f64,
    }
}

type_table! {
    /// The source types of [`reduce_axis`].
    trait ReduceAxis: Scalar;
    static FOLDS: Table<ElementType, [Folds; 3]> {
        [u8] => Folds::each::<T, u16>();
        [i8] => Folds::each::<T, i16>();
        [u16, i16] => Folds::each::<T, i32>();
        [i32, f32, f64] => Folds::each::<T, f64>();
    }
}

/// Writes a statistic of each channel of each column of `src`, or of each row, to `dst`. A sum of integers is exact up to
/// 2^53. Each result is rounded to even, and saturates. Of an empty image, nothing is written.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) unless `dst` is one row of the source's width, or one column of its height, and
/// [`UnsupportedType`](Error::UnsupportedType) for a layout with alpha.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut sums) = (View::<u8, C1>::from_slice(&[1, 200, 3, 100], Size::new(2, 2))?, [0; 2]);
/// statistics::reduce_axis(src, ViewMut::from_row(&mut sums)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(sums, [4, 300]);
/// # Ok::<(), Error>(())
/// ```
pub fn reduce_axis<T: ReduceAxis, D: Real, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, D, L>,
    settings: ReduceAxisSettings,
    stream: Stream,
) -> Result<()> {
    reduce_axis_any(src.into(), dst.into(), settings, stream)
}

/// [`reduce_axis`] for types that are known at run time.
pub fn reduce_axis_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: ReduceAxisSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, size, to) = (src.pixel(), with_short_rows(src)?.size(), dst.pixel().element);
    let (folds, store) = (FOLDS.get(pixel.element)?, AS_F64.get(to)?.store);
    let mut dst = dst.of_type(pixel.with_element(to))?;
    if pixel.layout.keeps_alpha() {
        return Err(Error::unsupported(&pixel));
    }
    let is_row = settings.shape == ReducedShape::Row;
    let (reduced, count) =
        if is_row { (Size::new(size.width, 1), size.height) } else { (Size::new(1, size.height), size.width) };
    let location = common_location(dst.location(), [src.location()])?;
    if size.is_empty() {
        return Ok(());
    }
    if dst.size() != reduced {
        return Err(Error::SizeMismatch(reduced, dst.size()));
    }
    let mut temporaries = Temporaries::new(stream);
    let src = detached(src, &[dst.plane()], &mut temporaries)?;
    let divisor = if settings.statistic == AxisStatistic::Mean { count as f64 } else { 1.0 };
    if location == Location::Host {
        let folds = &folds[(settings.statistic as usize).saturating_sub(AxisStatistic::Mean as usize)];
        let reduce = if is_row { cpu::to_row } else { cpu::to_column };
        // SAFETY: a source that shared bytes with `dst` has been copied.
        return oxpp_base::cpu::run(stream, || unsafe { reduce(folds, src, &mut dst, divisor, store) });
    }

    let described = |view: AnyView<'_>| DevicePlane::new(&view.plane(), view.pixel().element.bytes());
    let (src, dst, channels) = (described(src), described(dst.as_view()), pixel.layout.channels() as u32);
    let params =
        AxisParams { src, dst, settings, height: size.height as u32, channels, from: pixel.element, to, divisor };
    let (runs, lanes) = (src.scalars.div_ceil(AXIS_RUN) as usize, AXIS_LANES as usize);
    // Along a row, a multiple of three keeps each thread on the same channels.
    let (blocks, work, grain) = match is_row {
        true => (runs.div_ceil(lanes), lanes * size.height, WARP),
        false => (size.height, runs, if channels == 3 { 3 * WARP } else { WARP }),
    };
    // Merging a block's totals is slow, so blocks are no larger than lets them all run at once.
    let (launcher, kernel) = (Launcher::new(stream, dst.data)?, catalog::ReduceAxis::KERNEL);
    let most = AXIS_THREADS as usize / blocks.div_ceil(launcher.multiprocessors(kernel)?);
    let threads = work.div_ceil(RUNS_PER_THREAD * grain).min(most / grain).max(1) * grain;
    // SAFETY: the images have the types that it is told, and the destination has a pixel for each column or row.
    unsafe { launcher.launch(kernel, blocks, threads as u32, &params) }
}
