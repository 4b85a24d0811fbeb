//! The matrices of a batch, which are inverted where their list is.

use std::mem::offset_of;

use oxpp_base::cuda::Launcher;
use oxpp_base::{Error, Location, Result, Stream, common_location, cpu};
use oxpp_loops::sample::locate_list;

use super::params::{INVERT_THREADS, InvertParams, WarpEntry};
use super::transform::{Matrix, invert};
use crate::catalog;

/// A kind of matrix, numbered by the rows that an entry of a list stores of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpKind {
    /// Each entry is a [`WarpEntry`] without the last row of its `backward`.
    Affine = 2,
    /// Each entry is a whole [`WarpEntry`].
    Perspective = 3,
}

/// Bytes in an entry whose matrices have this many rows.
pub const fn entry_bytes(rows: usize) -> usize {
    offset_of!(WarpEntry, backward) + rows * size_of::<[f64; 3]>()
}

/// # Safety
/// `rows` rows must be readable at `data`, which must be aligned.
pub unsafe fn read_matrix(data: *const u8, rows: usize) -> Matrix {
    // SAFETY: only the first `rows` are read, which are aligned and readable.
    [0, 1, 2].map(|row| if row < rows { unsafe { data.cast::<[f64; 3]>().add(row).read() } } else { [0.0, 0.0, 1.0] })
}

/// Fills each entry's `backward` from its `forward`.
///
/// # Safety
/// `list` must be null or hold `count` writable entries, whose matrices are null or readable.
pub unsafe fn invert_all(list: *mut u8, count: usize, rows: usize, stream: Stream) -> Result<()> {
    let (location, stride) = (locate_list(list, align_of::<WarpEntry>())?, entry_bytes(rows));
    if location == Location::Device && count > 0 {
        let count = u32::try_from(count).map_err(|_| Error::TooLarge)?;
        let params = InvertParams { list, stride: stride as u32, count, rows: rows as u32 };
        let blocks = count.div_ceil(INVERT_THREADS) as usize;
        // SAFETY: the kernel writes only the list's `count` entries, and reads only their matrices.
        return unsafe {
            Launcher::new(stream, list)?.launch(catalog::InvertListed::KERNEL, blocks, INVERT_THREADS, &params)
        };
    }
    let field = |index: usize, offset: usize| list.wrapping_add(index * stride + offset);
    // SAFETY: the list is aligned host memory, and has this entry.
    let forward = |index| unsafe { field(index, offset_of!(WarpEntry, forward)).cast::<*const u8>().read() };
    for index in 0..count {
        common_location(location, [locate_list(forward(index), align_of::<f64>())?])?;
    }
    cpu::run(stream, || {
        for index in 0..count {
            // SAFETY: the entry is writable, and the loop above found its matrix to be aligned host memory.
            unsafe {
                let (inverse, _) = invert(&read_matrix(forward(index), rows));
                field(index, offset_of!(WarpEntry, backward)).cast::<[f64; 3]>().copy_from(inverse.as_ptr(), rows);
            }
        }
    })
}
