//! The border of a warp's source. `positions.cuh` and `sources.cuh` take the same steps.

use oxpp_base::{AnyValues, Border, BorderFill, ElementType, Size};

use super::params::{BORDER_REACH, WarpBorder};
use crate::regions::sides;

const NO_TURN: u32 = u32::MAX;

impl WarpBorder {
    /// The source's edge repeats, and outputs that are not sampled are left.
    pub(super) const NONE: Self =
        Self { is_constant: false, is_endless: false, periods: [0; 2], turns: [NO_TURN; 2], constant: [0; 4] };

    /// Around a source whose sides are from 1 to [`BORDER_REACH`].
    pub(super) fn new(BorderFill { rule, value }: BorderFill, element: ElementType, size: Size) -> Self {
        let [x, y] = sides(size).map(|side| side as u32).map(|side| match rule {
            Border::Constant | Border::Replicate => [0, NO_TURN],
            // A tap may lie two such periods out, and `taps` takes off one. The turn takes off the other.
            Border::Wrap if side == 2 => [2, 2],
            Border::Wrap => [side, NO_TURN],
            Border::Reflect => [2 * side, 2 * side - 1],
            Border::Mirror => [(2 * side - 2).max(1), 2 * side - 2],
        });
        Self {
            is_constant: rule == Border::Constant,
            is_endless: rule != Border::Constant,
            periods: [x[0] as i32, y[0] as i32],
            turns: [x[1], y[1]],
            constant: AnyValues::nearest(element, &value.map(f64::from)).words(),
        }
    }

    /// Whether it is other than [`NONE`](Self::NONE).
    pub(super) fn is_present(&self) -> bool {
        self.is_constant || self.is_endless
    }

    /// Brings positions along an axis within [`BORDER_REACH`] of zero, and within a period if there is one. `rests` are
    /// what a linear filter adds to them.
    #[inline(always)]
    pub(super) fn bring_near(&self, axis: usize, positions: &mut [f32], rests: &mut [f32]) {
        let (reach, period, mut is_far) = (BORDER_REACH as f32, self.periods[axis], false);
        for (at, rest) in positions.iter_mut().zip(rests) {
            let end = if *at > 0.0 { reach } else { -reach };
            (*at, *rest) = if at.abs() <= reach { (*at, *rest) } else { (end, 0.0) };
            is_far |= at.abs() >= period as f32;
        }
        if is_far && period > 0 {
            for at in positions.iter_mut().filter(|at| at.abs() >= period as f32) {
                let whole = *at as i32;
                *at = (whole % period) as f32 + (*at - whole as f32);
            }
        }
    }

    /// Where the `TAPS` pixels from `first` on are along an axis of the source, for a position that is near. They may
    /// still lie outside it, where the edge or the constant stands for them.
    #[inline(always)]
    pub(super) fn taps<const TAPS: usize>(&self, axis: usize, first: i32) -> [i32; TAPS] {
        let (period, turn, before) = (self.periods[axis], self.turns[axis], (TAPS as i32 - 1) / 2);
        if period == 0 {
            return std::array::from_fn(|i| first + i as i32);
        }
        let raised = |i: i32| if i < 0 { i + period } else { i };
        let start = raised(first + before) - before;
        std::array::from_fn(|i| {
            let tap = raised(start + i as i32).max(0) as u32;
            let tap = tap.min(tap.wrapping_sub(period as u32));
            tap.min(turn.wrapping_sub(tap)) as i32
        })
    }
}

#[cfg(test)]
mod tests;
