//! The parameters of the kernels that resize as other libraries do.

use oxpp_base::cuda::DevicePlane;
use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::{Interpolation, TileGrid};

use crate::resize::TapTables;

shared_constants! {
    /// Threads in a block of any loop.
    RESAMPLE_THREADS = 128;
    /// The loop for at most two taps along each axis, in which a thread walks down a column of outputs.
    LOOP_DIRECT = 0;
    /// The most rows in its tile.
    DIRECT_HEIGHT = 32;
    /// Blocks of it that a multiprocessor holds.
    DIRECT_BLOCKS = 8;
    /// The loop for any taps in floats.
    LOOP_FLOATS = 1;
    /// Output pixels across its tile.
    FLOATS_WIDTH = 32;
    /// And down it.
    FLOATS_HEIGHT = 4;
    /// The loop of matrix products, for any taps in Pillow's fixed point.
    LOOP_PILLOW = 2;
    /// The same in OpenCV's.
    LOOP_OPENCV = 3;
    /// The loop for interleaved bytes whose outputs lie close together, with at most two taps along each axis.
    LOOP_DENSE_LINEAR = 4;
    /// The same with OpenCV's four.
    LOOP_DENSE_CUBIC = 5;
    /// The most rows in their tile.
    DENSE_HEIGHT = 96;
    /// Blocks of the first that a multiprocessor holds.
    DENSE_LINEAR_BLOCKS = 7;
    /// And of the second.
    DENSE_CUBIC_BLOCKS = 4;
    /// The bytes that they have for their tile's part of a source row.
    DENSE_ROW_BYTES = 1280;
    /// Outputs along a side of the square that one of their warps makes, and down their tile.
    MATRIX_SIDE = 16;
    /// The most output pixels across that tile.
    MATRIX_WIDTH = 64;
    /// Bytes before the weights, in a table's entry for those loops.
    MATRIX_TAPS_BYTES = 128;
    /// Signed bytes in one of Pillow's weights.
    PILLOW_DIGITS = 3;
    /// And in one of OpenCV's.
    OPENCV_DIGITS = 2;

    /// Threads in a block of `WeighTaps`.
    WEIGH_THREADS = 256;
    /// The resizes whose tables one launch of it fills.
    WEIGH_RESIZES = 64;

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

    /// What decides a resize's weights, beside its sizes.
    struct ResampleMethod {
        /// The filter.
        filter: Interpolation,
        /// Whether the taps are Pillow's. The kernels know one other library, OpenCV.
        follows_pillow: bool,
        /// Whether either axis has more outputs than sources.
        grows: bool,
        /// Whether the pass down the columns comes first.
        down_first: bool,
    }

    /// A resize without its images.
    struct Resampling {
        /// Along rows, and along columns.
        axes: [ResampleAxis; 2],
        /// The rest.
        method: ResampleMethod,
    }

    /// What the resizes of one launch share.
    struct ResampleWork {
        /// The tiles of each image that is written.
        grid: TileGrid,
        /// That image's width and height.
        size: [i32; 2],
        /// A tile's.
        tile: [i32; 2],
        /// Along rows, and along columns, unless the loop is `LOOP_DIRECT`.
        tables: [TapTables; 2],
    }

    /// One launch of `WeighTaps`.
    struct WeighParams {
        /// Along rows, and along columns. Each resize has a table in both.
        tables: [TapTables; 2],
        /// The width and height of the image that is written.
        size: [i32; 2],
        /// Whether the entries are matrices in fixed point, and not floats.
        as_matrices: bool,
        /// The grid says how many count.
        resizes: [Resampling; WEIGH_RESIZES as usize],
    }

    /// One launch of `ResizeAs`.
    struct ResizeAsParams {
        /// The source.
        src: DevicePlane,
        /// The output.
        dst: DevicePlane,
        /// Scalars in a pixel, of which the kernel may write fewer.
        channels: u32,
        /// The tiles and the taps.
        work: ResampleWork,
        /// The resize.
        how: Resampling,
    }
}
