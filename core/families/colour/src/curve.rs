//! A value from points that are joined by steps, lines or cubics. Twin of `curve.cuh`.


use oxpp_base::numeric::Scalar;

/// The type of a curve's points: `i32` or `f32`.
pub trait Level: Scalar {
    #[doc(hidden)]
    fn on_line(self, levels: [Self; 2], values: [Self; 2]) -> Self;

    /// Truncated, if it is an integer.
    #[doc(hidden)]
    fn of(number: f32) -> Self;
}

impl Level for i32 {
    /// The change from the first value is truncated.
    fn on_line(self, [x0, x1]: [i32; 2], [y0, y1]: [i32; 2]) -> i32 {
        let change = (u64::from(self.abs_diff(x0)) * u64::from(y1.abs_diff(y0)) / u64::from(x1.abs_diff(x0))) as u32;
        if y1 < y0 { y0.wrapping_sub_unsigned(change) } else { y0.wrapping_add_unsigned(change) }
    }

    fn of(number: f32) -> i32 {
        number as i32
    }
}

impl Level for f32 {
    fn on_line(self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2]) -> f32 {
        y0 + (self - x0) * (y1 - y0) / (x1 - x0)
    }

    fn of(number: f32) -> f32 {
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

/// `x` passes through unless it is from the first level up to, and not at, the last.
pub fn on_curve<L: Level>(x: L, levels: &[L], values: &[L], kind: u32) -> L {
    let (mut k, mut above) = (0, levels.len() - 1);
    if !(x >= levels[k] && x < levels[above]) {
        return x;
    }
    // Even among unsorted levels, `x` stays from `k`'s up to `above`'s.
    while above - k > 1 {
        let middle = k.midpoint(above);
        (k, above) = std::hint::select_unpredictable(x < levels[middle], (k, middle), (middle, above));
    }
    match kind {
        TABLE_STEPS => values[k],
        TABLE_LINEAR => x.on_line([levels[k], levels[above]], [values[k], values[above]]),
        _ => L::of(on_spline(x, levels, values, k)),
    }
}
