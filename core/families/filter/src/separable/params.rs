//! What a separable filter works from.

use oxpp_base::cuda::Divisor;
use oxpp_base::{ElementType, shared_constants, shared_types};
use oxpp_loops::window::{TURNED_ROWS, TURNED_WIDTH};

use crate::division::Quotient;

shared_constants! {
    /// Threads in a block of the separable loop. Each owns one column of the tile.
    SEPARABLE_THREADS = 256;
    /// Rows in its tile, and the pixels of a row that one thread sums.
    SEPARABLE_RUN = 16;
    /// The most runs of rows in one block.
    SEPARABLE_TALLEST = 16;
    /// Blocks that a multiprocessor holds.
    SEPARABLE_BLOCKS = 2;
    /// A thread's results along a line, in the turning loop.
    TURNED_SEPARABLE_RUN = 8;
    /// Threads in a block there.
    TURNED_SEPARABLE_THREADS = TURNED_WIDTH / 4 * TURNED_ROWS / TURNED_SEPARABLE_RUN;
    /// In a kernel's axes: it filters along rows.
    AXIS_X = 1;
    /// It filters along columns.
    AXIS_Y = 2;
}

shared_types! {
    /// How sums become results.
    struct SeparableTerms {
        /// For integer taps.
        quotient: Quotient,
        /// The results' type. That of the first of two passes is `F32`.
        output: ElementType,
        /// For integer results of float taps.
        truncates: bool,
    }

    /// One launch of the separable loop. A block has a band of rows of a strip of columns.
    struct SeparableLaunch {
        /// As on the CPU.
        terms: SeparableTerms,
        /// How many taps a row has, or 0 if rows are not filtered.
        row_taps: i32,
        /// The same for columns.
        column_taps: i32,
        /// `2^16 / channels`, rounded up.
        channels_reciprocal: u32,
        /// Leading channels that are written.
        written_channels: i32,
        /// Output pixels across a block's strip.
        strip_width: i32,
        /// Strips across the output.
        strips: Divisor,
        /// Pixels by which the first strip starts early, so that stores are aligned.
        lead: i32,
        /// Runs of rows in a block's band.
        band_runs: i32,
        /// Bands, from the top, that have one run more.
        taller_bands: i32,
        /// Row taps that one filling of the tile serves: whole quads, with the padding.
        taps_per_fill: i32,
    }
}
