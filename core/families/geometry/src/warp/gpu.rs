//! Lays out a warp's tiles, and launches them.

use oxpp_base::cuda::{Kernel, Launcher, SECTOR_BYTES, WARP};
use oxpp_base::{Result, Size, Stream};
use oxpp_loops::sample::{Interpolation, PairSet, tile_grid};

use super::params::{PositionKind, Positions, WARP_RUN, WARP_THREADS, WarpParams};

/// Below this, the GPU floors a position by adding to it.
pub const INNER_LIMIT: usize = (1 << 22) - 1;

/// A thread has few pixels of this many bytes in flight.
const WIDE_PIXEL: usize = 12;

/// The kernels of one pixel format.
pub struct Kernels {
    /// It takes a pixel at a time, by any filter.
    pub single: &'static Kernel<WarpParams>,
    /// It takes `WARP_RUN` nearest or linear pixels at a time, or without a border plain cubic ones.
    pub runs: Option<&'static Kernel<WarpParams>>,
}

/// The least and the greatest position that is sampled as it is, and whose taps need no clamps.
fn inner_bounds(pairs: &PairSet, params: &WarpParams) -> [[f32; 2]; 2] {
    let taps_before = match params.filter {
        Interpolation::Nearest | Interpolation::Linear => 0,
        Interpolation::Lanczos => 2,
        _ => 1,
    };
    // The words around a row of narrow taps reach this many bytes before it and after it.
    let spare = if pairs.format.scalar_bytes < 4 && pairs.format.channels < 4 { [3_usize, 6] } else { [0; 2] };
    let [before, after] = spare.map(|bytes| taps_before + bytes.div_ceil(pairs.format.bytes()));
    let Size { width, height } = pairs.src.size;
    let ends = [width.saturating_sub(after + 1), height.saturating_sub(taps_before + 1)];
    [
        [0, 1].map(|axis| params.positions.floor[axis].max([before, taps_before][axis].max(1) as f32)),
        [0, 1].map(|axis| params.positions.high[axis].min((ends[axis].min(INNER_LIMIT) as f32).next_down())),
    ]
}

/// Pixels for each thread, where a multiprocessor has `thousands` of them. Few leave a small image's threads little to
/// do in turn, and many share the cost of a thread's start.
fn thread_pixels(filter: Interpolation, pixel_bytes: usize, thousands: usize) -> u32 {
    let is_light = matches!(filter, Interpolation::Nearest | Interpolation::Linear);
    match thousands {
        0 => 1,
        1..5 if is_light && pixel_bytes < WIDE_PIXEL => WARP_RUN,
        1..3 => 1,
        3..5 if !is_light => 2,
        _ if thousands < 12 || pixel_bytes >= WIDE_PIXEL => WARP_RUN,
        40.. if is_light && pixel_bytes <= 4 => 4 * WARP_RUN,
        _ => 2 * WARP_RUN,
    }
}

/// A warp of threads is 2 to this many across. One that is narrower reads fewer rows of a turned source.
fn width_shift(positions: &Positions, scalar_bytes: usize) -> u32 {
    let (slope, gentle) = (positions.matrix[1][0].abs(), if scalar_bytes < 4 { 0.35 } else { 1.0 / 16.0 });
    match positions.kind {
        PositionKind::ListedAffine | PositionKind::ListedPerspective => 4,
        _ => 5 - u32::from(slope > gentle) - u32::from(slope > 0.85),
    }
}

impl Kernels {
    /// # Safety
    /// As for `Warper::run`, with the parameters' pairs in GPU memory and of the kernels' format.
    pub unsafe fn launch(&self, pairs: &PairSet, params: WarpParams, stream: Stream) -> Result<()> {
        let launcher = Launcher::new(stream, pairs.first_output())?;
        let (skew, Size { width, height }, format) = (pairs.skew(SECTOR_BYTES), pairs.dst.size, pairs.format);
        let thousands = (width * height).saturating_mul(pairs.count) / (launcher.multiprocessors(self.single)? * 1024);
        let pixels = thread_pixels(params.filter, format.bytes(), thousands);
        let has_runs = match params.filter {
            Interpolation::Nearest | Interpolation::Linear => true,
            filter => filter == Interpolation::Cubic && !params.border.is_present(),
        };
        let kernel = self.runs.filter(|_| has_runs && pixels >= WARP_RUN).unwrap_or(self.single);
        let width_shift = width_shift(&params.positions, format.scalar_bytes);
        let (across, row_stride) = ((skew + width).div_ceil(2 << width_shift), WARP >> width_shift);
        let (grid, blocks) = tile_grid(across, height.div_ceil(2 * row_stride * pixels as usize), pairs.count)?;
        let has_matrix = matches!(params.positions.kind, PositionKind::Affine | PositionKind::Perspective);
        let prefetches = has_matrix && pixels >= WARP_RUN && format.bytes() >= 3;
        let [inner_low, inner_high] = inner_bounds(pairs, &params);
        let [row_stride, pixels, skew] = [row_stride as i32, pixels as i32, skew as i32];
        let params =
            WarpParams { grid, width_shift, prefetches, row_stride, pixels, skew, inner_low, inner_high, ..params };
        // SAFETY: the kernel is for the pairs' format, and stays within the pairs' parts and the maps.
        unsafe { launcher.launch(kernel, blocks, WARP_THREADS, &params) }
    }
}
