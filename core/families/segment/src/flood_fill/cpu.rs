//! Flood fill on the CPU. Rows are tested as the flood nears them, so its time follows the region's height.
//! If a region takes the flood too many steps, `winding` finds it.

use std::mem::MaybeUninit;
use std::ops::{ControlFlow, Range};
use std::slice;
use std::sync::{Mutex, PoisonError};

use fearless_simd::Simd;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, Point, Size, cpu};
use oxpp_loops::flood::{Flood, Marks};

use super::winding::reach_region;
use super::{FillParams, FillTotals};
use crate::runs::product;
use crate::runs::words::{WORD, WordScalar, bits_within, places, word_at};

/// The flood's steps for each word of the image, by when it has taken about as long as joining all runs would.
const STEPS_PER_WORD: usize = 8;

/// The bytes of the marks.
pub fn bytes(Size { width, height }: Size) -> usize {
    product([width.div_ceil(WORD), height, size_of::<Marks>()])
}

/// The scalars of a word of pixels of `N` channels.
type Pixels<T, const N: usize> = [[T; WORD]; N];

fn repeated<T: WordScalar, const N: usize>(pixel: [u32; 3]) -> Pixels<T, N> {
    std::array::from_fn(|part| std::array::from_fn(|i| T::saturating_from(pixel[(part * WORD + i) % N])))
}

/// Shares out `rows`, of `row_bytes` each, among threads.
fn share_rows(rows: Range<usize>, row_bytes: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    let band = cpu::TASK_COST.div_ceil(row_bytes);
    cpu::share(rows.len().div_ceil(band), rows.len() * row_bytes, &|tasks| {
        tasks.map(|task| rows.start + task * band).for_each(|start| work(start..rows.end.min(start + band)));
    });
}

/// # Safety
/// `image` must be writable pixels of `N` `T`s that hold the seed. `memory` must be aligned and hold its [`bytes`].
pub unsafe fn fill<T: WordScalar, const N: usize>(image: &Plane, params: &FillParams, memory: *mut u8) -> FillTotals {
    let (size, token) = (image.size(N * size_of::<T>()), Token::current());
    let (across, x, y) = (size.width.div_ceil(WORD), params.seed_x as usize, params.seed_y as usize);
    // SAFETY: the row is readable, and no such borrow lives while it is painted.
    let row = |y: usize| unsafe { slice::from_raw_parts(image.row(y).cast::<T>(), size.width * N) };
    let seed = std::array::from_fn(|c| if c < N { row(y)[x * N + c].into() } else { 0 });
    let bound = |given: [u32; 3], from_seed: fn(u32, u32) -> u32| {
        repeated::<T, N>(std::array::from_fn(
            |c| if params.is_relative { from_seed(seed[c], given[c]) } else { given[c] },
        ))
    };
    let bounds = [bound(params.low, u32::saturating_sub), bound(params.high, u32::saturating_add)];

    let test: &dyn Fn(&mut [Marks], Range<usize>) = &|words, rows| {
        let marks = Plane { data: words.as_mut_ptr().cast(), step: (across * size_of::<Marks>()) as isize, ..*image };
        share_rows(rows, image.row_bytes, &|rows| {
            dispatch!(token, simd => for y in rows {
                // SAFETY: the row's marks lie within `words`, and are this task's alone.
                test_row(simd, row(y), &bounds, unsafe { slice::from_raw_parts_mut(marks.row(y).cast(), across) });
            })
        });
    };
    // SAFETY: the memory holds the marks, which nothing else uses.
    let words = unsafe { slice::from_raw_parts_mut(memory.cast::<Marks>(), across * size.height) };
    let mut tested = y..y + 1;
    test(words, tested.clone());
    if !words[y * across + x / WORD].reach(1 << (x % WORD)) {
        return FillTotals { seed, ..Default::default() };
    }
    let (mut steps, can_join) = (0, u32::try_from(size.width * size.height).is_ok());
    let patience = words.len() * STEPS_PER_WORD / cpu::threads_for(size.width * size.height / cpu::TASK_COST).max(1);
    let flood = Flood::new(across, params.diagonal).spread(words, y, x / WORD..x / WORD + 1, |words, y| {
        if !tested.contains(&y) {
            // The taller the region is, the more rows are tested at once, until there is work for threads.
            let (Range { start, end }, more) = (tested.clone(), tested.len() / 4 + 2);
            let rows = if y < start { start.saturating_sub(more)..start } else { end..size.height.min(end + more) };
            tested = start.min(rows.start)..end.max(rows.end);
            test(words, rows);
        }
        steps += 1;
        if steps > patience && can_join { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if flood.is_break() {
        test(words, 0..tested.start);
        test(words, tested.end..size.height);
        tested = 0..size.height;
        reach_region(words, size, Point::new(x, y), params.diagonal);
    }

    let totals = Mutex::new(FillTotals { left: u32::MAX, top: u32::MAX, seed, ..Default::default() });
    let (values, has_boundary) =
        ([repeated::<T, N>(params.value), repeated(params.boundary_value)], params.has_boundary);
    let marks_of = |y: usize| if tested.contains(&y) { &words[y * across..][..across] } else { &[] };
    share_rows(tested.clone(), image.row_bytes, &|rows| {
        let mut own = FillTotals { left: u32::MAX, top: u32::MAX, ..Default::default() };
        dispatch!(token, simd => for y in rows {
            // SAFETY: the row is writable, and this task's alone.
            let row = unsafe { slice::from_raw_parts_mut(image.row(y).cast::<T>(), size.width * N) };
            for (index, &Marks { reached, .. }) in marks_of(y).iter().enumerate().filter(|(_, word)| word.reached != 0) {
                paint(simd, reached, &values[0], &mut row[index * WORD * N..]);
                if has_boundary {
                    let others = |index: usize| {
                        let at = |y: usize| marks_of(y).get(index).map_or(0, |word| word.reached);
                        let filled = at(y.saturating_sub(1)) & at(y) & at((y + 1).min(size.height - 1));
                        if index < across { !filled & bits_within(size.width, index) } else { 0 }
                    };
                    let (own, left, right) = (others(index), others(index.wrapping_sub(1)), others(index + 1));
                    let near_others = own | own << 1 | own >> 1 | left >> 63 | right << 63;
                    paint(simd, reached & near_others, &values[1], &mut row[index * WORD * N..]);
                }
                let (x, y) = ((index * WORD) as u32, y as u32);
                own.include(reached.count_ones().into(), [x + reached.trailing_zeros(), y, x + reached.ilog2(), y]);
            }
        });
        totals
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .include(own.pixels, [own.left, own.top, own.right, own.bottom]);
    });
    totals.into_inner().unwrap_or_else(PoisonError::into_inner)
}

impl FillTotals {
    #[inline(always)]
    fn include(&mut self, pixels: u64, [left, top, right, bottom]: [u32; 4]) {
        self.pixels += pixels;
        (self.left, self.top) = (self.left.min(left), self.top.min(top));
        (self.right, self.bottom) = (self.right.max(right), self.bottom.max(bottom));
    }
}

#[inline(always)]
fn test_row<S: Simd, T: WordScalar, const N: usize>(
    simd: S,
    row: &[T],
    [low, high]: &[Pixels<T, N>; 2],
    marks: &mut [Marks],
) {
    let spare = &mut MaybeUninit::uninit();
    for (index, marks) in marks.iter_mut().enumerate() {
        let mut passes = [0; N];
        for part in 0..N {
            let scalars = word_at(row, ((index * N + part) * WORD) as isize, spare);
            passes[part] = T::within(simd, scalars, &low[part], &high[part]);
        }
        *marks = Marks { reached: 0, members: whole_pixels(passes) & bits_within(row.len() / N, index) };
    }
}

/// Copies the pixels that have a bit to the start of `row`.
#[inline(always)]
fn paint<S: Simd, T: WordScalar, const N: usize>(simd: S, bits: u64, value: &Pixels<T, N>, row: &mut [T]) {
    match row.as_chunks_mut::<WORD>().0.first_chunk_mut::<N>() {
        Some(to) if bits == u64::MAX => *to = *value,
        Some(to) => {
            for (part, bits) in each_channel::<N>(bits).into_iter().enumerate() {
                T::blend(simd, bits, &value[part], &mut to[part]);
            }
        }
        None => {
            for x in places(bits) {
                row[x as usize * N..][..N].copy_from_slice(&value[0][..N]);
            }
        }
    }
}

/// Every third bit, as groups of one, two, four, eight, sixteen and all 22.
const THIRDS: [u64; 6] = {
    let (mut masks, mut i) = ([0; 6], 0);
    while i < 6 * 22 {
        let (step, bit) = (i / 22, i % 22);
        masks[step] |= 1 << (3 * (bit >> step << step) + bit % (1 << step));
        i += 1;
    }
    masks
};

/// The pixels that start in each of the three words of scalars, after that many scalars of the pixel before.
const PARTS: [(u32, u32); 3] = [(0, 0), (22, 2), (43, 1)];

/// A bit for each pixel, from a bit for each of its `N` scalars that must all be set.
#[inline(always)]
fn whole_pixels<const N: usize>(scalars: [u64; N]) -> u64 {
    if N == 1 {
        return scalars[0];
    }
    let mut pixels = 0;
    for (part, (first, skipped)) in PARTS.into_iter().enumerate() {
        let bits = (u128::from(scalars[(part + 1) % N]) << 64 | u128::from(scalars[part])) >> skipped;
        let mut packed = (bits & bits >> 1 & bits >> 2) as u64 & THIRDS[0] & u64::MAX >> skipped;
        for step in 0..5 {
            packed = (packed | packed >> (2 << step)) & THIRDS[step + 1];
        }
        pixels |= packed << first;
    }
    pixels
}

/// The reverse.
#[inline(always)]
fn each_channel<const N: usize>(pixels: u64) -> [u64; N] {
    let (mut scalars, mut carried) = ([pixels; N], 0);
    for (part, (first, skipped)) in PARTS.into_iter().enumerate().filter(|_| N == 3) {
        let mut spaced = pixels >> first & THIRDS[5];
        for step in (0..5).rev() {
            spaced = (spaced | spaced << (2 << step)) & THIRDS[step];
        }
        let bits = (u128::from(spaced) * 7) << skipped;
        (scalars[part], carried) = (bits as u64 | carried, (bits >> 64) as u64);
    }
    scalars
}
