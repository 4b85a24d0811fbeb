//! Resizing. Each function here is one convention of where outputs are sampled.

use oxpp_base::f16;
pub use oxpp_kernels::params::{ListedImage, Region};

use super::Interpolation;
use super::pairs::{GeometryLayout, Pairs, clipped, format, ranges};
use crate::loops::geometry::pairs::PairSet;
use crate::loops::geometry::resize::axis::{self, Fitted};
use crate::loops::geometry::resize::{Lists, LongResizer, Resizer, cpu};
use crate::loops::geometry::samples::InDoubles;
use oxpp_base::{Element, Error, Plane, Rect, Result, Size, Stream};

/// The types of the resizes. They sum in `f32`, except for `f64` and for long sums of integers.
pub trait Resize: Element {
    #[doc(hidden)]
    const RESIZER: &'static Resizer;
}

macro_rules! named_kernels {
    ($type:ty, $loop:ident) => {
        [
            catalog::ResizeAs::<$type, 1, { params::$loop }>::KERNEL,
            catalog::ResizeAs::<$type, 3, { params::$loop }>::KERNEL,
            catalog::ResizeAs::<$type, 4, { params::$loop }>::KERNEL,
        ]
    };
}

macro_rules! resizes {
    ($($type:ty: $($filter:ident)*, listed $($listed:ident)*, wide $($channels:literal)*, long $long:expr;)*) => {$(
        impl Resize for $type {
            const RESIZER: &'static Resizer = {
                // A static, for the reason that `map!` gives.
                static RESIZER: Resizer = Resizer {
                    kernel: catalog::ResizeAny::<$type, { params::SAMPLE_ANY }>::KERNEL,
                    listed_kernels: &[$((params::$listed, catalog::ResizeAny::<$type, { params::$listed }>::KERNEL)),*],
                    filter_kernels: &[$((params::$filter, catalog::Resize::<$type, { params::$filter }>::KERNEL)),*],
                    wide_kernels: &[$(($channels, catalog::ResizeWide::<$type, $channels>::KERNEL)),*],
                    named_kernels: [named_kernels!($type, LOOP_DIRECT), named_kernels!($type, LOOP_SHARED)],
                    cpu: cpu::Worker::band::<$type>,
                    long: $long,
                };
                &RESIZER
            };
        }
    )*};
}

macro_rules! long {
    ($type:ty) => {
        Some(LongResizer {
            bits: <$type>::BITS,
            kernel: catalog::ResizeLong::<$type>::KERNEL,
            named_kernels: [
                catalog::ResizeAsLong::<$type, 1>::KERNEL,
                catalog::ResizeAsLong::<$type, 3>::KERNEL,
                catalog::ResizeAsLong::<$type, 4>::KERNEL,
            ],
            cpu: cpu::Worker::band::<InDoubles<$type>>,
        })
    };
}

resizes! {
    u8: SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC SAMPLE_LANCZOS SAMPLE_AREA, listed SAMPLE_LINEAR SAMPLE_CUBIC, wide, long long!(u8);
    u16: SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC SAMPLE_LANCZOS SAMPLE_AREA, listed, wide 4, long long!(u16);
    i16: SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC SAMPLE_LANCZOS SAMPLE_AREA, listed, wide 4, long long!(i16);
    f16: SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC SAMPLE_LANCZOS SAMPLE_AREA, listed SAMPLE_LINEAR, wide 4, long None;
    f32: SAMPLE_NEAREST SAMPLE_LINEAR SAMPLE_CUBIC SAMPLE_LANCZOS SAMPLE_AREA, listed SAMPLE_LINEAR SAMPLE_CUBIC, wide 3 4, long None;
    f64: SAMPLE_LINEAR SAMPLE_CUBIC, listed, wide, long None;
}

fn sides(size: Size) -> [usize; 2] {
    [size.width, size.height]
}

/// Stretches `from` onto `to`, as `nppiResize` does. Either may reach past its image.
///
/// With `r` source pixels for each output, output `i` is sampled `i * r` past the start of `from`, and a
/// quarter of a pixel earlier along an axis that grows. Taps stop at the start of `from`, and at the
/// end of the image.
pub fn resize<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    to: Rect,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    T::RESIZER.run(images.set, stretched(&images.set, from, to, interpolation.for_resize()?), stream)
}

fn stretched(images: &PairSet, from: Rect, to: Rect, filter: u32) -> [Fitted; 2] {
    let (sources, outputs) = (clipped(from, images.src.size), clipped(to, images.dst.size));
    [0, 1].map(|i| {
        let (source, output, area) = (&sources[i], &outputs[i], filter == SAMPLE_AREA);
        let src = source.start..if area { source.end } else { sides(images.src.size)[i] };
        let scale = (sides(from.size)[i] as f64 / sides(to.size)[i] as f64) as f32;
        let axis = axis::new(filter, scale, if !area && source.len() < output.len() { -0.25 } else { 0.0 }, src.len());
        let count =
            if source.is_empty() { 0 } else { axis::end_of(&axis, 0..output.len(), |at| at < source.len() as f32) };
        Fitted { axis, src, dst: output.start..output.start + count }
    })
}

/// The same as `nppiResizeBatch` does: always a quarter of a pixel earlier, and with taps that stop only
/// at the image's edges.
pub fn resize_as_batch<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    to: Rect,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    let (filter, [src, dst]) = (interpolation.for_resize()?, images.sizes().map(sides));
    let [from, to] =
        [from, to].map(|rect| ranges(rect).map(|range| [range.start, range.len()].map(|n| n.min(Plane::LIMIT) as i32)));
    match [0, 1].map(|i| axis::listed(filter, from[i], src[i] as i32, to[i], dst[i] as i32, i32::MAX)) {
        [Some(x), Some(y)] => T::RESIZER.run(images.set, [x, y], stream),
        _ => Ok(()),
    }
}

/// As [`resize_as_batch`], for `count` pairs that each have their own sizes and their own source and
/// destination region. At most `most` of each destination region is written.
///
/// The call runs where the lists are. The CPU refuses a batch with a bad image, and the GPU skips that pair.
///
/// # Safety
/// Each list must be null or hold `count` entries, and its images must be as
/// [`View::from_raw_parts`](oxpp_base::View::from_raw_parts) and its mutable form ask.
pub unsafe fn resize_each<T: Resize, L: GeometryLayout>(
    [sources, destinations]: [*const ListedImage; 2],
    regions: *const [Region; 2],
    count: usize,
    most: Size,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    let most = Size::new(most.width.min(Plane::LIMIT), most.height.min(Plane::LIMIT));
    let lists = Lists { sources, destinations, regions, count, most };
    // SAFETY: the caller's promise.
    unsafe { T::RESIZER.run_listed(format::<T, L>(), &lists, interpolation.for_resize()?, stream) }
}

/// Takes the source's place `p`, counted from its corner, to `p * factor + shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// Across and down. Each is above zero.
    pub factor: [f64; 2],
    /// In destination pixels.
    pub shift: [f64; 2],
}

impl Scaling {
    fn checked(self) -> Result<Self> {
        let refused = self.factor.iter().any(|&factor| factor <= 0.0);
        if refused { Err(Error::Setting { name: "a resize's factors", rule: "above zero" }) } else { Ok(self) }
    }

    fn axis(&self, i: usize, filter: u32, size: usize) -> ResizeAxis {
        let scale = 1.0 / self.factor[i];
        let centring = if filter == SAMPLE_AREA { 0.0 } else { (1.0 - scale) * 0.5 };
        axis::new(filter, scale as f32, -(self.shift[i] * scale + centring) as f32, size)
    }

    /// The whole pixels nearest to where a rectangle goes, as `nppiGetResizeRect` gives them.
    pub fn apply(&self, rect: Region) -> Region {
        let place = |at: i32, i: usize| (f64::from(at) * self.factor[i] + self.shift[i]).round() as i32;
        let side = |side: i32, i: usize| (f64::from(side) * self.factor[i]).round() as i32;
        Region { x: place(rect.x, 0), y: place(rect.y, 1), width: side(rect.width, 0), height: side(rect.height, 1) }
    }
}

/// Where in the source the tile at `to` starts, when rectangles of `from`'s size go to `to`'s.
pub fn tile_source_offset(from: Region, to: Region) -> [i32; 2] {
    let offset = |at: i32, from: i32, to: i32| (f64::from(at) * f64::from(from) / f64::from(to)) as i32;
    [offset(to.x, from.width, to.width), offset(to.y, from.height, to.height)]
}

/// Scales and shifts the whole source, as `nppiResizeSqrPixel` does, and writes the pixels of `to` that
/// come from `from`. Outputs are sampled at their centres, from 0.75 of a pixel before `from` until a
/// whole pixel past its last.
pub fn resize_by<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    to: Rect,
    scaling: Scaling,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    T::RESIZER.run(images.set, scaled(&images.set, from, to, scaling.checked()?, interpolation.for_resize()?), stream)
}

fn scaled(images: &PairSet, from: Rect, to: Rect, scaling: Scaling, filter: u32) -> [Fitted; 2] {
    let (sources, outputs) = (clipped(from, images.src.size), clipped(to, images.dst.size));
    [0, 1].map(|i| {
        let (source, area) = (&sources[i], filter == SAMPLE_AREA);
        let size = if area { source.end } else { sides(images.src.size)[i] };
        let (axis, low, high) = (scaling.axis(i, filter, size), source.start as f32, source.end as f32);
        let start = axis::end_of(&axis, outputs[i].clone(), |at| at < low - 0.75);
        let finite = axis.scale.is_finite() && axis.offset.is_finite();
        let end = if source.is_empty() || !finite {
            start
        } else {
            axis::end_of(&axis, start..outputs[i].end, |at| at < high)
        };
        Fitted { axis: ResizeAxis { first: start as i32, ..axis }, src: 0..size, dst: start..end }
    })
}

/// Scales each source from its corner, with a Lanczos window that widens as the image shrinks, so that
/// nothing aliases. Taps outside the source are left out. Every output is written.
pub fn resize_smoothly<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    factor: [f64; 2],
    stream: Stream,
) -> Result<()> {
    let (scaling, [src, dst]) = (Scaling { factor, shift: [0.0; 2] }.checked()?, images.sizes().map(sides));
    let fitted =
        [0, 1].map(|i| Fitted { axis: scaling.axis(i, SAMPLE_WIDE_LANCZOS, src[i]), src: 0..src[i], dst: 0..dst[i] });
    if !fitted.iter().all(|fitted| fitted.axis.scale.is_finite()) {
        return Err(Error::Setting { name: "a resize's factors", rule: "numbers with a finite inverse" });
    }
    T::RESIZER.run(images.set, fitted, stream)
}
