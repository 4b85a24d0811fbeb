//! Ranks the peaks of a grid of votes, and lists what each peak yields in that order. Twin of `hough/ranking.cuh`.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use oxpp_base::cuda::{Divisor, Kernel, Launcher};
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyViewMut, C1, Location, PixelType, Result, common_location, cpu, shared_constants, shared_types};
use oxpp_loops::reduce::collect_shared;

use super::params::{HOUGH_SMALL_THREADS, HOUGH_THREADS};
use crate::bands::ones;
use crate::catalog;
use crate::runs::{bytes_of_parts, split_into_parts};

/// Cells that the CPU compares at once.
const LANES: usize = 16;

shared_constants! {
    /// Keys that a block sorts in shared memory.
    SORTED_RUN = 2048;
}

shared_types! {
    /// A grid of votes, and the list that comes of it.
    struct Ranking {
        /// The cells, in rows with no gaps.
        votes: *mut u8,
        /// On the GPU, each peak's key: its inverted votes, and then its cell.
        keys: *mut u8,
        /// Those in rising order.
        sorted: *mut u8,
        /// For each of those, how many results it yields, and later the place of the first.
        places: *mut u8,
        /// How many peaks there are, and later how many of them have a place.
        peaks: *mut u8,
        /// The list of results.
        results: *mut u8,
        /// One integer, which gets its length.
        count: *mut u8,
        /// The results that it holds.
        capacity: u32,
        /// Cells in a row.
        columns: Divisor,
        /// The rows.
        rows: u32,
        /// The fewest votes of a peak. It is at least 1.
        threshold: u32,
        /// Whether a peak must also beat the cells at its corners.
        diagonal: bool,
    }
}

impl Ranking {
    /// One that has only its outputs, which must be at `location` like the sources.
    pub(super) fn with_outputs(
        results: AnyViewMut<'_>,
        pixel: PixelType,
        count: AnyViewMut<'_>,
        location: Location,
    ) -> Result<Self> {
        let capacity = results.as_view().of_type(pixel)?.size().width.max(1);
        let (results, count) = (results.leading(capacity)?, count.of_type(PixelType::of::<i32, C1>())?.leading(1)?);
        common_location(location, [results.location(), count.location()])?;
        let (results, count) = (results.plane().data, count.plane().data);
        Ok(Self { results, count, capacity: capacity as u32, ..Self::default() })
    }

    pub(super) fn cells(&self) -> usize {
        self.columns.value as usize * self.rows as usize
    }

    /// No two peaks lie side by side.
    fn most_peaks(&self) -> usize {
        self.cells().div_ceil(2)
    }

    fn parts(&self) -> [usize; 4] {
        [8 * self.most_peaks(), 8 * self.most_peaks(), 4 * self.most_peaks(), 4]
    }

    /// The GPU's working memory, without the votes.
    pub(super) fn bytes(&self) -> usize {
        bytes_of_parts(self.parts())
    }

    pub(super) fn in_memory(self, votes: *mut u8, memory: *mut u8) -> Self {
        let [keys, sorted, places, peaks] = split_into_parts(memory, self.parts());
        Self { votes, keys, sorted, places, peaks, ..self }
    }

    /// Blocks for a kernel whose blocks take turns at a list whose length only the GPU knows.
    pub(super) fn blocks(&self, launcher: &Launcher) -> Result<usize> {
        Ok((8 * launcher.multiprocessors(catalog::ListPeaks::KERNEL)?).min(self.most_peaks()))
    }

    /// # Safety
    /// It must have its memory on the GPU, with the votes counted and no peaks yet.
    pub(super) unsafe fn sort_on_gpu(&self, launcher: &Launcher) -> Result<()> {
        let (blocks, runs) = (self.blocks(launcher)?, self.most_peaks().div_ceil(SORTED_RUN as usize));
        // SAFETY: each stays within the votes and the lists, which have room for every peak.
        unsafe {
            let listers = self.cells().div_ceil(HOUGH_SMALL_THREADS as usize).min(blocks);
            launcher.launch(catalog::ListPeaks::KERNEL, listers, HOUGH_SMALL_THREADS, self)?;
            launcher.launch(catalog::SortRunsOfPeaks::KERNEL, runs.min(blocks.div_ceil(8)), HOUGH_THREADS, self)?;
            launcher.launch(catalog::MergeRunsOfPeaks::KERNEL, blocks, HOUGH_SMALL_THREADS, self)
        }
    }

    /// Runs the kernel that counts each peak's results, and then the one that writes them.
    ///
    /// # Safety
    /// The peaks must be sorted, and the kernels stay within the memory that `params` and this describe.
    pub(super) unsafe fn list_on_gpu<P>(
        &self,
        launcher: &Launcher,
        [count, write]: [&Kernel<P>; 2],
        params: &P,
    ) -> Result<()> {
        let blocks = self.blocks(launcher)?;
        // SAFETY: the caller vouches for its kernels, and the other one touches only the places and the counts.
        unsafe {
            launcher.launch(count, blocks, HOUGH_SMALL_THREADS, params)?;
            launcher.launch(catalog::PlaceResults::KERNEL, 1, HOUGH_THREADS, self)?;
            launcher.launch(write, blocks, HOUGH_SMALL_THREADS, params)
        }
    }

    /// The peaks' columns and rows, with the most votes first. Of equal neighbours, the first is the peak.
    pub(super) fn peaks_on_cpu(&self, votes: &[u32]) -> Vec<[u32; 2]> {
        let (columns, rows) = (self.columns.value as usize, self.rows as usize);
        let (band, zeros) = (cpu::TASK_COST.div_ceil(4 * columns), memory::filled(0, columns));
        let (threshold, diagonal) = (self.threshold, self.diagonal);
        let lists = collect_shared(rows.div_ceil(band), 4 * self.cells(), |task| {
            let mut keys = Vec::new();
            for y in task * band..rows.min((task + 1) * band) {
                let row = |y: usize| if y < rows { &votes[y * columns..][..columns] } else { &zeros[..] };
                let around = [row(y.wrapping_sub(1)), row(y), row(y + 1)];
                list_peaks(around, threshold, diagonal, y * columns, &mut keys);
            }
            keys
        });
        let mut keys = lists.into_iter().flatten().gather();
        keys.sort_unstable();
        keys.into_iter().map(|key| [key as u32 % columns as u32, key as u32 / columns as u32]).gather()
    }

    /// Fills the outputs with what `find` adds to a list for each few peaks in turn, until they are full.
    ///
    /// # Safety
    /// The outputs must be writable host memory, and a result a `T`.
    pub(super) unsafe fn list_on_cpu<T: Copy + Send + Sync>(
        &self,
        peaks: &[[u32; 2]],
        peak_cost: usize,
        find: impl Fn(&[[u32; 2]], &mut Vec<T>) + Sync,
    ) {
        let (mut results, together) = (Vec::new(), cpu::TASK_COST.div_ceil(peak_cost));
        for round in peaks.chunks(4 * together * cpu::num_threads()) {
            let lists = collect_shared(round.len().div_ceil(together), round.len() * peak_cost, |task| {
                let mut found = Vec::new();
                find(&round[task * together..round.len().min((task + 1) * together)], &mut found);
                found
            });
            lists.into_iter().flatten().gather_into(&mut results);
            if results.len() >= self.capacity as usize {
                break;
            }
        }
        results.truncate(self.capacity as usize);
        // SAFETY: the list has room for that many, and the count is an integer.
        unsafe {
            self.results.cast::<T>().copy_from_nonoverlapping(results.as_ptr(), results.len());
            self.count.cast::<i32>().write(results.len() as i32);
        }
    }
}

/// Adds the keys of the peaks in the middle row, whose first cell is `start`.
fn list_peaks(rows: [&[u32]; 3], threshold: u32, diagonal: bool, start: usize, keys: &mut Vec<u64>) {
    dispatch!(Token::current(), simd => for x in (0..rows[1].len()).step_by(LANES) {
        let own = load(simd, rows[1], x);
        if !own.simd_ge(threshold).any_true() {
            continue;
        }
        let (left, right) = (x.wrapping_sub(1), x + 1);
        let mut earlier = load(simd, rows[0], x).max(load(simd, rows[1], left)).max(threshold - 1);
        let mut later = load(simd, rows[2], x).max(load(simd, rows[1], right));
        if diagonal {
            earlier = earlier.max(load(simd, rows[0], left)).max(load(simd, rows[0], right));
            later = later.max(load(simd, rows[2], left)).max(load(simd, rows[2], right));
        }
        for lane in ones((own.simd_gt(earlier) & own.simd_ge(later)).to_bitmask()) {
            memory::push(keys, u64::from(!rows[1][x + lane]) << u32::BITS | (start + x + lane) as u64);
        }
    });
}

/// With zeros beyond either end.
#[inline(always)]
fn load<S: Simd>(simd: S, row: &[u32], x: usize) -> u32x16<S> {
    #[cold]
    fn padded(row: &[u32], x: usize) -> [u32; LANES] {
        std::array::from_fn(|lane| row.get(x.wrapping_add(lane)).copied().unwrap_or(0))
    }
    match row.get(x..).and_then(<[u32]>::first_chunk) {
        Some(cells) => u32x16::load_array_ref(simd, cells),
        None => u32x16::load_array(simd, padded(row, x)),
    }
}
