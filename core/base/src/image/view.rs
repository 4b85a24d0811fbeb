//! Borrowed images.

use std::alloc;
use std::marker::PhantomData;

use super::temporaries::copy;
use super::{AnySource, AnyView, AnyViewMut, InPlace};
use crate::os::memory;
use crate::{AC4, C4, Element, Error, Layout, Location, PixelType, Plane, Rect, Result, Size, Stream};

/// A borrowed image or ROI, in any kind of memory.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T, L> {
    pub(super) plane: Plane,
    borrow: PhantomData<(&'a T, L)>,
}

/// A mutably borrowed image or ROI, in any kind of memory.
#[derive(Debug)]
pub struct ViewMut<'a, T, L> {
    pub(super) plane: Plane,
    borrow: PhantomData<(&'a mut T, L)>,
}

fn pixel<T: Element, L: Layout>() -> alloc::Layout {
    PixelType::of::<T, L>().memory()
}

/// Tight rows in a slice of `length` elements.
fn over_slice<T: Element, L: Layout>(data: *mut T, length: usize, size: Size) -> Result<Plane> {
    let row = size.width.saturating_mul(L::CHANNELS);
    if row.saturating_mul(size.height) > length {
        return Err(Error::OutOfBounds);
    }
    let step = row.saturating_mul(size_of::<T>()).try_into().map_err(|_| Error::TooLarge)?;
    Plane::new(data.cast(), step, size, pixel::<T, L>(), Location::Host)
}

/// Row `y`, if the host may touch it.
fn host_row<T>(plane: &Plane, y: usize) -> Result<*mut [T]> {
    match plane.location {
        Location::Device => Err(Error::NotHostMemory),
        Location::Host if y >= plane.height => Err(Error::OutOfBounds),
        Location::Host => Ok(std::ptr::slice_from_raw_parts_mut(plane.row(y).cast(), plane.row_bytes / size_of::<T>())),
    }
}

impl<'a, T: Element, L: Layout> View<'a, T, L> {
    pub(super) fn of(plane: Plane) -> Self {
        Self { plane, borrow: PhantomData }
    }

    /// Tight rows at the start of `data`.
    pub fn from_slice(data: &'a [T], size: Size) -> Result<Self> {
        over_slice::<T, L>(data.as_ptr().cast_mut(), data.len(), size).map(Self::of)
    }

    /// One row, of all the whole pixels in `data`.
    pub fn from_row(data: &'a [T]) -> Result<Self> {
        Self::from_slice(data, Size::new(data.len() / L::CHANNELS, 1))
    }

    /// Rows that lie `step` bytes apart, in host or GPU memory. A negative step goes upwards.
    ///
    /// # Safety
    /// The rows must stay readable for `'a`, and until the GPU work that was queued on them is done.
    /// During that time only the operation that reads them may write them.
    pub unsafe fn from_raw_parts(data: *const T, step: isize, size: Size) -> Result<Self> {
        // SAFETY: the untyped view asks the same of the rows.
        unsafe { AnyView::from_raw_parts(data.cast(), step, size, PixelType::of::<T, L>()) }?.typed()
    }

    /// A part of the view.
    pub fn roi(self, rect: Rect) -> Result<Self> {
        self.plane.roi(rect, pixel::<T, L>().size()).map(Self::of)
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.plane.size(pixel::<T, L>().size())
    }

    /// Bytes from one row to the next.
    pub fn step(&self) -> isize {
        self.plane.step
    }

    /// Which processor works on it.
    pub fn location(&self) -> Location {
        self.plane.location
    }

    /// The address of its first element.
    pub fn as_ptr(&self) -> *const T {
        self.plane.data.cast()
    }

    /// The elements of row `y`, which must be in ordinary host memory.
    pub fn row(&self, y: usize) -> Result<&'a [T]> {
        // SAFETY: the row is aligned host memory that is borrowed for 'a.
        host_row(&self.plane, y).map(|row| unsafe { &*row })
    }

    /// Its elements in tight rows, once the stream's earlier work is done.
    pub fn to_vec(self, stream: Stream) -> Result<Vec<T>> {
        let count = self.plane.row_bytes / size_of::<T>() * self.plane.height;
        let mut elements = memory::catching(|| Ok(memory::filled(T::zeroed(), count)))?;
        ViewMut::from_slice(&mut elements, self.size())?.copy_from(self, stream)?;
        Ok(elements)
    }
}

impl<'a, T: Element, L: Layout> ViewMut<'a, T, L> {
    pub(super) fn of(plane: Plane) -> Self {
        Self { plane, borrow: PhantomData }
    }

    /// Tight rows at the start of `data`.
    pub fn from_slice(data: &'a mut [T], size: Size) -> Result<Self> {
        over_slice::<T, L>(data.as_mut_ptr(), data.len(), size).map(Self::of)
    }

    /// One row, of all the whole pixels in `data`.
    pub fn from_row(data: &'a mut [T]) -> Result<Self> {
        Self::from_slice(data, Size::new(data.len() / L::CHANNELS, 1))
    }

    /// Rows that lie `step` bytes apart, in host or GPU memory. A negative step goes upwards.
    ///
    /// # Safety
    /// The rows must stay writable for `'a`, and until the GPU work that was queued on them is done.
    /// During that time nothing else may use them, except that the operation which writes them may also be
    /// given some of them as a source. Its result is then that of separate images.
    pub unsafe fn from_raw_parts(data: *mut T, step: isize, size: Size) -> Result<Self> {
        // SAFETY: the untyped view asks the same of the rows.
        unsafe { AnyViewMut::from_raw_parts(data.cast(), step, size, PixelType::of::<T, L>()) }?.typed()
    }

    /// The same rows, to read or ask about.
    pub fn as_view(&self) -> View<'_, T, L> {
        View::of(self.plane)
    }

    /// The same rows for a shorter time, to hand to an operation and keep this view.
    pub fn reborrow(&mut self) -> ViewMut<'_, T, L> {
        ViewMut::of(self.plane)
    }

    /// A part of the view.
    pub fn roi(self, rect: Rect) -> Result<Self> {
        self.plane.roi(rect, pixel::<T, L>().size()).map(Self::of)
    }

    /// The address of its first element.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.plane.data.cast()
    }

    /// The elements of row `y`, which must be in ordinary host memory.
    pub fn row_mut(&mut self, y: usize) -> Result<&mut [T]> {
        // SAFETY: the row is aligned host memory that `self` borrows exclusively.
        host_row(&self.plane, y).map(|row| unsafe { &mut *row })
    }

    /// Copies every channel of `source`, between any kinds of memory. If either side is ordinary
    /// host memory the copy is finished on return; otherwise it is queued.
    pub fn copy_from(&mut self, source: View<'_, T, L>, stream: Stream) -> Result<()> {
        if source.size() != self.as_view().size() {
            return Err(Error::SizeMismatch(source.size(), self.as_view().size()));
        }
        // SAFETY: the views vouch for their rows, and have one size.
        unsafe { copy(source.plane, self.plane, stream) }
    }
}

impl<'a, T: Element> View<'a, T, C4> {
    /// The same pixels, with the fourth channel taken as alpha.
    pub fn skip_alpha(self) -> View<'a, T, AC4> {
        View::of(self.plane)
    }
}

impl<'a, T: Element> ViewMut<'a, T, C4> {
    /// The same pixels, with the fourth channel taken as alpha and left as it is.
    pub fn skip_alpha(self) -> ViewMut<'a, T, AC4> {
        ViewMut::of(self.plane)
    }
}

impl<'a> AnyView<'a> {
    /// The typed view, if it has these types.
    pub fn typed<T: Element, L: Layout>(self) -> Result<View<'a, T, L>> {
        self.of_type(PixelType::of::<T, L>()).map(|view| View::of(view.plane()))
    }
}

impl<'a> AnyViewMut<'a> {
    /// The typed view, if it has these types.
    pub fn typed<T: Element, L: Layout>(self) -> Result<ViewMut<'a, T, L>> {
        self.of_type(PixelType::of::<T, L>()).map(|view| ViewMut::of(view.plane()))
    }
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for AnyView<'a> {
    fn from(view: View<'a, T, L>) -> Self {
        // SAFETY: the view lends these rows for as long, and they hold whole, aligned pixels of its type.
        unsafe { Self::from_plane(view.plane, PixelType::of::<T, L>()) }
    }
}

impl<'a, T: Element, L: Layout> From<ViewMut<'a, T, L>> for AnyViewMut<'a> {
    fn from(view: ViewMut<'a, T, L>) -> Self {
        // SAFETY: the view lends these rows mutably for as long, and they hold whole, aligned pixels of its type.
        unsafe { Self::from_plane(view.plane, PixelType::of::<T, L>()) }
    }
}

/// An image operand: a [`View`], or [`InPlace`].
pub trait Source<T, L> {
    /// The same without its types.
    fn to_any(&self) -> AnySource<'_>;
}

impl<T: Element, L: Layout> Source<T, L> for View<'_, T, L> {
    fn to_any(&self) -> AnySource<'_> {
        AnySource::Image((*self).into())
    }
}

impl<T: Element, L: Layout> Source<T, L> for InPlace {
    fn to_any(&self) -> AnySource<'_> {
        AnySource::InPlace
    }
}
