//! Chooses a pyramid's kernel and its tiles.

use oxpp_base::Result;
use oxpp_base::cuda::Divisor;
use oxpp_loops::window::{Axis, TILE_THREADS, TILE_WIDTH, WindowCall, WindowKernel, WindowLaunch};

use super::params::*;

/// Rows that a tile's warps sum down at once.
const TURN: usize = 4;

/// The kernels of one element type.
pub struct Kernels {
    pub tiles: WindowKernel<PyramidTiling>,
    pub few_taps: WindowKernel<PyramidTerms>,
    pub any: WindowKernel<PyramidTerms>,
}

/// How outputs lie over the source, along either axis.
struct Spread {
    /// Source pixels from one output to the next.
    ratio: f64,
    most_terms: usize,
}

impl Spread {
    fn of(axis: &Axis, step: PyramidTerms) -> Self {
        let rate = f64::from(step.rate);
        if step.enlarges {
            Self { ratio: 1.0 / rate, most_terms: (2.0 * rate.max(axis.centre as f64 + 1.0) / rate).ceil() as usize }
        } else {
            Self { ratio: rate, most_terms: axis.window + usize::from(rate.fract() != 0.0) }
        }
    }

    /// The most source pixels that so many neighbouring outputs take.
    fn span(&self, outputs: usize) -> usize {
        ((outputs - 1) as f64 * self.ratio).ceil() as usize + self.most_terms
    }

    /// The largest tile whose source fits in shared memory, unless it would leave most threads idle.
    fn largest_tile(&self, call: &WindowCall<'_>) -> Option<[usize; 2]> {
        let lines = if call.element_bytes == 1 { PYRAMID_BYTE_LINES } else { PYRAMID_LINES };
        let pixels = |scalars: usize| (scalars + call.channels - 1).div_ceil(call.channels);
        let fits = |&scalars: &usize| self.span(pixels(scalars)) * call.channels <= PYRAMID_SOURCE_WIDTH as usize;
        let width = [4, 3, 2].map(|quarters| quarters * TILE_WIDTH as usize / 4).into_iter().find(fits)?;
        let rows = (1..=PYRAMID_TILE_ROWS as usize).rev().find(|&rows| self.span(rows) <= lines as usize)?;
        (self.most_terms <= PYRAMID_TILE_TERMS as usize).then_some([width, rows])
    }

    /// A coordinate that no term lies beyond, if a tile's scalars can count that far.
    fn last(&self, axis: &Axis, outputs: usize, channels: usize) -> Option<i32> {
        let last = axis.start + (self.span(outputs) + axis.window) as i64;
        (last * (channels as i64) < i64::from(i32::MAX / 2)).then_some(last as i32)
    }
}

impl Kernels {
    pub fn launch(&self, launch: WindowLaunch<'_>, step: PyramidTerms) -> Result<()> {
        let (call, spread) = (launch.call(), Spread::of(&launch.call().x, step));
        let last = spread.last(&call.x, call.size.width, call.channels).zip(spread.last(&call.y, call.size.height, 1));
        let Some(([width, mut rows], last)) = spread.largest_tile(call).zip(last) else {
            let kernel = if call.x.window <= PYRAMID_FEW_TAPS as usize { self.few_taps } else { self.any };
            return launch.in_grid(kernel, step, TILE_THREADS, call.size.width, [PYRAMID_SIDE as usize; 2]);
        };
        let across = (call.size.width * call.channels).div_ceil(width);
        while rows > TURN && !launch.launcher().is_busy_with(self.tiles, across * call.size.height.div_ceil(rows))? {
            rows = (rows / 2).next_multiple_of(TURN);
        }
        let (period, advance) = match (step.rate.fract() == 0.0, step.enlarges) {
            (false, _) => (TILE_WIDTH, 0),
            (true, false) => (1, step.rate as i32),
            (true, true) => (step.rate as u32, 1),
        };
        let tiling =
            PyramidTiling { step, period: Divisor::new(period), advance, most_terms: spread.most_terms as i32 };
        launch.in_scaled_tiles(self.tiles, tiling, [width, rows], last.into())
    }
}
