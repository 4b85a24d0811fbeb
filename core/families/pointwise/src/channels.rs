//! Moving channels within and between pixels and planes. Twin of `movement.cuh`.

use super::copy::move_rows;
use super::operand::{bits, uniform};
use super::{Source, pixel_operation};
use oxpp_loops::map::{Args, Input, Origin, Rows, Written};
use crate::{C1, C3, C4, Channel, ChannelMut, Element, Error, Layout, Result, Stream, View, ViewMut};

pixel_operation! {
    /// The pairs of layouts of [`copy_channel`], by [`Element::Bits`].
    CopyChannel<From, To>:
    Extract by extract_rows for [u8, u16, u32] in (C2, C1 => 2), (C3, C1 => 3), (C4, C1 => 4);
    Insert by insert_rows for [u8, u16, u32] in (C1, C2 => 1, 2), (C1, C3 => 1, 3), (C1, C4 => 1, 4), (C3, C3 => 3, 3), (C4, C4 => 4, 4);
}

fn store_channel<B: CopyChannel<From, To>, From, T, To: Layout>(
    src: Input,
    dst: ChannelMut<'_, T, To>,
    stream: Stream,
) -> Result<()> {
    let written = if To::CHANNELS == 1 { Written::All } else { Written::FirstChannel };
    B::MAP.run(&[src], &[dst.plane], written, Args::default(), stream)
}

/// Copies one channel.
pub fn copy_channel<T: Element<Bits: CopyChannel<From, To>>, From: Layout, To: Layout>(
    src: Channel<'_, T, From>,
    dst: ChannelMut<'_, T, To>,
    stream: Stream,
) -> Result<()> {
    store_channel::<T::Bits, From, T, To>(Input::Image(src.plane), dst, stream)
}

/// Sets one channel.
pub fn set_channel<T: Element<Bits: CopyChannel<C1, L>>, L: Layout>(
    value: T,
    dst: ChannelMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    store_channel::<T::Bits, C1, T, L>(uniform(&value), dst, stream)
}

fn extract_rows<B: Element, const C: usize>(rows: Rows<'_>) {
    rows.shuffle::<C, 1>(size_of::<B>(), [Origin::Channel(0)]);
}

/// The loop stores only the first channel.
fn insert_rows<B: Element, const FROM: usize, const TO: usize>(rows: Rows<'_>) {
    if FROM == TO { rows.run_on_scalars(TO, move_rows::<B>) } else { duplicate_rows::<B, TO>(rows) }
}

pixel_operation! {
    /// The formats of [`duplicate`], by [`Element::Bits`].
    Duplicate<L>: Duplicate by duplicate_rows for [u8, u16, u32] in (C3 => 3), (C4 => 4), (AC4 => 4);
}

/// Copies a grey image into every written channel.
pub fn duplicate<T: Element<Bits: Duplicate<L>>, L: Layout>(
    src: View<'_, T, C1>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    <T::Bits as Duplicate<L>>::MAP.run_into(&[Input::Image(src.plane)], dst, Args::default(), stream)
}

fn duplicate_rows<B: Element, const C: usize>(rows: Rows<'_>) {
    rows.shuffle::<1, C>(size_of::<B>(), [Origin::Channel(0); C]);
}

pixel_operation! {
    /// The formats of [`split`], by [`Element::Bits`].
    Split<L>: Split by same_order_rows for [u8, u16, u32] in (C3 => 3), (C4 => 4);
}

/// Copies each channel to its own plane.
pub fn split<T: Element<Bits: Split<L>>, L: Layout, const C: usize>(
    src: View<'_, T, L>,
    planes: [ViewMut<'_, T, C1>; C],
    stream: Stream,
) -> Result<()> {
    const { assert!(C == L::CHANNELS, "there must be a plane for each channel") };
    <T::Bits as Split<L>>::MAP.run(
        &[Input::Image(src.plane)],
        &planes.map(|plane| plane.plane),
        Written::All,
        Args::default(),
        stream,
    )
}

fn same_order_rows<B: Element, const C: usize>(rows: Rows<'_>) {
    rows.shuffle::<C, C>(size_of::<B>(), std::array::from_fn(Origin::Channel));
}

pixel_operation! {
    /// The formats of [`merge`], by [`Element::Bits`].
    Merge<L>: Merge by same_order_rows for [u8, u16, u32] in (C3 => 3), (C4 => 4);
}

/// Interleaves planes.
pub fn merge<T: Element<Bits: Merge<L>>, L: Layout, const C: usize>(
    planes: [View<'_, T, C1>; C],
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    const { assert!(C == L::CHANNELS, "there must be a plane for each channel") };
    <T::Bits as Merge<L>>::MAP.run_into(&planes.map(|plane| Input::Image(plane.plane)), dst, Args::default(), stream)
}

/// In a swap's `mode`, which has a nibble for each output channel, these follow three source channels.
const FILL: usize = 3;
const KEEP: usize = 4;

fn order_nibbles(order: &[usize], choices: usize) -> Result<u32> {
    order
        .iter()
        .rev()
        .try_fold(0, |mode, &from| if from < choices { Ok(mode << 4 | from as u32) } else { Err(Error::Channel(from)) })
}

pixel_operation! {
    /// The pairs of layouts of [`swap_channels`], by [`Element::Bits`].
    Swap<From, To>: Swap by swap_rows for [u8, u16, u32] in (C3, C3 => 3, 3), (C4, C4 => 4, 4), (AC4, AC4 => 4, 4), (C4, C3 => 4, 3);
}

/// Sets each written channel `c` to the source's channel `order[c]`.
pub fn swap_channels<T: Element<Bits: Swap<From, To>>, From: Layout, To: Layout, const C: usize>(
    src: impl Source<T, From>,
    dst: ViewMut<'_, T, To>,
    order: [usize; C],
    stream: Stream,
) -> Result<()> {
    const { assert!(C == To::WRITTEN, "there must be an entry for each written channel") };
    let args = Args { mode: order_nibbles(&order, From::CHANNELS)?, ..Args::default() };
    <T::Bits as Swap<From, To>>::MAP.run_into(&[src.to_input()], dst, args, stream)
}

pixel_operation! {
    /// The element types of [`swap_and_fill`], by [`Element::Bits`].
    SwapAndFill<From, To>: Swap by swap_rows for [u8, u16, u32] in (C3, C4 => 3, 4);
}

/// The same from three channels to four. An entry of 3 gives `fill`, and a larger one leaves its channel.
pub fn swap_and_fill<T: Element<Bits: SwapAndFill<C3, C4>>>(
    src: View<'_, T, C3>,
    dst: ViewMut<'_, T, C4>,
    order: [usize; 4],
    fill: T,
    stream: Stream,
) -> Result<()> {
    let order = order.map(|from| from.min(KEEP));
    let kept = if order.contains(&KEEP) { Input::Output } else { uniform(&0) };
    let args = Args { mode: order_nibbles(&order, KEEP + 1)?, elements: [bits(fill), 0], ..Args::default() };
    <T::Bits as SwapAndFill<C3, C4>>::MAP.run_into(&[Input::Image(src.plane), kept], dst, args, stream)
}

fn swap_rows<B: Element, const FROM: usize, const TO: usize>(rows: Rows<'_>) {
    let (mode, fill) = (rows.args.mode, rows.args.elements[0]);
    let origins: [Origin; TO] = std::array::from_fn(|c| match (mode >> (4 * c) & 15) as usize {
        from if from < FROM => Origin::Channel(from),
        FILL => Origin::Fill(fill),
        _ => Origin::Channel(FROM + c),
    });
    // The channels that are kept follow the source's three.
    let keeps = origins.iter().any(|origin| matches!(origin, Origin::Channel(from) if *from >= FROM));
    if FROM < TO && keeps {
        rows.shuffle::<7, TO>(size_of::<B>(), origins)
    } else {
        rows.shuffle::<FROM, TO>(size_of::<B>(), origins)
    }
}
