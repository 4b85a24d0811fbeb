use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

use oxpp_core::cpu::{self, Level};
use oxpp_core::{Allocation, AnyView, C1, Error, Memory, PixelType, Size, Stream, StreamBuffer, ViewMut};
use oxpp_ffi_arguments::*;

use crate::allocation::{allocate, blame_allocation, free, hand_out};

/// cbindgen:ignore
const LEVELS: [(OxppCpuLevel, Level); 3] =
    [(OXPP_CPU_BASELINE, Level::Baseline), (OXPP_CPU_AVX2, Level::Avx2), (OXPP_CPU_AVX512, Level::Avx512)];

/// oxpp's own version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn oxppGetVersion() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The function, argument and cause of this thread's latest failure, or "". Valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn oxppGetLastErrorMessage() -> *const c_char {
    last_error()
}

/// The name of the GPU that this thread allocates on. Valid until the thread asks again.
/// It is NULL if no GPU is usable, and oxppGetLastErrorMessage says why.
#[unsafe(no_mangle)]
pub extern "C" fn oxppGetGpuName() -> *const c_char {
    thread_local! {
        static NAME: RefCell<CString> = RefCell::default();
    }
    guard_pointer("oxppGetGpuName", &mut |_| {
        NAME.set(CString::new(oxpp_core::gpu_name()?).unwrap_or_default());
        Ok(NAME.with_borrow(|name| name.as_ptr().cast_mut().cast()))
    })
}

/// What OXPP_MEMORY_AUTO and nppiMalloc give: OXPP_MEMORY_DEVICE or OXPP_MEMORY_HOST.
#[unsafe(no_mangle)]
pub extern "C" fn oxppGetDefaultMemory() -> OxppMemory {
    if Memory::preferred() == Memory::Device { OXPP_MEMORY_DEVICE } else { OXPP_MEMORY_HOST }
}

/// Allocates nHeight rows of nWidth pixels of nPixelBytes each, with undefined contents.
/// On failure *ppData is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppMalloc2D(
    ppData: *mut *mut c_void,
    pStepBytes: *mut c_int,
    nWidth: c_int,
    nHeight: c_int,
    nPixelBytes: c_int,
    eMemory: OxppMemory,
) -> NppStatus {
    guard("oxppMalloc2D", &mut |_| {
        // SAFETY: the C caller's pointer is null or writable.
        let data = unsafe { out(named!(ppData)) }?;
        *data = ptr::null_mut();
        let memory = memory(named!(eMemory))?;
        let pixel_bytes = match named!(nPixelBytes).count(NPP_SIZE_ERROR)? {
            0 => return Err(Failure::blaming("nPixelBytes", Error::Empty)),
            bytes => bytes,
        };
        // SAFETY: the C caller's pointer is null or writable.
        *data = unsafe { allocate(named!(nWidth), named!(nHeight), pixel_bytes, memory, named!(pStepBytes)) }?.cast();
        Ok(())
    })
}

/// Frees an image from oxppMalloc2D or nppiMalloc, once queued work is done with it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppFree2D(pData: *mut c_void) -> NppStatus {
    // SAFETY: the C caller owns the image.
    unsafe { free("oxppFree2D", pData) }
}

/// Frees an image as oxppFree2D does, but keeps up to 256 MiB of a GPU's memory for later images of the same shape,
/// which are then allocated much sooner. The step and the sizes must be those that it was allocated with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppRecycle2D(
    pData: *mut c_void,
    nStepBytes: c_int,
    nRowBytes: c_int,
    nHeight: c_int,
) -> NppStatus {
    guard("oxppRecycle2D", &mut |_| {
        let size = Size::new(named!(nRowBytes).count(NPP_SIZE_ERROR)?, named!(nHeight).count(NPP_SIZE_ERROR)?);
        let step = named!(nStepBytes).count(NPP_STEP_ERROR)?;
        if step < size.width {
            return Err(Failure::blaming(
                "nStepBytes",
                Error::ShortStep { step: step as isize, row_bytes: size.width },
            ));
        }
        let Some(data) = ptr::NonNull::new(pData.cast()) else { return Ok(()) };
        // SAFETY: the C caller owns the image, which has that shape.
        Ok(unsafe { Allocation::recycle_raw(data, size, step) }?)
    })
}

/// Memory for the work of one stream.
pub struct OxppBuffer(StreamBuffer);

/// Allocates nBytes of the default memory at *ppData, for the work that hStream gets until the buffer is destroyed.
/// On a GPU neither call waits, and both may be captured. On failure *phBuffer is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppBufferCreate(
    phBuffer: *mut *mut OxppBuffer,
    ppData: *mut *mut c_void,
    nBytes: usize,
    hStream: cudaStream_t,
) -> NppStatus {
    // SAFETY: the C caller's pointers are null or writable, and its stream outlives the buffer.
    guard("oxppBufferCreate", &mut |_| unsafe {
        hand_out(named!(phBuffer), || {
            let data = out(named!(ppData))?;
            let made = StreamBuffer::new(nBytes, Stream::from_raw(hStream));
            let buffer = Box::new(OxppBuffer(made.map_err(|error| blame_allocation("nBytes", error))?));
            *data = buffer.0.as_ptr().cast();
            Ok(Box::into_raw(buffer))
        })
    })
}

/// Frees a buffer after the work that its stream has now. The stream must still exist. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppBufferDestroy(hBuffer: *mut OxppBuffer) -> NppStatus {
    guard("oxppBufferDestroy", &mut |_| {
        // SAFETY: the C caller owns the handle, which came from a box.
        drop((!hBuffer.is_null()).then(|| unsafe { Box::from_raw(hBuffer) }));
        Ok(())
    })
}

fn given(data: Named<*mut c_void>) -> Outcome<*mut u8> {
    if data.value.is_null() { Err(data.blame(Error::NullPointer)) } else { Ok(data.value.cast()) }
}

/// Pins ordinary host memory until oxppUnpin, so that the GPU works on it and copies do not wait. Where the default
/// memory is the host's, it stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPin(pData: *mut c_void, nBytes: usize) -> NppStatus {
    // SAFETY: the C caller keeps the bytes until it unpins them.
    guard("oxppPin", &mut |_| Ok(unsafe { oxpp_core::pin(given(named!(pData))?, nBytes) }?))
}

/// Undoes oxppPin, once queued work is done with the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppUnpin(pData: *mut c_void) -> NppStatus {
    // SAFETY: the C caller pinned the memory, and is done with that.
    guard("oxppUnpin", &mut |_| Ok(unsafe { oxpp_core::unpin(given(named!(pData))?) }?))
}

/// Copies nHeight rows of nRowBytes between any kinds of memory, at any steps. If either side is
/// ordinary host memory the copy is finished on return; otherwise it is queued in the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppCopy2D(
    pSrc: *const c_void,
    nSrcStep: c_int,
    pDst: *mut c_void,
    nDstStep: c_int,
    nRowBytes: c_int,
    nHeight: c_int,
    nppStreamCtx: NppStreamContext,
) -> NppStatus {
    // SAFETY: each pointer is null or leads to rows of that size and step, and the stream is live.
    guard("oxppCopy2D", &mut |_| unsafe {
        let size = Size::new(named!(nRowBytes).count(NPP_SIZE_ERROR)?, named!(nHeight).count(NPP_SIZE_ERROR)?);
        let src = AnyView::from_raw_parts(pSrc.cast(), nSrcStep as isize, size, PixelType::of::<u8, C1>())
            .and_then(|view| view.with_separate_rows()?.typed::<u8, C1>())
            .map_err(|error| blame("pSrc", "nSrcStep", error))?;
        let mut dst = ViewMut::from_raw_parts(pDst.cast(), nDstStep as isize, size)
            .map_err(|error| blame("pDst", "nDstStep", error))?;
        Ok(dst.copy_from(src, stream(nppStreamCtx))?)
    })
}

/// Waits for the work in the context's stream. Without a GPU there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppSynchronize(nppStreamCtx: NppStreamContext) -> NppStatus {
    // SAFETY: the context's stream is live or a default one.
    guard("oxppSynchronize", &mut |_| Ok(unsafe { stream(nppStreamCtx) }.synchronize()?))
}

/// Sets the most threads that a CPU call uses, up to 1024. 0 restores the default, which is
/// OXPP_NUM_THREADS or else the number of cores.
#[unsafe(no_mangle)]
pub extern "C" fn oxppSetNumThreads(nThreads: c_int) -> NppStatus {
    guard("oxppSetNumThreads", &mut |_| named!(nThreads).count(NPP_BAD_ARGUMENT_ERROR).map(cpu::set_num_threads))
}

/// The most threads that a CPU call uses.
#[unsafe(no_mangle)]
pub extern "C" fn oxppGetNumThreads() -> c_int {
    cpu::num_threads() as c_int
}

/// Sets the instruction level, which changes no result. It fails if the processor lacks that level.
#[unsafe(no_mangle)]
pub extern "C" fn oxppSetCpuLevel(eLevel: OxppCpuLevel) -> NppStatus {
    guard("oxppSetCpuLevel", &mut |_| {
        cpu::set_level(named!(eLevel).one_of(&LEVELS, NPP_NOT_SUPPORTED_MODE_ERROR)?)
            .map_err(|error| Failure::blaming("eLevel", error))
    })
}

/// The instruction level. It starts as OXPP_CPU_LEVEL (baseline, avx2 or avx512), or else the best.
#[unsafe(no_mangle)]
pub extern "C" fn oxppGetCpuLevel() -> OxppCpuLevel {
    LEVELS.iter().find(|level| level.1 == cpu::level()).map_or(OXPP_CPU_BASELINE, |level| level.0)
}
