//! Copies lists of any length between the host and either device.

use oxpp_base::os::memory;
use oxpp_base::{Plane, Result, Stream, copy, cuda};

/// A list is copied in pieces, since a row's bytes are limited.
const PIECE_BYTES: usize = 1 << 30;

/// Copies `count` items between any kinds of memory. It waits for the stream if just one is ordinary host memory.
///
/// # Safety
/// The items at `from` must be readable, and those at `to` writable.
pub unsafe fn copy_list<T: Copy>(from: *const T, to: *mut T, count: usize, stream: Stream) -> Result<()> {
    let bytes = count * size_of::<T>();
    (0..bytes).step_by(PIECE_BYTES).try_for_each(|done| {
        let piece = |list: *const T| {
            let (data, row_bytes) = (list.cast::<u8>().cast_mut().wrapping_add(done), PIECE_BYTES.min(bytes - done));
            Plane { data, step: row_bytes as isize, row_bytes, height: 1, location: cuda::locate(data) }
        };
        // SAFETY: the piece lies within both lists.
        unsafe { copy(piece(from), piece(to), stream) }
    })
}

/// Call it within [`memory::catching`].
///
/// # Safety
/// `from` must lead to `count` valid items.
pub unsafe fn download<T: Copy>(from: *const T, count: usize, stream: Stream) -> Result<Vec<T>> {
    let mut items = memory::with_capacity(count);
    // SAFETY: the vector has room for them. The copy into it is finished, even if all host memory counts as the GPU's.
    unsafe {
        copy_list(from, items.as_mut_ptr(), count, stream)?;
        stream.synchronize()?;
        items.set_len(count);
    }
    Ok(items)
}
