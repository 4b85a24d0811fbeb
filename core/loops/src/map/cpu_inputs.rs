//! Turns each kind of input into plain blocks of units for the CPU.

use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};

use super::rows::{BLOCK, computed_bytes};
use super::{Constants, InputKind, Padded, Unit};
use oxpp_base::simd::store::{Buffer, prefetch_ahead};
use oxpp_base::simd::{Token, half};
use oxpp_base::{Border, Plane};

/// The bytes of `units`, of which a row's last may be cut short.
pub fn span(plane: &Plane, unit: Unit, y: usize, units: &Range<usize>) -> *mut [u8] {
    let (start, end) = (units.start * unit.bytes(), plane.row_bytes.min(units.end * unit.bytes()));
    std::ptr::slice_from_raw_parts_mut(plane.row(y).wrapping_add(start), end - start)
}

/// Where an image has `units` that count from the start of row `y`, and go on into the next. Nothing need be there.
pub fn place_of(input: &InputKind, unit: Unit, y: usize, units: Range<usize>) -> *const [u8] {
    let InputKind::Image(plane) = input else { return &[] };
    let first = units.start * unit.bytes();
    let (y, first) = if first < plane.row_bytes { (y, first) } else { (y + 1, first - plane.row_bytes) };
    std::ptr::slice_from_raw_parts(plane.row(y).wrapping_add(first), units.len() * unit.bytes())
}

/// The address and step of `units` of `rows`, each followed by enough to make whole blocks: in the image if it has
/// them, and otherwise in `buffer`. For constants, [`repeat_constants`] must have filled the buffer, and a padded
/// image takes one row at a time. `None` stands for a step's first input.
///
/// # Safety
/// The input's rows must be readable, and the units must lie within the call.
#[inline(always)]
pub unsafe fn blocks(
    token: Token,
    input: &InputKind,
    unit: Unit,
    rows: &Range<usize>,
    units: &Range<usize>,
    buffer: &mut Buffer,
) -> Option<(*const u8, isize)> {
    let bytes = units.len().next_multiple_of(BLOCK) * computed_bytes(unit);
    Some(match input {
        InputKind::Image(plane) => {
            let first = span(plane, unit, rows.start, units);
            if first.len() == bytes && !unit.half {
                return Some((first.cast(), plane.step));
            }
            let buffer = buffer.first::<u8>(rows.len() * bytes);
            for (i, y) in rows.clone().enumerate() {
                // SAFETY: the span lies within a readable row.
                let (present, row) = (unsafe { &*span(plane, unit, y, units) }, &mut buffer[i * bytes..]);
                if unit.half {
                    prefetch_ahead(present.as_ptr(), present.len());
                    half::widen(token, cast_slice(present), cast_slice_mut(&mut row[..2 * present.len()]));
                } else {
                    row[..present.len()].copy_from_slice(present);
                }
            }
            (buffer.as_ptr(), bytes as isize)
        }
        InputKind::Constants(constants) => {
            let skipped = units.start % constants.period * computed_bytes(unit);
            (buffer.first::<u8>(skipped + bytes)[skipped..].as_ptr(), 0)
        }
        // SAFETY: its image is readable, and the call is on the host.
        InputKind::Padded(padded) => (unsafe { pad(padded, unit.bytes(), rows.start, units, buffer.first(bytes)) }, 0),
        InputKind::Output => return None,
    })
}

/// Fills the buffer of each input that is constants, for `length` units from any channel on.
pub fn repeat_constants(token: Token, inputs: &[InputKind], units: &[Unit], length: usize, buffers: &mut [Buffer]) {
    for ((input, unit), buffer) in inputs.iter().zip(units).zip(buffers) {
        if let InputKind::Constants(constants) = input {
            repeat(token, constants, *unit, length, buffer);
        }
    }
}

fn repeat(token: Token, constants: &Constants, unit: Unit, length: usize, buffer: &mut Buffer) {
    let (mut values, mut widened) = (constants.values, [0.0_f32; 16]);
    if let Some(table) = constants.table {
        // SAFETY: the table comes from a view in host memory.
        let bytes = unsafe { slice::from_raw_parts(table.data, table.row_bytes) };
        cast_slice_mut(&mut values)[..bytes.len()].copy_from_slice(bytes);
    }
    if unit.half {
        half::widen(token, cast_slice(&values), &mut widened);
    }
    let values: &[u8] = if unit.half { cast_slice(&widened) } else { cast_slice(&values) };
    let bytes = computed_bytes(unit);
    let row = buffer.first::<u8>((length + constants.period) * bytes);
    for (i, place) in row.chunks_exact_mut(bytes).take(constants.period).enumerate() {
        place.copy_from_slice(&values[i.min(constants.count - 1) * bytes..][..bytes]);
    }
    extend_pattern(row, constants.period * bytes);
}

/// Repeats the first `period` bytes of `row` to its end.
fn extend_pattern(row: &mut [u8], mut period: usize) {
    while period < row.len() {
        row.copy_within(..period.min(row.len() - period), period);
        period *= 2;
    }
}

/// # Safety
/// The padded image must be readable host memory.
unsafe fn pad(padded: &Padded, unit_bytes: usize, y: usize, units: &Range<usize>, buffer: &mut [u8]) -> *const u8 {
    let Padded { plane, placement, channels, values } = padded;
    let border = placement.border;
    let (pixel, width) = (channels * unit_bytes, placement.width as usize);
    let row = border.index(y as i64 - i64::from(placement.top), placement.height as usize);
    // SAFETY: the border's index is below the image's height, and the image's rows are readable.
    let row = row.map_or(&[][..], |y| unsafe { slice::from_raw_parts(plane.row(y), plane.row_bytes) });
    let start = (units.start * unit_bytes) as i64 - i64::from(placement.left) * pixel as i64;
    if let Some(present) = usize::try_from(start).ok().and_then(|start| row.get(start..start + buffer.len())) {
        return present.as_ptr();
    }
    let (mut done, wanted) = (0, units.len() * unit_bytes);
    while done < wanted {
        let at = start + done as i64;
        let (column, within, out) =
            (at.div_euclid(pixel as i64), at.rem_euclid(pixel as i64) as usize, &mut buffer[done..wanted]);
        let source = border.index(column, width).filter(|_| !row.is_empty());
        let bounces = matches!(border, Border::Mirror | Border::Reflect);
        done += match source {
            // Neighbours change places down to the row's start.
            Some(x) if bounces && x > 0 && border.index(column + 1, width) == Some(x - 1) => {
                let (count, mut from, mut byte) = (out.len().min((x + 1) * pixel - within), x * pixel, within);
                for to in &mut out[..count] {
                    *to = row[from + byte];
                    (from, byte) = if byte + 1 < pixel { (from, byte + 1) } else { (from.wrapping_sub(pixel), 0) };
                }
                count
            }
            // Neighbours stay neighbours up to the row's end.
            Some(x) if x as i64 == column || border == Border::Wrap || bounces => {
                // A reflection has the first pixel twice.
                let is_turn = border == Border::Reflect && x == 0 && border.index(column + 1, width) == Some(0);
                let count = out.len().min(if is_turn { pixel } else { row.len() - x * pixel } - within);
                out[..count].copy_from_slice(&row[x * pixel + within..][..count]);
                count
            }
            // One pixel repeats up to the image, or to the end.
            _ => {
                let value = source.map_or(cast_slice(values), |x| &row[x * pixel..]);
                let count = if at < 0 { out.len().min(at.unsigned_abs() as usize) } else { out.len() };
                for (i, byte) in out[..count].iter_mut().take(pixel).enumerate() {
                    *byte = value[(within + i) % pixel];
                }
                extend_pattern(&mut out[..count], pixel);
                count
            }
        };
    }
    buffer.as_ptr()
}
