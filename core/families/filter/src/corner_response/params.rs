//! What both back ends of a corner response work from.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{Border, shared_constants, shared_types};

use super::CornerMeasure;

shared_constants! {
    /// Threads in a block, each of whose warps takes a strip.
    CORNER_THREADS = 128;
    /// Rows of gradients in a strip.
    CORNER_ROWS = 20;
    /// The largest block that a strip sums for itself.
    CORNER_STRIP_BLOCK = 7;
    /// Output rows of a tile that sums other blocks.
    CORNER_TILE_ROWS = 4;
}

shared_types! {
    /// The arithmetic.
    struct CornerTerms {
        /// How far the operator reaches: from 1 to 3.
        radius: i32,
        /// Its weights across the gradient, from the middle outwards.
        smoothing: [f32; 4],
        /// Those along the gradient.
        slope: [f32; 4],
        /// The side of the block of gradients.
        block: i32,
        /// Multiplies the sums of their products.
        scale: f32,
        /// As in the settings.
        measure: CornerMeasure,
        /// As in the settings.
        k: f32,
        /// As in the settings.
        border: Border,
    }

    /// Either launch.
    struct CornerParams {
        /// The source.
        src: DevicePlane,
        /// A pair of floats for each pixel, or null if the strips sum their own blocks.
        gradients: DevicePlane,
        /// The output.
        dst: DevicePlane,
        /// The rows of each.
        height: i32,
        /// Strips or tiles across the image.
        across: Divisor,
        /// Outputs across a tile.
        tile_width: i32,
        /// The arithmetic.
        terms: CornerTerms,
    }
}
