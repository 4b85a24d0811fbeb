//! What the kernels of labelling work from.

use oxpp_base::shared_types;

use crate::image_list::ImageSet;
use crate::runs::RunMemory;

shared_types! {
    /// The parameters of each launch of labelling.
    struct LabelParams {
        /// The sources.
        src: ImageSet,
        /// The labels, which give the sizes.
        dst: ImageSet,
        /// The working memory.
        memory: RunMemory,
        /// For each node, the index of its set's first pixel.
        first_pixels: *mut u8,
        /// Of a mask, the nonzero pixels of each word.
        members: *mut u8,
        /// Bytes in a pixel of a source.
        element_bytes: u32,
        /// Whether pixels that share a corner are neighbours.
        diagonal: bool,
    }
}
