//! Finds the outlines of regions, as ordered lists of pixels.
//!
//! A crack is a side of a region's pixel that faces another value, or the image's edge. The pixels at its end say which
//! crack comes next, so the cracks form cycles. Each cycle is a contour, and starts at its first left or right side.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::Kernel;
use oxpp_base::os::memory;
use oxpp_base::{
    AnyView, C1, ElementType, Error, LayoutType, Location, Plane, Result, Size, Stream, Table, View, settings,
    type_table,
};

pub use self::gpu::*;
use crate::{Connectivity, catalog};

settings! {
    /// Which pixels make the regions that have contours.
    enum ContourRegions {
        /// Those of a mask that are not zero, whatever their values.
        Mask,
        /// Those of each value but zero.
        Labels,
        /// Those of each value.
        LabelsWithZero,
    }

    /// The settings of a search for contours.
    struct FindContoursSettings {
        /// Which pixels make regions.
        regions: ContourRegions = ContourRegions::Mask,
        /// The neighbours that a region's pixels are connected to, which are also the steps that a contour takes.
        connectivity: Connectivity = Connectivity::Eight,
        /// Whether a diagonal step goes by way of the region's pixel beside it, if there is one.
        inner_corners: bool = false,
    }

    /// A pixel of a contour.
    #[derive(Eq, Hash)]
    struct ContourPoint {
        /// Its column.
        x: i32 = 0,
        /// Its row.
        y: i32 = 0,
    }

    /// One closed outline.
    #[derive(Eq)]
    struct Contour {
        /// The index of its first point.
        first: u32 = 0,
        /// How many points it has.
        count: u32 = 0,
        /// Its region's value, which in a mask is 1.
        label: u32 = 0,
        /// Whether it runs around a hole in the region.
        is_hole: bool = false,
    }
}

/// What [`find_contours`] gives, in host memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contours {
    /// In the order of their first points' rows and then columns.
    pub contours: Vec<Contour>,
    /// Those of each contour in turn.
    pub points: Vec<ContourPoint>,
}

impl Contours {
    /// Each contour with its points.
    pub fn iter(&self) -> impl Iterator<Item = (&Contour, &[ContourPoint])> {
        self.contours.iter().map(|contour| (contour, &self.points[contour.first as usize..][..contour.count as usize]))
    }
}

/// Each pixel has four sides, which 32 bits must number.
const MOST_PIXELS: usize = (1 << 30) - 1;

/// A checked call, whose image is not empty.
struct ContourCall {
    src: Plane,
    size: Size,
    settings: FindContoursSettings,
}

/// The code of one element type.
struct ContourCode {
    on_cpu: unsafe fn(&ContourCall) -> Contours,
    mark: &'static Kernel<ContourParams>,
    link: &'static Kernel<ContourParams>,
    place: &'static Kernel<ContourParams>,
}

type_table! {
    /// The types that [`find_contours`] takes.
    trait FindContours;
    static FIND_CONTOURS: Table<ElementType, ContourCode> {
        [u8, u16, u32] => ContourCode {
            on_cpu: cpu::find::<T>,
            mark: catalog::MarkCracks::<T>::KERNEL,
            link: catalog::LinkCracks::<T>::KERNEL,
            place: catalog::PlaceContours::<T>::KERNEL,
        };
    }
}

/// Finds the contour around each region and around each of its holes. On the GPU it waits for the stream, and allocates.
///
/// A contour keeps its region on its left, as seen on a screen: it goes anticlockwise around the region from the region's
/// first pixel, or clockwise around a hole from the pixel to the left of the hole's first. Each point is a neighbour of
/// the next, and the last of the first. Where a region is one pixel thick, that pixel is passed more than once.
///
/// # Errors
/// [`TooLarge`](Error::TooLarge) from 2^30 pixels on.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as ops;
/// let mask = View::<u8, C1>::from_slice(&[0, 9, 9, 0, 9, 9], Size::new(3, 2))?;
/// let found = ops::find_contours(mask, ops::FindContoursSettings::DEFAULT, Stream::DEFAULT)?;
/// let points: Vec<_> = found.points.iter().map(|point| (point.x, point.y)).collect();
/// assert_eq!((found.contours.len(), points), (1, vec![(1, 0), (1, 1), (2, 1), (2, 0)]));
/// # Ok::<(), Error>(())
/// ```
pub fn find_contours<T: FindContours>(
    src: View<'_, T, C1>,
    settings: FindContoursSettings,
    stream: Stream,
) -> Result<Contours> {
    find_contours_any(src.into(), settings, stream)
}

/// [`find_contours`] for types that are known at run time.
pub fn find_contours_any(src: AnyView<'_>, settings: FindContoursSettings, stream: Stream) -> Result<Contours> {
    let (code, size) = (FIND_CONTOURS.get(src.pixel().element)?, src.size());
    let call = ContourCall { src: src.of_type(src.pixel().with_layout(LayoutType::C1))?.plane(), size, settings };
    if size.width.saturating_mul(size.height) > MOST_PIXELS {
        return Err(Error::TooLarge);
    }
    let mut found = Contours::default();
    // SAFETY: the plane comes from a view of the code's type on that device.
    unsafe {
        match src.location() {
            _ if size.is_empty() => {}
            Location::Host => oxpp_base::cpu::run(stream, || found = (code.on_cpu)(&call))?,
            Location::Device => found = memory::catching(|| gpu::find(code, &call, stream))?,
        }
    }
    Ok(found)
}

impl FindContoursSettings {
    fn takes_corners(self) -> bool {
        self.inner_corners || self.connectivity == Connectivity::Four
    }
}

impl ContourRegions {
    /// Greater values count as this one.
    fn greatest_label(self) -> u32 {
        if self == Self::Mask { 1 } else { u32::MAX }
    }
}
