//! Replacing what lies beyond a level. Twin of `threshold.cuh`. NaN is beyond nothing.

use super::operand::per_channel;
use super::{Source, operation};
use oxpp_loops::map::{Args, Rows};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Element, Layout, Result, Stream, ViewMut};

/// The side of a level on which elements are replaced. The level itself is on neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// `x < level`
    Below,
    /// `x > level`
    Above,
}

impl Side {
    pub(super) fn args(self) -> Args {
        Args { mode: (self == Self::Above).into(), ..Args::default() }
    }
}

/// For each channel, a level and what replaces the elements beyond it.
#[derive(Clone, Copy, Debug)]
pub struct Limit<T: Element, L: Layout> {
    /// The levels.
    pub levels: L::Values<T>,
    /// The replacements. If they are the levels, the limit clamps.
    pub values: L::Values<T>,
}

operation! {
    /// The element types of [`threshold`].
    Threshold: threshold_rows for u8, u16, i16, f32;
}

/// Replaces the elements on one side of a limit.
pub fn threshold<T: Threshold, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    side: Side,
    limit: Limit<T, L>,
    stream: Stream,
) -> Result<()> {
    let inputs = [src.to_input(), per_channel::<L>(&limit.levels), per_channel::<L>(&limit.values)];
    T::MAP.run_into(&inputs, dst, side.args(), stream)
}

fn threshold_rows<T: Scalar>(rows: Rows<'_>) {
    match rows.args.mode {
        0 => rows.apply(|x: T, level: T, value: T| if x < level { value } else { x }),
        _ => rows.apply(|x: T, level: T, value: T| if x > level { value } else { x }),
    }
}

operation! {
    /// The element types of [`threshold_both`].
    ThresholdBoth: threshold_both_rows for u8, u16, i16, f32;
}

/// Replaces the elements below `low`, and of the rest those above `high`.
pub fn threshold_both<T: ThresholdBoth, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    low: Limit<T, L>,
    high: Limit<T, L>,
    stream: Stream,
) -> Result<()> {
    let [low, below, high, above] =
        [low.levels, low.values, high.levels, high.values].map(|values| per_channel::<L>(&values));
    T::MAP.run_into(&[src.to_input(), low, below, high, above], dst, Args::default(), stream)
}

fn threshold_both_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: T, low: T, below: T, high: T, above: T| {
        let rest = if x > high { above } else { x };
        if x < low { below } else { rest }
    });
}
