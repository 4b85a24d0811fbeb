//! Covering images that are only read: by a grid's threads on the GPU, and by tiles on the CPU.
//!
//! Both orders depend on the images' size alone, so float sums repeat at any address and thread count.

use std::ops::Range;

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{AnyView, C1, Element, Error, Location, PixelType, Result, Size, common_location, cpu};

use super::params::{WALK_CHUNK_BYTES, WALK_THREADS, WalkParams};
use super::rows::host_row;

/// The most channels.
pub const CHANNELS: usize = 4;
/// A GPU block for fewer chunks than this would cost more than it gains.
const BLOCK_CHUNKS: usize = 2 * WALK_THREADS as usize;
/// Tiles start at multiples of this many elements, which are whole pixels and whole vectors.
pub const TILE_ALIGNMENT: usize = 48;
/// With no more rows than this, a tile's 32-bit sums cannot overflow.
const TILE_ROWS: usize = 4096;

/// Two images of one type and size, and perhaps a mask of that size, all for one device.
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    /// With one image, both are that.
    sources: [AnyView<'a>; 2],
    mask: Option<AnyView<'a>>,
    size: Size,
    channels: usize,
    element_bytes: usize,
    /// About how much of a source is in one of the CPU's tiles.
    tile_bytes: usize,
}

/// A part of a walk.
pub struct Tile {
    /// In elements.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl<'a> Walk<'a> {
    pub fn new(sources: [AnyView<'a>; 2], mask: Option<AnyView<'a>>) -> Result<Self> {
        let (pixel, size) = (sources[0].pixel(), sources[0].size());
        let mask = mask.map(|mask| mask.of_type(PixelType::of::<u8, C1>())).transpose()?;
        for other in [sources[1].of_type(pixel)?].into_iter().chain(mask) {
            if other.size() != size {
                return Err(Error::SizeMismatch(size, other.size()));
            }
            common_location(sources[0].location(), [other.location()])?;
        }
        let (channels, element_bytes) = (pixel.layout.channels(), pixel.element.bytes());
        Ok(Self { sources, mask, size, channels, element_bytes, tile_bytes: cpu::TASK_COST })
    }

    /// The same in tiles that are this many times smaller.
    pub fn with_smaller_tiles(self, times: usize) -> Self {
        Self { tile_bytes: self.tile_bytes.div_ceil(times), ..self }
    }

    #[inline]
    pub fn source(&self, index: usize) -> AnyView<'a> {
        self.sources[index]
    }

    #[inline]
    pub fn is_masked(&self) -> bool {
        self.mask.is_some()
    }

    #[inline]
    pub fn location(&self) -> Location {
        self.sources[0].location()
    }

    /// In pixels.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// All of them, whatever the mask.
    #[inline]
    pub fn pixels(&self) -> usize {
        self.size.width * self.size.height
    }

    /// In memory, alpha too.
    #[inline]
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// In a row.
    #[inline]
    pub fn elements(&self) -> usize {
        self.size.width * self.channels
    }

    fn row_bytes(&self) -> usize {
        self.elements() * self.element_bytes
    }

    fn row_chunks(&self) -> usize {
        let chunks = self.row_bytes().div_ceil(WALK_CHUNK_BYTES as usize);
        if self.channels == 3 { chunks.next_multiple_of(3) } else { chunks }
    }

    pub fn chunks(&self) -> usize {
        self.row_chunks() * self.size.height
    }

    /// The most GPU blocks that there is work for.
    pub fn useful_blocks(&self) -> usize {
        self.chunks().div_ceil(BLOCK_CHUNKS)
    }

    pub fn params(&self, blocks: usize) -> WalkParams {
        let (threads, chunks) = (blocks * WALK_THREADS as usize, self.row_chunks());
        // The GPU's loads count in elements, parts of complex ones, or halves of an `f64`.
        let scalar_bytes = self.sources[0].pixel().element.part().bytes().min(4);
        WalkParams {
            sources: self.sources.map(|source| DevicePlane::new(&source.plane(), scalar_bytes)),
            mask: self.mask.map(|mask| DevicePlane::new(&mask.plane(), 1)).unwrap_or_default(),
            elements: self.elements() as u32,
            height: self.size.height as u32,
            channels: Divisor::new(self.channels as u32),
            chunks: Divisor::new(chunks as u32),
            advance_x: (threads % chunks) as u32,
            advance_y: (threads / chunks) as u32,
        }
    }

    /// Elements across a tile, and its rows.
    fn tile_size(&self) -> (usize, usize) {
        let width = (self.tile_bytes / self.element_bytes).next_multiple_of(TILE_ALIGNMENT);
        (width, (self.tile_bytes / self.row_bytes()).clamp(1, TILE_ROWS))
    }

    pub fn tile_count(&self) -> usize {
        let (width, height) = self.tile_size();
        self.elements().div_ceil(width) * self.size.height.div_ceil(height)
    }

    pub fn tile(&self, index: usize) -> Tile {
        let (width, height) = self.tile_size();
        let across = self.elements().div_ceil(width);
        let (x, y) = (index % across * width, index / across * height);
        Tile { columns: x..self.elements().min(x + width), rows: y..self.size.height.min(y + height) }
    }

    /// What the pool of threads is told.
    pub fn cost(&self) -> usize {
        self.row_bytes() * self.size.height
    }

    /// Row `y` of a source.
    #[inline(always)]
    pub fn row<T: Element>(&self, source: usize, y: usize) -> &'a [T] {
        host_row(&self.sources[source], y)
    }

    #[inline]
    pub fn mask_row(&self, y: usize) -> Option<&'a [u8]> {
        self.mask.as_ref().map(|mask| host_row(mask, y))
    }

    /// How many of the tile's pixels the mask chooses.
    pub fn chosen_pixels(&self, tile: &Tile) -> usize {
        let pixels = tile.columns.start / self.channels..tile.columns.end / self.channels;
        tile.rows.clone().map(|y| self.mask_row(y).map_or(pixels.len(), |mask| nonzero(&mask[pixels.clone()]))).sum()
    }
}

/// Short runs are counted in bytes, which fill a vector.
fn nonzero(bytes: &[u8]) -> usize {
    bytes.chunks(224).map(|run| usize::from(run.iter().map(|&byte| u8::from(byte != 0)).sum::<u8>())).sum()
}
