//! The functions that belong to no family. Each module is named after its header, and `oxpp_*` are in `oxpp.h`.

pub mod convolutionSeparable_common;
pub mod nppcore;
pub mod nppi_support_functions;
pub mod nppi_threshold_and_compare_operations;
pub mod npps_support_functions;
pub mod oxpp;
pub mod oxpp_pipeline;
pub mod oxpp_preprocess;
