//! Compresses labels on the CPU, a run of equal ones at a time.

use std::slice;
use std::sync::atomic::{AtomicU32, Ordering};

use oxpp_base::simd::store::prefetch_ahead;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, cpu};

use super::{UsedWord, word_count};
use crate::runs::words::{WORD, equal_at, places, run_starts, spread_over_runs};

/// Returns the highest label.
///
/// # Safety
/// `labels` must be writable `u32`s. `memory` must be aligned, and hold the words for `limit`.
pub unsafe fn compress(labels: &Plane, limit: usize, memory: *mut u8) -> u32 {
    if labels.is_empty() {
        return 0;
    }
    let (width, token) = (labels.row_bytes / size_of::<u32>(), Token::current());
    let (band, bytes) = (cpu::TASK_COST.div_ceil(labels.row_bytes), labels.row_bytes * labels.height);
    let (bands, rows_of) =
        (labels.height.div_ceil(band), |task: usize| task * band..labels.height.min((task + 1) * band));
    // SAFETY: the memory holds the words, which nothing else uses.
    let words = unsafe { slice::from_raw_parts_mut(memory.cast::<UsedWord>(), word_count(limit)) };
    bytemuck::fill_zeroes(words);
    words[0].bits = 1;

    // SAFETY: a word is two `u32`s, its bits first, and `words` is not used while these live.
    let shared = unsafe { slice::from_raw_parts(words.as_mut_ptr().cast::<[AtomicU32; 2]>(), words.len()) };
    cpu::share(bands, bytes, &|tasks| {
        // New labels mostly come in order, so those of one word are set together.
        let (mut above, mut word, mut pending) = (None, 0, 0);
        dispatch!(token, simd => for y in tasks.flat_map(rows_of) {
            // SAFETY: the row is readable, and nothing writes it yet.
            let row = unsafe { slice::from_raw_parts(labels.row(y).cast::<u32>(), width) };
            for index in 0..width.div_ceil(WORD) {
                prefetch_ahead(row[index * WORD..].as_ptr().cast(), WORD * size_of::<u32>());
                let mut fresh = run_starts(simd, row, index);
                // Any row that has been marked will do.
                if let Some(above) = above.filter(|_| fresh != 0) {
                    fresh &= !equal_at(simd, [row, above], index, false);
                }
                for label in places(fresh).map(|place| row[index * WORD + place as usize] as usize) {
                    if label < limit && shared[label / 32][0].load(Ordering::Relaxed) >> (label % 32) & 1 == 0 {
                        if label / 32 != word {
                            shared[word][0].fetch_or(std::mem::take(&mut pending), Ordering::Relaxed);
                        }
                        (word, pending) = (label / 32, pending | 1 << (label % 32));
                    }
                }
            }
            above = Some(row);
        });
        shared[word][0].fetch_or(pending, Ordering::Relaxed);
    });

    let count = dispatch!(token, simd => words.iter_mut().fold(0, #[inline(always)] |earlier, word| {
        word.earlier = earlier;
        earlier + word.bits.count_ones()
    }));

    let words = &*words;
    cpu::share(bands, 2 * bytes, &|tasks| {
        let (spare, ranks) = (&mut [0; WORD], &mut [0; WORD + 8]);
        dispatch!(token, simd => for y in tasks.flat_map(rows_of) {
            // SAFETY: the row is writable, and this task's alone.
            let row = unsafe { slice::from_raw_parts_mut(labels.row(y).cast::<u32>(), width) };
            let mut next = run_starts(simd, row, 0);
            for index in 0..width.div_ceil(WORD) {
                // A load that overlaps a recent store is slow, so the next word's starts are found first. Each word's
                // first pixel starts a run.
                let (x, starts) = (index * WORD, next | 1);
                if x + WORD < width {
                    next = run_starts(simd, row, index + 1);
                }
                prefetch_ahead(row[x..].as_ptr().cast(), WORD * size_of::<u32>());
                for (rank, label) in ranks.iter_mut().zip(places(starts).map(|place| row[x + place as usize])) {
                    *rank = if (label as usize) < limit {
                        let UsedWord { bits, earlier } = words[label as usize / 32];
                        earlier + (bits & ((1 << (label % 32)) - 1)).count_ones()
                    } else {
                        label
                    };
                }
                if let Some(whole) = row[x..].first_chunk_mut() {
                    spread_over_runs(simd, starts, ranks, whole);
                } else {
                    spread_over_runs(simd, starts, ranks, spare);
                    row[x..].copy_from_slice(&spare[..width - x]);
                }
            }
        });
    });
    count - 1
}
