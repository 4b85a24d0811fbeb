//! Where each pixel of an outline has neighbours on that outline, and the marching squares that smooth it by them.
//!
//! An outline's pixels are those that [`region_info`](crate::region_info) draws. Directions are kept in records, which are
//! NPP's `NppiContourPixelDirectionInfo` or just the [`Directions`] that it starts with.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher};
use oxpp_base::{
    AnyView, AnyViewMut, C1, C2, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Size, Stream,
    Table, Temporaries, View, ViewMut, common_location, shared_constants, shared_types, type_table,
};

use crate::bands::each_band;
use crate::catalog;

shared_constants! {
    /// The threads of a block, each of which has a pixel or a point.
    DIRECTION_THREADS = 256;
}

shared_types! {
    /// What is written for every pixel. From the lowest, a set's bits are the neighbours to the south-east, south,
    /// south-west, west, east, north-east, north and north-west. Off an outline, all but the label are zero.
    struct Directions {
        /// The pixel's label.
        label: u32,
        /// The neighbours on the same outline.
        along: u8,
        /// The neighbours of the same label.
        inside: u8,
        /// The same as `along`.
        connected: u8,
        /// 1 on an outline.
        on_outline: u8,
    }

    /// What follows in a long record. It is written only on an outline.
    struct DirectionDetails {
        /// Four places, of which the third is the pixel's and the others are -1.
        places: [[i32; 2]; 4],
        /// Zeros.
        order: [u32; 7],
        /// The places of the neighbours on the same outline, anticlockwise from the east, and -1 for the others.
        neighbours: [[i32; 2]; 8],
        /// 1 for each of those that is.
        is_neighbour: [u8; 8],
    }

    /// A pass over records of directions.
    struct DirectionParams {
        /// The records.
        records: DevicePlane,
        /// The labels that are read or written, or the interpolated points.
        image: DevicePlane,
        /// If its data is not null, only the pixels where it is zero are interpolated.
        outlines: DevicePlane,
        /// For a list, each row starts with a pixel's column and row.
        places: DevicePlane,
        /// Pixels in a row.
        width: Divisor,
        /// Rows.
        height: u32,
        /// The pixels, or the list's points.
        count: u32,
        /// The bytes of a record.
        record_bytes: u32,
    }
}

/// The code that gives points of one type.
struct Interpolation {
    row: unsafe fn(&DirectionImage, Option<&Plane>, usize, *mut u8),
    one: unsafe fn(&DirectionImage, Option<&Plane>, [i32; 2], *mut u8),
    kernel: &'static Kernel<DirectionParams>,
}

type_table! {
    /// The types that [`interpolate_outlines`] gives.
    trait InterpolateOutlines;
    static INTERPOLATIONS: Table<ElementType, Interpolation> {
        [f32, f64] => Interpolation {
            row: cpu::interpolate_row::<T>,
            one: cpu::interpolate_one::<T>,
            kernel: catalog::InterpolateOutlines::<T>::KERNEL,
        };
    }
}

/// Gives each pixel a column and a row in `dst`, by marching squares. A pixel of an outline gets the mean of those of its
/// square that are on the same outline, where it is the top left of four. Any other gets its own. It allocates.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) if the images differ in size, and [`TooLarge`](Error::TooLarge) from 2^31 pixels on.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as ops;
/// let (labels, mut points) = (View::<u32, C1>::from_slice(&[0, 0, 1, 1], Size::new(2, 2))?, [0.0_f32; 8]);
/// ops::interpolate_outlines(labels, ViewMut::from_slice(&mut points, Size::new(2, 2))?, Stream::DEFAULT)?;
/// assert_eq!(points[..4], [0.5, 0.0, 1.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn interpolate_outlines<T: InterpolateOutlines>(
    labels: View<'_, u32, C1>,
    dst: ViewMut<'_, T, C2>,
    stream: Stream,
) -> Result<()> {
    interpolate_outlines_any(labels.into(), dst.into(), stream)
}

/// [`interpolate_outlines`] for types that are known at run time.
pub fn interpolate_outlines_any(labels: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let (size, mut temporaries) = (labels.size(), Temporaries::new(stream));
    INTERPOLATIONS.get(dst.pixel().element)?;
    let shape = Plane { row_bytes: size.width * size_of::<Directions>(), step: 0, ..labels.plane() };
    let mut directions = DirectionImage::checked(shape, size, size_of::<Directions>())?;
    directions.beside(dst.as_view(), dst.pixel().with_layout(LayoutType::C2))?;
    if size.is_empty() {
        return Ok(());
    }
    directions.records = temporaries.like(&shape)?;
    // SAFETY: the records are a temporary of that size.
    unsafe { directions.find(labels, stream).and_then(|()| directions.interpolate(None, dst, stream)) }
}

/// A record for each pixel.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct DirectionImage {
    records: Plane,
    size: Size,
    record_bytes: usize,
}

#[allow(missing_docs, reason = "only oxpp's own crates use it")]
impl DirectionImage {
    /// The words of a long record.
    pub const WORDS: usize = (size_of::<Directions>() + size_of::<DirectionDetails>()) / size_of::<u32>();

    /// Long records, in rows of `u32`.
    pub fn new(words: AnyView<'_>) -> Result<Self> {
        let Size { width, height } = words.of_type(PixelType::of::<u32, C1>())?.size();
        Self::checked(words.plane(), Size::new(width / Self::WORDS, height), Self::WORDS * size_of::<u32>())
    }

    fn checked(records: Plane, size: Size, record_bytes: usize) -> Result<Self> {
        let fits = size.width.saturating_mul(size.height).max(records.row_bytes) <= Plane::LIMIT;
        fits.then_some(Self { records, size, record_bytes }).ok_or(Error::TooLarge)
    }

    pub fn plane(&self) -> Plane {
        self.records
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn record_bytes(&self) -> usize {
        self.record_bytes
    }

    /// The plane of an image that must have this size, place and type.
    fn beside(&self, image: AnyView<'_>, pixel: PixelType) -> Result<Plane> {
        common_location(self.records.location, [image.of_type(pixel)?.location()])?;
        if image.size() == self.size { Ok(image.plane()) } else { Err(Error::SizeMismatch(image.size(), self.size)) }
    }

    /// Writes the records.
    ///
    /// # Safety
    /// They must be writable.
    pub unsafe fn find(&self, labels: AnyView<'_>, stream: Stream) -> Result<()> {
        let (mut labels, mut temporaries) =
            (self.beside(labels, PixelType::of::<u32, C1>())?, Temporaries::new(stream));
        // SAFETY: the labels have the records' size, and are apart from them.
        unsafe {
            temporaries.detach(&mut labels, [&self.records])?;
            self.each_row(catalog::FindDirections::KERNEL, labels, None, stream, &|y| cpu::find_row(self, &labels, y))
        }
    }

    /// A temporary image of the records' labels.
    ///
    /// # Safety
    /// The records must be readable.
    pub unsafe fn labels<'a>(&self, temporaries: &'a mut Temporaries, stream: Stream) -> Result<AnyView<'a>> {
        let labels = temporaries.like(&Plane { row_bytes: self.size.width * size_of::<u32>(), ..self.records })?;
        // SAFETY: the temporary has the records' size, and lives as long as the view.
        unsafe {
            self.each_row(catalog::GatherLabels::KERNEL, labels, None, stream, &|y| {
                cpu::gather_row(self, y, labels.row(y).cast())
            })?;
            Ok(AnyView::from_plane(labels, PixelType::of::<u32, C1>()))
        }
    }

    fn outlines(&self, outlines: Option<AnyView<'_>>) -> Result<Option<Plane>> {
        outlines.map(|outlines| self.beside(outlines, PixelType::of::<u8, C1>())).transpose()
    }

    /// As [`interpolate_outlines`], but only where `outlines` is zero, if it is given.
    ///
    /// # Safety
    /// The records must be readable, and `dst` must share no bytes with a source.
    pub unsafe fn interpolate(&self, outlines: Option<AnyView<'_>>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let outlines = self.outlines(outlines)?;
        let (code, points) = (
            INTERPOLATIONS.get(dst.pixel().element)?,
            self.beside(dst.as_view(), dst.pixel().with_layout(LayoutType::C2))?,
        );
        // SAFETY: the points have the code's type and the records' size.
        unsafe {
            self.each_row(code.kernel, points, outlines, stream, &|y| {
                (code.row)(self, outlines.as_ref(), y, points.row(y))
            })
        }
    }

    /// The same for a list. Each row of `places` starts with a pixel's column and row, and that row of `dst` gets its point.
    /// A place outside the image stays as it is.
    ///
    /// # Safety
    /// The records must be readable, and `dst` must share no bytes with a source.
    pub unsafe fn interpolate_list(
        &self,
        outlines: Option<AnyView<'_>>,
        places: AnyView<'_>,
        dst: AnyViewMut<'_>,
        stream: Stream,
    ) -> Result<()> {
        let outlines = self.outlines(outlines)?;
        let (code, count) = (INTERPOLATIONS.get(dst.pixel().element)?, dst.size().height);
        let list = Self { size: Size::new(1, count), ..*self };
        let (places, points) = (
            list.beside(places, PixelType::of::<i32, C2>())?,
            list.beside(dst.as_view(), dst.pixel().with_layout(LayoutType::C2))?,
        );
        // SAFETY: the lists have those types and one length.
        unsafe {
            match self.records.location {
                _ if count == 0 || self.size.is_empty() => Ok(()),
                Location::Host => oxpp_base::cpu::run(stream, || {
                    (0..count).for_each(|i| (code.one)(self, outlines.as_ref(), *places.row(i).cast(), points.row(i)))
                }),
                Location::Device => self.launch(code.kernel, points, outlines, Some(places), stream),
            }
        }
    }

    /// # Safety
    /// The kernel, or `on_cpu` for each row, must be sound with these records and `image`.
    unsafe fn each_row(
        &self,
        kernel: &Kernel<DirectionParams>,
        image: Plane,
        outlines: Option<Plane>,
        stream: Stream,
        on_cpu: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        match self.records.location {
            _ if self.size.is_empty() => Ok(()),
            Location::Host => {
                oxpp_base::cpu::run(stream, || each_band(self.size, self.record_bytes, &|rows| rows.for_each(on_cpu)))
            }
            // SAFETY: the caller vouches for the kernel.
            Location::Device => unsafe { self.launch(kernel, image, outlines, None, stream) },
        }
    }

    /// # Safety
    /// As for [`each_row`](Self::each_row).
    unsafe fn launch(
        &self,
        kernel: &Kernel<DirectionParams>,
        image: Plane,
        outlines: Option<Plane>,
        places: Option<Plane>,
        stream: Stream,
    ) -> Result<()> {
        let count = places.map_or(self.size.width * self.size.height, |places| places.height);
        let params = DirectionParams {
            records: DevicePlane::new(&self.records, 1),
            image: DevicePlane::new(&image, 1),
            outlines: outlines.map(|outlines| DevicePlane::new(&outlines, 1)).unwrap_or_default(),
            places: places.map(|places| DevicePlane::new(&places, 1)).unwrap_or_default(),
            width: Divisor::new(self.size.width as u32),
            height: self.size.height as u32,
            count: count as u32,
            record_bytes: self.record_bytes as u32,
        };
        let blocks = count.div_ceil(DIRECTION_THREADS as usize);
        // SAFETY: the caller vouches for the kernel.
        unsafe { Launcher::new(stream, image.data)?.launch(kernel, blocks, DIRECTION_THREADS, &params) }
    }
}
