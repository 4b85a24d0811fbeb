//! Launches `hough/lines.cuh`.

use oxpp_base::cuda::{Divisor, Launcher};
use oxpp_base::{Error, Result, Stream};

use super::params::*;
use crate::catalog;

/// # Safety
/// `params` must describe memory for the GPU, in which an earlier kernel has set the count of points to zero.
pub unsafe fn count_votes(params: &HoughParams, launcher: &Launcher) -> Result<()> {
    let runs = params.src.scalars.div_ceil(HOUGH_RUN);
    let all_runs = i32::try_from(u64::from(runs) * u64::from(params.height)).map_err(|_| Error::TooLarge)? as u32;
    let params = &HoughParams { runs: Divisor::new(runs), ..*params };
    let (listers, counters) =
        (all_runs.div_ceil(HOUGH_SMALL_THREADS), params.angles * params.bins.div_ceil(HOUGH_WINDOW));
    // SAFETY: each stays within the source and the scratch memory's parts.
    unsafe {
        launcher.launch(catalog::HoughCollect::KERNEL, listers as usize, HOUGH_SMALL_THREADS, params)?;
        launcher.launch(catalog::HoughVote::KERNEL, counters as usize, HOUGH_THREADS, params)
    }
}

/// # Safety
/// `params` must describe memory for the GPU.
pub unsafe fn find_lines(params: &HoughParams, stream: Stream) -> Result<()> {
    let (launcher, angles) = (Launcher::new(stream, params.lines)?, params.angles as usize);
    // SAFETY: each stays within the outputs and the scratch memory's parts.
    unsafe {
        launcher.launch(catalog::HoughStart::KERNEL, 1, 1, params)?;
        count_votes(params, &launcher)?;
        launcher.launch(catalog::HoughPeaks::KERNEL, angles, HOUGH_THREADS, params)?;
        launcher.launch(catalog::HoughOrder::KERNEL, angles * HOUGH_ORDER_BLOCKS as usize, HOUGH_SMALL_THREADS, params)
    }
}
