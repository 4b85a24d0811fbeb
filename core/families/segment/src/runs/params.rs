//! What the kernels that join runs work from.

use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::TileGrid;

shared_constants! {
    /// Columns in a tile whose runs one block joins.
    RUN_TILE_WIDTH = 128;
    /// Its rows.
    RUN_TILE_HEIGHT = 64;
    /// Threads in that block: one for each 32 pixels.
    RUN_THREADS = RUN_TILE_WIDTH / 32 * RUN_TILE_HEIGHT;
    /// Threads that join a tile to its neighbours.
    EDGE_THREADS = RUN_TILE_WIDTH + RUN_TILE_HEIGHT;
}

shared_types! {
    /// The working memory of a launch's images.
    struct RunMemory {
        /// Where the runs start, for each word of each row.
        words: *mut u8,
        /// The set of each run of each tile.
        codes: *mut u8,
        /// The union-find of the tiles' slots.
        parents: *mut u8,
        /// The tiles.
        grid: TileGrid,
        /// A tile's columns, or an image's if those are fewer.
        tile_width: u32,
        /// The same of rows.
        tile_height: u32,
        /// Words in a row.
        words_across: u32,
        /// Rows in an image.
        height: u32,
    }
}
