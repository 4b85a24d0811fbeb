//! Launches `preprocess.cuh`. The pictures travel in its parameters, so nothing is allocated on the GPU or copied.

use std::array::from_fn;

use oxpp_base::cuda::Launcher;
use oxpp_base::{Result, Stream};
use oxpp_loops::sample::TileGrid;

use super::batch::{Source, Tensor};
use super::params::*;
use crate::catalog::Preprocess;
use crate::resize_as::{LOOP_DIRECT, LOOP_SHARED, RESAMPLE_THREADS};

/// # Safety
/// The frames must be readable and the tensor writable, by the GPU, and apart. The tensor must have an image for each
/// source. Each picture must lie within its frame and its image, and all have one convention and filter.
pub unsafe fn run(sources: &[Source], tensor: &Tensor<'_>, stream: Stream) -> Result<()> {
    let launcher = Launcher::new(stream, tensor.rows.data)?;
    let long = sources.len() > SHORT_BATCH as usize && launcher.takes_long_parameters();
    let capacity = if long { LONG_BATCH } else { SHORT_BATCH } as usize;
    for (first, batch) in (0..).step_by(capacity).zip(sources.chunks(capacity)) {
        let geometry = &batch[0].geometry;
        let (grid, blocks) = geometry.gpu_tiles(tensor.size, batch.len())?;
        macro_rules! launch {
            ($params:ident, $capacity:ident) => {{
                let kernels =
                    [Preprocess::<LOOP_DIRECT, $capacity>::KERNEL, Preprocess::<LOOP_SHARED, $capacity>::KERNEL];
                // A long batch's would take half of a small stack.
                let mut place = Box::<$params>::new_uninit();
                let params = place.as_mut_ptr();
                // SAFETY: the box has room for the struct, and each of its fields is written before it is read.
                let params = unsafe {
                    (&raw mut (*params).tensor).write(shared(tensor, first, grid));
                    for i in 0..$capacity as usize {
                        let given = batch.get(i).map_or_else(BatchPicture::default, |source| picture(source, tensor));
                        (&raw mut (*params).pictures[i]).write(given);
                    }
                    &*params
                };
                // SAFETY: the grid covers just this launch's pictures, and the kernel stays within their frames and
                // images.
                unsafe { launcher.launch(kernels[geometry.gpu_loop() as usize], blocks, RESAMPLE_THREADS, params) }
            }};
        }
        if long { launch!(LongBatchParams, LONG_BATCH) } else { launch!(ShortBatchParams, SHORT_BATCH) }?;
    }
    Ok(())
}

/// The tensor from image `first` on.
fn shared(tensor: &Tensor<'_>, first: usize, grid: TileGrid) -> BatchTensor {
    let (Tensor { rows, size, .. }, channels) = (tensor, tensor.channels.len());
    let (plane_bytes, pixel_bytes) = (size.height as i64 * rows.step as i64, rows.row_bytes / size.width);
    let image_bytes = if tensor.planar { channels as i64 * plane_bytes } else { plane_bytes };
    let channel = |c: usize| &tensor.channels[c % channels];
    BatchTensor {
        data: rows.data.wrapping_offset(first as isize * image_bytes as isize),
        image_bytes,
        channel_bytes: if tensor.planar { plane_bytes } else { (pixel_bytes / channels) as i64 },
        pixel_bytes: pixel_bytes as u32,
        step: rows.step as i32,
        grid,
        size: [size.width as i32, size.height as i32],
        channels: channels as u32,
        element: tensor.element,
        scale: from_fn(|c| channel(c).scale),
        offset: from_fn(|c| channel(c).offset),
        padding: from_fn(|c| channel(c).padding()),
    }
}

fn picture(source: &Source, tensor: &Tensor<'_>) -> BatchPicture {
    let weights = |c: usize| {
        let [a, b, c, _, constant] = source.decoding.matrix[tensor.channels[c % tensor.channels.len()].component];
        [a, b, c, constant]
    };
    BatchPicture {
        components: from_fn(|c| source.frame.component(c.min(source.frame.components() - 1))),
        matrix: from_fn(weights),
        how: source.geometry.describe(source.frame.element.size(), source.crop, source.place),
    }
}
