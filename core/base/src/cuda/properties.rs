//! What a GPU says about itself.

use cudarc::driver::sys::CUdevice_attribute::*;

use super::Stream;
use super::context::Current;
use super::driver::call;
use crate::Result;
use crate::os::pool;

/// The facts about a stream and its GPU that NPP's stream context holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct GpuProperties {
    pub device: i32,
    pub multiprocessors: i32,
    pub threads_per_multiprocessor: i32,
    pub threads_per_block: i32,
    pub shared_bytes_per_block: i32,
    pub compute_capability: (i32, i32),
    pub stream_flags: u32,
}

impl GpuProperties {
    /// Those of the oldest GPU that oxpp supports, with a multiprocessor for each of the CPU's threads.
    pub fn standing_for_cpu() -> Self {
        Self {
            device: 0,
            multiprocessors: pool::num_threads() as i32,
            threads_per_multiprocessor: 1024,
            threads_per_block: 1024,
            shared_bytes_per_block: 48 << 10,
            compute_capability: super::support::OLDEST_COMPUTE_CAPABILITY,
            stream_flags: 0,
        }
    }
}

impl Stream {
    /// Asks the driver. A default stream's GPU is the thread's.
    pub fn properties(self) -> Result<GpuProperties> {
        let current =
            if self.is_default() { Current::for_allocation() } else { Current::for_stream(self, std::ptr::null()) }?;
        let (device, mut stream_flags) = (current.device(), 0);
        let ask = |attribute| current.driver.attribute(attribute, device);
        // SAFETY: a `Stream` is a live stream, and it writes one integer.
        unsafe { call!(current.driver, cuStreamGetFlags(self.handle(), &mut stream_flags)) }?;
        Ok(GpuProperties {
            device,
            multiprocessors: ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            threads_per_multiprocessor: ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            threads_per_block: ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            shared_bytes_per_block: ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
            compute_capability: (
                ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            stream_flags,
        })
    }
}
