//! The rows of a strip that the CPU's windows are over, converted and with their borders.

use std::ops::Range;
use std::slice;

use bytemuck::{Pod, bytes_of, bytes_of_mut};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::os::memory::Gather as _;
use oxpp_base::simd::store::{Buffer, CACHE_LINE};
use oxpp_base::simd::{Token, dispatch};

use super::call::WindowCall;
use super::params::RUN;
use super::pixels::{Pixel, by_pixel_size, constant_pixel, gather};

/// The arithmetic works in whole blocks of vectors, so every row has this many spare bytes.
pub const SLACK_BYTES: usize = 512;
/// Up to this height, windows load from all their columns alike, so rows are aligned for the stores that fill them.
const SHORT_WINDOW: usize = 7;
/// From this many pixels on, a border of one value is filled along its rows.
const LONG_SIDE: usize = 16;

/// From elements to the arithmetic's type, both as bytes.
pub type Convert<'a> = &'a dyn Fn(&[u8], &mut [u8]);

pub struct Ring<'a> {
    call: &'a WindowCall<'a>,
    token: Token,
    /// Without it, rows are copied.
    convert: Option<Convert<'a>>,
    lines: Buffer,
    /// The elements that stand for a border's pixels, before they are converted.
    side: Buffer,
    /// Bytes in a converted scalar, and in a line.
    unit: usize,
    pitch: usize,
    length: usize,
    strip: Option<Strip>,
    /// The rows that are loaded. They count from the first run's first window.
    held: Range<usize>,
    /// The line of the first.
    first_slot: usize,
}

/// Where a strip's pixels come from, which is the same for all its rows.
struct Strip {
    /// Its first output.
    x: i64,
    /// Bytes of a line before its row, and of a converted pixel.
    shift: usize,
    converted: usize,
    /// The source's columns that it has, and the bytes of a line that they take.
    inside: Range<usize>,
    inside_place: Range<usize>,
    /// Its left and right borders.
    sides: [Side; 2],
    /// Whether those only repeat what is inside, so that they can be copied from the line.
    repeats_inside: bool,
    /// A constant border's pixel, as it is and converted.
    constants: [Pixel; 2],
}

struct Side {
    /// In a line's bytes.
    place: Range<usize>,
    /// For each pixel, the source column that stands for it.
    stand_ins: Vec<Option<usize>>,
}

impl<'a> Ring<'a> {
    pub fn new(
        call: &'a WindowCall<'a>,
        token: Token,
        strip: usize,
        unit: usize,
        convert: Option<Convert<'a>>,
    ) -> Self {
        let bytes = ((strip + call.x.window) * call.channels * unit).next_multiple_of(CACHE_LINE);
        // An odd number of cache lines spreads a column of the ring over the cache's sets.
        let pitch = (CACHE_LINE + bytes + SLACK_BYTES) | CACHE_LINE;
        let (length, (lines, side)) = (RUN + call.y.window - 1, Default::default());
        Self { call, token, convert, lines, side, unit, pitch, length, strip: None, held: 0..0, first_slot: 0 }
    }

    /// Takes its memory now, so that it cannot run out after other rings' outputs are written.
    pub fn reserve(&mut self) {
        self.lines.reserve(self.pitch * self.length);
    }

    /// Adds to `rows` those of the run that was loaded last.
    ///
    /// # Safety
    /// They must not be used once the ring is filled again, or dropped.
    pub unsafe fn lend<W: Pod>(&mut self, rows: &mut Vec<&[W]>) {
        let (pitch, shift) = (self.pitch, self.strip.as_ref().map_or(0, |strip| strip.shift));
        let (lines, first) = (self.lines.first::<W>(pitch * self.length / size_of::<W>()), self.first_slot);
        let (lines, count) = (lines.as_ptr().wrapping_byte_add(shift), (pitch - shift) / size_of::<W>());
        for slots in [first..self.length, 0..first] {
            // SAFETY: these are the lines from their shifts on, which are whole scalars. They last until the next fill.
            slots.map(|slot| unsafe { slice::from_raw_parts(lines.byte_add(slot * pitch), count) }).gather_into(rows);
        }
    }

    /// Loads those of `rows` that it lacks, for `width` outputs from `x` on.
    ///
    /// # Safety
    /// The call's source must be readable, in host memory.
    pub unsafe fn fill(&mut self, x: i64, width: usize, rows: Range<usize>) {
        let is_same_strip = self.strip.as_ref().is_some_and(|strip| strip.x == x);
        // A few rows are copied again for less than it costs to go round the ring.
        let repays = self.convert.is_some() || self.call.y.window > 3;
        let continues = repays && is_same_strip && (self.held.start..=self.held.end).contains(&rows.start);
        let mut missing = if continues { self.held.end } else { rows.start }..rows.end;
        let length = self.length;
        let wrapped = |slot: usize| if slot < length { slot } else { slot - length };
        self.first_slot = if continues { wrapped(self.first_slot + (rows.start - self.held.start)) } else { 0 };
        let mut slot = wrapped(self.first_slot + (missing.start - rows.start));
        if !is_same_strip {
            self.strip = Some(self.strip_at(x, width));
        }
        self.held = rows;

        let Self { call, token, convert, pitch, ref mut side, .. } = *self;
        let (strip, lines) = (self.strip.as_ref().expect("it was just set"), self.lines.first::<u8>(pitch * length));
        while !missing.is_empty() {
            let count = missing.len().min(length - slot).min(2 * RUN);
            let (batch, lines) = (missing.start..missing.start + count, &mut lines[slot * pitch..]);
            // SAFETY: the source is readable.
            dispatch!(token, simd => unsafe { strip.load(simd, call, convert, side, batch.clone(), lines, pitch) });
            if strip.repeats_inside {
                by_pixel_size!(strip.converted, repeat_inside(strip, lines, pitch, count));
            }
            (missing.start, slot) = (batch.end, wrapped(slot + count));
        }
    }

    fn strip_at(&self, x: i64, width: usize) -> Strip {
        let call = self.call;
        let (size, converted, origin) = (call.element_bytes, call.channels * self.unit, call.x.start + x);
        let (first, end) = (origin.max(call.x.start), origin + (width + call.x.window - 1) as i64);
        let inside = 0_i64.clamp(first, end)..(call.x.size as i64).clamp(first, end);
        let offset = |column: i64| (column - origin) as usize * converted;
        let shift = if call.y.window <= SHORT_WINDOW { offset(inside.start).wrapping_neg() % CACHE_LINE } else { 0 };
        let place = |columns: &Range<i64>| shift + offset(columns.start)..shift + offset(columns.end);
        let sides = [first..inside.start, inside.end..end].map(|columns| Side {
            place: place(&columns),
            stand_ins: columns.map(|column| call.border.index(column, call.x.size)).gather(),
        });
        let repeats_inside =
            sides.iter().flat_map(|side| &side.stand_ins).flatten().all(|&column| inside.contains(&(column as i64)));

        let constant = constant_pixel(call);
        let mut constants = [constant; 2];
        if let Some(convert) = self.convert {
            convert(&bytes_of(&constant)[..size * call.channels], &mut bytes_of_mut(&mut constants[1])[..converted]);
        }
        let columns = if inside.is_empty() { 0..0 } else { inside.start as usize..inside.end as usize };
        Strip { x, shift, converted, inside: columns, inside_place: place(&inside), sides, repeats_inside, constants }
    }
}

impl Strip {
    /// Fills `lines` with `rows`, but for sides that repeat the inside.
    ///
    /// # Safety
    /// The call's source must be readable, in host memory.
    #[inline(always)]
    #[allow(clippy::too_many_arguments, reason = "they are the ring's fields, which are borrowed apart")]
    unsafe fn load<S: Simd>(
        &self,
        simd: S,
        call: &WindowCall<'_>,
        convert: Option<Convert<'_>>,
        spare: &mut Buffer,
        rows: Range<usize>,
        lines: &mut [u8],
        pitch: usize,
    ) {
        let (src, pixel) = (call.src, call.element_bytes * call.channels);
        let (inside, place) = (self.inside.start * pixel..self.inside.end * pixel, self.inside_place.clone());
        let (row_bytes, repeats_inside) = (call.x.size * pixel, self.repeats_inside);
        for (slot, row) in rows.enumerate() {
            let line = &mut lines[slot * pitch..][..pitch];
            let Some(row) = call.source_row(row.saturating_sub(call.y.lead)) else {
                let whole = self.sides[0].place.start..self.sides[1].place.end;
                by_pixel_size!(self.converted, gather(&[], &[], &self.constants[1], &mut line[whole]));
                continue;
            };
            // SAFETY: the border's index is a row of the source, which is readable.
            let source = unsafe { slice::from_raw_parts(src.row(row), row_bytes) };
            match convert {
                Some(convert) => convert(&source[inside.clone()], &mut line[place.clone()]),
                None => copy(simd, &source[inside.clone()], &mut line[place.clone()]),
            }
            if !repeats_inside {
                self.load_sides(source, pixel, convert, spare, line);
            }
        }
    }

    fn load_sides(
        &self,
        source: &[u8],
        pixel: usize,
        convert: Option<Convert<'_>>,
        spare: &mut Buffer,
        line: &mut [u8],
    ) {
        for Side { place, stand_ins } in self.sides.iter().filter(|side| !side.place.is_empty()) {
            let Some(convert) = convert else {
                by_pixel_size!(pixel, gather(source, stand_ins, &self.constants[0], &mut line[place.clone()]));
                continue;
            };
            let elements = spare.first::<u8>(stand_ins.len() * pixel);
            by_pixel_size!(pixel, gather(source, stand_ins, &self.constants[0], elements));
            convert(elements, &mut line[place.clone()]);
        }
    }
}

/// For short rows, a call of `memcpy` would take longer than the copy.
#[inline(always)]
fn copy<S: Simd>(simd: S, from: &[u8], to: &mut [u8]) {
    let lanes = S::u8s::LEN;
    let Some(last) = from.len().checked_sub(lanes) else { return to.copy_from_slice(from) };
    assert!(to.len() == from.len());
    let mut first = 0;
    loop {
        // SAFETY: `first` never passes `last`, from which both have a whole vector.
        let (from, to) =
            unsafe { (from.get_unchecked(first..first + lanes), to.get_unchecked_mut(first..first + lanes)) };
        S::u8s::from_slice(simd, from).store_slice(to);
        if first == last {
            return;
        }
        first = last.min(first + lanes);
    }
}

/// Fills the sides of the first `count` lines from their insides.
fn repeat_inside<const BYTES: usize>(strip: &Strip, lines: &mut [u8], pitch: usize, count: usize) {
    let constant = bytes_of(&strip.constants[1]).as_chunks::<BYTES>().0[0];
    assert!(strip.repeats_inside && strip.sides[1].place.end <= pitch && count * pitch <= lines.len());
    let place_of = |column: usize| strip.inside_place.start + (column - strip.inside.start) * BYTES;
    for side in &strip.sides {
        if side.stand_ins.len() >= LONG_SIDE && side.stand_ins.iter().all(|column| *column == side.stand_ins[0]) {
            for line in lines.chunks_exact_mut(pitch).take(count) {
                let pixel = side.stand_ins[0].map_or(constant, |column| line[place_of(column)..].as_chunks().0[0]);
                line[side.place.clone()].as_chunks_mut().0.fill(pixel);
            }
            continue;
        }
        let lines = lines.as_mut_ptr();
        for (to, stand_in) in side.place.clone().step_by(BYTES).zip(&side.stand_ins) {
            let from = stand_in.map(place_of);
            for line in (0..count).map(|row| lines.wrapping_add(row * pitch)) {
                // SAFETY: both pixels lie before the right side's end, which the assertion keeps within the line.
                unsafe { *line.add(to).cast() = from.map_or(constant, |from| *line.add(from).cast()) };
            }
        }
    }
}
