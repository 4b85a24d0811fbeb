//! The CPU back end's settings: its instruction level and its threads. Neither changes a result.

pub(crate) mod blockwise;
mod float_mode;
pub(crate) mod half;
mod job;
mod level;
pub(crate) mod narrow;
pub(crate) mod permute;
mod pool;
pub(crate) mod store;
pub(crate) mod table;

pub use level::{Level, level, set_level};
pub(crate) use level::{Token, align_stack, dispatch};
pub use pool::{MAX_THREADS, num_threads, set_num_threads};
pub(crate) use pool::{TASK_COST, share};
