//! The exports that no table can give, in a module for each header.

pub mod nppi_threshold_and_compare_operations;
