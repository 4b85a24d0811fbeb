//! Combines a row's windows on the CPU, where the order of the terms does not matter. Each level joins four
//! neighbouring spans of the level below, so the work grows with the logarithm of the window.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::store::{Buffer, CHUNK};

use super::block::Block;
use super::fold::{Lane, Step};
use super::rows::padded;

const RADIX: usize = 4;

/// For the rows of one block.
pub struct Spans<'a, A> {
    /// The levels above the row itself.
    levels: &'a mut [A],
    pitch: usize,
    channels: usize,
    /// A row's outputs, and the scalars that their windows cover.
    scalars: usize,
    reach: usize,
    /// The level and offset of each span that makes up a window.
    parts: Vec<(usize, usize)>,
    /// Where those start in the present row.
    starts: Vec<*const A>,
}

impl<'a, A: Lane> Spans<'a, A> {
    pub fn new<F: Step, W>(block: &Block<'_, W>, buffer: &'a mut Buffer) -> Self {
        let (width, channels) = (block.call.x.window, block.call.channels);
        // Spans that may overlap are always four, so that their loop is unrolled.
        let is_enough = |span: usize| if F::REPEATS { width <= RADIX * span } else { width / span <= RADIX + 2 };
        let depth = (0..).take_while(|&level| !is_enough(RADIX.pow(level))).count();
        let (mut parts, mut done) = (Vec::new(), 0);
        for (level, span) in (0..=depth).rev().map(|level| (level, RADIX.pow(level as u32))) {
            if F::REPEATS {
                parts.extend((0..RADIX).map(|i| (level, (i * span).min(width - span) * channels)));
                break;
            }
            parts.extend((done..width / span * span).step_by(span).map(|place| (level, place * channels)));
            done = width / span * span;
        }
        let reach = block.scalars() + (width - 1) * channels;
        let pitch = padded::<A>(reach);
        Self {
            levels: buffer.first(depth * pitch),
            pitch,
            channels,
            scalars: block.scalars(),
            reach,
            starts: vec![std::ptr::null(); parts.len()],
            parts,
        }
    }

    /// Takes a padded row, and returns the function that gives its results from any scalar on.
    #[inline(always)]
    pub fn of_row<'r, S: Simd, F: Step>(&'r mut self, simd: S, row: &'r [A]) -> impl Fn(usize) -> [A; CHUNK] + 'r {
        let (pitch, mut rest, mut below) = (self.pitch, &mut *self.levels, row);
        let (mut stride, mut count) = (self.channels, self.reach);
        while let Some(level) = rest.split_off_mut(..pitch) {
            count -= (RADIX - 1) * stride;
            let chunks = &mut level.as_chunks_mut::<CHUNK>().0[..count.div_ceil(CHUNK)];
            let spans = four(
                #[inline(always)]
                |i| &below[i * stride..].as_chunks::<CHUNK>().0[..chunks.len()],
            );
            for (i, chunk) in chunks.iter_mut().enumerate() {
                *chunk = join_four::<S, F, A>(
                    simd,
                    #[inline(always)]
                    |span| &spans[span][i],
                );
            }
            (below, stride) = (level, RADIX * stride);
        }
        let length = self.scalars.next_multiple_of(CHUNK);
        for (start, &(level, offset)) in self.starts.iter_mut().zip(&self.parts) {
            let level = level.checked_sub(1).map_or(row, |level| &self.levels[level * pitch..]);
            *start = level[offset..][..length].as_ptr();
        }
        let starts = &self.starts[..];
        let leading = four(
            #[inline(always)]
            |i| starts[i.min(starts.len() - 1)],
        );
        #[inline(always)]
        move |first| {
            assert!(first <= length - CHUNK);
            // SAFETY: `length` values are borrowed from each start, and the assertion keeps the chunk within them.
            let chunk = |start: *const A| unsafe { &*start.add(first).cast::<[A; CHUNK]>() };
            if F::REPEATS {
                return join_four::<S, F, A>(
                    simd,
                    #[inline(always)]
                    |span| chunk(leading[span]),
                );
            }
            let mut results = *chunk(leading[0]);
            for &later in &starts[1..] {
                join::<S, F, A>(simd, &mut results, chunk(later));
            }
            results
        }
    }
}

#[inline(always)]
fn four<T>(make: impl Fn(usize) -> T) -> [T; RADIX] {
    [make(0), make(1), make(2), make(3)]
}

#[inline(always)]
fn join_four<'a, S: Simd, F: Step, A: Lane>(simd: S, span: impl Fn(usize) -> &'a [A; CHUNK]) -> [A; CHUNK] {
    let mut results = *span(0);
    for i in 1..RADIX {
        join::<S, F, A>(simd, &mut results, span(i));
    }
    results
}

#[inline(always)]
fn join<S: Simd, F: Step, A: Lane>(simd: S, results: &mut [A; CHUNK], values: &[A; CHUNK]) {
    let lanes = A::Vector::<S>::LEN;
    for first in (0..CHUNK / lanes).map(|vector| vector * lanes) {
        let (results, values) = (&mut results[first..][..lanes], &values[first..][..lanes]);
        F::take(A::Vector::<S>::from_slice(simd, results), SimdBase::from_slice(simd, values)).store_slice(results);
    }
}
