//! The operating system's side: environment variables, memory, threads and the floating-point mode.

#![allow(missing_docs, reason = "only oxpp's own crates use these")]

mod cores;
pub mod environment;
pub mod float_mode;
pub(crate) mod heap;
mod job;
pub mod memory;
pub mod pool;
