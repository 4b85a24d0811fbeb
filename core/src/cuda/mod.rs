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
