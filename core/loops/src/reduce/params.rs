//! Parameters of the statistics kernels.

use super::{Divisor, Plane};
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
    REPORT_THREADS = 128;

    /// The largest magnitude.
    NORM_INF = 0;
    /// The sum of magnitudes.
    NORM_L1 = 1;
    /// The sum of squares.
    NORM_L2 = 2;
    /// A norm is taken of one image.
    NORM_OF_IMAGE = 0;
    /// A norm is taken of two images' difference.
    NORM_OF_DIFFERENCE = 1;
    /// Norms are taken of the difference and of the second image.
    NORM_OF_BOTH = 2;

    /// The first total as an `f64`.
    REPORT_TOTAL = 0;
    /// The same as an `i64`.
    REPORT_EXACT = 1;
    /// The same as an `i32`.
    REPORT_COUNT = 2;
    /// Its square root.
    REPORT_ROOT = 3;
    /// It over the count.
    REPORT_MEAN = 4;
    /// The same as an `f32`.
    REPORT_MSE = 5;
    /// That in decibels below the peak of 8 bits.
    REPORT_PSNR = 6;
    /// The first total over the second.
    REPORT_RATIO = 7;
    /// The ratio of their square roots.
    REPORT_ROOT_RATIO = 8;
    /// The totals are the upper and lower 32 bits of products.
    REPORT_HALVES = 9;
    /// The mean and the standard deviation.
    REPORT_SPREAD = 10;
    /// The universal quality index.
    REPORT_QUALITY = 11;
    /// The least and greatest values, and perhaps their places.
    REPORT_EXTREMES = 12;

    /// Counters that a histogram's block keeps in shared memory.
    HISTOGRAM_COUNTERS = 8192;
    /// Threads in a block that clears histograms.
    HISTOGRAM_CLEAR_THREADS = 256;

    /// The most threads in a block of the integral's kernels.
    INTEGRAL_THREADS = 1024;
    /// Columns that each of them takes.
    INTEGRAL_RUN = 4;
    /// Bands that the scan takes at a time.
    INTEGRAL_SCANNED = 160;
    /// The fewest source rows in a band, whose first rows must hold the sums above it.
    INTEGRAL_SHORTEST = 6;
    /// The most source rows in a band.
    INTEGRAL_TALLEST = 255;
    /// Threads in a block that takes windows' deviations.
    DEVIATION_THREADS = 256;

    /// Taps of the structural similarity's window.
    SSIM_TAPS = 11;
    /// Taps of the lowpass filter between the scales of MS-SSIM*.
    SSIM_LOWPASS_TAPS = 9;
    /// Threads in a block that scores or shrinks.
    SSIM_THREADS = 256;
    /// Pixels across a tile of scores. With its halo it is two warps wide.
    SSIM_TILE_WIDTH = 54;
    /// Its rows.
    SSIM_TILE_HEIGHT = 16;
    /// The most scales.
    SSIM_SCALES = 5;
    /// Scalars of a row that a block shrinks.
    SSIM_SPAN = 4096;
    /// SSIM.
    SSIM_SINGLE = 0;
    /// Wang's multi-scale SSIM.
    SSIM_WANG = 1;
    /// MS-SSIM*, which has no stabilising constants.
    SSIM_STAR = 2;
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

    /// A reduction, and the kernel that reports its results.
    struct ReduceParams {
        /// The images.
        walk: WalkParams,
        /// Each block's total, channel after channel.
        totals: *mut u8,
        /// The results, as the report orders them. Any may be null.
        outputs: [*mut u8; 6],
        /// Each channel's inclusive bounds, for counting.
        bounds: [[f32; 2]; 4],
        /// Pixels, or elements where channels are not told apart.
        count: u64,
        /// What a ratio is if only its divisor is zero.
        unbounded: f64,
        /// Blocks of the reduction.
        blocks: u32,
        /// The first channel that has a result.
        first_channel: u32,
        /// How many have.
        result_channels: u32,
        /// A `REPORT_` constant.
        report: u32,
    }

    /// One channel's bins.
    struct HistogramBins {
        /// The counts.
        counts: *mut u8,
        /// One more level than there are bins, or null for even bins.
        levels: *mut u8,
        /// `u64::MAX` over the width of the wider even bins, which come first, and over that of the rest.
        reciprocals: [u64; 2],
        /// Bins. An alpha channel has none.
        bins: u32,
        /// The lowest even level.
        lowest: i32,
        /// How far the highest is above it.
        span: u32,
        /// How many bins are wider.
        wider: u32,
        /// Their widths together.
        wider_span: u32,
        /// The channel's first counter in shared memory.
        first_counter: u32,
    }

    /// A histogram.
    struct HistogramParams {
        /// The image.
        walk: WalkParams,
        /// Each channel's bins.
        channels: [HistogramBins; 4],
        /// Counters that a block needs. With more than `HISTOGRAM_COUNTERS`, it keeps only some.
        counters: u32,
        /// Each is kept in 2 to this many copies, so that lanes seldom collide.
        copies_log2: u32,
    }

    /// An integral image.
    struct IntegralParams {
        /// Bytes.
        src: DevicePlane,
        /// One wider and one taller.
        dst: DevicePlane,
        /// What is added to each sum.
        start: f64,
        /// The source's rows.
        height: u32,
        /// Those in each band but the last.
        band_rows: u32,
        /// Bands.
        bands: u32,
        /// Whether pixels are squared.
        squared: u32,
        /// Whether the bands' columns are summed before the scan. If not, the bands are the shortest.
        summed: u32,
    }

    /// Windows' standard deviations.
    struct DeviationParams {
        /// The integral image, from the first window's corner.
        sums: DevicePlane,
        /// The same for squares.
        squares: DevicePlane,
        /// The results.
        dst: DevicePlane,
        /// What an integer result is multiplied by.
        factor: f64,
        /// Blocks in a row.
        blocks_across: Divisor,
        /// The window's width and height.
        window: [u32; 2],
    }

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
        is_box: u32,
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
        is_last: u32,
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
        /// `SSIM_SINGLE`, `SSIM_WANG` or `SSIM_STAR`.
        method: u32,
    }
}
