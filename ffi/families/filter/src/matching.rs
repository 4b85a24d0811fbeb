//! NPP's conventions for template matching, and the size of its buffer.

use std::ffi::c_int;

use oxpp_base::{ElementType, LayoutType, PixelType, Size};
use oxpp_ffi_arguments::*;
use oxpp_filter::{MatchExtent, MatchMeasure, MatchSettings, match_template_scratch_bytes};

use crate::queries::UNUSED_BUFFER_BYTES;

/// The extent in a function's name.
pub fn extent_in(name: &str) -> MatchExtent {
    match (name.contains("Full"), name.contains("Same")) {
        (true, _) => MatchExtent::Full,
        (_, true) => MatchExtent::Same,
        _ => MatchExtent::Valid,
    }
}

pub fn npp_matching(form: &Form, measure: MatchMeasure, normalizes: bool, scale: c_int) -> MatchSettings {
    MatchSettings { measure, normalizes, extent: extent_in(form.name), scale, truncates: true, ..Default::default() }
}

pub fn scores_size(form: &Form, src: Size, template: Size) -> Outcome<Size> {
    extent_in(form.name).size(src, template).map_err(|error| Failure::blaming("oTplRoiSize", error))
}

/// For one function's own types.
pub fn advanced_bytes(form: &Form, src: Size, template: Size, pixel: PixelType) -> Outcome<usize> {
    match_template_scratch_bytes(src, template, pixel, extent_in(form.name))
        .map_err(|error| Failure::blaming("oTplRoiSize", error))
}

/// The most for any source whose scores have that size.
pub fn queried_bytes(
    form: &Form,
    sizes: [Size; 2],
    score_bytes: Named<c_int>,
    channels: Named<c_int>,
) -> Outcome<usize> {
    let real = score_bytes.one_of(&[(4, ElementType::F32), (8, ElementType::F64)], NPP_BAD_ARGUMENT_ERROR)?;
    let layouts = [(1, LayoutType::C1), (3, LayoutType::C3), (4, LayoutType::C4)];
    let layout = channels.one_of(&layouts, NPP_NUMBER_OF_CHANNELS_ERROR)?;
    let bytes = |element| advanced_bytes(form, sizes[0], sizes[1], PixelType::new(element, layout));
    Ok(bytes(real)?.max(bytes(ElementType::U8)?).max(UNUSED_BUFFER_BYTES))
}
