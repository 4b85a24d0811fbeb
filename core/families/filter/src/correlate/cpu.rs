//! Correlates by Fourier transforms on the CPU.
//!
//! Only forward transforms are used: that of a conjugate is the conjugate of the inverse.

use std::sync::Arc;

use num_complex::Complex64;
use oxpp_base::Size;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, prefetch};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::HostCall;
use rustfft::{Fft, FftPlanner};

use super::plan::Plan;
use super::reach::Reach;
use super::terms::TapSummary;
use super::tiles::{Load, Tile, walk};

/// Columns that are transformed together: a cache line of each row.
const STRIP: usize = CACHE_LINE / size_of::<Complex64>();
/// An output's work, in bytes that take as long to move.
const COST: usize = 200;

/// One channel's taps, in rows.
pub struct Taps {
    values: Vec<f64>,
    pub summary: TapSummary,
}

impl Taps {
    /// With `centres`, they are taken less their mean.
    pub fn new(mut values: Vec<f64>, centres: bool) -> Self {
        let mut summary = TapSummary::default();
        if centres {
            let distances: f64 = values.iter().map(|tap| tap - values[0]).sum();
            summary.pivot = values[0] + distances / values.len() as f64;
        }
        // Short runs keep the sums' own errors small.
        for run in values.chunks_mut(256) {
            run.iter_mut().for_each(|tap| *tap -= summary.pivot);
            summary.sum += run.iter().sum::<f64>();
            summary.squares += run.iter().map(|tap| tap * tap).sum::<f64>();
            summary.magnitude += run.iter().map(|tap| tap.abs()).sum::<f64>();
        }
        Self { values, summary }
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

/// A call's transforms, and the spectra of its taps.
pub struct Correlator {
    plan: Plan,
    along_rows: Arc<dyn Fft<f64>>,
    along_columns: Arc<dyn Fft<f64>>,
    /// One for each channel or one for all, in columns.
    spectra: Vec<Vec<Complex64>>,
}

/// A thread's memory, and then the sums of its latest tile.
pub struct Sums<'a> {
    correlator: &'a Correlator,
    token: Token,
    grid: Buffer,
    columns: Buffer,
    spare: Buffer,
    rows: Buffer,
    /// Rows of the grid that hold sums, and no longer their spectra.
    restored: usize,
}

impl Correlator {
    pub fn new(call: &HostCall<'_>, taps: &[Taps]) -> Self {
        let window = Size::new(call.x.window, call.y.window);
        let lengths = (3..15).flat_map(|bits| [4, 5, 6].map(|factor| factor << bits));
        // Beyond 2^15 points, a grid and the spectrum no longer fit the second-level cache.
        let cost = |points: usize| 8 + points.ilog2() as usize + 2 * points.ilog2().saturating_sub(15) as usize;
        let (plan, mut planner) = (Plan::new(call.size, window, lengths, cost), FftPlanner::new());
        let [along_rows, along_columns] =
            [plan.grid.width, plan.grid.height].map(|side| planner.plan_fft_forward(side));
        let mut correlator = Self { plan, along_rows, along_columns, spectra: Vec::new() };
        let mut sums = correlator.sums();
        let spectra = taps.iter().map(|taps| sums.spectrum_of(taps, window)).collect();
        correlator.spectra = spectra;
        correlator
    }

    /// The largest tile that `walk` gives.
    pub fn tile(&self) -> Size {
        self.plan.outputs()
    }

    /// As [`walk`], with the memory in which a worker correlates its tiles.
    pub fn walk(&self, call: &HostCall<'_>, worker: &(dyn Fn(&mut dyn Iterator<Item = Tile<'_>>, Sums<'_>) + Sync)) {
        walk(call, self.tile(), COST, &|tiles| worker(tiles, self.sums()));
    }

    fn sums(&self) -> Sums<'_> {
        let [grid, columns, spare, rows] = Default::default();
        let mut sums = Sums { correlator: self, token: Token::current(), grid, columns, spare, rows, restored: 0 };
        sums.parts();
        sums
    }

    /// An odd number of cache lines spreads a column over the cache's sets.
    fn pitch(&self) -> usize {
        self.plan.grid.width + STRIP
    }
}

/// The buffers of [`Sums`], at their lengths.
struct Parts<'a> {
    grid: &'a mut [Complex64],
    columns: &'a mut [Complex64],
    spare: &'a mut [Complex64],
    rows: &'a mut [f64],
}

impl Sums<'_> {
    fn parts(&mut self) -> Parts<'_> {
        let Correlator { plan, along_rows, along_columns, .. } = self.correlator;
        Parts {
            grid: self.grid.first(self.correlator.pitch() * plan.grid.height),
            columns: self.columns.first(STRIP * plan.grid.height),
            spare: self.spare.first(along_rows.get_inplace_scratch_len().max(along_columns.get_inplace_scratch_len())),
            rows: self.rows.first(2 * plan.grid.width),
        }
    }

    fn spectrum_of(&mut self, taps: &Taps, window: Size) -> Vec<Complex64> {
        let (Correlator { plan, along_rows, along_columns, .. }, pitch) = (self.correlator, self.correlator.pitch());
        let Parts { grid, columns, spare, .. } = self.parts();
        let (scale, grid) = ((plan.points() as f64).recip(), &mut grid[..window.height * pitch]);
        grid.fill(Complex64::ZERO);
        for (row, taps) in grid.chunks_exact_mut(pitch).zip(taps.values.chunks_exact(window.width)) {
            row.iter_mut().zip(taps).for_each(|(point, tap)| point.re = tap * scale);
            along_rows.process_with_scratch(&mut row[..plan.grid.width], spare);
        }
        let mut spectrum = oxpp_base::os::memory::with_capacity(plan.points());
        for x in (0..plan.grid.width).step_by(STRIP) {
            columns.fill(Complex64::ZERO);
            take_strip(grid, pitch, x, columns);
            along_columns.process_with_scratch(columns, spare);
            columns.iter().copied().gather_into(&mut spectrum);
        }
        spectrum
    }

    /// Correlates a tile with its channel's taps.
    pub fn correlate(&mut self, tile: &Tile<'_>, load: Load<f64>) -> Reach {
        let (Correlator { plan, along_rows, along_columns, spectra }, pitch) =
            (self.correlator, self.correlator.pitch());
        let (token, mut reach) = (self.token, Reach::EMPTY);
        self.restored = 0;
        let Parts { grid, columns, spare, rows } = self.parts();
        let (upper, lower) = rows.split_at_mut(plan.grid.width);
        for (y, row) in grid.chunks_exact_mut(pitch).enumerate() {
            load(tile, 0, y, upper);
            load(tile, 0, y + plan.tile.height, lower);
            reach = dispatch!(token, simd => interleave(upper, lower, row, reach));
            along_rows.process_with_scratch(&mut row[..plan.grid.width], spare);
        }
        let factors = spectra[tile.channel % spectra.len()].chunks_exact(columns.len());
        for (x, factors) in (0..).step_by(STRIP).zip(factors) {
            take_strip(grid, pitch, x, columns);
            along_columns.process_with_scratch(columns, spare);
            dispatch!(token, simd => multiply_conjugates(columns, factors));
            along_columns.process_with_scratch(columns, spare);
            put_strip(columns, &mut grid[..plan.tile.height.min(tile.size.height) * pitch], pitch, x);
        }
        reach
    }

    /// The sums of that tile's row `y`, and more.
    pub fn row(&mut self, y: usize) -> &mut [f64] {
        let (Correlator { plan, along_rows, .. }, pitch) = (self.correlator, self.correlator.pitch());
        let (token, place) = (self.token, y % plan.tile.height);
        let pending = self.restored..place + 1;
        self.restored = self.restored.max(pending.end);
        let Parts { grid, spare, rows, .. } = self.parts();
        pending.for_each(|row| along_rows.process_with_scratch(&mut grid[row * pitch..][..plan.grid.width], spare));
        let (points, sums) = (&grid[place * pitch..][..pitch], &mut rows[..plan.tile.width]);
        dispatch!(token, simd => for (sum, point) in sums.iter_mut().zip(points) {
            *sum = if y == place { point.re } else { -point.im };
        });
        sums
    }
}

#[inline(always)]
fn interleave(upper: &[f64], lower: &[f64], points: &mut [Complex64], mut reach: Reach) -> Reach {
    for (point, (upper, lower)) in points.iter_mut().zip(upper.iter().zip(lower)) {
        *point = Complex64::new(reach.take(*upper), reach.take(*lower));
    }
    reach
}

#[inline(always)]
fn multiply_conjugates(points: &mut [Complex64], factors: &[Complex64]) {
    for (point, factor) in points.iter_mut().zip(factors) {
        *point = point.conj() * factor;
    }
}

fn take_strip(grid: &[Complex64], pitch: usize, x: usize, columns: &mut [Complex64]) {
    let height = columns.len() / STRIP;
    for (y, row) in grid.chunks_exact(pitch).enumerate() {
        prefetch(row[x + STRIP..].as_ptr().cast(), CACHE_LINE);
        for (i, point) in row[x..x + STRIP].iter().enumerate() {
            columns[i * height + y] = *point;
        }
    }
}

fn put_strip(columns: &[Complex64], grid: &mut [Complex64], pitch: usize, x: usize) {
    let height = columns.len() / STRIP;
    for (y, row) in grid.chunks_exact_mut(pitch).enumerate() {
        for (i, point) in row[x..x + STRIP].iter_mut().enumerate() {
            *point = columns[i * height + y];
        }
    }
}
