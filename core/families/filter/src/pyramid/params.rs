//! What both back ends of a pyramid work from.

use oxpp_base::cuda::Divisor;
use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// Output pixels along each side of a pyramid's tile.
    PYRAMID_SIDE = 32;
    /// The most taps of a pyramid's filter.
    PYRAMID_TAPS = 127;
    /// The most of the kernel whose weights take little shared memory.
    PYRAMID_FEW_TAPS = 15;

    /// The most terms of an output along one axis, in a tile whose source is in shared memory.
    PYRAMID_TILE_TERMS = 12;
    /// The most output rows of such a tile.
    PYRAMID_TILE_ROWS = 64;
    /// The most scalars across its source.
    PYRAMID_SOURCE_WIDTH = 304;
    /// The most rows of its source: a multiple of four.
    PYRAMID_LINES = 20;
    /// The same for bytes.
    PYRAMID_BYTE_LINES = 36;
}

shared_types! {
    /// One step of a pyramid. An axis's `centre` is half the taps.
    struct PyramidTerms {
        /// As in the settings.
        rate: f32,
        /// As in the settings.
        enlarges: bool,
        /// Multiplies each sum.
        scale: f32,
        /// See `rounding`.
        rounder: f32,
    }

    /// The same for tiles whose source is in shared memory.
    struct PyramidTiling {
        /// The step.
        step: PyramidTerms,
        /// Outputs after which their weights repeat, or more than a tile has.
        period: Divisor,
        /// Source pixels in that period.
        advance: i32,
        /// The most terms of an output along one axis.
        most_terms: i32,
    }
}
