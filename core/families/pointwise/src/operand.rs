//! What an operation can take beside its first image.

use std::marker::PhantomData;

use oxpp_base::shared::Shared;
use oxpp_base::{
    AnySource, AnyValues, AnyView, AnyViewMut, C1, Element, ElementType, InPlace, Layout, LayoutType, PixelType,
    Result, View, require,
};
use oxpp_loops::map::{Input, Map, MapKernel, Rows, Step};

use crate::elements::any_values;

/// A second operand: an image, or one value for each channel. A [`View`] or [`InPlace`] converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a, T, L> {
    any: AnyOperand<'a>,
    types: PhantomData<(T, L)>,
}

impl<'a, T: Element, L: Layout> Operand<'a, T, L> {
    fn of(any: AnyOperand<'a>) -> Self {
        Self { any, types: PhantomData }
    }

    /// The same values at every pixel.
    pub fn constant(values: L::Values<T::Constant>) -> Self {
        Self::of(any_values::<T::Constant, L>(values).into())
    }

    /// The same, from the start of `table`, which is where the images are. On the GPU it is read when
    /// the work runs, so earlier work in the stream may write it.
    ///
    /// # Errors
    /// [`TooFewValues`](oxpp_base::Error::TooFewValues) unless its first row has one for each written channel.
    pub fn table(table: View<'a, T::Constant, C1>) -> Result<Self> {
        AnyView::from(table).leading(L::WRITTEN).map(|table| Self::of(AnyOperand::Table(table)))
    }
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for Operand<'a, T, L> {
    fn from(view: View<'a, T, L>) -> Self {
        Self::of(AnyOperand::Image(view.into()))
    }
}

impl<T: Element, L: Layout> From<InPlace> for Operand<'_, T, L> {
    fn from(_: InPlace) -> Self {
        Self::of(AnyOperand::InPlace)
    }
}

/// An [`Operand`] whose types are known at run time. Constants have the type [`Element::Constant`].
#[derive(Clone, Copy, Debug)]
pub enum AnyOperand<'a> {
    /// An image of the first operand's type.
    Image(AnyView<'a>),
    /// The destination's present contents, or in a pipeline the step's own input.
    InPlace,
    /// One value for each written channel.
    Constant(AnyValues),
    /// The same, from the start of a table that is where the images are.
    Table(AnyView<'a>),
}

impl<'a> AnyOperand<'a> {
    /// The type of its elements, unless it is the destination.
    #[inline]
    pub(crate) fn element(&self) -> Option<ElementType> {
        match self {
            Self::Image(view) | Self::Table(view) => Some(view.pixel().element),
            Self::InPlace => None,
            Self::Constant(values) => Some(values.element()),
        }
    }

    /// For an operation whose destination may have another type.
    #[inline]
    pub(crate) fn to_input_beside(self, pixel: PixelType, dst: &AnyViewMut<'_>) -> Result<Input<'a>> {
        if let Self::InPlace = self {
            dst.as_view().of_type(pixel)?;
        }
        self.to_input(pixel)
    }

    #[inline]
    pub(crate) fn to_input(self, pixel: PixelType) -> Result<Input<'a>> {
        let constant = pixel.element.constant();
        match self {
            Self::Image(image) => image.of_type(pixel).map(Input::from),
            Self::InPlace => Ok(InPlace.into()),
            Self::Constant(values) => per_channel(values, pixel.with_element(constant)),
            Self::Table(table) => {
                Input::table(table.of_type(table.pixel().with_element(constant))?, layout_of_constants(pixel)?)
            }
        }
    }
}

impl<'a, T, L> From<Operand<'a, T, L>> for AnyOperand<'a> {
    fn from(operand: Operand<'a, T, L>) -> Self {
        operand.any
    }
}

impl<'a> From<AnyView<'a>> for AnyOperand<'a> {
    #[inline]
    fn from(image: AnyView<'a>) -> Self {
        Self::Image(image)
    }
}

impl From<InPlace> for AnyOperand<'_> {
    #[inline]
    fn from(_: InPlace) -> Self {
        Self::InPlace
    }
}

impl From<AnyValues> for AnyOperand<'_> {
    #[inline]
    fn from(values: AnyValues) -> Self {
        Self::Constant(values)
    }
}

/// An operation of two operands on one element type.
pub(crate) struct Binary<Settings: 'static = ()> {
    map: Map<Settings>,
    /// For a type whose constants are of another.
    with_constants: Option<Map<Settings>>,
}

impl<Settings: Shared> Binary<Settings> {
    pub(crate) const fn new(kernel: &'static MapKernel<Settings>, cpu: fn(Rows<'_>, Settings)) -> Self {
        Self { map: Map::new(kernel, cpu), with_constants: None }
    }

    /// For `f16`, which has a second kernel for its `f32` constants.
    pub(crate) const fn halves(
        kernel: &'static MapKernel<Settings>,
        with_constants: &'static MapKernel<Settings>,
        cpu: fn(Rows<'_>, Settings),
    ) -> Self {
        Self { map: Map::new(kernel, cpu), with_constants: Some(Map::new(with_constants, cpu)) }
    }

    /// For an operand that is one constant of the element's own type, in all channels.
    pub(crate) fn step_with_uniform(
        &'static self,
        pixel: PixelType,
        b: AnyValues,
        settings: Settings,
    ) -> Step<'static> {
        Step::new(self.map.with(settings), pixel, &[Input::uniform(&b)])
    }

    #[inline]
    pub(crate) fn step<'a>(&'static self, pixel: PixelType, b: AnyOperand<'a>, settings: Settings) -> Result<Step<'a>> {
        let is_constant = matches!(b, AnyOperand::Constant(_) | AnyOperand::Table(_));
        let map = self.with_constants.as_ref().filter(|_| is_constant).unwrap_or(&self.map);
        Ok(Step::new(map.with(settings), pixel, &[b.to_input(pixel)?]))
    }
}

/// An image, or one pixel that stands for a whole image of it.
#[derive(Clone, Copy, Debug)]
pub enum Pixels<'a, T: Element, L: Layout> {
    /// The image.
    Image(View<'a, T, L>),
    /// The pixel's written channels.
    Constant(L::Values<T>),
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for Pixels<'a, T, L> {
    fn from(view: View<'a, T, L>) -> Self {
        Self::Image(view)
    }
}

/// [`Pixels`] whose types are known at run time.
#[derive(Clone, Copy, Debug)]
pub enum AnyPixels<'a> {
    /// The image.
    Image(AnyView<'a>),
    /// The pixel's written channels.
    Constant(AnyValues),
}

impl<'a, T: Element, L: Layout> From<Pixels<'a, T, L>> for AnyPixels<'a> {
    fn from(pixels: Pixels<'a, T, L>) -> Self {
        match pixels {
            Pixels::Image(view) => Self::Image(view.into()),
            Pixels::Constant(values) => Self::Constant(any_values::<T, L>(values)),
        }
    }
}

impl<'a> AnyPixels<'a> {
    /// For an operation whose unit is a pixel.
    pub(crate) fn to_input(self, pixel: PixelType) -> Result<Input<'a>> {
        match self {
            Self::Image(image) => image.of_type(pixel).map(Input::from),
            Self::Constant(values) => Ok(Input::uniform(&values.of_type(pixel.element, pixel.layout.written())?)),
        }
    }
}

/// A source of the destination's type.
pub(crate) fn source<'a>(src: AnySource<'a>, dst: &AnyViewMut<'_>) -> Result<Input<'a>> {
    match src {
        AnySource::Image(image) => image.of_type(dst.pixel()).map(Input::from),
        AnySource::InPlace => Ok(InPlace.into()),
    }
}

/// A source of any element type, in the destination's layout.
pub(crate) fn beside<'a>(src: AnyView<'a>, dst: &AnyViewMut<'_>) -> Result<AnyView<'a>> {
    src.of_type(src.pixel().with_layout(dst.pixel().layout))
}

/// The source's type.
#[inline]
pub(crate) fn pixel_of(src: AnySource<'_>, dst: &AnyViewMut<'_>) -> PixelType {
    if let AnySource::Image(image) = src { image.pixel() } else { dst.pixel() }
}

/// The loop has no room for several complex numbers of 16 bytes.
#[inline]
fn layout_of_constants(pixel: PixelType) -> Result<LayoutType> {
    let fits = pixel.element.bytes() <= 8 || pixel.layout == LayoutType::C1;
    require(fits, "the layout", "C1, for constants of 16 bytes").map(|()| pixel.layout)
}

/// One value for each written channel of `pixel`, for an operation whose unit is an element.
#[inline]
pub(crate) fn per_channel(values: AnyValues, pixel: PixelType) -> Result<Input<'static>> {
    Ok(Input::per_channel(&values.of_type(pixel.element, pixel.layout.written())?, layout_of_constants(pixel)?))
}

/// The type of a mask.
pub(crate) const MASK: PixelType = PixelType::of::<u8, C1>();
