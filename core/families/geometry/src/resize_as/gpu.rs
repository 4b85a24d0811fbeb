//! Launches `resize_as.cuh`, or for many taps in floats the tiles of NPP's resize.

use oxpp_base::cuda::{DevicePlane, Kernel, Launcher};
use oxpp_base::{Plane, Point, Rect, Result, Size, Stream};
use oxpp_loops::sample::{PixelFormat, channel_slot};

use super::geometry::Geometry;
use super::params::*;
use super::plan::{Tables, has_tables};
use super::windows::Axis;
use crate::resize::{ResizeKernel, launch_tabled};

/// A side of more source or output pixels is done in parts, which keeps the tables to a few megabytes.
const PART_PIXELS: f64 = 16_384.0;

/// Those that write 1, 3 and 4 channels.
pub type Kernels = [&'static Kernel<ResizeAsParams>; 3];

macro_rules! kernels {
    ($type:ty, $loop:ident) => {{
        use $crate::catalog::ResizeAs;
        [ResizeAs::<$type, 1, $loop>::KERNEL, ResizeAs::<$type, 3, $loop>::KERNEL, ResizeAs::<$type, 4, $loop>::KERNEL]
    }};
}
pub(super) use kernels;

/// # Safety
/// The planes must be the GPU's, of the geometry's sizes and the kernels' type: `src` readable, and `dst` writable and
/// apart from it. The kernels must be for `LOOP_DIRECT`, and for `SAMPLE_TABLED`.
pub unsafe fn run(
    geometry: &Geometry,
    format: PixelFormat,
    (direct, tabled): (Kernels, ResizeKernel),
    [src, dst]: [Plane; 2],
    stream: Stream,
) -> Result<()> {
    let stride = (format.scalar_bytes == 1).then_some(format.channels);
    let (launcher, gpu_loop) = (Launcher::new(stream, dst.data)?, geometry.gpu_loop(format.scalar_bytes, stride));
    let (scales, Size { width, height }) = (geometry.axes.each_ref().map(Axis::scale), dst.size(format.bytes()));
    let most = |scale: f64| match has_tables(gpu_loop) {
        false => Plane::LIMIT,
        true => ((PART_PIXELS / scale.max(1.0)) as usize + 1).next_multiple_of(MATRIX_WIDTH as usize),
    };
    let largest = Size::new(width.min(most(scales[0])), height.min(most(scales[1])));
    let tables = Tables::new(&launcher, gpu_loop, [geometry].into_iter(), largest, dst.data)?;
    let kernels = match gpu_loop {
        LOOP_DIRECT => Some(direct),
        LOOP_DENSE_LINEAR => Some(kernels!(u8, LOOP_DENSE_LINEAR)),
        LOOP_DENSE_CUBIC => Some(kernels!(u8, LOOP_DENSE_CUBIC)),
        LOOP_PILLOW => Some(kernels!(u8, LOOP_PILLOW)),
        LOOP_OPENCV => Some(kernels!(u8, LOOP_OPENCV)),
        _ => None,
    };
    for (x, y) in
        (0..height).step_by(largest.height).flat_map(|y| (0..width).step_by(largest.width).map(move |x| (x, y)))
    {
        let part = Rect::new(x, y, largest.width.min(width - x), largest.height.min(height - y));
        let dst = dst.roi(part, format.bytes())?;
        let mut how = geometry.describe(format.scalar_bytes, Point::default(), Point::default());
        (how.axes[0].place, how.axes[1].place) = (-(x as i32), -(y as i32));
        // SAFETY: the tables were made for this geometry, and the largest part.
        unsafe { tables.fill(&launcher, &[how], part.size) }?;
        let Some(kernels) = kernels else {
            // SAFETY: the kernel is for the planes' type, and the tables have just been filled for their sizes.
            unsafe {
                launch_tabled(tabled, format, [src, dst], (tables.along, scales, geometry.table_taps()), stream)
            }?;
            continue;
        };
        let channels = format.channels as u32;
        let kernel = kernels[channel_slot(channels - u32::from(format.keeps_alpha))];
        let (work, blocks) = tables.work(&launcher, kernel, format.scalar_bytes, part.size, 1)?;
        let [src, dst] = [src, dst].map(|plane| DevicePlane::new(&plane, format.scalar_bytes));
        let params = ResizeAsParams { src, dst, channels, work, how };
        // SAFETY: the kernel is for the planes' format, as only bytes are in fixed point. It stays within them and the
        // tables.
        unsafe { launcher.launch(kernel, blocks, RESAMPLE_THREADS, &params) }?;
    }
    Ok(())
}
