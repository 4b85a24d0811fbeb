//! The matrices of a batch, which are inverted where their list is.

use std::mem::offset_of;


use oxpp_base::cuda::Launcher;
use oxpp_base::common_location;
use crate::loops::geometry::pairs::locate_list;
use oxpp_base::{Error, Location, Result, Stream, cpu};

pub type Matrix = [[f64; 3]; 3];

/// The inverse, which is not finite where the determinant is zero, and the determinant.
pub fn invert(matrix: &Matrix) -> (Matrix, f64) {
    let at = |row: usize, column: usize| matrix[row % 3][column % 3];
    let cofactor = |r: usize, c: usize| at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
    let determinant = at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
    ([0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(column, row) / determinant)), determinant)
}

/// Bytes in an entry whose matrices have this many rows.
pub const fn entry_bytes(rows: usize) -> usize {
    offset_of!(WarpEntry, backward) + rows * size_of::<[f64; 3]>()
}

/// # Safety
/// `rows` rows must be readable at `data`, which must be aligned.
pub unsafe fn read_matrix(data: *const u8, rows: usize) -> Matrix {
    // SAFETY: the caller's promise.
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
        // SAFETY: the kernel takes `InvertParams`, and touches what the caller vouches for.
        return unsafe {
            Launcher::new(stream, list)?.launch(catalog::InvertListed::KERNEL, blocks, INVERT_THREADS, &params)
        };
    }
    let field = |index: usize, offset: usize| list.wrapping_add(index * stride + offset);
    // SAFETY: the caller's promise, and the list is aligned host memory.
    let forward = |index| unsafe { field(index, offset_of!(WarpEntry, forward)).cast::<*const u8>().read() };
    for index in 0..count {
        common_location(location, [locate_list(forward(index), align_of::<f64>())?])?;
    }
    cpu::run(stream, || {
        for index in 0..count {
            // SAFETY: as above, and so is each matrix.
            unsafe {
                let (inverse, _) = invert(&read_matrix(forward(index), rows));
                field(index, offset_of!(WarpEntry, backward)).cast::<[f64; 3]>().copy_from(inverse.as_ptr(), rows);
            }
        }
    })
}
