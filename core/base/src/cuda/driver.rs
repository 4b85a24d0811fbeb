//! The driver's entry points, with cudarc's types.
//!
//! They are loaded here, since cudarc's loader panics without a driver, prefers the toolkit's stub,
//! and returns a closed enum that a newer driver's codes would make invalid.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use cudarc::driver::sys::*;
use libloading::Library;

use crate::os::system;
use crate::{Error, Result};

macro_rules! entry_points {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case, reason = "the driver's names")]
        pub struct Driver {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> u32,)*
        }

        impl Driver {
            /// An entry point that an old driver lacks refuses every call, so that the rest can still be used.
            fn resolve(library: &'static Library) -> Self {
                Self {$($name: {
                    extern "C" fn absent($(_: $parameter),*) -> u32 {
                        CUresult::CUDA_ERROR_NOT_SUPPORTED as u32
                    }
                    // SAFETY: the driver's ABI gives this symbol this signature.
                    let found = unsafe { library.get(concat!(stringify!($name), "\0").as_bytes()) };
                    found.map_or(absent as unsafe extern "C" fn($($parameter),*) -> u32, |symbol| *symbol)
                },)*}
            }
        }
    };
}

entry_points! {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorName(u32, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDeviceGetAttribute(*mut c_int, c_int, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuDevicePrimaryCtxGetState(CUdevice, *mut c_uint, *mut c_int);
    cuDevicePrimaryCtxReset_v2(CUdevice);
    cuCtxGetCurrent(*mut CUcontext);
    cuCtxSetCurrent(CUcontext);
    cuCtxGetDevice(*mut CUdevice);
    cuCtxGetApiVersion(CUcontext, *mut c_uint);
    cuCtxPushCurrent_v2(CUcontext);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuCtxSynchronize();
    cuStreamGetCtx(CUstream, *mut CUcontext);
    cuCtxGetId(CUcontext, *mut u64);
    cuCtxFromGreenCtx(*mut CUcontext, *mut c_void);
    cuStreamGetGreenCtx(CUstream, *mut *mut c_void);
    cuStreamGetCaptureInfo_v2(CUstream, *mut c_uint, *mut c_void, *mut CUgraph, *mut c_void, *mut c_void);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
    cuThreadExchangeStreamCaptureMode(*mut c_uint);
    cuEventCreate(*mut CUevent, c_uint);
    cuEventRecord(CUevent, CUstream);
    cuEventQuery(CUevent);
    cuEventSynchronize(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);
    cuEventDestroy_v2(CUevent);
    cuStreamCreate(*mut CUstream, c_uint);
    cuStreamDestroy_v2(CUstream);
    cuUserObjectCreate(*mut CUuserObject, *mut c_void, unsafe extern "C" fn(*mut c_void), c_uint, c_uint);
    cuGraphRetainUserObject(CUgraph, CUuserObject, c_uint, c_uint);
    cuStreamGetFlags(CUstream, *mut c_uint);
    cuStreamIsCapturing(CUstream, *mut c_uint);
    cuStreamSynchronize(CUstream);
    cuStreamQuery(CUstream);
    cuLaunchHostFunc(CUstream, unsafe extern "C" fn(*mut c_void), *mut c_void);
    cuPointerGetAttributes(c_uint, *const CUpointer_attribute, *const *mut c_void, *const u8);
    cuMemAllocPitch_v2(*mut *mut u8, *mut usize, usize, usize, c_uint);
    cuMemHostAlloc(*mut *mut u8, usize, c_uint);
    cuMemHostRegister_v2(*mut u8, usize, c_uint);
    cuMemHostUnregister(*mut u8);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut *mut u8, usize);
    cuMemPoolCreate(*mut CUmemoryPool, *const CUmemPoolProps);
    cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, *const u64);
    cuMemAllocFromPoolAsync(*mut *mut u8, usize, CUmemoryPool, CUstream);
    cuMemFree_v2(*mut u8);
    cuMemFreeHost(*mut u8);
    cuMemFreeAsync(*mut u8, CUstream);
    cuMemsetD8_v2(*mut u8, u8, usize);
    cuMemcpy2DAsync_v2(*const CUDA_MEMCPY2D, CUstream);
    cuLibraryLoadData(*mut CUlibrary, *const u8, *const c_void, *const c_void, c_uint, *const c_void, *const c_void, c_uint);
    cuLibraryGetKernel(*mut CUkernel, CUlibrary, *const c_char);
    cuKernelGetAttribute(*mut c_int, CUfunction_attribute, CUkernel, CUdevice);
    cuLaunchKernelEx(*const CUlaunchConfig, CUkernel, *const *const c_void, *const c_void);
}

/// Calls an entry point, which is unsafe, and turns its code into a `Result`.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),*)) => {
        $driver.check(stringify!($name), ($driver.$name)($($argument),*))
    };
}
pub(super) use call;

static LIBRARY: OnceLock<Library> = OnceLock::new();
static DRIVER: OnceLock<std::result::Result<Driver, String>> = OnceLock::new();

/// While it lives, the thread's calls are allowed during captures, and spoil none.
pub struct BesideCaptures<'a> {
    driver: &'a Driver,
    callers_mode: c_uint,
}

impl BesideCaptures<'_> {
    fn exchange(&mut self) {
        // SAFETY: it reads and writes one integer.
        unsafe { (self.driver.cuThreadExchangeStreamCaptureMode)(&mut self.callers_mode) };
    }
}

impl Drop for BesideCaptures<'_> {
    fn drop(&mut self) {
        self.exchange();
    }
}

impl Driver {
    fn loaded() -> &'static std::result::Result<Self, String> {
        DRIVER.get_or_init(|| {
            if !system::host_runtime_symbol(c"oxppHostCudart").is_null() {
                return Err("the process uses oxpp's host-only CUDA runtime".into());
            }
            // SAFETY: loading the driver runs only its own initialisers, which do not start CUDA.
            let library = unsafe { Library::new(system::DRIVER) };
            let library = library.map_err(|_| format!("NVIDIA's driver ({}) is not installed", system::DRIVER))?;
            Ok(Self::resolve(LIBRARY.get_or_init(|| library)))
        })
    }

    pub fn get() -> Result<&'static Self> {
        Self::loaded().as_ref().map_err(|reason| Error::NoGpu(reason.clone()))
    }

    pub fn if_present() -> Option<&'static Self> {
        Self::loaded().as_ref().ok()
    }

    /// The same without loading it.
    pub fn if_loaded() -> Option<&'static Self> {
        DRIVER.get()?.as_ref().ok()
    }

    pub fn beside_captures(&self) -> BesideCaptures<'_> {
        let relaxed = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as c_uint;
        let mut guard = BesideCaptures { driver: self, callers_mode: relaxed };
        guard.exchange();
        guard
    }

    pub fn attribute(&self, attribute: CUdevice_attribute, device: CUdevice) -> Result<i32> {
        let mut value = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, cuDeviceGetAttribute(&mut value, attribute as c_int, device)) }.map(|()| value)
    }

    /// The same where failing is usual, and needs no message.
    pub fn try_attribute(&self, attribute: CUdevice_attribute, device: CUdevice) -> Option<i32> {
        let mut value = 0;
        // SAFETY: it writes one integer.
        (unsafe { (self.cuDeviceGetAttribute)(&mut value, attribute as c_int, device) } == 0).then_some(value)
    }

    pub fn check(&self, call: &'static str, code: u32) -> Result<()> {
        if code == 0 { Ok(()) } else { Err(self.error(call, code)) }
    }

    /// What a query's code says: whether the work is done.
    pub fn is_ready(&self, call: &'static str, code: u32) -> Result<bool> {
        if code == CUresult::CUDA_ERROR_NOT_READY as u32 { Ok(false) } else { self.check(call, code).map(|()| true) }
    }

    #[cold]
    fn error(&self, call: &'static str, code: u32) -> Error {
        let mut name = std::ptr::null();
        // SAFETY: the driver leaves null there, or a static string.
        let name = unsafe {
            (self.cuGetErrorName)(code, &mut name);
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        Error::Cuda { call, code, name: name.to_string_lossy().into_owned() }
    }

    /// In CUDA's form: 12030 is 12.3.
    pub fn version(&self) -> Result<u32> {
        let mut version = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self, cuDriverGetVersion(&mut version)) }?;
        Ok(version as u32)
    }
}
