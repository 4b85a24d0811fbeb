//! Chooses a resize's kernel and its tiles, and launches it.

use oxpp_base::cuda::{Kernel, Launcher};
use oxpp_base::{Location, Plane, Rect, Result, Size, Stream};
use oxpp_loops::sample::{ImagePair, Interpolation, Members, PairSet, PixelFormat, tile_grid};

use super::axis::{EXACT_WIDTH, simplified};
use super::params::*;
use super::resizer::{LongResizer, Resizer};

pub type ResizeKernel = &'static Kernel<ResizeParams>;

/// Output pixels across a tile that does without shared sums.
const DIRECT_TILE: usize = 32;
/// Output scalars across a tile whose scale only the GPU knows.
const UNKNOWN_TILE: usize = 1536;
/// Output pixels across a tile of wide pixels. Where pairs have their own regions, a block takes longer to start.
const WIDE_TILE: usize = 64;
const LISTED_WIDE_TILE: usize = 256;
/// The most output scalars across a tile of an image that is too small to keep the GPU busy.
const SMALL_TILE: usize = RESIZE_THREADS as usize / 2;
/// Up to this many outputs, tiles take longer to start than sharing their sums saves.
const FEW_OUTPUTS: usize = 320_000;
/// The most bytes that a tile asks for at its start, on a busy GPU. More would push each other out of the cache.
const PREFETCHED_BYTES: f32 = 32_768.0;

/// The `SAMPLE_` constant of the kernels that have its filter.
fn kernel_filter(axis: &ResizeAxis) -> u32 {
    if axis.filter == Interpolation::CatmullRom { SAMPLE_CUBIC } else { axis.filter as u32 }
}

impl Resizer {
    /// # Safety
    /// The pairs' parts must be the call's to use, in this loop's type. The axes must lie within them.
    pub(super) unsafe fn run_on_gpu(
        &self,
        pairs: &PairSet,
        axes: [ResizeAxis; 2],
        long: Option<&LongResizer>,
        stream: Stream,
    ) -> Result<()> {
        let sparse_axes = simplified(axes, pairs.src.size);
        if let (None, Some(kernel)) = (long, self.sparse_kernel(&sparse_axes, pairs)) {
            // SAFETY: the kernel is for the images' type and the axes' filter.
            return unsafe {
                launch_sparse(kernel, pairs, ResizeParams { axes: sparse_axes, ..Default::default() }, stream)
            };
        }
        let (kernel, tile_width) = match (long, self.wide_kernel(&axes, pairs.format)) {
            (Some(long), _) => (long.kernel, DIRECT_TILE),
            (_, Some(kernel)) => (kernel, WIDE_TILE),
            _ => self.tiled_kernel(&axes, pairs),
        };
        // SAFETY: the kernel is for the images' type, and its tiles fit if it needs them to.
        unsafe { launch(kernel, pairs, tile_width, ResizeParams { axes, ..ResizeParams::default() }, stream) }
    }

    /// The kernel that shares no sums, if that is the faster.
    fn sparse_kernel(&self, axes: &[ResizeAxis; 2], pairs: &PairSet) -> Option<ResizeKernel> {
        let found = self.sparse_kernels.iter().find(|found| axes.iter().all(|axis| kernel_filter(axis) == found.0))?;
        let (ResizeAxis { filter, scale, .. }, Size { width, height }) = (axes[0], pairs.dst.size);
        let few = (width * height).saturating_mul(pairs.count) <= FEW_OUTPUTS;
        let bytes_apart = scale * pairs.format.bytes() as f32;
        let faster = match filter {
            Interpolation::Nearest => few || bytes_apart >= 4.0,
            Interpolation::Linear => {
                few || (scale > 2.0 && bytes_apart >= 6.0 && self.wide_kernel(axes, pairs.format).is_none())
            }
            _ => few && scale <= 4.0,
        };
        faster.then_some(found.1)
    }

    fn wide_kernel(&self, axes: &[ResizeAxis; 2], format: PixelFormat) -> Option<ResizeKernel> {
        let found = self.wide_kernels.iter().find(|found| found.0 == format.channels)?;
        axes.iter().all(|axis| axis.filter == Interpolation::Linear).then_some(found.1)
    }

    /// The kernel that shares column sums, and the output pixels across its tiles.
    fn tiled_kernel(&self, axes: &[ResizeAxis; 2], pairs: &PairSet) -> (ResizeKernel, usize) {
        let width = tile_width(&axes[0], pairs.format, pairs.dst.size.width);
        let exact = pairs.src.size.width.max(pairs.dst.origin.x + pairs.dst.size.width) < EXACT_WIDTH;
        let fits =
            |&&(filter, _): &&_| width.is_some() && exact && axes.iter().all(|axis| kernel_filter(axis) == filter);
        (self.filter_kernels.iter().find(fits).map_or(self.kernel, |found| found.1), width.unwrap_or(DIRECT_TILE))
    }

    /// For pairs that have their own regions, and so scales that only the GPU knows.
    ///
    /// # Safety
    /// The lists in `params` must name images of this loop's type, which the call may use.
    pub(super) unsafe fn run_listed_on_gpu(&self, pairs: &PairSet, params: ResizeParams, stream: Stream) -> Result<()> {
        // Picking pixels shares nothing, so a tile gains little where an image grows, and loses much where it shrinks.
        let filter = params.axes[0].filter;
        let picks =
            self.sparse_kernels.iter().find(|found| filter == Interpolation::Nearest && found.0 == filter as u32);
        if let Some(kernel) = picks.map(|found| found.1).or_else(|| self.sparse_kernel(&params.axes, pairs)) {
            // SAFETY: the kernel is for the images' type and the filter, and checks each entry that it reads.
            return unsafe { launch_sparse(kernel, pairs, params, stream) };
        }
        let listed = self.listed_kernels.iter().find(|found| found.0 == filter as u32);
        let (kernel, tile_width) = match self.wide_kernel(&params.axes, pairs.format) {
            Some(kernel) => (kernel, LISTED_WIDE_TILE),
            None => (listed.map_or(self.kernel, |found| found.1), UNKNOWN_TILE / pairs.format.channels),
        };
        // SAFETY: the kernel is for the images' type and any scale, and checks each entry that it reads.
        unsafe { launch(kernel, pairs, tile_width, params, stream) }
    }
}

/// # Safety
/// The kernel must be for the pairs' type and take tiles of this width. The pairs' parts must be the call's to use.
unsafe fn launch(
    kernel: ResizeKernel,
    pairs: &PairSet,
    tile_width: usize,
    params: ResizeParams,
    stream: Stream,
) -> Result<()> {
    let Size { width, height } = pairs.dst.size;
    let launcher = Launcher::new(stream, pairs.first_output())?;
    let tiles = |across: usize| tile_grid(width.div_ceil(across), height.div_ceil(RESIZE_ROWS as usize), pairs.count);
    let is_busy = |across| launcher.is_busy_with(kernel, tiles(across)?.1);
    let ResizeAxis { scale, taps, .. } = params.axes[1];
    let rows = (RESIZE_ROWS as f32 * scale + taps as f32).min(RESIZE_ROWS as f32 * taps as f32);
    let row_bytes = RESIZE_PITCH as usize * pairs.format.scalar_bytes.min(size_of::<f32>()) / size_of::<f32>();
    // Too few loads of bytes overlap where each row also waits for its weight.
    let waits = pairs.format.scalar_bytes == 1 && !params.tables[1].data.is_null();
    let prefetches = rows * row_bytes as f32 <= PREFETCHED_BYTES || waits || !is_busy(tile_width)?;
    let (mut tile_width, small) = (tile_width, SMALL_TILE / pairs.format.channels);
    while tile_width > small && !is_busy(tile_width)? {
        tile_width = small.max(tile_width.div_ceil(2));
    }
    let (grid, blocks) = tiles(tile_width)?;
    let params = ResizeParams { pairs: pairs.for_kernel(), grid, tile_width: tile_width as i32, prefetches, ..params };
    // SAFETY: narrower tiles fit too, and the kernel stays within the pairs' parts.
    unsafe { launcher.launch(kernel, blocks, RESIZE_THREADS, &params) }
}

/// # Safety
/// The kernel must be a `ResizeSparse` for the pairs' type and the axes' filter. The pairs' parts must be the call's to use.
unsafe fn launch_sparse(kernel: ResizeKernel, pairs: &PairSet, params: ResizeParams, stream: Stream) -> Result<()> {
    let Size { width, height } = pairs.dst.size;
    let launcher = Launcher::new(stream, pairs.first_output())?;
    let tiles = |rows: usize| {
        let down = (RESIZE_THREADS / SPARSE_COLUMNS) as usize * rows;
        tile_grid(width.div_ceil(SPARSE_COLUMNS as usize), height.div_ceil(down), pairs.count)
    };
    // A thread's rows share its start, as far as that leaves each multiprocessor a block.
    let most = match params.axes[1].filter {
        Interpolation::Nearest => 8,
        Interpolation::Linear => 4,
        _ => 2,
    };
    let rows = 1 << (tiles(1)?.1 / launcher.multiprocessors(kernel)?).clamp(1, most).ilog2();
    let (grid, blocks) = tiles(rows)?;
    let params = ResizeParams { pairs: pairs.for_kernel(), grid, thread_rows: rows as i32, ..params };
    // SAFETY: the grid is of this kernel's tiles, and it stays within the pairs' parts.
    unsafe { launcher.launch(kernel, blocks, RESIZE_THREADS, &params) }
}

/// Resizes by the taps in `tables`. Each axis has about `scales` source pixels for an output, and at most `taps`.
///
/// # Safety
/// The kernel must be for `SAMPLE_TABLED` and the planes' type. They must be the GPU's: `src` readable, and `dst` writable
/// and apart from it. The tables must have an entry for each of its columns and rows, earlier in the stream.
pub unsafe fn launch_tabled(
    kernel: ResizeKernel,
    format: PixelFormat,
    [src, dst]: [Plane; 2],
    (tables, scales, taps): ([TapTables; 2], [f64; 2], [usize; 2]),
    stream: Stream,
) -> Result<()> {
    let pair = ImagePair { src: src.data, src_step: src.step as i32, dst: dst.data, dst_step: dst.step as i32 };
    let [src, dst] = [src, dst].map(|plane| Rect { size: plane.size(format.bytes()), ..Rect::default() });
    let pairs = PairSet { format, location: Location::Device, count: 1, src, dst, members: Members::Direct([pair; 4]) };
    let axes = [0, 1].map(|i| ResizeAxis { taps: taps[i] as i32, scale: scales[i] as f32, ..ResizeAxis::default() });
    let tile_width = tile_width(&axes[0], format, pairs.dst.size.width).unwrap_or(DIRECT_TILE);
    // SAFETY: the kernel is for the planes' type, and takes tiles of any width.
    unsafe { launch(kernel, &pairs, tile_width, ResizeParams { axes, tables, ..ResizeParams::default() }, stream) }
}

/// Even shares of `width` whose column sums and weights fit a tile, if sharing sums pays.
fn tile_width(axis: &ResizeAxis, format: PixelFormat, width: usize) -> Option<usize> {
    // Up to three sums go to alignment.
    let pixels = (RESIZE_PITCH as usize / format.scalar_bytes.max(size_of::<f32>()) - 3) / format.channels;
    let taps = axis.taps as usize;
    if taps >= pixels || axis.scale > RESIZE_SPARSE as f32 * taps as f32 {
        return None;
    }
    let steps = ((pixels - taps - 1) as f32 / axis.scale) as usize;
    let most = (steps.min(RESIZE_COLUMNS as usize - 1) + 1).min(RESIZE_WEIGHTS as usize / taps);
    Some(width.div_ceil(width.div_ceil(most)))
}
