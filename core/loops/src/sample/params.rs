//! What the kernels that move pixels share.

use oxpp_base::cuda::Divisor;
use oxpp_base::shared_types;

shared_types! {
    /// A source and its destination, as each entry of a list begins.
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

    /// A rectangle of pixels, which may start before its image.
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
        /// The leading ones that are written.
        written: u32,
        /// Whether the last of them is left as it is.
        keeps_alpha: bool,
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
}
