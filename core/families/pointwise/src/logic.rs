//! Bitwise operations.

use std::ops::{BitAnd, BitOr, BitXor};

use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, Element, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut,
    type_table,
};
use oxpp_loops::map::{Rows, Step};

use crate::catalog;
use crate::operand::{AnyOperand, Binary, Operand};

type_table! {
    /// The element types of [`and`].
    trait And;
    static AND: Table<ElementType, Binary> {
        [u8, u16, i32] => Binary::new(catalog::And::<T>::KERNEL, and_rows::<T>);
        [u32] => Binary::new(catalog::And::<i32>::KERNEL, and_rows::<i32>);
    }
}

/// Writes `a & b` to `dst`. `b` is an image or a constant for each channel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[0b0011])?, View::from_row(&[0b0101])?, [0]);
/// ops::and(a, b, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [0b0001]);
/// # Ok::<(), Error>(())
/// ```
pub fn and<'b, T: And, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    and_any(a.to_any(), b.into().into(), dst.into(), stream)
}

/// [`and`] for types that are known at run time.
pub fn and_any(a: AnySource<'_>, b: AnyOperand<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    and_step(dst.pixel(), b)?.run(a, dst, stream)
}

/// [`and`] as a pipeline's step.
pub fn and_step(pixel: PixelType, b: AnyOperand<'_>) -> Result<Step<'_>> {
    AND.get(pixel.element)?.step(pixel, b, ())
}

fn and_rows<T: Element + BitAnd<Output = T>>(rows: Rows<'_>, (): ()) {
    rows.apply(|a: T, b: T| a & b);
}

type_table! {
    /// The element types of [`or`].
    trait Or;
    static OR: Table<ElementType, Binary> {
        [u8, u16, i32] => Binary::new(catalog::Or::<T>::KERNEL, or_rows::<T>);
        [u32] => Binary::new(catalog::Or::<i32>::KERNEL, or_rows::<i32>);
    }
}

/// Writes `a | b` to `dst`. `b` is an image or a constant for each channel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[0b0011])?, View::from_row(&[0b0101])?, [0]);
/// ops::or(a, b, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [0b0111]);
/// # Ok::<(), Error>(())
/// ```
pub fn or<'b, T: Or, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    or_any(a.to_any(), b.into().into(), dst.into(), stream)
}

/// [`or`] for types that are known at run time.
pub fn or_any(a: AnySource<'_>, b: AnyOperand<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    or_step(dst.pixel(), b)?.run(a, dst, stream)
}

/// [`or`] as a pipeline's step.
pub fn or_step(pixel: PixelType, b: AnyOperand<'_>) -> Result<Step<'_>> {
    OR.get(pixel.element)?.step(pixel, b, ())
}

fn or_rows<T: Element + BitOr<Output = T>>(rows: Rows<'_>, (): ()) {
    rows.apply(|a: T, b: T| a | b);
}

type_table! {
    /// The element types of [`xor`].
    trait Xor;
    static XOR: Table<ElementType, Binary> {
        [u8, u16, i32] => Binary::new(catalog::Xor::<T>::KERNEL, xor_rows::<T>);
        [u32] => Binary::new(catalog::Xor::<i32>::KERNEL, xor_rows::<i32>);
    }
}

/// Writes `a ^ b` to `dst`. `b` is an image or a constant for each channel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[0b0011])?, View::from_row(&[0b0101])?, [0]);
/// ops::xor(a, b, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [0b0110]);
/// # Ok::<(), Error>(())
/// ```
pub fn xor<'b, T: Xor, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    xor_any(a.to_any(), b.into().into(), dst.into(), stream)
}

/// [`xor`] for types that are known at run time.
pub fn xor_any(a: AnySource<'_>, b: AnyOperand<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    xor_step(dst.pixel(), b)?.run(a, dst, stream)
}

/// [`xor`] as a pipeline's step.
pub fn xor_step(pixel: PixelType, b: AnyOperand<'_>) -> Result<Step<'_>> {
    XOR.get(pixel.element)?.step(pixel, b, ())
}

fn xor_rows<T: Element + BitXor<Output = T>>(rows: Rows<'_>, (): ()) {
    rows.apply(|a: T, b: T| a ^ b);
}

/// Writes each element of `src` to `dst` with every bit inverted.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [0b0101, 255];
/// ops::not(InPlace, ViewMut::<u8, C1>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [0b1111_1010, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn not<T: Xor, L: Layout>(src: impl Source<T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    not_any(src.to_any(), dst.into(), stream)
}

/// [`not`] for types that are known at run time.
pub fn not_any(src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    not_step(dst.pixel())?.run(src, dst, stream)
}

/// [`not`] as a pipeline's step.
pub fn not_step(pixel: PixelType) -> Result<Step<'static>> {
    XOR.get(pixel.element).map(|maps| maps.step_with_uniform(pixel, AnyValues::new(&[u32::MAX]), ()))
}
