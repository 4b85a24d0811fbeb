//! Divides an image into the basins that its water would run to.
//!
//! Each pixel gets an arrow to the neighbour that it drains to. Pixels left without one are joined into sets, each of which
//! is a minimum or has one outlet. Following the arrows then gives every pixel its minimum.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::Kernel;
use oxpp_base::{
    AnySource, AnyViewMut, C1, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Scratch, Size,
    Source, Stream, Table, Temporaries, ViewMut, common_location, require, settings, type_table,
};

pub use self::gpu::*;
use crate::{Connectivity, catalog};

settings! {
    /// How a watershed marks each pixel whose left or upper neighbour is of another basin.
    enum WatershedBoundaries {
        /// Not at all.
        None,
        /// With zero.
        Black,
        /// With the type's greatest value.
        White,
        /// With zero where the basin's level is in the upper half of the type's range, and otherwise with the greatest.
        Contrast,
        /// With zero, and every other pixel with the greatest value.
        Only,
    }

    /// The settings of a watershed.
    struct WatershedSettings {
        /// The neighbours that water can run to.
        connectivity: Connectivity = Connectivity::Eight,
        /// How the basins' boundaries are drawn.
        boundaries: WatershedBoundaries = WatershedBoundaries::None,
        /// The most steps across a plateau that lead to its nearest way down. It is at least 1.
        plateau_reach: u16 = 128,
    }
}

/// An index must leave room for a level beside it in 32 bits.
const MOST_PIXELS: usize = 0xffff_0000;

/// A checked call. Its images are for one device, have one size and are not empty.
struct WatershedCall {
    src: Plane,
    dst: Plane,
    labels: Option<Plane>,
    size: Size,
    /// [`watershed_scratch_bytes`], less the alignment.
    scratch: *mut u8,
    settings: WatershedSettings,
}

// SAFETY: it only describes memory, and whoever reads or writes through it argues for that.
unsafe impl Sync for WatershedCall {}

/// The code of one element type.
struct WatershedCode {
    on_cpu: unsafe fn(&WatershedCall),
    find_slopes: &'static Kernel<WatershedParams>,
    link_tiles: &'static Kernel<WatershedParams>,
    paint: &'static Kernel<WatershedParams>,
}

type_table! {
    /// The types that [`watershed`] takes.
    trait Watershed;
    static WATERSHED: Table<ElementType, WatershedCode> {
        [u8, u16] => WatershedCode {
            on_cpu: cpu::run::<T>,
            find_slopes: catalog::FindSlopes::<T>::KERNEL,
            link_tiles: catalog::LinkBasinTiles::<T>::KERNEL,
            paint: catalog::PaintBasins::<T>::KERNEL,
        };
    }
}

/// The [`Scratch`] memory with which [`watershed`] allocates nothing that grows with the pixels, on either device.
///
/// # Errors
/// [`TooLarge`](Error::TooLarge) if 32 bits cannot number the pixels.
pub fn watershed_scratch_bytes(size: Size) -> Result<usize> {
    if size.width.saturating_mul(size.height) > MOST_PIXELS {
        return Err(Error::TooLarge);
    }
    Ok(cpu::scratch_bytes(size).max(gpu::scratch_bytes(size)) + Scratch::ALIGNMENT)
}

/// Gives each pixel of `dst` the level of the minimum that it drains to in `src`, and each of `labels` the index
/// `y * width + x` of its basin's first pixel. There is one basin for each regional minimum.
///
/// 1. A pixel that has a lower neighbour drains to the lowest.
/// 2. A pixel of a plateau drains towards the nearest such pixel of that plateau, if it is within `plateau_reach` steps.
/// 3. Each connected part of a plateau that is further away drains as a whole, to the first pixel of the plateau beside it.
///
/// Of equal choices, the first in the order of rows and then columns is taken.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) or [`MixedMemory`](Error::MixedMemory) if the images differ in size or device,
/// [`Setting`](Error::Setting) if the reach is zero, and as [`watershed_scratch_bytes`].
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as ops;
/// let src = View::<u8, C1>::from_row(&[3, 1, 9, 9, 9, 9, 2, 5])?;
/// let (mut dst, mut labels) = ([0; 8], [0; 8]);
/// let (levels, basins) = (ViewMut::from_row(&mut dst)?, Some(ViewMut::from_row(&mut labels)?));
/// ops::watershed(src, levels, basins, Scratch::NONE, ops::WatershedSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!((dst, labels), ([1, 1, 1, 1, 2, 2, 2, 2], [0, 0, 0, 0, 4, 4, 4, 4]));
/// # Ok::<(), Error>(())
/// ```
pub fn watershed<T: Watershed>(
    src: impl Source<T, C1>,
    dst: ViewMut<'_, T, C1>,
    labels: Option<ViewMut<'_, u32, C1>>,
    scratch: Scratch<'_>,
    settings: WatershedSettings,
    stream: Stream,
) -> Result<()> {
    watershed_any(src.to_any(), dst.into(), labels.map(Into::into), scratch, settings, stream)
}

/// [`watershed`] for types that are known at run time.
pub fn watershed_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    labels: Option<AnyViewMut<'_>>,
    mut scratch: Scratch<'_>,
    settings: WatershedSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, size) = (dst.pixel().with_layout(LayoutType::C1), dst.size());
    let (code, dst) = (WATERSHED.get(pixel.element)?, dst.of_type(pixel)?);
    let src = if let AnySource::Image(src) = src { src.of_type(pixel)? } else { dst.as_view() };
    let labels = labels.map(|labels| labels.of_type(PixelType::of::<u32, C1>())).transpose()?;
    require(settings.plateau_reach > 0, "the plateau reach", "at least 1")?;
    for other in [src].into_iter().chain(labels.as_ref().map(AnyViewMut::as_view)) {
        if other.size() != size {
            return Err(Error::SizeMismatch(other.size(), size));
        }
        common_location(dst.location(), [other.location()])?;
    }
    let bytes = watershed_scratch_bytes(size)? - Scratch::ALIGNMENT;
    if size.is_empty() {
        return Ok(());
    }
    let mut temporaries = Temporaries::new(stream);
    let scratch = scratch.take_or_allocate(bytes, &dst.plane(), &mut temporaries)?;
    let labels = labels.map(|labels| labels.plane());
    let call = WatershedCall { src: src.plane(), dst: dst.plane(), labels, size, scratch, settings };
    // SAFETY: the planes come from views of the code's type on that device, and the scratch memory has the size asked for.
    // Both back ends have read the whole source before they write an output.
    unsafe {
        match dst.location() {
            Location::Host => oxpp_base::cpu::run(stream, || (code.on_cpu)(&call)),
            Location::Device => gpu::run(code, &call, stream),
        }
    }
}
