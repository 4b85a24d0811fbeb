//! Launches `clahe.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher, WARP};
use oxpp_base::{Result, Stream, Temporaries, shared_constants, shared_types};

use super::{ClaheAxis, ClaheTerms};
use crate::pass::Pass;

/// A block counts fewer in less time than joining its counts takes.
const FEWEST_PART_CHUNKS: usize = 2048;

shared_constants! {
    /// Threads in a block that counts a tile.
    CLAHE_COUNT_THREADS = 1024;
    /// Counters in its shared memory. With more bins, a tile has a block for each part of them.
    CLAHE_COUNTERS = 8192;
    /// Bytes of a row that it loads at once.
    CLAHE_CHUNK_BYTES = 16;
    /// Threads in a block that blends a patch of a cell.
    CLAHE_BLEND_THREADS = 256;
    /// Columns that each of them takes.
    CLAHE_RUN = 4;
    /// Rows in a patch.
    CLAHE_PATCH_ROWS = 64;
}

shared_types! {
    /// Contrast-limited adaptive histogram equalisation.
    struct ClaheParams {
        /// The source.
        src: DevicePlane,
        /// The destination.
        dst: DevicePlane,
        /// Each tile's table, of the images' type.
        tables: *mut u8,
        /// If a tile has several parts, each one's `u32`s: its counts of bytes, or the running sums of its clipped bins.
        sums: *mut u8,
        /// The tiles and the limit.
        terms: ClaheTerms,
        /// Blocks that count each tile.
        parts: u32,
        /// Chunks that cover a tile's row at any alignment.
        chunks: Divisor,
        /// Patches across a cell, and down it.
        patches: [Divisor; 2],
        /// Patches across all cells.
        row_patches: Divisor,
    }
}

/// Those of one type, in the order of their launches.
pub struct ClaheKernels {
    pub count: &'static Kernel<ClaheParams>,
    /// Makes the tables, if the tiles are counted in parts.
    pub join: &'static Kernel<ClaheParams>,
    pub blend: &'static Kernel<ClaheParams>,
}

/// # Safety
/// The kernels must be for the type of both images, the terms for their size, and the images for the GPU.
pub unsafe fn equalize(kernels: &ClaheKernels, pass: &mut Pass<'_>, terms: ClaheTerms, stream: Stream) -> Result<()> {
    let ([src, dst], bytes, mut temporaries) = (pass.planes(), pass.src().pixel().bytes(), Temporaries::new(stream));
    let (launcher, bins) = (Launcher::new(stream, dst.data)?, 1_usize << (8 * bytes));
    let (chunk, length, tiles) = (CLAHE_CHUNK_BYTES / bytes as u32, terms.across.length, terms.tiles());
    let chunks = if length.is_multiple_of(chunk) { length / chunk } else { (length + chunk - 1).div_ceil(chunk) };
    let (counted, parts) = match bins.div_ceil(CLAHE_COUNTERS as usize) {
        1 => {
            let worthwhile = (chunks * terms.down.length) as usize / FEWEST_PART_CHUNKS;
            (bins, worthwhile.min(launcher.multiprocessors(kernels.count)? / tiles).max(1))
        }
        parts => (CLAHE_COUNTERS as usize, parts),
    };
    let sum_bytes = if parts > 1 { parts * counted * size_of::<u32>() } else { 0 };
    let tables = temporaries.bytes(tiles * (bins * bytes + sum_bytes), &pass.src().plane())?;
    let patches =
        [(length + CLAHE_RUN - 1).div_ceil(CLAHE_RUN * WARP as u32), terms.down.length.div_ceil(CLAHE_PATCH_ROWS)];
    let in_all_cells = |axis: ClaheAxis, patches: u32| (axis.tiles + 1) * patches;
    let params = ClaheParams {
        src,
        dst,
        tables,
        sums: tables.wrapping_add(tiles * bins * bytes),
        terms,
        parts: parts as u32,
        chunks: Divisor::new(chunks),
        patches: patches.map(Divisor::new),
        row_patches: Divisor::new(in_all_cells(terms.across, patches[0])),
    };
    let blending = params.row_patches.value as usize * in_all_cells(terms.down, patches[1]) as usize;
    // SAFETY: they stay within the images, whose type they have, and the tables and sums, which have room for each tile.
    unsafe {
        launcher.launch(kernels.count, tiles * parts, CLAHE_COUNT_THREADS, &params)?;
        if parts > 1 {
            launcher.launch(kernels.join, tiles * bins / counted, CLAHE_COUNT_THREADS.min(bins as u32), &params)?;
        }
        launcher.launch(kernels.blend, blending, CLAHE_BLEND_THREADS, &params)
    }
}
