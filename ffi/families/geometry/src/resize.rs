//! The resizes.

use std::ffi::c_int;

use oxpp_core::ops::{self, GeometryLayout, Interpolation, Pairs, Region, Resize, Scaling};
use oxpp_core::{C1, Error, Rect, Size, Stream, View, ViewMut};

use crate::arguments::Named;
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppiImageDescriptor, NppiPoint, NppiRect, NppiResizeBatchROI_Advanced, NppiSize};

const NO_OPERATION: NppStatus = NPP_RESIZE_NO_OPERATION_ERROR;

pub fn resize_extent(Named { name, value }: Named<NppiSize>) -> Outcome<Size> {
    let side = |value| Named { name, value }.count(NO_OPERATION);
    Ok(Size::new(side(value.width)?, side(value.height)?))
}

pub fn resize_factors(x: Named<f64>, y: Named<f64>) -> Outcome<[f64; 2]> {
    [x, y].iter().try_for_each(|factor| {
        factor.refuse_if(factor.value <= 0.0, NPP_RESIZE_FACTOR_ERROR, "it is not above zero")
    })?;
    Ok([x.value, y.value])
}

fn check_area(mode: Interpolation, grows: bool) -> Outcome {
    let (mode, cause) = (Named { name: "eInterpolation", value: mode }, "NPPI_INTER_SUPER lets no side grow");
    mode.refuse_if(mode.value == Interpolation::Area && grows, NPP_RESIZE_FACTOR_ERROR, cause)
}

fn stretch(
    [src, dst]: [Size; 2],
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    mode: Interpolation,
) -> Outcome<(Rect, Rect)> {
    let (from, to) = (from.inside(src, NO_OPERATION, NO_OPERATION)?, to.inside(dst, NO_OPERATION, NO_OPERATION)?);
    check_area(mode, to.size.width > from.size.width || to.size.height > from.size.height).map(|()| (from, to))
}

pub fn npp_resize<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let (from, to) = stretch(images.sizes(), from, to, mode)?;
    Ok(ops::resize(images, from, to, mode, stream)?)
}

pub fn npp_resize_batch<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let (from, to) = stretch(images.sizes(), from, to, mode)?;
    ops::resize_as_batch(images, from, to, mode, stream).map_err(|error| Failure::blaming("pBatchList", error))
}

/// # Safety
/// As for [`ops::resize_each`].
pub unsafe fn npp_resize_each<T: Resize, L: GeometryLayout>(
    images: [Named<*mut NppiImageDescriptor>; 2],
    regions: Named<*mut NppiResizeBatchROI_Advanced>,
    count: usize,
    most: Size,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    images
        .iter()
        .try_for_each(|list| list.refuse_if(list.value.is_null(), NPP_NULL_POINTER_ERROR, "the pointer is null"))?;
    regions.refuse_if(regions.value.is_null(), NPP_NULL_POINTER_ERROR, "the pointer is null")?;
    let images = images.map(|list| list.value.cast_const().cast());
    // SAFETY: the caller's promise, and the structs have the same layouts.
    unsafe { ops::resize_each::<T, L>(images, regions.value.cast(), count, most, mode, stream) }
        .map_err(|error| Failure::blaming("pBatchSrc or pBatchDst", error))
}

pub fn npp_resize_by<T: Resize, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    scaling: Scaling,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let Some(from) = from.lenient_source(images.sizes()[0])? else { return Ok(()) };
    check_area(mode, scaling.factor.iter().any(|&factor| factor > 1.0))?;
    Ok(ops::resize_by(images, from, to.rect()?, scaling, mode, stream)?)
}

pub fn npp_resize_smoothly(
    [src]: [View<'_, u8, C1>; 1],
    from: Named<NppiRect>,
    [dst]: [ViewMut<'_, u8, C1>; 1],
    to: Named<NppiRect>,
    factor: [f64; 2],
    stream: Stream,
) -> Outcome {
    let (Some(Rect { origin, size }), to) = (from.lenient_source(src.size())?, to.rect()?) else { return Ok(()) };
    if to.size.is_empty() {
        return Ok(());
    }
    let size = Size::new(size.width.min(src.size().width - origin.x), size.height.min(src.size().height - origin.y));
    Ok(ops::resize_smoothly(Pairs::new(src.roi(Rect { origin, size })?, dst.roi(to)?)?, factor, stream)?)
}

/// NPP keeps an image of floats between its two passes.
pub fn smooth_buffer_size(from: Size, to: Size) -> Outcome<c_int> {
    (from.height * to.width * size_of::<f32>()).try_into().map_err(|_| Failure::blaming("oDstROI", Error::TooLarge))
}

pub fn resized_rect(from: Named<NppiRect>, scaling: Scaling, result: &mut NppiRect) -> Outcome {
    let Region { x, y, width, height } = scaling.apply(from.at_least(1, NPP_SIZE_ERROR)?.region());
    from.refuse_if(width < 1 || height < 1, NO_OPERATION, "it shrinks to nothing")?;
    *result = NppiRect { x, y, width, height };
    Ok(())
}

pub fn tile_source_offset(from: Named<NppiRect>, to: Named<NppiRect>) -> Outcome<NppiPoint> {
    let [x, y] =
        ops::tile_source_offset(from.at_least(1, NO_OPERATION)?.region(), to.at_least(1, NO_OPERATION)?.region());
    Ok(NppiPoint { x, y })
}
