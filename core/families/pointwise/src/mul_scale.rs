//! Products of fractions, in which a type's maximum stands for one.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyViewMut, ElementType, Layout, Result, Source, Stream, Table, ViewMut, settings, type_table,
};
use oxpp_loops::map::Rows;

use crate::catalog;
use crate::operand::{AnyOperand, Binary, Operand};

settings! {
    /// The choices of mul_scale.
    struct MulScaleSettings {
        /// Whether the result's fraction is dropped. Otherwise it is rounded to the nearest.
        truncates: bool = false,
    }
}

type_table! {
    /// The element types of [`mul_scale`].
    trait MulScale;
    static MUL_SCALE: Table<ElementType, Binary<MulScaleSettings>> {
        [u8, u16] => Binary::new(catalog::MulScale::<T>::KERNEL, mul_scale_rows::<T>);
    }
}

/// Writes `a * b` over the type's maximum to `dst`. `b` is an image or a constant for each channel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[255, 3])?, View::from_row(&[77, 128])?, [0; 2]);
/// ops::mul_scale(a, b, ViewMut::from_row(&mut dst)?, ops::MulScaleSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [77, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn mul_scale<'b, T: MulScale, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: MulScaleSettings,
    stream: Stream,
) -> Result<()> {
    mul_scale_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`mul_scale`] for types that are known at run time.
pub fn mul_scale_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: MulScaleSettings,
    stream: Stream,
) -> Result<()> {
    MUL_SCALE.get(dst.pixel().element)?.step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

fn mul_scale_rows<T: Scalar>(rows: Rows<'_>, settings: MulScaleSettings) {
    // A constant bias lets bytes stay in 16-bit lanes. The maximum is odd, so there are no ties.
    fn with<T: Scalar, const ROUNDS: bool>(rows: Rows<'_>) {
        rows.apply(|a: T, b: T| {
            let bits = 8 * size_of::<T>();
            let product = a.cast::<u32>() * b.cast::<u32>() + if ROUNDS { (1 << (bits - 1)) - 1 } else { 0 };
            T::from_u32((product + 1 + (product >> bits)) >> bits)
        });
    }
    if settings.truncates { with::<T, false>(rows) } else { with::<T, true>(rows) }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(rounds_or_truncates);

    fn rounds_or_truncates(memory: Memory) {
        fn both<T: Scalar + ops::MulScale>(memory: Memory, maximum: f64) {
            let truncating = ops::MulScaleSettings { truncates: true };
            for (settings, round) in [(Default::default(), f64::round as Round), (truncating, f64::trunc)] {
                let want = |a: T, b: T| round(a.cast::<f64>() * b.cast::<f64>() / maximum).cast();
                check_pairs(memory, |a, b, dst| ops::mul_scale(a, b, dst, settings, STREAM), want);
            }
        }
        both::<u8>(memory, 255.0);
        both::<u16>(memory, 65535.0);
    }
}
