//! Borrowed frames of a known element type.

use std::marker::PhantomData;

use oxpp_base::{AnyView, AnyViewMut, C1, C2, Element, InPlace, Layout, Result, Size, View, ViewMut, require};

use super::any::{AnyFrame, AnyFrameMut};
use super::format::Format;

/// A borrowed image in any [`Format`], or a batch of them. A [`View`] or [`InPlace`] converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, T>(AnyFrame<'a>, PhantomData<T>);

/// The same, borrowed mutably. A [`ViewMut`] converts into one.
///
/// A fourth component that the operation does not compute is copied from the source, or is opaque if
/// that has none.
#[derive(Debug)]
pub struct FrameMut<'a, T>(AnyFrameMut<'a>, PhantomData<T>);

impl<'a, T: Element> Frame<'a, T> {
    /// Each plane is a view of its elements, of at least [`Format::plane_size`]. Chroma planes may also
    /// round down: the pixels that are left over then use the last sample.
    pub fn new<const N: usize>(format: Format, size: Size, planes: &[View<'a, T, C1>; N]) -> Result<Self> {
        AnyFrame::new(format, size, &planes.map(AnyView::from)).map(Self::of)
    }

    /// A batch, for `yuv_to_rgb` and `twist_each`.
    ///
    /// Each plane has a list, in the images' kind of memory, with a row for each image that
    /// starts with a pointer and then its step as an `i32`. The GPU passes over an image with a null one.
    ///
    /// # Safety
    /// When the work runs, each listed plane must be as [`View::from_raw_parts`] asks.
    pub unsafe fn listed<const N: usize>(format: Format, size: Size, lists: &[View<'a, u8, C1>; N]) -> Result<Self> {
        // SAFETY: the untyped batch asks the same of its planes, whose elements are `T`s.
        unsafe { AnyFrame::listed(T::TYPE, format, size, &lists.map(AnyView::from)) }.map(Self::of)
    }

    fn of(frame: AnyFrame<'a>) -> Self {
        Self(frame, PhantomData)
    }
}

impl<'a, T: Element> FrameMut<'a, T> {
    /// As [`Frame::new`]. Chroma planes that round down get no sample for the pixels that are left over.
    pub fn new<const N: usize>(format: Format, size: Size, planes: [ViewMut<'a, T, C1>; N]) -> Result<Self> {
        AnyFrameMut::new(format, size, planes.map(AnyViewMut::from)).map(Self::of)
    }

    /// As [`Frame::listed`].
    ///
    /// # Safety
    /// When the work runs, each listed plane must be as [`ViewMut::from_raw_parts`] asks.
    pub unsafe fn listed<const N: usize>(format: Format, size: Size, lists: &[View<'a, u8, C1>; N]) -> Result<Self> {
        // SAFETY: the untyped batch asks the same of its planes, whose elements are `T`s.
        unsafe { AnyFrameMut::listed(T::TYPE, format, size, &lists.map(AnyView::from)) }.map(Self::of)
    }

    /// Gives each image of a batch the width and height in its row, up to the batch's size.
    pub fn with_sizes(self, sizes: View<'a, i32, C2>) -> Result<Self> {
        self.0.with_sizes(sizes).map(Self::of)
    }

    /// Sets the fourth component, if there is one, to `alpha`.
    pub fn with_alpha(self, alpha: T) -> Self {
        Self::of(self.0.filled_with(bytemuck::bytes_of(&alpha)))
    }

    /// Leaves the last of four channels as it is.
    pub fn keeping_alpha(self) -> Self {
        Self::of(self.0.keeping_alpha())
    }

    fn of(frame: AnyFrameMut<'a>) -> Self {
        Self(frame, PhantomData)
    }
}

impl<'a> Frame<'a, u16> {
    /// A frame of [`Format::UYVP`] or its sibling, from its plane of bytes.
    pub fn of_ten_bits(format: Format, size: Size, bytes: View<'a, u8, C1>) -> Result<Self> {
        require(format.has_ten_bits(), "the format", "one of ten bits")?;
        AnyFrame::new(format, size, &[bytes.into()]).map(Self::of)
    }
}

impl<'a> FrameMut<'a, u16> {
    /// As [`Frame::of_ten_bits`].
    pub fn of_ten_bits(format: Format, size: Size, bytes: ViewMut<'a, u8, C1>) -> Result<Self> {
        require(format.has_ten_bits(), "the format", "one of ten bits")?;
        AnyFrameMut::new(format, size, [bytes.into()]).map(Self::of)
    }
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for Frame<'a, T> {
    fn from(view: View<'a, T, L>) -> Self {
        Self::of(AnyView::from(view).into())
    }
}

impl<T: Element> From<InPlace> for Frame<'_, T> {
    fn from(_: InPlace) -> Self {
        Self::of(InPlace.into())
    }
}

impl<'a, T: Element, L: Layout> From<ViewMut<'a, T, L>> for FrameMut<'a, T> {
    fn from(view: ViewMut<'a, T, L>) -> Self {
        Self::of(AnyViewMut::from(view).into())
    }
}

impl<'a, T> From<Frame<'a, T>> for AnyFrame<'a> {
    fn from(frame: Frame<'a, T>) -> Self {
        frame.0
    }
}

impl<'a, T> From<FrameMut<'a, T>> for AnyFrameMut<'a> {
    fn from(frame: FrameMut<'a, T>) -> Self {
        frame.0
    }
}
