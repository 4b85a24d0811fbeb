//! The GPU back end's runtime. It needs only the driver, and only once GPU memory is in play.

#![allow(missing_docs, reason = "what programs use is documented, and the rest is for oxpp's own crates")]

mod attributes;
mod context;
mod device;
mod driver;
mod event;
pub mod kernel;
mod launch;
mod memory;
mod pageable;
mod params;
mod properties;
pub(crate) mod recycled;
mod scratch;
mod stream;
mod support;

mod compiler {
    include!(concat!(env!("OUT_DIR"), "/compiler.rs"));
}

pub use device::{Device, DeviceMemory, pin, unpin};
pub use event::{Event, OwnedStream};
pub use kernel::Kernel;
pub use launch::Launcher;
pub(crate) use memory::{allocate_pinned, allocate_pitched, await_users, copy, fill_with_zeros, free};
pub use memory::{is_host_readable, locate};
pub use pageable::with_host_memory_on_gpu;
pub use params::{DevicePlane, Divisor};
pub use properties::GpuProperties;
pub use scratch::StreamMemory;
pub use stream::Stream;
pub use support::gpu_name;
pub(crate) use support::is_gpu_preferred;

/// Threads that run in step.
pub const WARP: usize = 32;
/// The least that a GPU writes to its memory.
pub const SECTOR_BYTES: usize = 32;
