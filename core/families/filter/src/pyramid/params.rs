//! What both back ends of a pyramid work from.

use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// Output pixels along each side of a pyramid's tile.
    PYRAMID_SIDE = 32;
    /// The most taps of a pyramid's filter.
    PYRAMID_TAPS = 127;
    /// The most of the kernel whose weights take little shared memory.
    PYRAMID_FEW_TAPS = 15;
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
}
