//! Chooses a median's kernel.

use oxpp_base::{Result, shared_constants, shared_types};
use oxpp_loops::window::{TILE_HALO, TILE_ROWS, TILE_THREADS, WINDOW_BAND, WindowKernel, WindowLaunch};

shared_constants! {
    /// Source rows in a tile of the 8-bit histogram median.
    HISTOGRAM_MEDIAN_ROWS = 68;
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

pub struct MedianKernels {
    /// For sides of 3, 5 and 7.
    pub square: [WindowKernel<MedianTerms>; 3],
    /// For up to 16 and 32 pixels.
    pub small: [WindowKernel<MedianTerms>; 2],
    pub histogram: Option<WindowKernel<MedianTerms>>,
    pub ranked: WindowKernel<MedianTerms>,
    pub bisected: WindowKernel<MedianTerms>,
}

impl MedianKernels {
    pub fn start(&self, launch: WindowLaunch<'_>, terms: MedianTerms) -> Result<()> {
        let call = launch.call();
        let (width, height, area) = (call.x.window, call.y.window, call.area());
        let fits_across = (width - 1) * call.channels <= TILE_HALO as usize;
        let (side, tallest) = (RANKED_MEDIAN_SIDE as usize, HISTOGRAM_MEDIAN_ROWS as usize);
        match self.histogram {
            _ if width == height && matches!(width, 3 | 5 | 7) => {
                launch.in_tiles(self.square[width / 2 - 1], terms, TILE_ROWS as usize)
            }
            _ if area <= 32 && fits_across && height <= WINDOW_BAND as usize => {
                launch.in_tiles(self.small[usize::from(area > 16)], terms, TILE_ROWS as usize)
            }
            Some(kernel) if area <= 255 && fits_across && height < tallest => {
                launch.in_tiles(kernel, terms, tallest + 1 - height)
            }
            _ if width.max(height) <= side => {
                let across = call.size.width.next_multiple_of(side + 1 - width) * call.channels;
                launch.in_grid(self.ranked, terms, TILE_THREADS, across, [side + 1 - width, side + 1 - height])
            }
            _ => launch.in_tiles(self.bisected, terms, 1),
        }
    }
}
