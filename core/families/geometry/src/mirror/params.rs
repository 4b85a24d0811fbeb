//! What both back ends of a mirror are told.

use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::{PairList, TileGrid};

shared_constants! {
    /// Threads in a block of the mirror loop.
    MIRROR_THREADS = 128;
    /// Bytes that a thread takes: whole pixels of any kind, and an odd number of vectors, which spreads over all banks.
    MIRROR_BYTES = 48;
}

shared_types! {
    /// What a mirror reverses.
    struct Reversal {
        /// Whether each row is reversed.
        columns: bool,
        /// Whether the order of the rows is.
        rows: bool,
        /// Whether each destination is its own source.
        in_place: bool,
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
        /// What is reversed.
        reversal: Reversal,
    }
}
