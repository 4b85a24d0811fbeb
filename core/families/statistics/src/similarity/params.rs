//! What the kernels of `similarity.cuh` take.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{shared_constants, shared_types};

use super::scales::{SSIM_LOWPASS_TAPS, SSIM_SCALES, SSIM_TAPS, SimilarityMethod};

shared_constants! {
    /// Threads in a block that scores or shrinks.
    SSIM_THREADS = 256;
    /// Pixels across a tile of scores. With its halo it is two warps wide.
    SSIM_TILE_WIDTH = 54;
    /// Its rows.
    SSIM_TILE_HEIGHT = 16;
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
    /// Two images at one scale.
    struct SsimImages {
        /// Their interleaved channels.
        planes: [DevicePlane; 2],
        /// Pixels in a row.
        width: i32,
        /// Rows.
        height: i32,
        /// Channels.
        channels: i32,
    }

    /// Making the next scale.
    struct SsimShrinkParams {
        /// This scale.
        src: SsimImages,
        /// The next, in `f32`.
        dst: SsimImages,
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
    }

    /// Scoring one scale.
    struct SsimScoreParams {
        /// The images.
        images: SsimImages,
        /// Each block's three sums. Block `i` takes channel `i % channels`.
        sums: *mut u8,
        /// The window's taps.
        window: [f64; SSIM_TAPS as usize],
        /// The scale's exponent.
        weight: f32,
        /// Whether luminance counts.
        is_last: bool,
        /// Tiles in a row.
        tiles_across: Divisor,
        /// Tiles.
        tiles: u32,
    }

    /// One scale's sums.
    struct SsimScale {
        /// Each block's.
        sums: *mut u8,
        /// Scores in each channel.
        count: f64,
        /// The exponent.
        weight: f64,
        /// Blocks for each channel.
        blocks: u32,
    }

    /// Combining the scales.
    struct SsimReportParams {
        /// Each scale.
        scales: [SsimScale; SSIM_SCALES as usize],
        /// An `f32` for each leading channel.
        output: *mut u8,
        /// Channels.
        channels: u32,
        /// Those that have results.
        results: u32,
        /// The measure.
        method: SimilarityMethod,
    }
}
