//! Dalal and Triggs's histograms of oriented gradients. Twin of `hog.cuh`.
//!
//! Votes are summed down each column of a cell, and then across its columns, so every device gives the same bits.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Kernel, Launcher};
use oxpp_base::{
    AnyView, AnyViewMut, C1, C3, ElementType, Error, Layout, LayoutType, Location, PixelType, Plane, Point, Result,
    Size, Stream, Table, Temporaries, View, ViewMut, common_location, require, settings, shared_constants,
    shared_types, type_table,
};

use crate::catalog;

settings! {
    /// The order of the cells in a descriptor. Each cell's bins are together.
    enum HogOrder {
        /// Block by block, in rows. A block has its two upper cells and then its two lower.
        Blocks,
        /// For each row of blocks, the upper cells of all of them and then the lower. This is NPP's.
        Rows,
    }

    /// The settings of a histogram of oriented gradients.
    struct HogSettings {
        /// The pixels that one descriptor describes. Each side is a whole number of cells, and at least two.
        window: Size = Size::new(64, 128),
        /// Pixels along a cell's side, from 1 to 16.
        cell: u32 = 8,
        /// Directions in a cell's histogram, from 2 to 16.
        bins: u32 = 9,
        /// The order of the cells.
        order: HogOrder = HogOrder::Blocks,
    }
}

shared_constants! {
    /// The most bins.
    HOG_BINS = 16;
    /// Cells along a row of a block of threads. Each has a thread for each of its columns.
    HOG_TILE_WIDTH = 8;
    /// Rows of them.
    HOG_TILE_HEIGHT = 4;
    /// Threads in a block, with the largest cells.
    HOG_THREADS = 512;
    /// Windows in one launch.
    HOG_WINDOWS = 256;
}

shared_types! {
    /// Some windows to describe.
    struct HogParams {
        /// One or three channels.
        src: DevicePlane,
        /// A row for each window.
        dst: DevicePlane,
        /// The source's width and height.
        size: [i32; 2],
        /// Its channels.
        channels: i32,
        /// Pixels along a cell's side.
        cell: i32,
        /// Bins in a cell.
        bins: i32,
        /// Bins in a radian.
        per_radian: f32,
        /// A window's blocks along a row, and its rows of them.
        blocks: [i32; 2],
        /// The same of its tiles.
        tiles: [i32; 2],
        /// The order of the cells.
        order: HogOrder,
        /// Each window's top left pixel.
        corners: [[i32; 2]; 256],
    }
}

struct Describer {
    kernel: &'static Kernel<HogParams>,
    cpu: unsafe fn(&AnyView<'_>, &[Point], Plane, HogSettings),
}

type_table! {
    /// The formats of [`hog`].
    trait HasHog<L>;
    static HOG: Table<(ElementType, LayoutType), Describer> {
        [u8, u16, i16, f32] (C1) => Describer { kernel: catalog::DescribeWindows::<T>::KERNEL, cpu: cpu::describe::<T> };
        [u8, u16, i16, f32] (C3) => Describer { kernel: catalog::DescribeWindows::<T>::KERNEL, cpu: cpu::describe::<T> };
    }
}

impl HogSettings {
    /// The floats in one window's descriptor.
    ///
    /// # Errors
    /// [`Setting`](Error::Setting) if a setting is not as its description says, and [`TooLarge`](Error::TooLarge) if
    /// no row can hold that many.
    pub fn descriptor_length(&self) -> Result<usize> {
        let (cell, sides) = (self.cell as usize, [self.window.width, self.window.height]);
        require((1..=HOG_THREADS / (HOG_TILE_WIDTH * HOG_TILE_HEIGHT)).contains(&self.cell), "a cell", "from 1 to 16")?;
        require((2..=HOG_BINS).contains(&self.bins), "the bins", "from 2 to 16")?;
        let is_whole = sides.iter().all(|side| side.is_multiple_of(cell) && side / cell >= 2);
        require(is_whole, "a window's side", "a whole number of cells, and at least two")?;
        let length = self.blocks().iter().try_fold(4 * self.bins as usize, |length, &count| length.checked_mul(count));
        length.filter(|&length| length <= Plane::LIMIT / size_of::<f32>()).ok_or(Error::TooLarge)
    }

    fn blocks(&self) -> [usize; 2] {
        [self.window.width, self.window.height].map(|side| side / self.cell as usize - 1)
    }

    fn per_radian(&self) -> f32 {
        self.bins as f32 / std::f32::consts::PI
    }
}

/// Describes the window whose top left pixel is at each of `corners`, in a row of `descriptors` of
/// [`descriptor_length`](HogSettings::descriptor_length) floats.
///
/// A gradient is the difference of the pixels on either side, in the channel where it is longest, and the image's edge
/// repeats. Its length is shared between the two bins nearest to its direction, of which the first is at 0 degrees and
/// the last is followed by 180. Each block of 2 x 2 cells is divided by its L2 norm, unless that is 0.
///
/// # Errors
/// - Those of [`descriptor_length`](HogSettings::descriptor_length).
/// - [`SizeMismatch`](Error::SizeMismatch) unless `descriptors` has that width, and a row for each corner.
/// - [`OutOfBounds`](Error::OutOfBounds) unless each window lies within the image.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment::{self as segment, HogSettings};
/// let settings = HogSettings { window: Size::new(2, 2), cell: 1, bins: 2, ..HogSettings::DEFAULT };
/// let (src, mut descriptor) = (View::<u8, C1>::from_slice(&[0, 8, 0, 8], Size::new(2, 2))?, [0.0; 8]);
/// segment::hog(src, &[Point::new(0, 0)], ViewMut::from_row(&mut descriptor)?, settings, Stream::DEFAULT)?;
/// assert_eq!(descriptor, [0.5, 0.0, 0.5, 0.0, 0.5, 0.0, 0.5, 0.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn hog<T: HasHog<L>, L: Layout>(
    src: View<'_, T, L>,
    corners: &[Point],
    descriptors: ViewMut<'_, f32, C1>,
    settings: HogSettings,
    stream: Stream,
) -> Result<()> {
    hog_any(src.into(), corners, descriptors.into(), settings, stream)
}

/// [`hog`] for types that are known at run time.
pub fn hog_any(
    src: AnyView<'_>,
    corners: &[Point],
    descriptors: AnyViewMut<'_>,
    settings: HogSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, descriptors) = (src.pixel(), descriptors.of_type(PixelType::of::<f32, C1>())?);
    let describer = HOG.get((pixel.element, pixel.layout))?;
    let wanted = Size::new(settings.descriptor_length()?, corners.len());
    if descriptors.size() != wanted {
        return Err(Error::SizeMismatch(wanted, descriptors.size()));
    }
    corners.iter().try_for_each(|&origin| src.roi(oxpp_base::Rect { origin, size: settings.window }).map(drop))?;
    let (location, dst) = (common_location(descriptors.location(), [src.location()])?, descriptors.plane());
    let (mut temporaries, mut plane) = (Temporaries::new(stream), src.plane());
    // SAFETY: a view's rows are readable, and so is a copy, which has the same pixels. The output is borrowed mutably,
    // has the descriptors' size, and is apart from that source. The table chose the code by the source's type.
    unsafe {
        temporaries.detach(&mut plane, [&dst])?;
        let src = AnyView::from_plane(plane, pixel);
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || (describer.cpu)(&src, corners, dst, settings)),
            Location::Device => launch(describer.kernel, src, corners, dst, settings, stream),
        }
    }
}

/// # Safety
/// The kernel must be for the source's type, each window within it, and `dst` writable with a row for each.
unsafe fn launch(
    kernel: &Kernel<HogParams>,
    src: AnyView<'_>,
    corners: &[Point],
    dst: Plane,
    settings: HogSettings,
    stream: Stream,
) -> Result<()> {
    let (launcher, blocks) = (Launcher::new(stream, dst.data)?, settings.blocks());
    // Neighbouring tiles share a row or a column of cells.
    let tiles = [blocks[0].div_ceil(HOG_TILE_WIDTH as usize - 1), blocks[1].div_ceil(HOG_TILE_HEIGHT as usize - 1)];
    let mut params = HogParams {
        src: DevicePlane::new(&src.plane(), src.pixel().element.bytes()),
        size: [src.size().width as i32, src.size().height as i32],
        channels: src.pixel().layout.channels() as i32,
        cell: settings.cell as i32,
        bins: settings.bins as i32,
        per_radian: settings.per_radian(),
        blocks: blocks.map(|count| count as i32),
        tiles: tiles.map(|count| count as i32),
        order: settings.order,
        ..HogParams::default()
    };
    for (first, some) in (0..).step_by(HOG_WINDOWS as usize).zip(corners.chunks(HOG_WINDOWS as usize)) {
        params.dst = DevicePlane::new(&dst.translated(0, first), size_of::<f32>());
        for (corner, point) in params.corners.iter_mut().zip(some) {
            *corner = [point.x as i32, point.y as i32];
        }
        let threads = HOG_TILE_WIDTH * HOG_TILE_HEIGHT * settings.cell;
        // SAFETY: it clamps its reads to the source, and writes these windows' rows.
        unsafe { launcher.launch(kernel, some.len() * tiles[0] * tiles[1], threads, &params) }?;
    }
    Ok(())
}
