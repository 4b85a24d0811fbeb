//! Scaled conversions and weighted sums, between any real types.

use oxpp_base::{AnyView, AnyViewMut, C1, Layout, Result, Stream, View, ViewMut, settings};

use crate::convert::{ConvertSettings, convert_step};
use crate::copy::{copy_any, copy_masked_any};
use crate::general::{Computation, Formula, Numeric};
use crate::operand::{AnyPixels, beside};

settings! {
    /// The choices of convert_scaled.
    struct ConvertScaledSettings {
        /// What each element is multiplied by.
        scale: f64 = 1.0,
        /// What is then added.
        shift: f64 = 0.0,
    }

    /// The choices of weighted_sum.
    struct WeightedSumSettings {
        /// The first operand's weight.
        alpha: f64 = 1.0,
        /// The second operand's weight.
        beta: f64 = 1.0,
        /// What is added.
        gamma: f64 = 0.0,
    }
}

/// Writes `src * scale + shift` to `dst` in that image's type, where `mask` is nonzero if there is one. It is one fused
/// step, in the type that [`arithmetic`](crate::arithmetic()) would use, and is then rounded and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 128])?, [0.0_f32; 2]);
/// let settings = ops::ConvertScaledSettings { scale: 1.0 / 64.0, shift: -1.0 };
/// ops::convert_scaled(src, ViewMut::from_row(&mut dst)?, None, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [-1.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn convert_scaled<S: Numeric, D: Numeric, L: Layout>(
    src: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    mask: Option<View<'_, u8, C1>>,
    settings: ConvertScaledSettings,
    stream: Stream,
) -> Result<()> {
    convert_scaled_any(src.into(), dst.into(), mask.map(AnyView::from), settings, stream)
}

/// [`convert_scaled`] for types that are known at run time.
pub fn convert_scaled_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    mask: Option<AnyView<'_>>,
    settings: ConvertScaledSettings,
    stream: Stream,
) -> Result<()> {
    if settings != ConvertScaledSettings::DEFAULT {
        let numbers = [settings.scale, settings.shift, 0.0];
        return Computation { numbers, mask, ..Computation::unary(Formula::Scaled, src) }.run(dst, stream);
    }
    match (mask, src.pixel() == dst.pixel()) {
        (None, true) => copy_any(src, dst, stream),
        (Some(mask), true) => copy_masked_any(AnyPixels::Image(src), dst, mask, stream),
        _ => match mask.is_none().then(|| convert_step(src.pixel(), dst.pixel().element, ConvertSettings::DEFAULT)) {
            Some(Ok(step)) => step.run(src.into(), dst, stream),
            _ => Computation { mask, ..Computation::unary(Formula::Copy, src) }.run(dst, stream),
        },
    }
}

/// Writes `a * alpha + b * beta + gamma` to `dst`. It is computed, rounded and saturated as by
/// [`arithmetic`](crate::arithmetic()).
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[8, 200])?, View::from_row(&[1.5_f32, 200.0])?, [0_u8; 2]);
/// let settings = ops::WeightedSumSettings { alpha: 0.25, beta: 2.0, gamma: 1.0 };
/// ops::weighted_sum(a, b, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [6, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn weighted_sum<A: Numeric, B: Numeric, D: Numeric, L: Layout>(
    a: View<'_, A, L>,
    b: View<'_, B, L>,
    dst: ViewMut<'_, D, L>,
    settings: WeightedSumSettings,
    stream: Stream,
) -> Result<()> {
    weighted_sum_any(a.into(), b.into(), dst.into(), settings, stream)
}

/// [`weighted_sum`] for types that are known at run time.
pub fn weighted_sum_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    dst: AnyViewMut<'_>,
    WeightedSumSettings { alpha, beta, gamma }: WeightedSumSettings,
    stream: Stream,
) -> Result<()> {
    let (a, b) = (beside(a, &dst)?, beside(b, &dst)?);
    Computation { numbers: [alpha, beta, gamma], ..Computation::binary(Formula::Weighted, a, b) }.run(dst, stream)
}
