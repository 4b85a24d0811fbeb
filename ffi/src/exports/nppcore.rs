use std::ffi::{c_char, c_int, c_uint};
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use oxpp_core::{GpuProperties, Memory, Stream};
use oxpp_ffi_arguments::*;

use super::oxpp::oxppGetGpuName;

/// Those of the stream's GPU. Without one, the CPU's threads count as multiprocessors.
fn properties(stream: cudaStream_t) -> Outcome<GpuProperties> {
    if Memory::preferred() != Memory::Device {
        return Ok(GpuProperties::standing_for_cpu());
    }
    // SAFETY: it is a default stream, or the live one that nppSetStream was given.
    Ok(unsafe { Stream::from_raw(stream) }.properties()?)
}

/// One of them, or -1 if the GPU cannot be asked.
fn property(function: &'static str, stream: cudaStream_t, choose: fn(GpuProperties) -> c_int) -> c_int {
    let mut value = -1;
    guard(function, &mut |_| properties(stream).map(|found| value = choose(found)));
    value
}

/// The version of NPP whose interface and results this library has.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetLibVersion() -> *const NppLibraryVersion {
    static VERSIONS: LazyLock<[NppLibraryVersion; RELEASES.len()]> = LazyLock::new(|| {
        RELEASES.map(|Release { npp: [major, minor, build, _], .. }| NppLibraryVersion { major, minor, build })
    });
    &VERSIONS[RELEASES.partition_point(|earlier| earlier.cuda < release().cuda)]
}

/// Sets the stream of the functions without _Ctx, for all threads. It never waits, so work that is queued
/// in the previous stream may overlap what follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppSetStream(hStream: cudaStream_t) -> NppStatus {
    CURRENT_STREAM.store(hStream, Ordering::Release);
    guard("nppSetStream", &mut |_| Ok(()))
}

/// The stream of the functions without _Ctx. It starts as the default stream.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetStream() -> cudaStream_t {
    CURRENT_STREAM.load(Ordering::Acquire)
}

/// Fills in that stream and the properties of its GPU. Without a GPU, the CPU's threads count as multiprocessors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppGetStreamContext(pNppStreamContext: *mut NppStreamContext) -> NppStatus {
    guard("nppGetStreamContext", &mut |_| {
        // SAFETY: the C caller's pointer is null or writable.
        let context = unsafe { out(named!(pNppStreamContext)) }?;
        let hStream = nppGetStream();
        let found = properties(hStream)?;
        *context = NppStreamContext {
            hStream,
            nCudaDeviceId: found.device,
            nMultiProcessorCount: found.multiprocessors,
            nMaxThreadsPerMultiProcessor: found.threads_per_multiprocessor,
            nMaxThreadsPerBlock: found.threads_per_block,
            nSharedMemPerBlock: found.shared_bytes_per_block as usize,
            nCudaDevAttrComputeCapabilityMajor: found.compute_capability.0,
            nCudaDevAttrComputeCapabilityMinor: found.compute_capability.1,
            nStreamFlags: found.stream_flags,
            nReserved0: 0,
        };
        Ok(())
    })
}

/// The multiprocessors of that stream's GPU.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetStreamNumSMs() -> c_uint {
    property("nppGetStreamNumSMs", nppGetStream(), |found| found.multiprocessors).max(0) as c_uint
}

/// The most threads on each of them.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetStreamMaxThreadsPerSM() -> c_uint {
    property("nppGetStreamMaxThreadsPerSM", nppGetStream(), |found| found.threads_per_multiprocessor).max(0) as c_uint
}

/// The name of this thread's GPU, or "CPU" if nppiMalloc gives host memory. Valid until the thread asks again.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetGpuName() -> *const c_char {
    let name = if Memory::preferred() == Memory::Device { oxppGetGpuName() } else { ptr::null() };
    if name.is_null() { c"CPU".as_ptr() } else { name }
}

/// The multiprocessors of this thread's GPU.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetGpuNumSMs() -> c_int {
    property("nppGetGpuNumSMs", ptr::null_mut(), |found| found.multiprocessors)
}

/// The most threads in a block on this thread's GPU.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetMaxThreadsPerBlock() -> c_int {
    property("nppGetMaxThreadsPerBlock", ptr::null_mut(), |found| found.threads_per_block)
}

/// The most threads on a multiprocessor of this thread's GPU.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetMaxThreadsPerSM() -> c_int {
    property("nppGetMaxThreadsPerSM", ptr::null_mut(), |found| found.threads_per_multiprocessor)
}

/// Those three at once. It returns 0, or -1 if a pointer is null or the GPU cannot be asked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nppGetGpuDeviceProperties(
    pMaxThreadsPerSM: *mut c_int,
    pMaxThreadsPerBlock: *mut c_int,
    pNumberOfSMs: *mut c_int,
) -> c_int {
    let status = guard("nppGetGpuDeviceProperties", &mut |_| {
        [named!(pMaxThreadsPerSM), named!(pMaxThreadsPerBlock), named!(pNumberOfSMs)]
            .into_iter()
            .try_for_each(check_host_output)?;
        let found = properties(ptr::null_mut())?;
        // SAFETY: the C caller's pointers are writable.
        unsafe {
            *pMaxThreadsPerSM = found.threads_per_multiprocessor;
            *pMaxThreadsPerBlock = found.threads_per_block;
            *pNumberOfSMs = found.multiprocessors;
        }
        Ok(())
    });
    status.signum()
}
