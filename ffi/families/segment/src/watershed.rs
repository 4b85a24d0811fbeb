//! The arguments of NPP's watershed.

use std::ffi::c_int;

use oxpp_base::Size;
use oxpp_ffi_arguments::*;
use oxpp_segment::{WatershedBoundaries, watershed_scratch_bytes};

pub fn watershed_boundaries(kind: Named<c_int>) -> Outcome<WatershedBoundaries> {
    let kinds = [
        (NPP_WATERSHED_SEGMENT_BOUNDARIES_NONE, WatershedBoundaries::None),
        (NPP_WATERSHED_SEGMENT_BOUNDARIES_BLACK, WatershedBoundaries::Black),
        (NPP_WATERSHED_SEGMENT_BOUNDARIES_WHITE, WatershedBoundaries::White),
        (NPP_WATERSHED_SEGMENT_BOUNDARIES_CONTRAST, WatershedBoundaries::Contrast),
        (NPP_WATERSHED_SEGMENT_BOUNDARIES_ONLY, WatershedBoundaries::Only),
    ];
    kind.one_of(&kinds, NPP_BAD_ARGUMENT_ERROR)
}

pub fn watershed_bytes(size: Size) -> Outcome<usize> {
    watershed_scratch_bytes(size).map_err(|error| Failure::blaming("oSizeROI", error))
}
