//! Contrast-limited adaptive histogram equalisation. Twin of `clahe.cuh`.
//!
//! Each tile gives a table. A cell is the pixels between the centres of four tiles, which blend those tiles' tables.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyViewMut, C1, ElementType, Error, Location, Result, Size, Source, Stream, Table, Temporaries, ViewMut,
    require, settings, shared_types, type_table,
};

use self::gpu::ClaheKernels;
pub use self::gpu::ClaheParams;
use crate::catalog;
use crate::histogram::PADDING;
use crate::pass::Pass;

/// The most tiles, and the most pixels along a side of them all. Places and counts then fit 32 bits with room to spare.
const MOST_TILES: usize = 1 << 24;
const LONGEST_SIDE: usize = 1 << 30;

settings! {
    /// The choices of contrast-limited adaptive histogram equalisation.
    struct ClaheSettings {
        /// A bin keeps at most this many times the mean bin's count, and at least 1. The rest is spread over all bins.
        /// With 0 there is no limit.
        clip_limit: f64 = 4.0,
        /// Tiles across and down.
        grid: Size = Size::new(8, 8),
        /// A tile's pixels. The tiles must cover the image, which is mirrored to fill them. A side of 0 is the least that does.
        tile: Size = Size::new(0, 0),
    }
}

shared_types! {
    /// The tiles along one axis.
    struct ClaheAxis {
        /// Their number.
        tiles: u32,
        /// Pixels in each.
        length: u32,
        /// Pixels in the image.
        pixels: u32,
        /// 1 over the length.
        inverse: f32,
    }

    /// What the settings come to.
    struct ClaheTerms {
        /// The tiles across.
        across: ClaheAxis,
        /// The tiles down.
        down: ClaheAxis,
        /// The most that a bin keeps.
        limit: u32,
        /// The greatest value, over a tile's pixels.
        scale: f32,
    }
}

struct Equalizer {
    kernels: ClaheKernels,
    cpu: fn(&mut Pass<'_>, &ClaheTerms),
}

/// The CPU counts a tile in `$copies` histograms.
macro_rules! equalizer {
    ($type:ty, $copies:literal) => {
        Equalizer {
            kernels: ClaheKernels {
                count: catalog::CountTiles::<$type>::KERNEL,
                join: catalog::JoinTileParts::<$type>::KERNEL,
                blend: catalog::BlendCells::<$type>::KERNEL,
            },
            cpu: cpu::equalize::<$type, $copies, { (1 << <$type>::BITS) + PADDING }>,
        }
    };
}

type_table! {
    /// The element types of [`clahe`].
    trait Clahe: Scalar;
    static CLAHE: Table<ElementType, Equalizer> {
        [u8] => equalizer!(T, 4);
        [u16] => equalizer!(T, 1);
    }
}

/// Equalises each tile of `src` by its own clipped histogram, which has a bin for each value of the type. A pixel of `dst`
/// blends the results of the four nearest tiles.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) if the images differ in size. [`Setting`](Error::Setting) for a negative limit,
/// an empty grid, or tiles that do not cover the image. [`TooLarge`](Error::TooLarge) for 2^31 pixels in a tile.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let mut pixels = [10_u8, 30, 20];
/// let settings = statistics::ClaheSettings { grid: Size::new(1, 1), ..Default::default() };
/// statistics::clahe(InPlace, ViewMut::from_row(&mut pixels)?, settings, Stream::DEFAULT)?;
/// assert_eq!(pixels, [85, 255, 170]);
/// # Ok::<(), Error>(())
/// ```
pub fn clahe<T: Clahe>(
    src: impl Source<T, C1>,
    dst: ViewMut<'_, T, C1>,
    settings: ClaheSettings,
    stream: Stream,
) -> Result<()> {
    clahe_any(src.to_any(), dst.into(), settings, stream)
}

/// [`clahe`] for types that are known at run time.
pub fn clahe_any(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: ClaheSettings, stream: Stream) -> Result<()> {
    let (pixel, mut temporaries) = (dst.pixel(), Temporaries::new(stream));
    let (equalizer, terms) = (CLAHE.get(pixel.element)?, ClaheTerms::new(settings, dst.size(), pixel.element)?);
    let mut pass = Pass::new(src, dst, &mut temporaries)?;
    match pass.src().of_type(pixel)?.location() {
        _ if pass.src().size().is_empty() => Ok(()),
        Location::Host => oxpp_base::cpu::run(stream, || (equalizer.cpu)(&mut pass, &terms)),
        // SAFETY: the table chose the kernels by the type of both images, and the terms are for their size.
        Location::Device => unsafe { gpu::equalize(&equalizer.kernels, &mut pass, terms, stream) },
    }
}

impl ClaheAxis {
    fn new(tiles: usize, length: usize, pixels: usize) -> Result<Self> {
        let length = if length == 0 { pixels.div_ceil(tiles).max(1) } else { length };
        let covered = tiles.checked_mul(length).filter(|&covered| covered <= LONGEST_SIDE).ok_or(Error::TooLarge)?;
        require(covered >= pixels, "tile", "large enough that the grid covers the image")?;
        Ok(Self { tiles: tiles as u32, length: length as u32, pixels: pixels as u32, inverse: 1.0 / length as f32 })
    }
}

impl ClaheTerms {
    fn new(ClaheSettings { clip_limit, grid, tile }: ClaheSettings, size: Size, element: ElementType) -> Result<Self> {
        require(clip_limit >= 0.0, "clip_limit", "0 or more")?;
        require((1..=MOST_TILES).contains(&grid.width.saturating_mul(grid.height)), "grid", "1 to 2^24 tiles")?;
        let across = ClaheAxis::new(grid.width, tile.width, size.width)?;
        let down = ClaheAxis::new(grid.height, tile.height, size.height)?;
        let area = (across.length as i32).checked_mul(down.length as i32).ok_or(Error::TooLarge)?;
        let limit = (clip_limit * f64::from(area) / (element.greatest() + 1.0)) as u32;
        let limit = if clip_limit == 0.0 { u32::MAX } else { limit.max(1) };
        Ok(Self { across, down, limit, scale: element.greatest() as f32 / area as f32 })
    }

    fn tiles(&self) -> usize {
        self.across.tiles as usize * self.down.tiles as usize
    }
}
