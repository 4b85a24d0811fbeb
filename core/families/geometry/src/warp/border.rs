//! The border of a warp's source. Twin of `EdgeSource` in `sources.cuh`.

use oxpp_base::{AnyValues, Border, BorderFill, ElementType, Size};

use super::params::{BORDER_REACH, WarpBorder};
use crate::regions::sides;

impl WarpBorder {
    /// Around a source whose sides are from 1 to [`BORDER_REACH`].
    pub(super) fn new(BorderFill { rule, value }: BorderFill, element: ElementType, size: Size) -> Self {
        let [x, y] = sides(size).map(|side| side as i32).map(|side| match rule {
            // A tap may lie two such periods out, and `taps` takes off one. The turn takes off the other.
            Border::Wrap if side == 2 => [2, 2],
            Border::Wrap => [side, 2 * BORDER_REACH as i32],
            Border::Reflect => [2 * side, 2 * side - 1],
            _ => [(2 * side - 2).max(1), 2 * side - 2],
        });
        Self {
            is_constant: rule == Border::Constant,
            is_endless: rule != Border::Constant,
            repeats: !matches!(rule, Border::Constant | Border::Replicate),
            periods: [x[0], y[0]],
            turns: [x[1], y[1]],
            constant: AnyValues::nearest(element, &value.map(f64::from)).words(),
        }
    }

    /// Where the `TAPS` pixels from `first` on are along an axis of the source. They may still lie outside it, where
    /// the edge or the constant stands for them.
    #[inline(always)]
    pub(super) fn taps<const TAPS: usize>(&self, axis: usize, first: i32) -> [i32; TAPS] {
        let (period, turn, before) = (self.periods[axis], self.turns[axis], (TAPS as i32 - 1) / 2);
        if !self.repeats {
            return std::array::from_fn(|i| first + i as i32);
        }
        let into_period = |i: i32| if i < 0 { i + period } else if i >= period { i - period } else { i };
        let near = into_period(first + before);
        let start = if (0..period).contains(&near) { near } else { near.rem_euclid(period) } - before;
        std::array::from_fn(|i| {
            let tap = into_period(start + i as i32);
            tap.min(turn - tap)
        })
    }
}
