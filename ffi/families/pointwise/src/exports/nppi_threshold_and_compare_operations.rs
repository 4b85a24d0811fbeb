use std::ffi::{c_int, c_void};

use oxpp_core::{AC4, C1, C3, Layout, Size, Stream, ops};

use crate::arguments::{Call, Named, extent, host_array, named, stream};
use crate::enums::*;
use crate::guard::{Outcome, guard};
use crate::types::{NppStreamContext, NppiSize};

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
    // SAFETY: the C caller vouches for its pointers and its stream.
    guard("nppiFusedAbsDiff_Threshold_GTVal_Ctx", &mut |call| unsafe {
        let run = typed(eSrcDstType, eSrcDstChannels)?;
        let sources = [(named!(pSrc1), named!(nSrc1Step)), (named!(pSrc2), named!(nSrc2Step))];
        run(
            call,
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
    // SAFETY: the C caller vouches for its pointers and its stream.
    guard("nppiFusedAbsDiff_Threshold_GTVal_I_Ctx", &mut |call| unsafe {
        let (run, dst) = (typed(eSrcDstType, eSrcDstChannels)?, (named!(pSrcDst), named!(nSrcDstStep)));
        let sources = [(dst.0.cast_const(), dst.1), (named!(pSrc2), named!(nSrc2Step))];
        run(call, sources, dst, extent(named!(oSizeROI))?, [named!(pThreshold), named!(pvalue)], stream(nppStreamCtx))
    })
}

/// cbindgen:ignore
type Image<P> = (Named<P>, Named<c_int>);
/// cbindgen:ignore
type Typed = unsafe fn(
    &mut Call,
    [Image<*const c_void>; 2],
    Image<*mut c_void>,
    Size,
    [Named<*const c_void>; 2],
    Stream,
) -> Outcome;

fn typed(eSrcDstType: NppDataType, eSrcDstChannels: NppiChannels) -> Outcome<Typed> {
    fn layouts<T: ops::AbsDiffThreshold>() -> [(NppiChannels, Typed); 3] {
        [(NPP_CH_1, run::<T, C1, 1>), (NPP_CH_3, run::<T, C3, 3>), (NPP_CH_A4, run::<T, AC4, 3>)]
    }
    let types = [
        (NPP_8U, layouts::<u8>()),
        (NPP_16U, layouts::<u16>()),
        (NPP_16S, layouts::<i16>()),
        (NPP_32F, layouts::<f32>()),
    ];
    named!(eSrcDstChannels)
        .one_of(&named!(eSrcDstType).one_of(&types, NPP_DATA_TYPE_ERROR)?, NPP_NUMBER_OF_CHANNELS_ERROR)
}

unsafe fn run<T: ops::AbsDiffThreshold, L: Layout<Values<T> = [T; N]>, const N: usize>(
    call: &mut Call,
    [a, b]: [Image<*const c_void>; 2],
    (dst, dst_step): Image<*mut c_void>,
    size: Size,
    [thresholds, values]: [Named<*const c_void>; 2],
    stream: Stream,
) -> Outcome {
    let cast = |Named { name, value }: Named<*const c_void>| Named { name, value: value.cast::<T>() };
    // SAFETY: the caller vouches that the pointers are to this type and layout.
    unsafe {
        let (a, b) = (call.view::<T, L>(cast(a.0), a.1, size)?, call.view::<T, L>(cast(b.0), b.1, size)?);
        let dst = call.view_mut::<T, L>(Named { name: dst.name, value: dst.value.cast() }, dst_step, size)?;
        Ok(ops::abs_diff_threshold(a, b, dst, host_array(cast(thresholds))?, host_array(cast(values))?, stream)?)
    }
}
