//! Otsu's threshold, from a histogram. Twin of `otsu.cuh`.

use oxpp_base::cuda::Launcher;
use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Location, PixelType, Result, Stream, View, cpu, require, shared_constants,
    shared_types,
};
use oxpp_loops::reduce::{ResultRow, host_row};

use crate::catalog;
use crate::selection::Results;

/// With no more, the sum of each bin's number times its count fits 64 bits.
const MOST_BINS: usize = 1 << 16;

shared_constants! {
    /// Threads in the one block.
    OTSU_THREADS = 256;
}

shared_types! {
    /// A search for Otsu's threshold.
    struct OtsuParams {
        /// A row of `i32`s.
        counts: *mut u8,
        /// One `i32`.
        level: *mut u8,
        /// Bins.
        bins: u32,
    }
}

/// Writes to `level` the last bin of the lower class, in the split of a histogram that has the greatest variance between
/// its two classes. Of equal splits it is the lowest, and it is 0 if there is none. A negative count is taken as 0.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) unless `counts` is one row of 1 to 65536 bins.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (counts, mut level) = (View::from_row(&[4, 5, 0, 0, 7, 2])?, [0]);
/// statistics::otsu_level(counts, ViewMut::from_row(&mut level)?, Stream::DEFAULT)?;
/// assert_eq!(level, [1]);
/// # Ok::<(), Error>(())
/// ```
pub fn otsu_level(counts: View<'_, i32, C1>, level: Results<'_, i32>, stream: Stream) -> Result<()> {
    otsu_level_any(counts.into(), level.into(), stream)
}

/// [`otsu_level`] for types that are known at run time.
pub fn otsu_level_any(counts: AnyView<'_>, level: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let size = counts.of_type(PixelType::of::<i32, C1>())?.size();
    require(size.height == 1 && (1..=MOST_BINS).contains(&size.width), "the counts", "one row of 1 to 65536")?;
    let mut level = ResultRow::new(Some(level), ElementType::I32, 1, counts.location())?;
    if counts.location() == Location::Host {
        return cpu::run(stream, || level.set(0, best_split(host_row(&counts, 0))));
    }
    let params = OtsuParams { counts: counts.plane().data, level: level.address(), bins: size.width as u32 };
    // SAFETY: it reads those counts and writes the one level, which are both for the GPU.
    unsafe { Launcher::new(stream, params.counts)?.launch(catalog::OtsuLevel::KERNEL, 1, OTSU_THREADS, &params) }
}

fn best_split(counts: &[i32]) -> i32 {
    let classes = counts.iter().zip(0..).scan((0, 0), |(pixels, sum): &mut (i64, i64), (&count, bin)| {
        let count = i64::from(count.max(0));
        (*pixels, *sum) = (*pixels + count, *sum + count * bin);
        Some((*pixels, *sum))
    });
    let (all_pixels, all_sum) = classes.clone().last().unwrap_or_default();
    let mut best = (0.0, 0);
    for ((pixels, sum), bin) in classes.zip(0..).filter(|&((pixels, _), _)| 0 < pixels && pixels < all_pixels) {
        let (below, above) = (pixels as f64, (all_pixels - pixels) as f64);
        let gap = (all_sum - sum) as f64 * below - sum as f64 * above;
        let variance = gap * gap / (below * above);
        if variance > best.0 {
            best = (variance, bin);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(otsu_rust_only);

    fn otsu_rust_only(memory: Memory) {
        let level = |counts: &[i32]| {
            let counts = Sample::new(counts.to_vec(), Size::new(counts.len(), 1), memory);
            results(1, memory, |level| otsu_level(counts.view(), level, STREAM).unwrap())[0]
        };
        let spread = |counts: &[i32]| {
            let weighted = |of: &dyn Fn(f64) -> f64| {
                counts.iter().zip(0..).map(|(&n, x)| f64::from(n) * of(x.into())).sum::<f64>()
            };
            let mean = weighted(&|x| x) / weighted(&|_| 1.0).max(1.0);
            weighted(&|x| (x - mean).powi(2))
        };
        for bins in [2, 7, 256, 1001] {
            let counts: Vec<_> =
                noise::<u16>(bins as u64, bins).into_iter().map(|count| i32::from(count) + 1).collect();
            let within = |&bin: &usize| spread(&counts[..=bin]) + spread(&counts[bin + 1..]);
            let want = (0..bins - 1).min_by(|a, b| within(a).total_cmp(&within(b))).unwrap();
            assert_eq!(level(&counts), want as i32);
        }
        assert_eq!([level(&[9]), level(&[0, 0, 5, -3]), level(&[0, 3, 0, 0, 3])], [0, 0, 1]);
        assert_eq!(level(&vec![i32::MAX; 1 << 16]), 32767);
    }
}
