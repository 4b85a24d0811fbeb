//! Pitched allocation in each kind of memory.

use std::collections::BTreeSet;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::os::heap;
use crate::{Error, Location, Plane, Result, Size, Stream, cuda};

/// Host images start on a cache line, and padded rows do too.
const ROW_ALIGNMENT: usize = 64;

/// A kind of memory to allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// Ordinary host memory, with each row aligned to 64 bytes.
    Host,
    /// Ordinary host memory, with no padding between rows.
    HostTight,
    /// Page-locked host memory, with each row aligned to 64 bytes. The GPU works on it.
    Pinned,
    /// The GPU's memory, at the pitch that the driver prefers.
    Device,
}

impl Memory {
    /// `Host` where there is no GPU, `OXPP_BACKEND` is `cpu`, or the build was made with `OXPP_CUDA=off`. Otherwise it
    /// is `Device`, also if this build cannot run on the GPU. Allocating then fails and says why, since a program that
    /// uses CUDA would take host memory for the GPU's.
    pub fn preferred() -> Self {
        if cuda::is_gpu_preferred() { Self::Device } else { Self::Host }
    }

    /// Which processor works on it.
    pub fn location(self) -> Location {
        if matches!(self, Self::Host | Self::HostTight) { Location::Host } else { Location::Device }
    }
}

/// The addresses of the GPU memory that C owns. After a reset, or once the driver has shut down as the process ends,
/// CUDA no longer knows them, and they must not be taken for the heap's.
static RAW_ON_GPU: OnceLock<Mutex<BTreeSet<usize>>> = OnceLock::new();

/// Whether it was among those.
fn forget_on_gpu(data: *mut u8) -> bool {
    RAW_ON_GPU.get().is_some_and(|known| known.lock().unwrap_or_else(PoisonError::into_inner).remove(&data.addr()))
}

/// Pitched rows with no type and no defined contents. [`Image`](super::Image) is the typed form.
#[derive(Debug)]
pub struct Allocation {
    pub(super) plane: Plane,
    pub(super) memory: Memory,
}

impl Allocation {
    /// Rows of `size.width` pixels of `pixel_bytes` each.
    pub fn new(size: Size, pixel_bytes: usize, memory: Memory) -> Result<Self> {
        let (row_bytes, height) = (size.width.saturating_mul(pixel_bytes), size.height);
        if row_bytes == 0 || height == 0 {
            return Err(Error::Empty);
        }
        let padding = if memory == Memory::HostTight { 1 } else { ROW_ALIGNMENT };
        let step = row_bytes.checked_next_multiple_of(padding).filter(|step| height.max(*step) <= Plane::LIMIT);
        let step = step.ok_or(Error::TooLarge)?;
        let (data, step) = match memory {
            Memory::Host | Memory::HostTight => (heap::allocate(step * height)?, step),
            Memory::Pinned => (cuda::allocate_pinned(step * height)?, step),
            Memory::Device => cuda::allocate_pitched(row_bytes, height)?,
        };
        let location = memory.location();
        let allocation = Self { plane: Plane { data, step: step as isize, row_bytes, height, location }, memory };
        if step > Plane::LIMIT { Err(Error::TooLarge) } else { Ok(allocation) }
    }

    /// `bytes` with no gaps. Its rows are only a way past the limit on a row's bytes.
    pub fn in_one_piece(bytes: usize, memory: Memory) -> Result<Self> {
        const ROW_BYTES: usize = 1 << 16;
        Self::new(Size::new(bytes.min(ROW_BYTES), bytes.div_ceil(ROW_BYTES)), 1, memory)
    }

    /// Gives up ownership, and returns the address and the step in bytes.
    pub fn into_raw(self) -> (NonNull<u8>, usize) {
        let plane = std::mem::ManuallyDrop::new(self).plane;
        match plane.location {
            Location::Device => RAW_ON_GPU
                .get_or_init(Mutex::default)
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(plane.data.addr()),
            Location::Host => forget_on_gpu(plane.data),
        };
        (NonNull::new(plane.data).expect("an allocation is not null"), plane.step as usize)
    }

    /// Frees what [`into_raw`](Self::into_raw) returned, once queued GPU work is done with it.
    ///
    /// # Safety
    /// `data` must come from there, or from CUDA's allocators, and must not be used again.
    pub unsafe fn free_raw(data: NonNull<u8>) -> Result<()> {
        match (forget_on_gpu(data.as_ptr()), cuda::locate(data.as_ptr())) {
            // It has gone with its context.
            (true, Location::Host) => Ok(()),
            // SAFETY: the memory is from one of these allocators, `locate` tells which, and this is its last use.
            (_, location) => unsafe { free(data.as_ptr(), location) },
        }
    }

    /// The same, but device memory is kept for a later allocation of the same `size`, in bytes and rows.
    ///
    /// # Safety
    /// `data` and `step` must come from [`into_raw`](Self::into_raw) of an allocation of that size, and it must not be used again.
    pub unsafe fn recycle_raw(data: NonNull<u8>, size: Size, step: usize) -> Result<()> {
        // SAFETY: the memory is from `new`, with that shape, and this is its last use.
        unsafe {
            match cuda::is_host_readable(data.as_ptr()) {
                true => Self::free_raw(data),
                false => cuda::recycled::keep(data.as_ptr(), size.width, size.height, step),
            }
        }
    }

    pub(super) fn fill_with_zeros(&mut self) -> Result<()> {
        let (data, bytes) = (self.plane.data, self.plane.step as usize * self.plane.height);
        if self.memory == Memory::Device {
            // SAFETY: the allocation holds these bytes.
            unsafe { cuda::fill_with_zeros(data, bytes) }?;
            return Stream::DEFAULT.synchronize();
        }
        // SAFETY: the allocation holds these bytes, and the host can reach them.
        unsafe { ptr::write_bytes(data, 0, bytes) };
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `self` owns the memory. Freeing fails only once its context is gone, and it with it.
        let _ = unsafe { free(self.plane.data, self.plane.location) };
    }
}

/// From the C allocator, which can free without being told the size.
/// # Safety
/// `data` must come from `location`'s allocator, and not be used again.
unsafe fn free(data: *mut u8, location: Location) -> Result<()> {
    // SAFETY: `data` is not used again, and goes back to the allocator that it came from.
    unsafe { if location == Location::Device { cuda::free(data) } else { heap::free(data) } }
}
