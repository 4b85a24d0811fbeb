//! What a correlation's kernels are given.

use oxpp_base::cuda::Divisor;
use oxpp_base::{ElementType, shared_constants, shared_types};

shared_constants! {
    /// Threads in a block of the transforms, and of the kernels that take their sums.
    FFT_THREADS = 256;
    /// Complex points that such a block transforms, and so the longest line.
    FFT_POINTS = 2048;
    /// Threads in the block that sums the taps.
    SUMMARY_THREADS = 1024;
}

shared_types! {
    /// One channel of a window's taps, in order of rising source position.
    struct TapPlane {
        /// The first.
        data: *mut u8,
        /// Bytes from one row to the next.
        step: i32,
        /// Bytes from one column to the next.
        stride: i32,
        /// Their type.
        element: ElementType,
    }

    /// What a correlation finds out about its taps.
    struct TapSummary {
        /// What is taken from each: their mean, or zero. The other fields are of what is left.
        pivot: f64,
        /// Their sum.
        sum: f64,
        /// That of their squares.
        squares: f64,
        /// That of their magnitudes.
        magnitude: f64,
    }

    /// The correlation of one channel of one region of the output.
    struct FftTerms {
        /// That channel's taps.
        taps: TapPlane,
        /// Whether they are taken less their mean.
        centres: bool,
        /// The source's channel.
        channel: i32,
        /// A grid's width and height are 2 to these.
        bits: [i32; 2],
        /// The width and height of a tile of outputs. A grid has two, one above the other.
        tile: [Divisor; 2],
        /// Grids across the region.
        across: Divisor,
        /// Grids in the region.
        grid_count: u32,
        /// The first column and row of the taps that this turn takes.
        part: [i32; 2],
        /// Their width and height.
        part_size: [i32; 2],
        /// A `TapSummary`.
        summary: *mut u8,
        /// A `Reach` for each grid.
        reaches: *mut u8,
        /// The grid by which each of the others is multiplied.
        spectrum: *mut u8,
        /// The grids of complex `f64`.
        grids: *mut u8,
        /// An `f64` for each output, in tight rows.
        sums: *mut u8,
    }
}
