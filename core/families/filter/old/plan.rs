//! Chooses a window filter's kernel.


use super::Call;
use super::gpu::{Launch, window_part};
use oxpp_base::cuda::Launcher;
use oxpp_base::{Result, Size};

/// Up to this area, taking each pixel of a rectangle in turn is faster than two passes.
const SMALL_RECTANGLE: usize = 25;
/// Up to this side, float sums of 16-bit pixels give exact means, and faster than two passes.
const SMALL_MEAN: usize = 7;
/// From this area on, a mask that turns out to be full repays the launch that finds that out.
const LARGE_MASK: usize = 81;

/// A filter's kernels, by how they are launched.
pub enum Plan {
    /// The strip loop, if one of these takes the window, and otherwise the other plan.
    Small(&'static [Strip], &'static Plan),
    Strip(&'static Kernel),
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
    Gradient {
        kernels: [&'static Kernel; 2],
        /// Those with `CROWDED_TILE_THREADS`.
        crowded: Option<[&'static Kernel; 2]>,
    },
    /// For up to `PYRAMID_FEW_TAPS`, and for more.
    Pyramid([&'static Kernel; 2]),
}

pub struct Strip {
    pub kernel: &'static Kernel,
    /// The largest that it takes.
    pub window: Size,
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

impl Plan {
    /// # Safety
    /// As for [`super::Filter::run`], with the planes in the GPU's memory.
    pub unsafe fn launch(&self, launcher: &Launcher, call: &Call) -> Result<()> {
        // SAFETY: the caller's promise.
        self.start(unsafe { Launch::new(launcher, call) })
    }

    fn start(&self, mut launch: Launch<'_>) -> Result<()> {
        let call = launch.call;
        // A tile that is refilled takes just one step down.
        let refills = call.x.window > window_part(call) || call.y.window > WINDOW_BAND as usize;
        let tall = match call.element_bytes {
            1 if !refills => 2 * TILE_ROWS,
            8 => TILE_ROWS / 2,
            _ => TILE_ROWS,
        } as usize;
        match self {
            Self::Small(strips, larger) => {
                let takes =
                    |strip: &&Strip| call.x.window <= strip.window.width && call.y.window <= strip.window.height;
                match strips.iter().find(takes) {
                    Some(strip) if call.channels != 2 => launch.in_strips(strip.kernel),
                    _ => larger.start(launch),
                }
            }
            Self::Strip(kernel) => launch.in_strips(kernel),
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
                        launch.in_two_passes(rectangle)?;
                        sparse.in_turns(masked, [TILE_WIDTH as usize, tall], TILE_ROWS as usize)
                    }
                    _ => launch.in_turns(masked, [TILE_WIDTH as usize, tall], TILE_ROWS as usize),
                }
            }
            Self::Mean { small, .. } if call.x.window.max(call.y.window) <= SMALL_MEAN && call.settings.bias == 0 => {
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
            Self::Gradient { kernels, crowded } => {
                let side = super::gradient::side(call);
                let tile = [GRADIENT_WIDTH, GRADIENT_ROWS].map(|gradients| gradients as usize + side - call.x.window);
                let (kernels, threads) = match crowded {
                    Some(crowded) if launch.fits_at_once(crowded[side / 5], tile)? => (crowded, CROWDED_TILE_THREADS),
                    _ => (kernels, TILE_THREADS),
                };
                launch.start(kernels[side / 5], threads, call.size.width, tile)
            }
            Self::Pyramid(kernels) => {
                let kernel = kernels[usize::from(call.x.window > PYRAMID_FEW_TAPS as usize)];
                launch.start(kernel, TILE_THREADS, call.size.width, [PYRAMID_SIDE as usize; 2])
            }
        }
    }
}
