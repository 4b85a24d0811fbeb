//! The geometric functions' arguments. `oxpp-core` takes any rectangle, so NPP's statuses for them are here.

mod resize;
mod warp;

use std::ffi::c_int;

use oxpp_core::ops::{Convention, Flip, GeometryLayout, Interpolation, Pairs, Region};
use oxpp_core::{Element, Rect, Size};

pub use self::{resize::*, warp::*};
use super::{Named, out};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::NppiRect;

type Modes = &'static [(c_int, Interpolation)];

/// In an order that makes each family's modes a run.
pub const ALL_MODES: Modes = &[
    (NPPI_INTER_LANCZOS, Interpolation::Lanczos),
    (NPPI_INTER_SUPER, Interpolation::Area),
    (NPPI_INTER_NN, Interpolation::Nearest),
    (NPPI_INTER_LINEAR, Interpolation::Linear),
    (NPPI_INTER_CUBIC, Interpolation::Cubic),
    (NPPI_INTER_CUBIC2P_CATMULLROM, Interpolation::CatmullRom),
    (NPPI_INTER_CUBIC2P_BSPLINE, Interpolation::BSpline),
    (NPPI_INTER_CUBIC2P_B05C03, Interpolation::B05C03),
    (NPPI_INTER_LANCZOS, Interpolation::Lanczos),
];
pub const RESIZE_MODES: Modes = ALL_MODES.split_at(5).0;
/// For batches and for `f16`.
pub const SHORT_RESIZE_MODES: Modes = RESIZE_MODES.split_at(1).1;
pub const REMAP_MODES: Modes = ALL_MODES.split_at(2).1;
pub const ROTATE_MODES: Modes = REMAP_MODES.split_at(6).0;
pub const WARP_MODES: Modes = REMAP_MODES.split_at(4).0;
pub const WARP_BATCH_MODES: Modes = REMAP_MODES.split_at(3).0;

pub fn interpolation(mode: Named<c_int>, modes: Modes) -> Outcome<Interpolation> {
    mode.one_of(modes, NPP_INTERPOLATION_ERROR)
}

pub fn convention(whose: Named<OxppConvention>) -> Outcome<Convention> {
    let choices = [
        (OXPP_CONVENTION_PILLOW, Convention::Pillow),
        (OXPP_CONVENTION_PILLOW_12, Convention::Pillow12),
        (OXPP_CONVENTION_OPENCV, Convention::OpenCv),
    ];
    whose.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)
}

pub fn mirror_flip(axis: Named<NppiAxis>) -> Outcome<Flip> {
    let choices = [(NPP_HORIZONTAL_AXIS, Flip::Rows), (NPP_VERTICAL_AXIS, Flip::Columns), (NPP_BOTH_AXIS, Flip::Both)];
    axis.one_of(&choices, NPP_MIRROR_FLIP_ERROR)
}

pub fn batch_count(count: i64) -> Outcome<usize> {
    let count = Named { name: "nBatchSize", value: count };
    count.refuse_if(count.value < 1, NPP_BAD_ARGUMENT_ERROR, "it is under 1").map(|()| count.value as usize)
}

/// # Safety
/// As for [`Pairs::from_list`].
pub unsafe fn listed_pairs<'a, T: Element, L: GeometryLayout, Entry>(
    list: Named<*mut Entry>,
    count: usize,
    src: Size,
    dst: Size,
) -> Outcome<Pairs<'a, T, L>> {
    // SAFETY: the caller's promise.
    unsafe { Pairs::from_list(list.value, count, src, dst) }.map_err(|error| list.blame(error))
}

/// As [`out`], for a result that C declares by its first part.
///
/// # Safety
/// `place` must be null or point at a `T` that nothing else uses.
pub unsafe fn host_result<'a, T, First>(place: Named<*mut First>) -> Outcome<&'a mut T> {
    // SAFETY: the caller's promise.
    unsafe { out(Named { name: place.name, value: place.value.cast() }) }
}

/// The smallest image that holds a rectangle.
pub fn reach(NppiRect { x, y, width, height }: NppiRect) -> Size {
    let end = |start: c_int, length: c_int| {
        if length > 0 { (i64::from(start) + i64::from(length)).max(0) as usize } else { 0 }
    };
    Size::new(end(x, width), end(y, height))
}

impl Named<NppiRect> {
    fn region(self) -> Region {
        let NppiRect { x, y, width, height } = self.value;
        Region { x, y, width, height }
    }

    fn at_least(self, side: c_int, status: NppStatus) -> Outcome<Self> {
        if self.value.width.min(self.value.height) < side {
            return Err(Failure::new(status, self.name, format!("its width or height is under {side}")));
        }
        Ok(self)
    }

    fn rect(self) -> Outcome<Rect> {
        let NppiRect { x, y, width, height } = self.at_least(0, NPP_SIZE_ERROR)?.value;
        self.refuse_if(x < 0 || y < 0, NPP_SIZE_ERROR, "it starts before its image")?;
        Ok(Rect::new(x as usize, y as usize, width as usize, height as usize))
    }

    /// A rectangle with a pixel in `image`. It is `empty` with none at all, and `apart` with none there.
    fn inside(self, image: Size, empty: NppStatus, apart: NppStatus) -> Outcome<Rect> {
        let rect = self.at_least(1, empty)?.rect()?;
        let misses = rect.origin.x >= image.width || rect.origin.y >= image.height;
        self.refuse_if(misses, apart, "it misses its image").map(|()| rect)
    }

    /// The source ROI of the functions that only warn when it misses the image, or `None` for an empty image.
    fn lenient_source(self, image: Size) -> Outcome<Option<Rect>> {
        let inside = || self.inside(image, NPP_RECTANGLE_ERROR, NPP_WRONG_INTERSECTION_ROI_WARNING);
        (!image.is_empty()).then(inside).transpose()
    }
}
