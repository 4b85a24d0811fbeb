//! The GPU back end's runtime. It needs only the driver, and only once GPU memory is in play.

mod context;
mod driver;
mod launch;
mod memory;
mod pageable;
mod properties;
mod scratch;
mod stream;
mod support;

pub(crate) use launch::Launcher;
pub use memory::is_host_readable;
pub(crate) use memory::{allocate_pinned, allocate_pitched, await_users, copy, fill_with_zeros, free, locate};
pub use pageable::with_host_memory_on_gpu;
pub use properties::GpuProperties;
pub(crate) use scratch::Scratch;
pub use stream::Stream;
pub use support::gpu_name;
pub(crate) use support::is_gpu_expected;

/// Threads that run in step.
pub(crate) const WARP: usize = 32;
/// The least that a GPU writes to its memory.
pub(crate) const SECTOR_BYTES: usize = 32;
