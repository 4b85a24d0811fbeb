//! What the reduction's kernels take.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// Threads in a block of a walk. As a multiple of three, it keeps each thread on the same channels.
    WALK_THREADS = 768;
    /// Bytes of a row that a thread loads at once.
    WALK_CHUNK_BYTES = 16;
    /// The most chunks that a reduction's thread takes. Its 32-bit sums then cannot overflow.
    REDUCE_CHUNKS = 2048;
    /// The most bytes in one block's total of one channel.
    REDUCE_TOTAL_BYTES = 64;
    /// Threads that merge the blocks' totals: a warp for each channel.
    MERGE_THREADS = 128;
}

shared_types! {
    /// How a grid's threads cover images in chunks.
    struct WalkParams {
        /// The images. Only the first need be set for one operand.
        sources: [DevicePlane; 2],
        /// One byte for each pixel, or null.
        mask: DevicePlane,
        /// Elements in a row.
        elements: u32,
        /// Elements in the last row. There may be fewer where a long signal has been cut into rows.
        last_elements: u32,
        /// Rows.
        height: u32,
        /// Interleaved channels.
        channels: Divisor,
        /// Chunks in a row. With three channels it is a multiple of three.
        chunks: Divisor,
        /// How far right a thread's next chunk is.
        advance_x: u32,
        /// How far down.
        advance_y: u32,
    }

    /// What a reduction's blocks leave, for its report to merge.
    struct BlockTotals {
        /// Each block's total, channel after channel.
        data: *mut u8,
        /// Blocks.
        blocks: u32,
        /// Channels that have results.
        channels: u32,
    }

    /// A reduction.
    struct ReduceParams {
        /// The images.
        walk: WalkParams,
        /// Where its totals go. The only block of a grid leaves none, and writes the results itself.
        totals: BlockTotals,
        /// The first channel that has a result.
        first_channel: u32,
    }
}
