//! The C functions of the pointwise family. `tables` lists them, and NPP's conventions are chosen here.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, reason = "NPP's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

mod choices;
mod conventions;
mod exports;
mod operands;
mod signals;

pub use choices::side;
pub use conventions::{npp_div, npp_exp, npp_ln};

oxpp_ffi_arguments::generated_functions! {
    use oxpp_pointwise::*;
    use crate::{choices::*, conventions::*, operands::*, signals::*};
}
