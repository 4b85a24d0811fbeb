//! Classifying, allocating and copying the GPU's memory.

use std::ptr;

use cudarc::driver::sys::{CU_MEMHOSTALLOC_PORTABLE, CUDA_MEMCPY2D, CUmemorytype, CUresult};

use super::attributes::attributes;
use super::context::Current;
use super::driver::{Driver, call};
use super::{Stream, pageable, recycled, support};
use crate::{Error, Location, Plane, Result};

pub fn locate(pointer: *const u8) -> Location {
    let known = Driver::if_present().is_some_and(|driver| attributes(driver, pointer).kind != 0);
    if known || pageable::is_host_memory_on_gpu() { Location::Device } else { Location::Host }
}

/// Whether the host can read through `pointer`: true of all memory but the GPU's own.
pub fn is_host_readable(pointer: *const u8) -> bool {
    let found = Driver::if_present().map(|driver| attributes(driver, pointer));
    found.is_none_or(|found| found.kind != CUmemorytype::CU_MEMORYTYPE_DEVICE as u32 || found.managed != 0)
}

pub fn allocation_error(error: Error, bytes: usize) -> Error {
    match error {
        Error::Cuda { code, .. } if code == CUresult::CUDA_ERROR_OUT_OF_MEMORY as u32 => Error::OutOfMemory { bytes },
        other => other,
    }
}

/// The address and the pitch.
pub fn allocate_pitched(row_bytes: usize, height: usize) -> Result<(*mut u8, usize)> {
    const WIDEST_ACCESS: u32 = 16;
    support::check_for_allocation()?;
    let (current, mut data, mut pitch) = (Current::for_allocation()?, ptr::null_mut(), 0);
    if let Some(image) = recycled::take(&current, row_bytes, height) {
        return Ok(image);
    }
    // SAFETY: it writes a pointer and a size.
    let mut allocate = || unsafe {
        call!(current.driver, cuMemAllocPitch_v2(&mut data, &mut pitch, row_bytes, height, WIDEST_ACCESS))
    };
    allocate()
        .or_else(|error| recycled::trim(&current, 0).map_or(Err(error), |()| allocate()))
        .map_err(|error| allocation_error(error, row_bytes * height))?;
    Ok((data, pitch))
}

pub fn allocate_pinned(bytes: usize) -> Result<*mut u8> {
    let (current, mut data) = (Current::for_allocation()?, ptr::null_mut());
    // SAFETY: it writes a pointer.
    unsafe { call!(current.driver, cuMemHostAlloc(&mut data, bytes, CU_MEMHOSTALLOC_PORTABLE)) }
        .map_err(|error| allocation_error(error, bytes))?;
    Ok(data)
}

/// Waits for all work in the context that allocated `data`.
pub fn await_users(data: *const u8) -> Result<()> {
    let current = Current::owning(data)?;
    // SAFETY: it takes no argument.
    unsafe { call!(current.driver, cuCtxSynchronize()) }
}

/// # Safety
/// `data` must be a live CUDA allocation, and must not be used again.
pub unsafe fn free(data: *mut u8) -> Result<()> {
    let current = Current::owning(data)?;
    let (driver, found) = (current.driver, attributes(current.driver, data));
    // SAFETY: CUDA allocated it and nothing uses it later, and the wait ends the use by queued work.
    unsafe {
        call!(driver, cuCtxSynchronize())?;
        if found.kind == CUmemorytype::CU_MEMORYTYPE_HOST as u32 && found.managed == 0 {
            call!(driver, cuMemFreeHost(data))
        } else {
            call!(driver, cuMemFree_v2(data))
        }
    }
}

/// Queued in the default stream.
///
/// # Safety
/// The bytes must be writable device memory.
pub unsafe fn fill_with_zeros(data: *mut u8, bytes: usize) -> Result<()> {
    let current = Current::owning(data)?;
    // SAFETY: the bytes are writable device memory, and its context is current.
    unsafe { call!(current.driver, cuMemsetD8_v2(data, 0, bytes)) }
}

/// # Safety
/// `from` must be readable and `to` writable, with the same row length and height.
pub unsafe fn copy(from: Plane, to: Plane, stream: Stream) -> Result<()> {
    let current = Current::for_stream(stream, if to.location == Location::Device { to.data } else { from.data })?;
    // The driver takes no pitch below the row's length, so rows that go upwards or overlap are copied singly.
    let pitch = |plane: Plane| plane.step.max(plane.row_bytes as isize);
    let rows = if pitch(from) == from.step && pitch(to) == to.step { to.height } else { 1 };
    let queued = (0..to.height).step_by(rows).try_for_each(|y| {
        let description = CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcHost: ptr::null(),
            srcDevice: from.row(y).expose_provenance() as u64,
            srcArray: ptr::null_mut(),
            srcPitch: pitch(from) as usize,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstHost: ptr::null_mut(),
            dstDevice: to.row(y).expose_provenance() as u64,
            dstArray: ptr::null_mut(),
            dstPitch: pitch(to) as usize,
            WidthInBytes: to.row_bytes,
            Height: rows,
        };
        // SAFETY: the rows lie within the planes, of which one is readable and one writable. Host memory is not used past the wait below.
        unsafe { call!(current.driver, cuMemcpy2DAsync_v2(&description, stream.handle())) }
    });
    let on_host = from.location == Location::Host || to.location == Location::Host;
    queued.and(if on_host { stream.synchronize() } else { Ok(()) })
}
