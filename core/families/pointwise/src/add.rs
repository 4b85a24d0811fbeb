//! Sums and differences.

use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, Complex, ElementType, Layout, PixelType, Result, Rounding, Source, Stream, Table,
    ViewMut, f16, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::complex::on_parts;
use crate::elements::any_values;
use crate::exact::{Integer, apply_exactly};
use crate::operand::{AnyOperand, Binary, Operand, per_channel, source};
use crate::real::Real;
use crate::scale::{PowerOfTwo, ScaleSettings, Wide};
use crate::wide::{Number, apply_in_i64, scale_up};

type_table! {
    /// The element types of [`add`].
    trait Add;
    static ADD: Table<ElementType, Binary<PowerOfTwo>> {
        [u8, u16, i16, i32] => Binary::new(catalog::Add::<T>::KERNEL, add_rows::<T>);
        [f32] => Binary::new(catalog::Add::<T>::KERNEL, add_float_rows::<f32>);
        [f16] => Binary::halves(catalog::Add::<T>::KERNEL, catalog::AddF32::<T>::KERNEL, add_float_rows::<f32>);
        [Complex<i16>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_rows::<i16>));
        [Complex<i32>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_rows::<i32>));
        [Complex<f32>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_float_rows::<f32>));
        [f64] => Binary::new(catalog::Add::<T>::KERNEL, add_float_rows::<T>);
        [Complex<f64>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_float_rows::<f64>));
        [u32] => Binary::new(catalog::Add::<T>::KERNEL, add_unsigned_rows);
        [i64] => Binary::new(catalog::Add::<T>::KERNEL, add_wide_rows);
    }
}

/// Writes `a + b` to `dst`. `b` is an image or a constant for each channel. An integer sum is exact, and is then
/// scaled, rounded with ties to even and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[1, 200])?, View::from_row(&[2, 100])?, [0; 2]);
/// ops::add(a, b, ViewMut::from_row(&mut dst)?, ops::ScaleSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn add<'b, T: Add, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    add_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`add`] for types that are known at run time.
pub fn add_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    add_step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

/// [`add`] as a pipeline's step.
pub fn add_step(pixel: PixelType, b: AnyOperand<'_>, settings: ScaleSettings) -> Result<Step<'_>> {
    ADD.get(pixel.element)?.step(pixel, b, PowerOfTwo::new(settings.scale, pixel.element)?)
}

fn add_rows<T: Integer>(rows: Rows<'_>, power: PowerOfTwo) {
    apply_exactly!(rows, power.scale, T => T::Wide, +, T::saturating_add);
}

fn add_float_rows<T: Real>(rows: Rows<'_>, _: PowerOfTwo) {
    rows.apply(|a: T, b: T| a + b);
}

fn add_unsigned_rows(rows: Rows<'_>, power: PowerOfTwo) {
    apply_in_i64!(rows, power.scale, Rounding::NearestEven, u32, |a: u32, b: u32| a.to_i64() + b.to_i64());
}

/// The sum has 65 bits. All but its last are the mean, rounded down.
fn add_wide_rows(rows: Rows<'_>, PowerOfTwo { scale, .. }: PowerOfTwo) {
    if scale <= 0 {
        return rows.apply(move |a: i64, b: i64| scale_up(scale)(a.saturating_add(b)));
    }
    let (count, kept) = (scale.min(64) - 1, if scale > 64 { 0 } else { -1 });
    rows.apply(move |a: i64, b: i64| {
        let (floor, fraction) = (((a & b) + ((a ^ b) >> 1)) >> count, (a.wrapping_add(b) as u64) << (63 - count));
        (floor + i64::from(fraction > (1 << 63) - (floor & 1) as u64)) & kept
    });
}

type_table! {
    /// The element types of [`sub`].
    trait Sub;
    static SUB: Table<ElementType, Binary<PowerOfTwo>> {
        [u8, u16, i16, i32] => Binary::new(catalog::Sub::<T>::KERNEL, sub_rows::<T>);
        [f32] => Binary::new(catalog::Sub::<T>::KERNEL, sub_float_rows::<f32>);
        [f16] => Binary::halves(catalog::Sub::<T>::KERNEL, catalog::SubF32::<T>::KERNEL, sub_float_rows::<f32>);
        [Complex<i16>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_rows::<i16>));
        [Complex<i32>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_rows::<i32>));
        [Complex<f32>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_float_rows::<f32>));
        [f64] => Binary::new(catalog::Sub::<T>::KERNEL, sub_float_rows::<T>);
        [Complex<f64>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_float_rows::<f64>));
    }
}

/// Writes `a - b` to `dst`, with the operands and the rounding of [`add`].
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[1, 200])?, View::from_row(&[2, 100])?, [0; 2]);
/// ops::sub(a, b, ViewMut::from_row(&mut dst)?, ops::ScaleSettings { scale: 1 }, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 50]);
/// # Ok::<(), Error>(())
/// ```
pub fn sub<'b, T: Sub, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sub_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`sub`] for types that are known at run time.
pub fn sub_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sub_step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

/// [`sub`] as a pipeline's step.
pub fn sub_step(pixel: PixelType, b: AnyOperand<'_>, settings: ScaleSettings) -> Result<Step<'_>> {
    SUB.get(pixel.element)?.step(pixel, b, PowerOfTwo::new(settings.scale, pixel.element)?)
}

fn sub_rows<T: Integer>(rows: Rows<'_>, power: PowerOfTwo) {
    apply_exactly!(rows, power.scale, T => T::Wide, -, T::saturating_sub);
}

fn sub_float_rows<T: Real>(rows: Rows<'_>, _: PowerOfTwo) {
    rows.apply(|a: T, b: T| a - b);
}

type_table! {
    /// The element types of [`sub_reversed`].
    trait SubReversed;
    static REVERSED: Table<ElementType, Map<PowerOfTwo>> {
        [u8, u16, i16, i32] => Map::new(catalog::SubReversed::<T>::KERNEL, sub_rows::<T>);
        [f32, f64] => Map::new(catalog::SubReversed::<T>::KERNEL, sub_float_rows::<T>);
        [Complex<i16>] => Map::new(catalog::SubReversed::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_rows::<i16>));
        [Complex<i32>] => Map::new(catalog::SubReversed::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_rows::<i32>));
        [Complex<f32>] =>
            Map::new(catalog::SubReversed::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_float_rows::<f32>));
        [Complex<f64>] =>
            Map::new(catalog::SubReversed::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_float_rows::<f64>));
    }
}

/// Writes `values - src` to `dst`, with the rounding of [`add`].
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 200])?, [0; 2]);
/// ops::sub_reversed(src, [100], ViewMut::from_row(&mut dst)?, ops::ScaleSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [99, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn sub_reversed<T: SubReversed, L: Layout>(
    src: impl Source<T, L>,
    values: L::Values<T>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sub_reversed_any(src.to_any(), any_values::<T, L>(values), dst.into(), settings, stream)
}

/// [`sub_reversed`] for types that are known at run time.
pub fn sub_reversed_any(
    src: AnySource<'_>,
    values: AnyValues,
    dst: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    let pixel = dst.pixel();
    let map = REVERSED.get(pixel.element)?.with(PowerOfTwo::new(settings.scale, pixel.element)?);
    map.run(&[per_channel(values, pixel)?, source(src, &dst)?], dst, stream)
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(integers_are_exact);

    fn integers_are_exact(memory: Memory) {
        fn all<T: Scalar + ops::Add + ops::Sub>(memory: Memory) {
            check_exact::<T>(memory, |a, b, dst, settings| ops::add(a, b, dst, settings, STREAM), |a, b| a + b);
            check_exact::<T>(memory, |a, b, dst, settings| ops::sub(a, b, dst, settings, STREAM), |a, b| a - b);
        }
        all::<u8>(memory);
        all::<u16>(memory);
        all::<i16>(memory);
        all::<i32>(memory);
    }

    #[test]
    fn wrong_operands_and_scales_are_refused() {
        let (pixel, one) = (PixelType::of::<f32, C1>(), AnyValues::new(&[1_f32]));
        let refusal = |pixel, b, scale| ops::add_step(pixel, b, scaled(scale)).err();
        let bytes = View::<u8, C1>::from_row(&[1]).unwrap().into();
        assert_eq!(refusal(pixel, one.into(), 0), None);
        assert!(matches!(refusal(pixel, one.into(), 1), Some(Error::Setting { name: "scale", .. })));
        assert!(matches!(refusal(PixelType::of::<f32, C3>(), one.into(), 0), Some(Error::Setting { .. })));
        assert!(matches!(refusal(PixelType::of::<i8, C1>(), one.into(), 0), Some(Error::UnsupportedType(_))));
        assert!(matches!(refusal(pixel, ops::AnyOperand::Image(bytes), 0), Some(Error::TypeMismatch { .. })));
        assert!(matches!(refusal(pixel, ops::AnyOperand::Table(bytes), 0), Some(Error::TypeMismatch { .. })));
    }
}
