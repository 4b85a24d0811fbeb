//! liboxpp's C interface. It converts arguments and calls `oxpp-core`, and does no arithmetic.
//!
//! Most functions come from the tables in `ffi/tables`. Those in `exports` are written by hand, one
//! module to a header.

#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod arguments;
mod exports;
mod guard;
mod types;

/// Running out of memory must end a call, and not the program.
#[global_allocator]
static ALLOCATOR: oxpp_core::cpu::ReserveAllocator = oxpp_core::cpu::ReserveAllocator;

#[allow(dead_code, reason = "the headers declare more than is used here")]
mod enums {
    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}

#[allow(
    unused_unsafe,
    unused_variables,
    clippy::let_unit_value,
    clippy::identity_op,
    clippy::needless_question_mark,
    reason = "one template serves all forms"
)]
mod functions {
    use std::ffi::{c_int, c_void};

    use oxpp_core::*;

    use crate::arguments::*;
    use crate::enums::*;
    use crate::guard::{guard, guard_pointer};
    use crate::types::*;

    // These hide the C structs of the same names and layouts.
    type Npp16f = f16;
    type Npp16sc = Complex<i16>;
    type Npp32sc = Complex<i32>;
    type Npp32fc = Complex<f32>;

    include!(concat!(env!("OUT_DIR"), "/functions.rs"));
}
