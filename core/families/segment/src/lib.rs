//! Operations that find regions, their outlines, distances and lines.

oxpp_base::kernel_catalog!();

mod compress_labels;
mod connectivity;
mod flood_fill;
mod image_list;
mod label;
#[cfg(test)]
mod patterns;
mod runs;
mod union_find;

pub use self::compress_labels::{
    CompressLabelsSettings, ListedBuffer, compress_labels, compress_labels_any, compress_labels_list,
    compress_labels_scratch_bytes,
};
pub use self::connectivity::Connectivity;
pub use self::flood_fill::{
    FillTest, FilledRegion, FloodFill, FloodFillSettings, flood_fill, flood_fill_any, flood_fill_scratch_bytes,
};
pub use self::image_list::{ImageList, ListedImage};
pub use self::label::{Label, LabelSettings, label, label_any, label_list, label_scratch_bytes};
