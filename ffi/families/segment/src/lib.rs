//! The C functions of the segment family. `tables` lists them, and NPP's conventions are chosen here.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod contours;
mod detection;
mod distances;
mod fills;
mod geometry_lists;
mod labels;
mod region_info;
mod watershed;

use self::{
    contours::*, detection::*, distances::*, fills::*, geometry_lists::*, labels::*, region_info::*, watershed::*,
};

oxpp_ffi_arguments::generated_functions! {
    use oxpp_segment::*;
}
