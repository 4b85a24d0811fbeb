//! Borrowed images whose types are known only at run time. Every operation's entry takes these.

use std::marker::PhantomData;

use crate::{ElementType, Error, LayoutType, Location, PixelType, Plane, Rect, Result, Size, cuda};

/// A borrowed image or ROI of any type. A [`View`](super::View) converts into one.
#[derive(Clone, Copy, Debug)]
pub struct AnyView<'a> {
    plane: Plane,
    pixel: PixelType,
    borrow: PhantomData<&'a [u8]>,
}

/// A mutably borrowed image or ROI of any type. A [`ViewMut`](super::ViewMut) converts into one.
#[derive(Debug)]
pub struct AnyViewMut<'a> {
    view: AnyView<'a>,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> AnyView<'a> {
    /// Rows that lie `step` bytes apart, in host or GPU memory. A negative step goes upwards.
    ///
    /// # Safety
    /// The rows must stay readable for `'a`, and until the GPU work that was queued on them is done.
    /// During that time only the operation that reads them may write them.
    #[inline]
    pub unsafe fn from_raw_parts(data: *const u8, step: isize, size: Size, pixel: PixelType) -> Result<Self> {
        let plane = Plane::new(data.cast_mut(), step, size, pixel.memory(), Location::Host)?;
        Ok(Self { plane: Plane { location: cuda::locate(data), ..plane }, pixel, borrow: PhantomData })
    }

    /// One row of one channel, of any length.
    ///
    /// # Safety
    /// As for [`from_raw_parts`](Self::from_raw_parts). Beyond 2^31 - 1 bytes, it may be given only to the operations
    /// that NPP has for signals.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_raw_signal(data: *const u8, length: usize, element: ElementType) -> Result<Self> {
        let plane = Plane::signal(data.cast_mut(), length, element.memory(), Location::Host)?;
        let pixel = PixelType::new(element, LayoutType::C1);
        Ok(Self { plane: Plane { location: cuda::locate(data), ..plane }, pixel, borrow: PhantomData })
    }

    /// # Safety
    /// As for [`from_raw_parts`](Self::from_raw_parts). The plane must hold whole, aligned pixels, at its location.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_plane(plane: Plane, pixel: PixelType) -> Self {
        Self { plane, pixel, borrow: PhantomData }
    }

    /// Its rows as bytes.
    #[doc(hidden)]
    #[inline]
    pub fn plane(&self) -> Plane {
        self.plane
    }

    /// Its element type and layout.
    #[inline]
    pub fn pixel(&self) -> PixelType {
        self.pixel
    }

    /// Its width and height.
    #[inline]
    pub fn size(&self) -> Size {
        self.plane.size(self.pixel.bytes())
    }

    /// Which processor works on it.
    #[inline]
    pub fn location(&self) -> Location {
        self.plane.location
    }

    /// A part of the view.
    pub fn roi(self, rect: Rect) -> Result<Self> {
        Ok(Self { plane: self.plane.roi(rect, self.pixel.bytes())?, ..self })
    }

    /// Its first `count` pixels, for a view that is a table of values.
    pub fn leading(self, count: usize) -> Result<Self> {
        let given = if self.plane.is_empty() { 0 } else { self.size().width };
        self.roi(Rect::new(0, 0, count, 1)).map_err(|_| Error::TooFewValues { given, needed: count })
    }

    /// The same rows as pixels of another type, which must divide them and be aligned in them.
    pub fn cast(self, pixel: PixelType) -> Result<Self> {
        let (Plane { data, step, row_bytes, location, .. }, size) = (self.plane, self.plane.size(pixel.bytes()));
        let plane = match row_bytes > Plane::LIMIT {
            true => Plane::signal(data, size.width, pixel.memory(), location)?,
            false => Plane::new(data, step, size, pixel.memory(), location)?,
        };
        if plane.row_bytes == row_bytes { Ok(Self { pixel, ..self }) } else { Err(Error::OutOfBounds) }
    }

    /// Refuses a step that is shorter than a row. Reading such rows is sound, but seldom meant.
    #[inline]
    pub fn with_separate_rows(self) -> Result<Self> {
        self.plane.with_separate_rows().map(|_| self)
    }

    /// Itself, if it has this type, or else [`Error::TypeMismatch`].
    #[inline]
    pub fn of_type(self, wanted: PixelType) -> Result<Self> {
        if self.pixel == wanted { Ok(self) } else { Err(Error::TypeMismatch { given: self.pixel, wanted }) }
    }
}

impl<'a> AnyViewMut<'a> {
    /// Rows that lie `step` bytes apart, in host or GPU memory. A negative step goes upwards.
    ///
    /// # Safety
    /// The rows must stay writable for `'a`, and until the GPU work that was queued on them is done.
    /// During that time nothing else may use them, except that the operation which writes them may also be
    /// given some of them as a source. Its result is then that of separate images.
    #[inline]
    pub unsafe fn from_raw_parts(data: *mut u8, step: isize, size: Size, pixel: PixelType) -> Result<Self> {
        // SAFETY: rows that are writable are readable.
        unsafe { AnyView::from_raw_parts(data, step, size, pixel) }?.with_separate_rows().map(Self::of)
    }

    /// An image with no pixels, in host memory.
    pub fn empty(pixel: PixelType) -> Self {
        let data = std::ptr::without_provenance_mut(pixel.memory().align());
        let plane = Plane::new(data, 0, Size::new(0, 0), pixel.memory(), Location::Host);
        Self::of(AnyView { plane: plane.expect("it is aligned, and has no rows"), pixel, borrow: PhantomData })
    }

    /// # Safety
    /// As for [`from_raw_parts`](Self::from_raw_parts). The plane must hold whole, aligned pixels, at its location.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_plane(plane: Plane, pixel: PixelType) -> Self {
        Self::of(AnyView { plane, pixel, borrow: PhantomData })
    }

    #[inline]
    fn of(view: AnyView<'a>) -> Self {
        Self { view, borrow: PhantomData }
    }

    /// Its rows as bytes.
    #[doc(hidden)]
    #[inline]
    pub fn plane(&self) -> Plane {
        self.view.plane
    }

    /// Its element type and layout.
    #[inline]
    pub fn pixel(&self) -> PixelType {
        self.view.pixel
    }

    /// Its width and height.
    #[inline]
    pub fn size(&self) -> Size {
        self.view.size()
    }

    /// Which processor works on it.
    #[inline]
    pub fn location(&self) -> Location {
        self.view.location()
    }

    /// The same rows, to read.
    #[inline]
    pub fn as_view(&self) -> AnyView<'_> {
        self.view
    }

    /// The same rows for a shorter time, to hand to an operation and keep this view.
    #[inline]
    pub fn reborrow(&mut self) -> AnyViewMut<'_> {
        AnyViewMut::of(self.view)
    }

    /// A part of the view.
    pub fn roi(self, rect: Rect) -> Result<Self> {
        self.view.roi(rect).map(Self::of)
    }

    /// As [`AnyView::leading`].
    pub fn leading(self, count: usize) -> Result<Self> {
        self.view.leading(count).map(Self::of)
    }

    /// As [`AnyView::cast`].
    pub fn cast(self, pixel: PixelType) -> Result<Self> {
        self.view.cast(pixel).map(Self::of)
    }

    /// As [`AnyView::of_type`].
    #[inline]
    pub fn of_type(self, wanted: PixelType) -> Result<Self> {
        self.view.of_type(wanted).map(Self::of)
    }
}

/// Stands for the destination's present contents.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

/// An image operand of any type, or the destination's present contents.
#[derive(Clone, Copy, Debug)]
pub enum AnySource<'a> {
    /// That image.
    Image(AnyView<'a>),
    /// The destination.
    InPlace,
}

impl<'a> From<AnyView<'a>> for AnySource<'a> {
    #[inline]
    fn from(view: AnyView<'a>) -> Self {
        Self::Image(view)
    }
}

impl From<InPlace> for AnySource<'_> {
    #[inline]
    fn from(_: InPlace) -> Self {
        Self::InPlace
    }
}
