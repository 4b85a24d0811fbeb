//! The rows of a strip that the CPU's windows are over, converted and with their borders.

use std::ops::Range;
use std::slice;

use bytemuck::Pod;
use oxpp_base::os::memory::Gather as _;
use oxpp_base::simd::store::Buffer;

use super::call::WindowCall;
use super::params::RUN;

/// The arithmetic works in whole blocks of vectors, so every row has this many spare bytes.
pub const SLACK_BYTES: usize = 512;

/// From elements to the arithmetic's type, both as bytes.
pub type Convert<'a> = &'a dyn Fn(&[u8], &mut [u8]);

pub struct Ring<'a> {
    call: &'a WindowCall<'a>,
    lines: Buffer,
    /// The elements that stand for a border's pixels, before they are converted.
    side: Buffer,
    /// For each pixel of the strip's left and right borders, the source column that stands for it.
    stand_ins: [Vec<Option<usize>>; 2],
    /// Bytes in a converted scalar, and in a line.
    unit: usize,
    pitch: usize,
    length: usize,
    /// The strip, and those of its rows that are loaded. They count from the first run's first window.
    x: i64,
    held: Range<usize>,
}

impl<'a> Ring<'a> {
    pub fn new(call: &'a WindowCall<'a>, strip: usize, unit: usize) -> Self {
        // An odd number of cache lines spreads a column of the ring over the cache's sets.
        let pitch = (((strip + call.x.window) * call.channels * unit).next_multiple_of(64) + SLACK_BYTES) | 64;
        let (length, (lines, side, stand_ins)) = (RUN + call.y.window - 1, Default::default());
        Self { call, lines, side, stand_ins, unit, pitch, length, x: i64::MIN, held: 0..0 }
    }

    /// Takes its memory now, so that it cannot run out after other rings' outputs are written.
    pub fn reserve(&mut self) {
        self.lines.reserve(self.pitch * self.length);
    }

    /// A run's rows.
    pub fn rows<W: Pod>(&mut self, first: usize) -> Vec<&[W]> {
        let (pitch, length) = (self.pitch / self.unit, self.length);
        let lines = self.lines.first::<W>(pitch * length);
        let (later, earlier) = lines.split_at(first % length * pitch);
        earlier.chunks_exact(pitch).chain(later.chunks_exact(pitch)).gather()
    }

    /// Loads those of `rows` that it lacks, for `width` outputs from `x` on. Without `convert` they are copied.
    ///
    /// # Safety
    /// The call's source must be readable, in host memory.
    pub unsafe fn fill(&mut self, x: i64, width: usize, rows: Range<usize>, convert: Option<Convert<'_>>) {
        let call = self.call;
        let (size, pixel) = (call.element_bytes, call.element_bytes * call.channels);
        let continues = self.x == x && (self.held.start..=self.held.end).contains(&rows.start);
        let missing = if continues { self.held.end } else { rows.start }..rows.end;
        let origin = call.x.start + x;
        let (first, end) = (origin.max(call.x.start), origin + (width + call.x.window - 1) as i64);
        let inside = 0_i64.clamp(first, end)..(call.x.size as i64).clamp(first, end);
        let sides = [first..inside.start, inside.end..end];
        for (stand_ins, side) in self.stand_ins.iter_mut().zip(&sides).filter(|_| self.x != x) {
            *stand_ins = side.clone().map(|column| call.border.index(column, call.x.size)).gather();
        }
        (self.x, self.held) = (x, rows);

        let mut constant = [0; 32];
        for (to, bits) in constant.chunks_exact_mut(size).zip(call.border_bits) {
            to.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        let (gather, constant, converted) = (gatherer(pixel), &constant[..pixel], call.channels * self.unit);
        let place = |columns: &Range<i64>| {
            (columns.start - origin) as usize * converted..(columns.end - origin) as usize * converted
        };
        let (lines, mut slot) = (self.lines.first::<u8>(self.pitch * self.length), missing.start % self.length);
        for row in missing {
            let line = &mut lines[slot * self.pitch..][..self.pitch];
            slot = if slot + 1 < self.length { slot + 1 } else { 0 };
            let mut load = |columns: &Range<i64>, from: &[u8]| match convert {
                Some(convert) => convert(from, &mut line[place(columns)]),
                None => line[place(columns)].copy_from_slice(from),
            };
            let Some(y) = call.border.index(call.y.start + row.saturating_sub(call.y.lead) as i64, call.y.size) else {
                let whole = self.side.first::<u8>((end - first) as usize * pixel);
                gather(&[], &[], constant, whole);
                load(&(first..end), whole);
                continue;
            };
            // SAFETY: the border's index is a row of the source, which is readable.
            let source = unsafe { slice::from_raw_parts(call.src.row(y), call.x.size * pixel) };
            if !inside.is_empty() {
                load(&inside, &source[inside.start as usize * pixel..inside.end as usize * pixel]);
            }
            for (stand_ins, columns) in self.stand_ins.iter().zip(&sides).filter(|(_, columns)| !columns.is_empty()) {
                let Some(convert) = convert else {
                    gather(source, stand_ins, constant, &mut line[place(columns)]);
                    continue;
                };
                let side = self.side.first::<u8>(stand_ins.len() * pixel);
                gather(source, stand_ins, constant, side);
                convert(side, &mut line[place(columns)]);
            }
        }
    }
}

/// Fills the last argument with a row's pixels at the given columns, and with the constant wherever there is none.
type Gather = fn(&[u8], &[Option<usize>], &[u8], &mut [u8]);

fn gatherer(pixel_bytes: usize) -> Gather {
    fn sized<const BYTES: usize>(row: &[u8], columns: &[Option<usize>], constant: &[u8], to: &mut [u8]) {
        let (pixels, constant) = (row.as_chunks::<BYTES>().0, constant.as_chunks::<BYTES>().0[0]);
        let (chosen, rest) = to.as_chunks_mut::<BYTES>().0.split_at_mut(columns.len());
        chosen.iter_mut().zip(columns).for_each(|(to, column)| *to = column.map_or(constant, |x| pixels[x]));
        if !rest.is_empty() {
            rest.fill(constant);
        }
    }
    macro_rules! by_size {
        ($($bytes:literal)*) => {
            match pixel_bytes {
                $($bytes => sized::<$bytes>,)*
                _ => unreachable!("no pixel has {pixel_bytes} bytes"),
            }
        };
    }
    by_size!(1 2 3 4 6 8 12 16 24 32)
}
