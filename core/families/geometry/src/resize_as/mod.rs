//! Resizing as Pillow and OpenCV do, since a model must be fed as it was trained.

mod bundles;
pub mod cpu;
mod fixed;
mod geometry;
mod gpu;
mod params;
mod picked;
mod plan;
mod settings;
#[cfg(test)]
mod tests;
mod windows;

pub use geometry::Geometry;
use oxpp_base::{AnyView, AnyViewMut, ElementType, Error, Location, Result, Stream, Table, Temporaries, View, ViewMut};
use oxpp_base::{common_location, f16, require, type_table};
use oxpp_loops::sample::{GeometryLayout, Interpolation, PixelFormat};
pub use params::*;
pub use plan::Tables;
pub use settings::{Convention, ResizeAsSettings};
pub use windows::Axis;

use crate::resize::{self, RESIZERS};

type_table! {
    /// The element types of [`resize_as`].
    trait ResizeAs;
    static DIRECT_KERNELS: Table<ElementType, gpu::Kernels> {
        [u8, u16, i16, f16, f32, f64] => gpu::kernels!(T, LOOP_DIRECT);
    }
}

/// Refuses the filters that neither library has.
pub fn check_filter(filter: Interpolation) -> Result<()> {
    resize::check_filter(filter)?;
    let is_lacking = matches!(filter, Interpolation::CatmullRom | Interpolation::WideLanczos | Interpolation::Lanczos4);
    require(!is_lacking, "the interpolation", "one that the convention's library has")
}

/// Stretches all of `src` onto all of `dst`, as the library that `convention` names does with this `interpolation`.
/// Channels are independent, so alpha is not premultiplied.
///
/// # Errors
/// [`Error::Setting`] for a filter that the library lacks, and [`Error::Empty`] if only `src` is empty.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// use ops::{Convention, Interpolation};
///
/// let (src, mut row) = (View::<u8, C1>::from_row(&[0, 1, 2, 3, 4])?, [0; 3]);
/// for (convention, picked) in [(Convention::Pillow, [0, 2, 4]), (Convention::OpenCv, [0, 1, 3])] {
///     ops::resize_as(src, ViewMut::from_row(&mut row)?, convention, Interpolation::Nearest, Stream::DEFAULT)?;
///     assert_eq!(row, picked);
/// }
/// # Ok::<(), Error>(())
/// ```
pub fn resize_as<T: ResizeAs, L: GeometryLayout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    convention: Convention,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    resize_as_any(src.into(), dst.into(), ResizeAsSettings { convention, interpolation }, stream)
}

/// [`resize_as`] for types that are known at run time.
pub fn resize_as_any(src: AnyView<'_>, dst: AnyViewMut<'_>, settings: ResizeAsSettings, stream: Stream) -> Result<()> {
    let (ResizeAsSettings { convention, interpolation }, pixel) = (settings, dst.pixel());
    let (&direct, resizer) = (DIRECT_KERNELS.get(pixel.element)?, RESIZERS.get(pixel.element)?);
    let (format, from, to) = (PixelFormat::of(pixel)?, src.of_type(pixel)?.size(), dst.size());
    check_filter(interpolation)?;
    let location = common_location(dst.location(), [src.location()])?;
    if to.is_empty() {
        return Ok(());
    }
    if from.is_empty() {
        return Err(Error::Empty);
    }
    let axes = [(from.width, to.width), (from.height, to.height)];
    let axes = axes.map(|(sources, outputs)| Axis { sources, outputs, wanted: 0..outputs });
    let geometry = Geometry { axes, convention, interpolation };
    let (sum, tabled) = match resizer.long_for(geometry.taps()) {
        Some(long) if !geometry.is_fixed_point(format.scalar_bytes) => (long.cpu, long.tabled_kernel),
        _ => (resizer.cpu, resizer.tabled_kernel),
    };
    let (mut src, dst, mut temporaries) = (src.plane(), dst.plane(), Temporaries::new(stream));
    // SAFETY: the planes come from views of the geometry's sizes and the loops' type. The source is detached first.
    unsafe {
        temporaries.detach(&mut src, [&dst])?;
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || cpu::run(&geometry, format, sum, src, dst)),
            Location::Device => gpu::run(&geometry, format, (direct, tabled), [src, dst], stream),
        }
    }
}
