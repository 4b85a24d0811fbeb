//! Streams and events that oxpp creates. Without a GPU they stand for work that is always finished.

use std::ffi::{c_uint, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cudarc::driver::sys::{CUevent, CUevent_flags, CUstream_flags};

use super::Stream;
use super::context::Current;
use super::driver::{Driver, call};
use crate::{Error, Result, require};

/// Streams that were dropped. A [`Stream`] may outlive its owner, so they are reused and never destroyed.
static IDLE_STREAMS: Mutex<Vec<(u64, Stream)>> = Mutex::new(Vec::new());

/// A stream of its own, which does not wait for the default stream. Work that is queued when it is dropped still runs,
/// and a later `OwnedStream` of the same context may get the same stream.
///
/// Without a GPU it is the default stream.
#[derive(Debug)]
pub struct OwnedStream {
    stream: Stream,
    /// A context's number is never used again, so a stream that a reset has destroyed is never taken.
    context: u64,
}

impl OwnedStream {
    /// On the thread's GPU.
    pub fn new() -> Result<Self> {
        let Some(current) = Current::if_gpu_preferred()? else {
            return Ok(Self { stream: Stream::DEFAULT, context: 0 });
        };
        let context = current.id()?;
        let mut idle = IDLE_STREAMS.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle.iter().position(|known| known.0 == context).map(|index| idle.swap_remove(index).1);
        Ok(Self { stream: reused.map_or_else(Stream::create, Ok)?, context })
    }

    /// What operations take.
    #[inline]
    pub fn stream(&self) -> Stream {
        self.stream
    }
}

impl Drop for OwnedStream {
    fn drop(&mut self) {
        if !self.stream.is_default() {
            IDLE_STREAMS.lock().unwrap_or_else(PoisonError::into_inner).push((self.context, self.stream));
        }
    }
}

impl Stream {
    /// A new stream that lasts until [`destroy`](Self::destroy), or without a GPU the default one.
    #[doc(hidden)]
    pub fn create() -> Result<Self> {
        Self::create_with_flags(CUstream_flags::CU_STREAM_NON_BLOCKING as c_uint)
    }

    /// The same with the flags of `cudaStreamCreateWithFlags`.
    #[doc(hidden)]
    pub fn create_with_flags(flags: u32) -> Result<Self> {
        let Some(current) = Current::if_gpu_preferred()? else { return Ok(Self::DEFAULT) };
        let mut handle = ptr::null_mut();
        // SAFETY: it writes one handle, which stays live until an unsafe call destroys it.
        unsafe {
            call!(current.driver, cuStreamCreate(&mut handle, flags))?;
            Ok(Self::from_raw(handle.cast()))
        }
    }

    /// Its queued work still runs. A default stream is left alone.
    ///
    /// # Safety
    /// No copy of it may be used afterwards.
    #[doc(hidden)]
    pub unsafe fn destroy(self) -> Result<()> {
        let Some(driver) = Driver::if_loaded().filter(|_| !self.is_default()) else { return Ok(()) };
        // SAFETY: the stream is live, and this is its last use.
        unsafe { call!(driver, cuStreamDestroy_v2(self.handle())) }
    }
}

/// A point in a stream's work, to wait for or to time. Until it is recorded, it counts as reached.
#[derive(Debug)]
pub struct Event {
    /// Null without a GPU.
    handle: CUevent,
    recorded: Option<Instant>,
    is_owned: bool,
    is_timed: bool,
}

// SAFETY: any thread may use an event's handle.
unsafe impl Send for Event {}
// SAFETY: the driver locks an event for itself, and recording takes `&mut self`.
unsafe impl Sync for Event {}

impl Event {
    /// On the thread's GPU.
    pub fn new() -> Result<Self> {
        Self::with_flags(0)
    }

    /// The same with the flags of `cudaEventCreateWithFlags`.
    pub fn with_flags(flags: u32) -> Result<Self> {
        let mut handle = ptr::null_mut();
        if let Some(current) = Current::if_gpu_preferred()? {
            // SAFETY: it writes one handle.
            unsafe { call!(current.driver, cuEventCreate(&mut handle, flags)) }?;
        }
        Ok(Self {
            handle,
            recorded: None,
            is_owned: true,
            is_timed: flags & CUevent_flags::CU_EVENT_DISABLE_TIMING as u32 == 0,
        })
    }

    /// Borrows a `cudaEvent_t`, which its owner may record too.
    ///
    /// # Safety
    /// The event must outlive the result.
    pub unsafe fn from_raw(handle: *mut c_void) -> Self {
        Driver::if_present();
        Self { handle: handle.cast(), recorded: None, is_owned: false, is_timed: true }
    }

    /// Its `cudaEvent_t`, which is null without a GPU.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.cast()
    }

    /// Puts it after the work that `stream` has now.
    pub fn record(&mut self, stream: Stream) -> Result<()> {
        if let Some(current) = self.context(stream)? {
            // SAFETY: the event and the stream are live.
            unsafe { call!(current.driver, cuEventRecord(self.handle, stream.handle())) }?;
        }
        self.recorded = Some(Instant::now());
        Ok(())
    }

    /// Makes the later work of `stream` wait for it. The thread does not wait.
    pub fn hold_back(&self, stream: Stream) -> Result<()> {
        let Some(current) = self.context(stream)? else { return Ok(()) };
        // SAFETY: the event and the stream are live.
        unsafe { call!(current.driver, cuStreamWaitEvent(stream.handle(), self.handle, 0)) }
    }

    /// Waits until it is reached.
    pub fn synchronize(&self) -> Result<()> {
        let Some(driver) = self.driver() else { return Ok(()) };
        // SAFETY: the event is live.
        unsafe { call!(driver, cuEventSynchronize(self.handle)) }
    }

    /// Whether it has been reached.
    pub fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is live.
        self.driver()
            .map_or(Ok(true), |driver| driver.is_ready("cuEventQuery", unsafe { (driver.cuEventQuery)(self.handle) }))
    }

    /// Waits for both, and gives the time from `start` to it, or zero if it came first. Both must have been recorded.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        const UNRECORDED: Error = Error::Setting { name: "each event", rule: "recorded first" };
        require(self.is_timed && start.is_timed, "each event", "created with timing")?;
        let (Some(driver), mut milliseconds) = (self.driver(), 0.0) else {
            return self.recorded.zip(start.recorded).map(|(to, from)| to - from).ok_or(UNRECORDED);
        };
        start.synchronize().and_then(|()| self.synchronize())?;
        // SAFETY: both events are live, and it writes one float.
        let timed = unsafe { call!(driver, cuEventElapsedTime(&mut milliseconds, start.handle, self.handle)) };
        // Only the driver knows whether an event was recorded through its handle.
        timed.map_err(|error| if start.recorded.and(self.recorded).is_some() { error } else { UNRECORDED })?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1e3))
    }

    fn driver(&self) -> Option<&'static Driver> {
        Driver::if_loaded().filter(|_| !self.handle.is_null())
    }

    fn context(&self, stream: Stream) -> Result<Option<Current>> {
        self.driver().map(|_| Current::for_stream(stream, ptr::null())).transpose()
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Some(driver) = self.driver().filter(|_| self.is_owned) {
            // SAFETY: `self` owns the event.
            unsafe { (driver.cuEventDestroy_v2)(self.handle) };
        }
    }
}
