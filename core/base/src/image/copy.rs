//! 2D copies between any kinds of memory.

use crate::{Location, Plane, Result, Stream, cpu, cuda};

/// # Safety
/// `from` must be readable and `to` writable, with the same row length and height. They must be the same rows, or
/// share no bytes.
pub unsafe fn copy_apart(from: Plane, to: Plane, stream: Stream) -> Result<()> {
    if to.is_empty() || (from.data, from.step) == (to.data, to.step) {
        return Ok(());
    }
    if to.row_bytes > Plane::LIMIT {
        // The driver takes no such row, so a long signal goes in halves.
        let halves = [0..to.row_bytes / 2, to.row_bytes / 2..to.row_bytes];
        // SAFETY: these are the same parts of both.
        return halves.into_iter().try_for_each(|half| unsafe {
            let [from, to] = [from, to].map(|plane| Plane { step: 0, ..plane.part(half.clone(), 0..1, 1) });
            copy_apart(from, to, stream)
        });
    }
    // The driver copies rows that go upwards one by one.
    let (from, to) = if to.step < 0 { (from.flipped(), to.flipped()) } else { (from, to) };
    if from.location == Location::Device || to.location == Location::Device {
        // SAFETY: the source is readable, the destination writable, and they share no bytes.
        return unsafe { cuda::copy(from, to, stream) };
    }
    let bytes = to.row_bytes * to.height;
    let band = cpu::TASK_COST.div_ceil(to.row_bytes);
    cpu::run(stream, || {
        cpu::share(to.height.div_ceil(band), 2 * bytes, &|tasks| {
            for y in tasks.flat_map(|task| task * band..to.height.min((task + 1) * band)) {
                // SAFETY: the planes share no bytes, and each row belongs to one task.
                unsafe { std::ptr::copy_nonoverlapping(from.row(y), to.row(y), to.row_bytes) };
            }
        });
    })
}
