//! What the kernels that compress labels work from.

use oxpp_base::cuda::Divisor;
use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::TileGrid;

use crate::image_list::ImageSet;

shared_constants! {
    /// Words of 32 labels that one block counts.
    GROUP_WORDS = 512;
    /// Columns in a tile whose labels one block marks or ranks.
    CENSUS_TILE_WIDTH = 128;
    /// Its rows.
    CENSUS_TILE_HEIGHT = 32;
    /// Threads in that block.
    CENSUS_THREADS = 256;
}

shared_types! {
    /// Working memory for one image of a list. It has the layout of `NppiBufferDescriptor`.
    struct ListedBuffer {
        /// Its first byte.
        data: *mut u8,
        /// Its size.
        bytes: i32,
    }

    /// The parameters of each launch that compresses labels.
    struct CompressParams {
        /// The labels.
        images: ImageSet,
        /// The working memory of one image, or a `ListedBuffer` for each of a list.
        memory: *mut u8,
        /// Gets each image's highest label, unless it is null.
        results: *mut u8,
        /// The tiles.
        grid: TileGrid,
        /// The most groups of words in an image.
        groups: Divisor,
        /// One image's labels are below it. A listed image's are below its number of pixels.
        limit: u32,
        /// What is added to each result.
        added: u32,
    }
}
