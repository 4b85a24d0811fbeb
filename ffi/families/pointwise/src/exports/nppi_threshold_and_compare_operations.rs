use std::ffi::{c_int, c_void};

use oxpp_base::{ElementType, LayoutType, PixelType, Size, Stream};
use oxpp_ffi_arguments::*;
use oxpp_pointwise::abs_diff_threshold_any;

/// The absolute difference, or pvalue where that is above pThreshold. Those two are host arrays of the
/// image's type, with an entry for each channel. It takes 8U, 16U, 16S and 32F, in CH_1, CH_3 and CH_A4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppiFusedAbsDiff_Threshold_GTVal_Ctx(
    eSrcDstType: NppDataType,
    eSrcDstChannels: NppiChannels,
    pSrc1: *const c_void,
    nSrc1Step: c_int,
    pSrc2: *const c_void,
    nSrc2Step: c_int,
    pDst: *mut c_void,
    nDstStep: c_int,
    oSizeROI: NppiSize,
    pThreshold: *const c_void,
    pvalue: *const c_void,
    nppStreamCtx: NppStreamContext,
) -> NppStatus {
    // SAFETY: each pointer is null or leads to what the type, layout and ROI describe, and the stream is live.
    guard("nppiFusedAbsDiff_Threshold_GTVal_Ctx", &mut |call| unsafe {
        let pixel = pixel_type(eSrcDstType, eSrcDstChannels)?;
        let sources = [(named!(pSrc1), named!(nSrc1Step)), (named!(pSrc2), named!(nSrc2Step))];
        run(
            call,
            pixel,
            sources,
            (named!(pDst), named!(nDstStep)),
            extent(named!(oSizeROI))?,
            [named!(pThreshold), named!(pvalue)],
            stream(nppStreamCtx),
        )
    })
}

/// The same in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppiFusedAbsDiff_Threshold_GTVal_I_Ctx(
    eSrcDstType: NppDataType,
    eSrcDstChannels: NppiChannels,
    pSrcDst: *mut c_void,
    nSrcDstStep: c_int,
    pSrc2: *const c_void,
    nSrc2Step: c_int,
    oSizeROI: NppiSize,
    pThreshold: *const c_void,
    pvalue: *const c_void,
    nppStreamCtx: NppStreamContext,
) -> NppStatus {
    // SAFETY: each pointer is null or leads to what the type, layout and ROI describe, and the stream is live.
    guard("nppiFusedAbsDiff_Threshold_GTVal_I_Ctx", &mut |call| unsafe {
        let (pixel, dst) = (pixel_type(eSrcDstType, eSrcDstChannels)?, (named!(pSrcDst), named!(nSrcDstStep)));
        let sources = [(dst.0.cast_const(), dst.1), (named!(pSrc2), named!(nSrc2Step))];
        run(
            call,
            pixel,
            sources,
            dst,
            extent(named!(oSizeROI))?,
            [named!(pThreshold), named!(pvalue)],
            stream(nppStreamCtx),
        )
    })
}

/// cbindgen:ignore
type Image<P> = (Named<P>, Named<c_int>);

fn pixel_type(eSrcDstType: NppDataType, eSrcDstChannels: NppiChannels) -> Outcome<PixelType> {
    let elements = [
        (NPP_8U, ElementType::U8),
        (NPP_16U, ElementType::U16),
        (NPP_16S, ElementType::I16),
        (NPP_32F, ElementType::F32),
    ];
    let layouts = [(NPP_CH_1, LayoutType::C1), (NPP_CH_3, LayoutType::C3), (NPP_CH_A4, LayoutType::AC4)];
    let element = named!(eSrcDstType).one_of(&elements, NPP_DATA_TYPE_ERROR)?;
    Ok(PixelType::new(element, named!(eSrcDstChannels).one_of(&layouts, NPP_NUMBER_OF_CHANNELS_ERROR)?))
}

/// # Safety
/// Each pointer must be null, or lead to an image of `size` or to one pixel's written channels, of type `pixel`.
unsafe fn run(
    call: &mut Call,
    pixel: PixelType,
    [a, b]: [Image<*const c_void>; 2],
    (dst, dst_step): Image<*mut c_void>,
    size: Size,
    [thresholds, values]: [Named<*const c_void>; 2],
    stream: Stream,
) -> Outcome {
    // SAFETY: each pointer is read as the type and extent that it has.
    unsafe {
        let (a, b) = (call.view(a.0, a.1, size, pixel)?, call.view(b.0, b.1, size, pixel)?);
        let dst = call.view_mut(dst, dst_step, size, pixel)?;
        let read = |array| host_values(array, pixel.element, pixel.layout.written());
        Ok(abs_diff_threshold_any(a.into(), b.into(), dst, read(thresholds)?, read(values)?, stream)?)
    }
}
