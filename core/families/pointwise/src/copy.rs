//! Copying and filling whole pixels. Twin of `movement.cuh`.

use super::operand::per_channel;
use super::{Pixels, operation, pixel_operation};
use oxpp_loops::map::{Args, Input, Rows, Written};
use oxpp_base::{C1, Complex, Element, Layout, Result, Stream, View, ViewMut};

operation! {
    /// The types as which elements are moved: see [`Element::Bits`].
    Move: move_rows for u8, u16, u32, Complex<i16>, Complex<i32>;
}

pub(super) fn move_rows<B: Element>(rows: Rows<'_>) {
    rows.apply(|bits: B| bits);
}

/// Copies the written channels, on one device. [`ViewMut::copy_from`] copies between devices.
pub fn copy<T: Element, L: Layout>(src: View<'_, T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    <T::Bits as Move>::MAP.run_into(&[Input::Image(src.plane)], dst, Args::default(), stream)
}

operation! {
    /// The element types of [`set`], by [`Element::Bits`].
    Fill: move_rows for u8, u16, u32, Complex<i16>, Complex<i32>;
}

/// Sets every pixel.
pub fn set<T: Element, L: Layout>(values: L::Values<T>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    <T::Bits as Fill>::MAP.run_into(&[per_channel::<L>(&values)], dst, Args::default(), stream)
}

pixel_operation! {
    /// The formats of [`copy_masked`], by [`Element::Bits`].
    Select<L>: Select by select_rows for [u8, u16, u32] in (C1 => 1), (C3 => 3), (C4 => 4), (AC4 => 4);
}

/// Copies or sets the pixels whose mask is nonzero. The others are not stored to.
pub fn copy_masked<'a, T: Element<Bits: Select<L>>, L: Layout>(
    src: impl Into<Pixels<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: View<'_, u8, C1>,
    stream: Stream,
) -> Result<()> {
    let (inputs, written) =
        ([src.into().to_input(), Input::Image(mask.plane)], Written::Masked { channels: L::WRITTEN });
    <T::Bits as Select<L>>::MAP.run(&inputs, &[dst.plane], written, Args::default(), stream)
}

/// The loop applies the mask as it stores.
fn select_rows<B: Element, const C: usize>(rows: Rows<'_>) {
    rows.run_on_scalars(C, move_rows::<B>);
}
