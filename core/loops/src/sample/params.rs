//! Parameters of the geometry kernels.

use super::Divisor;
use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// The nearest pixel.
    SAMPLE_NEAREST = 0;
    /// Two taps.
    SAMPLE_LINEAR = 1;
    /// The cubic polynomial through four taps.
    SAMPLE_CUBIC = 2;
    /// Mitchell and Netravali's cubic with B = 1 and C = 0.
    SAMPLE_BSPLINE = 3;
    /// The same with B = 0 and C = 0.5.
    SAMPLE_CATMULL_ROM = 4;
    /// The same with B = 0.5 and C = 0.3.
    SAMPLE_B05C03 = 5;
    /// Six taps of the three-lobed Lanczos window.
    SAMPLE_LANCZOS = 6;
    /// The mean over an output pixel's footprint.
    SAMPLE_AREA = 7;
    /// The Lanczos window, stretched to an output pixel's footprint.
    SAMPLE_WIDE_LANCZOS = 8;
    /// For a kernel that takes the filter from its parameters.
    SAMPLE_ANY = 9;
    /// Entries of the Lanczos table for each pixel of distance.
    LANCZOS_STEPS = 100;

    /// Threads in a block of the resize loop.
    RESIZE_THREADS = 256;
    /// Blocks of it that a multiprocessor holds.
    RESIZE_BLOCKS = 4;
    /// Output rows in one of its tiles.
    RESIZE_ROWS = 16;
    /// Bytes of column sums in a tile's row.
    RESIZE_PITCH = 2048;
    /// The most output pixels across a tile.
    RESIZE_COLUMNS = 640;
    /// The most weights that those pixels may have together.
    RESIZE_WEIGHTS = 1536;
    /// Outputs that are more than this many windows apart do not share column sums.
    RESIZE_SPARSE = 6;

    /// Threads in a block of the warp loop.
    WARP_THREADS = 128;
    /// Pixels that each thread has in flight, in one column of a tile.
    WARP_RUN = 4;

    /// Positions are an affine function of the output pixel.
    POSITIONS_AFFINE = 0;
    /// Positions are a projective function of it.
    POSITIONS_PERSPECTIVE = 1;
    /// Positions are in two images of `f32`.
    POSITIONS_MAPS = 2;
    /// Positions are in two images of `f64`.
    POSITIONS_WIDE_MAPS = 3;
    /// Each pair of a list has its own affine matrix.
    POSITIONS_LISTED_AFFINE = 4;
    /// Each pair of a list has its own projective matrix.
    POSITIONS_LISTED_PERSPECTIVE = 5;

    /// Threads in a block that inverts a list's matrices.
    INVERT_THREADS = 64;
}

shared_types! {
    /// A source and its destination, as NPP's batch structs begin.
    struct ImagePair {
        /// The source's first row.
        src: *mut u8,
        /// Bytes between its rows.
        src_step: i32,
        /// The destination's first row.
        dst: *mut u8,
        /// Bytes between its rows.
        dst_step: i32,
    }

    /// One of NPP's warp batch structs. An affine one ends after two rows of `backward`.
    struct WarpEntry {
        /// The images.
        pair: ImagePair,
        /// The matrix of `f64` from source to destination.
        forward: *mut u8,
        /// Its inverse.
        backward: [f64; 9],
    }

    /// A rectangle of pixels.
    struct Region {
        /// Its left column.
        x: i32,
        /// Its top row.
        y: i32,
        /// Its columns.
        width: i32,
        /// Its rows.
        height: i32,
    }

    /// The pairs of images that one launch works on, and the part of each that it may touch.
    struct PairList {
        /// Structs that begin with an `ImagePair`, or null.
        list: *mut u8,
        /// Bytes between those structs.
        stride: u32,
        /// Scalars in a pixel.
        channels: u32,
        /// Whether the last of them is left as it is.
        keeps_alpha: u32,
        /// The pairs, if there is no list.
        direct: [ImagePair; 4],
        /// The part of each source.
        src: Region,
        /// The part of each destination.
        dst: Region,
    }

    /// How a launch's blocks are shared among pairs and tiles.
    struct TileGrid {
        /// Tiles in one pair.
        per_pair: Divisor,
        /// Tiles in a row of them.
        across: Divisor,
    }

    /// Where a resize samples along one axis: output `i` at `(first + i) * scale + offset`.
    struct ResizeAxis {
        /// A `SAMPLE_` constant.
        filter: u32,
        /// The most taps of one output.
        taps: i32,
        /// The number of the first output.
        first: i32,
        /// Source pixels for each output pixel.
        scale: f32,
        /// The position of output 0.
        offset: f32,
    }

    /// `NppiImageDescriptor`.
    struct ListedImage {
        /// The first row.
        data: *mut u8,
        /// Bytes between rows.
        step: i32,
        /// Columns.
        width: i32,
        /// Rows.
        height: i32,
    }

    /// The parameters of the resize loop.
    struct ResizeParams {
        /// The images. With `regions`, only the pixel format and `dst`'s size count.
        pairs: PairList,
        /// The blocks.
        grid: TileGrid,
        /// Output pixels across a tile.
        tile_width: i32,
        /// Along rows, then along columns. With `regions`, only the filter counts.
        axes: [ResizeAxis; 2],
        /// Null, or a source and a destination `Region` for each pair.
        regions: *mut u8,
        /// With `regions`, a `ListedImage` for each source.
        sources: *mut u8,
        /// And one for each destination.
        destinations: *mut u8,
    }

    /// The source position of each output pixel, and the positions that are sampled.
    struct Positions {
        /// A `POSITIONS_` constant.
        kind: u32,
        /// Whether `edges` count.
        has_edges: u32,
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

    /// The parameters of the warp loop.
    struct WarpParams {
        /// The images.
        pairs: PairList,
        /// The blocks.
        grid: TileGrid,
        /// A tile is 2 to this many pixels across.
        width_shift: u32,
        /// Rows that its threads cover at once.
        row_stride: i32,
        /// Pixels that each thread takes: a multiple of `WARP_RUN`.
        pixels: i32,
        /// Pixels by which tiles start before the destination, to align their stores.
        skew: i32,
        /// A `SAMPLE_` constant of at most six taps.
        filter: u32,
        /// Where to sample.
        positions: Positions,
        /// The least position that is sampled as it is, and has a pixel to spare before its linear taps.
        inner_low: [f32; 2],
        /// The greatest, which has two to spare after them and is under 2^22.
        inner_high: [f32; 2],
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

    /// The parameters of the mirror loop.
    struct MirrorParams {
        /// The images.
        pairs: PairList,
        /// As for blocks, but of warps. A tile is a segment of a row.
        grid: TileGrid,
        /// Warps that have work.
        warps: u32,
        /// Pixels by which segments start before the row, to align their stores.
        skew: i32,
        /// Whether each row is reversed.
        reverses_columns: u32,
        /// Whether the order of the rows is.
        reverses_rows: u32,
        /// Whether each destination is its own source.
        in_place: u32,
    }
}
