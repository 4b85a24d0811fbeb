//! Launches `distance.cuh`.

use oxpp_base::cuda::{Divisor, Kernel, Launcher, WARP};
use oxpp_base::{Error, Result, Size, Stream};

use super::params::*;
use crate::catalog::{MeasureToOutline, MeasureToSites};

/// Fewer rows do not repay a warp.
const SHORTEST_RUN: usize = 8;
/// Warps that keep a multiprocessor busy.
const BUSY_WARPS: usize = 32;

/// Eight bytes for each column of each whole word of rows.
fn word_bytes(size: Size) -> usize {
    size.width.saturating_mul(size.height / WARP * 8)
}

pub fn scratch_bytes(size: Size) -> usize {
    let rise_bytes = if is_vast(size) { size_of::<i32>() } else { size_of::<i16>() };
    size.width.saturating_mul(size.height).saturating_mul(rise_bytes).saturating_add(word_bytes(size))
}

/// # Safety
/// `params` must describe images for the GPU, whose source is of the kernel's type, and its `words` must be
/// [`scratch_bytes`] of aligned memory.
pub unsafe fn search(find_rises: &Kernel<DistanceParams>, params: &DistanceParams, stream: Stream) -> Result<()> {
    let (launcher, size) = (Launcher::new(stream, params.words)?, Size::new(params.width as _, params.height as _));
    let measure = match (params.is_to_outline, params.is_vast) {
        (false, false) => MeasureToSites::<i16>::KERNEL,
        (false, true) => MeasureToSites::<i32>::KERNEL,
        (true, false) => MeasureToOutline::<i16>::KERNEL,
        (true, true) => MeasureToOutline::<i32>::KERNEL,
    };
    let run_rows = size.height.div_ceil(RISE_THREADS as usize / WARP).max(SHORTEST_RUN);
    // A warp searches the whole row for the sites of its ends, so takes as much of it as leaves work for the others.
    let row_groups = size.width.div_ceil(WARP);
    let most = row_groups * size.height / (BUSY_WARPS * launcher.multiprocessors(measure)?);
    let segments = row_groups.div_ceil(most.clamp(2, NEAREST_GROUPS as usize));
    let warps = i32::try_from(segments * size.height).map_err(|_| Error::TooLarge)? as usize;
    let params = DistanceParams {
        rises: params.words.wrapping_add(word_bytes(size)),
        run_rows: run_rows as i32,
        groups: row_groups.div_ceil(segments) as i32,
        segments: Divisor::new(segments as u32),
        ..*params
    };
    // SAFETY: both stay within the images, whose types they have, and the scratch memory.
    unsafe {
        launcher.launch(find_rises, row_groups, (size.height.div_ceil(run_rows) * WARP) as u32, &params)?;
        launcher.launch(measure, warps.div_ceil(NEAREST_THREADS as usize / WARP), NEAREST_THREADS, &params)
    }
}
