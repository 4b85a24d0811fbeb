//! Rows of bytes with no type or lifetime. The loops take these, so that they are compiled once.

#![allow(missing_docs, reason = "only oxpp's own crates use a plane")]

use std::ops::Range;

use crate::{Error, Rect, Result, Size};

/// Which processor works on some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Ordinary host memory, for the CPU.
    Host,
    /// Device, managed or pinned memory, for the GPU.
    Device,
}

/// Where a call runs: with its output, if everything else is there too.
pub fn common_location(output: Location, others: impl IntoIterator<Item = Location>) -> Result<Location> {
    if others.into_iter().all(|other| other == output) { Ok(output) } else { Err(Error::MixedMemory) }
}

/// It only describes memory, so a function that reads or writes through one is unsafe.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub data: *mut u8,
    pub step: isize,
    pub row_bytes: usize,
    pub height: usize,
    pub location: Location,
}

// SAFETY: a plane only describes memory. Whoever reads or writes through it argues for that.
unsafe impl Send for Plane {}
// SAFETY: sharing a description touches no memory either.
unsafe impl Sync for Plane {}

impl Plane {
    /// The most that a row's bytes, a step or a height may be, which is what NPP's `int` holds. Only a
    /// [`signal`](Self::signal) is longer.
    pub const LIMIT: usize = i32::MAX as usize;

    /// Checks the geometry.
    #[inline]
    pub fn new(data: *mut u8, step: isize, size: Size, pixel: std::alloc::Layout, location: Location) -> Result<Self> {
        let (row_bytes, alignment) = (size.width.saturating_mul(pixel.size()), pixel.align());
        if data.is_null() {
            Err(Error::NullPointer)
        } else if step.unsigned_abs().max(row_bytes).max(size.height) > Self::LIMIT {
            Err(Error::TooLarge)
        } else if !step.unsigned_abs().is_multiple_of(alignment) {
            // As in NPP, being short is the first thing that is wrong with a step.
            let is_short = step.unsigned_abs() < row_bytes;
            Err(if is_short { Error::ShortStep { step, row_bytes } } else { Error::UnevenStep { step, alignment } })
        } else if !data.addr().is_multiple_of(alignment) {
            Err(Error::Misaligned { alignment })
        } else {
            Ok(Self { data, step, row_bytes, height: size.height, location })
        }
    }

    /// One row, which may be longer than [`LIMIT`](Self::LIMIT).
    #[inline]
    pub fn signal(data: *mut u8, length: usize, element: std::alloc::Layout, location: Location) -> Result<Self> {
        let start = Self::new(data, 0, Size::new(0, 1), element, location)?;
        let step = isize::try_from(length.saturating_mul(element.size())).map_err(|_| Error::TooLarge)?;
        Ok(Self { step, row_bytes: step as usize, ..start })
    }

    /// Rows that overlap can be read, but not written.
    #[inline]
    pub fn with_separate_rows(self) -> Result<Self> {
        let Self { step, row_bytes, .. } = self;
        if step.unsigned_abs() < row_bytes { Err(Error::ShortStep { step, row_bytes }) } else { Ok(self) }
    }

    /// Its size in pixels of `pixel_bytes`. The last pixel of a row may be cut short.
    #[inline]
    pub fn size(&self, pixel_bytes: usize) -> Size {
        Size::new(self.row_bytes.div_ceil(pixel_bytes), self.height)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.row_bytes == 0 || self.height == 0
    }

    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.step == self.row_bytes as isize
    }

    #[inline]
    pub fn row(&self, y: usize) -> *mut u8 {
        self.data.wrapping_offset(y as isize * self.step)
    }

    /// The same geometry, `bytes` to the right and `rows` down.
    #[inline]
    pub fn translated(self, bytes: isize, rows: isize) -> Self {
        Self { data: self.data.wrapping_offset(rows * self.step + bytes), ..self }
    }

    /// Some of its columns and rows, which are not checked.
    #[inline]
    pub fn part(self, columns: Range<usize>, rows: Range<usize>, pixel_bytes: usize) -> Self {
        let moved = self.translated((columns.start * pixel_bytes) as isize, rows.start as isize);
        Self { row_bytes: columns.len() * pixel_bytes, height: rows.len(), ..moved }
    }

    #[inline]
    pub fn roi(self, Rect { origin, size }: Rect, pixel_bytes: usize) -> Result<Self> {
        let whole = self.size(pixel_bytes);
        if origin.x.saturating_add(size.width) > whole.width || origin.y.saturating_add(size.height) > whole.height {
            return Err(Error::OutOfBounds);
        }
        Ok(self.part(origin.x..origin.x + size.width, origin.y..origin.y + size.height, pixel_bytes))
    }
}
