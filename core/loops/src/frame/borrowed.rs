//! Borrowed frames.

use std::alloc;
use std::marker::PhantomData;

use super::Format;
use crate::frame::{Args, Call, Conversion, Fourth, Planes, Sampling};
use oxpp_base::numeric::Scalar;
use oxpp_base::InPlace;
use oxpp_base::{C1, C2, Layout, Location, Plane, Result, Size, Stream, View, ViewMut};

/// A borrowed image in any [`Format`], or a batch of them. A [`View`] or [`InPlace`] converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, T> {
    /// `None` stands for the destination.
    pub(in crate::ops) planes: Option<Planes>,
    borrow: PhantomData<&'a T>,
}

/// The same, borrowed mutably. A [`ViewMut`] converts into one.
///
/// A fourth component that the operation does not compute is copied from the source, or is opaque if
/// that has none.
#[derive(Debug)]
pub struct FrameMut<'a, T> {
    pub(super) planes: Planes,
    fourth: Option<Fourth>,
    borrow: PhantomData<&'a mut T>,
}

fn interleaved<T, L: Layout>(plane: Plane) -> Planes {
    let size = plane.size(L::CHANNELS * size_of::<T>());
    Planes::new(Format::interleaved(L::CHANNELS), size, alloc::Layout::new::<T>(), &[plane]).expect("a view is a frame")
}

impl<'a, T: Scalar> Frame<'a, T> {
    /// Each plane is a view of its elements, of at least [`Format::plane_size`]. Chroma planes may also
    /// round down: the pixels that are left over then use the last sample.
    pub fn new<const N: usize>(format: Format, size: Size, planes: &[View<'a, T, C1>; N]) -> Result<Self> {
        Planes::new(format, size, alloc::Layout::new::<T>(), &planes.map(|view| view.plane)).map(Self::of)
    }

    /// A batch, for [`yuv_to_rgb`](super::yuv_to_rgb) and [`twist_each`](super::twist_each).
    ///
    /// Each plane has a list, in the images' kind of memory, with a row for each image that
    /// starts with a pointer and then its step as an `i32`. The GPU passes over an image with a null one.
    ///
    /// # Safety
    /// When the work runs, each listed plane must be as [`View::from_raw_parts`] asks.
    pub unsafe fn listed<const N: usize>(format: Format, size: Size, lists: &[View<'a, u8, C1>; N]) -> Result<Self> {
        Planes::listed(format, size, alloc::Layout::new::<T>(), &lists.map(|view| view.plane)).map(Self::of)
    }

    fn of(planes: Planes) -> Self {
        Self { planes: Some(planes), borrow: PhantomData }
    }
}

impl<'a, T: Scalar> FrameMut<'a, T> {
    /// As [`Frame::new`]. Chroma planes that round down get no sample for the pixels that are left over.
    pub fn new<const N: usize>(format: Format, size: Size, planes: [ViewMut<'a, T, C1>; N]) -> Result<Self> {
        Planes::new(format, size, alloc::Layout::new::<T>(), &planes.map(|view| view.plane)).map(Self::of)
    }

    /// As [`Frame::listed`].
    ///
    /// # Safety
    /// When the work runs, each listed plane must be as [`ViewMut::from_raw_parts`] asks.
    pub unsafe fn listed<const N: usize>(format: Format, size: Size, lists: &[View<'a, u8, C1>; N]) -> Result<Self> {
        Planes::listed(format, size, alloc::Layout::new::<T>(), &lists.map(|view| view.plane)).map(Self::of)
    }

    /// Gives each image of a batch the width and height in its row, up to the batch's size.
    pub fn with_sizes(self, sizes: View<'a, i32, C2>) -> Result<Self> {
        Ok(Self { planes: self.planes.with_sizes(sizes.plane)?, ..self })
    }

    /// Sets the fourth component, if there is one, to `alpha`.
    pub fn with_alpha(self, alpha: T) -> Self {
        Self { fourth: Some(filled(alpha)), ..self }
    }

    /// Leaves the last of four channels as it is.
    pub fn keeping_alpha(self) -> Self {
        Self { fourth: Some(Fourth::Kept), ..self }
    }

    fn of(planes: Planes) -> Self {
        Self { planes, fourth: None, borrow: PhantomData }
    }

    /// For an operation that computes three components. In place, the source's alpha is the one to keep, so the output
    /// need not be read for it.
    pub(super) fn passing_alpha_of(self, src: &Frame<'_, T>) -> Self {
        let is_own = src.planes.is_none() && self.planes.format == Format::interleaved(4);
        if is_own && self.fourth == Some(Fourth::Kept) { Self { fourth: None, ..self } } else { self }
    }

    /// The call from `src`. A frame in place can only have this one's type.
    pub(super) fn call_from<'b, S>(self, src: Frame<'_, S>, args: &'b Args) -> Call<'b> {
        let (src, dst) = (src.planes.unwrap_or(self.planes), self.planes);
        let fourth = match self.fourth {
            _ if dst.components() < 4 => Fourth::Computed,
            None if src.components() == 4 => Fourth::Computed,
            chosen => chosen.unwrap_or(filled(if T::INTEGER { T::from_u32(u32::MAX) } else { T::from_u32(1) })),
        };
        Call { src, dst, fourth, sampling: Sampling::default(), args, tables: &[] }
    }

    pub(super) fn chosen_fourth(&self) -> Option<Fourth> {
        self.fourth.filter(|_| self.planes.components() == 4)
    }

    /// How many components `src` has.
    pub(super) fn components_from(&self, src: &Frame<'_, T>) -> usize {
        src.planes.unwrap_or(self.planes).components()
    }

    pub(super) fn run(
        self,
        conversion: &Conversion,
        src: Frame<'_, T>,
        args: &Args,
        tables: &[Location],
        stream: Stream,
    ) -> Result<()> {
        conversion.run(&Call { tables, ..self.call_from(src, args) }, stream)
    }
}

fn filled<T: Scalar>(value: T) -> Fourth {
    Fourth::Filled(bytemuck::pod_read_unaligned(&bytemuck::cast_slice(&[value; 4])[..4]))
}

impl<'a, T: Scalar, L: Layout> From<View<'a, T, L>> for Frame<'a, T> {
    fn from(view: View<'a, T, L>) -> Self {
        Self::of(interleaved::<T, L>(view.plane))
    }
}

impl<T> From<InPlace> for Frame<'_, T> {
    fn from(_: InPlace) -> Self {
        Self { planes: None, borrow: PhantomData }
    }
}

impl<'a, T: Scalar, L: Layout> From<ViewMut<'a, T, L>> for FrameMut<'a, T> {
    fn from(view: ViewMut<'a, T, L>) -> Self {
        let frame = Self::of(interleaved::<T, L>(view.plane));
        if L::WRITTEN < L::CHANNELS { frame.keeping_alpha() } else { frame }
    }
}
