//! Turns each kind of input into plain blocks of units for the CPU.

use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};

use super::rows::{BLOCK, computed_bytes};
use super::{Constants, InputKind, Padded, Unit};
use oxpp_base::simd::store::{Buffer, prefetch_ahead};
use oxpp_base::simd::{Token, half};
use oxpp_base::{Border, Plane};

/// Beyond this many equal pixels, copying those that are there beats storing each.
const FILLED_PIXELS: usize = 64;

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

/// Where a padded image's `units` of row `y` are: in the image if it has as many bytes from there on as `buffer`, and
/// otherwise in that.
///
/// # Safety
/// The padded image must be readable host memory.
pub unsafe fn pad(padded: &Padded, unit_bytes: usize, y: usize, units: &Range<usize>, buffer: &mut [u8]) -> *const u8 {
    let Padded { plane, placement, channels, .. } = padded;
    let (pixel, row) = (channels * unit_bytes, y as i64 - i64::from(placement.top));
    let row = placement.border.index(row, placement.height as usize);
    // SAFETY: the border's index is below the image's height, and the image's rows are readable.
    let row = row.map_or(&[][..], |y| unsafe { slice::from_raw_parts(plane.row(y), plane.row_bytes) });
    let start = (units.start * unit_bytes) as i64 - i64::from(placement.left) * pixel as i64;
    if let Some(present) = usize::try_from(start).ok().and_then(|start| row.get(start..start + buffer.len())) {
        return present.as_ptr();
    }
    let surround = match pixel {
        1 => surround::<1>,
        2 => surround::<2>,
        3 => surround::<3>,
        4 => surround::<4>,
        6 => surround::<6>,
        8 => surround::<8>,
        12 => surround::<12>,
        16 => surround::<16>,
        bytes => unreachable!("no padded pixel has {bytes} bytes"),
    };
    surround(padded, row, start, &mut buffer[..units.len() * unit_bytes]);
    buffer.as_ptr()
}

/// Fills `out` with a `row` and its border, from byte `start` on. An empty row is all the constant.
fn surround<const PIXEL: usize>(padded: &Padded, row: &[u8], start: i64, mut out: &mut [u8]) {
    let (border, row, constant) = (padded.placement.border, row.as_chunks::<PIXEL>().0, cast_slice(&padded.values));
    let index = |column: i64| if row.is_empty() { None } else { border.index(column, row.len()) };
    let pixel_at = |column: i64| index(column).map_or(constant.as_chunks().0[0], |x| row[x]);
    let (mut column, within) = (start.div_euclid(PIXEL as i64), start.rem_euclid(PIXEL as i64) as usize);
    if within > 0 {
        let part;
        (part, out) = out.split_at_mut(out.len().min(PIXEL - within));
        part.copy_from_slice(&pixel_at(column)[within..][..part.len()]);
        column += 1;
    }
    let (mut pixels, rest) = out.as_chunks_mut::<PIXEL>();
    while !pixels.is_empty() {
        let count = match (index(column), index(column + 1)) {
            // Neighbours stay neighbours up to the row's end, or change places down to its start.
            (Some(x), Some(next)) if next == x + 1 => {
                let count = pixels.len().min(row.len() - x);
                pixels[..count].copy_from_slice(&row[x..][..count]);
                count
            }
            (Some(x), Some(next)) if next + 1 == x && border != Border::Wrap => {
                pixels.iter_mut().zip(row[..=x].iter().rev()).for_each(|(to, from)| *to = *from);
                pixels.len().min(x + 1)
            }
            // One pixel repeats up to the image, or to the end. Otherwise it stands at a turn.
            _ => {
                let stays = row.len() < 2 || matches!(border, Border::Constant | Border::Replicate);
                let count = match column {
                    ..0 if stays => pixels.len().min(column.unsigned_abs() as usize),
                    _ if stays && column >= row.len() as i64 => pixels.len(),
                    _ => 1,
                };
                let (value, first) = (pixel_at(column), count.min(FILLED_PIXELS));
                pixels[..first].fill(value);
                extend_pattern(pixels[..count].as_flattened_mut(), first * PIXEL);
                count
            }
        };
        (pixels, column) = (&mut pixels[count..], column + count as i64);
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&pixel_at(column)[..rest.len()]);
    }
}
