//! 2D copies between any kinds of memory.

use super::{Location, Plane};
use crate::{Result, Stream, cpu, cuda};

/// # Safety
/// `from` must be readable and `to` writable, with the same row length and height.
pub unsafe fn copy(from: Plane, to: Plane, stream: Stream) -> Result<()> {
    if to.is_empty() {
        return Ok(());
    }
    if from.location == Location::Device || to.location == Location::Device {
        // SAFETY: the caller's promise.
        return unsafe { cuda::copy(from, to, stream) };
    }
    let bytes = to.row_bytes * to.height;
    let band = cpu::TASK_COST.div_ceil(to.row_bytes);
    cpu::share(to.height.div_ceil(band), 2 * bytes, &|tasks| {
        for y in tasks.flat_map(|task| task * band..to.height.min((task + 1) * band)) {
            // SAFETY: the caller's promise, and each row belongs to one task.
            unsafe { std::ptr::copy(from.row(y), to.row(y), to.row_bytes) };
        }
    });
    Ok(())
}
