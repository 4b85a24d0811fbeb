//! Pointers to images, tables and scratch memory.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyView, AnyViewMut, ElementType, Error, LayoutType, Location, PixelType, Scratch, Size};

use crate::enums::*;
use crate::failure::{Failure, Outcome};
use crate::oxpp_types::OxppImage;
use crate::types::NppiSize;
use crate::values::{Named, checked, each_named, extent, try_each};

/// What a function's name says of it. Planes count as images of one channel.
pub struct Form {
    pub name: &'static str,
    pub src: PixelType,
    pub dst: PixelType,
}

/// One call's pointers, which must all be for one device.
#[derive(Default)]
pub struct Call {
    first: Option<Named<Location>>,
}

/// Blames the step for what is wrong with it, and the pointer for the rest.
#[cold]
pub fn blame(pointer: &'static str, step: &'static str, error: Error) -> Failure {
    let on_step = matches!(error, Error::ShortStep { .. } | Error::UnevenStep { .. } | Error::TooLarge);
    Failure::blaming(if on_step { step } else { pointer }, error)
}

/// One channel of `element`.
pub const fn scalars(element: ElementType) -> PixelType {
    PixelType::new(element, LayoutType::C1)
}

impl Call {
    pub fn first_pointer(&self) -> Option<&'static str> {
        self.first.map(|first| first.name)
    }

    pub fn location(&self) -> Option<Location> {
        self.first.map(|first| first.value)
    }

    pub(crate) fn agree(&mut self, name: &'static str, location: Location) -> Outcome {
        let first = *self.first.get_or_insert(Named { name, value: location });
        if first.value == location {
            return Ok(());
        }
        let kind = |location| if location == Location::Host { "ordinary host memory" } else { "GPU memory" };
        let cause = format!("it is {}, but {} is {}", kind(location), first.name, kind(first.value));
        Err(Failure::new(NPP_INVALID_DEVICE_POINTER_ERROR, name, cause))
    }

    /// # Safety
    /// As for [`AnyView::from_raw_parts`], unless `data` is null.
    pub unsafe fn view<'a>(
        &mut self,
        data: Named<*const c_void>,
        step: Named<c_int>,
        size: Size,
        pixel: PixelType,
    ) -> Outcome<AnyView<'a>> {
        // SAFETY: null is refused, and otherwise the rows are readable.
        let view = unsafe { AnyView::from_raw_parts(data.value.cast(), step.value as isize, size, pixel) }
            .and_then(AnyView::with_separate_rows)
            .map_err(|error| blame(data.name, step.name, error))?;
        self.agree(data.name, view.location()).map(|()| view)
    }

    /// # Safety
    /// As for [`AnyViewMut::from_raw_parts`], unless `data` is null.
    pub unsafe fn view_mut<'a>(
        &mut self,
        data: Named<*mut c_void>,
        step: Named<c_int>,
        size: Size,
        pixel: PixelType,
    ) -> Outcome<AnyViewMut<'a>> {
        // SAFETY: null is refused, and otherwise the rows are writable.
        let view = unsafe { AnyViewMut::from_raw_parts(data.value.cast(), step.value as isize, size, pixel) }
            .map_err(|error| blame(data.name, step.name, error))?;
        self.agree(data.name, view.location()).map(|()| view)
    }

    /// `None` for a null pointer.
    ///
    /// # Safety
    /// As for [`view_mut`](Self::view_mut).
    pub unsafe fn optional_view_mut<'a>(
        &mut self,
        data: Named<*mut c_void>,
        step: Named<c_int>,
        size: Size,
        pixel: PixelType,
    ) -> Outcome<Option<AnyViewMut<'a>>> {
        // SAFETY: a pointer that is not null leads to writable rows.
        (!data.value.is_null()).then(|| unsafe { self.view_mut(data, step, size, pixel) }).transpose()
    }

    /// # Safety
    /// `planes` must be null or point at `N` pointers, each as [`view`](Self::view) asks.
    pub unsafe fn planes<'a, const N: usize>(
        &mut self,
        planes: Named<*const *const c_void>,
        step: Named<c_int>,
        size: Size,
        pixel: PixelType,
    ) -> Outcome<[AnyView<'a>; N]> {
        // SAFETY: the array has `N` pointers, and each is null or leads to readable rows.
        unsafe { each_named::<_, N>(planes).and_then(|each| try_each(|i| self.view(each[i], step, size, pixel))) }
    }

    /// # Safety
    /// `planes` must be null or point at `N` pointers, each as [`view_mut`](Self::view_mut) asks.
    pub unsafe fn planes_mut<'a, const N: usize>(
        &mut self,
        planes: Named<*const *mut c_void>,
        step: Named<c_int>,
        size: Size,
        pixel: PixelType,
    ) -> Outcome<[AnyViewMut<'a>; N]> {
        // SAFETY: the array has `N` pointers, and each is null or leads to writable rows.
        unsafe { each_named::<_, N>(planes).and_then(|each| try_each(|i| self.view_mut(each[i], step, size, pixel))) }
    }

    /// `count` values that are where the images are.
    ///
    /// # Safety
    /// As for [`view`](Self::view).
    pub unsafe fn table<'a>(
        &mut self,
        data: Named<*const c_void>,
        count: usize,
        element: ElementType,
    ) -> Outcome<AnyView<'a>> {
        // SAFETY: the values are the view's one row.
        unsafe { self.view(data, row_step(data.name, count, element), Size::new(count, 1), scalars(element)) }
    }

    /// The same, to write.
    ///
    /// # Safety
    /// As for [`view_mut`](Self::view_mut).
    pub unsafe fn table_mut<'a>(
        &mut self,
        data: Named<*mut c_void>,
        count: usize,
        element: ElementType,
    ) -> Outcome<AnyViewMut<'a>> {
        // SAFETY: the values are the view's one row.
        unsafe { self.view_mut(data, row_step(data.name, count, element), Size::new(count, 1), scalars(element)) }
    }

    /// # Safety
    /// As for [`Scratch::from_raw_parts`], unless `data` is null.
    #[inline]
    pub unsafe fn scratch<'a>(&mut self, data: Named<*mut u8>, bytes: usize) -> Outcome<Scratch<'a>> {
        // SAFETY: null is refused, and otherwise the bytes are writable.
        let scratch = unsafe { Scratch::from_raw_parts(data.value, bytes) }.map_err(|error| data.blame(error))?;
        scratch.location().map_or(Ok(()), |location| self.agree(data.name, location)).map(|()| scratch)
    }

    /// The same, but null gives none.
    ///
    /// # Safety
    /// As for [`scratch`](Self::scratch).
    pub unsafe fn optional_scratch<'a>(&mut self, data: Named<*mut u8>, bytes: usize) -> Outcome<Scratch<'a>> {
        // SAFETY: the bytes are writable.
        if data.value.is_null() { Ok(Scratch::NONE) } else { unsafe { self.scratch(data, bytes) } }
    }

    /// # Safety
    /// `image` must be null or lead to a struct whose image is as [`view`](Self::view) asks.
    pub unsafe fn described<'a>(&mut self, image: Named<*const OxppImage>) -> Outcome<AnyView<'a>> {
        // SAFETY: the struct is readable, and so are its rows.
        unsafe { parts(image).and_then(|(data, step, size, pixel)| self.view(data.cast_const(), step, size, pixel)) }
    }

    /// # Safety
    /// `image` must be null or lead to a struct whose image is as [`view_mut`](Self::view_mut) asks.
    pub unsafe fn described_mut<'a>(&mut self, image: Named<*const OxppImage>) -> Outcome<AnyViewMut<'a>> {
        // SAFETY: the struct is readable, and its rows are writable.
        unsafe { parts(image).and_then(|(data, step, size, pixel)| self.view_mut(data, step, size, pixel)) }
    }
}

fn row_step(name: &'static str, count: usize, element: ElementType) -> Named<c_int> {
    Named { name, value: c_int::try_from(count.saturating_mul(element.bytes())).unwrap_or(c_int::MAX) }
}

/// # Safety
/// `image` must be null, the GPU's, or lead to the struct.
unsafe fn parts(image: Named<*const OxppImage>) -> Outcome<(Named<*mut c_void>, Named<c_int>, Size, PixelType)> {
    // SAFETY: that is what `checked` asks.
    let (OxppImage { data, step, width, height, element, channels }, name) = (unsafe { checked(image) }?, image.name);
    let size = extent(Named { name, value: NppiSize { width, height } })?;
    Ok((Named { name, value: data }, Named { name, value: step }, size, PixelType::new(element, channels)))
}
