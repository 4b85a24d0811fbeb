//! The MSE and the PSNR of each pair of a batch. Twin of `squared_error_batch.cuh`.

use oxpp_base::cuda::{Divisor, Kernel, Launcher};
use oxpp_base::{
    AnyViewMut, Layout, Location, Result, Scratch, Stream, Temporaries, View, shared_constants, shared_types,
};
use oxpp_loops::reduce::{CHANNELS, MERGE_THREADS, ReduceCall};

use crate::catalog::{ReportSquaredErrors, SumSquaredErrors};
use crate::pairs::{DevicePairs, Pairs};
use crate::selection::Results;
use crate::squared_error::{squared_error_of, sums_of_squares};

shared_constants! {
    /// Threads in a block. As a multiple of three, it keeps each thread on the same channels.
    ERROR_BATCH_THREADS = 192;
    /// A pair has a block for at most each so many of its pixels.
    ERROR_BATCH_PIXELS = 8192;
    /// The scratch memory of one block's sums.
    ERROR_BATCH_BYTES = 32;
}

shared_types! {
    /// What both kernels of a batch take.
    struct ErrorBatchParams {
        /// The pairs.
        pairs: DevicePairs,
        /// An `f32` for each result of each pair.
        output: *mut u8,
        /// Blocks for each pair. A small one uses fewer.
        blocks: Divisor,
        /// Whether the mean is given in decibels below the square of 255.
        in_decibels: bool,
    }
}

/// By the number of channels.
const SUMMERS: [&Kernel<ErrorBatchParams>; CHANNELS] = [
    SumSquaredErrors::<1>::KERNEL,
    SumSquaredErrors::<2>::KERNEL,
    SumSquaredErrors::<3>::KERNEL,
    SumSquaredErrors::<4>::KERNEL,
];
/// Blocks of the whole batch for each multiprocessor. They come in a few waves, which evens out their times.
const BLOCKS_EACH: usize = 32;
/// The sums of these fit a reduction's scratch memory.
const MOST_BLOCKS: usize = 1024;

/// [`mse`](crate::mse) of each of `count` pairs, which lie one below the other in `a` and `b`. Each pair's results
/// follow those of the one before. The GPU takes two launches, and [`scratch_bytes`](crate::scratch_bytes) of one
/// image's size for each pair.
///
/// # Errors
/// [Those of all reductions](crate#errors), and [`Setting`](oxpp_base::Error::Setting) unless `count` divides the
/// height.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (size, mut errors) = (Size::new(2, 2), [0.0; 2]);
/// let (a, b) = (View::<u8, C1>::from_slice(&[1, 9, 7, 7], size)?, View::from_slice(&[4, 5, 7, 9], size)?);
/// statistics::mse_batch(a, b, 2, ViewMut::from_row(&mut errors)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(errors, [12.5, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn mse_batch<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    count: usize,
    errors: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    mse_batch_any(Pairs::stacked(a.into(), b.into(), count)?, errors.into(), scratch, stream)
}

/// [`mse_batch`] for any [`Pairs`].
pub fn mse_batch_any(pairs: Pairs<'_>, errors: AnyViewMut<'_>, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    run(pairs, errors, false, scratch, stream)
}

/// [`psnr`](crate::psnr) of each of `count` pairs, as in [`mse_batch`].
///
/// # Errors
/// Those of [`mse_batch`].
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (size, mut ratios) = (Size::new(1, 2), [0.0; 2]);
/// let (a, b) = (View::<u8, C1>::from_slice(&[0, 7], size)?, View::from_slice(&[255, 7], size)?);
/// statistics::psnr_batch(a, b, 2, ViewMut::from_row(&mut ratios)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(ratios, [0.0, f32::INFINITY]);
/// # Ok::<(), Error>(())
/// ```
pub fn psnr_batch<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    count: usize,
    ratios: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    psnr_batch_any(Pairs::stacked(a.into(), b.into(), count)?, ratios.into(), scratch, stream)
}

/// [`psnr_batch`] for any [`Pairs`].
pub fn psnr_batch_any(pairs: Pairs<'_>, ratios: AnyViewMut<'_>, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    run(pairs, ratios, true, scratch, stream)
}

fn run(
    pairs: Pairs<'_>,
    results: AnyViewMut<'_>,
    in_decibels: bool,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (mut results, channels) = (pairs.results(results, &scratch)?, pairs.layout().channels());
    if pairs.is_empty() {
        return Ok(());
    }
    if pairs.location() == Location::Host {
        return pairs.score_on_cpu(&mut results, 2 * channels, stream, &|_, pair| {
            let call = ReduceCall::new([pair.walk.source(0), pair.walk.source(1)], None, None)?;
            let mut errors = [0.0; CHANNELS];
            for (error, sum) in errors.iter_mut().zip(sums_of_squares(&call)) {
                *error = squared_error_of(sum / pair.walk.pixels() as f64, in_decibels);
            }
            Ok(errors)
        });
    }
    let (launcher, kernel, count) = (Launcher::new(stream, results.address())?, SUMMERS[channels - 1], pairs.count());
    let useful = (pairs.size().width * pairs.size().height).div_ceil(ERROR_BATCH_PIXELS as usize);
    let blocks = (BLOCKS_EACH * launcher.multiprocessors(kernel)? / count).clamp(1, useful.min(MOST_BLOCKS));
    let (bytes, mut temporaries) = (blocks * ERROR_BATCH_BYTES as usize, Temporaries::new(stream));
    let params = ErrorBatchParams {
        pairs: pairs.for_kernels(pairs.take_scratch(bytes, scratch, &mut temporaries)?, bytes),
        output: results.address(),
        blocks: Divisor::new(blocks as u32),
        in_decibels,
    };
    // SAFETY: the first reads the pairs, and writes only to scratch memory that it has found large enough. Each block
    // of the second reads one pair's sums, and writes its results.
    unsafe {
        launcher.launch(kernel, blocks * count, ERROR_BATCH_THREADS, &params)?;
        launcher.launch(ReportSquaredErrors::KERNEL, count, MERGE_THREADS, &params)
    }
}
