//! Pointers to images and tables.

use std::ffi::c_int;

use oxpp_core::{
    Allocation, C1, C2, Channel, ChannelMut, Element, Error, Layout, Location, Memory, Size, View, ViewMut,
};

use super::{Named, out};
use crate::enums::*;
use crate::guard::{Failure, Outcome};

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

impl Call {
    pub fn first_pointer(&self) -> Option<&'static str> {
        self.first.map(|first| first.name)
    }

    pub fn location(&self) -> Option<Location> {
        self.first.map(|first| first.value)
    }

    pub fn is_for_gpu(&self) -> bool {
        self.first.is_some_and(|first| first.value == Location::Device)
    }

    fn agree(&mut self, name: &'static str, location: Location) -> Outcome {
        let first = *self.first.get_or_insert(Named { name, value: location });
        if first.value == location {
            return Ok(());
        }
        let kind = |location| if location == Location::Host { "ordinary host memory" } else { "GPU memory" };
        let cause = format!("it is {}, but {} is {}", kind(location), first.name, kind(first.value));
        Err(Failure::new(NPP_INVALID_DEVICE_POINTER_ERROR, name, cause))
    }

    /// # Safety
    /// As for [`View::from_raw_parts`].
    #[inline(never)]
    pub unsafe fn view<'a, T: Element, L: Layout>(
        &mut self,
        data: Named<*const T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<View<'a, T, L>> {
        // SAFETY: the caller's promise.
        let view = unsafe { View::from_raw_parts(data.value, step.value as isize, size) }
            .and_then(View::with_separate_rows)
            .map_err(|error| blame(data.name, step.name, error))?;
        self.agree(data.name, view.location())?;
        Ok(view)
    }

    /// # Safety
    /// As for [`ViewMut::from_raw_parts`].
    #[inline(never)]
    pub unsafe fn view_mut<'a, T: Element, L: Layout>(
        &mut self,
        data: Named<*mut T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<ViewMut<'a, T, L>> {
        // SAFETY: the caller's promise.
        let view = unsafe { ViewMut::from_raw_parts(data.value, step.value as isize, size) }
            .map_err(|error| blame(data.name, step.name, error))?;
        self.agree(data.name, view.as_view().location())?;
        Ok(view)
    }

    /// Pixels of two channels, at a step that need only hold one.
    ///
    /// # Safety
    /// As for [`View::from_raw_parts`].
    pub unsafe fn view_of_pairs<'a, T: Element>(
        &mut self,
        data: Named<*const T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<View<'a, T, C2>> {
        // SAFETY: the caller's promise.
        unsafe {
            self.view::<T, C1>(data, step, size)?;
            View::from_raw_parts(data.value, step.value as isize, size)
                .map_err(|error| blame(data.name, step.name, error))
        }
    }

    /// # Safety
    /// As for [`Channel::from_raw_parts`].
    pub unsafe fn channel<'a, T: Element, L: Layout>(
        &mut self,
        data: Named<*const T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<Channel<'a, T, L>> {
        // SAFETY: the caller's promise.
        let channel = unsafe { Channel::from_raw_parts(data.value, step.value as isize, size) }
            .map_err(|error| blame(data.name, step.name, error))?;
        self.agree(data.name, channel.location()).map(|()| channel)
    }

    /// # Safety
    /// As for [`ChannelMut::from_raw_parts`].
    pub unsafe fn channel_mut<'a, T: Element, L: Layout>(
        &mut self,
        data: Named<*mut T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<ChannelMut<'a, T, L>> {
        // SAFETY: the caller's promise.
        let channel = unsafe { ChannelMut::from_raw_parts(data.value, step.value as isize, size) }
            .map_err(|error| blame(data.name, step.name, error))?;
        self.agree(data.name, channel.location()).map(|()| channel)
    }

    /// # Safety
    /// `planes` must be null or point at `N` pointers, each as [`View::from_raw_parts`] asks.
    pub unsafe fn planes<'a, T: Element, const N: usize>(
        &mut self,
        planes: Named<*const *const T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<[View<'a, T, C1>; N]> {
        // SAFETY: the caller's promise.
        unsafe { each_of(planes, |plane| self.view(plane, step, size)) }
    }

    /// # Safety
    /// `planes` must be null or point at `N` pointers, each as [`ViewMut::from_raw_parts`] asks.
    pub unsafe fn planes_mut<'a, T: Element, const N: usize>(
        &mut self,
        planes: Named<*const *mut T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<[ViewMut<'a, T, C1>; N]> {
        // SAFETY: the caller's promise.
        unsafe { each_of(planes, |plane| self.view_mut(plane, step, size)) }
    }

    /// `count` values that are where the images are.
    ///
    /// # Safety
    /// As for [`View::from_raw_parts`].
    pub unsafe fn table<'a, T: Element>(&mut self, data: Named<*const T>, count: usize) -> Outcome<View<'a, T, C1>> {
        let step = Named { name: data.name, value: (count * size_of::<T>()) as c_int };
        // SAFETY: the caller's promise.
        unsafe { self.view(data, step, Size::new(count, 1)) }
    }

    /// # Safety
    /// `step` must be null or writable.
    pub unsafe fn allocate(
        &self,
        width: Named<c_int>,
        height: Named<c_int>,
        pixel_bytes: usize,
        memory: Memory,
        step: Named<*mut c_int>,
    ) -> Outcome<*mut u8> {
        // SAFETY: the caller's promise.
        let step = unsafe { out(step) }?;
        let size = Size::new(width.count(NPP_SIZE_ERROR)?, height.count(NPP_SIZE_ERROR)?);
        let allocation = Allocation::new(size, pixel_bytes, memory)
            .map_err(|error| blame_allocation(if size.height == 0 { height.name } else { width.name }, error))?;
        let (data, bytes) = allocation.into_raw();
        *step = bytes as c_int;
        Ok(data.as_ptr())
    }
}

/// Blames the GPU for what is wrong with it, and `size` for the rest.
fn blame_allocation(size: &'static str, error: Error) -> Failure {
    let on_gpu = matches!(error, Error::NoGpu(_) | Error::UnusableGpu(_) | Error::Cuda { .. });
    Failure::blaming(if on_gpu { "the GPU" } else { size }, error)
}

/// `length` elements in one piece.
pub fn allocate_signal(length: usize, element_bytes: usize) -> Outcome<*mut u8> {
    let allocation = Allocation::in_one_piece(length.saturating_mul(element_bytes), Memory::preferred())
        .map_err(|error| blame_allocation("nSize", error))?;
    Ok(allocation.into_raw().0.as_ptr())
}

/// Reads an array parameter, which NPP takes in host memory whichever device runs the call.
///
/// # Safety
/// `data` must be null or point at `N` values.
pub unsafe fn host_array<T: Copy, const N: usize>(data: Named<*const T>) -> Outcome<[T; N]> {
    if data.value.is_null() {
        return Err(Failure::blaming(data.name, Error::NullPointer));
    }
    if !oxpp_core::is_host_readable(data.value.cast()) {
        return Err(Failure::blaming(data.name, Error::NotHostMemory));
    }
    // SAFETY: the caller's promise, and the host can reach the memory.
    Ok(unsafe { data.value.cast::<[T; N]>().read_unaligned() })
}

unsafe fn each_of<P: Copy, V, const N: usize>(
    array: Named<*const P>,
    mut convert: impl FnMut(Named<P>) -> Outcome<V>,
) -> Outcome<[V; N]> {
    let mut converted = [const { None }; N];
    // SAFETY: the caller vouches for the array.
    for (place, value) in converted.iter_mut().zip(unsafe { host_array::<P, N>(array) }?) {
        *place = Some(convert(Named { name: array.name, value })?);
    }
    Ok(converted.map(|place| place.expect("the loop filled each")))
}

impl<T> Named<*mut T> {
    pub fn cast_const(self) -> Named<*const T> {
        Named { name: self.name, value: self.value.cast_const() }
    }
}
