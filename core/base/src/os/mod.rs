//! The operating system's side: environment variables, memory, threads and the floating-point mode.

#![allow(missing_docs, reason = "only oxpp's own crates use these")]

pub mod environment;
pub mod float_mode;
pub(crate) mod heap;
mod job;
pub mod memory;
pub mod pool;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "linux.rs")]
pub mod system;
