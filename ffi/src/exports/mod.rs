//! The functions that belong to no family. Each module is named after its header, and `oxpp_*` are in `oxpp.h`.

pub mod nppcore;
pub mod nppi_support_functions;
pub mod npps_support_functions;
pub mod oxpp;
pub mod oxpp_devices;
pub mod oxpp_pipeline;
pub mod oxpp_streams;
