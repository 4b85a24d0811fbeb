//! The greatest key under a mask on the CPU. A run along the mask's row is covered by two spans whose length is a power
//! of two, so a disc costs in proportion to its height, and not to its area.

use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::fold::{Larger, Term, fold};
use oxpp_loops::window::{Block, RUN, WindowCall, padded};

use crate::keys::{Key, store_keys};

/// Each level takes as much memory as the window's rows do.
const MOST_LEVELS: u32 = 6;
/// Terms that take as long as a level's span.
const SPAN_COST: usize = 3;

pub struct MaskSpans {
    /// Level `k` has the greatest of each `2^k` pixels. The source is level 0.
    levels: u32,
    /// Their rows count through the levels in turn.
    terms: Vec<Term<()>>,
    /// In terms for each output.
    pub cost: usize,
}

impl MaskSpans {
    /// With as many levels as cost the least.
    pub fn new(call: &WindowCall<'_>, selects: impl Fn(usize, usize) -> bool) -> Self {
        let (mut runs, rows) = (Vec::<[usize; 3]>::new(), RUN + call.y.window - 1);
        for (row, column) in (0..call.y.window).flat_map(|row| (0..call.x.window).map(move |column| (row, column))) {
            match runs.last_mut() {
                _ if !selects(column, row) => {}
                Some([y, x, length]) if (*y, *x + *length) == (row, column) => *length += 1,
                _ => memory::push(&mut runs, [row, column, 1]),
            }
        }
        let cost = |levels: u32| {
            let spans: usize = runs.iter().map(|[.., length]| length.div_ceil(1 << length.ilog2().min(levels))).sum();
            spans + levels as usize * SPAN_COST * rows / RUN
        };
        let levels = (0..=MOST_LEVELS).min_by_key(|&levels| cost(levels)).unwrap_or(0);
        let terms = runs.iter().flat_map(|&[row, column, length]| {
            let level = length.ilog2().min(levels) as usize;
            // The last span overlaps the one before.
            let starts = (0..length).step_by(1 << level).map(move |start| column + start.min(length - (1 << level)));
            starts.map(move |start| Term { row: level * rows + row, offset: start * call.channels, tap: () })
        });
        Self { levels, terms: terms.gather(), cost: cost(levels) }
    }

    /// Makes and stores a block's outputs.
    pub fn store<K: Key>(&self, block: &Block<'_, K>, flip: u32, [levels, keys, results]: [&mut Buffer; 3]) {
        let (call, count) = (block.call, block.scalars());
        let reach = count + (call.x.window - 1) * call.channels;
        let (pitch, height) = (padded::<K>(reach) | (64 / size_of::<K>()), block.rows.len());
        let mut rows = memory::with_capacity((1 + self.levels as usize) * height);
        rows.extend_from_slice(block.rows);
        for (index, spans) in levels.first(self.levels as usize * height * pitch).chunks_exact_mut(pitch).enumerate() {
            let half = call.channels << (index / height);
            let halves = [0, half].map(|offset| Term { row: index, offset, tap: () });
            fold::<Larger, K>(block.token, &rows, &halves, K::LEAST, spans, reach - half);
            rows.push(spans);
        }
        let (keys, start) =
            (keys.first(padded::<K>(count)), if self.terms.is_empty() { K::LEAST_FINITE } else { K::LEAST });
        for r in 0..block.count {
            fold::<Larger, K>(block.token, &rows[r..], &self.terms, start, keys, count);
            store_keys(block, r, flip, keys, results);
        }
    }
}
