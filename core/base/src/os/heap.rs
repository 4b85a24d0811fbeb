//! The host memory of images.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::LazyLock;

use super::system::{aligned_free, aligned_malloc, host_runtime_symbol as find};
use crate::{Error, Result};

/// Programs that were written for CUDA's allocations rely on it.
const ALIGNMENT: usize = 256;

type Allocate = unsafe extern "C" fn(usize) -> *mut c_void;
type Free = unsafe extern "C" fn(*mut c_void) -> c_int;

/// The allocator of oxpp's host-only CUDA runtime. Where a process has it, `cudaFree` must know these images too.
struct RuntimeHeap {
    allocate: Allocate,
    free: Free,
}

static RUNTIME: LazyLock<Option<RuntimeHeap>> = LazyLock::new(|| {
    // Miri has no loader to ask.
    if cfg!(miri) {
        return None;
    }
    // SAFETY: that runtime exports the two functions with these signatures, and a null pointer is a `None`. The loader
    // keeps a library that was found in this way.
    unsafe {
        let allocate = transmute::<*mut c_void, Option<Allocate>>(find(c"oxppHostCudartAllocate"))?;
        Some(RuntimeHeap { allocate, free: transmute::<*mut c_void, Option<Free>>(find(c"oxppHostCudartFree"))? })
    }
});

/// Their contents are undefined.
pub(crate) fn allocate(bytes: usize) -> Result<*mut u8> {
    let data = match &*RUNTIME {
        // SAFETY: it takes any size.
        Some(runtime) => unsafe { (runtime.allocate)(bytes) },
        None => aligned_malloc(bytes, ALIGNMENT),
    };
    if data.is_null() { Err(Error::OutOfMemory { bytes }) } else { Ok(data.cast()) }
}

/// # Safety
/// `data` must come from [`allocate`], and not be used again.
pub(crate) unsafe fn free(data: *mut u8) -> Result<()> {
    // SAFETY: it goes back to the allocator that it came from, which never changes.
    unsafe {
        match &*RUNTIME {
            Some(runtime) => {
                return crate::require((runtime.free)(data.cast()) == 0, "the pointer", "a live allocation");
            }
            None => aligned_free(data.cast()),
        }
    }
    Ok(())
}
