//! Loading kernels on first use, and queueing them.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering;
use std::sync::{OnceLock, PoisonError};

use cudarc::driver::sys::{
    CUdevice_attribute, CUfunction_attribute, CUkernel, CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue,
    CUlaunchConfig,
};

use super::context::Current;
use super::driver::call;
use super::kernel::{Kernel, Symbol};
use super::{Stream, compiler, support};
use crate::os::environment::{Log, print_line};
use crate::{Error, Result};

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
        if !compiler::COMPILED {
            return Err(Error::NoKernels);
        }
        Ok(Self { current: Current::for_stream(stream, memory)?, stream })
    }

    /// # Safety
    /// With these parameters and this grid, the kernel must touch only memory that the call may use.
    #[inline]
    pub unsafe fn launch<P>(&self, kernel: &Kernel<P>, blocks: usize, threads: u32, params: &P) -> Result<()> {
        // SAFETY: a `Kernel<P>` takes a `P`, and what it touches is the same as for this function.
        unsafe { self.launch_symbol(&kernel.symbol, blocks, threads, ptr::from_ref(params).cast()) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch), and `params` must lead to the kernel's parameter.
    unsafe fn launch_symbol(&self, kernel: &Symbol, blocks: usize, threads: u32, params: *const c_void) -> Result<()> {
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
        // SAFETY: the kernel has this one parameter, which the driver copies before it returns.
        unsafe { call!(self.current.driver, cuLaunchKernelEx(&config, handle, &params, ptr::null())) }
    }

    /// Refuses a call that must wait for its stream, if that is being captured. Waiting would spoil the capture.
    pub fn check_can_wait(&self) -> Result<()> {
        if self.is_capturing() { Err(Error::HostWorkInCapture) } else { Ok(()) }
    }

    /// Whether a kernel's parameters may exceed 4 KiB, which came with CUDA 12.1.
    pub fn takes_long_parameters(&self) -> bool {
        compiler::LONG_PARAMETERS && self.driver_version().is_ok_and(|version| version >= 12010)
    }

    /// In CUDA's form: 12030 is 12.3.
    pub fn driver_version(&self) -> Result<u32> {
        self.current.driver.version()
    }

    /// A number that no other context has had or will have, not even this device's after a reset.
    pub fn context_number(&self) -> Result<u64> {
        self.current.id()
    }

    /// Lets `work` allocate and free memory while other threads capture their streams.
    pub fn beside_captures<T>(&self, work: impl FnOnce() -> T) -> T {
        let _relaxed = self.current.driver.beside_captures();
        work()
    }

    pub fn multiprocessors<P>(&self, kernel: &Kernel<P>) -> Result<usize> {
        Ok(self.device(self.handle(&kernel.symbol)?).multiprocessors)
    }

    /// Whether that many blocks give each multiprocessor a few. If not, smaller ones would finish sooner.
    pub fn is_busy_with<P>(&self, kernel: &Kernel<P>, blocks: usize) -> Result<bool> {
        Ok(blocks >= 2 * self.multiprocessors(kernel)?)
    }

    fn handle(&self, kernel: &Symbol) -> Result<CUkernel> {
        let handles = (kernel.module.handles)();
        let known = handles.kernels[kernel.index].load(Ordering::Acquire);
        if !known.is_null() {
            return Ok(known.cast());
        }
        let driver = self.current.driver;
        support::check(driver, self.current.device())?;
        let mut loaded = handles.library.lock().unwrap_or_else(PoisonError::into_inner);
        let mut library = ptr::with_exposed_provenance_mut(*loaded);
        let (mut handle, none) = (ptr::null_mut(), ptr::null());
        // SAFETY: the image is a fatbin and the name a C string. Each call writes one pointer.
        unsafe {
            if *loaded == 0 {
                call!(
                    driver,
                    cuLibraryLoadData(&mut library, kernel.module.fatbin.0.as_ptr(), none, none, 0, none, none, 0)
                )?;
                *loaded = library.expose_provenance();
            }
            call!(driver, cuLibraryGetKernel(&mut handle, library, kernel.name.as_ptr()))?;
        }
        if Log::wanted() == Log::Kernels {
            print_line(format_args!("loaded {}", kernel.name.to_string_lossy()));
        }
        handles.kernels[kernel.index].store(handle.cast(), Ordering::Release);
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
                    CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT as i32,
                    device,
                );
            }
            Device { kernels_wait: architecture >= 90, multiprocessors: multiprocessors as usize }
        };
        DEVICES.get(device as usize).map_or_else(ask, |known| *known.get_or_init(ask))
    }

    /// An early start would put special edges into the caller's graph, which older graph calls refuse.
    pub fn is_capturing(&self) -> bool {
        let mut status = 0;
        // SAFETY: a `Stream` is a live stream, and it writes one integer.
        unsafe { (self.current.driver.cuStreamIsCapturing)(self.stream.handle(), &mut status) != 0 || status != 0 }
    }
}
