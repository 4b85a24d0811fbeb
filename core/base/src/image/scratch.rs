//! Working memory that the caller lends.

use std::marker::PhantomData;

use crate::{C1, Error, Location, Plane, Result, Temporaries, ViewMut, cuda};

/// Borrowed working memory, where the images are. It may hold anything, before and after.
#[derive(Debug)]
pub struct Scratch<'a> {
    data: *mut u8,
    bytes: usize,
    location: Option<Location>,
    borrow: PhantomData<&'a mut [u8]>,
}

impl Scratch<'_> {
    /// No memory. It is enough for a reduction on the CPU, and a filter that is given it allocates.
    pub const NONE: Self = Self { data: std::ptr::null_mut(), bytes: 0, location: None, borrow: PhantomData };

    /// That of each part that is taken. Sizes allow for any address.
    #[doc(hidden)]
    pub const ALIGNMENT: usize = 16;

    /// Host or GPU memory at any address.
    ///
    /// # Safety
    /// The bytes must stay writable, and be used by nothing else, until the work that is given them is done.
    pub unsafe fn from_raw_parts(data: *mut u8, bytes: usize) -> Result<Self> {
        if data.is_null() {
            return Err(Error::NullPointer);
        }
        Ok(Self { data, bytes, location: Some(cuda::locate(data)), borrow: PhantomData })
    }

    #[doc(hidden)]
    pub fn location(&self) -> Option<Location> {
        self.location
    }

    /// The next `bytes` of it, or else of `temporaries`. It must be where `beside` is.
    #[doc(hidden)]
    pub fn take_or_allocate(&mut self, bytes: usize, beside: &Plane, temporaries: &mut Temporaries) -> Result<*mut u8> {
        if self.location.is_some_and(|location| location != beside.location) {
            return Err(Error::MixedMemory);
        }
        self.take(bytes).or_else(|_| temporaries.bytes(bytes, beside))
    }

    /// The next `bytes` of it.
    #[doc(hidden)]
    pub fn take(&mut self, bytes: usize) -> Result<*mut u8> {
        let gap = self.data.addr().wrapping_neg() % Self::ALIGNMENT;
        let needed = gap.saturating_add(bytes);
        self.bytes = self.bytes.checked_sub(needed).ok_or(Error::TooFewValues { given: self.bytes, needed })?;
        let part = self.data.wrapping_add(gap);
        self.data = part.wrapping_add(bytes);
        Ok(part)
    }
}

/// The view's first row.
impl<'a> From<ViewMut<'a, u8, C1>> for Scratch<'a> {
    fn from(ViewMut { plane, .. }: ViewMut<'a, u8, C1>) -> Self {
        let bytes = if plane.is_empty() { 0 } else { plane.row_bytes };
        Self { data: plane.data, bytes, location: Some(plane.location), borrow: PhantomData }
    }
}
