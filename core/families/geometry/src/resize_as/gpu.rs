//! Launches `resize_as.cuh`.

use oxpp_base::cuda::{DevicePlane, Kernel, Launcher};
use oxpp_base::{Plane, Point, Result, Size, Stream};
use oxpp_loops::sample::{Interpolation, PixelFormat, TileGrid, channel_slot, tile_grid};

use super::geometry::Geometry;
use super::params::*;
use super::settings::Library;
use super::windows::Axis;

/// Those that write 1, 3 and 4 channels.
pub type Kernels = [&'static Kernel<ResizeAsParams>; 3];

impl Geometry {
    /// A `LOOP_` constant. It does not depend on the sizes, so one serves a whole batch.
    pub fn gpu_loop(&self) -> u32 {
        match self.interpolation {
            Interpolation::Nearest => LOOP_DIRECT,
            Interpolation::Linear if self.library() == Library::OpenCv => LOOP_DIRECT,
            _ => LOOP_SHARED,
        }
    }

    /// The tiles of `count` images, and how many there are.
    pub fn gpu_tiles(&self, Size { width, height }: Size, count: usize) -> Result<(TileGrid, usize)> {
        let tile =
            if self.gpu_loop() == LOOP_DIRECT { [DIRECT_WIDTH, DIRECT_HEIGHT] } else { [SHARED_WIDTH, SHARED_HEIGHT] };
        tile_grid(width.div_ceil(tile[0] as usize), height.div_ceil(tile[1] as usize), count)
    }

    /// For a source that starts at `origin`, and wanted outputs that start at `place`.
    pub fn describe(&self, scalar_bytes: usize, origin: Point, place: Point) -> Resampling {
        let axis = |axis: &Axis, origin: usize, place: usize| ResampleAxis {
            scale: match self.library() {
                Library::Pillow => axis.scale(),
                Library::OpenCv => axis.opencv_scale(),
            },
            sources: axis.sources as i32,
            outputs: axis.outputs as i32,
            origin: origin as i32,
            place: place as i32 - axis.wanted.start as i32,
        };
        Resampling {
            axes: [axis(&self.axes[0], origin.x, place.x), axis(&self.axes[1], origin.y, place.y)],
            filter: if self.only_picks() { Interpolation::Nearest } else { self.interpolation },
            follows_pillow: self.library() == Library::Pillow,
            grows: self.grows(),
            fixed_point: self.is_fixed_point(scalar_bytes),
            down_first: self.down_first(),
        }
    }
}

/// # Safety
/// The planes must be the GPU's, of the geometry's sizes and the kernels' type: `src` readable, and `dst` writable and
/// apart from it. The kernels must be those of the geometry's loop.
pub unsafe fn run(
    geometry: &Geometry,
    format: PixelFormat,
    kernels: Kernels,
    [src, dst]: [Plane; 2],
    stream: Stream,
) -> Result<()> {
    let (grid, blocks) = geometry.gpu_tiles(dst.size(format.bytes()), 1)?;
    let params = ResizeAsParams {
        src: DevicePlane::new(&src, format.scalar_bytes),
        dst: DevicePlane::new(&dst, format.scalar_bytes),
        channels: format.channels as u32,
        grid,
        how: geometry.describe(format.scalar_bytes, Point::default(), Point::default()),
    };
    let kernel = kernels[channel_slot(params.channels - u32::from(format.keeps_alpha))];
    // SAFETY: the kernel is for the planes' format and this grid's tiles, and stays within the planes.
    unsafe { Launcher::new(stream, dst.data)?.launch(kernel, blocks, RESAMPLE_THREADS, &params) }
}
