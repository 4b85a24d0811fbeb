//! A filter's images, and its border.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyView, Border, BorderFill, ElementType, Error, PixelType, Point, Size};
use oxpp_ffi_arguments::*;
use oxpp_filter::{AnyFilterSource, MAX_TRACKED_LEVELS};

/// An undefined border may hold anything, and replicating reads nothing outside the image.
pub fn npp_border(kind: Named<NppiBorderType>) -> Outcome<BorderFill> {
    let choices = [
        (NPP_BORDER_CONSTANT, Border::Constant),
        (NPP_BORDER_REPLICATE, Border::Replicate),
        (NPP_BORDER_WRAP, Border::Wrap),
        (NPP_BORDER_MIRROR, Border::Mirror),
        (NPP_BORDER_MIRROR_REFL, Border::Reflect),
        (NPP_BORDER_UNDEFINED, Border::Replicate),
    ];
    kind.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR).map(BorderFill::by)
}

/// # Safety
/// `values` must be null, the GPU's, or point at a float for each of one to four `channels`.
pub unsafe fn oxpp_border(kind: Named<c_int>, values: Named<*const f32>, channels: usize) -> Outcome<BorderFill> {
    match variant(kind)? {
        Border::Constant if !values.value.is_null() => {
            // SAFETY: there are that many floats, unless the pointer is refused.
            unsafe { host_floats(values, channels) }.map(BorderFill::constant)
        }
        rule => Ok(BorderFill::by(rule)),
    }
}

/// `count` floats, and then zeros.
///
/// # Safety
/// As for [`host_values`].
pub(crate) unsafe fn host_floats(values: Named<*const f32>, count: usize) -> Outcome<[f32; 4]> {
    // SAFETY: the pointer is null, the GPU's, or leads to that many floats.
    let words = unsafe { host_values(values.cast(), ElementType::F32, count) }?.words();
    Ok(std::array::from_fn(|i| f32::from_bits((words[i / 2] >> (i % 2 * 32)) as u32)))
}

fn offset(oSrcOffset: NppiPoint) -> Outcome<Point> {
    let coordinate = |value| Named { name: "oSrcOffset", value }.count(NPP_OUT_OFF_RANGE_ERROR);
    Ok(Point::new(coordinate(oSrcOffset.x)?, coordinate(oSrcOffset.y)?))
}

pub(crate) fn source_at(image: AnyView<'_>, oSrcOffset: NppiPoint) -> Outcome<AnyFilterSource<'_>> {
    match offset(oSrcOffset)? {
        Point::DEFAULT => Ok(image.into()),
        offset => AnyFilterSource::at(image, offset).map_err(|error| Failure::blaming("oSrcOffset", error)),
    }
}

/// # Safety
/// `data` must point at `oSrcOffset` in an image of `oSrcSize`, as [`AnyView::from_raw_parts`] asks.
pub unsafe fn bordered<'a>(
    call: &mut Call,
    data: Named<*const c_void>,
    step: Named<c_int>,
    oSrcSize: NppiSize,
    oSrcOffset: NppiPoint,
    roi: Size,
    pixel: PixelType,
) -> Outcome<AnyFilterSource<'a>> {
    let whole = extent(named!(oSrcSize))?;
    // SAFETY: nothing is read through the view until it is moved back to the image's origin.
    let at_roi = unsafe { call.view(data, step, whole, pixel) }?;
    if roi.is_empty() {
        return Ok(at_roi.into());
    }
    if whole.is_empty() {
        return Err(Failure::blaming("oSrcSize", Error::Empty));
    }
    let Point { x, y } = offset(oSrcOffset)?;
    let plane = at_roi.plane().translated(-((x * pixel.bytes()) as isize), -(y as isize));
    // SAFETY: that is the whole image, which is readable.
    source_at(unsafe { AnyView::from_plane(plane, pixel) }, oSrcOffset)
}

/// The size of a source that is only known to reach the end of the ROI.
pub(crate) fn to_end_of_roi(offset: NppiPoint, roi: NppiSize) -> NppiSize {
    NppiSize { width: roi.width.saturating_add(offset.x.max(0)), height: roi.height.saturating_add(offset.y.max(0)) }
}

/// # Safety
/// `levels` must be null, or lead to `count` images that are as [`Call::described`] asks.
pub(crate) unsafe fn described_levels<'a>(
    call: &mut Call,
    levels: Named<*const OxppImage>,
    count: Named<c_int>,
) -> Outcome<Vec<AnyView<'a>>> {
    let is_in_range = (1..=MAX_TRACKED_LEVELS as c_int).contains(&count.value);
    oxpp_base::require(is_in_range, "the number of levels", "from 1 to 30").map_err(|error| count.blame(error))?;
    let level = |i| Named { value: levels.value.wrapping_add(i), ..levels };
    // SAFETY: each index is within the array, and a null array is refused at the first.
    (0..count.value as usize).map(|i| unsafe { call.described(level(i)) }).collect()
}
