//! Launches `cuda/resample/resize_as.cuh`.


use super::Geometry;
use oxpp_base::cuda::Launcher;
use crate::loops::geometry::pairs::PixelFormat;
use crate::loops::geometry::{channel_slot, tile_grid};
use oxpp_loops::reduce::walk::describe;
use crate::ops::Interpolation;
use oxpp_base::{Plane, Point, Result, Size, Stream};

/// One type's kernels: for each `LOOP_` constant, those that write 1, 3 and 4 channels.
pub type Kernels = [[&'static Kernel; 3]; 2];

impl Geometry {
    /// A `LOOP_` constant. It does not depend on the sizes, so one serves a whole batch.
    pub fn gpu_loop(&self) -> u32 {
        match self.interpolation {
            Interpolation::Nearest => LOOP_DIRECT,
            Interpolation::Linear if !self.is_pillow() => LOOP_DIRECT,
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
        let axis = |axis: &super::Axis, origin: usize, place: usize| ResampleAxis {
            scale: if self.is_pillow() { axis.scale() } else { axis.opencv_scale() },
            sources: axis.sources as i32,
            outputs: axis.outputs as i32,
            origin: origin as i32,
            place: place as i32 - axis.wanted.start as i32,
        };
        Resampling {
            axes: [axis(&self.axes[0], origin.x, place.x), axis(&self.axes[1], origin.y, place.y)],
            filter: if self.only_picks() { Interpolation::Nearest } else { self.interpolation } as u8,
            pillow: self.is_pillow().into(),
            grows: self.grows().into(),
            fixed_point: self.is_fixed_point(scalar_bytes).into(),
            down_first: self.down_first().into(),
        }
    }
}

/// The planes must come from views, `dst` from a mutable one, of the geometry's sizes and the kernels' type. The kernels
/// are those of its loop.
pub fn run(
    geometry: &Geometry,
    format: PixelFormat,
    kernels: [&'static Kernel; 3],
    [src, dst]: [Plane; 2],
    stream: Stream,
) -> Result<()> {
    let (grid, blocks) = geometry.gpu_tiles(dst.size(format.bytes()), 1)?;
    let params = ResizeAsParams {
        src: describe(&src, format.scalar_bytes),
        dst: describe(&dst, format.scalar_bytes),
        channels: format.channels as u32,
        grid,
        how: geometry.describe(format.scalar_bytes, Point::default(), Point::default()),
    };
    let kernel = kernels[channel_slot(params.channels - u32::from(format.keeps_alpha))];
    // SAFETY: the kernel takes `ResizeAsParams`, and the caller's promise covers what it touches.
    unsafe { Launcher::new(stream, dst.data)?.launch(kernel, blocks, RESAMPLE_THREADS, &params) }
}
