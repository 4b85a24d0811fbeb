//! Pillow's resize of 8-bit images: a pass along each axis in fixed point, with bytes between the two.
//!
//! The pass along the rows turns a group of them into columns, so that both passes weigh whole vectors.

use std::ops::Range;
use std::slice;

use oxpp_base::Plane;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::simd::{Token, dispatch};

use super::bytes::{self, AHEAD, GROUP, PRECISION, Pair};
use crate::resize::axis::{Span, TapTable};

const ONE: f64 = (1 << PRECISION) as f64;

/// The nearest weight that the passes have. An `f32` holds it exactly.
pub fn quantise(weight: f64) -> f32 {
    ((weight * ONE + 0.5_f64.copysign(weight)).trunc() / ONE) as f32
}

fn pairs(weights: &[f32]) -> impl Iterator<Item = Pair> {
    let whole = |weight: Option<&f32>| weight.map_or(0, |weight| (weight * ONE as f32) as i32);
    weights.chunks(2).map(move |two| Pair::new([whole(two.first()), whole(two.get(1))]))
}

/// Everything about a resize but its images and its rows' taps.
pub struct FixedPlan {
    spans: Vec<Span>,
    pairs: Vec<Pair>,
    /// How many of those each output has.
    stride: usize,
    strips: Vec<Range<usize>>,
    channels: usize,
    down_first: bool,
}

#[derive(Default)]
pub struct Buffers {
    /// Rows after the pass down, and after the pass across.
    down: Buffer,
    across: Buffer,
    turned: [Buffer; 2],
    pairs: Vec<Pair>,
}

/// Rows of `row_bytes` in `buffer`, which fall in different cache sets and have room for a last vector.
fn rows_in(buffer: &mut Buffer, like: Plane, row_bytes: usize, height: usize) -> (Plane, &mut [u8]) {
    let pitch = ((row_bytes.div_ceil(GROUP) + 1) | 1) * GROUP;
    let rows = buffer.first(pitch * height.next_multiple_of(GROUP));
    (Plane { data: rows.as_mut_ptr(), step: pitch as isize, row_bytes, height, ..like }, rows)
}

impl FixedPlan {
    /// The taps must lie within the source.
    pub fn new(columns: TapTable, scale: f64, channels: usize, down_first: bool) -> Self {
        let (outputs, stride) = (columns.spans.len(), columns.taps.div_ceil(2));
        // A strip turns its first output's taps once more, so it is never much narrower than they are.
        let pixels = (AHEAD / channels).saturating_sub(columns.taps).max(4 * columns.taps);
        let width = ((pixels as f64 / scale.max(1.0)) as usize).max(1);
        Self {
            pairs: columns.windows_from(0).flat_map(|(_, weights)| pairs(weights)).gather(),
            spans: columns.spans,
            stride,
            strips: (0..outputs).step_by(width).map(|x| x..outputs.min(x + width)).gather(),
            channels,
            down_first,
        }
    }

    /// # Safety
    /// `src` must be readable and hold every tap of `rows`. `dst` must be writable, with a row for each of those.
    pub unsafe fn run(
        &self,
        token: Token,
        store: Store,
        buffers: &mut Buffers,
        [src, dst]: [Plane; 2],
        rows: &TapTable,
    ) {
        let Buffers { down, across, turned, pairs } = buffers;
        // SAFETY: it is given whole rows of the destination, which is writable.
        let put =
            |y: usize, row: &[u8]| store.write(token, row, unsafe { slice::from_raw_parts_mut(dst.row(y), row.len()) });
        // SAFETY: the source is readable and holds every tap, and each pass's output is the next one's whole source.
        unsafe {
            if !self.down_first {
                let (narrowed, result) = (self.across(token, src, across, turned), down.first(dst.row_bytes));
                for y in 0..dst.height {
                    weigh_down(token, narrowed, rows, y, pairs, result);
                    put(y, result);
                }
                return;
            }
            for top in (0..dst.height).step_by(GROUP) {
                let (shortened, _) = rows_in(down, src, src.row_bytes, GROUP.min(dst.height - top));
                for y in 0..shortened.height {
                    weigh_down(
                        token,
                        src,
                        rows,
                        top + y,
                        pairs,
                        slice::from_raw_parts_mut(shortened.row(y), src.row_bytes),
                    );
                }
                let done = self.across(token, shortened, across, turned);
                (0..done.height).for_each(|y| put(top + y, slice::from_raw_parts(done.row(y), done.row_bytes)));
            }
        }
    }

    /// Resizes each row of `src` into `buffer`.
    ///
    /// # Safety
    /// `src` must be readable.
    unsafe fn across(&self, token: Token, src: Plane, buffer: &mut Buffer, [wide, narrow]: &mut [Buffer; 2]) -> Plane {
        let channels = self.channels;
        let (dst, results) = rows_in(buffer, src, self.spans.len() * channels, src.height);
        let pitch = dst.step as usize;
        for (top, results) in (0..src.height).step_by(GROUP).zip(results.chunks_exact_mut(GROUP * pitch)) {
            let count = GROUP.min(src.height - top).next_multiple_of(16);
            for strip in &self.strips {
                let (spans, pairs) =
                    (&self.spans[strip.clone()], self.pairs[strip.start * self.stride..].chunks(self.stride));
                let (origin, end) = (spans[0].first as usize, spans[spans.len() - 1].end() as usize);
                let rows: [_; GROUP] = std::array::from_fn(|y| {
                    src.row((top + y).min(src.height - 1)).wrapping_add(origin * channels).cast_const()
                });
                let wide = wide.first::<[u8; GROUP]>(((end - origin) * channels).next_multiple_of(GROUP));
                let narrow = narrow.first::<[u8; GROUP]>((strip.len() * channels).next_multiple_of(GROUP));
                dispatch!(token, simd => {
                    let (wide, narrow, pixel) = (&mut *wide, &mut *narrow, channels * GROUP);
                    // SAFETY: these are the rest of each row of the readable source.
                    unsafe { bytes::gather(simd, &rows[..count], src.row_bytes - origin * channels, wide) };
                    let outputs = narrow.as_flattened_mut().chunks_exact_mut(pixel);
                    for ((span, pairs), sums) in spans.iter().zip(pairs).zip(outputs) {
                        let taps = &wide[(span.first as usize - origin) * channels..][..span.count * channels];
                        // SAFETY: `taps` holds a pixel of every row for each tap.
                        unsafe { bytes::weigh(simd, taps.as_ptr().cast(), pixel as isize, pairs, span.count, sums) };
                    }
                    bytes::scatter(simd, narrow, count, &mut results[strip.start * channels..], pitch);
                });
            }
        }
        Plane { data: results.as_mut_ptr(), ..dst }
    }
}

/// # Safety
/// `src` must be readable, with rows as long as `results`, and hold the taps of output `y`.
unsafe fn weigh_down(token: Token, src: Plane, rows: &TapTable, y: usize, buffer: &mut Vec<Pair>, results: &mut [u8]) {
    let span = rows.spans[y];
    buffer.clear();
    pairs(rows.weights(y)).gather_into(buffer);
    // SAFETY: the source has the span's rows, each as long as the results.
    dispatch!(token, simd => unsafe {
        bytes::weigh(simd, src.row(span.first as usize), src.step, buffer, span.count, results)
    });
}
