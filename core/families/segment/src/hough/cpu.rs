//! Hough's transform on the CPU.

use std::slice;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, cpu};
use oxpp_loops::reduce::{collect_shared, host_row};

use super::params::HoughParams;

/// Angles that are counted together. Neighbouring points often share a bin, and one count would wait for the last.
const TOGETHER: usize = 4;
/// Points whose bins are worked out at once.
const BATCH: usize = 256;
/// A float from here to twice this has a whole number in its last bits.
pub const WHOLE: f32 = (1 << 23) as f32;

// SAFETY: they only describe memory. Whoever reads or writes it argues for that.
unsafe impl Sync for HoughParams {}

/// # Safety
/// `count` values from `first` on must be writable at `part`, and used by nothing else for `'a`.
unsafe fn values<'a, T>(part: *mut u8, first: usize, count: usize) -> &'a mut [T] {
    // SAFETY: the caller has promised that.
    unsafe { slice::from_raw_parts_mut(part.cast::<T>().add(first), count) }
}

/// # Safety
/// `params` must describe `src` and other host memory, which nothing else uses while the votes are borrowed.
pub unsafe fn count_votes<'a>(src: &AnyView<'_>, params: &'a HoughParams) -> &'a [u32] {
    let (size, bins, angles) = (src.size(), params.bins as usize, params.angles as usize);
    let band = cpu::TASK_COST.div_ceil(size.width);
    let lists = collect_shared(size.height.div_ceil(band), params.pixels, |task| {
        let rows = task * band..size.height.min((task + 1) * band);
        // SAFETY: there is room for a point at each pixel, and these rows' belongs to this task.
        let room = unsafe { values(params.points, rows.start * size.width, rows.len() * size.width) };
        let count = rows.fold(0, |count, y| count + params.collect(host_row(src, y), y, &mut room[count..]));
        &room[..count]
    });

    let cost = angles * (4 * lists.iter().map(|list| list.len()).sum::<usize>() + bins);
    cpu::share(angles.div_ceil(TOGETHER), cost, &|tasks| {
        for first in tasks.map(|task| task * TOGETHER) {
            // SAFETY: these angles' votes belong to this task.
            let votes = unsafe { values(params.votes, first * bins, TOGETHER.min(angles - first) * bins) };
            params.vote(&lists, first, votes);
        }
    });

    // SAFETY: the tasks that counted have ended.
    unsafe { values(params.votes, 0, params.cells()) }
}

/// # Safety
/// `params` must describe `src` and other host memory, which nothing else uses.
pub unsafe fn find_lines(src: &AnyView<'_>, params: &HoughParams) {
    // SAFETY: the caller vouches for the memory.
    let (votes, bins, angles) = (unsafe { count_votes(src, params) }, params.bins as usize, params.angles as usize);
    let counts = collect_shared(angles, 4 * params.cells(), |angle| {
        // SAFETY: this angle's peaks belong to this task.
        params.find_peaks(votes, angle, unsafe { values(params.peaks, angle * bins, bins) })
    });

    // SAFETY: those tasks have ended too, and the outputs are writable.
    unsafe {
        let keys = values::<u64>(params.peaks, 0, params.cells());
        let found = counts.iter().enumerate().fold(0, |found, (angle, &count)| {
            keys.copy_within(angle * bins..angle * bins + count, found);
            found + count
        });
        let kept = found.min(params.capacity as usize);
        if kept < found {
            keys[..found].select_nth_unstable(kept);
        }
        keys[..kept].sort_unstable();
        for (line, &key) in values::<[f32; 2]>(params.lines, 0, kept).iter_mut().zip(&*keys) {
            *line = [params.rho(key as u32 % params.bins), params.theta(key as u32 / params.bins)];
        }
        if !params.line_votes.is_null() {
            let line_votes = values::<u32>(params.line_votes, 0, kept);
            line_votes.iter_mut().zip(&*keys).for_each(|(votes, key)| *votes = !(key >> u32::BITS) as u32);
        }
        params.count.cast::<i32>().write(kept as i32);
    }
}

impl HoughParams {
    /// Lists row `y`'s points, and counts them.
    fn collect(&self, row: &[u8], y: usize, points: &mut [u32]) -> usize {
        let (least, start, (whole, rest)) = (self.choices.least_value, (y as u32) << self.column_bits, row.as_chunks());
        dispatch!(Token::current(), simd => {
            let mut count = 0;
            let mut list = |first: usize, mut found: u64| {
                while found != 0 {
                    points[count] = start + first as u32 + found.trailing_zeros();
                    (count, found) = (count + 1, found & (found - 1));
                }
            };
            for (index, pixels) in whole.iter().enumerate() {
                list(64 * index, u8x64::load_array_ref(simd, pixels).simd_ge(least).to_bitmask());
            }
            list(64 * whole.len(), rest.iter().rev().fold(0, |found, &pixel| found << 1 | u64::from(pixel >= least)));
            count
        })
    }

    /// Counts the votes of up to [`TOGETHER`] angles.
    fn vote(&self, lists: &[&[u32]], first_angle: usize, votes: &mut [u32]) {
        let (angles, [left, top], shift) = (votes.len() / self.bins as usize, self.origin, self.column_bits);
        let normals: [_; TOGETHER] = std::array::from_fn(|angle| self.normal((first_angle + angle) as u32));
        let (bins, bias, floors) = (self.bins, self.bias, !self.is_in_radians());
        let zero = if floors { 0.0 } else { self.base_bin as f32 };
        let (least, last, whole) = (-zero, (bins - 1) as f32 - zero, WHOLE + zero);
        votes.fill(0);
        dispatch!(Token::current(), _simd => {
            let (mut xs, mut ys, mut cells) = ([0_f32; BATCH], [0_f32; BATCH], [[0_u32; BATCH]; TOGETHER]);
            for points in lists.iter().flat_map(|list| list.chunks(BATCH)) {
                for ((x, y), &point) in xs.iter_mut().zip(&mut ys).zip(points) {
                    *x = ((point & ((1 << shift) - 1)) as i32 - left) as f32;
                    *y = ((point >> shift) as i32 - top) as f32;
                }
                let padded = points.len().next_multiple_of(64);
                for ((angle, cells), [across, down]) in (0..).zip(&mut cells).zip(normals) {
                    for ((cell, x), y) in cells[..padded].iter_mut().zip(&xs).zip(&ys) {
                        let place = x * across + y * down + bias;
                        let place = if place > least { place } else { least };
                        let place = if place < last { place } else { last };
                        let rounded = place + whole;
                        *cell = rounded.to_bits() - WHOLE.to_bits() - u32::from(floors & (rounded - WHOLE > place)) + angle * bins;
                    }
                }
                if angles < TOGETHER {
                    cells[..angles].iter().flat_map(|cells| &cells[..points.len()]).for_each(|&cell| votes[cell as usize] += 1);
                    continue;
                }
                for point in 0..points.len().min(BATCH) {
                    for cells in &cells {
                        // SAFETY: the bin was clamped, and `votes` has all of these angles.
                        *unsafe { votes.get_unchecked_mut(cells[point] as usize) } += 1;
                    }
                }
            }
        });
    }

    /// Lists the keys of an angle's peaks, and counts them.
    fn find_peaks(&self, votes: &[u32], angle: usize, keys: &mut [u64]) -> usize {
        const STRETCH: usize = 32;
        let (choices, bins) = (&self.choices, self.bins as usize);
        let is_within = |value: f32, [least, greatest]: [f32; 2]| (least..=greatest).contains(&value);
        if !is_within(self.theta(angle as u32), choices.theta_range) {
            return 0;
        }
        let radius = choices.peak_radius as usize;
        let around = |middle: usize, count: usize| middle.saturating_sub(radius)..count.min(middle + radius + 1);
        let mut count = 0;
        for (index, stretch) in votes[angle * bins..][..bins].chunks(STRETCH).enumerate() {
            if !stretch.iter().fold(false, |any, &own| any | (own >= choices.threshold)) {
                continue;
            }
            for (bin, &own) in (index * STRETCH..).zip(stretch).filter(|&(_, &own)| own >= choices.threshold) {
                let beats = |other: usize| votes[other * bins..][around(bin, bins)].iter().all(|&rival| own >= rival);
                let stays = |other: usize| own > votes[other] || own == votes[other] && other >= angle * bins + bin;
                let is_peak = if self.is_in_radians() {
                    around(bin, bins).all(|rival| stays(angle * bins + rival))
                        && around(angle, self.angles as usize).all(|rival| stays(rival * bins + bin))
                } else {
                    beats(angle) && around(angle, self.angles as usize).all(beats)
                };
                if is_peak && is_within(self.rho(bin as u32), choices.rho_range) {
                    keys[count] = u64::from(!own) << u32::BITS | (angle * bins + bin) as u64;
                    count += 1;
                }
            }
        }
        count
    }
}
