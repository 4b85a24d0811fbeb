//! Lays out a window filter's tiles, and launches them.

use oxpp_base::cuda::{Divisor, Kernel, Launcher, SECTOR_BYTES, WARP};
use oxpp_base::shared::WithSettings;
use oxpp_base::{Error, Result};

use super::call::{Weights, WindowCall};
use super::params::*;

/// A kernel whose catalog row is `with Terms: WindowParams`.
pub type WindowKernel<Terms> = &'static Kernel<WithSettings<WindowParams, Terms>>;

/// Blocks of the two-pass loop that a multiprocessor holds.
const TWO_PASS_BLOCKS: usize = 4;

/// Column results across a tile of the two-pass loop, less those that alignment may take.
#[inline]
fn two_pass_cells(cell_bytes: usize) -> usize {
    (if cell_bytes <= 2 { TWO_PASS_NARROW_BYTES } else { TWO_PASS_WIDE_BYTES }) as usize / cell_bytes - 4
}

/// The most of a window's width that the two-pass loop sums at a time. Float sums depend on it.
#[inline]
pub(super) fn two_pass_part(cell_bytes: usize, channels: usize) -> usize {
    two_pass_cells(cell_bytes) * 2 / 3 / channels
}

/// A checked call on the GPU. Each way to start it suits the kernels of one header of `kernels/loops/window`.
#[derive(Clone, Copy)]
pub struct WindowLaunch<'a> {
    launcher: &'a Launcher,
    call: WindowCall<'a>,
}

impl<'a> WindowLaunch<'a> {
    /// # Safety
    /// The source within the axes' sizes and the taps must be readable by the GPU, and the output writable.
    pub(super) unsafe fn new(launcher: &'a Launcher, call: &WindowCall<'a>) -> Self {
        Self { launcher, call: *call }
    }

    #[inline]
    pub fn call(&self) -> &WindowCall<'a> {
        &self.call
    }

    #[inline]
    pub fn launcher(&self) -> &'a Launcher {
        self.launcher
    }

    /// With other taps, which must be where the GPU can have them.
    pub fn with_taps(self, taps: [Option<Weights<'a>>; 2]) -> Result<Self> {
        let call = WindowCall { taps, ..self.call };
        call.location().map(|_| Self { call, ..self })
    }

    /// For a `WindowLoop`, with tiles as tall as the element's size allows.
    pub fn in_windows<Terms: Copy>(&self, kernel: WindowKernel<Terms>, terms: Terms) -> Result<()> {
        // A tile that is refilled takes just one step down.
        let refills = self.call.x.window > self.window_part() || self.call.y.window > WINDOW_BAND as usize;
        let rows = match self.call.element_bytes {
            1 if !refills => 2 * TILE_ROWS,
            8 => TILE_ROWS / 2,
            _ => TILE_ROWS,
        };
        self.in_turns(kernel, terms, [TILE_WIDTH, rows].map(|side| side as usize), TILE_ROWS as usize)
    }

    /// For a `WindowLoop` of a `CentredOperation`.
    pub fn in_centred_windows<Terms: Copy>(&self, kernel: WindowKernel<Terms>, terms: Terms) -> Result<()> {
        self.in_turns(kernel, terms, [TILE_WIDTH, TILE_ROWS].map(|side| side as usize), TILE_ROWS as usize / 2)
    }

    /// For a kernel whose warps take `turn` rows of a tile at a time. A small image's tiles have just one turn, or
    /// shorter turns.
    pub fn in_turns<Terms: Copy>(
        &self,
        kernel: WindowKernel<Terms>,
        terms: Terms,
        [width, rows]: [usize; 2],
        turn: usize,
    ) -> Result<()> {
        let low = LOW_TILE_ROWS as usize;
        let rows = match (self.keeps_busy(kernel, [width, rows])?, self.keeps_busy(kernel, [width, low])?) {
            (true, _) => rows,
            (false, true) => rows.min(turn),
            (false, false) => low,
        };
        self.start_aligned(kernel, terms, [width, rows], self.window_part(), TILE_THREADS)
    }

    /// For a kernel that has tiles of `TILE_WIDTH` scalars and just that many rows.
    pub fn in_tiles<Terms: Copy>(&self, kernel: WindowKernel<Terms>, terms: Terms, rows: usize) -> Result<()> {
        self.start_aligned(kernel, terms, [TILE_WIDTH as usize, rows], self.window_part(), TILE_THREADS)
    }

    /// For a kernel with tiles of scalars whose windows are not one for each source pixel. None of its terms lies
    /// beyond the column and the row `last`.
    pub fn in_scaled_tiles<Terms: Copy>(
        &self,
        kernel: WindowKernel<Terms>,
        terms: Terms,
        tile: [usize; 2],
        last: [i32; 2],
    ) -> Result<()> {
        let mut params = self.aligned_params();
        [params.x.last, params.y.last] = last;
        self.start(kernel, WithSettings { params, settings: terms }, TILE_THREADS, self.scalars(), tile)
    }

    /// Whether a `Strip` of that width and height takes the call.
    pub fn fits_strip(&self, width: usize, height: usize) -> bool {
        self.call.x.window <= width && self.call.y.window <= height && self.call.channels != 2
    }

    /// For a `Strip`.
    pub fn in_strips<Terms: Copy>(&self, kernel: WindowKernel<Terms>, terms: Terms) -> Result<()> {
        let chunk = (STRIP_BYTES as usize / self.output_bytes()).min(STRIP_SCALARS as usize);
        let idle_lanes = ((self.call.x.window - 1) * self.call.channels).div_ceil(chunk);
        let width = (WARP - idle_lanes) * chunk;
        let tallest = (TILE_THREADS as usize / WARP * STRIP_ROWS as usize) << usize::from(self.call.element_bytes == 1);
        let half = (tallest / 2).max(LOW_TILE_ROWS as usize);
        let rows = match (self.keeps_busy(kernel, [width, 2 * tallest])?, self.keeps_busy(kernel, [width, half])?) {
            (true, _) => tallest,
            (false, true) => half,
            (false, false) => LOW_TILE_ROWS as usize,
        };
        self.start_aligned(kernel, terms, [width, rows], idle_lanes, TILE_THREADS)
    }

    /// Whether a `TurningLoop` takes the call.
    pub fn fits_turned_tile(&self) -> bool {
        self.reach() <= TURNED_REACH as usize && self.call.y.window <= TURNED_TALLEST as usize
    }

    /// Whether its tiles also keep the GPU busy. A small image is done sooner by kernels that have low tiles.
    pub fn fills_turned_tiles<P>(&self, kernel: &Kernel<P>) -> Result<bool> {
        Ok(self.fits_turned_tile()
            && self.keeps_busy(kernel, [TURNED_WIDTH as usize - self.reach(), TURNED_ROWS as usize])?)
    }

    /// For a `TurningLoop` whose threads make runs of that length.
    pub fn in_turned_tiles<Terms: Copy>(&self, kernel: WindowKernel<Terms>, terms: Terms, run: usize) -> Result<()> {
        let (columns, rows, round) = (TURNED_WIDTH as usize, TURNED_ROWS as usize, run * self.call.channels);
        // Alignment may take three columns, and each channel's last run takes a whole task.
        let width = (columns - 3 - self.reach()).min(columns / round * round) / 4 * 4;
        self.start_aligned(kernel, terms, [width, rows], 0, (columns / 4 * rows / run) as u32)
    }

    /// For a `TwoPassLoop`, whose result for a column has `cell_bytes`.
    pub fn in_two_passes<Terms: Copy>(
        &self,
        kernel: WindowKernel<Terms>,
        terms: Terms,
        cell_bytes: usize,
    ) -> Result<()> {
        let call = &self.call;
        let rows = if cell_bytes <= 2 { 32 } else { 16 };
        let part = call.x.window.min(two_pass_part(cell_bytes, call.channels));
        let most_runs = (two_pass_cells(cell_bytes) / call.channels + 1 - part) / RUN;
        let round = TWO_PASS_THREADS as usize / rows / call.channels;
        let runs = if part < call.x.window {
            round.min(most_runs)
        } else {
            // Enough tiles to fill the GPU, unless they would be mostly halo.
            let wanted = self.launcher.multiprocessors(kernel)? * TWO_PASS_BLOCKS / call.size.height.div_ceil(rows);
            let all = (call.size.width + call.x.lead).div_ceil(RUN);
            let runs = all.div_ceil(wanted.max(1)).max(2 * part / RUN).next_multiple_of(round);
            runs.min(if most_runs > 2 * round { most_runs / round * round } else { most_runs })
        };
        let mut params = call.params();
        params.x.part = part as i32;
        self.start(
            kernel,
            WithSettings { params, settings: terms },
            TWO_PASS_THREADS,
            call.size.width,
            [runs * RUN, rows],
        )
    }

    /// For a kernel with tiles of its own. `across` is the output's width in the units of `tile`.
    pub fn in_grid<Terms: Copy>(
        &self,
        kernel: WindowKernel<Terms>,
        terms: Terms,
        threads: u32,
        across: usize,
        tile: [usize; 2],
    ) -> Result<()> {
        self.start(kernel, WithSettings { params: self.call.params(), settings: terms }, threads, across, tile)
    }

    /// For tiles of scalars, the first of which starts on one of the output's sectors.
    fn aligned_params(&self) -> WindowParams {
        let mut params = self.call.params();
        params.x.lead = (self.call.dst.data.addr() % SECTOR_BYTES / self.output_bytes()) as i32;
        params.y.lead = 0;
        params
    }

    fn start_aligned<Terms: Copy>(
        &self,
        kernel: WindowKernel<Terms>,
        terms: Terms,
        tile: [usize; 2],
        part: usize,
        threads: u32,
    ) -> Result<()> {
        let mut params = self.aligned_params();
        params.x.part = part as i32;
        self.start(kernel, WithSettings { params, settings: terms }, threads, self.scalars(), tile)
    }

    fn start<Terms>(
        &self,
        kernel: WindowKernel<Terms>,
        mut whole: WithSettings<WindowParams, Terms>,
        threads: u32,
        across: usize,
        tile: [usize; 2],
    ) -> Result<()> {
        let params = &mut whole.params;
        [params.x.tile, params.y.tile] = tile.map(|side| side as i32);
        let tiles_across = (across + params.x.lead as usize).div_ceil(tile[0]);
        let tiles = tiles_across * (self.call.size.height + params.y.lead as usize).div_ceil(tile[1]);
        params.tiles_across = Divisor::new(u32::try_from(tiles_across).map_err(|_| Error::TooLarge)?);
        // SAFETY: `new` has the images' guarantees, and a window kernel touches only what the parameters describe.
        unsafe { self.launcher.launch(kernel, tiles, threads, &whole) }
    }

    /// The most of a window's width that a tile of the window loop holds.
    fn window_part(&self) -> usize {
        (if self.call.element_bytes == 8 { TILE_HALO / 2 } else { TILE_HALO }) as usize / self.call.channels + 1
    }

    /// Scalars to the right of an output that its window reaches.
    fn reach(&self) -> usize {
        (self.call.x.window - 1) * self.call.channels
    }

    /// Across the output.
    fn scalars(&self) -> usize {
        self.call.size.width * self.call.channels
    }

    pub(super) fn output_bytes(&self) -> usize {
        self.call.dst.row_bytes / self.scalars()
    }

    fn keeps_busy<P>(&self, kernel: &Kernel<P>, [width, rows]: [usize; 2]) -> Result<bool> {
        self.launcher.is_busy_with(kernel, self.scalars().div_ceil(width) * self.call.size.height.div_ceil(rows))
    }
}
