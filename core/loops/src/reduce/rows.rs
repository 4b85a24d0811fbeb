//! The rows of images in host memory, for loops that run too often to return errors.

use std::slice;

use oxpp_base::{AnyView, Element, Location, Plane};

/// Row `y`, as `T`s.
///
/// # Panics
/// Unless there is such a row, in host memory and aligned for `T`.
#[inline(always)]
pub fn host_row<'a, T: Element>(view: &AnyView<'a>, y: usize) -> &'a [T] {
    let plane = view.plane();
    assert!(plane.location == Location::Host && y < plane.height && plane.row(y).cast::<T>().is_aligned());
    // SAFETY: the view borrows the row, which is aligned host memory, and any bits are an element.
    unsafe { slice::from_raw_parts(plane.row(y).cast(), plane.row_bytes / size_of::<T>()) }
}

/// The same to write, for threads that share an image's rows.
///
/// # Safety
/// The plane's rows must be writable for `'a`, and nothing else may use this one meanwhile.
#[inline(always)]
pub unsafe fn host_row_mut<'a, T: Element>(plane: &Plane, y: usize) -> &'a mut [T] {
    assert!(plane.location == Location::Host && y < plane.height && plane.row(y).cast::<T>().is_aligned());
    // SAFETY: the row is writable and not shared, the assertion shows it to be aligned host memory, and any bits are an
    // element.
    unsafe { slice::from_raw_parts_mut(plane.row(y).cast(), plane.row_bytes / size_of::<T>()) }
}
