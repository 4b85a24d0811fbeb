//! Borrowed frames whose element type is known only at run time.

use std::marker::PhantomData;

use oxpp_base::{
    AnySource, AnyValues, AnyView, AnyViewMut, C2, ElementType, Error, InPlace, Plane, Result, Size, View, require,
};

use super::format::Format;
use super::params::AlphaRule;
use super::planes::Planes;

/// A [`Frame`](super::Frame) of any element type. That, a view or [`InPlace`] converts into one.
#[derive(Clone, Copy, Debug)]
pub struct AnyFrame<'a> {
    planes: Option<Planes>,
    borrow: PhantomData<AnyView<'a>>,
}

/// A [`FrameMut`](super::FrameMut) of any element type. That or a view converts into one.
#[derive(Debug)]
pub struct AnyFrameMut<'a> {
    pub(super) planes: Planes,
    /// `None` leaves it to the source and the operation.
    pub(super) alpha: Option<AlphaRule>,
    /// For [`AlphaRule::Filled`], an element that is repeated to fill a word.
    pub(super) fill: u32,
    borrow: PhantomData<AnyViewMut<'a>>,
}

/// The rows of one to four views, how many there are, and their one element type.
#[inline]
fn gather(views: impl Iterator<Item = (Plane, ElementType)>) -> Result<([Plane; 4], usize, ElementType)> {
    let (mut views, rule) = (views.peekable(), "one to four, of one element type");
    let &(first, element) = views.peek().ok_or(Error::Setting { name: "a frame's planes", rule })?;
    let (mut planes, mut count) = ([first; 4], 0);
    for (plane, own) in views {
        require(count < planes.len() && own == element, "a frame's planes", rule)?;
        (planes[count], count) = (plane, count + 1);
    }
    Ok((planes, count, element))
}

fn of_lists(element: ElementType, format: Format, size: Size, lists: &[AnyView<'_>]) -> Result<Planes> {
    let (lists, count, _) = gather(lists.iter().map(|list| (list.plane(), element)))?;
    Planes::listed(format, size, element, &lists[..count])
}

#[inline]
fn interleaved(view: AnyView<'_>) -> Planes {
    let format = Format::interleaved(view.pixel().layout.channels());
    Planes::new(format, view.size(), view.pixel().element, &[view.plane()]).expect("a view is a frame")
}

impl<'a> AnyFrame<'a> {
    /// As [`Frame::new`](super::Frame::new). Only a plane's elements count, and not its layout.
    #[inline]
    pub fn new(format: Format, size: Size, planes: &[AnyView<'a>]) -> Result<Self> {
        let (planes, count, element) = gather(planes.iter().map(|view| (view.plane(), view.pixel().element)))?;
        Planes::new(format, size, element, &planes[..count]).map(Self::of)
    }

    /// As [`Frame::listed`](super::Frame::listed).
    ///
    /// # Safety
    /// When the work runs, each listed plane must be as [`AnyView::from_raw_parts`] asks.
    pub unsafe fn listed(element: ElementType, format: Format, size: Size, lists: &[AnyView<'a>]) -> Result<Self> {
        of_lists(element, format, size, lists).map(Self::of)
    }

    /// Its memory, or `None` if it stands for the destination.
    #[doc(hidden)]
    #[inline]
    pub fn planes(&self) -> Option<Planes> {
        self.planes
    }

    #[inline]
    fn of(planes: Planes) -> Self {
        Self { planes: Some(planes), borrow: PhantomData }
    }
}

impl<'a> AnyFrameMut<'a> {
    /// As [`FrameMut::new`](super::FrameMut::new). Only a plane's elements count, and not its layout.
    pub fn new(format: Format, size: Size, planes: impl IntoIterator<Item = AnyViewMut<'a>>) -> Result<Self> {
        let (planes, count, element) = gather(planes.into_iter().map(|view| (view.plane(), view.pixel().element)))?;
        Planes::new(format, size, element, &planes[..count]).map(Self::of)
    }

    /// As [`Frame::listed`](super::Frame::listed).
    ///
    /// # Safety
    /// When the work runs, each listed plane must be as [`AnyViewMut::from_raw_parts`] asks.
    pub unsafe fn listed(element: ElementType, format: Format, size: Size, lists: &[AnyView<'a>]) -> Result<Self> {
        of_lists(element, format, size, lists).map(Self::of)
    }

    /// Gives each image of a batch the width and height in its row, up to the batch's size.
    pub fn with_sizes(self, sizes: View<'a, i32, C2>) -> Result<Self> {
        Ok(Self { planes: self.planes.with_sizes(AnyView::from(sizes).plane())?, ..self })
    }

    /// Sets the fourth component, if there is one, to one value of the frame's element type.
    pub fn with_alpha(self, alpha: AnyValues) -> Result<Self> {
        let word = alpha.of_type(self.planes.element_type, 1)?.words()[0];
        let bytes = self.planes.element.size();
        Ok(self.filled_with(&word.to_le_bytes()[..bytes]))
    }

    /// Sets the fourth component, if there is one, to an integer type's greatest value, or to 1.
    pub fn opaque(self) -> Self {
        let element = self.element();
        let opaque = AnyValues::nearest(element, &[if element.is_integer() { element.greatest() } else { 1.0 }]);
        self.filled_with(&opaque.words()[0].to_le_bytes()[..element.bytes().min(size_of::<u64>())])
    }

    /// Leaves the last of four channels as it is.
    #[inline]
    pub fn keeping_alpha(self) -> Self {
        Self { alpha: Some(AlphaRule::Kept), ..self }
    }

    /// The type of its elements.
    #[inline]
    pub fn element(&self) -> ElementType {
        self.planes.element_type
    }

    /// Its memory.
    #[doc(hidden)]
    #[inline]
    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    #[inline]
    pub(super) fn filled_with(self, element: &[u8]) -> Self {
        let fill = u32::from_le_bytes(std::array::from_fn(|byte| element[byte & (element.len() - 1)]));
        Self { alpha: Some(AlphaRule::Filled), fill, ..self }
    }

    #[inline]
    fn of(planes: Planes) -> Self {
        Self { planes, alpha: None, fill: 0, borrow: PhantomData }
    }
}

impl<'a> From<AnyView<'a>> for AnyFrame<'a> {
    #[inline]
    fn from(view: AnyView<'a>) -> Self {
        Self::of(interleaved(view))
    }
}

impl From<InPlace> for AnyFrame<'_> {
    #[inline]
    fn from(_: InPlace) -> Self {
        Self { planes: None, borrow: PhantomData }
    }
}

impl<'a> From<AnySource<'a>> for AnyFrame<'a> {
    #[inline]
    fn from(source: AnySource<'a>) -> Self {
        if let AnySource::Image(view) = source { view.into() } else { InPlace.into() }
    }
}

impl<'a> From<AnyViewMut<'a>> for AnyFrameMut<'a> {
    #[inline]
    fn from(view: AnyViewMut<'a>) -> Self {
        let frame = Self::of(interleaved(view.as_view()));
        if view.pixel().layout.keeps_alpha() { frame.keeping_alpha() } else { frame }
    }
}
