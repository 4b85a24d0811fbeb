//! Integral images, in bands of rows. Twin of `integral.cuh`.
//!
//! Sums are exact, and each output is rounded once, so every back end and thread count gives the same bits.

mod cpu;

pub use cpu::integrate_on_cpu;

use super::walk::describe;
use oxpp_base::cuda::{Launcher, WARP};
use oxpp_base::{Error, Location, Plane, Result, Size, Stream};

/// The loop for one output type.
pub struct Integrator {
    /// They sum each band's columns, scan those sums, and write the bands.
    pub kernels: [&'static Kernel; 3],
    pub output_bytes: usize,
    pub cpu: fn(&Integral),
}

/// The planes come from views, `dst` from a mutable one, that outlive the call.
pub struct Integral {
    pub src: Plane,
    pub dst: Plane,
    pub start: f64,
    pub squared: bool,
}

impl Integrator {
    pub fn validate(&self, Integral { src, dst, .. }: &Integral) -> Result<Location> {
        let (size, grown) = (src.size(1), dst.size(self.output_bytes));
        if grown != Size::new(size.width + 1, size.height + 1) {
            return Err(Error::SizeMismatch(size, grown));
        }
        oxpp_base::common_location(dst.location, [src.location])
    }

    /// The images must share no bytes.
    pub fn run(&self, call: &Integral, stream: Stream) -> Result<()> {
        match self.validate(call)? {
            _ if call.src.is_empty() => Ok(()),
            Location::Host => oxpp_base::cpu::run(stream, || (self.cpu)(call)),
            Location::Device => self.run_on_gpu(call, stream),
        }
    }

    fn run_on_gpu(&self, call: &Integral, stream: Stream) -> Result<()> {
        let (launcher, size) = (Launcher::new(stream, call.dst.data)?, call.src.size(1));
        let threads = (size.width + 1).div_ceil(INTEGRAL_RUN as usize).next_multiple_of(WARP) as u32;
        let threads = threads.min(INTEGRAL_THREADS);
        let resident = launcher.multiprocessors(self.kernels[0])? * (INTEGRAL_THREADS / threads) as usize;
        let band_rows = size.height.div_ceil(resident).clamp(INTEGRAL_SHORTEST as usize, INTEGRAL_TALLEST as usize);
        let bands = size.height.div_ceil(band_rows);
        let summed = band_rows > INTEGRAL_SHORTEST as usize || bands > INTEGRAL_SCANNED as usize;
        let params = IntegralParams {
            src: describe(&call.src, 1),
            dst: describe(&call.dst, self.output_bytes),
            start: call.start,
            height: size.height as u32,
            band_rows: band_rows as u32,
            bands: bands as u32,
            squared: call.squared.into(),
            summed: summed.into(),
        };
        // SAFETY: all three take `IntegralParams`, and stay within the planes.
        unsafe {
            if summed {
                launcher.launch(self.kernels[0], bands - 1, threads, &params)?;
            }
            if bands > 1 {
                launcher.launch(self.kernels[1], size.width.div_ceil(WARP), INTEGRAL_THREADS, &params)?;
            }
            launcher.launch(self.kernels[2], bands, threads, &params)
        }
    }
}
