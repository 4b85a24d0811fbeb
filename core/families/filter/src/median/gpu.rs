//! Chooses a median's kernel.

use oxpp_base::{Result, shared_constants, shared_types};
use oxpp_loops::window::{
    LOW_TILE_ROWS, TILE_HALO, TILE_ROWS, TILE_THREADS, TILE_WIDTH, WINDOW_BAND, WindowKernel, WindowLaunch,
};

shared_constants! {
    /// Source rows in a tile of the bitwise median.
    BITWISE_MEDIAN_ROWS = 80;
    /// The same for 32-bit scalars.
    WIDE_BITWISE_MEDIAN_ROWS = 44;
    /// Source pixels along each side of a tile that a median sorts.
    RANKED_MEDIAN_SIDE = 64;
}

shared_types! {
    /// What both back ends of a median work from.
    struct MedianTerms {
        /// Toggled in each word of the source and of the output, so that signed values compare as unsigned ones.
        flip: u32,
    }
}

/// A bitwise median's tiles for each multiprocessor, if they can be that low. A thread takes its rows in turn.
const BITWISE_TILES: usize = 14;

/// Kernels in rising order, each with the most pixels that it takes.
type ByArea = &'static [(usize, WindowKernel<MedianTerms>)];

pub struct MedianKernels {
    /// For sides of 3, 5 and 7.
    pub square: [WindowKernel<MedianTerms>; 3],
    pub small: ByArea,
    pub bitwise: ByArea,
    pub ranked: WindowKernel<MedianTerms>,
    pub bisected: WindowKernel<MedianTerms>,
}

impl MedianKernels {
    pub fn start(&self, launch: WindowLaunch<'_>, terms: MedianTerms) -> Result<()> {
        let call = launch.call();
        let (width, height, side) = (call.x.window, call.y.window, RANKED_MEDIAN_SIDE as usize);
        let fits_across = (width - 1) * call.channels <= TILE_HALO as usize;
        let tallest = if call.element_bytes == 4 { WIDE_BITWISE_MEDIAN_ROWS } else { BITWISE_MEDIAN_ROWS } as usize;
        let fitting = |kernels: ByArea| kernels.iter().find(|(most, _)| fits_across && call.area() <= *most);
        match (fitting(self.small), fitting(self.bitwise)) {
            _ if width == height && matches!(width, 3 | 5 | 7) => {
                launch.in_tiles(self.square[width / 2 - 1], terms, TILE_ROWS as usize)
            }
            (Some(&(_, kernel)), _) if height <= WINDOW_BAND as usize => {
                launch.in_tiles(kernel, terms, TILE_ROWS as usize)
            }
            (_, Some(&(_, kernel))) if height + (LOW_TILE_ROWS as usize) <= tallest => {
                let across = (call.size.width * call.channels).div_ceil(TILE_WIDTH as usize);
                let bands = (BITWISE_TILES * launch.launcher().multiprocessors(kernel)? / across).max(1);
                let rows = call.size.height.div_ceil(bands).clamp(LOW_TILE_ROWS as usize, tallest + 1 - height);
                launch.in_tiles(kernel, terms, rows)
            }
            _ if width.max(height) <= side => {
                let across = call.size.width.next_multiple_of(side + 1 - width) * call.channels;
                launch.in_grid(self.ranked, terms, TILE_THREADS, across, [side + 1 - width, side + 1 - height])
            }
            _ => launch.in_tiles(self.bisected, terms, 1),
        }
    }
}
