//! Chooses an extreme's kernels.

use oxpp_base::Result;
use oxpp_loops::window::{LOW_TILE_ROWS, TILE_ROWS, TILE_WIDTH, TWO_PASS_RUN, WindowKernel, WindowLaunch};

use super::{ExtremeTerms, MaskGate};

/// Up to this area, taking each pixel of a rectangle in turn is faster than the two-pass loop.
const SMALL_RECTANGLE: usize = 25;
/// Up to this one, it is also faster than the turning loop on a small image.
const TINY_RECTANGLE: usize = 9;
/// From this area times an element's bytes on, a mask repays the sorting of its columns.
const NESTED_MASK: usize = 25;
/// From this area on, a mask that turns out to be full repays the launch that finds that out.
const LARGE_MASK: usize = 81;

pub struct MaximumKernels {
    pub masked: WindowKernel<ExtremeTerms>,
    pub nested: WindowKernel<ExtremeTerms>,
    pub rectangle: WindowKernel<ExtremeTerms>,
    /// For narrow integers.
    pub turned: Option<WindowKernel<ExtremeTerms>>,
}

impl MaximumKernels {
    pub fn start(&self, launch: WindowLaunch<'_>, flip: u32) -> Result<()> {
        let (call, terms) = (launch.call(), |gate| ExtremeTerms { flip, gate });
        match call.taps[0] {
            None => self.start_rectangle(launch, terms(MaskGate::Open)),
            Some(_) if call.area() >= LARGE_MASK => {
                self.start_rectangle(launch, terms(MaskGate::Full))?;
                self.start_masked(launch, terms(MaskGate::Sparse))
            }
            Some(_) => self.start_masked(launch, terms(MaskGate::Open)),
        }
    }

    fn start_rectangle(&self, launch: WindowLaunch<'_>, terms: ExtremeTerms) -> Result<()> {
        let (area, element_bytes) = (launch.call().area(), launch.call().element_bytes);
        match self.turned.filter(|_| launch.fits_turned_tile()) {
            Some(turned) if area > TINY_RECTANGLE || launch.fills_turned_tiles(turned)? => {
                launch.in_turned_tiles(turned, terms, TWO_PASS_RUN as usize)
            }
            _ if area <= SMALL_RECTANGLE => launch.in_windows(self.masked, terms),
            _ => launch.in_two_passes(self.rectangle, terms, element_bytes),
        }
    }

    fn start_masked(&self, launch: WindowLaunch<'_>, terms: ExtremeTerms) -> Result<()> {
        let call = launch.call();
        if call.area() < NESTED_MASK * call.element_bytes {
            return launch.in_windows(self.masked, terms);
        }
        // The kernel takes a tile in one turn, whether it is high or low.
        let rows = (TILE_ROWS as usize) << usize::from(call.element_bytes == 1);
        let tiles = (call.size.width * call.channels).div_ceil(TILE_WIDTH as usize) * call.size.height.div_ceil(rows);
        let is_small = 2 * tiles < launch.launcher().multiprocessors(self.nested)?;
        launch.in_tiles(self.nested, terms, if is_small { LOW_TILE_ROWS as usize } else { rows })
    }
}
