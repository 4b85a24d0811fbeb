//! What template matching and large convolutions share: sums of products with a large window of taps, by Fourier
//! transforms of tiles in `f64`.
//!
//! A transform spreads its rounding errors over a whole tile, so every sum comes with the tile's [`Reach`], which bounds
//! them. Its user rounds the sum back to an exact integer, or accepts it, or else sums that output directly. Results
//! therefore do not depend on the transform, which differs between the devices.

mod cpu;
mod gpu;
mod plan;
mod reach;
mod terms;
mod tiles;

pub use self::cpu::{Correlator, Taps};
pub use self::gpu::{GpuCorrelation, Region};
pub use self::reach::*;
pub use self::terms::*;
pub use self::tiles::{Load, Tile, walk};
