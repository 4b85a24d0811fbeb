//! NPP's conventions, as values of the operations' settings.

use std::ffi::c_int;

use oxpp_base::{ElementType, Error, LayoutType, Rect, Size};
use oxpp_ffi_arguments::*;
use oxpp_statistics::*;

/// Where the gaps between levels cannot be equal, NPP documents that the first are one wider.
pub const WHOLE_LEVELS: HistogramEvenSettings = HistogramEvenSettings { spacing: BinSpacing::WiderFirst };

/// NPP counts channels from 1.
pub fn channel_of_interest(number: Named<c_int>) -> Outcome<ChannelSelection> {
    use ChannelSelection::*;
    number.one_of(&[(1, First), (2, Second), (3, Third)], NPP_COI_ERROR)
}

/// Over a norm of 0, NPP gives the source type's greatest finite value.
pub fn finite_ratio(norm: Norm, channels: ChannelSelection, element: ElementType) -> NormRelSettings {
    NormRelSettings { norm, channels, over_zero: element.greatest() }
}

/// NPP's SSIM shrinks large images.
pub fn npp_similarity(method: SimilarityMethod) -> SimilaritySettings {
    SimilaritySettings { method, shrinks_first: method == SimilarityMethod::Single }
}

/// NPP's programs that also take the MSE or PSNR use one buffer for all, so its queries' answers cover those too.
pub fn npp_similarity_bytes(size: Size, layout: LayoutType, method: SimilarityMethod) -> usize {
    similarity_scratch_bytes(size, layout, npp_similarity(method)).max(scratch_bytes(size))
}

pub fn checking_bounds(result: oxpp_base::Result<()>) -> Outcome {
    result.map_err(|error| match error {
        Error::EmptyRange => Failure::new(NPP_RANGE_ERROR, "the bounds", "the lower is above the upper".into()),
        _ => error.into(),
    })
}

pub fn checking_sides(argument: &'static str, result: oxpp_base::Result<()>) -> Outcome {
    result.map_err(|error| match error {
        Error::OutOfBounds => Failure::new(NPP_SIZE_ERROR, argument, "it is too small for five scales".into()),
        _ => error.into(),
    })
}

pub fn deviation_window(Named { name, value }: Named<NppiRect>) -> Outcome<Rect> {
    let part = |value| Named { name, value }.count(NPP_SIZE_ERROR);
    let window = Rect::new(part(value.x)?, part(value.y)?, part(value.width)?, part(value.height)?);
    if window.size.is_empty() { Err(Failure::blaming(name, Error::Empty)) } else { Ok(window) }
}

/// The part of an integral image that windows at each pixel of `size` read.
pub fn integral_extent(size: Size, window: Rect) -> Size {
    Size::new(size.width + window.origin.x + window.size.width, size.height + window.origin.y + window.size.height)
}
