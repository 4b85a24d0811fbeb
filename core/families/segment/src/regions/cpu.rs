//! Measures regions on the CPU, a run of a row at a time. Twin of `regions.cuh`.
//!
//! Each thread sums the labels that it has lately seen by itself. Until the end, `first[0]` is a pixel's index.

use std::slice;
use std::sync::{Mutex, PoisonError};

use fearless_simd::Simd;
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, Size};

use super::{RegionCall, RegionInfo};
use crate::bands::{bits_of, each_band, ones, with_neighbours};
use crate::runs::words::WORD;

const NONE: u32 = u32::MAX;
const NO_PIXELS: RegionInfo =
    RegionInfo { area: 0, outline: 0, reserved: 0, first: [NONE, 0], left: NONE, top: NONE, right: 0, bottom: 0 };
/// The labels that a thread sums at once.
const SLOTS: usize = 256;

impl RegionInfo {
    #[inline(always)]
    fn add(&mut self, part: &Self) {
        (self.area, self.outline) = (self.area + part.area, self.outline + part.outline);
        self.first[0] = self.first[0].min(part.first[0]);
        (self.left, self.top) = (self.left.min(part.left), self.top.min(part.top));
        (self.right, self.bottom) = (self.right.max(part.right), self.bottom.max(part.bottom));
    }
}

/// # Safety
/// The call's memory must be the host's.
pub(super) unsafe fn measure(call: &RegionCall) {
    let (size @ Size { width, .. }, table) = (call.size, Mutex::new(call.table));
    let rows = || (0..call.table.height).map(|label| call.table.row(label).cast::<RegionInfo>());
    // SAFETY: the table's rows are writable `RegionInfo`s, and no other thread is running.
    rows().for_each(|region| unsafe { region.write(NO_PIXELS) });
    each_band(size, 1, &|band| {
        let mut sums = Sums {
            slots: memory::filled((NONE, NO_PIXELS), SLOTS),
            finished: memory::with_capacity(SLOTS),
            table: &table,
        };
        // SAFETY: the call's memory is the host's, and the band's rows of the outlines are this thread's.
        dispatch!(Token::current(), simd => for y in band { unsafe { sums.add_row(simd, call, y) } });
        sums.flush();
        sums.finished = std::mem::take(&mut sums.slots);
        sums.flush();
    });
    for region in rows() {
        // SAFETY: as at the start.
        let region = unsafe { &mut *region };
        let first = region.first[0];
        region.first = if region.outline > 0 { [first % width as u32, first / width as u32] } else { [0; 2] };
        if region.area == 0 {
            *region = RegionInfo::default();
        }
    }
}

struct Sums<'a> {
    /// Each label's is its remainder.
    slots: Vec<(u32, RegionInfo)>,
    /// Those that have lost their slot.
    finished: Vec<(u32, RegionInfo)>,
    table: &'a Mutex<Plane>,
}

impl Sums<'_> {
    #[inline(always)]
    unsafe fn add_row(&mut self, simd: impl Simd, call: &RegionCall, y: usize) {
        let Size { width, height } = call.size;
        // SAFETY: the rows are the labels'.
        let row = |y| unsafe { slice::from_raw_parts(call.labels.row(y).cast::<u32>(), width) };
        let (rows, mut spare) = ([row(y.saturating_sub(1)), row(y), row((y + 1).min(height - 1))], [[0; WORD + 2]; 3]);
        for x in (0..width).step_by(WORD) {
            let [spare_above, spare_own, spare_below] = &mut spare;
            let (above, below) = (with_neighbours(rows[0], x, spare_above), with_neighbours(rows[2], x, spare_below));
            let (own, count) = (with_neighbours(rows[1], x, spare_own), WORD.min(width - x));
            let (mut inner, mut goes_on) = ([0; WORD], [0; WORD]);
            for i in 0..WORD {
                let differences = |row: &[u32; WORD + 2]| {
                    (row[i] ^ own[i + 1]) | (row[i + 1] ^ own[i + 1]) | (row[i + 2] ^ own[i + 1])
                };
                inner[i] = if differences(above) | differences(own) | differences(below) == 0 { u8::MAX } else { 0 };
                goes_on[i] = if own[i + 1] == own[i + 2] { u8::MAX } else { 0 };
            }
            if let Some(outlines) = call.outlines {
                // SAFETY: the row is writable, and the caller's.
                unsafe { outlines.row(y).add(x).copy_from_nonoverlapping(inner.as_ptr(), count) };
            }
            let (outline, mut start) = (bits_of(simd, &inner, 0), 0);
            for last in ones(bits_of(simd, &goes_on, 0) | 1 << (count - 1)) {
                let outline = (outline & u64::MAX >> (WORD - 1 - last)) >> start;
                let first = if outline == 0 { NONE } else { (y * width + x + start) as u32 + outline.trailing_zeros() };
                let (left, right, y) = ((x + start) as u32, (x + last) as u32, y as u32);
                let (area, outline) = (right + 1 - left, outline.count_ones());
                self.add(
                    own[last + 1],
                    &RegionInfo { area, outline, reserved: 0, first: [first, 0], left, top: y, right, bottom: y },
                );
                start = last + 1;
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, label: u32, run: &RegionInfo) {
        let slot = &mut self.slots[label as usize % SLOTS];
        if slot.0 == label {
            return slot.1.add(run);
        }
        self.finished.push(std::mem::replace(slot, (label, *run)));
        if self.finished.len() == SLOTS {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let table = self.table.lock().unwrap_or_else(PoisonError::into_inner);
        for (label, sum) in self.finished.drain(..).filter(|(label, _)| (*label as usize) < table.height) {
            // SAFETY: the table has that row, and the lock keeps other threads from it.
            unsafe { &mut *table.row(label as usize).cast::<RegionInfo>() }.add(&sum);
        }
    }
}
