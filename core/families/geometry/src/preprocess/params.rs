//! The parameters of the preprocessing kernels.

use oxpp_base::{ElementType, shared_constants, shared_types};
use oxpp_loops::frame::Component;

use crate::resize_as::{ResampleWork, Resampling};

shared_constants! {
    /// The pictures that fit in 4 KiB of parameters.
    SHORT_BATCH = 20;
    /// Those that fit in 32 KiB.
    LONG_BATCH = 176;

    /// Pictures of three or four bytes to a pixel, of which three are the levels.
    SOURCE_INTERLEAVED = 0;
    /// Any others of bytes, which are decoded.
    SOURCE_BYTES = 1;
    /// Those of 16 bits.
    SOURCE_WORDS = 2;
}

shared_types! {
    /// The layouts of bytes that are loaded by words.
    enum Packing {
        /// None of the others.
        Other,
        /// A plane for each component.
        Planes,
        /// The same, with a chroma sample for each two pixels of a row.
        HalvedPlanes,
        /// The same, with both chroma components in one plane.
        ChromaPairs,
    }

    /// One picture of a batch.
    struct BatchPicture {
        /// Its samples. With `SOURCE_INTERLEAVED`, the first is each pixel's first level.
        components: [Component; 3],
        /// For each channel: the components' weights, and a constant. The sum is truncated.
        matrix: [[f32; 4]; 3],
        /// Its resize.
        how: Resampling,
        /// How its components lie.
        packing: Packing,
        /// Its image, from the tensor's first on.
        image: u16,
        /// Its taps, among the launch's tables.
        table: u8,
        /// Whether its source gives the tensor's channels backwards.
        reversed: bool,
    }

    /// What the pictures of a launch share.
    struct BatchTensor {
        /// The first image's first element.
        data: *mut u8,
        /// From one image to the next.
        image_bytes: i64,
        /// From one channel to the next.
        channel_bytes: i64,
        /// From one pixel to the next.
        pixel_bytes: u32,
        /// Bytes from one row to the next.
        step: i32,
        /// 1 or 3.
        channels: u32,
        /// `U8`, `F16`, `Bf16` or `F32`.
        element: ElementType,
        /// For levels of 0 to 255.
        scale: [f32; 3],
        /// For levels of 0 to 65535.
        wide_scale: [f32; 3],
        /// Added after the scale.
        offset: [f32; 3],
        /// The levels outside a picture, a byte for each channel.
        fill: u32,
        /// Whether the scales are 1 and the offsets 0.
        keeps_levels: bool,
    }

    /// One launch of `Preprocess`.
    struct ShortBatchParams {
        /// The output.
        tensor: BatchTensor,
        /// The tiles and the taps.
        work: ResampleWork,
        /// The grid says how many count.
        pictures: [BatchPicture; SHORT_BATCH as usize],
    }

    /// The same for more pictures, which takes longer to launch.
    struct LongBatchParams {
        /// The output.
        tensor: BatchTensor,
        /// The tiles and the taps.
        work: ResampleWork,
        /// The grid says how many count.
        pictures: [BatchPicture; LONG_BATCH as usize],
    }
}
