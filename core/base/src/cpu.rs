//! Runs an operation's work on the CPU. Neither the instruction level nor the threads change a result.

use crate::os::float_mode::in_default_float_mode;
use crate::os::memory;
pub use crate::os::pool::{
    MAX_THREADS, TASK_COST, num_threads, set_num_threads, share, share_eagerly, threads_at_once, threads_for,
};
pub use crate::simd::{Level, level, set_level};
use crate::{Result, Stream};

/// Every operation on the CPU runs through this: after the GPU's work that could be using its memory, in the default
/// float mode, and with an error if memory runs out.
#[inline]
pub fn run(stream: Stream, mut work: impl FnMut()) -> Result<()> {
    try_run(stream, &mut || {
        work();
        Ok(())
    })
}

/// The same for work that can be refused.
pub fn try_run(stream: Stream, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
    stream.await_host_memory()?;
    memory::catching(|| in_default_float_mode(work))
}
