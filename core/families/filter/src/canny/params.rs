//! What the kernels of Canny's detector work from.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{shared_constants, shared_types};

use crate::operator::{GRADIENT_ROWS, GRADIENT_WIDTH, GradientNorm, OperatorTerms};

shared_constants! {
    /// Threads for each of Canny's tiles, in an image that has too few to keep the GPU busy.
    CROWDED_TILE_THREADS = 512;
    /// Bytes in a word of marks, which is a pair of rows of a tile of Canny's.
    MARK_BYTES = 32;
    /// Its columns.
    MARK_PIXELS = GRADIENT_WIDTH - 2;
    /// Rows in that tile.
    MARK_ROWS = GRADIENT_ROWS - 2;
    /// Threads that join a tile's edges to its neighbours'.
    JOIN_THREADS = 96;
    /// Threads in a block that writes the edges that are kept.
    KEEP_THREADS = 256;
    /// Pixels that each of those writes.
    KEEP_PIXELS = 16;
    /// Threads for each tile of thin edges.
    THIN_THREADS = 256;
    /// The tangent of 22.5 degrees to 15 bits, times 2^16. It divides the directions of thin edges.
    THIN_TANGENT = 27146;
}

shared_types! {
    /// What marks the candidates.
    struct CannyTerms {
        /// The words of marks.
        marks: *mut u8,
        /// On the GPU, as in `HysteresisParams`.
        parents: *mut u8,
        /// As in `HysteresisParams`.
        slots: u32,
        /// The gradients' operator. The choice of a diagonal takes X to grow to the left.
        weights: OperatorTerms,
        /// As in the settings.
        norm: GradientNorm,
        /// The least magnitude of a candidate. It is above zero.
        low: i32,
        /// That of a strong one.
        high: i32,
    }

    /// What marks the candidates of thin edges.
    struct ThinCannyTerms {
        /// The words of marks.
        marks: *mut u8,
        /// On the GPU, as in `HysteresisParams`.
        parents: *mut u8,
        /// As in `HysteresisParams`.
        slots: u32,
        /// The gradients' operator, whose side may be 7.
        weights: OperatorTerms,
        /// As in the settings. Lengths are compared by their squares.
        norm: GradientNorm,
        /// What a candidate's magnitude exceeds. It is not negative.
        low: f32,
        /// What a strong one's does.
        high: f32,
        /// The output's width and height.
        size: [i32; 2],
        /// The pixels along each of its sides that are no candidates: 0 or 1.
        frame: i32,
    }

    /// The launch that marks them from gradients in memory.
    struct GivenGradientParams {
        /// The marks and the thresholds.
        terms: ThinCannyTerms,
        /// Those to the right, and those downwards.
        gradients: [DevicePlane; 2],
        /// Tiles in a row.
        tiles_across: Divisor,
        /// Whether the gradients are `i16`, and not `i32`.
        is_short: bool,
    }

    /// The launches that follow edges.
    struct HysteresisParams {
        /// The words of each pair of rows.
        marks: *mut u8,
        /// An unused `u32` for the strong node, and then `slots` for each word.
        parents: *mut u8,
        /// The output.
        dst: DevicePlane,
        /// Its rows.
        height: u32,
        /// The most runs of weak pixels in a word.
        slots: u32,
        /// Words in a row.
        words_across: Divisor,
        /// Threads that write a row.
        chunks_across: Divisor,
    }
}
