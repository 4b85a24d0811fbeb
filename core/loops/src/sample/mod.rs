//! What the operations that move pixels to other places share: their images, their tiles, and their filters.
//! `kernels/loops/sample` has the twins, which take the same floating-point steps.

mod fused;
mod grid;
mod images;
mod pairs;
mod params;
mod samples;
mod weights;

pub use fused::{byte_sums, lacks_fma, times_plus};
pub use grid::{channel_slot, skew, tile_grid};
pub use images::{AnyPairs, GeometryLayout, Pairs};
pub use pairs::{Members, PairSet, PixelFormat, detach_sources, locate_list};
pub use params::{ImagePair, PairList, Region, TileGrid};
pub use samples::{InDoubles, Real, Sample};
pub use weights::{
    Interpolation, LANCZOS_STEPS, lagrange, lanczos, lanczos_weights, lanczos4, norm, two_parameter_cubic,
};
