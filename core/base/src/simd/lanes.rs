//! Reading and writing pixels in a way that the compiler vectorises.

use std::mem::MaybeUninit;

use bytemuck::Pod;

use crate::Element;

/// An element or a pixel. It is read and written a scalar at a time: as one wide integer it would not be vectorised.
pub trait Lanes: Pod {
    /// # Safety
    /// `from` must be readable, and aligned for a scalar.
    #[inline(always)]
    unsafe fn read(from: *const Self) -> Self {
        // SAFETY: it is readable, and this unit is aligned as a scalar is.
        unsafe { *from }
    }

    #[inline(always)]
    fn write(self, to: &mut MaybeUninit<Self>) {
        to.write(self);
    }
}

impl<T: Element> Lanes for T {}

impl<T: Element, const N: usize> Lanes for [T; N] {
    #[inline(always)]
    unsafe fn read(from: *const Self) -> Self {
        // SAFETY: each lane is a readable, aligned scalar.
        std::array::from_fn(
            #[inline(always)]
            |lane| unsafe { *from.cast::<T>().add(lane) },
        )
    }

    #[inline(always)]
    fn write(self, to: &mut MaybeUninit<Self>) {
        for (lane, value) in self.into_iter().enumerate() {
            // SAFETY: `to` has room for `N` lanes.
            unsafe { to.as_mut_ptr().cast::<T>().add(lane).write(value) };
        }
    }
}
