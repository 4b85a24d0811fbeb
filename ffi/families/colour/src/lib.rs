//! The C functions of the colour family. `tables` lists them, and NPP's conventions are chosen here.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod conventions;
mod described;
mod exports;
mod frames;
mod lookups;
mod region;
mod video;

use oxpp_colour::{FixedMatrix as OxppFixedMatrix, TwistMatrix as OxppTwistMatrix, YuvMatrix as OxppYuvMatrix};

use self::exports::oxpp_colour::*;
use self::{conventions::*, described::*, frames::*, lookups::*, region::*, video::*};

/// C passes these by value, so they are integers until they are checked.
type OxppYuvStandard = std::ffi::c_int;
type OxppYuvRange = std::ffi::c_int;

oxpp_ffi_arguments::generated_functions! {
    use oxpp_colour::*;
}
