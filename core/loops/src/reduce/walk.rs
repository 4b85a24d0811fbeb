//! Covering images that are only read: by a grid's threads on the GPU, and by tiles on the CPU.
//!
//! Both orders depend on the images' size alone, so float sums repeat at any address and thread count.

use std::ops::Range;
use std::slice;

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{AnyView, C1, Element, Error, Location, PixelType, Plane, Result, Size, common_location};

use super::params::{WALK_CHUNK_BYTES, WALK_THREADS, WalkParams};
use super::rows::host_row;

/// The most channels.
pub const CHANNELS: usize = 4;
/// A GPU block for fewer chunks than this would cost more than it gains.
const BLOCK_CHUNKS: usize = 2 * WALK_THREADS as usize;
/// The GPU counts in 32 bits, so it gets a longer signal than an image's row as rows of this many elements.
const CUT_ELEMENTS: usize = 3 << 24;
/// Tiles start at multiples of this many elements, which are whole pixels and whole vectors.
const TILE_ALIGNMENT: usize = 192;
/// With no more bytes and rows than these, a tile's 32-bit sums cannot overflow.
const TILE_BYTES: usize = 256 << 10;
const TILE_ROWS: usize = 4096;

/// Two images of one layout and size, and perhaps a mask of that size, all for one device.
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    /// With one image, both are that.
    sources: [AnyView<'a>; 2],
    mask: Option<AnyView<'a>>,
    size: Size,
    channels: usize,
    /// Of each source.
    element_bytes: [usize; 2],
    /// About how much of a source is in one of the CPU's tiles.
    tile_bytes: usize,
}

/// A part of a walk.
#[derive(Clone)]
pub struct Tile {
    /// In elements.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

/// Pixels that follow each other in memory.
pub struct Stretch<'a, T> {
    /// How many come before them, in reading order.
    pub first_pixel: usize,
    pub elements: &'a [T],
    pub mask: Option<&'a [u8]>,
}

impl<'a> Walk<'a> {
    /// The images must have one type.
    #[inline(always)]
    pub fn new(sources: [AnyView<'a>; 2], mask: Option<AnyView<'a>>) -> Result<Self> {
        sources[1].of_type(sources[0].pixel())?;
        Self::of_two_types(sources, mask)
    }

    /// Their elements may differ.
    #[inline(always)]
    pub fn of_two_types(sources: [AnyView<'a>; 2], mask: Option<AnyView<'a>>) -> Result<Self> {
        let ([a, b], size) = (sources, sources[0].size());
        let agrees = |other: AnyView<'_>, pixel: PixelType| {
            let plane = other.of_type(pixel)?.plane();
            if (plane.row_bytes, plane.height) != (size.width * pixel.bytes(), size.height) {
                return Err(Error::SizeMismatch(size, other.size()));
            }
            common_location(a.location(), [other.location()])
        };
        agrees(b, a.pixel().with_element(b.pixel().element))?;
        mask.map(|mask| agrees(mask, PixelType::of::<u8, C1>())).transpose()?;
        let (channels, element_bytes) =
            (a.pixel().layout.channels(), [a.pixel().element.bytes(), b.pixel().element.bytes()]);
        Ok(Self { sources, mask, size, channels, element_bytes, tile_bytes: TILE_BYTES })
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

    /// Of the wider source.
    #[inline]
    pub(super) fn element_bytes(&self) -> usize {
        self.element_bytes[0].max(self.element_bytes[1])
    }

    #[inline]
    fn row_bytes(&self) -> usize {
        self.elements() * self.element_bytes()
    }

    /// The elements in a row that the GPU sees, and the rows.
    pub fn gpu_rows(&self) -> (usize, usize) {
        if self.size.height == 1 && self.row_bytes() > Plane::LIMIT {
            return (CUT_ELEMENTS, self.elements().div_ceil(CUT_ELEMENTS));
        }
        (self.elements(), self.size.height)
    }

    fn row_chunks(&self) -> usize {
        let chunks = (self.gpu_rows().0 * self.element_bytes()).div_ceil(WALK_CHUNK_BYTES as usize);
        if self.channels == 3 { chunks.next_multiple_of(3) } else { chunks }
    }

    pub fn chunks(&self) -> usize {
        self.row_chunks() * self.gpu_rows().1
    }

    /// The most GPU blocks that there is work for.
    pub fn useful_blocks(&self) -> usize {
        self.chunks().div_ceil(BLOCK_CHUNKS)
    }

    pub fn params(&self, blocks: usize) -> WalkParams {
        let (threads, chunks) = (blocks * WALK_THREADS as usize, self.row_chunks());
        let (elements, height) = self.gpu_rows();
        let is_cut = height > self.size.height;
        let rows = |index: usize| {
            let (plane, row_bytes) = (self.sources[index].plane(), elements * self.element_bytes[index]);
            let step = if is_cut { row_bytes as isize } else { plane.step };
            DevicePlane::new(&Plane { step, row_bytes, ..plane }, self.element_bytes[index])
        };
        WalkParams {
            sources: [rows(0), rows(1)],
            mask: self.mask.map(|mask| DevicePlane::new(&mask.plane(), 1)).unwrap_or_default(),
            elements: elements as u32,
            last_elements: if is_cut { self.elements() - (height - 1) * elements } else { elements } as u32,
            height: height as u32,
            channels: Divisor::new(self.channels as u32),
            chunks: Divisor::new(chunks as u32),
            advance_x: (threads % chunks) as u32,
            advance_y: (threads / chunks) as u32,
        }
    }

    /// Elements across a tile, and its rows.
    fn tile_size(&self) -> (usize, usize) {
        let width = (self.tile_bytes / self.element_bytes()).next_multiple_of(TILE_ALIGNMENT);
        (width, (self.tile_bytes / self.row_bytes()).clamp(1, TILE_ROWS))
    }

    /// The whole of images that are small enough.
    #[inline]
    pub fn only_tile(&self) -> Option<Tile> {
        let fits = self.cost() <= self.tile_bytes && self.size.height <= TILE_ROWS;
        fits.then(|| Tile { columns: 0..self.elements(), rows: 0..self.size.height })
    }

    pub fn tile_count(&self) -> usize {
        let (width, height) = self.tile_size();
        self.elements().div_ceil(width) * self.size.height.div_ceil(height)
    }

    /// Tiles are numbered in reading order, and are one row or whole rows.
    pub fn tile(&self, index: usize) -> Tile {
        let (width, height) = self.tile_size();
        let across = self.elements().div_ceil(width);
        let (x, y) = (index % across * width, index / across * height);
        Tile { columns: x..self.elements().min(x + width), rows: y..self.size.height.min(y + height) }
    }

    /// What the pool of threads is told.
    #[inline]
    pub fn cost(&self) -> usize {
        self.row_bytes() * self.size.height
    }

    /// Row `y` of a source.
    #[inline(always)]
    pub fn row<T: Element>(&self, source: usize, y: usize) -> &'a [T] {
        host_row(&self.sources[source], y)
    }

    /// A tile's part of each row of the first source, or all in one if the rows have no gaps.
    #[inline(always)]
    pub fn stretches<T: Element>(&self, tile: &Tile) -> impl Iterator<Item = Stretch<'a, T>> {
        let Tile { columns, rows } = tile.clone();
        assert!(self.location() == Location::Host && self.sources[0].pixel().element == T::TYPE);
        assert!(rows.end <= self.size.height && columns.start <= columns.end && columns.end <= self.elements());
        let joined = if self.is_contiguous() && columns.len() == self.elements() { rows.len().max(1) } else { 1 };
        let (first, pixels) = (columns.start / self.channels, columns.len() / self.channels);
        rows.step_by(joined).map(
            #[inline(always)]
            move |y| {
                // SAFETY: the views borrow these rows, which are aligned host memory, and those that are joined have no gaps.
                unsafe {
                    let elements =
                        slice::from_raw_parts(self.address(0, columns.start, y).cast(), joined * columns.len());
                    let mask =
                        self.mask.map(|mask| slice::from_raw_parts(mask.plane().row(y).add(first), joined * pixels));
                    Stretch { first_pixel: y * self.size.width + first, elements, mask }
                }
            },
        )
    }

    /// That of element `x` in row `y` of a source.
    #[inline(always)]
    pub(super) fn address(&self, source: usize, x: usize, y: usize) -> *const u8 {
        self.sources[source].plane().row(y).wrapping_add(x * self.element_bytes[source])
    }

    /// Those of an element of a source.
    #[inline(always)]
    pub(super) fn bytes_of(&self, source: usize) -> usize {
        self.element_bytes[source]
    }

    /// Whether no image has gaps between its rows.
    #[inline]
    pub(super) fn is_contiguous(&self) -> bool {
        self.sources.iter().chain(&self.mask).all(|image| image.plane().is_contiguous())
    }

    #[inline]
    pub(super) fn mask(&self) -> Option<AnyView<'a>> {
        self.mask
    }

    #[inline]
    pub fn mask_row(&self, y: usize) -> Option<&'a [u8]> {
        self.mask.as_ref().map(|mask| host_row(mask, y))
    }
}
