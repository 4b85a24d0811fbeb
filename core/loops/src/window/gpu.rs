//! Lays out a window filter's tiles, and launches them.


use super::{Axis, Call, MedianKernels, RUN, TwoPass};
use oxpp_base::cuda::{Launcher, SECTOR_BYTES, WARP};
use crate::loops::separable::Weights;
use crate::reduce::walk::describe as describe_plane;
use oxpp_base::{Error, Location, Plane, Result};

/// Blocks of the two-pass loop that a multiprocessor holds.
const TWO_PASS_BLOCKS: usize = 4;

/// Column results across a tile of the two-pass loop, less those that alignment may take.
fn two_pass_cells(cell_bytes: usize) -> usize {
    (if cell_bytes <= 2 { TWO_PASS_NARROW_BYTES } else { TWO_PASS_WIDE_BYTES }) as usize / cell_bytes - 4
}

/// The most of a window's width that the two-pass loop sums at a time. Float sums depend on it.
pub(super) fn two_pass_part(cell_bytes: usize, channels: usize) -> usize {
    two_pass_cells(cell_bytes) * 2 / 3 / channels
}

/// The most of a window's width that a tile of the window loop holds.
pub(super) fn window_part(call: &Call) -> usize {
    (if call.element_bytes == 8 { TILE_HALO / 2 } else { TILE_HALO }) as usize / call.channels + 1
}

pub(super) struct Launch<'a> {
    pub launcher: &'a Launcher,
    pub call: &'a Call,
    pub params: WindowParams,
}

impl<'a> Launch<'a> {
    /// # Safety
    /// As for [`super::Filter::run`], with the planes in the GPU's memory, and only kernels of the call's own plan.
    pub unsafe fn new(launcher: &'a Launcher, call: &'a Call) -> Self {
        // SAFETY: the caller vouches for the taps.
        Self { launcher, call, params: unsafe { describe(call) } }
    }

    /// `across` is the output's width in the units of `tile`.
    pub fn start(&mut self, kernel: &Kernel, threads: u32, across: usize, tile: [usize; 2]) -> Result<()> {
        let params = &mut self.params;
        [params.x.tile, params.y.tile] = tile.map(|side| side as i32);
        let tiles_across = (across + params.x.lead as usize).div_ceil(tile[0]);
        let tiles = tiles_across * (self.call.size.height + params.y.lead as usize).div_ceil(tile[1]);
        params.tiles_across = Divisor::new(u32::try_from(tiles_across).map_err(|_| Error::TooLarge)?);
        // SAFETY: every plan's kernels take `WindowParams`, and `new`'s caller vouches for the rest.
        unsafe { self.launcher.launch(kernel, tiles, threads, params) }
    }

    fn in_tiles(&mut self, kernel: &Kernel, rows: usize) -> Result<()> {
        self.in_tiles_of(kernel, [TILE_WIDTH as usize, rows])
    }

    fn in_tiles_of(&mut self, kernel: &Kernel, tile: [usize; 2]) -> Result<()> {
        self.params.x.part = window_part(self.call) as i32;
        self.start_aligned(kernel, tile)
    }

    /// Tiles of scalars, the first of which starts on one of the output's sectors.
    fn start_aligned(&mut self, kernel: &Kernel, tile: [usize; 2]) -> Result<()> {
        self.params.x.lead = (self.call.dst.data.addr() % SECTOR_BYTES / self.output_bytes()) as i32;
        self.params.y.lead = 0;
        self.start(kernel, TILE_THREADS, self.scalars(), tile)
    }

    /// Across the output.
    fn scalars(&self) -> usize {
        self.call.size.width * self.call.channels
    }

    fn output_bytes(&self) -> usize {
        self.call.dst.row_bytes / self.scalars()
    }

    fn keeps_busy(&self, kernel: &Kernel, [width, rows]: [usize; 2]) -> Result<bool> {
        self.launcher.is_busy_with(kernel, self.scalars().div_ceil(width) * self.call.size.height.div_ceil(rows))
    }

    /// Whether every tile of pixels runs from the start, for a kernel of which four blocks fill a multiprocessor.
    pub fn fits_at_once(&self, kernel: &Kernel, [width, rows]: [usize; 2]) -> Result<bool> {
        let tiles = self.call.size.width.div_ceil(width) * self.call.size.height.div_ceil(rows);
        Ok(tiles <= 4 * self.launcher.multiprocessors(kernel)?)
    }

    /// For a kernel whose warps take `turn` rows of a tile at a time. A small image's tiles have just one turn, or
    /// shorter turns.
    pub fn in_turns(&mut self, kernel: &Kernel, [width, rows]: [usize; 2], turn: usize) -> Result<()> {
        let low = LOW_TILE_ROWS as usize;
        let rows = match (self.keeps_busy(kernel, [width, rows])?, self.keeps_busy(kernel, [width, low])?) {
            (true, _) => rows,
            (false, true) => rows.min(turn),
            (false, false) => low,
        };
        self.in_tiles_of(kernel, [width, rows])
    }

    pub fn in_strips(&mut self, kernel: &Kernel) -> Result<()> {
        let chunk = (STRIP_BYTES as usize / self.output_bytes()).min(STRIP_SCALARS as usize);
        let idle_lanes = ((self.call.x.window - 1) * self.call.channels).div_ceil(chunk);
        let width = (WARP - idle_lanes) * chunk;
        let tallest = (TILE_THREADS as usize / WARP * STRIP_ROWS as usize) << usize::from(self.call.element_bytes == 1);
        let rows = if self.keeps_busy(kernel, [width, tallest / 2])? { tallest } else { LOW_TILE_ROWS as usize };
        self.params.x.part = idle_lanes as i32;
        self.start_aligned(kernel, [width, rows])
    }

    pub fn separable(&mut self, kernel: &Kernel) -> Result<()> {
        let width = TILE_WIDTH as usize - (self.call.x.window - 1) * self.call.channels;
        self.in_turns(kernel, [width / 4 * 4, 2 * TILE_ROWS as usize], TILE_ROWS as usize)
    }

    pub fn in_two_passes(&mut self, TwoPass { kernel, cell_bytes }: TwoPass) -> Result<()> {
        let call = self.call;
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
        self.params.x.part = part as i32;
        self.start(kernel, TWO_PASS_THREADS, call.size.width, [runs * RUN, rows])
    }

    pub fn median(&mut self, kernels: &MedianKernels) -> Result<()> {
        let call = self.call;
        let (width, height, area) = (call.x.window, call.y.window, call.area());
        let fits_across = (width - 1) * call.channels <= TILE_HALO as usize;
        let (side, tallest) = (RANKED_MEDIAN_SIDE as usize, HISTOGRAM_MEDIAN_ROWS as usize);
        match kernels.histogram {
            _ if width == height && matches!(width, 3 | 5 | 7) => {
                self.in_tiles(kernels.square[width / 2 - 1], TILE_ROWS as usize)
            }
            _ if area <= 32 && fits_across && height <= WINDOW_BAND as usize => {
                self.in_tiles(kernels.small[usize::from(area > 16)], TILE_ROWS as usize)
            }
            Some(kernel) if area <= 255 && fits_across && height < tallest => {
                self.in_tiles(kernel, tallest + 1 - height)
            }
            _ if width.max(height) <= side => {
                let across = call.size.width.next_multiple_of(side + 1 - width) * call.channels;
                self.start(kernels.ranked, TILE_THREADS, across, [side + 1 - width, side + 1 - height])
            }
            _ => self.in_tiles(kernels.bisected, 1),
        }
    }
}

unsafe fn describe(call: &Call) -> WindowParams {
    let plane = |plane: Plane, width: usize| DevicePlane {
        data: plane.data,
        step: plane.step as i32,
        scalars: (width * call.channels) as u32,
    };
    let axis = |axis: &Axis, outputs: usize| WindowAxis {
        start: axis.start as i32,
        last: axis.last(outputs) as i32,
        size: axis.size as i32,
        outputs: outputs as i32,
        window: axis.window as i32,
        centre: axis.centre as i32,
        lead: axis.lead as i32,
        ..Default::default()
    };
    let taps = |weights: Weights| {
        let mut taps = WindowTaps { reversed: weights.reversed.into(), ..Default::default() };
        match weights.table.location {
            Location::Device => taps.table = weights.table.data,
            // SAFETY: the caller vouches for the taps, and only those that travel get here.
            Location::Host => taps.values[..weights.count]
                .copy_from_slice(unsafe { std::slice::from_raw_parts(weights.table.data.cast(), weights.count) }),
        }
        taps
    };
    let ones = WindowTaps { values: [1_f32.to_bits(); _], ..Default::default() };
    WindowParams {
        src: plane(call.src, call.x.size),
        dst: plane(call.dst, call.size.width),
        x: axis(&call.x, call.size.width),
        y: axis(&call.y, call.size.height),
        channels: Divisor::new(call.channels as u32),
        keep_alpha: call.keep_alpha.into(),
        border: call.border as u32,
        gate: GATE_OPEN,
        border_bits: call.border_bits,
        tiles_across: Divisor::default(),
        settings: call.settings,
        taps: call.taps.map(|weights| weights.map_or(ones, taps)),
        vectors: call
            .vectors
            .map(|vector| vector.map(|vector| describe_plane(&vector, size_of::<u32>())).unwrap_or_default()),
    }
}
