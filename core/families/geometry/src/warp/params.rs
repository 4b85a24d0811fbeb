//! The parameters of the warp kernels.

use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::{ImagePair, Interpolation, PairList, TileGrid};

shared_constants! {
    /// Threads in a block of the warp loop.
    WARP_THREADS = 128;
    /// Pixels in one column of a tile that a thread takes together.
    WARP_RUN = 4;
    /// The same for the kernels that take every filter.
    WARP_SINGLE = 1;
    /// Threads in a block that inverts a list's matrices.
    INVERT_THREADS = 64;
    /// Rows that a thread fills of a warp's maps.
    MAP_ROWS = 8;
    /// Where a source has a border, no side and no position is greater than this.
    BORDER_REACH = 536870912;
}

shared_types! {
    /// What gives the positions. Those up to `Maps` are worked out in `f32`.
    enum PositionKind {
        /// An affine function of the output pixel.
        Affine,
        /// A projective function of it.
        Perspective,
        /// Two images of `f32`.
        Maps,
        /// Two images of `f64`.
        WideMaps,
        /// An affine matrix for each pair of a list.
        ListedAffine,
        /// A projective matrix for each pair of a list.
        ListedPerspective,
    }

    /// One entry of a list of warps. An affine one ends after two rows of `backward`.
    struct WarpEntry {
        /// The images.
        pair: ImagePair,
        /// The matrix of `f64` from source to destination.
        forward: *mut u8,
        /// Its inverse.
        backward: [f64; 9],
    }

    /// The source position of each output pixel, and the positions that are sampled.
    struct Positions {
        /// What gives them.
        kind: PositionKind,
        /// Whether `edges` count.
        has_edges: bool,
        /// Whether each output's place is added to what the maps hold.
        is_relative: bool,
        /// Whether the nearest filter drops their fractions.
        truncates: bool,
        /// What is subtracted from an output pixel's place in its image before the matrix applies.
        origin: [f32; 2],
        /// From destination to source.
        matrix: [[f32; 3]; 3],
        /// The x map and the y map.
        maps: [*mut u8; 2],
        /// Bytes between their rows.
        map_steps: [i32; 2],
        /// The least position that is sampled.
        low: [f32; 2],
        /// The greatest.
        high: [f32; 2],
        /// Positions from `low` up to this are moved here.
        floor: [f32; 2],
        /// A position is sampled only if `a * x + b * y + c >= 0` for each of these.
        edges: [[f32; 3]; 4],
    }

    /// What stands around a warp's source.
    struct WarpBorder {
        /// Whether a tap outside the source is `constant`, and so is an output that is not sampled.
        is_constant: bool,
        /// Whether every position is sampled, or else the nearest within `BORDER_REACH`.
        is_endless: bool,
        /// Along each axis, the pixels after which the source repeats, or zero.
        periods: [i32; 2],
        /// Pixel `i` of a period is the lesser of `i` and this less `i`, both unsigned.
        turns: [u32; 2],
        /// The bytes of a pixel.
        constant: [u64; 4],
    }

    /// The parameters of the warp loop.
    struct WarpParams {
        /// The images.
        pairs: PairList,
        /// The blocks.
        grid: TileGrid,
        /// A warp of threads is 2 to this many across.
        width_shift: u32,
        /// Whether such a warp starts by prefetching what it will load. Only for positions from `matrix`.
        prefetches: bool,
        /// Rows that such a warp covers at once.
        row_stride: i32,
        /// Pixels that each thread takes: a multiple of its kernel's run.
        pixels: i32,
        /// Pixels by which tiles start before the destination, to align their stores.
        skew: i32,
        /// A filter of at most six taps.
        filter: Interpolation,
        /// Where to sample.
        positions: Positions,
        /// What stands around the source.
        border: WarpBorder,
        /// The least position that is sampled as it is, and has a pixel to spare before its linear taps. The GPU's
        /// launch replaces both bounds by those of its own loads.
        inner_low: [f32; 2],
        /// The greatest, which has two to spare after them and is under 2^22.
        inner_high: [f32; 2],
        /// Whether a two-parameter cubic gives way to the linear filter where it would reach past the source.
        linear_at_edges: bool,
    }

    /// A list whose matrices are to be inverted.
    struct InvertParams {
        /// Its `WarpEntry` structs.
        list: *mut u8,
        /// Bytes between them.
        stride: u32,
        /// How many there are.
        count: u32,
        /// Rows in each matrix: 2 or 3.
        rows: u32,
    }
}
