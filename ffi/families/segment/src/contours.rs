//! The lists that oxppFindContours fills.

use std::mem::MaybeUninit;

use oxpp_base::{AnyView, Stream};
use oxpp_ffi_arguments::*;
use oxpp_segment::{Contour, ContourPoint, FindContoursSettings, find_contours_any};

pub type OxppContour = Contour;
pub type OxppContourPoint = ContourPoint;

/// A list in host memory, whose length goes in as its room and comes out as what was found.
pub struct HostList<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    count: &'a mut usize,
}

impl<T: Copy> HostList<'_, T> {
    /// # Safety
    /// Each pointer must be null or the GPU's, or lead to what its parameter's comment says.
    pub unsafe fn new(items: Named<*mut T>, count: Named<*mut usize>) -> Outcome<Self> {
        // SAFETY: the checks show that the host can write both, and the list has the room that the count gives.
        unsafe {
            let count = out(count)?;
            if *count == 0 {
                return Ok(Self { room: &mut [], count });
            }
            check_host_output(items)?;
            items.refuse_if(*count > isize::MAX as usize / size_of::<T>(), NPP_SIZE_ERROR, "no list has that room")?;
            Ok(Self { room: std::slice::from_raw_parts_mut(items.value.cast(), *count), count })
        }
    }

    fn fill(self, found: &[T]) {
        self.room.iter_mut().zip(found).for_each(|(place, &item)| _ = place.write(item));
        *self.count = found.len();
    }
}

pub fn list_contours(
    src: AnyView<'_>,
    contours: HostList<'_, Contour>,
    points: HostList<'_, ContourPoint>,
    settings: FindContoursSettings,
    stream: Stream,
) -> Outcome {
    let found = find_contours_any(src, settings, stream)?;
    contours.fill(&found.contours);
    points.fill(&found.points);
    Ok(())
}
