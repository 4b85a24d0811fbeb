//! Chooses a window filter's kernel and lays out its tiles.

use oxpp_kernels::Kernel;
use oxpp_kernels::params::{self, *};

use super::{Axis, Call, RUN};
use crate::cuda::Launcher;
use crate::loops::separable::Weights;
use crate::{Error, Location, Plane, Result};

/// Up to this area, taking each pixel of a rectangle in turn is faster than two passes.
const SMALL_RECTANGLE: usize = 25;
/// Up to this side, float sums of 16-bit pixels give exact means, and faster than two passes.
const SMALL_MEAN: usize = 7;
/// From this area on, a mask that turns out to be full repays the launch that finds that out.
const LARGE_MASK: usize = 81;
/// Blocks of the two-pass loop that a multiprocessor holds.
const TWO_PASS_BLOCKS: usize = 4;

/// A filter's kernels, by how they are launched.
pub enum Plan {
    /// The window loop, with tiles as tall as the element's size allows.
    Window(&'static Kernel),
    /// The window loop, with tiles of `TILE_ROWS`.
    Centred(&'static Kernel),
    TwoPass(TwoPass),
    /// Tiles whose last columns have no outputs.
    Separable(&'static Kernel),
    Maximum {
        masked: &'static Kernel,
        rectangle: Option<&'static Kernel>,
    },
    /// Integer sums, in the narrow kernel if they fit. A small window is a separable filter of ones.
    Mean {
        small: &'static Kernel,
        narrow: TwoPass,
        wide: &'static Kernel,
    },
    Median(MedianKernels),
    /// For operators with sides of 3 and 5.
    Gradient([&'static Kernel; 2]),
    Pyramid(&'static Kernel),
}

#[derive(Clone, Copy)]
pub struct TwoPass {
    pub kernel: &'static Kernel,
    /// The size of a column's result.
    pub cell_bytes: usize,
}

pub struct MedianKernels {
    /// For sides of 3, 5 and 7.
    pub square: [&'static Kernel; 3],
    /// For up to 16 and 32 pixels.
    pub small: [&'static Kernel; 2],
    pub histogram: Option<&'static Kernel>,
    pub ranked: &'static Kernel,
    pub bisected: &'static Kernel,
}

/// Column results across a tile of the two-pass loop, less those that alignment may take.
fn two_pass_cells(cell_bytes: usize) -> usize {
    (if cell_bytes <= 2 { TWO_PASS_NARROW_BYTES } else { TWO_PASS_WIDE_BYTES }) as usize / cell_bytes - 4
}

/// The most of a window's width that the two-pass loop sums at a time. Float sums depend on it.
pub(super) fn two_pass_part(cell_bytes: usize, channels: usize) -> usize {
    two_pass_cells(cell_bytes) * 2 / 3 / channels
}

/// The most of a window's width that a tile of the window loop holds.
fn window_part(call: &Call) -> usize {
    (if call.element_bytes == 8 { TILE_HALO / 2 } else { TILE_HALO }) as usize / call.channels + 1
}

struct Launch<'a> {
    launcher: &'a Launcher,
    call: &'a Call,
    params: WindowParams,
}

impl Plan {
    /// # Safety
    /// As for [`super::Filter::run`], with the planes in the GPU's memory.
    pub unsafe fn launch(&self, launcher: &Launcher, call: &Call) -> Result<()> {
        // SAFETY: the caller vouches for the taps.
        let mut launch = Launch { launcher, call, params: unsafe { describe(call) } };
        // A tile that is refilled takes just one step down.
        let refills = call.x.window > window_part(call) || call.y.window > WINDOW_BAND as usize;
        let tall = match call.element_bytes {
            1 if !refills => 2 * TILE_ROWS,
            8 => TILE_ROWS / 2,
            _ => TILE_ROWS,
        } as usize;
        match self {
            Self::Window(kernel) => launch.in_turns(kernel, [TILE_WIDTH as usize, tall], TILE_ROWS as usize),
            Self::Centred(kernel) => {
                launch.in_turns(kernel, [TILE_WIDTH as usize, TILE_ROWS as usize], TILE_ROWS as usize / 2)
            }
            Self::TwoPass(two_pass) => launch.in_two_passes(*two_pass),
            Self::Separable(kernel) => launch.separable(kernel),
            Self::Maximum { masked, rectangle } => {
                let rectangle = rectangle.map(|kernel| TwoPass { kernel, cell_bytes: call.element_bytes });
                match (rectangle, call.taps[0]) {
                    (Some(rectangle), None) if call.area() > SMALL_RECTANGLE => launch.in_two_passes(rectangle),
                    (Some(rectangle), Some(_)) if call.area() >= LARGE_MASK => {
                        let mut sparse =
                            Launch { params: WindowParams { gate: GATE_SPARSE_MASK, ..launch.params }, ..launch };
                        launch.params.gate = GATE_FULL_MASK;
                        launch.in_two_passes(rectangle).and_then(|()| sparse.in_tiles(masked, tall))
                    }
                    _ => launch.in_turns(masked, [TILE_WIDTH as usize, tall], TILE_ROWS as usize),
                }
            }
            Self::Mean { small, .. } if call.x.window.max(call.y.window) <= SMALL_MEAN && call.settings.bias == 0 => {
                launch.params.taps.iter_mut().for_each(|taps| taps.values.fill(1_f32.to_bits()));
                launch.params.settings.mode = SHORT_MEAN;
                launch.separable(small)
            }
            Self::Mean { narrow, wide, .. } => {
                let limit = if call.element_bytes == 1 { 1 << 23 } else { 1 << 31 };
                let largest = (1_usize << (8 * call.element_bytes)) - 1;
                let fits = call.y.window * largest < 1 << (8 * narrow.cell_bytes)
                    && call.area() * largest + (call.settings.bias.unsigned_abs() as usize) < limit;
                launch.in_two_passes(if fits {
                    *narrow
                } else {
                    TwoPass { kernel: wide, cell_bytes: size_of::<f64>() }
                })
            }
            Self::Median(kernels) => launch.median(kernels),
            Self::Gradient(kernels) => {
                let side = super::gradient::side(call);
                let tile = [GRADIENT_WIDTH, GRADIENT_ROWS].map(|gradients| gradients as usize + side - call.x.window);
                launch.start(kernels[side / 5], TILE_THREADS, call.size.width, tile)
            }
            Self::Pyramid(kernel) => launch.start(kernel, TILE_THREADS, call.size.width, [PYRAMID_SIDE as usize; 2]),
        }
    }
}

impl Launch<'_> {
    /// `across` is the output's width in the units of `tile`.
    fn start(&mut self, kernel: &Kernel, threads: u32, across: usize, tile: [usize; 2]) -> Result<()> {
        let params = &mut self.params;
        [params.x.tile, params.y.tile] = tile.map(|side| side as i32);
        let tiles_across = (across + params.x.lead as usize).div_ceil(tile[0]);
        let tiles = tiles_across * (self.call.size.height + params.y.lead as usize).div_ceil(tile[1]);
        params.tiles_across = Divisor::new(u32::try_from(tiles_across).map_err(|_| Error::TooLarge)?);
        // SAFETY: every plan's kernels take `WindowParams`, and `Plan::launch`'s caller vouches for the rest.
        unsafe { self.launcher.launch(kernel, tiles, threads, params) }
    }

    fn in_tiles(&mut self, kernel: &Kernel, rows: usize) -> Result<()> {
        self.in_tiles_of(kernel, [TILE_WIDTH as usize, rows])
    }

    /// Tiles of scalars, the first of which starts on one of the output's 32-byte sectors.
    fn in_tiles_of(&mut self, kernel: &Kernel, tile: [usize; 2]) -> Result<()> {
        let call = self.call;
        let scalars = call.size.width * call.channels;
        self.params.x.part = window_part(call) as i32;
        self.params.x.lead = (call.dst.data.addr() % 32 / (call.dst.row_bytes / scalars)) as i32;
        self.start(kernel, TILE_THREADS, scalars, tile)
    }

    /// For a kernel whose warps take `turn` rows of a tile at a time. A small image's tiles have just one turn.
    fn in_turns(&mut self, kernel: &Kernel, [width, rows]: [usize; 2], turn: usize) -> Result<()> {
        let tiles = (self.call.size.width * self.call.channels).div_ceil(width) * self.call.size.height.div_ceil(rows);
        self.in_tiles_of(
            kernel,
            [width, if self.launcher.is_busy_with(kernel, tiles)? { rows } else { rows.min(turn) }],
        )
    }

    fn separable(&mut self, kernel: &Kernel) -> Result<()> {
        let width = TILE_WIDTH as usize - (self.call.x.window - 1) * self.call.channels;
        self.in_turns(kernel, [width / 4 * 4, 2 * TILE_ROWS as usize], TILE_ROWS as usize)
    }

    fn in_two_passes(&mut self, TwoPass { kernel, cell_bytes }: TwoPass) -> Result<()> {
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

    fn median(&mut self, kernels: &MedianKernels) -> Result<()> {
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
    let plane = |plane: Plane, width: usize| params::Plane {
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
        taps: call.taps.map(|weights| weights.map(taps).unwrap_or_default()),
        vectors: call.vectors.map(|vector| vector.map(|vector| plane(vector, 0)).unwrap_or_default()),
    }
}
