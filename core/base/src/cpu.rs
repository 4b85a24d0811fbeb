//! The CPU back end's settings: its instruction level and its threads. Neither changes a result.

pub(crate) mod blockwise;
mod cores;
mod float_mode;
pub(crate) mod half;
mod job;
mod level;
pub(crate) mod memory;
pub(crate) mod narrow;
pub(crate) mod permute;
mod pool;
pub(crate) mod store;
pub(crate) mod table;

pub use float_mode::in_default_float_mode;
pub use level::{Level, level, set_level};
pub(crate) use level::{Token, align_stack, dispatch};
pub use memory::ReserveAllocator;
pub use pool::{MAX_THREADS, num_threads, set_num_threads};
pub(crate) use pool::{TASK_COST, keep_code_mapped, share, threads_for};

use crate::{Result, Stream};

/// Every operation on the CPU runs through this: after the GPU's work that could be using its memory, in the default
/// float mode, and with an error if memory runs out.
#[inline]
pub(crate) fn run(stream: Stream, mut work: impl FnMut()) -> Result<()> {
    try_run(stream, &mut || {
        work();
        Ok(())
    })
}

/// The same for work that can be refused.
pub(crate) fn try_run(stream: Stream, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
    stream.await_host_memory()?;
    memory::catching(|| in_default_float_mode(work))
}
