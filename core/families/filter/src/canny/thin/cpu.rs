//! Marks the candidates of thin edges on the CPU, from a ring of three rows of gradients.

use std::{array, slice};

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32};
use oxpp_base::os::memory;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, ElementType, cpu};
use oxpp_loops::flood::Marks;
use oxpp_loops::reduce::host_row;
use oxpp_loops::window::lanewise::{map_row, zip_rows};
use oxpp_loops::window::{HostCall, WindowCall};

use crate::canny::params::{THIN_TANGENT, ThinCannyTerms};
use crate::operator::GradientNorm;

const WORD: usize = Marks::PIXELS;
/// Marking a pixel takes as long as moving about this many bytes.
const PIXEL_COST: usize = 6;

// SAFETY: they only describe memory. Whoever writes it argues for that.
unsafe impl Sync for ThinCannyTerms {}

/// What holds gradients and their magnitudes. Where both hold them exactly, they give the same marks.
trait Lane: Pod + PartialOrd + Default + Sync {
    fn of_sum(sum: i32) -> Self;

    /// The greatest that is at most `limit`.
    fn of_limit(limit: f32) -> Self;

    /// A length is left squared.
    fn magnitudes(token: Token, norm: GradientNorm, gradients: [&[Self]; 2], out: &mut [Self]);

    /// Whether a gradient is nearest to the horizontal, whether to the vertical, and whether its signs differ.
    fn direction(x: Self, y: Self) -> [bool; 3];

    fn above<S: Simd>(simd: S, values: &[Self; WORD], limit: Self) -> u64;
}

/// For sums of magnitudes, with operators of up to 5x5.
impl Lane for i16 {
    #[inline(always)]
    fn of_sum(sum: i32) -> Self {
        sum as i16
    }

    fn of_limit(limit: f32) -> Self {
        limit as i16
    }

    fn magnitudes(token: Token, _: GradientNorm, gradients: [&[Self]; 2], out: &mut [Self]) {
        zip_rows(token, gradients, out, |[x, y]| x.abs() + y.abs());
    }

    #[inline(always)]
    fn direction(x: Self, y: Self) -> [bool; 3] {
        let flat = ((u32::from(x.unsigned_abs()) * THIN_TANGENT) >> 16) as i16;
        [y.abs() <= flat, y.abs() > flat + 2 * x.abs(), x ^ y < 0]
    }

    #[inline(always)]
    fn above<S: Simd>(simd: S, values: &[Self; WORD], limit: Self) -> u64 {
        let mut bits = 0;
        for (i, part) in values.as_chunks().0.iter().enumerate() {
            bits |= i16x32::load_array_ref(simd, part).simd_gt(limit).to_bitmask() << (32 * i);
        }
        bits
    }
}

impl Lane for f32 {
    #[inline(always)]
    fn of_sum(sum: i32) -> Self {
        sum as f32
    }

    fn of_limit(limit: f32) -> Self {
        limit
    }

    fn magnitudes(token: Token, norm: GradientNorm, gradients: [&[Self]; 2], out: &mut [Self]) {
        match norm {
            GradientNorm::Length => zip_rows(token, gradients, out, |[x, y]| x * x + y * y),
            _ => crate::operator::magnitudes(norm, token, gradients, out),
        }
    }

    /// The products are exact, like those within the GPU's fused steps.
    #[inline(always)]
    fn direction(x: Self, y: Self) -> [bool; 3] {
        const TANGENT: f64 = THIN_TANGENT as f64 / 65536.0;
        let (across, down) = (f64::from(x.abs()), f64::from(y.abs()));
        [down <= across * TANGENT, down > across * (TANGENT + 2.0), x * y < 0.0]
    }

    #[inline(always)]
    fn above<S: Simd>(simd: S, values: &[Self; WORD], limit: Self) -> u64 {
        let mut bits = 0;
        for (i, part) in values.as_chunks().0.iter().enumerate() {
            bits |= f32x16::load_array_ref(simd, part).simd_gt(limit).to_bitmask() << (16 * i);
        }
        bits
    }
}

/// Writes the gradients of a row. The buffer is the thread's own.
type Measure<'a, L> = &'a (dyn Fn(Token, usize, &mut Buffer, [&mut [L]; 2]) + Sync);

/// # Safety
/// As for [`mark`].
pub unsafe fn mark_image(call: &HostCall<'_>, terms: &ThinCannyTerms) {
    let (outer, middle) = (terms.weights.outer as i16, terms.weights.middle as i16);
    let outside = memory::filled(call.border_bits[0] as u8, call.size.width + call.x.window);
    let rows = SourceRows { call, outside: &outside };
    let three =
        (move |[a, b, c]: [i32; 3]| i32::from(outer) * (a + c) + i32::from(middle) * b, |[a, _, c]: [i32; 3]| c - a);
    let five =
        (|[a, b, c, d, e]: [i32; 5]| a + e + 4 * (b + d) + 6 * c, |[a, b, _, d, e]: [i32; 5]| e - a + 2 * (d - b));
    let seven = (
        |[a, b, c, d, e, f, g]: [i32; 7]| a + g + 6 * (b + f) + 15 * (c + e) + 20 * d,
        |[a, b, c, _, e, f, g]: [i32; 7]| g - a + 4 * (f - b) + 5 * (e - c),
    );
    // SAFETY: the caller vouches for the terms.
    unsafe {
        match (terms.weights.side, terms.norm) {
            (3, GradientNorm::Sum) => {
                mark::<i16>(terms, &|token, y, spare, out| rows.measure(token, three, y, spare, out))
            }
            (5, GradientNorm::Sum) => {
                mark::<i16>(terms, &|token, y, spare, out| rows.measure(token, five, y, spare, out))
            }
            (3, _) => mark::<f32>(terms, &|token, y, spare, out| rows.measure(token, three, y, spare, out)),
            (5, _) => mark::<f32>(terms, &|token, y, spare, out| rows.measure(token, five, y, spare, out)),
            _ => mark::<f32>(terms, &|token, y, spare, out| rows.measure(token, seven, y, spare, out)),
        }
    }
}

/// # Safety
/// As for [`mark`].
pub unsafe fn mark_gradients(gradients: [AnyView<'_>; 2], terms: &ThinCannyTerms) {
    let convert: Measure<'_, f32> = &|token, y, _, out| {
        for (view, out) in gradients.iter().zip(out) {
            match view.pixel().element {
                ElementType::I16 => map_row(token, host_row::<i16>(view, y), out, f32::from),
                _ => map_row(token, host_row::<i32>(view, y), out, f32::of_sum),
            }
        }
    };
    // SAFETY: the caller vouches for the terms.
    unsafe { mark(terms, convert) }
}

struct SourceRows<'a> {
    call: &'a WindowCall<'a>,
    /// A row of a constant border.
    outside: &'a [u8],
}

impl SourceRows<'_> {
    /// Weighs the columns, whose sums fit 16 bits, and then the rows.
    fn measure<L: Lane, const SIDE: usize>(
        &self,
        token: Token,
        (smooth, slope): (impl Fn([i32; SIDE]) -> i32 + Copy, impl Fn([i32; SIDE]) -> i32 + Copy),
        y: usize,
        spare: &mut Buffer,
        [across, down]: [&mut [L]; 2],
    ) {
        // The call's window has a margin of one, for the GPU's tiles.
        let (call, left, count) = (self.call, self.call.x.start + 1, across.len() + SIDE - 1);
        let rows: [_; SIDE] = array::from_fn(|i| call.source_row(y + 1 + i));
        let pixels = |column: usize, count: usize| {
            rows.map(|row| match row {
                // SAFETY: these pixels are under the call's windows, and nothing writes them meanwhile.
                Some(row) => unsafe { slice::from_raw_parts(call.src.row(row).add(column), count) },
                None => &self.outside[..count],
            })
        };
        let [first, end] = [0, call.x.size as i64].map(|edge| (edge - left).clamp(0, count as i64) as usize);
        let pitch = count.next_multiple_of(WORD);
        let (sums, slopes) = spare.first::<i16>(2 * pitch).split_at_mut(pitch);
        if first < end {
            let inside = pixels((left + first as i64) as usize, end - first);
            zip_rows(token, inside, &mut sums[first..end], move |column| smooth(widened(column)) as i16);
            zip_rows(token, inside, &mut slopes[first..end], move |column| slope(widened(column)) as i16);
        }
        for i in (0..first).chain(end..count) {
            let column = call.border.index(left + i as i64, call.x.size);
            let column = widened(column.map_or([self.outside[0]; SIDE], |x| pixels(x, 1).map(|pixel| pixel[0])));
            (sums[i], slopes[i]) = (smooth(column) as i16, slope(column) as i16);
        }
        zip_rows(token, array::from_fn(|i| &sums[i..]), across, move |row| L::of_sum(slope(widened(row))));
        zip_rows(token, array::from_fn(|i| &slopes[i..]), down, move |row| L::of_sum(smooth(widened(row))));
    }
}

#[inline(always)]
fn widened<T: Copy + Into<i32>, const N: usize>(values: [T; N]) -> [i32; N] {
    let mut wide = [0; N];
    for (wide, value) in wide.iter_mut().zip(values) {
        *wide = value.into();
    }
    wide
}

/// # Safety
/// The terms' marks must be writable: a word for each [`Marks::PIXELS`] of each row, with no gaps.
unsafe fn mark<L: Lane>(terms: &ThinCannyTerms, measure: Measure<'_, L>) {
    let ([width, height], frame) = (terms.size.map(|side| side as usize), terms.frame as usize);
    let (words, band) = (width.div_ceil(WORD), cpu::TASK_COST.div_ceil(width * PIXEL_COST).max(32));
    // A word of zeros lies on either side of each row.
    let (pitch, limits) = ((words + 2) * WORD, [terms.low, terms.high].map(L::of_limit));
    cpu::share(height.div_ceil(band), width * height * PIXEL_COST, &|tasks| {
        let (token, mut buffer, mut spare) = (Token::current(), Buffer::default(), Buffer::default());
        let ring = buffer.first::<L>(9 * pitch);
        ring.fill(L::default());
        // Rows count from 1 here, so that the one above the first has a number.
        let (start_of, mut next) = (|row: usize| row % 3 * 3 * pitch, 0);
        for y in tasks.flat_map(|task| task * band..height.min((task + 1) * band)) {
            for row in if (y..y + 3).contains(&next) { next } else { y }..y + 3 {
                let mut planes = ring[start_of(row)..].chunks_mut(pitch).map(|plane| &mut plane[WORD..][..width]);
                let [across, down, magnitudes] = array::from_fn(|_| planes.next().expect("a row has three planes"));
                if (1..=height).contains(&row) {
                    measure(token, row - 1, &mut spare, [across, down]);
                    L::magnitudes(token, terms.norm, [across, down], magnitudes);
                } else {
                    magnitudes.fill(L::default());
                }
            }
            next = y + 3;

            // SAFETY: the marks are writable, and this row's are this task's alone.
            let marks = unsafe { slice::from_raw_parts_mut(terms.marks.cast::<Marks>().add(y * words), words) };
            if y < frame || y + frame >= height {
                marks.fill(Marks::default());
                continue;
            }
            let gradients = [0, 1].map(|plane| &ring[start_of(y + 1) + plane * pitch + WORD..]);
            let magnitudes = [0, 1, 2].map(|row| &ring[start_of(y + row) + 2 * pitch + WORD - 1..]);
            let ends = [!(frame as u64), !((frame as u64) << ((width - 1) % WORD))];
            dispatch!(token, simd => mark_row(simd, gradients, magnitudes, limits, ends, marks));
        }
    });
}

/// The magnitudes start a pixel early. `ends` has the pixels of the first and the last word that may be candidates.
#[inline(always)]
fn mark_row<S: Simd, L: Lane>(
    simd: S,
    [across, down]: [&[L]; 2],
    [above, own, below]: [&[L]; 3],
    [low, high]: [L; 2],
    ends: [u64; 2],
    marks: &mut [Marks],
) {
    #[inline(always)]
    fn part<L, const N: usize>(row: &[L], start: usize) -> &[L; N] {
        row[start..].first_chunk().expect("rows are padded")
    }
    let last = marks.len() - 1;
    for (index, marks) in marks.iter_mut().enumerate() {
        let start = index * WORD;
        if L::above(simd, part(own, start + 1), low) == 0 {
            *marks = Marks::default();
            continue;
        }
        let (across, down) = (part::<L, WORD>(across, start), part::<L, WORD>(down, start));
        let [above, own, below]: [&[L; WORD + 2]; 3] = [part(above, start), part(own, start), part(below, start)];
        let mut peaks = [L::default(); WORD];
        for i in 0..WORD {
            let ([is_flat, is_steep, is_rising], middle) = (L::direction(across[i], down[i]), own[i + 1]);
            let beats = |earlier: L, later: L| (middle > earlier) & (middle >= later);
            let diagonal = is_rising & beats(above[i + 2], below[i]) | !is_rising & beats(above[i], below[i + 2]);
            let upright = is_steep & beats(above[i + 1], below[i + 1]) | !is_steep & diagonal;
            let is_peak = is_flat & beats(own[i], own[i + 2]) | !is_flat & upright;
            peaks[i] = if is_peak { middle } else { L::default() };
        }
        let allowed = if index == 0 { ends[0] } else { !0 } & if index == last { ends[1] } else { !0 };
        *marks = Marks { reached: 0, members: L::above(simd, &peaks, low) & allowed };
        marks.reach(L::above(simd, &peaks, high));
    }
}
