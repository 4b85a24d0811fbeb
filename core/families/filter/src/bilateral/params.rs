//! What both back ends of a bilateral filter work from.

use oxpp_base::{shared_constants, shared_types};

/// Means of bytes that will be truncated are lifted by one over two to this power.
pub const LIFT_SHIFT: u32 = 10;

shared_constants! {
    /// The greatest radius at which the weights of bytes are integers, and each pair's is found once.
    PAIRED_RADIUS = 4;
    /// Such a weight's bits after the point. The sum of a window's products then fits 32 bits.
    PAIR_WEIGHT_BITS = 17;
    /// Its taps are divided by two to this power, so that the GPU can round their products as subnormal floats.
    PAIR_TAP_SHIFT = 64;
    /// Output pixels across a warp's strip.
    PAIRED_STRIP = 120;
    /// Blocks that a multiprocessor holds.
    PAIRED_BLOCKS = 4;
    /// The same at the least radius.
    LEAST_PAIRED_BLOCKS = 6;
}

shared_types! {
    /// A weight is 2 to the power of the sum of two squares, each times its falloff.
    struct BilateralTerms {
        /// Pixels from one sample to the next.
        step: u32,
        /// Of the difference from the output's own pixel.
        value_falloff: f32,
        /// Of the distance from it.
        distance_falloff: f32,
        /// Added to a mean of bytes, so that truncation does not take a flat image to the level below.
        lift: f32,
        /// See `rounding`.
        rounder: f32,
    }

    /// Where weights are integers.
    struct PairTerms {
        /// As in `BilateralTerms`.
        value_falloff: f32,
        /// One over two to this power is added to a mean, which is then truncated.
        lift_shift: u32,
        /// The weight of an equal value, by the rows and then the columns between the two pixels.
        taps: [f32; (PAIRED_RADIUS as usize + 1) * (PAIRED_RADIUS as usize + 1)],
    }
}
