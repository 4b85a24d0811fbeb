//! Runs of connected pixels, from which labelling and flood fill build their regions.

pub mod bands;
mod params;
pub mod words;

use oxpp_base::{Error, Result, Scratch, Size};
use oxpp_loops::sample::tile_grid;

pub use self::params::*;

/// Pixels in a word on the GPU.
const GPU_WORD_PIXELS: usize = u32::BITS as usize;

/// How the GPU's working memory is laid out. `kernels/families/segment/runs/runs.cuh` describes its use.
pub struct RunTiles {
    size: Size,
    /// A tile's size, or the image's where that is less.
    tile: Size,
    images: usize,
}

impl RunTiles {
    pub fn new(size: Size, images: usize) -> Self {
        let tile = Size::new(size.width.min(RUN_TILE_WIDTH as usize), size.height.min(RUN_TILE_HEIGHT as usize));
        Self { size, tile, images }
    }

    fn grid(&self) -> [usize; 2] {
        [self.size.width.div_ceil(RUN_TILE_WIDTH as usize), self.size.height.div_ceil(RUN_TILE_HEIGHT as usize)]
    }

    pub fn tiles(&self) -> usize {
        product([self.grid()[0], self.grid()[1], self.images])
    }

    pub fn words(&self) -> usize {
        product([self.size.width.div_ceil(GPU_WORD_PIXELS), self.size.height, self.images])
    }

    /// One for each pixel of each tile's edges, and one for a seed.
    pub fn nodes(&self) -> usize {
        product([self.tiles(), 2 * (self.tile.width + self.tile.height)]).saturating_add(1)
    }

    /// The bytes of the words, the codes and the parents.
    pub fn parts(&self) -> [usize; 3] {
        let codes = product([self.tiles(), self.tile.width * self.tile.height, size_of::<u16>()]);
        [product([self.words(), 2 * size_of::<u32>()]), codes, product([self.nodes(), size_of::<u32>()])]
    }

    /// `parts` have the sizes that [`Self::parts`] gives.
    pub fn memory(&self, [words, codes, parents]: [*mut u8; 3]) -> Result<RunMemory> {
        u32::try_from(self.nodes()).map_err(|_| Error::TooLarge)?;
        Ok(RunMemory {
            words,
            codes,
            parents,
            grid: tile_grid(self.grid()[0], self.grid()[1], self.images)?.0,
            tile_width: self.tile.width as u32,
            tile_height: self.tile.height as u32,
            words_across: self.size.width.div_ceil(GPU_WORD_PIXELS) as u32,
            height: self.size.height as u32,
        })
    }
}

/// It saturates, so that a size query for any image gives a number that is then refused.
pub fn product<const N: usize>(factors: [usize; N]) -> usize {
    factors.into_iter().fold(1, usize::saturating_mul)
}

/// The bytes of one block that holds these parts, each aligned.
pub fn bytes_of_parts<const N: usize>(parts: [usize; N]) -> usize {
    let aligned = |bytes: usize| bytes.checked_next_multiple_of(Scratch::ALIGNMENT).unwrap_or(usize::MAX);
    parts.into_iter().map(aligned).fold(0, usize::saturating_add)
}

/// Where each lies in that block.
pub fn split_into_parts<const N: usize>(mut block: *mut u8, parts: [usize; N]) -> [*mut u8; N] {
    parts.map(|bytes| {
        let next = block.wrapping_add(bytes_of_parts([bytes]));
        std::mem::replace(&mut block, next)
    })
}
