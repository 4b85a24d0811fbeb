//! The warp loop: each output pixel is interpolated at its own place in the source.

pub mod cpu;
pub mod listed;
mod packed;
mod positions;
mod sampler;


use super::pairs::{Members, PairSet};
use super::{channel_slot, tile_grid};
use oxpp_base::cuda::{Launcher, SECTOR_BYTES};
use oxpp_base::{Location, Plane, Result, Size, Stream, Temporaries};

/// Below this, the GPU floors a position by adding to it.
const INNER_LIMIT: usize = (1 << 22) - 1;

/// The loop for one type of scalar. Its tables have an entry for 1, 3 and 4 channels.
pub struct Warper {
    pub kernels: [&'static Kernel; 3],
    /// Faster ones for nearest and linear sampling at `f32` positions.
    pub linear_kernels: [&'static Kernel; 3],
    pub cpu: [cpu::Sample; 3],
}

impl Warper {
    /// The sources must be whole images, and `positions` must sample only near them.
    ///
    /// # Safety
    /// Maps must be where the images are, and readable over the destination's size. For listed
    /// positions, the pairs must be a list of `WarpEntry`.
    pub unsafe fn run(&self, pairs: PairSet, positions: Positions, filter: u32, stream: Stream) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let mut temporaries = Temporaries::new(stream);
        let pairs = pairs.detached(&mut temporaries)?;
        let (Size { width, height }, slot) = (pairs.src.size, channel_slot(pairs.format.channels as u32));
        let last = [width as f32 - 3.0, height as f32 - 1.0].map(|side| side.min(INNER_LIMIT as f32).next_down());
        let params = WarpParams {
            pairs: pairs.for_kernel(),
            filter,
            positions,
            inner_low: positions.floor.map(|floor| floor.max(1.0)),
            inner_high: [0, 1].map(|axis| positions.high[axis].min(last[axis])),
            ..WarpParams::default()
        };
        if pairs.location == Location::Host {
            // SAFETY: the caller's promise.
            let run = |planes: Vec<[Plane; 2]>| unsafe { cpu::run(self.cpu[slot], &params, &planes) };
            return oxpp_base::cpu::try_run(stream, &mut || pairs.planes(&mut temporaries).map(run));
        }
        let common = filter <= SAMPLE_LINEAR
            && positions.kind <= POSITIONS_MAPS
            && positions.has_edges == 0
            && matches!(pairs.members, Members::Direct(_));
        let kernel = if common { self.linear_kernels[slot] } else { self.kernels[slot] };
        let (skew, Size { width, height }) = (pairs.skew(SECTOR_BYTES), pairs.dst.size);
        // A warp of threads that is narrower reads fewer rows of a turned source.
        let turned = positions.kind < POSITIONS_MAPS && positions.matrix[1][0].abs() > 1.0 / 16.0;
        let width_shift = if turned { 4 } else { 5 };
        let (across, row_stride) = ((skew + width).div_ceil(1 << width_shift), WARP_THREADS >> width_shift);
        let launcher = Launcher::new(stream, pairs.first_output())?;
        let tiles = |pixels: u32| tile_grid(across, height.div_ceil((pixels * row_stride) as usize), pairs.count);
        let pixels = if launcher.is_busy_with(kernel, tiles(2 * WARP_RUN)?.1)? { 2 * WARP_RUN } else { WARP_RUN };
        let (grid, blocks) = tiles(pixels)?;
        let [row_stride, pixels, skew] = [row_stride as i32, pixels as i32, skew as i32];
        let params = WarpParams { grid, width_shift, row_stride, pixels, skew, ..params };
        // SAFETY: warp kernels take `WarpParams`, and stay within the pairs' parts and the maps.
        unsafe { launcher.launch(kernel, blocks, WARP_THREADS, &params) }
    }
}
