//! How a launch's blocks cover its images.

use oxpp_base::cuda::Divisor;
use oxpp_base::{Error, Result};

use super::params::TileGrid;

/// The grid of `across` by `down` tiles for each of `pairs`, and how many tiles that is.
#[inline]
pub fn tile_grid(across: usize, down: usize, pairs: usize) -> Result<(TileGrid, usize)> {
    let tiles =
        (across * down).checked_mul(pairs).filter(|&tiles| tiles <= i32::MAX as usize).ok_or(Error::TooLarge)?;
    Ok((TileGrid { per_pair: Divisor::new((across * down) as u32), across: Divisor::new(across as u32) }, tiles))
}

/// The fewest pixels before `address` that reach a multiple of `alignment`, or 0 if none do.
#[inline]
pub fn skew(address: *const u8, pixel_bytes: usize, alignment: usize) -> usize {
    (0..alignment)
        .find(|pixels| address.addr().wrapping_sub(pixels * pixel_bytes).is_multiple_of(alignment))
        .unwrap_or(0)
}

/// Where 1, 3 or 4 channels stand in a table with an entry for each.
#[inline]
pub fn channel_slot(channels: u32) -> usize {
    channels as usize / 2
}
