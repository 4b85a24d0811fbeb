//! The parameters of the kernels that resize as other libraries do.

use oxpp_base::cuda::DevicePlane;
use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::{Interpolation, TileGrid};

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

    /// A resize without its images.
    struct Resampling {
        /// Along rows, and along columns.
        axes: [ResampleAxis; 2],
        /// The filter.
        filter: Interpolation,
        /// Whether the taps are Pillow's. The kernels know one other library, OpenCV.
        follows_pillow: bool,
        /// Whether either axis has more outputs than sources.
        grows: bool,
        /// Whether bytes are summed as integers.
        fixed_point: bool,
        /// Whether the pass down the columns comes first.
        down_first: bool,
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
}
