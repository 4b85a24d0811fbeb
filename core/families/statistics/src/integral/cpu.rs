//! Scans bands of rows on the CPU.

use std::ops::{Add, Range};

use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, prefetch, store_lines};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Element, ElementType, cpu};
use oxpp_loops::reduce::{collect_shared, host_row, host_row_mut};

use super::cached;
use super::call::{IntegralCall, Summand};

/// Columns that the CPU scans at once.
const GROUP: usize = 16;
/// Columns in a window.
const LAG: usize = 8;

/// An output type, and the type in which its sums are exact.
pub trait Output: Element {
    type Sum: bytemuck::Pod + Default + Send + Sync;

    fn widen(part: i32) -> Self::Sum;
    fn add(a: Self::Sum, b: Self::Sum) -> Self::Sum;
    fn start(start: f64) -> Self::Sum;
    fn finish(sum: Self::Sum, start: Self::Sum) -> Self;
}

macro_rules! outputs {
    ($($type:ty: $sum:ty, $add:expr;)*) => {$(
        impl Output for $type {
            type Sum = $sum;

            #[inline(always)]
            fn widen(part: i32) -> $sum {
                part as $sum
            }

            #[inline(always)]
            fn add(a: $sum, b: $sum) -> $sum {
                $add(a, b)
            }

            #[inline(always)]
            fn start(start: f64) -> $sum {
                start as $sum
            }

            #[inline(always)]
            fn finish(sum: $sum, start: $sum) -> Self {
                $add(sum, start) as Self
            }
        }
    )*};
}

outputs! {
    i32: i32, i32::wrapping_add;
    f32: f64, Add::add;
    f64: f64, Add::add;
}

/// A type that holds the sum of a few terms: `u16` for pixels, and `i32` for their squares.
trait Window: bytemuck::Pod + Add<Output = Self> + Into<i32> {
    fn term(pixel: u8) -> Self;
}

impl Window for u16 {
    #[inline(always)]
    fn term(pixel: u8) -> Self {
        pixel.into()
    }
}

impl Window for i32 {
    #[inline(always)]
    fn term(pixel: u8) -> Self {
        (u16::from(pixel) * u16::from(pixel)).into()
    }
}

pub fn integrate_on_cpu<T: Output>(call: &mut IntegralCall<'_>) {
    if call.summand == Summand::Square { integrate::<T, i32>(call) } else { integrate::<T, u16>(call) }
}

fn integrate<T: Output, W: Window>(call: &mut IntegralCall<'_>) {
    let (call, size, token) = (&*call, call.src().size(), Token::current());
    let traffic = size.width * size.height * (1 + size_of::<T>());
    // Each band but the last is read twice, so there are no more than threads.
    let band_rows = size.height.div_ceil(cpu::threads_at_once(traffic).min(traffic.div_ceil(4 * cpu::TASK_COST)));
    let bands = size.height.div_ceil(band_rows);
    let rows_of = |band: usize| band * band_rows..size.height.min((band + 1) * band_rows);
    let columns = collect_shared(bands - 1, traffic, |band| column_sums::<T, W>(token, call, rows_of(band)));
    let store = Store::dense(traffic);
    cpu::share(bands, traffic, &|mine| {
        for band in mine {
            let mut buffer = Buffer::default();
            // The groups of sums then start on cache lines, in every row that is aligned like the first.
            let skew = call.dst().row(rows_of(band).start + 1).addr() % CACHE_LINE / size_of::<T>();
            let sums = &mut buffer.first::<T::Sum>(skew + GROUP + 1 + size.width + GROUP)[skew..];
            for above in &columns[..band] {
                sums[GROUP + 1..].iter_mut().zip(above).for_each(|(sum, more)| *sum = T::add(*sum, *more));
            }
            if band == 0 {
                // SAFETY: the call is borrowed mutably, and its output's first row is this task's alone.
                unsafe { host_row_mut(&call.dst(), 0) }.fill(T::finish(T::Sum::default(), T::start(call.start)));
            } else {
                (GROUP + 1..sums.len()).for_each(|x| sums[x] = T::add(sums[x - 1], sums[x]));
            }
            let is_plain = T::TYPE == ElementType::I32 && call.summand == Summand::Pixel && store != Store::Streaming;
            // SAFETY: the call is borrowed mutably, and each band is one task's alone.
            unsafe {
                if is_plain && size.width >= cached::LEAST_WIDTH {
                    cached::integrate_rows(token, call, rows_of(band), bytemuck::cast_slice_mut(&mut sums[GROUP..]));
                } else {
                    integrate_rows::<T, W>(token, call, rows_of(band), sums, store);
                }
            }
        }
        store.finish();
    });
}

fn column_sums<T: Output, W: Window>(token: Token, call: &IntegralCall<'_>, rows: Range<usize>) -> Vec<T::Sum> {
    let mut sums = oxpp_base::os::memory::filled(T::Sum::default(), call.src().size().width);
    dispatch!(token, simd => for y in rows {
        for (sum, &pixel) in sums.iter_mut().zip(host_row::<u8>(call.src(), y)) {
            *sum = T::add(*sum, T::widen(W::term(pixel).into()));
        }
    });
    sums
}

/// `sums` are those of the output row above, with a group's padding on either side.
///
/// A column's sum along its row is the one `LAG` columns before, plus the window in between, so no column waits
/// for its neighbour. A window is two sums of four pixels.
///
/// # Safety
/// Nothing else may use the output rows that end those source rows.
unsafe fn integrate_rows<T: Output, W: Window>(
    token: Token,
    call: &IntegralCall<'_>,
    rows: Range<usize>,
    sums: &mut [T::Sum],
    store: Store,
) {
    // The four that end before output column `x` are at `GROUP + 4 + x`. The first whole one starts a cache line.
    let (mut buffer, skew) = (Buffer::default(), (GROUP + 8).next_multiple_of(CACHE_LINE) - (GROUP + 8));
    let fours = &mut buffer.first::<W>(skew + sums.len() + 4)[skew..];
    dispatch!(token, simd => for y in rows {
        let (row, start, streaming) = (host_row::<u8>(call.src(), y), T::start(call.start), store == Store::Streaming);
        let (next_row, fours) = (row.as_ptr().wrapping_offset(call.src().plane().step), &mut fours[..]);
        for (x, &pixel) in row.iter().enumerate().take(3) {
            fours[GROUP + 5 + x] = fours[GROUP + 4 + x] + W::term(pixel);
        }
        for (four, pixels) in fours[GROUP + 8..].iter_mut().zip(row.windows(4)) {
            *four = (W::term(pixels[0]) + W::term(pixels[1])) + (W::term(pixels[2]) + W::term(pixels[3]));
        }
        // SAFETY: the call holds a mutable view of the output, and nothing else uses this row.
        let outputs = unsafe { host_row_mut::<T>(&call.dst(), y + 1) };
        // Groups follow the output's cache lines. Those at the ends are made aside.
        let (head, aligned) = outputs.split_at_mut(outputs.as_ptr().align_offset(CACHE_LINE).min(outputs.len()));
        let (whole, tail) = aligned.as_chunks_mut::<GROUP>();
        let (mut first, mut last) = ([[T::zeroed(); GROUP]], [[T::zeroed(); GROUP]]);
        let (mut along, mut x) = ([T::Sum::default(); LAG], head.len());
        for (outputs, streaming) in [(&mut first[..], false), (whole, streaming), (&mut last[..], false)] {
            for (output, sums) in outputs.iter_mut().zip(sums[x..].as_chunks_mut::<GROUP>().0) {
                prefetch(next_row.wrapping_add(x), 1);
                let fours = &fours[x..][..GROUP + 4];
                let (mut below, mut results) = (*sums, [T::zeroed(); GROUP]);
                for i in 0..GROUP {
                    along[i % LAG] = T::add(along[i % LAG], T::widen(fours[i].into() + fours[i + 4].into()));
                    below[i] = T::add(below[i], along[i % LAG]);
                    results[i] = T::finish(below[i], start);
                }
                (*sums, x) = (below, x + GROUP);
                let (from, to) = (results.as_ptr().cast(), output.as_mut_ptr().cast());
                // SAFETY: both are a group, which is whole cache lines, and only aligned ones are streamed.
                unsafe { store_lines(simd, from, to, size_of_val(&results), streaming) };
            }
        }
        head.copy_from_slice(&first[0][GROUP - head.len()..]);
        tail.copy_from_slice(&last[0][..tail.len()]);
    });
}
