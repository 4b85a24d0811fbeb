//! How the GPU does the resizes of one launch: their loop, its tiles, and the tables of their taps.

use oxpp_base::cuda::{Kernel, Launcher, StreamMemory, WARP};
use oxpp_base::{Error, Point, Result, Size};
use oxpp_loops::sample::{Interpolation, tile_grid};

use super::geometry::Geometry;
use super::params::*;
use super::settings::Library;
use super::windows::{self, Axis};
use crate::catalog::WeighTaps;
use crate::resize::{FLOAT_TAPS_BYTES, TapTables};

const SIDE: usize = MATRIX_SIDE as usize;
/// The most source pixels that the matrix loop takes at once along an axis.
const STEP: usize = 64;
/// The most taps that OpenCV's interpolating filters have.
const OPENCV_TAPS: usize = 8;

/// The most rows in a tile of the direct loop for floats, which loads a row at a time.
const DIRECT_FLOATS_HEIGHT: u32 = 8;

pub fn has_tables(gpu_loop: u32) -> bool {
    !matches!(gpu_loop, LOOP_DIRECT | LOOP_DENSE_LINEAR)
}

fn has_matrices(gpu_loop: u32) -> bool {
    matches!(gpu_loop, LOOP_PILLOW | LOOP_OPENCV)
}

impl Geometry {
    /// At an odd whole ratio, OpenCV samples at pixels' centres, and in fixed point the other taps have no weight.
    fn picks_centres(&self, scalar_bytes: usize) -> bool {
        let is_odd = |axis: &Axis| axis.sources % (2 * axis.outputs) == axis.outputs;
        self.library() == Library::OpenCv && self.is_fixed_point(scalar_bytes) && self.axes.iter().all(is_odd)
    }

    /// A `LOOP_` constant. `stride` is the bytes in a pixel, if the source is bytes that are used as they lie.
    pub fn gpu_loop(&self, scalar_bytes: usize, stride: Option<usize>) -> u32 {
        // Rounding may add a pixel to a tile's taps, and aligning its copy and its loads some bytes.
        let pixels = (f64::from(RESAMPLE_THREADS - 1) * self.axes[0].scale()).ceil() as usize + 5;
        let dense = stride.is_some_and(|stride| pixels * stride + 20 <= DENSE_ROW_BYTES as usize);
        let two_taps = if dense { LOOP_DENSE_LINEAR } else { LOOP_DIRECT };
        match (self.library(), self.interpolation) {
            _ if self.only_picks() || self.picks_centres(scalar_bytes) => two_taps,
            (Library::OpenCv, Interpolation::Linear) => two_taps,
            _ if !self.is_fixed_point(scalar_bytes) => LOOP_FLOATS,
            (Library::OpenCv, Interpolation::Cubic | Interpolation::Area) if dense => LOOP_DENSE_CUBIC,
            (Library::OpenCv, _) => LOOP_OPENCV,
            (Library::Pillow, _) => LOOP_PILLOW,
        }
    }

    /// The most taps that an output has along each axis, with those beyond the source.
    pub(super) fn table_taps(&self) -> [usize; 2] {
        self.axes.each_ref().map(|axis| match (self.library(), self.interpolation) {
            (Library::OpenCv, Interpolation::Lanczos) => OPENCV_TAPS,
            (Library::OpenCv, Interpolation::Cubic) => 4,
            (Library::OpenCv, _) if self.grows() => 2,
            _ => windows::most_taps(axis, self.interpolation, Library::Pillow),
        })
    }

    /// For a source that starts at `origin`, and wanted outputs that start at `place`.
    pub fn describe(&self, scalar_bytes: usize, origin: Point, place: Point) -> Resampling {
        // Pillow's nearest pixel is the one at the centre.
        let centres = self.picks_centres(scalar_bytes);
        let follows_pillow = centres || self.library() == Library::Pillow;
        let axis = |axis: &Axis, origin: usize, place: usize| ResampleAxis {
            scale: if follows_pillow { axis.scale() } else { axis.opencv_scale() },
            sources: axis.sources as i32,
            outputs: axis.outputs as i32,
            origin: origin as i32,
            place: place as i32 - axis.wanted.start as i32,
        };
        let filter = if centres || self.only_picks() { Interpolation::Nearest } else { self.interpolation };
        Resampling {
            axes: [axis(&self.axes[0], origin.x, place.x), axis(&self.axes[1], origin.y, place.y)],
            method: ResampleMethod { filter, follows_pillow, grows: self.grows(), down_first: self.down_first() },
        }
    }

    /// Bytes in an entry of this loop's table, along each axis.
    fn entry_bytes(&self, gpu_loop: u32) -> [usize; 2] {
        let taps = self.table_taps();
        [0, 1].map(|i| {
            if !has_matrices(gpu_loop) {
                return FLOAT_TAPS_BYTES as usize + taps[i] * size_of::<f32>();
            }
            // Rounding may add two pixels, and starting at a chroma sample one. Windows that lie apart are listed whole.
            let spread = ((SIDE - 1) as f64 * self.axes[i].scale()).ceil() as usize + taps[i] + 3;
            let columns = spread.min((self.axes[i].sources + 1).max(SIDE * OPENCV_TAPS)).next_multiple_of(STEP);
            let digits = if gpu_loop == LOOP_PILLOW { PILLOW_DIGITS } else { OPENCV_DIGITS };
            MATRIX_TAPS_BYTES as usize + columns * SIDE * digits as usize
        })
    }
}

/// The tables of some resizes, which last in the stream's order until this is dropped.
pub struct Tables {
    pub along: [TapTables; 2],
    gpu_loop: u32,
    _memory: Option<StreamMemory>,
}

impl Tables {
    /// Room for the taps of each of `geometries` in this loop, for images of up to `size`. `beside` is memory of the same GPU.
    pub fn new<'a>(
        launcher: &Launcher,
        gpu_loop: u32,
        geometries: impl ExactSizeIterator<Item = &'a Geometry>,
        size: Size,
        beside: *const u8,
    ) -> Result<Self> {
        let (count, as_matrices) = (geometries.len(), has_matrices(gpu_loop));
        if !has_tables(gpu_loop) {
            return Ok(Self { along: Default::default(), gpu_loop, _memory: None });
        }
        let most = |a: [usize; 2], b: [usize; 2]| [a[0].max(b[0]), a[1].max(b[1])];
        let entry_bytes = geometries.map(|geometry| geometry.entry_bytes(gpu_loop)).fold([0; 2], most);
        let entries = [size.width, size.height].map(|side| side.div_ceil(SIDE) * if as_matrices { 1 } else { SIDE });
        let [across, down] = [0, 1].map(|i| entries[i].saturating_mul(entry_bytes[i]));
        let bytes = across.checked_add(down).and_then(|both| both.checked_mul(count)).ok_or(Error::TooLarge)?;
        let memory = StreamMemory::new(bytes, launcher.stream, beside)?;
        let along = [0, 1].map(|i| TapTables {
            data: memory.data.wrapping_add(i * across),
            table_bytes: (across + down) as u64,
            entry_bytes: entry_bytes[i] as u64,
        });
        Ok(Self { along, gpu_loop, _memory: Some(memory) })
    }

    /// # Safety
    /// The resizes must describe the geometries that the tables were made for, and `size` be no larger than theirs.
    pub unsafe fn fill(&self, launcher: &Launcher, resizes: &[Resampling], size: Size) -> Result<()> {
        if !has_tables(self.gpu_loop) {
            return Ok(());
        }
        let Size { width, height } = size;
        for (first, resizes) in (0..).step_by(WEIGH_RESIZES as usize).zip(resizes.chunks(WEIGH_RESIZES as usize)) {
            let from_first =
                |all: TapTables| TapTables { data: all.data.wrapping_add(first * all.table_bytes as usize), ..all };
            let mut params = WeighParams {
                tables: self.along.map(from_first),
                size: [width as i32, height as i32],
                as_matrices: has_matrices(self.gpu_loop),
                ..WeighParams::default()
            };
            params.resizes[..resizes.len()].copy_from_slice(resizes);
            let blocks = resizes.len() * (width.div_ceil(SIDE) + height.div_ceil(SIDE));
            // SAFETY: each of these resizes has tables with room for its taps, and the kernel touches nothing else.
            unsafe { launcher.launch(WeighTaps::KERNEL, blocks, WEIGH_THREADS, &params) }?;
        }
        Ok(())
    }

    /// The work of a `kernel` of this loop, from sources of `scalar_bytes` to `count` images of `size`, and its blocks.
    pub fn work<P>(
        &self,
        launcher: &Launcher,
        kernel: &Kernel<P>,
        scalar_bytes: usize,
        size: Size,
        count: usize,
    ) -> Result<(ResampleWork, usize)> {
        let Size { width, height } = size;
        let multiprocessors = launcher.multiprocessors(kernel)?;
        let tiles = |[across, down]: [u32; 2]| (width.div_ceil(across as usize), height.div_ceil(down as usize));
        let blocks = |tile| (tiles(tile).0 * tiles(tile).1).saturating_mul(count);
        // The height that finishes soonest, where `warps` share it and each takes `start` rows' time to start. A few
        // blocks beyond those that are `held` at once would leave the GPU mostly idle for as long again.
        let fastest = |warps: u32, most: u32, held: u32, start: f64| {
            let time = |rows: u32| {
                let waves =
                    blocks([RESAMPLE_THREADS, rows * warps]) as f64 / (multiprocessors as f64 * f64::from(held));
                (if waves <= 1.0 { 0.5 + waves / 2.0 } else { waves + 0.5 }) * (f64::from(rows) + start)
            };
            let best = (1..=most / warps).map(|rows| (time(rows), rows)).min_by(|a, b| a.0.total_cmp(&b.0));
            [RESAMPLE_THREADS, warps * best.map_or(1, |best| best.1)]
        };
        let warps = RESAMPLE_THREADS / WARP as u32;
        let tile = match self.gpu_loop {
            LOOP_DIRECT if scalar_bytes > 1 => fastest(1, DIRECT_FLOATS_HEIGHT, DIRECT_BLOCKS, 3.0),
            LOOP_DIRECT => fastest(1, DIRECT_HEIGHT, DIRECT_BLOCKS, 4.0),
            LOOP_DENSE_LINEAR => fastest(warps, DENSE_HEIGHT, DENSE_LINEAR_BLOCKS, 2.0),
            LOOP_DENSE_CUBIC => fastest(warps, DENSE_HEIGHT, DENSE_CUBIC_BLOCKS, 5.0),
            LOOP_FLOATS => [FLOATS_WIDTH, FLOATS_HEIGHT],
            // In narrower tiles several warps share a square, which keeps the GPU busy with few outputs.
            _ => {
                let mut wider = [1, 2].into_iter().map(|parts| [MATRIX_WIDTH / parts, MATRIX_SIDE]);
                wider.find(|&tile| blocks(tile) >= 3 * multiprocessors).unwrap_or([MATRIX_SIDE; 2])
            }
        };
        let (grid, blocks) = tile_grid(tiles(tile).0, tiles(tile).1, count)?;
        let (size, tile) = ([width as i32, height as i32], tile.map(|side| side as i32));
        Ok((ResampleWork { grid, size, tile, tables: self.along }, blocks))
    }
}
