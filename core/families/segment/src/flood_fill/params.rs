//! What both back ends of a flood fill work from.

use oxpp_base::shared_types;

use crate::image_list::ListedImage;
use crate::runs::RunMemory;

shared_types! {
    /// What has been filled.
    struct FillTotals {
        /// How many pixels.
        pixels: u64,
        /// The least of their columns.
        left: u32,
        /// The least of their rows.
        top: u32,
        /// The greatest of their columns.
        right: u32,
        /// The greatest of their rows.
        bottom: u32,
        /// The seed's value before.
        seed: [u32; 3],
    }

    /// The terms of a flood fill, and the parameters of each of its launches.
    struct FillParams {
        /// The image.
        image: ListedImage,
        /// The GPU's working memory.
        memory: RunMemory,
        /// A `u32` for each of its words, with the pixels that pass the test.
        members: *mut u8,
        /// Its `FillTotals`.
        totals: *mut u8,
        /// The seed's column.
        seed_x: i32,
        /// Its row.
        seed_y: i32,
        /// As in the settings.
        low: [u32; 3],
        /// As in the settings.
        high: [u32; 3],
        /// As in the settings.
        value: [u32; 3],
        /// As in the settings.
        boundary_value: [u32; 3],
        /// Whether `low` and `high` are distances from the seed's value.
        is_relative: bool,
        /// As in the settings.
        has_boundary: bool,
        /// Whether pixels that share a corner are neighbours.
        diagonal: bool,
        /// Whether the totals are wanted.
        is_reported: bool,
    }
}
