//! Comparing each element, in any real type: with another, or with a level that chooses its new value.

use oxpp_base::{AnyValues, AnyView, AnyViewMut, ElementType, Layout, Result, Stream, View, ViewMut, settings};

use crate::compare::{CompareSettings, Comparison, compare_scalars};
use crate::general::{Computation, Formula, KEEPS_ABOVE, KEEPS_OTHERS, Numeric, Term, holds, numbers_of};
use crate::operand::{AnyPixels, Pixels, beside};

settings! {
    /// What the elements above a level become, and what the others do. NaN is above no level.
    enum ThresholdRule {
        /// The value, and 0.
        Binary,
        /// 0, and the value.
        BinaryInverted,
        /// The level, and themselves.
        Truncate,
        /// Themselves, and 0.
        ToZero,
        /// 0, and themselves.
        ToZeroInverted,
    }

    /// The choices of apply_threshold.
    struct ApplyThresholdSettings {
        /// What becomes of the elements.
        rule: ThresholdRule = ThresholdRule::Binary,
        /// For integers it is rounded down. It may lie outside the type's range.
        level: f64 = 0.0,
        /// What the binary rules give, once it is rounded and saturated.
        value: f64 = 255.0,
    }
}

/// Writes 255 to each element of `dst` where the comparison of `a` with `b` holds, and 0 elsewhere. `b` is an image or one
/// pixel, whose values are rounded only if `a` has floats. [`compare`](crate::compare()) gives one result for a pixel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C2>::from_row(&[10, 255])?, ops::Pixels::<f64, _>::Constant([9.5, 300.0]), [0; 2]);
/// let settings = ops::CompareSettings { comparison: ops::Comparison::Less };
/// ops::compare_elements(a, b, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn compare_elements<'b, A: Numeric, B: Numeric, L: Layout>(
    a: View<'_, A, L>,
    b: impl Into<Pixels<'b, B, L>>,
    dst: ViewMut<'_, u8, L>,
    settings: CompareSettings,
    stream: Stream,
) -> Result<()> {
    compare_elements_any(a.into(), b.into().into(), dst.into(), settings, stream)
}

/// [`compare_elements`] for types that are known at run time.
pub fn compare_elements_any(
    a: AnyView<'_>,
    b: AnyPixels<'_>,
    dst: AnyViewMut<'_>,
    CompareSettings { comparison }: CompareSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, dst) = (a.pixel(), dst.of_type(a.pixel().with_element(ElementType::U8))?);
    // Beside integers, a fraction gives the answers that a whole number or NaN does.
    let b = Term::of(b, pixel.layout, |number| match comparison {
        _ if !pixel.element.is_integer() || number.floor() == number => number,
        Comparison::Less | Comparison::GreaterOrEqual => number.ceil(),
        Comparison::Greater | Comparison::LessOrEqual => number.floor(),
        Comparison::Equal | Comparison::NotEqual => f64::NAN,
    })?;
    b.image().map(|b| beside(b, &dst)).transpose()?;
    let has_own_code =
        matches!(pixel.element, ElementType::U8 | ElementType::U16 | ElementType::I16 | ElementType::F32);
    if has_own_code && b.fits(pixel.element) && b.image().is_none_or(|b| b.pixel() == pixel) {
        return compare_scalars(a, b.pixels(pixel.element), dst, comparison, stream);
    }
    let b = if pixel.element.is_integer() { b } else { b.rounded_to(pixel.element) };
    let computation = match comparison {
        Comparison::Less => Computation::binary(Formula::Less, a, b),
        Comparison::LessOrEqual => Computation::binary(Formula::LessOrEqual, a, b),
        Comparison::Equal => Computation::binary(Formula::Equal, a, b),
        Comparison::NotEqual => Computation::binary(Formula::NotEqual, a, b),
        Comparison::GreaterOrEqual => Computation::binary(Formula::LessOrEqual, b, a),
        Comparison::Greater => Computation::binary(Formula::Less, b, a),
    };
    computation.run(dst, stream)
}

/// Gives each element of `src` one of two values, by whether it is above a level, and writes that to `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[9, 10, 11])?, [0; 3]);
/// let settings = ops::ApplyThresholdSettings { level: 10.5, ..Default::default() };
/// ops::apply_threshold(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 0, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn apply_threshold<T: Numeric, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    settings: ApplyThresholdSettings,
    stream: Stream,
) -> Result<()> {
    apply_threshold_any(src.into(), dst.into(), settings, stream)
}

/// [`apply_threshold`] for types that are known at run time.
pub fn apply_threshold_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    ApplyThresholdSettings { rule, level, value }: ApplyThresholdSettings,
    stream: Stream,
) -> Result<()> {
    let (src, element) = (src.of_type(dst.pixel())?, dst.pixel().element);
    let level = if element.is_integer() { level.floor() } else { level };
    let value = if holds(element, value) { value } else { numbers_of(AnyValues::nearest(element, &[value]))?[0] };
    let (options, above, others) = match rule {
        ThresholdRule::Binary => (0, value, 0.0),
        ThresholdRule::BinaryInverted => (0, 0.0, value),
        ThresholdRule::Truncate => (KEEPS_OTHERS, level, 0.0),
        ThresholdRule::ToZero => (KEEPS_ABOVE, 0.0, 0.0),
        ThresholdRule::ToZeroInverted => (KEEPS_OTHERS, 0.0, 0.0),
    };
    Computation { options, numbers: [level, above, others], ..Computation::unary(Formula::Select, src) }
        .run(dst, stream)
}
