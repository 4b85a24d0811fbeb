//! What the kernels of an octave are told.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::TileGrid;

shared_constants! {
    /// Threads in a block.
    OCTAVE_THREADS = 128;
    /// Rows of the smaller image in a tile.
    OCTAVE_ROWS = 4;
    /// Output scalars across a tile that halves: whole pixels of any kind, whose source has four for each thread.
    HALVED_SCALARS = 240;
}

shared_types! {
    /// The parameters of the kernels that halve and double.
    struct OctaveParams {
        /// The source.
        src: DevicePlane,
        /// The output.
        dst: DevicePlane,
        /// The source's columns and rows.
        sides: [i32; 2],
        /// Scalars in a pixel.
        channels: Divisor,
        /// The blocks.
        grid: TileGrid,
    }
}
