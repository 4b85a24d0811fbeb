//! A value from points that are joined by steps, lines or cubics. Twin of `lookup/curve.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::settings;

use crate::matrix::{rounded, rounding_bias};

settings! {
    /// How a curve's points are joined.
    enum Joined {
        /// By lines.
        Linear,
        /// Each value holds up to the next level.
        Steps,
        /// Each pair by the natural spline through it and its two neighbours.
        Cubic,
    }

    /// The settings of a lookup on curves.
    struct LookupSettings {
        /// How the points are joined.
        joined: Joined = Joined::Linear,
        /// Whether an input at the last level passes through. A curve of bytes that has all 256 levels maps it anyway.
        passes_last_level: bool = false,
        /// Whether an integer on a cubic, or its change along a line, drops its fraction. Otherwise that is rounded,
        /// with ties away from zero.
        truncates: bool = false,
    }
}

/// The type of a curve's points: `i32` or `f32`.
pub trait Level: Scalar {
    fn on_line(self, levels: [Self; 2], values: [Self; 2], truncates: bool) -> Self;

    fn of(number: f32, truncates: bool) -> Self;
}

impl Level for i32 {
    #[inline]
    fn on_line(self, [x0, x1]: [i32; 2], [y0, y1]: [i32; 2], truncates: bool) -> i32 {
        let (product, width) = (u64::from(self.abs_diff(x0)) * u64::from(y1.abs_diff(y0)), u64::from(x1.abs_diff(x0)));
        let change = ((product + if truncates { 0 } else { width / 2 }) / width) as u32;
        if y1 < y0 { y0.wrapping_sub_unsigned(change) } else { y0.wrapping_add_unsigned(change) }
    }

    #[inline]
    fn of(number: f32, truncates: bool) -> i32 {
        rounded::<i32>(number, rounding_bias(truncates)) as i32
    }
}

impl Level for f32 {
    #[inline]
    fn on_line(self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], _: bool) -> f32 {
        y0 + (self - x0) * (y1 - y0) / (x1 - x0)
    }

    fn of(number: f32, _: bool) -> f32 {
        number
    }
}

/// The middle piece of the natural spline through points `k - 1` to `k + 2`. Beyond the table's ends,
/// the last line goes on for as far again.
fn on_spline<L: Level>(x: L, levels: &[L], values: &[L], k: usize) -> f32 {
    let change = |points: &[L], i: usize| points[i + 1].cast::<f32>() - points[i].cast::<f32>();
    let (width, rise) = (change(levels, k), change(values, k));
    let gap = |i: usize| change(levels, i) / width;
    let slope = |i: usize| change(values, i) / gap(i);
    let (before, after) = (k.saturating_sub(1), (k + 1).min(levels.len() - 2));
    let (first_bend, second_bend) = (rise - slope(before), slope(after) - rise);
    let (p, q) = (2.0 + 2.0 * gap(before), 2.0 + 2.0 * gap(after));
    let t = (x.cast::<f32>() - levels[k].cast::<f32>()) / width;
    let bulge =
        ((q * first_bend - second_bend) * (2.0 - t) + (p * second_bend - first_bend) * (1.0 + t)) / (p * q - 1.0);
    values[k].cast::<f32>() + t * (rise + (t - 1.0) * bulge)
}

/// `x` passes through unless it is from the first level to the last.
#[inline(always)]
pub fn on_curve<L: Level>(x: L, levels: &[L], values: &[L], settings: LookupSettings) -> L {
    let (mut k, mut above) = (0, levels.len() - 1);
    if !(x >= levels[k] && x < levels[above]) {
        return if x == levels[above] && !settings.passes_last_level { values[above] } else { x };
    }
    // Even among unsorted levels, `x` stays from `k`'s up to `above`'s.
    while above - k > 1 {
        let middle = k.midpoint(above);
        (k, above) = std::hint::select_unpredictable(x < levels[middle], (k, middle), (middle, above));
    }
    match settings.joined {
        Joined::Steps => values[k],
        Joined::Linear => x.on_line([levels[k], levels[above]], [values[k], values[above]], settings.truncates),
        Joined::Cubic => L::of(on_spline(x, levels, values, k), settings.truncates),
    }
}
