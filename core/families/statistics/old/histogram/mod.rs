//! The histogram loop. Twin of `histogram.cuh`.

mod bins;
mod cpu;

pub use bins::{Bins, EvenLevels, Levels};
pub use cpu::count as count_on_cpu;

use super::walk::Walk;
use oxpp_base::cuda::{Launcher, WARP};
use oxpp_base::{Error, Location, Result, Stream};

/// The loop for one element type.
pub struct Histogram {
    pub kernel: &'static Kernel,
    pub cpu: fn(&Walk, &[Bins]),
}

impl Histogram {
    /// `channels` has the bins of each leading channel.
    pub fn run(&self, walk: &Walk, channels: &[Bins], stream: Stream) -> Result<()> {
        match walk.validate(channels.iter().flat_map(Bins::locations))? {
            _ if walk.size().is_empty() => Err(Error::Empty),
            Location::Host => oxpp_base::cpu::run(stream, || (self.cpu)(walk, channels)),
            Location::Device => self.run_on_gpu(walk, channels, stream),
        }
    }

    fn run_on_gpu(&self, walk: &Walk, channels: &[Bins], stream: Stream) -> Result<()> {
        let launcher = Launcher::new(stream, walk.sources[0].data)?;
        let blocks = walk.useful_blocks().min(launcher.multiprocessors(self.kernel)?);
        let mut params = HistogramParams { walk: walk.params(blocks), ..HistogramParams::default() };
        for (index, described) in params.channels.iter_mut().enumerate() {
            *described = channels.get(index).map(Bins::describe).unwrap_or_default();
            described.first_counter = params.counters;
            params.counters += if walk.element_bytes == 1 && index < walk.channels { 256 } else { described.bins };
        }
        params.copies_log2 = ((HISTOGRAM_COUNTERS / params.counters) as usize).clamp(1, WARP).ilog2();
        let most_bins = channels.iter().map(Bins::count).max().unwrap_or(0);
        let clear = <catalog::ClearHistogram as Instance<HistogramParams>>::KERNEL;
        // SAFETY: both take `HistogramParams`, and stay within the image, the levels and the counts.
        unsafe {
            let clearing = most_bins.div_ceil(HISTOGRAM_CLEAR_THREADS as usize);
            launcher.launch(clear, clearing, HISTOGRAM_CLEAR_THREADS, &params)?;
            launcher.launch(self.kernel, blocks, WALK_THREADS, &params)
        }
    }
}
