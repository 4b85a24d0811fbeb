//! The loops that operations share. Each checks a call, picks the device, and iterates on either back end. They know
//! bytes and sizes, and no operation's arithmetic. `kernels/loops` has their CUDA twins.

#![allow(missing_docs, reason = "what programs use is documented, and the rest is for oxpp's own families")]

pub mod flood;
pub mod frame;
pub mod map;
pub mod reduce;
pub mod sample;
pub mod window;
