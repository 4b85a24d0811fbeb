//! A value from points that are joined by steps, lines or cubics. Twin of `lookup/curve.cuh`.

use bytemuck::{Pod, Zeroable};
use oxpp_base::numeric::Scalar;
use oxpp_base::settings;

use super::cells::Cells;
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
        on_line(self, [x0, y0, x1 - x0, y1 - y0])
    }

    fn of(number: f32, _: bool) -> f32 {
        number
    }
}

/// The curve from one point to the next, in floats. A cubic is the middle piece of the natural spline through points
/// `k - 1` to `k + 2`. Beyond the table's ends, the last line goes on for as far again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    /// The first point's level and value, and how far the next one's lie from those.
    pub line: [f32; 4],
    /// The weights of the bulge from each end, and their divisor.
    pub bulge: [f32; 4],
}

impl Piece {
    pub fn new<L: Level>(levels: &[L], values: &[L], k: usize) -> Self {
        let change = |points: &[L], i: usize| points[i + 1].cast::<f32>() - points[i].cast::<f32>();
        let (width, rise) = (change(levels, k), change(values, k));
        let gap = |i: usize| change(levels, i) / width;
        let slope = |i: usize| change(values, i) / gap(i);
        let (before, after) = (k.saturating_sub(1), (k + 1).min(levels.len() - 2));
        let (first_bend, second_bend) = (rise - slope(before), slope(after) - rise);
        let (p, q) = (2.0 + 2.0 * gap(before), 2.0 + 2.0 * gap(after));
        Self {
            line: [levels[k].cast(), values[k].cast(), width, rise],
            bulge: [q * first_bend - second_bend, p * second_bend - first_bend, p * q - 1.0, 0.0],
        }
    }
}

#[inline(always)]
pub fn on_line(x: f32, [level, value, width, rise]: [f32; 4]) -> f32 {
    value + (x - level) * rise / width
}

#[inline(always)]
pub fn on_spline(
    x: f32,
    Piece { line: [level, value, width, rise], bulge: [first, second, divisor, _] }: Piece,
) -> f32 {
    let t = (x - level) / width;
    let bulge = (first * (2.0 - t) + second * (1.0 + t)) / divisor;
    value + t * (rise + (t - 1.0) * bulge)
}

/// Narrows a bracket to the level at or below `x`. Even among unsorted levels, `x` stays from `k`'s up to `above`'s.
#[inline(always)]
pub fn search<L: Level>(x: L, levels: &[L], [mut k, mut above]: [usize; 2]) -> usize {
    // A first turn that is not needed changes nothing, and costs less than a branch.
    loop {
        let middle = (k + above) / 2;
        (k, above) = std::hint::select_unpredictable(x < levels[middle], (k, middle), (middle, above));
        if above - k <= 1 {
            return k;
        }
    }
}

/// `x` passes through unless it is from the first level to the last.
#[inline(always)]
pub fn on_curve<L: Level>(x: L, levels: &[L], values: &[L], cells: &Cells<'_>, settings: LookupSettings) -> L {
    let last = levels.len() - 1;
    if !(x >= levels[0] && x < levels[last]) {
        return if x == levels[last] && !settings.passes_last_level { values[last] } else { x };
    }
    let k = search(x, levels, cells.bracket(cells.cell(x)));
    match settings.joined {
        Joined::Steps => values[k],
        Joined::Linear => x.on_line([levels[k], levels[k + 1]], [values[k], values[k + 1]], settings.truncates),
        Joined::Cubic => L::of(on_spline(x.cast(), Piece::new(levels, values, k)), settings.truncates),
    }
}
