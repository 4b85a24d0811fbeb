//! Magnitudes and distances. Twin of `absolute.cuh`.

use super::operand::{from_bits, per_channel};
use super::{Operand, Source, operation};
use oxpp_loops::map::{Args, Rows};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Layout, Result, Stream, ViewMut, f16};

#[inline(always)]
fn distance<T: Scalar>(a: T, b: T) -> T {
    if !T::INTEGER {
        return T::from_f32((a.cast::<f32>() - b.cast::<f32>()).abs());
    }
    // In this form it is done in lanes of the type's own width.
    let (larger, smaller) = if a > b { (a, b) } else { (b, a) };
    let difference = (larger.cast::<i32>() - smaller.cast::<i32>()) as u32;
    if T::from_i32(-1) == T::zeroed() { from_bits(difference) } else { T::from_u32(difference) }
}

operation! {
    /// The element types of [`abs`].
    Abs: abs_rows for i16, f16, f32;
}

/// Each element's magnitude, saturated.
pub fn abs<T: Abs, L: Layout>(src: impl Source<T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    T::MAP.run_into(&[src.to_input()], dst, Args::default(), stream)
}

fn abs_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: T| distance(x, T::zeroed()));
}

operation! {
    /// The element types of [`abs_diff`].
    AbsDiff: abs_diff_rows for u8, u16, f32;
    [f16 by abs_diff_rows, with f32 constants in AbsDiffF32]
}

/// `|a - b|`
pub fn abs_diff<'b, T: AbsDiff, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    b.into().run([T::MAP, T::WITH_CONSTANTS], a, dst, Args::default(), stream)
}

fn abs_diff_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(distance::<T>);
}

operation! {
    /// The element types of [`abs_diff_threshold`].
    AbsDiffThreshold: abs_diff_threshold_rows for u8, u16, i16, f32;
}

/// `|a - b|`, saturated, or the channel's value where that is above the channel's threshold.
pub fn abs_diff_threshold<T: AbsDiffThreshold, L: Layout>(
    a: impl Source<T, L>,
    b: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    thresholds: L::Values<T>,
    values: L::Values<T>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(
        &[a.to_input(), b.to_input(), per_channel::<L>(&thresholds), per_channel::<L>(&values)],
        dst,
        Args::default(),
        stream,
    )
}

fn abs_diff_threshold_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|a: T, b: T, threshold: T, value: T| if distance(a, b) > threshold { value } else { distance(a, b) });
}
