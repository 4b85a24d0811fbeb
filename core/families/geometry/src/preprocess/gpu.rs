//! Launches `cuda/resample/preprocess.cuh`. The pictures travel in its parameters, so nothing is allocated or copied.

use std::array::from_fn;


use super::{Source, Tensor};
use oxpp_base::cuda::Launcher;
use oxpp_base::{Result, Stream};

/// As for [`super::run`], on the GPU.
pub fn run(sources: &[Source], tensor: &Tensor, stream: Stream) -> Result<()> {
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
                // SAFETY: they are numbers and pointers, for which zeros are values.
                let params = &mut *unsafe { zeroed_box::<$params>() };
                params.tensor = shared(tensor, first, grid);
                params.pictures.iter_mut().zip(batch).for_each(|(to, source)| *to = picture(source, tensor));
                // SAFETY: the kernel takes these parameters, and the caller's promise covers what it touches.
                unsafe { launcher.launch(kernels[geometry.gpu_loop() as usize], blocks, RESAMPLE_THREADS, params) }
            }};
        }
        if long { launch!(LongBatchParams, LONG_BATCH) } else { launch!(ShortBatchParams, SHORT_BATCH) }?;
    }
    Ok(())
}

/// # Safety
/// Zeros must be a `T`.
unsafe fn zeroed_box<T>() -> Box<T> {
    let mut place = Box::<T>::new_uninit();
    // SAFETY: the box has room for one `T`, which the zeros then are.
    unsafe {
        place.as_mut_ptr().write_bytes(0, 1);
        place.assume_init()
    }
}

/// The tensor from image `first` on.
fn shared(tensor: &Tensor, first: usize, grid: TileGrid) -> BatchTensor {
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

fn picture(source: &Source, tensor: &Tensor) -> BatchPicture {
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
