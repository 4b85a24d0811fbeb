use std::ffi::c_void;

use crate::allocation::free;

/// Frees an image from nppiMalloc or oxppMalloc2D. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppiFree(pData: *mut c_void) {
    // SAFETY: the C caller owns the image.
    unsafe { free("nppiFree", pData) };
}
