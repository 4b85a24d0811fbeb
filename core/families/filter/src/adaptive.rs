//! What the filters share that weigh each pixel against the output's own. Twin of `adaptive.cuh`.

use std::f32::consts::LOG2_E;

use oxpp_loops::window::WindowCall;

/// The farthest that a bilateral or unsharp filter reaches, in pixels.
pub const FARTHEST_REACH: usize = 2047;
pub const LOWEST_POWER: f32 = -125.0;

/// The power of two, for each unit of squared distance, of a Gaussian with this variance.
pub fn falloff(variance: f32) -> f32 {
    (-0.5 * LOG2_E / variance).max(f32::MIN)
}

/// 2 to a power that is not positive, within 3e-7. Lower powers than `floor` count as that.
#[inline(always)]
pub fn decay(power: f32, floor: f32) -> f32 {
    const SHIFTER: f32 = 1.5 / f32::EPSILON;
    let power = if power > floor { power } else { floor };
    let shifted = power + SHIFTER;
    let f = power - (shifted - SHIFTER);
    let high = 0.001_326_472_f32.mul_add(f, 0.009_671_513).mul_add(f, 0.055_507_33).mul_add(f, 0.240_222_42);
    #[allow(clippy::approx_constant, reason = "it is fitted, and is not ln 2")]
    let near = high.mul_add(f, 0.693_147).mul_add(f, 1.0);
    f32::from_bits(near.to_bits().wrapping_add(shifted.to_bits() << 23))
}

pub fn squared_distance(call: &WindowCall<'_>, column: usize, row: usize) -> f32 {
    (column.abs_diff(call.x.centre).pow(2) + row.abs_diff(call.y.centre).pow(2)) as f32
}
