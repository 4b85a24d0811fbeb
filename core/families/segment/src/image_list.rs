//! The images of a batch, which a list describes that lies where they do.

use std::marker::PhantomData;

use oxpp_base::os::memory::Gather;
use oxpp_base::{AnyViewMut, Error, Location, PixelType, Plane, Result, Size, require, shared_types};
use oxpp_loops::sample::{PixelFormat, locate_list};

shared_types! {
    /// One image of a list. It has the layout of `NppiImageDescriptor`.
    struct ListedImage {
        /// Its first row.
        data: *mut u8,
        /// Bytes between its rows.
        step: i32,
        /// Its columns.
        width: i32,
        /// Its rows.
        height: i32,
    }

    /// The images of one launch.
    struct ImageSet {
        /// A `ListedImage` for each, or null.
        list: *mut u8,
        /// The only image, if there is no list. Otherwise its size is that of each, or the largest.
        direct: ListedImage,
        /// Whether the list's sizes count.
        own_sizes: bool,
    }
}

impl ListedImage {
    pub(crate) fn of(plane: &Plane, size: Size) -> Self {
        Self { data: plane.data, step: plane.step as i32, width: size.width as i32, height: size.height as i32 }
    }
}

impl ImageSet {
    pub fn single(plane: &Plane, size: Size) -> Self {
        Self { direct: ListedImage::of(plane, size), ..Self::default() }
    }
}

/// A batch of images of one type. A call runs where the list is. The CPU refuses a batch with a bad pointer, step or
/// size, and the GPU skips that image.
#[derive(Debug)]
pub struct ImageList<'a> {
    list: *const ListedImage,
    pub(crate) count: usize,
    pub(crate) pixel: PixelType,
    pub(crate) size: Size,
    pub(crate) location: Location,
    own_sizes: bool,
    borrow: PhantomData<AnyViewMut<'a>>,
}

impl ImageList<'_> {
    /// `count` images of one `size`. The sizes in the list are not read.
    ///
    /// # Safety
    /// `list` must be null or stay readable. Its images must be as [`oxpp_base::AnyView::from_raw_parts`] asks, or as
    /// [`AnyViewMut::from_raw_parts`] does if an operation is to write them.
    pub unsafe fn from_raw_parts(list: *const ListedImage, count: usize, size: Size, pixel: PixelType) -> Result<Self> {
        let location = locate_list(list.cast(), align_of::<ListedImage>())?;
        if size.width.saturating_mul(pixel.bytes()).max(size.height) > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        Ok(Self { list, count, pixel, size, location, own_sizes: false, borrow: PhantomData })
    }

    /// Each image has the size that the list gives, which is at most the one that was given here.
    #[must_use]
    pub fn with_own_sizes(self) -> Self {
        Self { own_sizes: true, ..self }
    }

    /// The images from `first` on.
    pub(crate) fn for_kernel(&self, first: usize) -> ImageSet {
        let direct =
            ListedImage { width: self.size.width as i32, height: self.size.height as i32, ..Default::default() };
        ImageSet { list: self.list.wrapping_add(first).cast_mut().cast(), direct, own_sizes: self.own_sizes }
    }

    /// The images of a list in host memory, each with the size that it has in `sized`.
    pub(crate) fn planes(&self, sized: &Self) -> Result<Vec<Plane>> {
        assert!(self.location == Location::Host && sized.location == Location::Host && self.count <= sized.count);
        let (format, largest) = (PixelFormat::of(self.pixel)?, sized.size);
        let plane = |index| {
            // SAFETY: both lists are aligned host memory, and have this entry.
            let (image, ListedImage { width, height, .. }) = unsafe { (*self.list.add(index), *sized.list.add(index)) };
            let size = if sized.own_sizes { Size::new(width as usize, height as usize) } else { largest };
            let fits = size.width <= largest.width && size.height <= largest.height;
            require(fits, "each listed size", "from zero to the largest that is given")?;
            format.listed_plane(image.data, image.step, size)
        };
        (0..self.count).map(plane).try_gather()
    }
}
