//! The parameters of the resizes that follow other libraries, and of preprocessing.

use super::{Plane, TileGrid};
use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// Threads in a block of either loop.
    RESAMPLE_THREADS = 256;
    /// The loop for at most two taps along each axis, in which a thread sums an output by itself.
    LOOP_DIRECT = 0;
    /// Output pixels across its tile.
    DIRECT_WIDTH = 64;
    /// And down it.
    DIRECT_HEIGHT = 32;
    /// The loop for any taps, whose first pass goes through shared memory.
    LOOP_SHARED = 1;
    /// Output pixels across its tile.
    SHARED_WIDTH = 32;
    /// And down it.
    SHARED_HEIGHT = 16;

    /// Bits after the point in Pillow's weights for bytes.
    PILLOW_PRECISION = 22;
    /// The same in OpenCV's. After both passes, the most that Lanczos gives just fits an `i32`.
    OPENCV_PRECISION = 11;

    /// The pictures that fit in 4 KiB of parameters.
    SHORT_BATCH = 20;
    /// Those that fit in 32 KiB.
    LONG_BATCH = 180;

    /// The tensor holds `u8`.
    TENSOR_U8 = 0;
    /// The tensor holds `f16`.
    TENSOR_F16 = 1;
    /// The tensor holds `bf16`.
    TENSOR_BF16 = 2;
    /// The tensor holds `f32`.
    TENSOR_F32 = 3;
}

shared_types! {
    /// One axis of a resize.
    struct ResampleAxis {
        /// Source pixels for each output, rounded as the convention does.
        scale: f64,
        /// The source's extent.
        sources: i32,
        /// The resized extent.
        outputs: i32,
        /// Where the source starts in its frame.
        origin: i32,
        /// Where the first output lies in the image that is written. It may be before that.
        place: i32,
    }

    /// A resize without its images. Its flags are 0 or 1.
    struct Resampling {
        /// Along rows, and along columns.
        axes: [ResampleAxis; 2],
        /// A `SAMPLE_` constant.
        filter: u8,
        /// Pillow's taps, or else OpenCV's.
        pillow: u8,
        /// Whether either axis has more outputs than sources.
        grows: u8,
        /// Whether bytes are summed as integers.
        fixed_point: u8,
        /// Whether the pass down the columns comes first.
        down_first: u8,
    }

    /// One launch of `ResizeAs`.
    struct ResizeAsParams {
        /// The source.
        src: DevicePlane,
        /// The output.
        dst: DevicePlane,
        /// Scalars in a pixel, of which the kernel may write fewer.
        channels: u32,
        /// The tiles of the output.
        grid: TileGrid,
        /// The resize.
        how: Resampling,
    }

    /// Where one component of a frame is.
    struct Component {
        /// Its first sample, or null if it has none.
        data: *mut u8,
        /// Its last sample's column and row, which serve any pixels beyond.
        last: [i32; 2],
        /// Bytes from one row of samples to the next.
        step: i32,
        /// Bytes in a sample.
        bytes: u8,
        /// Bytes from one sample to the next.
        stride: u8,
        /// A pixel's column and row are shifted right by these to give its sample's.
        shift: [u8; 2],
    }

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
        /// A `TENSOR_` constant.
        element: u32,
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
