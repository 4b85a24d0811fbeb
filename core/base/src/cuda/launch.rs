//! Loading kernels on first use, and queueing them.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use cudarc::driver::sys::{
    CUdevice_attribute, CUfunction_attribute, CUkernel, CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue,
    CUlaunchConfig,
};
use oxpp_kernels::{Kernel, catalog};

use super::context::Current;
use super::driver::call;
use super::{Stream, support};
use crate::settings::{Log, print_line};
use crate::{Error, Result};

/// Library handles belong to no context, so one load serves every device and survives a reset.
static LIBRARIES: Mutex<[usize; catalog::MODULE_COUNT]> = Mutex::new([0; catalog::MODULE_COUNT]);
static KERNELS: [AtomicPtr<c_void>; catalog::KERNEL_COUNT] =
    [const { AtomicPtr::new(ptr::null_mut()) }; catalog::KERNEL_COUNT];
static DEVICES: [OnceLock<Device>; 64] = [const { OnceLock::new() }; 64];

#[derive(Clone, Copy)]
struct Device {
    /// Only code built for compute 9.0 or later has `await_previous_kernel`'s wait.
    kernels_wait: bool,
    multiprocessors: usize,
}

/// Queues work in one stream, in that stream's context.
pub struct Launcher {
    current: Current,
    pub stream: Stream,
}

impl Launcher {
    /// `memory` is something that the work will use.
    pub fn new(stream: Stream, memory: *const u8) -> Result<Self> {
        if !catalog::COMPILED {
            return Err(Error::NoKernels);
        }
        Ok(Self { current: Current::for_stream(stream, memory)?, stream })
    }

    /// # Safety
    /// `P` must be the kernel's parameter type, and the launch may touch only memory that it may use.
    pub unsafe fn launch<P>(&self, kernel: &Kernel, blocks: usize, threads: u32, params: &P) -> Result<()> {
        let handle = self.handle(kernel)?;
        let mut early_start = CUlaunchAttribute {
            id: CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let config = CUlaunchConfig {
            gridDimX: i32::try_from(blocks).map_err(|_| Error::TooLarge)? as u32,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            hStream: self.stream.handle(),
            attrs: &mut early_start,
            numAttrs: (self.device(handle).kernels_wait && !self.is_capturing()).into(),
        };
        let arguments = [ptr::from_ref(params).cast()];
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        unsafe { call!(self.current.driver, cuLaunchKernelEx(&config, handle, arguments.as_ptr(), ptr::null())) }
    }

    /// Whether a kernel's parameters may exceed 4 KiB, which came with CUDA 12.1.
    pub fn takes_long_parameters(&self) -> bool {
        catalog::LONG_PARAMETERS && self.current.driver.version().is_ok_and(|version| version >= 12010)
    }

    pub fn multiprocessors(&self, kernel: &Kernel) -> Result<usize> {
        Ok(self.device(self.handle(kernel)?).multiprocessors)
    }

    /// Whether that many blocks give each multiprocessor a few. If not, smaller ones would finish sooner.
    pub fn is_busy_with(&self, kernel: &Kernel, blocks: usize) -> Result<bool> {
        Ok(blocks >= 2 * self.multiprocessors(kernel)?)
    }

    pub(super) fn handle(&self, kernel: &Kernel) -> Result<CUkernel> {
        let known = KERNELS[kernel.index].load(Ordering::Acquire);
        if !known.is_null() {
            return Ok(known.cast());
        }
        let driver = self.current.driver;
        support::check(driver, self.current.device())?;
        let mut libraries = LIBRARIES.lock().unwrap_or_else(PoisonError::into_inner);
        let mut library = ptr::with_exposed_provenance_mut(libraries[kernel.module.index]);
        let (mut handle, none) = (ptr::null_mut(), ptr::null());
        // SAFETY: the image is a fatbin and the name a C string. Each call writes one pointer.
        unsafe {
            if libraries[kernel.module.index] == 0 {
                call!(
                    driver,
                    cuLibraryLoadData(&mut library, kernel.module.image.as_ptr(), none, none, 0, none, none, 0)
                )?;
                libraries[kernel.module.index] = library.expose_provenance();
            }
            call!(driver, cuLibraryGetKernel(&mut handle, library, kernel.name.as_ptr()))?;
        }
        if Log::wanted() == Log::Kernels {
            print_line(format_args!("loaded {}", kernel.name.to_string_lossy()));
        }
        KERNELS[kernel.index].store(handle.cast(), Ordering::Release);
        Ok(handle)
    }

    /// All modules are built for the same architectures, so any kernel answers for the device.
    fn device(&self, kernel: CUkernel) -> Device {
        let (driver, device) = (self.current.driver, self.current.device());
        let ask = || {
            let (mut architecture, mut multiprocessors) = (0, 1);
            // SAFETY: the kernel is loaded, and each call writes one integer or leaves it.
            unsafe {
                (driver.cuKernelGetAttribute)(
                    &mut architecture,
                    CUfunction_attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION,
                    kernel,
                    device,
                );
                (driver.cuDeviceGetAttribute)(
                    &mut multiprocessors,
                    CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                    device,
                );
            }
            Device { kernels_wait: architecture >= 90, multiprocessors: multiprocessors as usize }
        };
        DEVICES.get(device as usize).map_or_else(ask, |known| *known.get_or_init(ask))
    }

    /// An early start would put special edges into the caller's graph, which older graph calls refuse.
    fn is_capturing(&self) -> bool {
        let mut status = 0;
        // SAFETY: a `Stream` is a live stream, and it writes one integer.
        unsafe { (self.current.driver.cuStreamIsCapturing)(self.stream.handle(), &mut status) != 0 || status != 0 }
    }
}
