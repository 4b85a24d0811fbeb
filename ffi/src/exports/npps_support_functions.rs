use std::ffi::c_void;

use crate::allocation::free;

/// Frees a signal from nppsMalloc. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppsFree(pValues: *mut c_void) {
    // SAFETY: the C caller owns the signal.
    unsafe { free("nppsFree", pValues) };
}
