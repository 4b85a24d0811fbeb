//! Counts on the CPU. Neighbouring pixels go to different tables, so that in a flat image an increment
//! does not wait for the one before.

use std::sync::{Mutex, PoisonError};

use oxpp_base::cpu;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::store::prefetch_ahead;
use oxpp_loops::reduce::{Stretch, Walk};

use super::bins::Bins;

/// Counting an element takes as long as moving about this many bytes.
const ELEMENT_COST: usize = 8;
/// Keeps tables from lying a multiple of 4 KiB apart, where loads seem to depend on stores.
pub const PADDING: usize = 16;
/// Values that are binned together.
const BATCH: usize = 256;
const COPIES: usize = 4;

/// Each channel's counts, and after them that of the values in no bin. `L` is the type of a table's levels.
pub fn count<T: Scalar, L: Scalar>(walk: &Walk<'_>, channels: &[Bins<'_>]) -> Vec<Vec<u32>> {
    let pixels = walk.pixels();
    match (size_of::<T>(), walk.channels()) {
        (1, _) => by_value::<T, L, 12, { 256 + PADDING }>(walk, channels),
        (2, 3) if pixels >> 16 > 0 => by_value::<T, L, 3, { 65536 + PADDING }>(walk, channels),
        (2, _) if pixels >> 16 > 0 => by_value::<T, L, 4, { 65536 + PADDING }>(walk, channels),
        _ => by_bin::<T, L>(walk, channels),
    }
}

fn add_counts(total: &mut [u32], counts: &[u32]) {
    total.iter_mut().zip(counts).for_each(|(total, count)| *total = total.saturating_add(*count));
}

/// Gives each thread `length` counters of its own and rows to count in them, and adds those up.
fn count_rows<T: Scalar>(
    walk: &Walk<'_>,
    length: usize,
    count_row: impl Fn(Stretch<'_, T>, &mut [u32]) + Sync,
) -> Vec<u32> {
    // Small tiles let the threads finish together.
    let (walk, total) = (walk.with_smaller_tiles(ELEMENT_COST), Mutex::new(memory::filled(0, length)));
    // A thread must repay clearing and adding its counters.
    let cost = walk.elements() * walk.size().height * ELEMENT_COST / length.div_ceil(1 << 16);
    cpu::share(walk.tile_count(), cost, &|tiles| {
        let (mut counters, mut counted) = (memory::filled(0, length), 0);
        let hand_in = |counters: &mut [u32]| {
            add_counts(&mut total.lock().unwrap_or_else(PoisonError::into_inner), counters);
        };
        for tile in tiles.map(|index| walk.tile(index)) {
            counted += tile.columns.len() * tile.rows.len();
            walk.stretches(&tile).for_each(|stretch| count_row(stretch, &mut counters));
            // Long before a counter could wrap.
            if counted > i32::MAX as usize {
                hand_in(&mut counters);
                counters.fill(0);
                counted = 0;
            }
        }
        hand_in(&mut counters);
    });
    total.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Counts each bit pattern. Element `i` goes to table `i % TABLES`, and a table's `LENGTH` includes its padding.
#[inline(always)]
pub fn tally<T: Scalar, const TABLES: usize, const LENGTH: usize>(row: &[T], counters: &mut [u32]) {
    const RUN: usize = 48;
    let tables = &mut counters.as_chunks_mut::<LENGTH>().0[..TABLES];
    let mut increment = |table: usize, value: &T| {
        let counter = &mut tables[table][value.cast::<i32>() as usize % (LENGTH - PADDING)];
        *counter = counter.wrapping_add(1);
    };
    let (runs, rest) = row.as_chunks::<RUN>();
    for run in runs {
        prefetch_ahead(run.as_ptr().cast(), size_of_val(run));
        for group in run.as_chunks::<TABLES>().0 {
            group.iter().enumerate().for_each(|(table, value)| increment(table, value));
        }
    }
    let (groups, rest) = rest.as_chunks::<TABLES>();
    for group in groups {
        group.iter().enumerate().for_each(|(table, value)| increment(table, value));
    }
    rest.iter().enumerate().for_each(|(table, value)| increment(table, value));
}

/// The same for those bytes of one channel that a mask chooses. Masks are mostly long runs of one value.
fn tally_chosen(row: &[u8], mask: &[u8], counters: &mut [u32]) {
    const TABLES: usize = 8;
    const RUN: usize = 32;
    let tables = &mut counters.as_chunks_mut::<{ 256 + PADDING }>().0[..TABLES];
    let mut add = |i: usize, value: u8, more: u32| {
        let counter = &mut tables[i % TABLES][usize::from(value)];
        *counter = counter.wrapping_add(more);
    };
    let ((runs, rest), (of_runs, of_rest)) = (row.as_chunks::<RUN>(), mask.as_chunks::<RUN>());
    for (run, mask) in runs.iter().zip(of_runs).filter(|(_, mask)| **mask != [0; RUN]) {
        prefetch_ahead(run.as_ptr(), RUN);
        if mask.iter().fold(true, |all, &byte| all & (byte != 0)) {
            (0..RUN).for_each(|i| add(i, run[i], 1));
        } else {
            (0..RUN).for_each(|i| add(i, run[i], (mask[i] != 0).into()));
        }
    }
    (0..rest.len()).for_each(|i| add(i, rest[i], (of_rest[i] != 0).into()));
}

/// Counts each bit pattern, and bins those.
fn by_value<T: Scalar, L: Scalar, const TABLES: usize, const LENGTH: usize>(
    walk: &Walk<'_>,
    channels: &[Bins<'_>],
) -> Vec<Vec<u32>> {
    let mut tables = count_rows::<T>(walk, TABLES * LENGTH, |Stretch { elements, mask, .. }, counters| match mask {
        Some(mask) if size_of::<T>() == 1 => tally_chosen(bytemuck::cast_slice(elements), mask, counters),
        _ => tally::<T, TABLES, LENGTH>(elements, counters),
    });
    let value_of = |bits: usize| bytemuck::pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]).cast();
    let values: Vec<L> = (0..LENGTH - PADDING).map(value_of).gather();
    let mut found = memory::filled(0, values.len());
    let bin_channel = |(channel, bins): (usize, &Bins<'_>)| {
        bins.find(&values, &mut found);
        let mut histogram = memory::filled(0_u32, bins.count + 1);
        let (own, copies) = tables[channel * LENGTH..].split_at_mut(LENGTH);
        copies.chunks(LENGTH).skip(walk.channels() - 1).step_by(walk.channels()).for_each(|copy| add_counts(own, copy));
        for (&bin, &count) in found.iter().zip(&*own) {
            histogram[bin as usize] = histogram[bin as usize].saturating_add(count);
        }
        histogram
    };
    channels.iter().enumerate().map(bin_channel).gather()
}

/// Bins each element, and counts those.
fn by_bin<T: Scalar, L: Scalar>(walk: &Walk<'_>, channels: &[Bins<'_>]) -> Vec<Vec<u32>> {
    let length = COPIES * (channels.iter().map(|bins| bins.count).max().unwrap_or(0) + 1);
    let counters = count_rows::<T>(walk, channels.len() * length, |Stretch { elements: row, .. }, counters| {
        let (mut values, mut found) = ([L::zeroed(); BATCH], [0; BATCH]);
        for batch in row.chunks(BATCH * walk.channels()) {
            let count = batch.len() / walk.channels();
            for (channel, (bins, counters)) in channels.iter().zip(counters.chunks_mut(length)).enumerate() {
                (0..count).for_each(|i| values[i] = batch[i * walk.channels() + channel].cast());
                bins.find(&values[..count], &mut found[..count]);
                for (i, &bin) in found[..count].iter().enumerate() {
                    let counter = &mut counters[bin as usize * COPIES + i % COPIES];
                    *counter = counter.wrapping_add(1);
                }
            }
        }
    });
    let add_copies = |copies: &[u32]| copies.iter().fold(0_u32, |total, count| total.saturating_add(*count));
    counters.chunks(length).map(|channel| channel.chunks(COPIES).map(add_copies).gather()).gather()
}
