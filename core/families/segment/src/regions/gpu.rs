//! Launches `regions.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::{Result, Size, Stream, shared_constants, shared_types};

use super::RegionCall;
use crate::catalog;

shared_constants! {
    /// The threads of a block.
    REGION_THREADS = 256;
    /// The rows that a thread walks down. A block's warps lie below each other.
    REGION_ROWS = 16;
}

shared_types! {
    /// A measuring of regions.
    struct RegionParams {
        /// The labels.
        labels: DevicePlane,
        /// A row for each label.
        table: DevicePlane,
        /// The outlines. Its data may be null.
        outlines: DevicePlane,
        /// Tiles in a row.
        tiles_across: Divisor,
        /// The image's rows.
        height: u32,
        /// The table's rows.
        regions: u32,
    }
}

/// # Safety
/// The call's memory must be the GPU's.
pub(super) unsafe fn measure(call: &RegionCall, stream: Stream) -> Result<()> {
    let (launcher, Size { width, height }) = (Launcher::new(stream, call.labels.data)?, call.size);
    let params = RegionParams {
        labels: DevicePlane::new(&call.labels, size_of::<u32>()),
        table: DevicePlane::new(&call.table, size_of::<u32>()),
        outlines: call.outlines.map(|outlines| DevicePlane::new(&outlines, 1)).unwrap_or_default(),
        tiles_across: Divisor::new(width.div_ceil(WARP).max(1) as u32),
        height: height as u32,
        regions: call.table.height as u32,
    };
    let tiles = width.div_ceil(WARP) * height.div_ceil((REGION_ROWS * REGION_THREADS) as usize / WARP);
    let of_table = call.table.height.div_ceil(REGION_THREADS as usize);
    let launches = [
        (catalog::ClearRegions::KERNEL, of_table),
        (catalog::MeasureRegions::KERNEL, tiles),
        (catalog::FinishRegions::KERNEL, of_table),
    ];
    // SAFETY: the kernels stay within the images and the table's rows.
    let launch = |(kernel, blocks)| unsafe { launcher.launch(kernel, blocks, REGION_THREADS, &params) };
    launches.into_iter().filter(|launch| launch.1 > 0).try_for_each(launch)
}
