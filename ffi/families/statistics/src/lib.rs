//! The C functions of the statistics family. `tables` lists them, and NPP's conventions are chosen here.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod batches;
mod histograms;
mod results;
mod settings;
mod signals;

use self::{batches::*, histograms::*, results::*, settings::*, signals::*};

oxpp_ffi_arguments::generated_functions! {
    use oxpp_statistics::*;
}
