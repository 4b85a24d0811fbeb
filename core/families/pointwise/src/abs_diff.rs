//! The distance between two operands.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut, f16,
    type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::elements::{any_values, from_bits};
use crate::operand::{AnyOperand, Binary, Operand, per_channel, source};

#[inline(always)]
pub(crate) fn distance<T: Scalar>(a: T, b: T) -> T {
    if !T::INTEGER {
        return T::from_f32((a.cast::<f32>() - b.cast::<f32>()).abs());
    }
    // In this form it is done in lanes of the type's own width.
    let (larger, smaller) = if a > b { (a, b) } else { (b, a) };
    let difference = (larger.cast::<i32>() - smaller.cast::<i32>()) as u32;
    if T::from_i32(-1) == T::zeroed() { from_bits(difference) } else { T::from_u32(difference) }
}

type_table! {
    /// The element types of [`abs_diff`].
    trait AbsDiff;
    static ABS_DIFF: Table<ElementType, Binary> {
        [u8, u16, f32] => Binary::new(catalog::AbsDiff::<T>::KERNEL, abs_diff_rows::<T>);
        [f16] => Binary::halves(catalog::AbsDiff::<T>::KERNEL, catalog::AbsDiffF32::<T>::KERNEL, abs_diff_rows::<f32>);
    }
}

/// Writes `|a - b|` to `dst`. `b` is an image or a constant for each channel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, mut dst) = (View::<u8, C1>::from_row(&[3, 200])?, [0; 2]);
/// ops::abs_diff(a, ops::Operand::constant([10]), ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [7, 190]);
/// # Ok::<(), Error>(())
/// ```
pub fn abs_diff<'b, T: AbsDiff, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    abs_diff_any(a.to_any(), b.into().into(), dst.into(), stream)
}

/// [`abs_diff`] for types that are known at run time.
pub fn abs_diff_any(a: AnySource<'_>, b: AnyOperand<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    abs_diff_step(dst.pixel(), b)?.run(a, dst, stream)
}

/// [`abs_diff`] as a pipeline's step.
pub fn abs_diff_step(pixel: PixelType, b: AnyOperand<'_>) -> Result<Step<'_>> {
    ABS_DIFF.get(pixel.element)?.step(pixel, b, ())
}

fn abs_diff_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(distance::<T>);
}

type_table! {
    /// The element types of [`abs_diff_threshold`].
    trait AbsDiffThreshold;
    static THRESHOLDED: Table<ElementType, Map> {
        [u8, u16, i16, f32] => Map::new(catalog::AbsDiffThreshold::<T>::KERNEL, abs_diff_threshold_rows::<T>);
    }
}

/// Writes `|a - b|`, saturated, to `dst`. Where that is above the channel's entry in `thresholds`, it writes the
/// channel's entry in `values` instead.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[3, 200])?, View::from_row(&[10, 10])?, [0; 2]);
/// ops::abs_diff_threshold(a, b, ViewMut::from_row(&mut dst)?, [50], [255], Stream::DEFAULT)?;
/// assert_eq!(dst, [7, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn abs_diff_threshold<T: AbsDiffThreshold, L: Layout>(
    a: impl Source<T, L>,
    b: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    thresholds: L::Values<T>,
    values: L::Values<T>,
    stream: Stream,
) -> Result<()> {
    let [thresholds, values] = [thresholds, values].map(any_values::<T, L>);
    abs_diff_threshold_any(a.to_any(), b.to_any(), dst.into(), thresholds, values, stream)
}

/// [`abs_diff_threshold`] for types that are known at run time.
pub fn abs_diff_threshold_any(
    a: AnySource<'_>,
    b: AnySource<'_>,
    dst: AnyViewMut<'_>,
    thresholds: AnyValues,
    values: AnyValues,
    stream: Stream,
) -> Result<()> {
    let (map, pixel) = (THRESHOLDED.get(dst.pixel().element)?, dst.pixel());
    let inputs = [source(a, &dst)?, source(b, &dst)?, per_channel(thresholds, pixel)?, per_channel(values, pixel)?];
    map.with(()).run(&inputs, dst, stream)
}

fn abs_diff_threshold_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|a: T, b: T, threshold: T, value: T| if distance(a, b) > threshold { value } else { distance(a, b) });
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(rust_only_halves_take_f32_constants);

    fn rust_only_halves_take_f32_constants(memory: Memory) {
        check(
            memory,
            &noise(1, 333),
            |src, dst| ops::abs_diff(src, ops::Operand::constant([0.1]), dst, STREAM),
            |x: f16| f16::from_f32((x.to_f32() - 0.1).abs()),
        );
    }
}
