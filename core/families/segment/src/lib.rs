//! Operations that find regions, their outlines, distances and lines.

oxpp_base::kernel_catalog!();

mod bands;
mod compress_labels;
mod connectivity;
mod contours;
mod directions;
mod distance;
mod flood_fill;
mod hog;
mod hough;
mod image_list;
mod label;
#[doc(hidden)]
pub mod lists;
#[cfg(test)]
mod patterns;
mod regions;
mod runs;
mod union_find;
mod watershed;

pub use self::compress_labels::{
    CompressLabelsSettings, ListedBuffer, compress_labels, compress_labels_any, compress_labels_list,
    compress_labels_scratch_bytes,
};
pub use self::connectivity::Connectivity;
pub use self::contours::{
    Contour, ContourPoint, ContourRegions, Contours, FindContours, FindContoursSettings, find_contours,
    find_contours_any,
};
#[doc(hidden)]
pub use self::directions::{DirectionImage, Directions};
pub use self::directions::{InterpolateOutlines, interpolate_outlines, interpolate_outlines_any};
pub use self::distance::{
    AnyDistanceOutputs, Coverage, Distance, DistanceOutputs, DistanceSettings, HasSites, SignedDistanceSettings,
    distance_scratch_bytes, distance_transform, distance_transform_any, signed_distance_transform,
    signed_distance_transform_any,
};
pub use self::flood_fill::{
    FillTest, FilledRegion, FloodFill, FloodFillSettings, flood_fill, flood_fill_any, flood_fill_scratch_bytes,
};
pub use self::hog::{HasHog, HogOrder, HogSettings, hog, hog_any};
pub use self::hough::{
    HoughCirclesSettings, HoughConvention, HoughSegmentsSettings, HoughSettings, hough_circles, hough_circles_any,
    hough_lines, hough_lines_any, hough_lines_with_votes, hough_lines_with_votes_any, hough_scratch_bytes,
    hough_segments, hough_segments_any,
};
pub use self::image_list::{ImageList, ListedImage};
pub use self::label::{
    Label, LabelSettings, label, label_any, label_list, label_mask, label_mask_any, label_scratch_bytes,
};
pub use self::regions::{RegionInfo, region_info, region_info_any};
pub use self::watershed::{
    Watershed, WatershedBoundaries, WatershedSettings, watershed, watershed_any, watershed_scratch_bytes,
};
