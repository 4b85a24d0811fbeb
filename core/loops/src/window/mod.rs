//! The window loop: each output is a function of a rectangle of the source around it.
//!
//! An operation makes a [`CheckedCall`] from its views, and gives it to a [`WindowFilter`] with its terms: the numbers
//! that both back ends work from. On the CPU, the filter's function calls [`HostCall::walk`], and sees blocks of rows
//! that have their borders already. For a small square it calls [`HostCall::walk_squares`]. On the GPU, its launch
//! function picks a kernel and a shape of [`WindowLaunch`].

mod block;
mod call;
mod checked;
mod filter;
pub mod fold;
mod gpu;
mod host;
mod in_place;
pub mod lanewise;
mod params;
mod pixels;
mod ring;
pub mod row_sums;
mod rows;
pub mod runs;
mod shape;
mod source;
pub mod spans;
pub mod squares;

pub use self::block::{Block, BlockScratch};
pub use self::call::{Axis, Weights, WindowCall};
pub use self::checked::CheckedCall;
pub use self::filter::WindowFilter;
pub use self::gpu::{WindowKernel, WindowLaunch};
pub use self::host::HostCall;
pub use self::params::*;
pub use self::rows::{Load, load_reals, padded};
pub use self::shape::{MAX_TAPS, MAX_WINDOW_AREA, Window};
pub use self::source::{AnyFilterSource, FilterSource};
