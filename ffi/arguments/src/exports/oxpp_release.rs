//! The headers refer to this function weakly, which takes nothing from a static library. It is in one module with its
//! variable, and so in one object file, which every function that depends on the release brings in.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use oxpp_base::os::environment::print_line;

use crate::enums::*;
use crate::releases::{NAMES, Release};

pub(crate) static STATED: OnceLock<&Release> = OnceLock::new();

/// Says which release of NPP the program was built for, by its version of CUDA, such as "12.8". The headers call it at
/// start-up if OXPP_NPP_RELEASE is defined. It overrides the environment variable. It refuses an unknown release, or
/// another than it was first given, and says why on standard error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppSetNppRelease(pName: *const c_char) -> NppStatus {
    if pName.is_null() {
        return NPP_NULL_POINTER_ERROR;
    }
    // SAFETY: a pointer that is not null leads to a C string.
    let name = unsafe { CStr::from_ptr(pName) }.to_string_lossy();
    match Release::by_name(&name).map(|wanted| (wanted.cuda, *STATED.get_or_init(|| wanted))) {
        Some((wanted, stated)) if wanted == stated.cuda => return NPP_SUCCESS,
        Some((_, stated)) => {
            print_line(format_args!("part of the program is built for CUDA {name}, and part for {}", stated.name()))
        }
        None => print_line(format_args!("oxppSetNppRelease: `{name}` is not {NAMES}")),
    }
    NPP_BAD_ARGUMENT_ERROR
}
