//! The C functions of the linear family, which `tables` lists. NPP has none of them.

#![allow(missing_docs, reason = "the headers are the manual")]
#![allow(non_snake_case, reason = "C's names")]
#![allow(clippy::missing_safety_doc, reason = "every export has C's contract: pointers are as its header says")]

oxpp_ffi_arguments::generated_functions! {
    use oxpp_linear::*;
}
