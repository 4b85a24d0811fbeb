//! Finds connected regions on the CPU. Threads join the runs of their own bands of rows, and then one joins the bands.
//!
//! A band's runs are numbered from the index of its first pixel, so no run's number exceeds the index of its own.
//! That index is a root's entry in the union-find, and so the label of its set.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::Simd;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Size, cpu};

use super::words::{WORD, add_with_carry, places, write_places};
use super::{bytes_of_parts, product, split_into_parts};
use crate::union_find::UnionFind;

/// Finding a pixel's run and joining it takes as long as moving about this many bytes.
const PIXEL_COST: usize = 4;
/// The fewest rows in a band, since one thread joins all their edges.
const BAND_ROWS: usize = 32;

/// Which pixels of a row are connected to which. Each answer has a bit for each pixel of the word `index`.
pub trait LinkedRow: Copy {
    /// Those at which a run starts.
    fn starts<S: Simd>(self, simd: S, index: usize) -> u64;

    /// Those that are linked to the one above.
    fn up<S: Simd>(self, simd: S, above: Self, index: usize) -> u64;

    /// Those of `wanted[0]` that are linked to the one above on the left, and those of `wanted[1]` whose left neighbour
    /// is linked to the one above them.
    fn corners<S: Simd>(self, simd: S, above: Self, index: usize, wanted: [u64; 2]) -> [u64; 2];
}

/// A row, where its runs start, and its first run.
#[derive(Clone, Copy)]
struct Runs<'a, R> {
    row: R,
    starts: &'a [u64],
    first: u32,
}

/// Calls `touch(run, run_above, is_first)` for the runs that are linked. With `is_first`, no call has had `run` before.
#[inline(always)]
fn each_contact<S: Simd, R: LinkedRow>(
    simd: S,
    [above, own]: [Runs<'_, R>; 2],
    diagonal: bool,
    mut touch: impl FnMut(u32, u32, bool),
) {
    let (mut last, mut last_above) = (own.first.wrapping_sub(1), above.first.wrapping_sub(1));
    let mut is_untouched = false;
    for (index, (&starts, &starts_above)) in own.starts.iter().zip(above.starts).enumerate() {
        // Two runs first touch where one of them starts.
        if starts | starts_above == 0 {
            continue;
        }
        let up = own.row.up(simd, above.row, index);
        let (straight, wanted) = (up & (starts | starts_above), [starts & !up, starts_above & !up]);
        let [falling, rising] = if diagonal { own.row.corners(simd, above.row, index, wanted) } else { [0; 2] };
        let run_at = |last: u32, starts: u64, place: u32| last.wrapping_add((starts << (63 - place)).count_ones());

        // A carry goes from each run's start to the next contact.
        let contacts = straight | falling;
        let (carried, is_carried_on) = add_with_carry(!contacts, starts & !contacts, is_untouched);
        let first = contacts & (carried | starts);
        is_untouched = is_carried_on;
        for place in places(first) {
            let run_above = run_at(last_above, starts_above & !(falling & 1 << place), place);
            touch(run_at(last, starts, place), run_above, true);
        }
        for place in places(contacts ^ first | rising) {
            let run = run_at(last, starts & !(rising & 1 << place), place);
            touch(run, run_at(last_above, starts_above, place), false);
        }
        (last, last_above) = (run_at(last, starts, 63), run_at(last_above, starts_above, 63));
    }
}

/// The working memory of an image of fewer than 2^32 pixels, and the bands that share it.
pub struct Bands {
    starts: *mut u64,
    entries: *mut u32,
    size: Size,
    rows: usize,
}

// SAFETY: it only describes the memory, and each task borrows its own band's.
unsafe impl Sync for Bands {}

impl Bands {
    fn parts(Size { width, height }: Size) -> [usize; 2] {
        [product([width.div_ceil(WORD), height, size_of::<u64>()]), product([width, height, size_of::<u32>()])]
    }

    /// Those of the working memory. Only as much is touched as there are runs.
    pub fn bytes(size: Size) -> usize {
        bytes_of_parts(Self::parts(size))
    }

    /// Joins the runs of the rows that `row` gives.
    ///
    /// # Safety
    /// `memory` must be aligned and hold [`Self::bytes`], which nothing else uses while the result lives.
    pub unsafe fn join<R: LinkedRow>(
        size: Size,
        memory: *mut u8,
        diagonal: bool,
        row: impl Fn(usize) -> R + Sync,
    ) -> Self {
        let (cost, token) = (size.width * size.height * PIXEL_COST, Token::current());
        let wanted = match cpu::threads_for(cost / cpu::TASK_COST / 2) {
            0 | 1 => 1,
            threads => 2 * threads,
        };
        let ([starts, entries], rows) =
            (split_into_parts(memory, Self::parts(size)), size.height.div_ceil(wanted).max(BAND_ROWS));
        let bands = Self { starts: starts.cast(), entries: entries.cast(), size, rows };

        let last_rows_runs = (0..bands.count()).map(|_| AtomicU32::new(0)).gather();
        cpu::share(bands.count(), cost, &|tasks| {
            for band in tasks {
                // SAFETY: the band is this task's alone.
                let (starts, sets) = unsafe { bands.borrow(bands.rows_of(band)) };
                let rows = bands.rows_of(band).map(&row);
                let first_run = dispatch!(token, simd => join_band(simd, rows, size.width, starts, sets, diagonal));
                last_rows_runs[band].store(first_run, Ordering::Relaxed);
            }
        });

        // SAFETY: no task is running.
        let (starts, mut sets) = unsafe { bands.borrow(0..size.height) };
        let runs =
            |y: usize, first| Runs { row: row(y), starts: &starts[y * bands.across()..][..bands.across()], first };
        let mut joined = Vec::new();
        for (y, above) in (0..size.height).step_by(rows).skip(1).zip(&last_rows_runs) {
            let rows = [runs(y - 1, above.load(Ordering::Relaxed)), runs(y, (y * size.width) as u32)];
            let join: &mut dyn FnMut(u32, u32, bool) = &mut |run, above, _| {
                sets.join(run, above).inspect(|&run| memory::push(&mut joined, (run, 0)));
            };
            dispatch!(token, simd => each_contact(simd, rows, diagonal, join));
        }
        // An entry that would lead out of its band becomes the label, which is then less than any of the band's runs.
        joined.iter_mut().for_each(|(run, root)| *root = sets.root(*run));
        for (run, root) in joined {
            let band_of = |run: u32| run as usize / (rows * size.width);
            *sets.entry(run) = if band_of(root) == band_of(run) { root } else { *sets.entry(root) };
        }
        bands
    }

    /// The label of the run that holds a pixel.
    pub fn label_at(&mut self, x: usize, y: usize) -> u32 {
        // SAFETY: `self` is borrowed exclusively.
        let (starts, mut sets) = unsafe { self.borrow(self.rows_of(y / self.rows)) };
        let word = y % self.rows * self.across() + x / WORD;
        let earlier: u32 = starts[..word].iter().map(|starts| starts.count_ones()).sum();
        let mut run = sets.first + earlier + (starts[word] << (63 - x % WORD)).count_ones() - 1;
        while (sets.first..run).contains(sets.entry(run)) {
            run = *sets.entry(run);
        }
        *sets.entry(run)
    }

    /// Each thread makes a worker, which gets rows in turn: the row's number, where its runs start, and their labels,
    /// after which there may be other numbers. A worker must not run out of memory.
    pub fn each_row<W: FnMut(usize, &[u64], &[u32])>(self, cost: usize, worker: impl Fn() -> W + Sync) {
        cpu::share(self.count(), cost, &|tasks| {
            let (mut work, token) = (worker(), Token::current());
            for rows in tasks.map(|band| self.rows_of(band)) {
                // SAFETY: the band is this task's alone.
                let ((starts, UnionFind { entries, first }), mut done) = (unsafe { self.borrow(rows.clone()) }, 0);
                for (y, starts) in rows.zip(starts.chunks(self.across())) {
                    let end = done + dispatch!(token, simd => label_row(starts, entries, first, done));
                    work(y, starts, &entries[std::mem::replace(&mut done, end)..]);
                }
            }
        });
    }

    fn count(&self) -> usize {
        self.size.height.div_ceil(self.rows)
    }

    fn rows_of(&self, band: usize) -> Range<usize> {
        band * self.rows..self.size.height.min((band + 1) * self.rows)
    }

    /// Words in a row.
    fn across(&self) -> usize {
        self.size.width.div_ceil(WORD)
    }

    /// # Safety
    /// Nothing else may use the memory of these rows while the results live.
    #[allow(clippy::mut_from_ref, reason = "it only describes the memory")]
    unsafe fn borrow(&self, rows: Range<usize>) -> (&mut [u64], UnionFind<'_>) {
        let (across, width) = (self.across(), self.size.width);
        // SAFETY: the memory has a word for each 64 pixels of a row, and an entry for each pixel.
        unsafe {
            let starts = slice::from_raw_parts_mut(self.starts.add(rows.start * across), rows.len() * across);
            let entries = slice::from_raw_parts_mut(self.entries.add(rows.start * width), rows.len() * width);
            (starts, UnionFind { entries, first: (rows.start * width) as u32 })
        }
    }
}

/// Returns the first run of the last row. The parents of that row's runs, and of the first row's, are roots.
#[inline(always)]
fn join_band<S: Simd, R: LinkedRow>(
    simd: S,
    rows: impl Iterator<Item = R>,
    width: usize,
    starts: &mut [u64],
    mut sets: UnionFind<'_>,
    diagonal: bool,
) -> u32 {
    let (mut above, mut next_run, mut first_row_end) = (None, sets.first, None);
    for (y, (row, starts)) in rows.zip(starts.chunks_mut(width.div_ceil(WORD))).enumerate() {
        let (first, first_pixel) = (next_run, sets.first + (y * width) as u32);
        for (index, starts) in starts.iter_mut().enumerate() {
            *starts = row.starts(simd, index);
            let entries = &mut sets.entries[(next_run - sets.first) as usize..];
            write_places(simd, *starts, first_pixel + (index * WORD) as u32, entries);
            next_run += starts.count_ones();
        }
        let own = Runs { row, starts, first };
        first_row_end.get_or_insert(next_run);
        let Some(above) = above.replace(own) else { continue };
        each_contact(
            simd,
            [above, own],
            diagonal,
            #[inline(always)]
            |run, above, is_first| {
                if is_first {
                    *sets.entry(run) = sets.parent(above);
                } else {
                    sets.join(run, above);
                }
            },
        );
    }
    let last_row = above.map_or(next_run, |runs| runs.first);
    for run in (sets.first..first_row_end.unwrap_or(next_run)).chain(last_row..next_run) {
        let root = sets.root(run);
        if root != run {
            *sets.entry(run) = root;
        }
    }
    last_row
}

/// Turns a row's entries into labels, as the `done` before them are, and returns how many it has.
#[inline(always)]
fn label_row(starts: &[u64], entries: &mut [u32], first: u32, done: usize) -> usize {
    let count = starts.iter().map(|starts| starts.count_ones() as usize).sum();
    // An entry that is no earlier run of the band is a label already.
    for run in done..done + count {
        entries[run] = entries[(entries[run].wrapping_sub(first) as usize).min(run)];
    }
    count
}
