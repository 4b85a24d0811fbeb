//! One channel of an interleaved image.

use std::marker::PhantomData;

use super::view::pixel;
use super::{Element, Layout, Plane, Size, View, ViewMut};
use crate::{Error, Location, Result};

/// One borrowed channel of an image whose layout is `L`.
#[derive(Clone, Copy, Debug)]
pub struct Channel<'a, T, L> {
    /// From the channel of the first pixel to that of the last.
    pub(crate) plane: Plane,
    borrow: PhantomData<(&'a T, L)>,
}

/// One mutably borrowed channel. Operations do not store to the others, so other calls may meanwhile.
#[derive(Debug)]
pub struct ChannelMut<'a, T, L> {
    pub(crate) plane: Plane,
    borrow: PhantomData<(&'a mut T, L)>,
}

fn cut_short<T, L: Layout>(plane: Plane) -> Plane {
    Plane { row_bytes: plane.row_bytes.saturating_sub((L::CHANNELS - 1) * size_of::<T>()), ..plane }
}

fn select<T, L: Layout>(plane: Plane, index: usize) -> Result<Plane> {
    if index >= L::CHANNELS {
        return Err(Error::Channel(index));
    }
    Ok(cut_short::<T, L>(plane.translated((index * size_of::<T>()) as isize, 0)))
}

fn from_raw<T: Element, L: Layout>(data: *const T, step: isize, size: Size) -> Result<Plane> {
    Plane::new(data.cast_mut().cast(), step, size, pixel::<T, L>(), None)?.with_separate_rows().map(cut_short::<T, L>)
}

impl<'a, T: Element, L: Layout> View<'a, T, L> {
    /// Channel `index` of each pixel.
    pub fn channel(self, index: usize) -> Result<Channel<'a, T, L>> {
        select::<T, L>(self.plane, index).map(|plane| Channel { plane, borrow: PhantomData })
    }
}

impl<'a, T: Element, L: Layout> ViewMut<'a, T, L> {
    /// Channel `index` of each pixel.
    pub fn channel(self, index: usize) -> Result<ChannelMut<'a, T, L>> {
        select::<T, L>(self.plane, index).map(|plane| ChannelMut { plane, borrow: PhantomData })
    }
}

impl<T: Element, L: Layout> Channel<'_, T, L> {
    /// The channel at which `data` points, in the first pixel.
    ///
    /// # Safety
    /// As for [`View::from_raw_parts`], from that element of each row to the last pixel's.
    pub unsafe fn from_raw_parts(data: *const T, step: isize, size: Size) -> Result<Self> {
        from_raw::<T, L>(data, step, size).map(|plane| Self { plane, borrow: PhantomData })
    }

    /// Which processor works on it.
    pub fn location(&self) -> Location {
        self.plane.location
    }
}

impl<T: Element, L: Layout> ChannelMut<'_, T, L> {
    /// The channel at which `data` points, in the first pixel.
    ///
    /// # Safety
    /// As for [`ViewMut::from_raw_parts`], for that channel's elements.
    pub unsafe fn from_raw_parts(data: *mut T, step: isize, size: Size) -> Result<Self> {
        from_raw::<T, L>(data, step, size).map(|plane| Self { plane, borrow: PhantomData })
    }

    /// Which processor works on it.
    pub fn location(&self) -> Location {
        self.plane.location
    }
}
