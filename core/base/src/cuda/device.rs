//! The GPUs that a thread may choose among. There are none where the preferred memory is the host's.

use std::ffi::{CStr, c_int};

use cudarc::driver::sys::{CU_MEMHOSTREGISTER_DEVICEMAP, CU_MEMHOSTREGISTER_PORTABLE};

use super::context::{Current, bind_primary};
use super::driver::{Driver, call};
use super::support;
use crate::{Error, Result, require};

/// One GPU, by CUDA's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(i32);

/// A GPU's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceMemory {
    /// What no process has taken.
    pub free: usize,
    /// All of it.
    pub total: usize,
}

fn driver() -> Result<&'static Driver> {
    let driver = support::initialised()?;
    if support::is_gpu_preferred() { Ok(driver) } else { Err(Error::NoGpu("oxpp is set to use the CPU".into())) }
}

impl Device {
    /// How many there are.
    pub fn count() -> Result<usize> {
        if !support::is_gpu_preferred() {
            return Ok(0);
        }
        let mut count = 0;
        // SAFETY: it writes one integer.
        unsafe { call!(driver()?, cuDeviceGetCount(&mut count)) }.map(|()| count as usize)
    }

    /// The one of that number.
    pub fn new(number: i32) -> Result<Self> {
        driver()?;
        require((0..Self::count()? as i32).contains(&number), "the device", "from 0, and below the number of GPUs")?;
        Ok(Self(number))
    }

    /// The one that this thread allocates on.
    pub fn current() -> Result<Self> {
        Ok(Self(support::thread_device(driver()?)))
    }

    /// CUDA's number for it.
    pub fn number(self) -> i32 {
        self.0
    }

    /// Makes it this thread's, as `cudaSetDevice` does.
    pub fn select(self) -> Result<()> {
        bind_primary(driver()?, self.0)
    }

    /// Destroys all its memory, streams and events, as `cudaDeviceReset` does.
    ///
    /// # Safety
    /// None of them may be used or dropped afterwards.
    pub unsafe fn reset(self) -> Result<()> {
        // SAFETY: the caller has given up all that the context holds.
        unsafe { call!(driver()?, cuDevicePrimaryCtxReset_v2(self.0)) }
    }

    /// Its product name.
    pub fn name(self) -> Result<String> {
        name_of(driver()?, self.0)
    }

    /// The value of a `cudaDeviceAttr`.
    pub fn attribute(self, attribute: i32) -> Result<i32> {
        let mut value = 0;
        // SAFETY: it writes one integer, and refuses an attribute that it does not know.
        unsafe { call!(driver()?, cuDeviceGetAttribute(&mut value, attribute, self.0)) }.map(|()| value)
    }

    /// How much it has, and how much of that is free now.
    pub fn memory(self) -> Result<DeviceMemory> {
        let (current, mut memory) = (Current::for_device(driver()?, self.0)?, DeviceMemory { free: 0, total: 0 });
        // SAFETY: it writes two sizes.
        unsafe { call!(current.driver, cuMemGetInfo_v2(&mut memory.free, &mut memory.total)) }.map(|()| memory)
    }
}

pub(super) fn name_of(driver: &Driver, device: c_int) -> Result<String> {
    let mut name = [0_u8; 256];
    // SAFETY: it writes at most the bytes that it is told of.
    unsafe { call!(driver, cuDeviceGetName(name.as_mut_ptr().cast(), 255, device)) }?;
    Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
}

/// Makes ordinary host memory pinned. Without a GPU it stays as it is.
///
/// # Safety
/// The bytes must stay allocated until they are given to [`unpin`].
pub unsafe fn pin(data: *mut u8, bytes: usize) -> Result<()> {
    let Some(current) = Current::if_gpu_preferred()? else { return Ok(()) };
    let flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    // SAFETY: the bytes are the caller's, for as long as they are pinned.
    unsafe { call!(current.driver, cuMemHostRegister_v2(data, bytes, flags)) }
}

/// Undoes [`pin`], once queued work is done with the memory.
///
/// # Safety
/// Nothing may go on taking it for pinned memory.
pub unsafe fn unpin(data: *mut u8) -> Result<()> {
    let Some(current) = Current::if_gpu_preferred()? else { return Ok(()) };
    // SAFETY: the wait ends its use by queued work, and the driver refuses an address that is not pinned.
    unsafe {
        call!(current.driver, cuCtxSynchronize())?;
        call!(current.driver, cuMemHostUnregister(data))
    }
}
