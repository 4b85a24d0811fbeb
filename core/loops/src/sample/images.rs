//! The images of a geometric operation.

use std::marker::PhantomData;

use oxpp_base::{AC4, AnyView, AnyViewMut, C1, C3, C4, Element, Error, Layout, PixelType, Plane, Rect, Result, Size};
use oxpp_base::{View, ViewMut, require};

use super::pairs::{Members, PairSet, PixelFormat, locate_list};
use super::params::ImagePair;

/// The layouts that every geometric operation has. Some have two channels too.
pub trait GeometryLayout: Layout {}
impl GeometryLayout for C1 {}
impl GeometryLayout for C3 {}
impl GeometryLayout for C4 {}
impl GeometryLayout for AC4 {}

/// [`Pairs`] of a type that is known at run time.
#[derive(Debug)]
pub struct AnyPairs<'a> {
    set: PairSet,
    pixel: PixelType,
    borrow: PhantomData<AnyViewMut<'a>>,
}

impl<'a> AnyPairs<'a> {
    /// One source and its destination, of one type.
    pub fn new(src: AnyView<'a>, dst: AnyViewMut<'a>) -> Result<Self> {
        Self::planes([src], [dst])
    }

    /// One to four of each, as the planes of an image are.
    pub fn planes<const N: usize>(src: [AnyView<'a>; N], dst: [AnyViewMut<'a>; N]) -> Result<Self> {
        const { assert!(N >= 1 && N <= 4) };
        let (pixel, dst) = (dst[0].pixel(), dst.each_ref().map(AnyViewMut::as_view));
        src.iter().chain(&dst).try_for_each(|view| view.of_type(pixel).map(drop))?;
        let [src, dst] = [src.map(|view| view.plane()), dst.map(|view| view.plane())];
        Ok(Self { set: PairSet::of_planes(PixelFormat::new(pixel), &src, &dst)?, pixel, borrow: PhantomData })
    }

    /// An image that is its own source.
    #[doc(hidden)]
    pub fn in_place(image: AnyViewMut<'a>) -> Result<Self> {
        let (pixel, planes) = (image.pixel(), [image.plane()]);
        Ok(Self { set: PairSet::of_planes(PixelFormat::new(pixel), &planes, &planes)?, pixel, borrow: PhantomData })
    }

    /// [`Pairs::from_list`], for entries that are `stride` bytes apart.
    ///
    /// # Safety
    /// As for [`Pairs::from_list`].
    pub unsafe fn from_list(
        pixel: PixelType,
        list: *const u8,
        stride: u32,
        count: usize,
        [src, dst]: [Size; 2],
    ) -> Result<Self> {
        let holds_pair = stride as usize >= size_of::<ImagePair>();
        let is_aligned = (stride as usize).is_multiple_of(align_of::<ImagePair>());
        require(holds_pair && is_aligned, "a list's stride", "that of a struct which begins with an ImagePair")?;
        let (format, location) = (PixelFormat::new(pixel), locate_list(list, align_of::<ImagePair>())?);
        if src.width.max(dst.width).saturating_mul(format.bytes()).max(src.height).max(dst.height) > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        let [src, dst] = [src, dst].map(|size| Rect { size, ..Rect::default() });
        let members = Members::Listed { list: list.cast_mut(), stride, in_place: false };
        Ok(Self { set: PairSet { format, location, count, src, dst, members }, pixel, borrow: PhantomData })
    }

    /// The type of every image.
    #[inline]
    pub fn pixel(&self) -> PixelType {
        self.pixel
    }

    /// The size of each source, and of each destination.
    #[inline]
    pub fn sizes(&self) -> [Size; 2] {
        [self.set.src.size, self.set.dst.size]
    }

    /// Its whole images, which may be read and written while it lives.
    #[doc(hidden)]
    #[inline]
    pub fn set(&self) -> PairSet {
        self.set
    }
}

/// Sources of one size, each with a destination of one other size. The GPU does them all in one launch.
#[derive(Debug)]
pub struct Pairs<'a, T, L> {
    any: AnyPairs<'a>,
    borrow: PhantomData<ViewMut<'a, T, L>>,
}

impl<'a, T: Element, L: Layout> Pairs<'a, T, L> {
    /// One source and its destination.
    ///
    /// # Errors
    /// [`Error::MixedMemory`] unless one device works on both.
    pub fn new(src: View<'a, T, L>, dst: ViewMut<'a, T, L>) -> Result<Self> {
        Self::planes([src], [dst])
    }

    /// One to four of each, as the planes of an image are.
    ///
    /// # Errors
    /// Also [`Error::SizeMismatch`] if the sources differ in size, or the destinations do.
    pub fn planes<const N: usize>(src: [View<'a, T, L>; N], dst: [ViewMut<'a, T, L>; N]) -> Result<Self> {
        Ok(Self { any: AnyPairs::planes(src.map(Into::into), dst.map(Into::into))?, borrow: PhantomData })
    }

    /// A batch of `count` structs, each of which begins with an [`ImagePair`]. The call runs where the list is.
    /// The CPU refuses a batch with a bad pointer or step, and the GPU skips that pair.
    ///
    /// # Safety
    /// `list` must be null or stay readable, and its images must be as [`View::from_raw_parts`] and
    /// [`ViewMut::from_raw_parts`] ask, with at least the given sizes.
    pub unsafe fn from_list<Entry>(list: *const Entry, count: usize, src: Size, dst: Size) -> Result<Self> {
        let stride = u32::try_from(size_of::<Entry>()).map_err(|_| Error::TooLarge)?;
        // SAFETY: the list is null or has `count` readable entries of this size, whose images have these types.
        let any = unsafe { AnyPairs::from_list(PixelType::of::<T, L>(), list.cast(), stride, count, [src, dst]) }?;
        Ok(Self { any, borrow: PhantomData })
    }

    /// The size of each source, and of each destination.
    pub fn sizes(&self) -> [Size; 2] {
        self.any.sizes()
    }
}

impl<'a, T, L> From<Pairs<'a, T, L>> for AnyPairs<'a> {
    fn from(pairs: Pairs<'a, T, L>) -> Self {
        pairs.any
    }
}
