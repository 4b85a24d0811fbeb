//! The choice of corners on the CPU. Twin of `choose_corners/`.

use std::ops::Range;
use std::slice;
use std::sync::{Mutex, PoisonError};

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use oxpp_base::cpu;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_base::simd::{Token, dispatch};

use super::{Call, ChoiceTerms, Suppression};

/// Ranges of strength that are sorted apart, so that only those that are reached need be.
const BUCKETS: usize = 2048;

/// A response.
pub trait Strength: Scalar {
    /// The greatest value that is not above `threshold`, which is at least 0.
    fn at_most(threshold: f32) -> Self;
}

impl Strength for u8 {
    fn at_most(threshold: f32) -> Self {
        threshold as u8
    }
}

impl Strength for f32 {
    fn at_most(threshold: f32) -> Self {
        threshold
    }
}

/// It gives `kept` if `other` is NaN.
#[inline(always)]
fn larger<T: Strength>(kept: T, other: T) -> T {
    if other > kept { other } else { kept }
}

/// # Safety
/// The call must be in host memory, and its response of `T`.
pub(super) unsafe fn choose<T: Strength>(call: &Call) {
    let terms = call.terms;
    let threshold = match terms.quality > 0.0 {
        // SAFETY: the response is of `T`, and in host memory.
        true => larger(terms.threshold, unsafe { greatest::<T>(call) } * terms.quality),
        false => terms.threshold,
    };
    let bands = in_bands(call, &|rows| {
        let mut keys = Vec::new();
        // SAFETY: the response is of `T`, and in host memory like the mask.
        dispatch!(Token::current(), simd => unsafe { gather(simd, call, rows, T::at_most(threshold), &mut keys) });
        keys
    });
    let (mut keys, ends) = in_buckets(&bands);
    let mut grid = Grid { cells: memory::filled([0; 4], terms.cells as usize), terms };
    let (mut count, mut start) = (0, 0);
    for end in ends {
        if count == terms.capacity as usize {
            break;
        }
        let bucket = &mut keys[std::mem::replace(&mut start, end)..end];
        bucket.sort_unstable_by(|a, b| b.cmp(a));
        for &key in bucket.iter().filter(|&&key| grid.admits(key as u32)).take(terms.capacity as usize - count) {
            // SAFETY: the outputs have room for the capacity.
            unsafe {
                call.points.data.cast::<[f32; 2]>().add(count).write(place_of(&terms, key as u32).map(|i| i as f32));
                call.strengths.inspect(|strengths| strengths.data.cast::<u32>().add(count).write((key >> 32) as u32));
            }
            count += 1;
        }
    }
    // SAFETY: it has one element.
    unsafe { call.count.data.cast::<i32>().write(count as i32) };
}

/// The result for each band of rows, in order.
fn in_bands<R: Default + Send>(call: &Call, work: &(dyn Fn(Range<usize>) -> R + Sync)) -> Vec<R> {
    let (cost, height) = (2 * call.src.row_bytes, call.size.height);
    let band = (cpu::TASK_COST / cost).max(32);
    let results = Mutex::new((0..height.div_ceil(band)).map(|_| R::default()).gather());
    cpu::share(height.div_ceil(band), cost * height, &|bands| {
        for index in bands {
            let result = work(index * band..height.min((index + 1) * band));
            results.lock().unwrap_or_else(PoisonError::into_inner)[index] = result;
        }
    });
    results.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// As for [`choose`].
unsafe fn greatest<T: Strength>(call: &Call) -> f32 {
    let of_bands = in_bands(call, &|rows| {
        let mut lanes = [T::zeroed(); CHUNK];
        dispatch!(Token::current(), simd => for y in rows {
            // SAFETY: it is one of the response's rows.
            let row = unsafe { slice::from_raw_parts(call.src.row(y).cast::<T>(), call.size.width) };
            let Some(last) = row.last_chunk::<CHUNK>() else {
                lanes[0] = row.iter().copied().fold(lanes[0], larger);
                continue;
            };
            let mut most = lanes;
            most.iter_mut().zip(last).for_each(|(most, value)| *most = larger(*most, *value));
            for chunk in row.as_chunks::<CHUNK>().0 {
                most.iter_mut().zip(chunk).for_each(|(most, value)| *most = larger(*most, *value));
            }
            lanes = most;
        });
        lanes.into_iter().fold(T::zeroed(), larger).cast::<f32>()
    });
    of_bands.into_iter().fold(0.0, larger)
}

/// Appends the keys of the candidates in these rows, in raster order.
///
/// # Safety
/// As for [`choose`].
#[inline(always)]
unsafe fn gather<S: Simd, T: Strength>(simd: S, call: &Call, rows: Range<usize>, threshold: T, keys: &mut Vec<u64>) {
    let (terms, width, zero) = (call.terms, call.size.width, T::zeroed());
    let allowed = |size: usize| (terms.margin as usize).min(size / 2 + 1)..size.saturating_sub(terms.margin as usize);
    let (columns, lines) = (allowed(width), allowed(call.size.height));
    let rows = rows.start.max(lines.start)..rows.end.min(lines.end);
    if rows.is_empty() || columns.is_empty() {
        return;
    }
    // SAFETY: the mask has the response's size, and only its rows are asked for.
    let mask_row = |y: usize| call.mask.map(|mask| unsafe { slice::from_raw_parts(mask.row(y), width) });
    let (rival_columns, rival_lines) =
        if terms.excluded_suppress { (0..width, 0..call.size.height) } else { (columns.clone(), lines) };

    // Three rows between zeros. What cannot rule a candidate out is zero too.
    let (pitch, mut buffer) = ((width + 2).next_multiple_of(CHUNK) + 2 * CHUNK, Buffer::default());
    let ring = buffer.first::<T>(3 * pitch);
    ring.fill(zero);
    for below in rows.start..rows.end + 2 {
        let loaded = &mut ring[below % 3 * pitch + CHUNK..][rival_columns.clone()];
        match below.checked_sub(1).filter(|y| rival_lines.contains(y)) {
            Some(y) => {
                // SAFETY: it is one of the response's rows.
                let row = &unsafe { slice::from_raw_parts(call.src.row(y).cast::<T>(), width) }[rival_columns.clone()];
                loaded.iter_mut().zip(row).for_each(|(to, &value)| *to = if value > threshold { value } else { zero });
                if let Some(mask) = mask_row(y).filter(|_| !terms.excluded_suppress) {
                    let entries = &mask[rival_columns.clone()];
                    loaded.iter_mut().zip(entries).for_each(|(to, &entry)| *to = if entry != 0 { *to } else { zero });
                }
            }
            None => loaded.fill(zero),
        }
        let Some(y) = below.checked_sub(2).filter(|&y| y >= rows.start) else { continue };
        let (around, mask) = ([y, y + 1, y + 2].map(|row| &ring[row % 3 * pitch + CHUNK - 1..]), mask_row(y));
        for first in (0..columns.end).step_by(CHUNK) {
            let chunk = |row: usize| around[row][first..].first_chunk().expect("rows are padded");
            let mut found = peaks(simd, [chunk(0), chunk(1), chunk(2)], terms.suppression);
            memory::reserve(keys, CHUNK);
            while found != 0 {
                let x = first + found.trailing_zeros() as usize;
                if columns.contains(&x) && mask.is_none_or(|mask| mask[x] != 0) {
                    keys.push(u64::from(around[1][x + 1].cast::<f32>().to_bits()) << 32 | (y * width + x) as u64);
                }
                found &= found - 1;
            }
        }
    }
}

/// A bit for each pixel within the rim that is above zero, and that no neighbour rules out.
#[inline(always)]
fn peaks<S: Simd, T: Strength>(simd: S, [above, own, below]: [&[T; CHUNK + 2]; 3], suppression: Suppression) -> u64 {
    let (suppresses, allows_ties, zero) =
        (suppression != Suppression::Off, suppression == Suppression::Stronger, T::zeroed());
    let mut flags = [0_u8; CHUNK];
    for (i, flag) in flags.iter_mut().enumerate() {
        let three = |row: &[T; CHUNK + 2]| larger(larger(row[i], row[i + 1]), row[i + 2]);
        let rival = larger(larger(three(above), three(below)), larger(own[i], own[i + 2]));
        let (value, rival) = (own[i + 1], if suppresses { rival } else { zero });
        *flag = u8::from((value > rival) | (allows_ties & (value == rival) & (value > zero)));
    }
    u8x64::from_slice(simd, &flags).simd_gt(0).to_bitmask()
}

/// The keys by falling ranges of strength, and where each range ends. Keys of one strength are in their final order.
fn in_buckets(bands: &[Vec<u64>]) -> (Vec<u64>, Vec<usize>) {
    let (mut least, mut most, strength) = (u32::MAX, 0, |key: u64| (key >> 32) as u32);
    bands.iter().flatten().for_each(|&key| (least, most) = (least.min(strength(key)), most.max(strength(key))));
    let count: usize = bands.iter().map(Vec::len).sum();
    let buckets = count.next_power_of_two().clamp(2, BUCKETS);
    let shift = (most.saturating_sub(least) + 1).next_power_of_two().ilog2().saturating_sub(buckets.ilog2());
    let bucket = |key: u64| ((most - strength(key)) >> shift) as usize;

    let (mut keys, mut places) = (memory::filled(0, count), memory::filled(0, buckets));
    bands.iter().flatten().for_each(|&key| places[bucket(key)] += 1);
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    bands.iter().flatten().rev().for_each(|&key| {
        let place = &mut places[bucket(key)];
        (keys[*place], *place) = (key, *place + 1);
    });
    (keys, places)
}

fn place_of(terms: &ChoiceTerms, index: u32) -> [u32; 2] {
    [index % terms.width.value, index / terms.width.value]
}

/// The corners that are chosen so far.
struct Grid {
    cells: Vec<[u32; 4]>,
    terms: ChoiceTerms,
}

impl Grid {
    /// Adds that pixel, unless one is too near.
    #[inline]
    fn admits(&mut self, index: u32) -> bool {
        if self.cells.is_empty() {
            return true;
        }
        let (terms, [x, y]) = (&self.terms, place_of(&self.terms, index));
        let across = terms.cells_across as usize;
        let first = (y / terms.cell.value) as usize * across + (x / terms.cell.value) as usize;
        let is_near = |&other: &u32| {
            let [other_x, other_y] = place_of(terms, other);
            u64::from(x.abs_diff(other_x)).pow(2) + u64::from(y.abs_diff(other_y)).pow(2) < terms.least_square
        };
        // The pixel's own cell is the likeliest to hold a rival.
        for cell in [across + 1, across, across + 2, 1, 2 * across + 1, 0, 2, 2 * across, 2 * across + 2] {
            let [count, others @ ..] = &self.cells[first + cell];
            if others[..*count as usize].iter().any(is_near) {
                return false;
            }
        }
        let [count, others @ ..] = &mut self.cells[first + across + 1];
        (others[*count as usize], *count) = (index, *count + 1);
        true
    }
}
