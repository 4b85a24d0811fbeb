//! The parameters of the preprocessing kernels.

use oxpp_base::{ElementType, shared_constants, shared_types};
use oxpp_loops::frame::Component;
use oxpp_loops::sample::TileGrid;

use crate::resize_as::Resampling;

shared_constants! {
    /// The pictures that fit in 4 KiB of parameters.
    SHORT_BATCH = 20;
    /// Those that fit in 32 KiB.
    LONG_BATCH = 180;
}

shared_types! {
    /// One picture of a batch.
    struct BatchPicture {
        /// Its samples.
        components: [Component; 3],
        /// For each channel: the components' weights, and a constant. The sum is truncated.
        matrix: [[f32; 4]; 3],
        /// Its resize.
        how: Resampling,
    }

    /// What the pictures of a launch share.
    struct BatchTensor {
        /// The first picture's first element.
        data: *mut u8,
        /// From one image to the next.
        image_bytes: i64,
        /// From one channel to the next.
        channel_bytes: i64,
        /// From one pixel to the next.
        pixel_bytes: u32,
        /// Bytes from one row to the next.
        step: i32,
        /// The tiles of each image.
        grid: TileGrid,
        /// Each image's width and height.
        size: [i32; 2],
        /// 1 or 3.
        channels: u32,
        /// `U8`, `F16`, `Bf16` or `F32`.
        element: ElementType,
        /// For levels of 0 to 255.
        scale: [f32; 3],
        /// Added after the scale.
        offset: [f32; 3],
        /// The values outside a picture.
        padding: [f32; 3],
    }

    /// One launch of `Preprocess`.
    struct ShortBatchParams {
        /// The output.
        tensor: BatchTensor,
        /// The grid says how many count.
        pictures: [BatchPicture; SHORT_BATCH as usize],
    }

    /// The same for more pictures, which takes longer to launch.
    struct LongBatchParams {
        /// The output.
        tensor: BatchTensor,
        /// The grid says how many count.
        pictures: [BatchPicture; LONG_BATCH as usize],
    }
}
