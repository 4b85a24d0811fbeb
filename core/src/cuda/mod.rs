//! The GPU back end's runtime. It needs only the driver, and only once GPU memory is in play.

mod context;
mod driver;
mod launch;
mod memory;
mod properties;
mod stream;

pub use context::gpu_name;
pub(crate) use launch::Launcher;
pub use memory::is_host_readable;
pub(crate) use memory::{allocate_pinned, allocate_pitched, await_users, copy, fill_with_zeros, free, locate};
pub use properties::GpuProperties;
pub use stream::Stream;

/// Threads that run in step.
pub(crate) const WARP: usize = 32;
/// The least that a GPU writes to its memory.
pub(crate) const SECTOR_BYTES: usize = 32;
