//! The window loop's kernels' parameters.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{Border, shared_constants, shared_types};

/// Output rows of a block on the CPU, and neighbouring windows that share their middle.
pub const RUN: usize = TWO_PASS_RUN as usize;

shared_constants! {
    /// Threads in a block of the kernels that load a tile of the source.
    TILE_THREADS = 128;
    /// Output scalars across a tile.
    TILE_WIDTH = 128;
    /// Output rows of a tile. Most 8-bit kernels have twice as many, and 64-bit ones half.
    TILE_ROWS = 32;
    /// Output rows of a tile of an image that would otherwise occupy few multiprocessors.
    LOW_TILE_ROWS = 8;
    /// Scalars to the right of a tile's outputs that its windows can reach. 64-bit kernels have half.
    TILE_HALO = 64;
    /// Rows of a window that one filling of a tile serves. It fixes the order of a float sum.
    WINDOW_BAND = 16;
    /// Taps of a window that fit in a kernel's parameters.
    WINDOW_INLINE_TAPS = 25;

    /// The most output scalars in a thread's chunk of the strip loop.
    STRIP_SCALARS = 8;
    /// The most output bytes in that chunk.
    STRIP_BYTES = 16;
    /// The most output rows of a thread of the strip loop. An 8-bit source has twice as many.
    STRIP_ROWS = 4;
    /// Blocks of it that a multiprocessor holds.
    STRIP_BLOCKS = 6;

    /// Source scalars across a tile of the turning loop.
    TURNED_WIDTH = 256;
    /// Its output rows.
    TURNED_ROWS = 32;
    /// Scalars to the right of an output that its windows can reach.
    TURNED_REACH = 128;
    /// The most rows of its windows.
    TURNED_TALLEST = 41;

    /// Threads in a block of the two-pass loop.
    TWO_PASS_THREADS = 192;
    /// Neighbouring outputs of the two-pass loop that share the middle of their windows.
    TWO_PASS_RUN = 16;
    /// Bytes of column results in each of a tile's 32 rows, where a result has one or two bytes.
    TWO_PASS_NARROW_BYTES = 1400;
    /// The same for each of 16 rows of wider results.
    TWO_PASS_WIDE_BYTES = 2936;
}

shared_types! {
    /// One direction of a window filter, in pixels.
    struct WindowAxis {
        /// The source coordinate of the first output's first term.
        start: i32,
        /// That of the last output's last term.
        last: i32,
        /// The source's extent. Coordinates outside it follow the border rule.
        size: i32,
        /// The output's extent.
        outputs: i32,
        /// The window's extent.
        window: i32,
        /// The place in the window of the output's own pixel.
        centre: i32,
        /// How much of the window one filling of a tile serves. For the strip loop, the lanes without outputs.
        part: i32,
        /// Outputs along a tile. Where a kernel's tiles ignore pixels, this and `lead` count scalars.
        tile: i32,
        /// Outputs by which the first tile starts early.
        lead: i32,
    }

    /// A window's weights or mask, in rows.
    struct WindowTaps {
        /// Their address, which is null if they are in `values`.
        table: *mut u8,
        /// Whether the last tap weighs the first pixel.
        reversed: bool,
        /// The bits of taps from the host. A call without taps has `f32` ones.
        values: [u32; WINDOW_INLINE_TAPS as usize],
    }

    /// One launch of a window filter.
    struct WindowParams {
        /// The whole source image.
        src: DevicePlane,
        /// The output.
        dst: DevicePlane,
        /// Along rows.
        x: WindowAxis,
        /// Along columns.
        y: WindowAxis,
        /// Scalars in a source pixel.
        channels: Divisor,
        /// Whether the fourth channel keeps its value.
        keep_alpha: bool,
        /// What stands outside the source.
        border: Border,
        /// The bits of each channel outside the image, for a constant border.
        border_bits: [u64; 4],
        /// Tiles across the output.
        tiles_across: Divisor,
        /// The window's taps. A separable filter has its row taps and then its column taps.
        taps: [WindowTaps; 2],
    }
}
