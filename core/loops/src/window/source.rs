//! What a filter reads.

use std::marker::PhantomData;

use oxpp_base::{AnyView, Element, Error, Layout, LayoutType, PixelType, Point, Rect, Result, Size, View};

/// A filter's source: an image, and the place in it of the first output. The destination gives the size of the region
/// that is filtered. A [`View`] converts into one that starts at its top left.
#[derive(Clone, Copy, Debug)]
pub struct FilterSource<'a, T, L>(AnyFilterSource<'a>, PhantomData<View<'a, T, L>>);

/// A [`FilterSource`] of any type. That and an [`AnyView`] convert into one.
#[derive(Clone, Copy, Debug)]
pub struct AnyFilterSource<'a> {
    image: AnyView<'a>,
    offset: Point,
    is_unbounded: bool,
}

impl<'a, T: Element, L: Layout> FilterSource<'a, T, L> {
    /// Filters from `offset`. Real neighbours are used where the image has them, so the result is that crop of the
    /// whole image's result.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] unless `offset` is a pixel of `image`.
    pub fn at(image: View<'a, T, L>, offset: Point) -> Result<Self> {
        AnyFilterSource::at(image.into(), offset).map(|source| Self(source, PhantomData))
    }

    /// Filters from the start of `roi`, and reads the real pixels around it in place of a border.
    ///
    /// # Safety
    /// Every pixel under every output's window must be as readable as `roi`'s own.
    pub unsafe fn unbounded(roi: View<'a, T, L>) -> Self {
        // SAFETY: the untyped source asks for the same pixels.
        Self(unsafe { AnyFilterSource::unbounded(roi.into()) }, PhantomData)
    }
}

impl<'a> AnyFilterSource<'a> {
    /// As [`FilterSource::at`].
    #[inline]
    pub fn at(image: AnyView<'a>, offset: Point) -> Result<Self> {
        if offset.x >= image.size().width || offset.y >= image.size().height {
            return Err(Error::OutOfBounds);
        }
        Ok(Self { offset, ..image.into() })
    }

    /// As [`FilterSource::unbounded`].
    ///
    /// # Safety
    /// Every pixel under every output's window must be as readable as `roi`'s own.
    #[inline]
    pub unsafe fn unbounded(roi: AnyView<'a>) -> Self {
        Self { is_unbounded: true, ..roi.into() }
    }

    /// The whole image, or an unbounded source's ROI.
    #[inline]
    pub fn image(&self) -> AnyView<'a> {
        self.image
    }

    /// The place in the image of the first output.
    #[inline]
    pub fn offset(&self) -> Point {
        self.offset
    }

    /// Whether real pixels surround the image.
    #[inline]
    pub fn is_unbounded(&self) -> bool {
        self.is_unbounded
    }

    /// Its element type and layout.
    #[inline]
    pub fn pixel(&self) -> PixelType {
        self.image.pixel()
    }

    /// The same pixels, with any alpha as a channel like the others.
    pub fn with_all_channels(self) -> Result<Self> {
        let layout = if self.pixel().layout.keeps_alpha() { LayoutType::C4 } else { self.pixel().layout };
        Ok(Self { image: self.image.cast(self.pixel().with_layout(layout))?, ..self })
    }

    /// The pixels at the places of outputs of that size, which must all be in the image.
    pub fn own_pixels(&self, size: Size) -> Result<AnyView<'a>> {
        self.image.roi(if size.is_empty() { Rect::DEFAULT } else { Rect { origin: self.offset, size } })
    }
}

impl<'a> From<AnyView<'a>> for AnyFilterSource<'a> {
    #[inline]
    fn from(image: AnyView<'a>) -> Self {
        Self { image, offset: Point::DEFAULT, is_unbounded: false }
    }
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for FilterSource<'a, T, L> {
    fn from(image: View<'a, T, L>) -> Self {
        Self(AnyView::from(image).into(), PhantomData)
    }
}

impl<'a, T, L> From<FilterSource<'a, T, L>> for AnyFilterSource<'a> {
    fn from(source: FilterSource<'a, T, L>) -> Self {
        source.0
    }
}
