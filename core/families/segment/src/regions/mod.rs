//! Measures the regions of a labelled image, and draws their outlines.

mod cpu;
mod gpu;
#[cfg(test)]
pub(crate) mod tests;

use oxpp_base::{
    AnyView, AnyViewMut, C1, Error, Location, PixelType, Plane, Result, Size, Stream, Temporaries, View, ViewMut,
    common_location, shared_types,
};

pub use self::gpu::*;

shared_types! {
    /// A row of the table that [`region_info`] writes. A label that no pixel has gets zeros.
    #[derive(PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
    struct RegionInfo {
        /// Its pixels.
        area: u32,
        /// Those of them that have another label among their eight neighbours. The image's edge makes no outline.
        outline: u32,
        /// Zero. It makes the row an `NppiCompressedMarkerLabelsInfo`.
        reserved: u32,
        /// The column and the row of the outline's first pixel, or zeros.
        first: [u32; 2],
        /// Its first column.
        left: u32,
        /// Its first row.
        top: u32,
        /// Its last column.
        right: u32,
        /// Its last row.
        bottom: u32,
    }
}

impl RegionInfo {
    /// The width of a table, as an image of `u32`.
    pub const WORDS: usize = size_of::<Self>() / size_of::<u32>();
}

/// A checked call, for one device. The outputs share no bytes with the labels.
struct RegionCall {
    labels: Plane,
    size: Size,
    table: Plane,
    outlines: Option<Plane>,
}

/// Writes a [`RegionInfo`] to row `n` of `table` for the pixels of `labels` that are `n`. Labels that have no row are left
/// out. `outlines` gets 0 where a pixel has another label among its eight neighbours, and 255 elsewhere.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) unless the table is [`RegionInfo::WORDS`] wide and the images have one size.
/// [`TooLarge`](Error::TooLarge) if 32 bits cannot count the pixels.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as ops;
/// let (labels, mut regions) = (View::<u32, C1>::from_row(&[0, 1, 1, 1])?, [ops::RegionInfo::default(); 2]);
/// let table = ViewMut::from_slice(bytemuck::cast_slice_mut(&mut regions), Size::new(ops::RegionInfo::WORDS, 2))?;
/// ops::region_info(labels, table, None, Stream::DEFAULT)?;
/// assert_eq!((regions[1].area, regions[1].left, regions[1].right), (3, 1, 3));
/// # Ok::<(), Error>(())
/// ```
pub fn region_info(
    labels: View<'_, u32, C1>,
    table: ViewMut<'_, u32, C1>,
    outlines: Option<ViewMut<'_, u8, C1>>,
    stream: Stream,
) -> Result<()> {
    region_info_any(labels.into(), table.into(), outlines.map(Into::into), stream)
}

/// [`region_info`] for types that are known at run time.
pub fn region_info_any(
    labels: AnyView<'_>,
    table: AnyViewMut<'_>,
    outlines: Option<AnyViewMut<'_>>,
    stream: Stream,
) -> Result<()> {
    let (labels, table) = (labels.of_type(PixelType::of::<u32, C1>())?, table.of_type(PixelType::of::<u32, C1>())?);
    let outlines = outlines.map(|outlines| outlines.of_type(PixelType::of::<u8, C1>())).transpose()?;
    let (size, table_size) = (labels.size(), Size::new(RegionInfo::WORDS, table.size().height));
    let mut sizes = [(table.size(), table_size)].into_iter().chain(outlines.iter().map(|image| (image.size(), size)));
    if let Some((given, wanted)) = sizes.find(|(given, wanted)| given != wanted) {
        return Err(Error::SizeMismatch(given, wanted));
    }
    if size.width.saturating_mul(size.height) > u32::MAX as usize {
        return Err(Error::TooLarge);
    }
    let outlines = outlines.map(|outlines| outlines.plane());
    let location =
        common_location(table.location(), outlines.iter().map(|plane| plane.location).chain([labels.location()]))?;
    let (mut call, mut temporaries) =
        (RegionCall { labels: labels.plane(), size, table: table.plane(), outlines }, Temporaries::new(stream));
    // SAFETY: the planes come from views of those types on that device, and the labels are apart from the outputs.
    unsafe {
        temporaries.detach(&mut call.labels, outlines.iter().chain([&call.table]))?;
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || cpu::measure(&call)),
            Location::Device => gpu::measure(&call, stream),
        }
    }
}
