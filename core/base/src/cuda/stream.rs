use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys::{CUgraph, CUresult, CUstream};

use super::driver::{Driver, call};
use crate::Result;

/// `cudaStreamPerThread`, the last of the handles that name a context's default streams.
const PER_THREAD: usize = 2;

/// The CUDA stream that orders GPU work. Work on the CPU waits for it only where the GPU can read ordinary host memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(*mut c_void);

// SAFETY: any thread may use a stream's handle.
unsafe impl Send for Stream {}
// SAFETY: the driver locks a stream itself, so threads may use it at once.
unsafe impl Sync for Stream {}

impl Stream {
    /// The legacy default stream.
    pub const DEFAULT: Self = Self(ptr::null_mut());

    /// Borrows a `cudaStream_t` or `CUstream`.
    ///
    /// # Safety
    /// The stream must outlive every use of the result. An [`Image`](crate::Image) waits only for
    /// the context that allocated it, so work in another must finish before the image is dropped.
    pub const unsafe fn from_raw(handle: *mut c_void) -> Self {
        Self(handle)
    }

    /// Its `cudaStream_t`.
    pub fn as_raw(self) -> *mut c_void {
        self.0
    }

    /// The graph that it is being captured into.
    pub(super) fn graph(self, driver: &Driver) -> Result<Option<CUgraph>> {
        let (mut status, mut graph, unwanted) = (0, ptr::null_mut(), ptr::null_mut());
        // SAFETY: a `Stream` is a live stream. The calls write an integer and a handle, and pass over null places.
        unsafe {
            call!(driver, cuStreamIsCapturing(self.handle(), &mut status))?;
            if status == 0 {
                return Ok(None);
            }
            call!(
                driver,
                cuStreamGetCaptureInfo_v2(self.handle(), &mut status, unwanted, &mut graph, unwanted, unwanted)
            )?;
        }
        Ok(Some(graph))
    }

    /// Whether it is the legacy stream while one that it would wait for is captured. Using it would spoil that capture.
    pub(super) fn is_beside_capture(self, driver: &Driver) -> bool {
        // SAFETY: a `Stream` is a live stream, and it writes one integer.
        let code = unsafe { (driver.cuStreamIsCapturing)(self.handle(), &mut 0) };
        code == CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT as u32
    }

    pub(super) fn is_default(self) -> bool {
        self.0.addr() <= PER_THREAD
    }

    pub(super) fn handle(self) -> CUstream {
        self.0.cast()
    }
}
