//! Choosing the CUDA context, as the CUDA runtime would.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys::{CUcontext, CUdevice};

use super::Stream;
use super::attributes::attributes;
use super::driver::{Driver, call};
use super::support::{self, thread_device};
use crate::Result;

/// While it lives, the thread's context is one to make driver calls in.
pub struct Current {
    pub driver: &'static Driver,
    pushed: bool,
}

impl Current {
    /// The stream's context. A default stream has the thread's, or else that of `memory`'s device.
    pub fn for_stream(stream: Stream, memory: *const u8) -> Result<Self> {
        let driver = Driver::get()?;
        if !stream.is_default() {
            return Self::enter(driver, stream_context(driver, stream)?);
        }
        // Memory exists, so a context that is current is live, and need not be asked.
        if current(driver).is_none() {
            bind_primary(driver, attributes(driver, memory).device.max(0))?;
        }
        Ok(Self { driver, pushed: false })
    }

    /// The context that allocated `memory`.
    pub fn owning(memory: *const u8) -> Result<Self> {
        let driver = Driver::get()?;
        match attributes(driver, memory).context {
            context if context.is_null() => Self::for_stream(Stream::DEFAULT, memory),
            context => Self::enter(driver, context),
        }
    }

    /// The thread's context, or else the first GPU's. This alone initialises CUDA.
    pub fn for_allocation() -> Result<Self> {
        let driver = support::initialised()?;
        if thread_context(driver).is_none() {
            bind_primary(driver, thread_device(driver))?;
        }
        Ok(Self { driver, pushed: false })
    }

    /// The same, unless [`Memory::preferred`](crate::Memory::preferred) is the host's.
    pub fn if_gpu_preferred() -> Result<Option<Self>> {
        support::is_gpu_preferred().then(Self::for_allocation).transpose()
    }

    /// A GPU's primary context.
    pub fn for_device(driver: &'static Driver, device: CUdevice) -> Result<Self> {
        Self::enter(driver, retain_primary(driver, device)?)
    }

    fn enter(driver: &'static Driver, context: CUcontext) -> Result<Self> {
        let pushed = current(driver) != Some(context);
        if pushed {
            // SAFETY: the driver has just named this context.
            unsafe { call!(driver, cuCtxPushCurrent_v2(context)) }?;
        }
        Ok(Self { driver, pushed })
    }

    /// A number that no other context has, or will have.
    pub fn id(&self) -> Result<u64> {
        let mut id = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(self.driver, cuCtxGetId(ptr::null_mut(), &mut id)) }.map(|()| id)
    }

    pub fn device(&self) -> CUdevice {
        thread_device(self.driver)
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: it undoes this value's own push, and writes one pointer.
            unsafe { (self.driver.cuCtxPopCurrent_v2)(&mut ptr::null_mut()) };
        }
    }
}

fn stream_context(driver: &Driver, stream: Stream) -> Result<CUcontext> {
    let (mut context, mut green) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: a `Stream` is a live stream, and each call writes one handle.
    unsafe {
        if let Err(error) = call!(driver, cuStreamGetCtx(stream.handle(), &mut context)) {
            // CUDA 12's drivers refuse that for the stream of a green context.
            if (driver.cuStreamGetGreenCtx)(stream.handle(), &mut green) != 0 || green.is_null() {
                return Err(error);
            }
            call!(driver, cuCtxFromGreenCtx(&mut context, green))?;
        }
    }
    Ok(context)
}

fn current(driver: &Driver) -> Option<CUcontext> {
    let mut context = ptr::null_mut();
    // SAFETY: it writes one pointer. Before initialisation it only returns an error.
    (unsafe { (driver.cuCtxGetCurrent)(&mut context) } == 0 && !context.is_null()).then_some(context)
}

/// The thread's context, unless it has none or `cudaDeviceReset` has destroyed it.
pub fn thread_context(driver: &Driver) -> Option<CUcontext> {
    // SAFETY: it writes one integer, and refuses a context that is gone.
    current(driver).filter(|context| unsafe { (driver.cuCtxGetApiVersion)(*context, &mut 0) } == 0)
}

/// Whether any thread has started the first GPU's primary context.
pub fn primary_is_active(driver: &Driver) -> bool {
    let mut active = 0;
    // SAFETY: it writes two integers. Before initialisation it only returns an error.
    unsafe { (driver.cuDevicePrimaryCtxGetState)(0, &mut 0, &mut active) == 0 && active != 0 }
}

/// The context stays retained, since memory and queued work outlive the call.
fn retain_primary(driver: &Driver, device: CUdevice) -> Result<CUcontext> {
    let mut context = ptr::null_mut();
    // SAFETY: it writes one pointer.
    unsafe { call!(driver, cuDevicePrimaryCtxRetain(&mut context, device)) }.map(|()| context)
}

pub fn bind_primary(driver: &Driver, device: CUdevice) -> Result<()> {
    let context = retain_primary(driver, device)?;
    // SAFETY: the driver has just named this context.
    unsafe { call!(driver, cuCtxSetCurrent(context)) }
}

impl Stream {
    /// Waits for the work that is queued in it. In a process that has not used a GPU, there is none.
    pub fn synchronize(self) -> Result<()> {
        let Some(current) = self.if_in_use()? else { return Ok(()) };
        // SAFETY: a `Stream` is a live stream.
        unsafe { call!(current.driver, cuStreamSynchronize(self.handle())) }
    }

    /// Whether all its work is done.
    pub fn is_idle(self) -> Result<bool> {
        let Some(Current { driver, .. }) = &self.if_in_use()? else { return Ok(true) };
        // SAFETY: a `Stream` is a live stream.
        driver.is_ready("cuStreamQuery", unsafe { (driver.cuStreamQuery)(self.handle()) })
    }

    /// Has the driver's thread call `function` after the stream's work so far. Without a GPU it is called at once.
    ///
    /// # Safety
    /// The function must be sound with `argument` on any thread at that time, and must not call CUDA.
    #[doc(hidden)]
    pub unsafe fn then_call(self, function: unsafe extern "C" fn(*mut c_void), argument: *mut c_void) -> Result<()> {
        // SAFETY: the stream is live, and the caller vouches for the function.
        unsafe {
            match self.if_in_use()? {
                Some(current) => call!(current.driver, cuLaunchHostFunc(self.handle(), function, argument))?,
                None => function(argument),
            }
        }
        Ok(())
    }

    /// Its context, unless the process has not used a GPU.
    fn if_in_use(self) -> Result<Option<Current>> {
        let in_use = |driver| !self.is_default() || thread_context(driver).is_some() || primary_is_active(driver);
        Driver::if_present().is_some_and(in_use).then(|| Current::for_stream(self, ptr::null())).transpose()
    }
}
