//! The boundary that every export goes through. It sets the caller's float mode aside, stops panics, and turns a
//! failure into a status and the thread's last error message.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use oxpp_core::cpu::in_default_float_mode;
use oxpp_core::settings::{Log, print_line};
use oxpp_core::{Error, Location, with_host_memory_on_gpu};

use crate::arguments::Call;
use crate::enums::*;
use crate::exports::oxpp::{OXPP_NO_GPU_ERROR, OXPP_NO_KERNELS_ERROR};

const MESSAGE_BYTES: usize = 512;

thread_local! {
    /// It has no destructor, since registering one takes memory that a failing call may not have.
    static LAST_ERROR: RefCell<[u8; MESSAGE_BYTES]> = const { RefCell::new([0; MESSAGE_BYTES]) };
}

/// Boxed, so that the thousands of exports pass a single word around.
pub struct Failure(Box<Details>);

struct Details {
    status: NppStatus,
    /// `None` leaves it to the guard, for a failure of the call as a whole.
    argument: Option<&'static str>,
    cause: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(status: NppStatus, argument: &'static str, cause: String) -> Self {
        Self(Box::new(Details { status, argument: Some(argument), cause }))
    }

    #[cold]
    pub fn blaming(argument: &'static str, error: Error) -> Self {
        Self::new(status_of(&error), argument, error.to_string())
    }

    /// Says which item of a list is at fault.
    pub fn within(mut self, item: &str) -> Self {
        self.0.cause += &format!(", in {item}");
        self
    }

    fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(NPP_ERROR, "internal error", text.unwrap_or("a panic").into())
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let argument = matches!(error, Error::Cuda { .. }).then_some("nppStreamCtx");
        Self(Box::new(Details { status: status_of(&error), argument, cause: error.to_string() }))
    }
}

fn status_of(error: &Error) -> NppStatus {
    match error {
        Error::NullPointer => NPP_NULL_POINTER_ERROR,
        Error::Misaligned { .. } => NPP_ALIGNMENT_ERROR,
        Error::Empty | Error::TooLarge | Error::SizeMismatch(..) => NPP_SIZE_ERROR,
        Error::ShortStep { .. } => NPP_STEP_ERROR,
        Error::UnevenStep { .. } => NPP_NOT_EVEN_STEP_ERROR,
        Error::OutOfBounds => NPP_OUT_OFF_RANGE_ERROR,
        Error::MixedMemory | Error::HostWorkInCapture => NPP_INVALID_DEVICE_POINTER_ERROR,
        Error::NotHostMemory => NPP_INVALID_HOST_POINTER_ERROR,
        Error::OutOfMemory { .. } => NPP_MEMORY_ALLOCATION_ERR,
        Error::TapCount { .. } => NPP_MASK_SIZE_ERROR,
        Error::Anchor { .. } => NPP_ANCHOR_ERROR,
        Error::Channel(_) | Error::Setting { .. } => NPP_BAD_ARGUMENT_ERROR,
        Error::EmptyRange => NPP_SCALE_RANGE_ERROR,
        Error::Fraction => NPP_RANGE_ERROR,
        Error::UnsupportedLevel(_) => NPP_NOT_SUPPORTED_MODE_ERROR,
        Error::NoKernels => OXPP_NO_KERNELS_ERROR,
        Error::NoGpu(_) | Error::UnusableGpu(_) => OXPP_NO_GPU_ERROR,
        Error::Cuda { .. } => NPP_CUDA_KERNEL_EXECUTION_ERROR,
        _ => NPP_ERROR,
    }
}

#[inline(never)]
pub fn guard(function: &'static str, body: &mut dyn FnMut(&mut Call) -> Outcome) -> NppStatus {
    let mut attempt = || {
        let mut call = Call::default();
        let outcome = catch_unwind(AssertUnwindSafe(|| in_default_float_mode(&mut || body(&mut call))));
        (call, outcome.unwrap_or_else(|payload| Err(Failure::from_panic(payload))))
    };
    let (call, outcome) = match attempt() {
        // Nothing has been written, and some GPUs can take the host memory too.
        (call, Err(refusal)) if refusal.0.status == NPP_INVALID_DEVICE_POINTER_ERROR => {
            with_host_memory_on_gpu(attempt).unwrap_or((call, Err(refusal)))
        }
        finished => finished,
    };
    let Err(Failure(details)) = outcome else {
        log(function, &call, NPP_SUCCESS, "");
        return NPP_SUCCESS;
    };
    let argument = details.argument.or(call.first_pointer()).map(|name| format!("{name}: ")).unwrap_or_default();
    let reason = format!(": {argument}{}", details.cause);
    log(function, &call, details.status, &reason);
    LAST_ERROR.with_borrow_mut(|message| {
        message.fill(0);
        // One that is too long is cut short.
        let _ = write!(&mut message[..MESSAGE_BYTES - 1], "{function}{reason}");
    });
    details.status
}

fn log(function: &str, call: &Call, status: NppStatus, reason: &str) {
    if Log::wanted() == Log::Calls {
        let device = call.location().map_or("host", |location| if location == Location::Host { "CPU" } else { "GPU" });
        print_line(format_args!("{function} on the {device}: status {status}{reason}"));
    }
}

/// For a function that returns a pointer, and null on failure.
pub fn guard_pointer<T>(function: &'static str, body: &mut dyn FnMut(&mut Call) -> Outcome<*mut u8>) -> *mut T {
    let mut pointer = std::ptr::null_mut();
    guard(function, &mut |call| body(call).map(|result| pointer = result));
    pointer.cast()
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}
