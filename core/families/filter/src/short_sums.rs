//! The GPU's float sums of a few columns and then rows, which serve both means and separable filters.

use oxpp_base::{Result, shared_constants, shared_types};
use oxpp_loops::window::{TILE_ROWS, TILE_WIDTH, WindowKernel, WindowLaunch};

shared_constants! {
    /// The most taps on an axis of `ShortSeparable`.
    SHORT_SEPARABLE_TAPS = 17;
    /// The most scalars of its tile that have no outputs.
    SHORT_SEPARABLE_HALO = 48;
}

shared_types! {
    /// How such a sum becomes a result.
    struct ShortSumTerms {
        /// What it starts from. It is 0 for `ShortSeparable`.
        start: f32,
        /// Multiplies it.
        scale: f32,
        /// See `rounding`.
        rounder: f32,
    }
}

/// For `ShortSeparable`, whose tiles' last columns have no outputs.
pub fn in_short_tiles(
    launch: WindowLaunch<'_>,
    kernel: WindowKernel<ShortSumTerms>,
    terms: ShortSumTerms,
) -> Result<()> {
    let width = TILE_WIDTH as usize - (launch.call().x.window - 1) * launch.call().channels;
    launch.in_turns(kernel, terms, [width / 4 * 4, 2 * TILE_ROWS as usize], TILE_ROWS as usize)
}
