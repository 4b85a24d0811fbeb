//! What a pointwise operation can take as a source.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of, cast_slice_mut};

use oxpp_loops::map::{Args, Constants, Input, Map};
use oxpp_base::{C1, Element, Error, Layout, Rect, Result, Size, Stream, View, ViewMut};

/// Stands for the destination's present contents.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

mod sealed {
    pub trait ToInput {
        fn to_input(self) -> super::Input;
    }
}

/// An image operand: a [`View`], or [`InPlace`].
pub trait Source<T, L>: sealed::ToInput {}

impl<T: Element, L: Layout> Source<T, L> for View<'_, T, L> {}
impl<T: Element, L: Layout> sealed::ToInput for View<'_, T, L> {
    fn to_input(self) -> Input {
        Input::Image(self.plane)
    }
}

impl<T: Element, L: Layout> Source<T, L> for InPlace {}
impl sealed::ToInput for InPlace {
    fn to_input(self) -> Input {
        Input::Output
    }
}

/// A second operand: an image, or one value for each channel. A [`Source`] converts into one.
#[derive(Clone, Copy)]
pub struct Operand<'a, T, L> {
    pub(super) input: Input,
    borrow: PhantomData<(&'a T, L)>,
}

impl<'a, T: Element, L: Layout> Operand<'a, T, L> {
    /// The same values at every pixel.
    pub fn constant(values: L::Values<T::Constant>) -> Self {
        Self { input: per_channel::<L>(&values), borrow: PhantomData }
    }

    /// The same, from the start of `table`, which is where the images are. On the GPU it is read when
    /// the work runs, so earlier work in the stream may write it.
    pub fn table(table: View<'a, T::Constant, C1>) -> Result<Self> {
        let given = if table.size().is_empty() { 0 } else { table.size().width };
        let first = Rect { size: Size::new(L::WRITTEN, 1), ..Rect::default() };
        let table = table.roi(first).map_err(|_| Error::TooFewValues { given, needed: L::WRITTEN })?;
        let constants = Constants { table: Some(table.plane), values: [0; 4], count: L::WRITTEN, period: L::CHANNELS };
        Ok(Self { input: Input::Constants(constants), borrow: PhantomData })
    }

    pub(super) fn choose<'m>(&self, [with_image, with_constants]: [&'m Map; 2]) -> &'m Map {
        if matches!(self.input, Input::Constants(_)) { with_constants } else { with_image }
    }

    /// Runs an operation of two operands, of which this is the second, by whichever map suits it.
    pub(super) fn run(
        self,
        maps: [&Map; 2],
        first: impl Source<T, L>,
        dst: ViewMut<'_, T, L>,
        args: Args,
        stream: Stream,
    ) -> Result<()> {
        self.choose(maps).run_into(&[first.to_input(), self.input], dst, args, stream)
    }
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for Operand<'a, T, L> {
    fn from(view: View<'a, T, L>) -> Self {
        Self { input: Input::Image(view.plane), borrow: PhantomData }
    }
}

impl<T: Element, L: Layout> From<InPlace> for Operand<'_, T, L> {
    fn from(_: InPlace) -> Self {
        Self { input: Input::Output, borrow: PhantomData }
    }
}

pub(super) fn bytes(values: &impl Pod) -> [u64; 4] {
    let mut words = [0; 4];
    cast_slice_mut(&mut words)[..size_of_val(values)].copy_from_slice(bytes_of(values));
    words
}

/// An element's bits, for [`Args::elements`].
pub(super) fn bits(value: impl Pod) -> u32 {
    bytes(&value)[0] as u32
}

#[inline(always)]
pub(super) fn from_bits<T: Pod>(bits: u32) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// A constant for each written channel, for an operation whose unit is an element.
pub(super) fn per_channel<L: Layout>(values: &impl Pod) -> Input {
    Input::Constants(Constants { table: None, values: bytes(values), count: L::WRITTEN, period: L::CHANNELS })
}

/// One constant unit.
pub(super) fn uniform(unit: &impl Pod) -> Input {
    per_channel::<C1>(unit)
}
