//! A vector's direction, with the same bits on every device. Twin of `angle.cuh`.

use std::f32::consts::{FRAC_PI_2, PI};

/// `atan2(gy, gx)`, within 4e-7.
#[inline(always)]
pub fn angle(gx: f32, gy: f32) -> f32 {
    let (x, y) = (gx.abs(), gy.abs());
    let (smaller, larger) = if y > x { (x, y) } else { (y, x) };
    let t = if larger == 0.0 { 0.0 } else { smaller / larger };
    let mut sum = 0.002_866_225_7_f32;
    for term in
        [-0.016_165_737, 0.042_909_615, -0.075_289_64, 0.106_562_64, -0.142_089, 0.199_935_51, -0.333_331_47, 1.0]
    {
        sum = sum.mul_add(t * t, term);
    }
    let octant = if y > x { FRAC_PI_2 - sum * t } else { sum * t };
    let half = if gx < 0.0 { PI - octant } else { octant };
    if gy < 0.0 { -half } else { half }
}
