//! The C functions of the geometry family. `tables` lists them, and NPP's conventions are chosen here.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod exports;
mod modes;
mod preprocess;
mod quads;
mod rectangles;
mod resize;
mod warp;

use modes::*;
pub use modes::{RESIZE_MODES, interpolation};
use rectangles::*;
pub use resize::npp_resize_settings;
use resize::*;
use warp::*;

// C may pass any integer for an enum, so the functions check these.
type OxppConvention = std::ffi::c_int;
type OxppYuvStandard = std::ffi::c_int;
type OxppYuvRange = std::ffi::c_int;

oxpp_ffi_arguments::generated_functions! {
    use oxpp_geometry::*;
}
