//! What liboxpp's C functions share: the guard, C's types, and the checks that turn C arguments into Rust's. A failure
//! names the C parameter. `arguments.txt` describes the tables that most functions come from.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]

mod exports;
mod failure;
mod guard;
mod images;
mod oxpp_types;
mod release;
mod releases;
mod signals;
mod types;
mod values;

mod enums {
    include!(concat!(env!("OUT_DIR"), "/enums.rs"));
}

pub use self::releases::{RELEASES, Release};
pub use self::{enums::*, failure::*, guard::*, images::*, oxpp_types::*, release::*, signals::*, types::*, values::*};

/// Declares the module that holds the functions of a crate's tables. It sees the crate's root, and these imports.
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "the expressions call their own crate's functions")]
macro_rules! generated_functions {
    ($($import:item)*) => {
        #[allow(unused, improper_ctypes_definitions, clippy::all, reason = "one template serves all forms")]
        mod functions {
            use std::ffi::{c_int, c_uint, c_void};

            use oxpp_base::*;
            use $crate::*;

            use crate::*;
            $($import)*

            // These hide the C structs of the same names and layouts.
            type Npp16f = f16;
            type Npp16sc = Complex<i16>;
            type Npp32sc = Complex<i32>;
            type Npp32fc = Complex<f32>;
            type Npp64sc = Complex<i64>;
            type Npp64fc = Complex<f64>;

            include!(concat!(env!("OUT_DIR"), "/functions.rs"));
        }
    };
}
