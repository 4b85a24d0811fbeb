//! Parameters of the filters kernels.

use super::{Divisor, Plane};
use oxpp_base::{shared_constants, shared_types};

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

    /// Threads in a block of the two-pass loop.
    TWO_PASS_THREADS = 192;
    /// Neighbouring outputs of the two-pass loop that share the middle of their windows.
    TWO_PASS_RUN = 16;
    /// Bytes of column results in each of a tile's 32 rows, where a result has one or two bytes.
    TWO_PASS_NARROW_BYTES = 1400;
    /// The same for each of 16 rows of wider results.
    TWO_PASS_WIDE_BYTES = 2936;

    /// The most taps on an axis of a short separable filter.
    SHORT_SEPARABLE_TAPS = 17;
    /// The most scalars of such a filter's tile that have no outputs.
    SHORT_SEPARABLE_HALO = 48;
    /// Its sums are rounded.
    SHORT_ROUNDED = 0;
    /// Its sums are truncated.
    SHORT_TRUNCATED = 1;
    /// Its sums are whole numbers, which are divided and truncated.
    SHORT_MEAN = 2;

    /// A kernel runs whatever its mask holds.
    GATE_OPEN = 0;
    /// A kernel runs only if no entry of its mask is zero.
    GATE_FULL_MASK = 1;
    /// A kernel runs only if some entry of its mask is zero.
    GATE_SPARSE_MASK = 2;

    /// Source rows in a tile of the 8-bit histogram median.
    HISTOGRAM_MEDIAN_ROWS = 68;
    /// Source pixels along each side of a tile that a median sorts.
    RANKED_MEDIAN_SIDE = 64;

    /// Gradients across a tile.
    GRADIENT_WIDTH = 64;
    /// Rows of gradients in a tile.
    GRADIENT_ROWS = 32;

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

    /// Output pixels along each side of a pyramid's tile.
    PYRAMID_SIDE = 32;
    /// The most taps of a pyramid's filter.
    PYRAMID_TAPS = 127;
    /// The most of the kernel whose weights take little shared memory.
    PYRAMID_FEW_TAPS = 15;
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
        /// Nonzero if the last tap weighs the first pixel.
        reversed: u32,
        /// The bits of taps from the host. A call without taps has `f32` ones.
        values: [u32; WINDOW_INLINE_TAPS as usize],
    }

    /// The settings of a window's arithmetic. Each operation says which it reads.
    struct WindowSettings {
        /// Toggled in each word of the source and of the output, so that signed values compare as
        /// unsigned ones and a minimum becomes a maximum.
        flip: u32,
        /// Added to an integer sum before it is divided. In a signed result, it is added to the sum's magnitude.
        bias: i32,
        /// The magnitude of an integer sum's divisor.
        divisor: Divisor,
        /// The reciprocal of that divisor, with its sign, for sums beyond 31 bits.
        reciprocal: f64,
        /// The least `f32` that is not below the reciprocal's magnitude.
        reciprocal_above: f32,
        /// Multiplies a float sum.
        scale: f64,
        /// More numbers.
        values: [f32; 4],
        /// A choice among an operation's forms.
        mode: u32,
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
        /// Nonzero if the fourth channel keeps its value.
        keep_alpha: u32,
        /// A `BORDER_` constant.
        border: u32,
        /// A `GATE_` constant.
        gate: u32,
        /// The bits of each channel outside the image, for `BORDER_CONSTANT`.
        border_bits: [u64; 4],
        /// Tiles across the output.
        tiles_across: Divisor,
        /// The operation's settings.
        settings: WindowSettings,
        /// The window's taps. A separable filter has its row taps and then its column taps.
        taps: [WindowTaps; 2],
        /// A gradient's X, Y, magnitude and angle. One that is not wanted has a null address.
        /// For Canny, the marks and the parents of a `HysteresisParams`, with `slots` as the latter's scalars.
        vectors: [DevicePlane; 4],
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
