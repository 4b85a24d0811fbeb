//! Walks an image on the CPU. A task is a band of rows of one strip of columns.
//!
//! Source rows enter a ring, converted and with their borders, so the arithmetic sees plain slices
//! and no edges.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use oxpp_base::cpu;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, half};

use super::block::{Block, BlockScratch};
use super::call::WindowCall;
use super::lanewise::map_row;
use super::params::RUN;
use super::ring::{Ring, SLACK_BYTES};
use super::runs::SHARING_WINDOW;

/// The most scalars beyond its windows that the arithmetic reads, where it may be given the source's own rows.
const OVERRUN: usize = 128;
/// Bytes across a strip, so that the ring stays in the second-level cache.
const STRIP_BYTES: usize = 8 << 10;
/// The tallest window that is read in place.
const IN_PLACE_ROWS: usize = 9;
/// Shorter rows than this are copied whole, which costs less than treating their ends apart.
const IN_PLACE_BYTES: usize = 1024;
/// Rows in a task. Low ones keep many threads evenly busy.
const BAND: usize = 2 * RUN;

type Converter<'a, W> = &'a (dyn Fn(Token, &[u8], &mut [W]) + Sync);

/// How elements come to be of the type that the arithmetic works in.
#[derive(Clone, Copy)]
pub enum Load<'a, W> {
    /// From their bytes.
    Converted(Converter<'a, W>),
    /// They are of that type, and go through the ring: a walk down many of the source's rows would evict
    /// its own cache lines, if the step is a power of two.
    Copied,
    /// They are of that type, and long rows are read where they are, but for their ends.
    InPlace,
}

/// `count` values, and the slack that whole blocks of vectors need.
pub fn padded<T>(count: usize) -> usize {
    count.next_multiple_of(64) + SLACK_BYTES / size_of::<T>()
}

/// A [`Load`] of floats.
pub fn load_reals<T: Scalar, W: Scalar>() -> Load<'static, W> {
    match (T::INTEGER, size_of::<T>()) {
        (false, 2) => Load::Converted(&|token, from, to| half::widen(token, cast_slice(from), cast_slice_mut(to))),
        (false, _) => Load::InPlace,
        (true, _) => Load::Converted(&|token, from, to| map_row(token, cast_slice(from), to, T::cast)),
    }
}

/// Calls `make` for every block. `cost` is its work for a scalar, in bytes that take as long to move.
///
/// # Safety
/// The call must be as a `HostCall`'s. Unless `load` converts, the source's elements must be `W`.
pub(super) unsafe fn walk<W: Pod + Sync>(
    call: &WindowCall<'_>,
    cost: usize,
    load: Load<'_, W>,
    make: &(dyn Fn(&Block<'_, W>, &mut BlockScratch) + Sync),
) {
    let mut call = *call;
    for axis in [&mut call.x, &mut call.y].into_iter().filter(|axis| axis.window < SHARING_WINDOW) {
        // Such windows are summed alike wherever they are in a run.
        axis.lead = 0;
    }
    let (call, width, height) = (&call, call.size.width + call.x.lead, call.size.height + call.y.lead);
    let widest = (STRIP_BYTES / size_of::<W>().max(2) / call.channels).max(4 * call.x.window);
    let strip = width.div_ceil(width.div_ceil(widest)).next_multiple_of(64);
    let (strips, cost) = (width.div_ceil(strip), call.cost(cost));
    let band = band_rows(call.y.window, height, strips, cost);
    let (bands, output_pixel, store, is_far) =
        (height.div_ceil(band), call.output_pixel(), call.store(), call.is_far());
    let (token, interior) =
        (Token::current(), interior(call).filter(|_| matches!(load, Load::InPlace) && call.y.window <= IN_PLACE_ROWS));
    cpu::share(bands * strips, cost, &|tasks| {
        let converter = if let Load::Converted(load) = load { Some(load) } else { None };
        let convert = converter.map(|load| move |from: &[u8], to: &mut [u8]| load(token, from, cast_slice_mut(to)));
        let convert = convert.as_ref().map(|convert| convert as _);
        let widths = interior.map_or([0, strip, 0], |[start, end]| [strip, start, width.saturating_sub(end)]);
        let mut rings = widths.map(|width| Ring::new(call, token, width.min(strip), size_of::<W>(), convert));
        rings.iter_mut().filter(|_| interior.is_some()).for_each(Ring::reserve);
        let (mut scratch, mut next) = (BlockScratch::default(), (i64::MIN, 0));
        let mut rows = memory::with_capacity(RUN + call.y.window - 1);
        for task in tasks {
            let (left, top) = (task / bands * strip, task % bands * band);
            let right = width.min(left + strip);
            let [start, end] = interior.map_or([right; 2], |ends| ends.map(|end| end.clamp(left, right)));
            for row in (top..height.min(top + band)).step_by(RUN) {
                let (y, count) = (row as i64 - call.y.lead as i64, RUN.min(height - row));
                let needed = row..row + count + call.y.window - 1;
                // The widest part comes first, so that working memory is taken before anything is written.
                for (part, (ring, columns)) in rings.iter_mut().zip([start..end, left..start, end..right]).enumerate() {
                    let (x, width) = (columns.start as i64 - call.x.lead as i64, columns.len());
                    if width == 0 {
                        continue;
                    }
                    // SAFETY: the source is readable host memory, and the middle part is within the interior. The rows
                    // are cleared before the ring changes.
                    unsafe {
                        if part != 0 || source_rows(call, x, &needed, &mut rows).is_none() {
                            rows.clear();
                            ring.fill(x, width, needed.clone());
                            ring.lend(&mut rows);
                        }
                    }
                    let continues = std::mem::replace(&mut next, (x, y + RUN as i64)) == (x, y);
                    make(
                        &Block {
                            call,
                            token,
                            rows: &rows,
                            count,
                            width,
                            x,
                            y,
                            continues,
                            store,
                            is_far,
                            output_pixel,
                            thread: PhantomData,
                        },
                        &mut scratch,
                    );
                    rows.clear();
                }
            }
        }
        store.finish();
    });
}

/// A task loads its window's height anew, so a tall window has taller ones, while every thread still gets some.
fn band_rows(window: usize, height: usize, strips: usize, cost: usize) -> usize {
    if 2 * window <= BAND {
        return BAND;
    }
    let threads = cpu::threads_for(cost / cpu::TASK_COST);
    let rounds = (height * strips / (2 * window * threads)).max(1);
    height.div_ceil((rounds * threads / strips).max(1)).next_multiple_of(RUN)
}

/// The columns of outputs, from the first run's start, whose windows and overrun lie within the source's rows.
fn interior(call: &WindowCall<'_>) -> Option<[usize; 2]> {
    let origin = call.x.start - call.x.lead as i64;
    let reach = (call.x.window + OVERRUN.div_ceil(call.channels)) as i64;
    let start = ((-origin).max(0) as usize).next_multiple_of(64);
    let end = (call.x.size as i64 - origin - reach).max(0) as usize / 64 * 64;
    let pixels = end.min(call.size.width + call.x.lead).saturating_sub(start);
    (pixels >= 256 && pixels * call.channels * call.element_bytes >= IN_PLACE_BYTES).then_some([start, end])
}

/// Adds to `rows` a run's from output `x` on, unless one is a constant border. The last that is `needed` stands for
/// those beyond it.
///
/// # Safety
/// The source must be readable host memory, of elements `W`.
unsafe fn source_rows<W>(call: &WindowCall<'_>, x: i64, needed: &Range<usize>, rows: &mut Vec<&[W]>) -> Option<()> {
    let first = (call.x.start + x) as usize * call.channels;
    for row in (needed.start..needed.start + RUN + call.y.window - 1).map(|row| row.min(needed.end - 1)) {
        let y = call.source_row(row.saturating_sub(call.y.lead))?;
        // SAFETY: the border's index is a row of the source, whose elements are `W`.
        rows.push(&unsafe { slice::from_raw_parts(call.src.row(y).cast::<W>(), call.x.size * call.channels) }[first..]);
    }
    Some(())
}
