//! Shifting bits.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, ElementType, Layout, Result, Source, Stream, Table, ViewMut, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::elements::{any_values, from_bits};
use crate::operand::per_channel;

type_table! {
    /// The element types of [`shift_left`].
    trait ShiftLeft;
    static LEFT: Table<ElementType, Map> {
        [u8, u16, i32] => Map::new(catalog::ShiftLeft::<T>::KERNEL, shift_left_rows::<T>);
        [i16] => Map::new(catalog::ShiftLeft::<u16>::KERNEL, shift_left_rows::<u16>);
        [u32] => Map::new(catalog::ShiftLeft::<i32>::KERNEL, shift_left_rows::<i32>);
    }
}

/// Shifts each channel of `src` left by its count in `by`, into `dst`. A count of the type's width or more gives 0.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C3>::from_row(&[1, 129, 1])?, [0; 3]);
/// ops::shift_left(src, [3, 1, 8], ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [8, 2, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn shift_left<T: ShiftLeft, L: Layout>(
    src: impl Source<T, L>,
    by: L::Values<u32>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    shift_left_any(src.to_any(), any_values::<u32, L>(by), dst.into(), stream)
}

/// [`shift_left`] for types that are known at run time. The counts are `u32`.
pub fn shift_left_any(src: AnySource<'_>, by: AnyValues, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    shift(LEFT.get(dst.pixel().element)?, src, by, dst, stream)
}

fn shift_left_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|x: T, count: T| from_bits::<T>((x.cast::<i32>() as u32).unbounded_shl(count.cast::<i32>() as u32)));
}

type_table! {
    /// The element types of [`shift_right`].
    trait ShiftRight;
    static RIGHT: Table<ElementType, Map> {
        [u8, i8, u16, i16, i32] => Map::new(catalog::ShiftRight::<T>::KERNEL, shift_right_rows::<T>);
        [u32] => Map::new(catalog::ShiftRight::<T>::KERNEL, |rows, ()| rows.apply(T::unbounded_shr));
    }
}

/// Shifts each channel of `src` right by its count in `by`, into `dst`. A signed element keeps its sign.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<i16, C3>::from_row(&[9, -9, -9])?, [0; 3]);
/// ops::shift_right(src, [1, 1, 99], ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [4, -5, -1]);
/// # Ok::<(), Error>(())
/// ```
pub fn shift_right<T: ShiftRight, L: Layout>(
    src: impl Source<T, L>,
    by: L::Values<u32>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    shift_right_any(src.to_any(), any_values::<u32, L>(by), dst.into(), stream)
}

/// [`shift_right`] for types that are known at run time. The counts are `u32`.
pub fn shift_right_any(src: AnySource<'_>, by: AnyValues, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    shift(RIGHT.get(dst.pixel().element)?, src, by, dst, stream)
}

fn shift_right_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|x: T, count: T| from_bits::<T>((x.cast::<i32>() >> (count.cast::<i32>() as u32).min(31)) as u32));
}

/// The loop gets each count as an element, and no more than that is wide.
fn shift(map: &'static Map, src: AnySource<'_>, by: AnyValues, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let (pixel, mut bytes) = (dst.pixel(), [0; 16]);
    let (width, channels) = (pixel.element.bytes(), pixel.layout.written());
    let given: [u32; 8] = bytemuck::cast(by.of_type(ElementType::U32, channels)?.words());
    for (channel, count) in given[..channels].iter().enumerate() {
        bytes[channel * width] = (*count).min(8 * width as u32) as u8;
    }
    let counts = per_channel(AnyValues::from_bytes(pixel.element, &bytes[..channels * width]), pixel)?;
    Step::new(map.with(()), pixel, &[counts]).run(src, dst, stream)
}
