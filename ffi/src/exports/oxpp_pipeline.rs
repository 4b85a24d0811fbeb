use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use oxpp_core::Error;
use oxpp_ffi_arguments::*;
use oxpp_ffi_filter::{OxppBorder, anchored_window, line_taps};

use crate::pipeline::{Pipeline, SecondOperand};

/// A chain of operations that is built once, planned, and run many times. Its results are those of the
/// separate calls. A refused step leaves it as it was, and an accepted one discards its plan.
pub struct OxppPipeline(Mutex<Pipeline>);

/// # Safety
/// `handle` must be null or live.
unsafe fn with(
    function: &'static str,
    handle: *mut OxppPipeline,
    body: &mut dyn FnMut(&mut Pipeline, &mut Call) -> Outcome,
) -> NppStatus {
    guard(function, &mut |call| {
        // SAFETY: a handle that is not null leads to a live box, which is only ever shared.
        let handle = unsafe { handle.as_ref() }.ok_or_else(|| Failure::blaming("hPipeline", Error::NullPointer))?;
        body(&mut handle.0.lock().unwrap_or_else(PoisonError::into_inner), call)
    })
}

/// Starts a pipeline for sources of this size, type (8U, 16U, 16S, 32S, 16F or 32F) and layout (NPP_CH_1,
/// 3, 4 or A4). On failure *phPipeline is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineCreate(
    phPipeline: *mut *mut OxppPipeline,
    oSize: NppiSize,
    eDataType: NppDataType,
    eChannels: NppiChannels,
) -> NppStatus {
    guard("oxppPipelineCreate", &mut |_| {
        // SAFETY: the C caller's pointer is null or writable.
        let handle = unsafe { out(named!(phPipeline)) }?;
        *handle = ptr::null_mut();
        let pipeline = Pipeline::new(named!(oSize), named!(eDataType), named!(eChannels))?;
        *handle = Box::into_raw(Box::new(OxppPipeline(Mutex::new(pipeline))));
        Ok(())
    })
}

/// Frees a pipeline, once queued work is done with its buffers. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineDestroy(hPipeline: *mut OxppPipeline) -> NppStatus {
    guard("oxppPipelineDestroy", &mut |_| {
        if !hPipeline.is_null() {
            // SAFETY: the C caller owns the handle, which came from a box.
            drop(unsafe { Box::from_raw(hPipeline) });
        }
        Ok(())
    })
}

/// Adds a function of each element. nScaleFactor must be 0 unless NPP's function has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineUnary(
    hPipeline: *mut OxppPipeline,
    eOperation: OxppUnary,
    nScaleFactor: c_int,
) -> NppStatus {
    // SAFETY: the handle is null or from oxppPipelineCreate, and not yet destroyed.
    unsafe { with("oxppPipelineUnary", hPipeline, &mut |p, _| p.unary(named!(eOperation), named!(nScaleFactor))) }
}

/// Adds an operation whose second operand is a constant for each written channel. They are in host memory,
/// and in an integer step must be values of its type: to halve, use a scale factor or OXPP_DIV. For 16F they are Npp32f.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineConstant(
    hPipeline: *mut OxppPipeline,
    eOperation: OxppBinary,
    aConstants: *const Npp64f,
    nScaleFactor: c_int,
) -> NppStatus {
    // SAFETY: the handle is null or live, and the array has a double for each written channel.
    unsafe {
        with("oxppPipelineConstant", hPipeline, &mut |p, call| {
            p.binary(call, named!(eOperation), SecondOperand::Constants(named!(aConstants)), named!(nScaleFactor))
        })
    }
}

/// Adds an operation whose second operand is an image of the present size and type. Each run reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineImage(
    hPipeline: *mut OxppPipeline,
    eOperation: OxppBinary,
    pImage: *const c_void,
    nImageStep: c_int,
    nScaleFactor: c_int,
) -> NppStatus {
    // SAFETY: the handle is null or live, and the image outlasts the pipeline's runs.
    unsafe {
        with("oxppPipelineImage", hPipeline, &mut |p, call| {
            let operand = SecondOperand::Image(named!(pImage), named!(nImageStep));
            p.binary(call, named!(eOperation), operand, named!(nScaleFactor))
        })
    }
}

/// Adds nppiThreshold_Val. The arrays are as for oxppPipelineConstant. With the same array twice, it clamps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineThreshold(
    hPipeline: *mut OxppPipeline,
    eComparison: NppCmpOp,
    aThresholds: *const Npp64f,
    aValues: *const Npp64f,
) -> NppStatus {
    // SAFETY: the handle is null or live, and each array has a double for each written channel.
    unsafe {
        with("oxppPipelineThreshold", hPipeline, &mut |p, _| {
            p.threshold(named!(eComparison), [named!(aThresholds), named!(aValues)])
        })
    }
}

/// Adds a change of element type, which rounds ties to even and saturates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineConvert(hPipeline: *mut OxppPipeline, eDataType: NppDataType) -> NppStatus {
    // SAFETY: the handle is null or from oxppPipelineCreate, and not yet destroyed.
    unsafe { with("oxppPipelineConvert", hPipeline, &mut |p, _| p.convert(named!(eDataType))) }
}

/// Adds a filter of a rectangle. aBorderValue is in host memory, and NULL means zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineFilter(
    hPipeline: *mut OxppPipeline,
    eFilter: OxppWindowFilter,
    oMaskSize: NppiSize,
    oAnchor: NppiPoint,
    eBorder: OxppBorder,
    aBorderValue: *const Npp32f,
) -> NppStatus {
    // SAFETY: the handle is null or live, and the border has a float for each written channel or is null.
    unsafe {
        with("oxppPipelineFilter", hPipeline, &mut |p, _| {
            let window = anchored_window(named!(oMaskSize), named!(oAnchor))?;
            p.filter(named!(eFilter), window, p.border(named!(eBorder), named!(aBorderValue))?)
        })
    }
}

/// Adds oxppFilterSeparable. Each run reads the kernels, which are where the images are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineFilterSeparable(
    hPipeline: *mut OxppPipeline,
    pRowKernel: *const Npp32f,
    nRowTaps: c_int,
    nRowAnchor: c_int,
    pColumnKernel: *const Npp32f,
    nColumnTaps: c_int,
    nColumnAnchor: c_int,
    eBorder: OxppBorder,
    aBorderValue: *const Npp32f,
) -> NppStatus {
    // SAFETY: the handle is null or live, each kernel has its count of taps, and they outlast the pipeline's runs.
    unsafe {
        with("oxppPipelineFilterSeparable", hPipeline, &mut |p, call| {
            let rows = line_taps(call, named!(pRowKernel), named!(nRowTaps), named!(nRowAnchor))?;
            let columns = line_taps(call, named!(pColumnKernel), named!(nColumnTaps), named!(nColumnAnchor))?;
            p.filter_separable([rows, columns], p.border(named!(eBorder), named!(aBorderValue))?)
        })
    }
}

/// Adds nppiResize of the whole image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineResize(
    hPipeline: *mut OxppPipeline,
    oDstSize: NppiSize,
    eInterpolation: c_int,
) -> NppStatus {
    // SAFETY: the handle is null or from oxppPipelineCreate, and not yet destroyed.
    unsafe { with("oxppPipelineResize", hPipeline, &mut |p, _| p.resize(named!(oDstSize), named!(eInterpolation))) }
}

/// Allocates the images between the steps. The pipeline then runs on the device that works on eMemory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelinePlan(hPipeline: *mut OxppPipeline, eMemory: OxppMemory) -> NppStatus {
    // SAFETY: the handle is null or from oxppPipelineCreate, and not yet destroyed.
    unsafe { with("oxppPipelinePlan", hPipeline, &mut |p, _| p.plan(memory(named!(eMemory))?)) }
}

/// Runs a planned pipeline. pDst may be pSrc if the two have one size, in pixels and in bytes. Runs share
/// the plan's buffers, so on the GPU they must be in one stream, or ordered by events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPipelineRun_Ctx(
    hPipeline: *mut OxppPipeline,
    pSrc: *const c_void,
    nSrcStep: c_int,
    pDst: *mut c_void,
    nDstStep: c_int,
    nppStreamCtx: NppStreamContext,
) -> NppStatus {
    // SAFETY: the handle is null or live, the images have the planned sizes and types, and the stream is live.
    unsafe {
        with("oxppPipelineRun_Ctx", hPipeline, &mut |p, call| {
            let [(from, taken), (to, given)] = p.ends();
            let src = call.view(named!(pSrc), named!(nSrcStep), from, taken)?;
            let dst = call.view_mut(named!(pDst), named!(nDstStep), to, given)?;
            p.run(src, dst, stream(nppStreamCtx))
        })
    }
}
