//! Rectangles, lists and results. The operations take any rectangle, so NPP's statuses for them are here.

use std::ffi::c_int;

use oxpp_base::{PixelType, Rect, Size};
use oxpp_ffi_arguments::*;
use oxpp_geometry::{AnyPairs, Region};

pub fn batch_count(count: i64) -> Outcome<usize> {
    let count = Named { name: "nBatchSize", value: count };
    count.refuse_if(count.value < 1, NPP_BAD_ARGUMENT_ERROR, "it is under 1").map(|()| count.value as usize)
}

/// # Safety
/// As for [`AnyPairs::from_list`].
pub unsafe fn listed_pairs<'a, Entry>(
    list: Named<*mut Entry>,
    count: usize,
    pixel: PixelType,
    sizes: [Size; 2],
) -> Outcome<AnyPairs<'a>> {
    // SAFETY: the list is null or has `count` entries, whose images have this type and these sizes.
    unsafe { AnyPairs::from_list(pixel, list.value.cast(), size_of::<Entry>() as u32, count, sizes) }
        .map_err(|error| list.blame(error))
}

/// As [`out`], for a result that C declares by its first part.
///
/// # Safety
/// `place` must be null or point at a `T` that nothing else uses.
pub unsafe fn host_result<'a, T, First>(place: Named<*mut First>) -> Outcome<&'a mut T> {
    // SAFETY: the place is null or a `T` that nothing else uses.
    unsafe { out(Named { name: place.name, value: place.value.cast() }) }
}

/// The smallest image that holds a rectangle.
pub fn reach(NppiRect { x, y, width, height }: NppiRect) -> Size {
    let end = |start: c_int, length: c_int| {
        if length > 0 { (i64::from(start) + i64::from(length)).max(0) as usize } else { 0 }
    };
    Size::new(end(x, width), end(y, height))
}

/// The checks of a rectangle that C gave.
pub trait GivenRect: Sized {
    fn region(self) -> Region;
    fn at_least(self, side: c_int, status: NppStatus) -> Outcome<Self>;
    fn rect(self) -> Outcome<Rect>;
    /// A rectangle with a pixel in `image`. It is `empty` with none at all, and `apart` with none there.
    fn inside(self, image: Size, empty: NppStatus, apart: NppStatus) -> Outcome<Rect>;
    /// The source ROI of the functions that only warn when it misses the image, or `None` for an empty image.
    fn lenient_source(self, image: Size) -> Outcome<Option<Rect>>;
}

impl GivenRect for Named<NppiRect> {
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

    fn inside(self, image: Size, empty: NppStatus, apart: NppStatus) -> Outcome<Rect> {
        let rect = self.at_least(1, empty)?.rect()?;
        let misses = rect.origin.x >= image.width || rect.origin.y >= image.height;
        self.refuse_if(misses, apart, "it misses its image").map(|()| rect)
    }

    fn lenient_source(self, image: Size) -> Outcome<Option<Rect>> {
        let inside = || self.inside(image, NPP_RECTANGLE_ERROR, NPP_WRONG_INTERSECTION_ROI_WARNING);
        (!image.is_empty()).then(inside).transpose()
    }
}
