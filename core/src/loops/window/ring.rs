//! The rows of a strip that the CPU's windows are over, converted and with their borders.

use std::ops::Range;
use std::slice;

use bytemuck::Pod;

use super::rows::SLACK_BYTES;
use super::{Call, RUN};
use crate::cpu::store::Buffer;

pub struct Ring<'a> {
    call: &'a Call,
    lines: Buffer,
    /// The elements that stand for a border's pixels.
    side: Buffer,
    /// Bytes in a converted scalar, and in a line.
    unit: usize,
    pitch: usize,
    length: usize,
    /// The strip, and those of its rows that are loaded. They count from the first run's first window.
    x: i64,
    held: Range<usize>,
}

impl<'a> Ring<'a> {
    pub fn new(call: &'a Call, strip: usize, unit: usize) -> Self {
        // An odd number of cache lines spreads a column of the ring over the cache's sets.
        let pitch = (((strip + call.x.window) * call.channels * unit).next_multiple_of(64) + SLACK_BYTES) | 64;
        let (lines, side) = Default::default();
        Self { call, lines, side, unit, pitch, length: RUN + call.y.window - 1, x: 0, held: 0..0 }
    }

    /// A run's rows.
    pub fn rows<W: Pod>(&mut self, first: usize) -> Vec<&[W]> {
        let (pitch, length) = (self.pitch / self.unit, self.length);
        let lines = self.lines.first::<W>(pitch * length);
        (first..first + length).map(|row| &lines[row % length * pitch..][..pitch]).collect()
    }

    /// Loads those of `rows` that it lacks, for `width` outputs from `x` on.
    ///
    /// # Safety
    /// The call's source must be readable, in host memory.
    pub unsafe fn fill(&mut self, x: i64, width: usize, rows: Range<usize>, load: &dyn Fn(&[u8], &mut [u8])) {
        let call = self.call;
        let (size, pixel) = (call.element_bytes, call.element_bytes * call.channels);
        let continues = self.x == x && (self.held.start..=self.held.end).contains(&rows.start);
        let missing = if continues { self.held.end } else { rows.start }..rows.end;
        (self.x, self.held) = (x, rows);

        let mut constant = [0; 32];
        for (to, bits) in constant.chunks_exact_mut(size).zip(call.border_bits) {
            to.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        let origin = call.x.start + x;
        let (first, end) = (origin.max(call.x.start), origin + (width + call.x.window - 1) as i64);
        let lines = self.lines.first::<u8>(self.pitch * self.length);
        for row in missing {
            let line = &mut lines[row % self.length * self.pitch..][..self.pitch];
            let y = call.y.start + row.saturating_sub(call.y.lead) as i64;
            // SAFETY: the caller vouches for the source's rows.
            let source = call
                .border
                .index(y, call.y.size)
                .map(|y| unsafe { slice::from_raw_parts(call.src.row(y), call.x.size * pixel) });
            let inside = 0_i64.clamp(first, end)..(source.map_or(0, |_| call.x.size) as i64).clamp(first, end);
            let mut convert = |columns: &Range<i64>, from: &[u8]| {
                let start = (columns.start - origin) as usize * call.channels * self.unit;
                load(from, &mut line[start..][..from.len() / size * self.unit]);
            };
            if let Some(source) = source.filter(|_| !inside.is_empty()) {
                convert(&inside, &source[inside.start as usize * pixel..inside.end as usize * pixel]);
            }
            for outside in [first..inside.start, inside.end..end].into_iter().filter(|range| !range.is_empty()) {
                let side = self.side.first::<u8>((outside.end - outside.start) as usize * pixel);
                for (to, column) in side.chunks_exact_mut(pixel).zip(outside.clone()) {
                    match source.zip(call.border.index(column, call.x.size)) {
                        Some((source, x)) if pixel == 1 => to[0] = source[x],
                        Some((source, x)) => to.copy_from_slice(&source[x * pixel..][..pixel]),
                        None => to.copy_from_slice(&constant[..pixel]),
                    }
                }
                convert(&outside, side);
            }
        }
    }
}
