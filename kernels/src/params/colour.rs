//! Parameters of the colour kernels.

use crate::shared::{shared_constants, shared_structs};

shared_constants! {}

shared_structs! {}
