//! The C functions of the filter family. `tables` lists them, and NPP's conventions are chosen here.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod conventions;
mod exports;
mod matching;
mod queries;
mod sources;
mod taps;
mod windows;

use self::{conventions::*, matching::*, queries::*};
pub use self::{sources::*, taps::*, windows::*};

// C may pass any integer for these enums, so each is checked by `variant`.
pub type OxppBorder = std::ffi::c_int;
type OxppChannels = std::ffi::c_int;
type OxppElement = std::ffi::c_int;

oxpp_ffi_arguments::generated_functions! {
    use oxpp_filter::*;
}
