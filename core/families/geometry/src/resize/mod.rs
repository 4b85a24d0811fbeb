//! Resizing: one region onto another, by factors, or a batch of pairs that each have their own regions.

pub mod axis;
mod columns;
pub mod cpu;
pub mod direct;
mod fitting;
mod gpu;
pub mod job;
pub mod lanes;
pub mod pairs;
mod params;
mod permuted;
pub mod recent;
mod resizer;
mod settings;
mod squares;
#[cfg(test)]
mod tests;

pub use gpu::{ResizeKernel, launch_tabled};
use oxpp_base::{ElementType, Error, Layout, PixelType, Plane, Result, Size, Stream, Table, f16, require, type_table};
use oxpp_loops::sample::{AnyPairs, InDoubles, Interpolation, Pairs, PixelFormat};
pub use params::*;
pub use resizer::ResizeLists;
use resizer::{LongResizer, Resizer};
pub use settings::*;

use crate::catalog;

macro_rules! resizer {
    ($type:ty: $($filter:ident)*, sparse $($sparse:ident)*, listed $($listed:ident)*, wide $($channels:literal)*,
     long $long:expr) => {
        Resizer {
            kernel: catalog::ResizeAny::<$type, SAMPLE_ANY>::KERNEL,
            listed_kernels: &[$(($listed, catalog::ResizeAny::<$type, $listed>::KERNEL)),*],
            filter_kernels: &[$(($filter, catalog::Resize::<$type, $filter>::KERNEL)),*],
            sparse_kernels: &[$(($sparse, catalog::ResizeSparse::<$type, $sparse>::KERNEL)),*],
            tabled_kernel: catalog::ResizeAny::<$type, SAMPLE_TABLED>::KERNEL,
            wide_kernels: &[$(($channels, catalog::ResizeWide::<$type, $channels>::KERNEL)),*],
            cpu: cpu::Worker::band::<$type>,
            long: $long,
        }
    };
    ($type:ty: *, $($rest:tt)*) => {
        resizer!($type: SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC SAMPLE_LANCZOS SAMPLE_AREA SAMPLE_LANCZOS4,
            sparse SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC, $($rest)*)
    };
}

macro_rules! long {
    ($type:ty) => {
        Some(LongResizer {
            bits: <$type>::BITS,
            kernel: catalog::ResizeLong::<$type, SAMPLE_ANY>::KERNEL,
            tabled_kernel: catalog::ResizeLong::<$type, SAMPLE_TABLED>::KERNEL,
            cpu: cpu::Worker::band::<InDoubles<$type>>,
        })
    };
}

type_table! {
    /// The element types of the resizes. They sum in `f32`, except for `f64` and for long sums of integers.
    trait Resize;
    pub static RESIZERS: Table<ElementType, Resizer> {
        [u8] => resizer!(T: *, listed SAMPLE_LINEAR SAMPLE_CUBIC, wide, long long!(T));
        [u16, i16] => resizer!(T: *, listed, wide 4, long long!(T));
        [f16] => resizer!(T: *, listed SAMPLE_LINEAR, wide 4, long None);
        [f32] => resizer!(T: *, listed SAMPLE_LINEAR SAMPLE_CUBIC, wide 3 4, long None);
        [f64] => resizer!(T: SAMPLE_LINEAR SAMPLE_CUBIC, sparse, listed, wide, long None);
    }
}

/// Refuses the filters that only warps have.
pub fn check_filter(filter: Interpolation) -> Result<()> {
    let is_for_warps = matches!(filter, Interpolation::BSpline | Interpolation::B05C03);
    require(!is_for_warps, "a resize's interpolation", "other than the B-spline or B05C03")
}

/// Stretches each source of `images` onto its destination. By default that is all of one onto all of the other,
/// centred and linear.
///
/// # Errors
/// [`Setting`](Error::Setting) for a filter that only warps have. Empty images are no error.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [0; 2];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[0, 10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// ops::resize(images, ops::ResizeSettings::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [5, 30]);
/// # Ok::<(), Error>(())
/// ```
pub fn resize<T: Resize, L: Layout>(images: Pairs<'_, T, L>, settings: ResizeSettings, stream: Stream) -> Result<()> {
    resize_any(images.into(), settings, stream)
}

/// [`resize`] for types that are known at run time.
pub fn resize_any(images: AnyPairs<'_>, settings: ResizeSettings, stream: Stream) -> Result<()> {
    let resizer = RESIZERS.get(images.pixel().element)?;
    check_filter(settings.interpolation)?;
    let Some(axes) = fitting::stretched(&settings, images.sizes()) else { return Ok(()) };
    // SAFETY: the loop is for the images' type, and the axes were fitted to their sizes.
    unsafe { resizer.run(images.set(), axes, stream) }
}

/// Scales and shifts each source of `images`, and writes the outputs that come from it. They are sampled at their
/// centres, or by the area filter from their corners. With a NaN in the factors or shifts, nothing is written.
///
/// # Errors
/// [`Setting`](Error::Setting) for a filter that only warps have, a factor that is not above zero, or a negative
/// margin.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 4];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[0, 10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let settings = ops::ResizeBySettings { factor: [0.5, 1.0], shift: [1.0, 0.0], ..Default::default() };
/// ops::resize_by(images, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 5, 30, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn resize_by<T: Resize, L: Layout>(
    images: Pairs<'_, T, L>,
    settings: ResizeBySettings,
    stream: Stream,
) -> Result<()> {
    resize_by_any(images.into(), settings, stream)
}

/// [`resize_by`] for types that are known at run time.
pub fn resize_by_any(images: AnyPairs<'_>, settings: ResizeBySettings, stream: Stream) -> Result<()> {
    let (resizer, ResizeBySettings { factor, margins, .. }) = (RESIZERS.get(images.pixel().element)?, settings);
    require(!factor.iter().any(|&factor| factor <= 0.0), "a resize's factors", "above zero")?;
    require(margins.before >= 0.0 && margins.after >= 0.0, "a resize's margins", "zero or more")?;
    check_filter(settings.interpolation)?;
    // SAFETY: the loop is for the images' type, and the axes were fitted to their sizes.
    unsafe { resizer.run(images.set(), fitting::scaled(&settings, images.sizes()), stream) }
}

/// Samples each source of `images` on an even grid, which has a point for every output. The source's edge repeats.
///
/// # Errors
/// [`Setting`](Error::Setting) for a filter that only warps have, a spacing that is not above zero, or a number that is
/// not finite. [`Empty`](Error::Empty) if only the source is empty.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [0; 4];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[0, 10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// ops::resample(images, ops::ResampleSettings { spacing: [1.5, 1.0], ..Default::default() }, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 15, 40, 40]);
/// # Ok::<(), Error>(())
/// ```
pub fn resample<T: Resize, L: Layout>(
    images: Pairs<'_, T, L>,
    settings: ResampleSettings,
    stream: Stream,
) -> Result<()> {
    resample_any(images.into(), settings, stream)
}

/// [`resample`] for types that are known at run time.
pub fn resample_any(images: AnyPairs<'_>, settings: ResampleSettings, stream: Stream) -> Result<()> {
    let (resizer, sizes @ [from, to]) = (RESIZERS.get(images.pixel().element)?, images.sizes());
    let ResampleSettings { spacing, start, interpolation } = settings;
    require(spacing.iter().all(|&each| each > 0.0 && each.is_finite()), "the spacing", "finite and above zero")?;
    require(start.iter().all(|each| each.is_finite()), "the start", "finite")?;
    check_filter(interpolation)?;
    if from.is_empty() && !to.is_empty() {
        return Err(Error::Empty);
    }
    // SAFETY: the loop is for the images' type, and the axes were fitted to their sizes.
    unsafe { resizer.run(images.set(), fitting::spaced(&settings, sizes), stream) }
}

/// As [`resize`], for the pairs of `lists`, which each have their own sizes and regions. The call runs where the lists
/// are.
///
/// # Errors
/// [`Setting`](Error::Setting) for a filter or a sampling that it does not take. The CPU refuses a batch
/// with a bad image, and the GPU skips that pair.
///
/// # Safety
/// Each list must be null or hold `count` entries, and its images must be as
/// [`View::from_raw_parts`](oxpp_base::View::from_raw_parts) and its mutable form ask.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let (mut src, mut dst) = ([0_u8, 10, 20, 40], [0_u8; 2]);
/// let image = |row: &mut [u8], width| ops::ListedImage { data: row.as_mut_ptr(), step: width, width, height: 1 };
/// let (sources, destinations) = (&image(&mut src, 4), &image(&mut dst, 2));
/// let regions = &[4, 2].map(|width| ops::Region { x: 0, y: 0, width, height: 1 });
/// let lists = ops::ResizeLists { sources, destinations, regions, count: 1, most: Size::new(2, 1) };
/// // SAFETY: the lists describe the two rows.
/// unsafe { ops::resize_each::<u8, C1>(lists, Default::default(), Stream::DEFAULT) }?;
/// assert_eq!(dst, [5, 30]);
/// # Ok::<(), Error>(())
/// ```
pub unsafe fn resize_each<T: Resize, L: Layout>(
    lists: ResizeLists,
    settings: ResizeEachSettings,
    stream: Stream,
) -> Result<()> {
    // SAFETY: the lists name images of these types, which the call may use.
    unsafe { resize_each_any(PixelType::of::<T, L>(), lists, settings, stream) }
}

/// [`resize_each`] for types that are known at run time.
///
/// # Safety
/// As for [`resize_each`], with images of `pixel`.
pub unsafe fn resize_each_any(
    pixel: PixelType,
    lists: ResizeLists,
    settings: ResizeEachSettings,
    stream: Stream,
) -> Result<()> {
    let (resizer, format) = (RESIZERS.get(pixel.element)?, PixelFormat::new(pixel));
    let ResizeEachSettings { interpolation, sampling } = settings;
    check_filter(interpolation)?;
    require(interpolation != Interpolation::WideLanczos, "a batch's interpolation", "other than the wide Lanczos")?;
    let is_batched = matches!(sampling, ResizeSampling::Centred | ResizeSampling::QuarterEarly);
    require(is_batched, "a batch's sampling", "Centred or QuarterEarly")?;
    let most = Size::new(lists.most.width.min(Plane::LIMIT), lists.most.height.min(Plane::LIMIT));
    // SAFETY: each list is null or has `count` entries, whose images have the type of this loop and format.
    unsafe { resizer.run_listed(format, &ResizeLists { most, ..lists }, settings, stream) }
}
