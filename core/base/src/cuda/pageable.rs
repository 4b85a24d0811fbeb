//! GPUs that read ordinary host memory, as Grace Hopper's and those under Linux's HMM do. Work that is queued on them
//! may be using any memory.

use std::cell::Cell;
use std::sync::OnceLock;

use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS;

use super::driver::Driver;
use super::{Stream, support};
use crate::{Error, Result};

static READS_HOST_MEMORY: OnceLock<bool> = OnceLock::new();

thread_local! {
    static HOST_MEMORY_ON_GPU: Cell<bool> = const { Cell::new(false) };
}

/// The driver, if the program has started CUDA on such a GPU. Until then the question fails, and is asked again.
fn sharing_driver() -> Option<&'static Driver> {
    let driver = Driver::if_loaded()?;
    let ask = || driver.try_attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, support::thread_device(driver));
    let reads = READS_HOST_MEMORY.get().or_else(|| ask().map(|answer| READS_HOST_MEMORY.get_or_init(|| answer != 0)));
    reads?.then_some(driver)
}

/// Runs `work` so that every raw pointer counts as GPU memory. It is `None` unless the GPU reads ordinary host memory.
///
/// That is the way to run a call that was refused with [`Error::MixedMemory`] or [`Error::HostWorkInCapture`].
pub fn with_host_memory_on_gpu<T>(work: impl FnOnce() -> T) -> Option<T> {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            HOST_MEMORY_ON_GPU.set(self.0);
        }
    }
    sharing_driver()?;
    let _restore = Restore(HOST_MEMORY_ON_GPU.replace(true));
    Some(work())
}

pub(super) fn is_host_memory_on_gpu() -> bool {
    READS_HOST_MEMORY.get() == Some(&true) && HOST_MEMORY_ON_GPU.get()
}

impl Stream {
    /// Waits for the work in it that could be using ordinary host memory.
    pub(crate) fn await_host_memory(self) -> Result<()> {
        let Some(driver) = sharing_driver() else { return Ok(()) };
        let _relaxed = driver.beside_captures();
        if self.graph(driver).is_ok_and(|graph| graph.is_some()) {
            return Err(Error::HostWorkInCapture);
        }
        if !self.is_beside_capture(driver) {
            // A stream that has failed will run nothing more, and the CPU's work is still wanted.
            let _ = self.synchronize();
        }
        Ok(())
    }
}
