//! What the kernels of `similarity.cuh` take.

use oxpp_base::cuda::Divisor;
use oxpp_base::{shared_constants, shared_types};

use super::scales::{SSIM_LOWPASS_TAPS, SSIM_SCALES, SSIM_TAPS, SimilarityMethod};
use crate::pairs::DevicePairs;

shared_constants! {
    /// Threads in a block that scores or shrinks.
    SSIM_THREADS = 256;
    /// Pixels across a tile of scores. With its halo it is two warps wide.
    SSIM_TILE_WIDTH = 54;
    /// Its rows.
    SSIM_TILE_HEIGHT = 16;
    /// The most blocks that score one channel of one pair.
    SSIM_MOST_BLOCKS = 1024;
    /// Scalars of a row that a block shrinks.
    SSIM_SPAN = 4096;

    /// SSIM, as a template argument.
    SSIM_SINGLE = 0;
    /// Wang's multi-scale SSIM.
    SSIM_WANG = 1;
    /// MS-SSIM*, which has no stabilising constants.
    SSIM_STAR = 2;
}

shared_types! {
    /// The pairs, and how their scales come about.
    struct SsimBatch {
        /// The pairs.
        pairs: DevicePairs,
        /// Scales.
        levels: i32,
        /// What the first shrinks by, which may be 1. The others halve.
        first_factor: i32,
        /// The least width and height.
        shortest_side: i32,
        /// Pixels in each direction whose windows are not scored.
        lost: i32,
    }

    /// Making one scale.
    struct SsimShrinkParams {
        /// The pairs.
        batch: SsimBatch,
        /// The scale.
        level: i32,
        /// The filter's taps, unless it is a box.
        lowpass: [f32; SSIM_LOWPASS_TAPS as usize],
        /// Whether it is a box.
        is_box: bool,
        /// Taps.
        taps: i32,
        /// Source pixels from one output to the next.
        factor: i32,
        /// What a weighted sum is divided by.
        divisor: f32,
        /// Output pixels that a block makes.
        run: i32,
        /// Blocks in a row.
        blocks_across: Divisor,
        /// Rows of the largest pair's scale.
        rows: Divisor,
    }

    /// Scoring one scale.
    struct SsimScoreParams {
        /// The pairs.
        batch: SsimBatch,
        /// The scale.
        level: i32,
        /// Blocks for each pair. Its block `i` takes channel `i % channels`.
        blocks: Divisor,
        /// The window's taps.
        window: [f32; SSIM_TAPS as usize],
        /// The scale's exponent.
        weight: f32,
        /// Whether luminance counts.
        is_last: bool,
    }

    /// Combining the scales.
    struct SsimReportParams {
        /// The pairs.
        batch: SsimBatch,
        /// Each scale's exponent.
        weights: [f64; SSIM_SCALES as usize],
        /// An `f32` for each result of each pair.
        output: *mut u8,
        /// The measure.
        method: SimilarityMethod,
    }
}
