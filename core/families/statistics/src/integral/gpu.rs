//! Launches `integral.cuh`.

use oxpp_base::cuda::{DevicePlane, Kernel, Launcher, WARP};
use oxpp_base::{Result, Stream, shared_constants, shared_types};

use super::call::{IntegralCall, Summand};

shared_constants! {
    /// The most threads in a block of the integral's kernels.
    INTEGRAL_THREADS = 1024;
    /// Columns that each of them takes.
    INTEGRAL_RUN = 4;
    /// Bands that the scan takes at a time.
    INTEGRAL_SCANNED = 160;
    /// The fewest source rows in a band, whose first rows must hold the sums above it.
    INTEGRAL_SHORTEST = 6;
    /// The most source rows in a band.
    INTEGRAL_TALLEST = 255;
}

shared_types! {
    /// An integral image.
    struct IntegralParams {
        /// Bytes.
        src: DevicePlane,
        /// One wider and one taller.
        dst: DevicePlane,
        /// What is added to each sum.
        start: f64,
        /// The source's rows.
        height: u32,
        /// Those in each band but the last.
        band_rows: u32,
        /// Bands.
        bands: u32,
        /// What is summed.
        summand: Summand,
        /// Whether the bands' columns are summed before the scan. If not, the bands are the shortest.
        summed: bool,
    }
}

/// Those of one output type, in the order of their launches.
pub struct IntegralKernels {
    /// Sums each band's columns.
    pub sum_columns: &'static Kernel<IntegralParams>,
    /// Scans those sums.
    pub scan: &'static Kernel<IntegralParams>,
    /// Writes the bands.
    pub integrate: &'static Kernel<IntegralParams>,
}

/// # Safety
/// The kernels must be for the output's element type, and the images for the GPU.
pub unsafe fn integrate(kernels: &IntegralKernels, call: &mut IntegralCall<'_>, stream: Stream) -> Result<()> {
    let (launcher, size) = (Launcher::new(stream, call.dst().data)?, call.src().size());
    let threads = (size.width + 1).div_ceil(INTEGRAL_RUN as usize).next_multiple_of(WARP) as u32;
    let threads = threads.min(INTEGRAL_THREADS);
    let resident = launcher.multiprocessors(kernels.sum_columns)? * (INTEGRAL_THREADS / threads) as usize;
    let band_rows = size.height.div_ceil(resident).clamp(INTEGRAL_SHORTEST as usize, INTEGRAL_TALLEST as usize);
    let bands = size.height.div_ceil(band_rows);
    let summed = band_rows > INTEGRAL_SHORTEST as usize || bands > INTEGRAL_SCANNED as usize;
    let params = IntegralParams {
        src: DevicePlane::new(&call.src().plane(), 1),
        dst: DevicePlane::new(&call.dst(), call.dst_pixel().bytes()),
        start: call.start,
        height: size.height as u32,
        band_rows: band_rows as u32,
        bands: bands as u32,
        summand: call.summand,
        summed,
    };
    // SAFETY: all three stay within the call's images, whose types they have.
    unsafe {
        if summed {
            launcher.launch(kernels.sum_columns, bands - 1, threads, &params)?;
        }
        if bands > 1 {
            launcher.launch(kernels.scan, size.width.div_ceil(WARP), INTEGRAL_THREADS, &params)?;
        }
        launcher.launch(kernels.integrate, bands, threads, &params)
    }
}
