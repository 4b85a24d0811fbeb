//! The images of a geometric operation.

use std::marker::PhantomData;
use std::ops::Range;


use crate::loops::geometry::pairs::{Members, PairSet, PixelFormat, locate_list};
use oxpp_base::{AC4, C1, C3, C4, Element, Error, Layout, Plane, Rect, Result, Size, View, ViewMut};

/// The layouts of the geometric operations.
pub trait GeometryLayout: Layout {}
impl GeometryLayout for C1 {}
impl GeometryLayout for C3 {}
impl GeometryLayout for C4 {}
impl GeometryLayout for AC4 {}

pub(super) const fn format<T, L: Layout>() -> PixelFormat {
    PixelFormat { scalar_bytes: size_of::<T>(), channels: L::CHANNELS, keeps_alpha: L::WRITTEN < L::CHANNELS }
}

/// Sources of one size, each with a destination of one other size. The GPU does them all in one launch.
#[derive(Debug)]
pub struct Pairs<'a, T, L> {
    pub(super) set: PairSet,
    borrow: PhantomData<ViewMut<'a, T, L>>,
}

impl<'a, T: Element, L: GeometryLayout> Pairs<'a, T, L> {
    /// One source and its destination.
    pub fn new(src: View<'a, T, L>, dst: ViewMut<'a, T, L>) -> Result<Self> {
        Self::planes([src], [dst])
    }

    /// One to four of each, as the planes of an image are.
    pub fn planes<const N: usize>(src: [View<'a, T, L>; N], dst: [ViewMut<'a, T, L>; N]) -> Result<Self> {
        const { assert!(N >= 1 && N <= 4) };
        let set = PairSet::of_planes(format::<T, L>(), &src.map(|view| view.plane), &dst.map(|view| view.plane))?;
        Ok(Self { set, borrow: PhantomData })
    }

    /// A batch of `count` structs, each of which begins as `NppiResizeBatchCXR` does. The call runs where
    /// the list is. The CPU refuses a batch with a bad pointer or step, and the GPU skips that pair.
    ///
    /// # Safety
    /// `list` must be null or stay readable, and its images must be as [`View::from_raw_parts`] and
    /// [`ViewMut::from_raw_parts`] ask, with at least the given sizes.
    pub unsafe fn from_list<Entry>(list: *const Entry, count: usize, src: Size, dst: Size) -> Result<Self> {
        const { assert!(size_of::<Entry>() >= size_of::<ImagePair>() && align_of::<Entry>() == align_of::<ImagePair>()) };
        let (list, format) = (list.cast_mut().cast(), format::<T, L>());
        let location = locate_list(list, align_of::<ImagePair>())?;
        if src.width.max(dst.width).saturating_mul(format.bytes()).max(src.height).max(dst.height) > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        let [src, dst] = [src, dst].map(|size| Rect { size, ..Rect::default() });
        let members = Members::Listed { list, stride: size_of::<Entry>() as u32, in_place: false };
        Ok(Self { set: PairSet { format, location, count, src, dst, members }, borrow: PhantomData })
    }

    /// The size of each source, and of each destination.
    pub fn sizes(&self) -> [Size; 2] {
        [self.set.src.size, self.set.dst.size]
    }
}

/// A rectangle's columns and rows.
pub(super) fn ranges(Rect { origin, size }: Rect) -> [Range<usize>; 2] {
    [origin.x..origin.x.saturating_add(size.width), origin.y..origin.y.saturating_add(size.height)]
}

/// Those of them that an image has.
pub(super) fn clipped(rect: Rect, image: Size) -> [Range<usize>; 2] {
    let ([x, y], clip) = (ranges(rect), |range: Range<usize>, size: usize| range.start.min(size)..range.end.min(size));
    [clip(x, image.width), clip(y, image.height)]
}
