use std::ffi::{c_uint, c_void};
use std::sync::{PoisonError, RwLock};

use oxpp_core::{Error, Event, Stream};
use oxpp_ffi_arguments::*;

use crate::allocation::hand_out;

/// A point in a stream's work, to wait for or to time. Until it is recorded, it counts as reached.
pub struct OxppEvent(RwLock<Event>);

/// # Safety
/// `handle` must be null, or a live event.
unsafe fn event<'a>(handle: Named<*mut OxppEvent>) -> Outcome<&'a RwLock<Event>> {
    // SAFETY: a handle that is not null leads to a live box, which is only ever shared.
    unsafe { handle.value.as_ref() }.map(|event| &event.0).ok_or_else(|| handle.blame(Error::NullPointer))
}

fn boxed(event: Event) -> *mut OxppEvent {
    Box::into_raw(Box::new(OxppEvent(event.into())))
}

fn shared(event: &RwLock<Event>) -> impl std::ops::Deref<Target = Event> {
    event.read().unwrap_or_else(PoisonError::into_inner)
}

/// Creates a CUDA stream that does not wait for the default stream. Where oxppGetDefaultMemory is the host's, it is
/// NULL, which every function takes. So is it on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamCreate(phStream: *mut cudaStream_t) -> NppStatus {
    // SAFETY: the C caller's pointer is null or writable.
    guard("oxppStreamCreate", &mut |_| unsafe { hand_out(named!(phStream), || Ok(Stream::create()?.as_raw())) })
}

/// The same with the flags of cudaStreamCreateWithFlags. With 0, the stream and the default stream wait for each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamCreateWithFlags(phStream: *mut cudaStream_t, nFlags: c_uint) -> NppStatus {
    // SAFETY: the C caller's pointer is null or writable.
    guard("oxppStreamCreateWithFlags", &mut |_| unsafe {
        hand_out(named!(phStream), || Ok(Stream::create_with_flags(nFlags)?.as_raw()))
    })
}

/// Destroys a stream. Its queued work still runs. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamDestroy(hStream: cudaStream_t) -> NppStatus {
    // SAFETY: the C caller owns the stream, and does not use it again.
    guard("oxppStreamDestroy", &mut |_| Ok(unsafe { Stream::from_raw(hStream).destroy() }?))
}

/// Waits for the work in a stream. Without a GPU there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamSynchronize(hStream: cudaStream_t) -> NppStatus {
    // SAFETY: the C caller's stream is live.
    guard("oxppStreamSynchronize", &mut |_| Ok(unsafe { Stream::from_raw(hStream) }.synchronize()?))
}

/// Tells whether all of a stream's work is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamQuery(hStream: cudaStream_t, pIsIdle: *mut bool) -> NppStatus {
    guard("oxppStreamQuery", &mut |_| {
        // SAFETY: the C caller's stream is live, and its pointer is null or writable.
        unsafe { *out(named!(pIsIdle))? = Stream::from_raw(hStream).is_idle()? };
        Ok(())
    })
}

/// Has the driver's thread call a function after a stream's work so far. Later work waits for it, and it must call
/// neither CUDA nor oxpp. Without a GPU it is called at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamCallHost(
    hStream: cudaStream_t,
    pFunction: Option<unsafe extern "C" fn(pArgument: *mut c_void)>,
    pArgument: *mut c_void,
) -> NppStatus {
    guard("oxppStreamCallHost", &mut |_| {
        let function = pFunction.ok_or_else(|| Failure::blaming("pFunction", Error::NullPointer))?;
        // SAFETY: the C caller's stream is live, and its function takes that argument.
        Ok(unsafe { Stream::from_raw(hStream).then_call(function, pArgument) }?)
    })
}

/// Makes a stream's later work wait for an event. The thread does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppStreamWaitEvent(hStream: cudaStream_t, hEvent: *mut OxppEvent) -> NppStatus {
    // SAFETY: the C caller's stream is live, and its event is null or live.
    guard("oxppStreamWaitEvent", &mut |_| unsafe {
        Ok(shared(event(named!(hEvent))?).hold_back(Stream::from_raw(hStream))?)
    })
}

/// Creates an event. Without a GPU, it keeps the time at which it is recorded. On failure *phEvent is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventCreate(phEvent: *mut *mut OxppEvent) -> NppStatus {
    // SAFETY: the C caller's pointer is null or writable.
    guard("oxppEventCreate", &mut |_| unsafe { hand_out(named!(phEvent), || Ok(boxed(Event::new()?))) })
}

/// The same with the flags of cudaEventCreateWithFlags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventCreateWithFlags(phEvent: *mut *mut OxppEvent, nFlags: c_uint) -> NppStatus {
    // SAFETY: the C caller's pointer is null or writable.
    guard("oxppEventCreateWithFlags", &mut |_| unsafe {
        hand_out(named!(phEvent), || Ok(boxed(Event::with_flags(nFlags)?)))
    })
}

/// Creates an event that stands for a cudaEvent_t, which must outlive it. Destroying it leaves that one alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventWrap(phEvent: *mut *mut OxppEvent, hCudaEvent: *mut c_void) -> NppStatus {
    // SAFETY: the C caller's pointer is null or writable, and its event outlives the result.
    guard("oxppEventWrap", &mut |_| unsafe { hand_out(named!(phEvent), || Ok(boxed(Event::from_raw(hCudaEvent)))) })
}

/// Gives an event's cudaEvent_t, which is NULL without a GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventGetHandle(hEvent: *mut OxppEvent, phCudaEvent: *mut *mut c_void) -> NppStatus {
    // SAFETY: the C caller's event is null or live, and its pointer is null or writable.
    guard("oxppEventGetHandle", &mut |_| unsafe {
        hand_out(named!(phCudaEvent), || Ok(shared(event(named!(hEvent))?).as_raw()))
    })
}

/// Tells whether an event has been reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventQuery(hEvent: *mut OxppEvent, pIsReached: *mut bool) -> NppStatus {
    guard("oxppEventQuery", &mut |_| {
        // SAFETY: the C caller's event is null or live, and its pointer is null or writable.
        unsafe { *out(named!(pIsReached))? = shared(event(named!(hEvent))?).is_reached()? };
        Ok(())
    })
}

/// Frees an event. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventDestroy(hEvent: *mut OxppEvent) -> NppStatus {
    guard("oxppEventDestroy", &mut |_| {
        // SAFETY: the C caller owns the handle, which came from a box.
        drop((!hEvent.is_null()).then(|| unsafe { Box::from_raw(hEvent) }));
        Ok(())
    })
}

/// Puts an event after the work that a stream has now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventRecord(hEvent: *mut OxppEvent, hStream: cudaStream_t) -> NppStatus {
    // SAFETY: the C caller's stream is live, and its event is null or live.
    guard("oxppEventRecord", &mut |_| unsafe {
        Ok(event(named!(hEvent))?.write().unwrap_or_else(PoisonError::into_inner).record(Stream::from_raw(hStream))?)
    })
}

/// Waits until an event is reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventSynchronize(hEvent: *mut OxppEvent) -> NppStatus {
    // SAFETY: the C caller's event is null or live.
    guard("oxppEventSynchronize", &mut |_| Ok(shared(unsafe { event(named!(hEvent)) }?).synchronize()?))
}

/// Waits for two recorded events, and gives the milliseconds from the first to the second, or 0 if that came first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppEventElapsedTime(
    pMilliseconds: *mut Npp32f,
    hStart: *mut OxppEvent,
    hEnd: *mut OxppEvent,
) -> NppStatus {
    guard("oxppEventElapsedTime", &mut |_| {
        // SAFETY: the C caller's events are null or live, and its pointer is null or writable.
        let (result, start, end) =
            unsafe { (out(named!(pMilliseconds))?, event(named!(hStart))?, event(named!(hEnd))?) };
        // One thread must not take a lock twice.
        let (start, end) = (shared(start), (hStart != hEnd).then(|| shared(end)));
        let time = end.as_deref().unwrap_or(&start).since(&start);
        *result = 1e3 * time.map_err(|error| Failure::blaming("hStart or hEnd", error))?.as_secs_f32();
        Ok(())
    })
}
