//! The functions that belong to no family. Each module is named after its header.

mod convolutionSeparable_common;
mod nppcore;
mod nppi_support_functions;
mod nppi_threshold_and_compare_operations;
pub mod oxpp;
