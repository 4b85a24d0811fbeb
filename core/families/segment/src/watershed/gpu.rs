//! Launches `watershed.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::{Result, Scratch, Size, Stream, shared_constants, shared_types};

use super::{WatershedBoundaries, WatershedCall, WatershedCode};
use crate::{Connectivity, catalog};

shared_constants! {
    /// The threads of a block that has a tile, which is a warp wide and as high.
    BASIN_THREADS = 256;
    /// The threads of a block that has a tile's edge, or that has a tile for each warp.
    BASIN_EDGE_THREADS = 128;
    /// The steps across plateaus that one launch takes.
    SPREAD_STEPS = 16;
}

shared_types! {
    /// A watershed.
    struct WatershedParams {
        /// The heights.
        src: DevicePlane,
        /// The basins' levels.
        dst: DevicePlane,
        /// The basins' labels. Its data may be null.
        labels: DevicePlane,
        /// A `u32` for each pixel: one further down its path.
        parents: *mut u8,
        /// A `u32` for each pixel, of which only roots use theirs: an outlet, or a minimum's level.
        ends: *mut u8,
        /// The same, where a minimum has its basin's first pixel.
        firsts: *mut u8,
        /// A byte for each pixel: the neighbour that it drains to.
        arrows: *mut u8,
        /// Two words for each row of each tile: how far arrows have spread across its plateaus.
        fronts: *mut u8,
        /// Where the next launch finds them.
        next_fronts: *mut u8,
        /// Pixels in a row.
        width: u32,
        /// Rows.
        height: u32,
        /// Tiles in a row.
        tiles_across: Divisor,
        /// All tiles.
        tiles: u32,
        /// The steps that this launch spreads by.
        steps: u32,
        /// How boundaries are drawn.
        boundaries: WatershedBoundaries,
        /// Whether water runs diagonally too.
        diagonals: bool,
    }
}

/// The bytes of `parents`, `ends`, `firsts`, `arrows`, `fronts` and `next_fronts`.
fn parts(size: Size) -> [usize; 6] {
    let (pixels, words) = (size.width * size.height, size.width.div_ceil(WARP) * size.height);
    [4 * pixels, 4 * pixels, 4 * pixels, pixels, 8 * words, 8 * words]
        .map(|bytes| bytes.next_multiple_of(Scratch::ALIGNMENT))
}

pub(super) fn scratch_bytes(size: Size) -> usize {
    parts(size).iter().sum()
}

/// # Safety
/// The call's memory must be the GPU's, and of the code's type.
pub(super) unsafe fn run(code: &WatershedCode, call: &WatershedCall, stream: Stream) -> Result<()> {
    let (launcher, Size { width, height }) = (Launcher::new(stream, call.dst.data)?, call.size);
    let mut next = call.scratch;
    let [parents, ends, firsts, arrows, fronts, next_fronts] = parts(call.size).map(|bytes| {
        let after = next.wrapping_add(bytes);
        std::mem::replace(&mut next, after)
    });
    let (element_bytes, tiles) = (call.dst.row_bytes / width, width.div_ceil(WARP) * height.div_ceil(WARP));
    let mut params = WatershedParams {
        src: DevicePlane::new(&call.src, element_bytes),
        dst: DevicePlane::new(&call.dst, element_bytes),
        labels: call.labels.map(|labels| DevicePlane::new(&labels, size_of::<u32>())).unwrap_or_default(),
        parents,
        ends,
        firsts,
        arrows,
        fronts,
        next_fronts,
        width: width as u32,
        height: height as u32,
        tiles_across: Divisor::new(width.div_ceil(WARP) as u32),
        tiles: tiles as u32,
        steps: 0,
        boundaries: call.settings.boundaries,
        diagonals: call.settings.connectivity == Connectivity::Eight,
    };
    let by_warps = tiles.div_ceil(BASIN_EDGE_THREADS as usize / WARP);
    // SAFETY: each kernel stays within the images and the parts of the scratch memory, and reads only what an earlier one wrote.
    unsafe {
        launcher.launch(code.find_slopes, tiles, BASIN_THREADS, &params)?;
        // That took the first step.
        let mut steps_left = u32::from(call.settings.plateau_reach) - 1;
        while steps_left > 0 {
            params.steps = steps_left.min(SPREAD_STEPS);
            launcher.launch(catalog::SpreadOverPlateaus::KERNEL, by_warps, BASIN_EDGE_THREADS, &params)?;
            (params.fronts, params.next_fronts) = (params.next_fronts, params.fronts);
            steps_left -= params.steps;
        }
        launcher.launch(code.link_tiles, tiles, BASIN_THREADS, &params)?;
        launcher.launch(catalog::JoinPlateaus::KERNEL, tiles, 2 * WARP as u32, &params)?;
        launcher.launch(catalog::FindOutlets::KERNEL, by_warps, BASIN_EDGE_THREADS, &params)?;
        launcher.launch(catalog::ShortenPaths::KERNEL, tiles, BASIN_EDGE_THREADS, &params)?;
        launcher.launch(code.paint, tiles, BASIN_THREADS, &params)?;
        call.labels.map_or(Ok(()), |_| launcher.launch(catalog::NameBasins::KERNEL, tiles, BASIN_THREADS, &params))
    }
}
