//! Launches `transpose.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher, SECTOR_BYTES};
use oxpp_base::{PixelType, Plane, Result, Stream, shared_constants, shared_types};

shared_constants! {
    /// Threads in a block of the transpose loop.
    TRANSPOSE_THREADS = 256;
}

shared_types! {
    /// The parameters of the transpose loop.
    struct TransposeParams {
        /// The source.
        src: DevicePlane,
        /// The output, which has a row for each column of the source.
        dst: DevicePlane,
        /// The source's width.
        width: i32,
        /// The source's height.
        height: i32,
        /// How often a square tile's height is halved.
        halvings: u32,
        /// The rows by which the first tiles are short, so that the others' outputs are aligned.
        skew: i32,
        /// Tiles across the source.
        tiles_across: Divisor,
    }
}

/// A small image gets tiles of a quarter of the height, which leaves each thread one turn.
const SMALL_HALVINGS: u32 = 2;

/// Pixels along a tile's side: rows of at least 128 bytes, in a tile that leaves room for several blocks.
fn tile_side(pixel_bytes: usize) -> usize {
    match pixel_bytes {
        1 => 128,
        2..=4 => 64,
        _ => 32,
    }
}

/// # Safety
/// `src` must be readable by the GPU. `dst` must be writable, apart from it, and of its turned size. The kernel must be
/// for their `pixel`.
pub unsafe fn run(
    kernel: &Kernel<TransposeParams>,
    pixel: PixelType,
    src: Plane,
    dst: Plane,
    stream: Stream,
) -> Result<()> {
    let (side, size) = (tile_side(pixel.bytes()), src.size(pixel.bytes()));
    let aligned = |rows: &usize| dst.data.addr().wrapping_sub(rows * pixel.bytes()).is_multiple_of(SECTOR_BYTES);
    let (launcher, across) = (Launcher::new(stream, dst.data)?, size.width.div_ceil(side));
    let halvings = if launcher.is_busy_with(kernel, across * size.height.div_ceil(side))? { 0 } else { SMALL_HALVINGS };
    let skew = (0..side >> halvings).find(aligned).unwrap_or(0);
    let down = (skew + size.height).div_ceil(side >> halvings);
    let params = TransposeParams {
        src: DevicePlane::new(&src, pixel.element.bytes()),
        dst: DevicePlane::new(&dst, pixel.element.bytes()),
        width: size.width as i32,
        height: size.height as i32,
        halvings,
        skew: skew as i32,
        tiles_across: Divisor::new(across as u32),
    };
    // SAFETY: the kernel is for the planes' type, and stays within them.
    unsafe { launcher.launch(kernel, across * down, TRANSPOSE_THREADS, &params) }
}
