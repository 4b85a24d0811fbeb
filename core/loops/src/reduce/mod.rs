//! The reduction loop: a few totals for each channel, from every pixel of one or two images.
//!
//! Parts of the images give totals, which are merged in a fixed order. What results follow from the merged totals is
//! for the operation to say: in a closure on the CPU, and on the GPU in its report. That is a kernel of its own, unless one
//! block takes the whole image.

mod blocks;
mod call;
mod cpu;
mod gpu;
mod lanes;
mod params;
mod results;
mod rows;
mod tasks;
mod totals;
mod walk;

pub use self::call::{ReduceCall, Reduction};
pub use self::gpu::{scratch_bytes, take_scratch};
pub use self::lanes::{Fold, Lanes};
pub use self::params::*;
pub use self::results::ResultRow;
pub use self::rows::{host_row, host_row_mut};
pub use self::tasks::{collect_shared, reduce_shared};
pub use self::totals::{ChannelTotals, Constants, Field, Merge, NO_TOTALS, Total, Totals};
pub use self::walk::{CHANNELS, Stretch, Tile, Walk};
