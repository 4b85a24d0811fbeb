//! The functions that no table gives.

mod convolutionSeparable_common;
