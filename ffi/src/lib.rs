//! liboxpp. It links each family's C functions, and has those that belong to none.
//!
//! Those in `exports` are written by hand, one module to a header.

#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

// A crate that is never named would not be linked.
use {oxpp_ffi_colour as _, oxpp_ffi_linear as _, oxpp_ffi_segment as _, oxpp_ffi_statistics as _};

mod allocation;
mod exports;
mod pipeline;

/// Running out of memory must end a call, and not the program.
#[global_allocator]
static ALLOCATOR: oxpp_core::cpu::ReserveAllocator = oxpp_core::cpu::ReserveAllocator;

oxpp_ffi_arguments::generated_functions! {
    use crate::allocation::*;
}
