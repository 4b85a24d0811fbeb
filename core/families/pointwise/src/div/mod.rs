//! Quotients.

mod complex;
mod real;
mod terms;

use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, Complex, ElementType, Layout, PixelType, Result, Rounding, Source, Stream, Table,
    ViewMut, f16, require, settings, type_table,
};
use oxpp_loops::map::{Map, Step};

pub(crate) use self::terms::DivTerms;
use crate::catalog;
use crate::elements::any_values;
use crate::operand::{AnyOperand, Binary, Operand, per_channel, source};
use crate::scale::RoundedScale;

settings! {
    /// The choices of div. Floats take only the defaults.
    struct DivSettings {
        /// An integer result is multiplied by 2 to the minus this, before it is rounded.
        scale: i32 = 0,
        /// How an integer result is rounded.
        rounding: Rounding = Rounding::NearestEven,
        /// Whether 0 / 0 is the type's maximum, and not 0. Only unsigned types take it.
        zero_by_zero_saturates: bool = false,
    }
}

type_table! {
    /// The element types of [`div`].
    trait Div;
    static DIV: Table<ElementType, Binary<DivTerms>> {
        [u8, u16, i16] => Binary::new(catalog::Div::<T>::KERNEL, real::short_rows::<T>);
        [i32] => Binary::new(catalog::Div::<T>::KERNEL, real::wide_rows::<T>);
        [f32, f64] => Binary::new(catalog::Div::<T>::KERNEL, real::float_rows::<T>);
        [f16] => Binary::halves(catalog::Div::<T>::KERNEL, catalog::DivF32::<T>::KERNEL, real::float_rows::<f32>);
        [Complex<i16>] => Binary::new(catalog::Div::<T>::KERNEL, complex::short_rows);
        [Complex<i32>] => Binary::new(catalog::Div::<T>::KERNEL, complex::wide_rows);
        [Complex<f32>] => Binary::new(catalog::Div::<T>::KERNEL, complex::float_rows::<f32>);
        [Complex<f64>] => Binary::new(catalog::Div::<T>::KERNEL, complex::float_rows::<f64>);
    }
}

/// Writes `a / b` to `dst`. `b` is an image or a constant for each channel.
///
/// An integer quotient is scaled, rounded and saturated. It is computed in `f32` for types of up to 16 bits, and in
/// `f64` for `i32`. A real integer over zero saturates by its sign, and a complex one gives 0. Complex integer
/// quotients are exact, except that `Complex<i16>` is computed in `f32` if it is both scaled and rounded with ties to
/// even.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a setting that the type does not take.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[8, 1, 0])?, View::from_row(&[3, 0, 0])?, [0; 3]);
/// ops::div(a, b, ViewMut::from_row(&mut dst)?, ops::DivSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 255, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn div<'b, T: Div, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: DivSettings,
    stream: Stream,
) -> Result<()> {
    div_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`div`] for types that are known at run time.
pub fn div_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: DivSettings,
    stream: Stream,
) -> Result<()> {
    div_step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

/// [`div`] as a pipeline's step.
pub fn div_step(pixel: PixelType, b: AnyOperand<'_>, settings: DivSettings) -> Result<Step<'_>> {
    DIV.get(pixel.element)?.step(pixel, b, terms(settings, pixel.element)?)
}

#[inline]
fn terms(
    DivSettings { scale, rounding, zero_by_zero_saturates }: DivSettings,
    element: ElementType,
) -> Result<DivTerms> {
    let scaling = RoundedScale::new(scale, rounding, element)?;
    require(!zero_by_zero_saturates || !element.is_signed(), "zero_by_zero_saturates", "false for a signed type")?;
    Ok(DivTerms { scaling, added_over_zero: u8::from(zero_by_zero_saturates).into() })
}

type_table! {
    /// The element types of [`div_reversed`].
    trait DivReversed;
    static REVERSED: Table<ElementType, Map<DivTerms>> {
        [u8, u16, i16] => Map::new(catalog::DivReversed::<T>::KERNEL, real::short_rows::<T>);
        [i32] => Map::new(catalog::DivReversed::<T>::KERNEL, real::wide_rows::<T>);
        [f32, f64] => Map::new(catalog::DivReversed::<T>::KERNEL, real::float_rows::<T>);
    }
}

/// Writes `values / src` to `dst`, with the rounding of [`div`].
///
/// # Errors
/// Those of [`div`].
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[4.0, -0.5])?, [0.0; 2]);
/// ops::div_reversed(src, [1.0], ViewMut::from_row(&mut dst)?, ops::DivSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [0.25, -2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn div_reversed<T: DivReversed, L: Layout>(
    src: impl Source<T, L>,
    values: L::Values<T>,
    dst: ViewMut<'_, T, L>,
    settings: DivSettings,
    stream: Stream,
) -> Result<()> {
    div_reversed_any(src.to_any(), any_values::<T, L>(values), dst.into(), settings, stream)
}

/// [`div_reversed`] for types that are known at run time.
pub fn div_reversed_any(
    src: AnySource<'_>,
    values: AnyValues,
    dst: AnyViewMut<'_>,
    settings: DivSettings,
    stream: Stream,
) -> Result<()> {
    let pixel = dst.pixel();
    let map = REVERSED.get(pixel.element)?.with(terms(settings, pixel.element)?);
    map.run(&[per_channel(values, pixel)?, source(src, &dst)?], dst, stream)
}

#[cfg(test)]
mod tests;
