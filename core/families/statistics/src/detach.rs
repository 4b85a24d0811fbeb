//! Sources that an output would overwrite.

use oxpp_base::{AnyView, Plane, Result, Temporaries};

/// `source`, or a copy if one of `outputs` shares bytes with it.
pub fn detached<'a>(source: AnyView<'a>, outputs: &[Plane], temporaries: &'a mut Temporaries) -> Result<AnyView<'a>> {
    let mut plane = source.plane();
    // SAFETY: a view's rows are readable. A copy has the same pixels in aligned rows, and lasts with `temporaries`.
    unsafe {
        temporaries.detach(&mut plane, outputs)?;
        Ok(AnyView::from_plane(plane, source.pixel()))
    }
}
