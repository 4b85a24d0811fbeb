//! The boundary that every export goes through. It sets the caller's float mode aside, stops panics, and turns a
//! failure into a status and the thread's last error message.

use std::cell::RefCell;
use std::ffi::c_char;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use oxpp_base::os::environment::{Log, print_line};
use oxpp_base::os::float_mode::in_default_float_mode;
use oxpp_base::{Location, with_host_memory_on_gpu};

use crate::enums::*;
use crate::failure::{Failure, Outcome};
use crate::images::Call;
use crate::release::numbered;

const MESSAGE_BYTES: usize = 512;

thread_local! {
    /// It has no destructor, since registering one takes memory that a failing call may not have.
    static LAST_ERROR: RefCell<[u8; MESSAGE_BYTES]> = const { RefCell::new([0; MESSAGE_BYTES]) };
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
    let status = numbered(details.status);
    log(function, &call, status, &reason);
    LAST_ERROR.with_borrow_mut(|message| {
        message.fill(0);
        // One that is too long is cut short.
        let _ = write!(&mut message[..MESSAGE_BYTES - 1], "{function}{reason}");
    });
    status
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
