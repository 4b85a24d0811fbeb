//! Signals, which are images of one row and one channel.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyView, AnyViewMut, ElementType, Error};

use crate::enums::NPP_SIZE_ERROR;
use crate::failure::{Failure, Outcome};
use crate::images::Call;
use crate::release::{OxppCount, certainly};
use crate::releases::Release;
use crate::values::Named;

/// Where it is an `int`, the upper half of its register may hold anything.
pub fn signal_length(length: Named<OxppCount>) -> Outcome<usize> {
    let is_same_either_way = length.value <= c_int::MAX as usize;
    if is_same_either_way || !certainly(length.name, "the type of a signal's length", Release::counts_in_ints)? {
        return Ok(length.value);
    }
    Named { name: length.name, value: length.value as c_int }.count(NPP_SIZE_ERROR)
}

impl Call {
    /// # Safety
    /// As for [`AnyView::from_raw_signal`], unless `data` is null.
    #[inline(always)]
    pub unsafe fn signal<'a>(
        &mut self,
        data: Named<*const c_void>,
        length: usize,
        element: ElementType,
    ) -> Outcome<AnyView<'a>> {
        let blame = |error| match error {
            Error::TooLarge => Failure::new(NPP_SIZE_ERROR, "nLength", format!("no memory holds {length} elements")),
            _ => data.blame(error),
        };
        // SAFETY: null is refused, and otherwise the elements are readable.
        let view = unsafe { AnyView::from_raw_signal(data.value.cast(), length, element) }.map_err(blame)?;
        self.agree(data.name, view.location()).map(|()| view)
    }

    /// # Safety
    /// As for [`signal`](Self::signal), and the elements must be writable.
    #[inline(always)]
    pub unsafe fn signal_mut<'a>(
        &mut self,
        data: Named<*mut c_void>,
        length: usize,
        element: ElementType,
    ) -> Outcome<AnyViewMut<'a>> {
        // SAFETY: what is writable is readable, and the plane is a checked view's.
        unsafe {
            self.signal(data.cast_const(), length, element)
                .map(|view| AnyViewMut::from_plane(view.plane(), view.pixel()))
        }
    }
}
