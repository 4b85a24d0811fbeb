//! Images and signals that C owns.

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use oxpp_core::{Allocation, Error, Memory, Size};
use oxpp_ffi_arguments::*;

/// # Safety
/// `step` must be null or writable.
pub unsafe fn allocate(
    width: Named<c_int>,
    height: Named<c_int>,
    pixel_bytes: usize,
    memory: Memory,
    step: Named<*mut c_int>,
) -> Outcome<*mut u8> {
    // SAFETY: null is refused, and anything else is a place for the step.
    let step = unsafe { out(step) }?;
    let size = Size::new(width.count(NPP_SIZE_ERROR)?, height.count(NPP_SIZE_ERROR)?);
    let allocation = Allocation::new(size, pixel_bytes, memory)
        .map_err(|error| blame_allocation(if size.height == 0 { height.name } else { width.name }, error))?;
    let (data, bytes) = allocation.into_raw();
    *step = bytes as c_int;
    Ok(data.as_ptr())
}

/// Writes what `make` gives to the caller's place, which is null if that fails.
///
/// # Safety
/// `place` must be null or writable.
pub unsafe fn hand_out<T>(place: Named<*mut *mut T>, make: impl FnOnce() -> Outcome<*mut T>) -> Outcome<()> {
    // SAFETY: null is refused, and anything else is a place for the pointer.
    let place = unsafe { out(place) }?;
    *place = ptr::null_mut();
    make().map(|made| *place = made)
}

/// `length` elements in one piece.
pub fn allocate_signal(length: usize, element_bytes: usize) -> Outcome<*mut u8> {
    let allocation = Allocation::in_one_piece(length.saturating_mul(element_bytes), Memory::preferred())
        .map_err(|error| blame_allocation("nSize", error))?;
    Ok(allocation.into_raw().0.as_ptr())
}

/// Blames the GPU for what is wrong with it, and `size` for the rest.
pub fn blame_allocation(size: &'static str, error: Error) -> Failure {
    let on_gpu = matches!(error, Error::NoGpu(_) | Error::UnusableGpu(_) | Error::Cuda { .. });
    Failure::blaming(if on_gpu { "the GPU" } else { size }, error)
}

/// # Safety
/// `data` must be null, or come from an allocation here and not be used again.
pub unsafe fn free(function: &'static str, data: *mut c_void) -> NppStatus {
    guard(function, &mut |_| match NonNull::new(data.cast()) {
        // SAFETY: it came from `Allocation::into_raw`, and this is its last use.
        Some(data) => unsafe { Allocation::free_raw(data) }
            .map_err(|error| Failure::new(NPP_MEMFREE_ERROR, "pData", error.to_string())),
        None => Ok(()),
    })
}
