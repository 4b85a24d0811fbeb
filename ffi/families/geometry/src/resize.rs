//! The resizes.

use std::ffi::c_int;

use oxpp_base::{AnyView, AnyViewMut, Error, PixelType, Rect, Size, Stream, require};
use oxpp_ffi_arguments::*;
use oxpp_geometry::*;

use crate::rectangles::GivenRect;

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

fn batch_sampling() -> ResizeSampling {
    if release().centres_resizes() { ResizeSampling::Centred } else { ResizeSampling::QuarterEarly }
}

/// `nppiResize`'s convention, on whole images.
pub fn npp_resize_settings(interpolation: Interpolation) -> ResizeSettings {
    let is_centred = release().centres_resizes();
    let sampling = if is_centred { ResizeSampling::CentredFromRegion } else { ResizeSampling::QuarterEarlyIfGrowing };
    ResizeSettings { interpolation, sampling, ..ResizeSettings::DEFAULT }
}

fn stretch(
    [src, dst]: [Size; 2],
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    mode: Interpolation,
) -> Outcome<ResizeSettings> {
    let (from, to) = (from.inside(src, NO_OPERATION, NO_OPERATION)?, to.inside(dst, NO_OPERATION, NO_OPERATION)?);
    check_area(mode, to.size.width > from.size.width || to.size.height > from.size.height)?;
    Ok(ResizeSettings { src_region: from, dst_region: to, ..npp_resize_settings(mode) })
}

pub fn npp_resize(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let settings = stretch(images.sizes(), from, to, mode)?;
    Ok(resize_any(images, settings, stream)?)
}

pub fn npp_resize_batch(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let settings = ResizeSettings { sampling: batch_sampling(), ..stretch(images.sizes(), from, to, mode)? };
    resize_any(images, settings, stream).map_err(|error| Failure::blaming("pBatchList", error))
}

/// # Safety
/// As for [`resize_each_any`].
pub unsafe fn npp_resize_each(
    pixel: PixelType,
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
    let [sources, destinations] = images.map(|list| list.value.cast_const().cast());
    let lists = ResizeLists { sources, destinations, regions: regions.value.cast(), count, most };
    let settings = ResizeEachSettings { interpolation: mode, sampling: batch_sampling() };
    // SAFETY: the lists name images of `pixel`, and NPP's structs have the layouts of the operation's.
    unsafe { resize_each_any(pixel, lists, settings, stream) }
        .map_err(|error| Failure::blaming("pBatchSrc or pBatchDst", error))
}

pub fn npp_resize_by(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    factor: [f64; 2],
    shift: [f64; 2],
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let Some(from) = from.lenient_source(images.sizes()[0])? else { return Ok(()) };
    check_area(mode, factor.iter().any(|&factor| factor > 1.0))?;
    let (dst_region, margins) = (to.rect()?, Margins { before: 0.75, after: 1.0 });
    let settings = ResizeBySettings { factor, shift, interpolation: mode, src_region: from, dst_region, margins };
    Ok(resize_by_any(images, settings, stream)?)
}

pub fn npp_resize_smoothly(
    [src]: [AnyView<'_>; 1],
    from: Named<NppiRect>,
    [dst]: [AnyViewMut<'_>; 1],
    to: Named<NppiRect>,
    factor: [f64; 2],
    stream: Stream,
) -> Outcome {
    let (Some(Rect { origin, size }), to) = (from.lenient_source(src.size())?, to.rect()?) else { return Ok(()) };
    if to.size.is_empty() {
        return Ok(());
    }
    let size = Size::new(size.width.min(src.size().width - origin.x), size.height.min(src.size().height - origin.y));
    let images = AnyPairs::new(src.roi(Rect { origin, size })?, dst.roi(to)?)?;
    let has_inverse = factor.iter().all(|factor| ((1.0 / factor) as f32).is_finite());
    require(has_inverse, "a resize's factors", "numbers with a finite inverse")?;
    let (interpolation, margins) =
        (Interpolation::WideLanczos, Margins { before: f32::INFINITY, after: f32::INFINITY });
    Ok(resize_by_any(images, ResizeBySettings { factor, interpolation, margins, ..ResizeBySettings::DEFAULT }, stream)?)
}

/// NPP keeps an image of floats between its two passes.
pub fn smooth_buffer_size(from: Size, to: Size) -> Outcome<c_int> {
    (from.height * to.width * size_of::<f32>()).try_into().map_err(|_| Failure::blaming("oDstROI", Error::TooLarge))
}

/// The whole pixels nearest to where a rectangle goes.
pub fn resized_rect(from: Named<NppiRect>, factor: [f64; 2], shift: [f64; 2], result: &mut NppiRect) -> Outcome {
    let rect = from.at_least(1, NPP_SIZE_ERROR)?.value;
    let place = |at: i32, i: usize| (f64::from(at) * factor[i] + shift[i]).round() as i32;
    let side = |side: i32, i: usize| (f64::from(side) * factor[i]).round() as i32;
    let (x, y, width, height) = (place(rect.x, 0), place(rect.y, 1), side(rect.width, 0), side(rect.height, 1));
    from.refuse_if(width < 1 || height < 1, NO_OPERATION, "it shrinks to nothing")?;
    *result = NppiRect { x, y, width, height };
    Ok(())
}

/// Where in the source the tile at `to` starts, when rectangles of `from`'s size go to `to`'s.
pub fn tile_source_offset(from: Named<NppiRect>, to: Named<NppiRect>) -> Outcome<NppiPoint> {
    let (from, to) = (from.at_least(1, NO_OPERATION)?.value, to.at_least(1, NO_OPERATION)?.value);
    let offset = |at: i32, from: i32, to: i32| (f64::from(at) * f64::from(from) / f64::from(to)) as i32;
    Ok(NppiPoint { x: offset(to.x, from.width, to.width), y: offset(to.y, from.height, to.height) })
}
