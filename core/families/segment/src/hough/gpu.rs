//! Launches `hough.cuh`.

use oxpp_base::cuda::{Divisor, Launcher};
use oxpp_base::{Error, Result, Stream};

use super::params::*;
use crate::catalog;

/// # Safety
/// `params` must describe memory for the GPU.
pub unsafe fn find_lines(params: &HoughParams, stream: Stream) -> Result<()> {
    let (launcher, runs) = (Launcher::new(stream, params.lines)?, params.src.scalars.div_ceil(HOUGH_RUN));
    let all_runs = i32::try_from(u64::from(runs) * u64::from(params.height)).map_err(|_| Error::TooLarge)? as u32;
    let (params, angles) = (&HoughParams { runs: Divisor::new(runs), ..*params }, params.angles as usize);
    let launches = [
        (catalog::HoughStart::KERNEL, 1, 1),
        (catalog::HoughCollect::KERNEL, all_runs.div_ceil(HOUGH_SMALL_THREADS) as usize, HOUGH_SMALL_THREADS),
        (catalog::HoughVote::KERNEL, angles * params.bins.div_ceil(HOUGH_WINDOW) as usize, HOUGH_THREADS),
        (catalog::HoughPeaks::KERNEL, angles, HOUGH_THREADS),
        (catalog::HoughOrder::KERNEL, angles * HOUGH_ORDER_BLOCKS as usize, HOUGH_SMALL_THREADS),
    ];
    // SAFETY: each stays within the source, the outputs and the scratch memory's parts.
    launches
        .into_iter()
        .try_for_each(|(kernel, blocks, threads)| unsafe { launcher.launch(kernel, blocks, threads, params) })
}
