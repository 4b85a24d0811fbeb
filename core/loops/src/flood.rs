//! Spreads marks through connected pixels on the CPU, 64 at a time. It visits only what it reaches.

use std::ops::{ControlFlow, Range};

use oxpp_base::os::memory;

/// The pixels of a word, with the first in the lowest bit.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Marks {
    /// Whole runs of the members.
    pub reached: u64,
    /// Those that the flood may reach.
    pub members: u64,
}

impl Marks {
    pub const PIXELS: usize = u64::BITS as usize;

    /// Reaches each run of members that `touched` has a bit of. False if all had been reached.
    #[inline(always)]
    pub fn reach(&mut self, touched: u64) -> bool {
        let upwards = |seeds: u64, runs: u64| (runs.wrapping_add(seeds) ^ runs) & runs | seeds;
        let runs = self.members & !self.reached;
        let seeds = touched & runs;
        if seeds == 0 {
            return false;
        }
        let found = upwards(seeds, runs);
        let is_whole = found >> 1 & runs & !found == 0;
        self.reached |=
            if is_whole { found } else { upwards(found.reverse_bits(), runs.reverse_bits()).reverse_bits() };
        true
    }
}

/// A flood through rows of words with no gaps.
pub struct Flood {
    across: usize,
    diagonal: bool,
    /// The rows and words whose neighbours have yet to learn what they have reached.
    pending: Vec<(u32, Range<u32>)>,
}

impl Flood {
    /// With `diagonal`, pixels that share a corner are connected.
    pub fn new(across: usize, diagonal: bool) -> Self {
        Self { across, diagonal, pending: Vec::new() }
    }

    /// Reaches whatever is connected to the pixels that these words of row `y` have reached. It calls `prepare` with a
    /// row before it looks at that row, so the words may be filled in as they are needed. That may also end it.
    #[inline]
    pub fn spread(
        &mut self,
        words: &mut [Marks],
        y: usize,
        span: Range<usize>,
        mut prepare: impl FnMut(&mut [Marks], usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (across, height, reach) = (self.across, words.len() / self.across, usize::from(self.diagonal));
        let mut next = Some((y, span));
        while let Some((y, span)) = next {
            let span = along_row(&mut words[y * across..][..across], span);
            for other in [y.wrapping_sub(1), y + 1].into_iter().filter(|&other| other < height) {
                prepare(words, other)?;
                let rows = words.get_disjoint_mut([y, other].map(|y| y * across..(y + 1) * across));
                let [from, to] = rows.expect("they are different rows");
                let span = span.start.saturating_sub(reach)..across.min(span.end + reach);
                let mut changed = 0..0;
                for x in span {
                    let mut touched = from[x].reached;
                    if self.diagonal {
                        let beside = |x: usize| from.get(x).map_or(0, |word| word.reached);
                        touched |= touched << 1 | touched >> 1 | beside(x.wrapping_sub(1)) >> 63 | beside(x + 1) << 63;
                    }
                    if to[x].reach(touched) {
                        if changed.end != x {
                            self.defer(other, std::mem::replace(&mut changed, x..x));
                        }
                        changed.end = x + 1;
                    }
                }
                self.defer(other, changed);
            }
            next = self.pending.pop().map(|(y, span)| (y as usize, span.start as usize..span.end as usize));
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn defer(&mut self, y: usize, span: Range<usize>) {
        if !span.is_empty() {
            memory::push(&mut self.pending, (y as u32, span.start as u32..span.end as u32));
        }
    }
}

/// Follows runs from word to word, and returns the span with the words that this changes.
#[inline(always)]
fn along_row(row: &mut [Marks], Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    let mut x = start + 1;
    while x <= end && x < row.len() {
        let touched = row[x - 1].reached >> 63;
        end += usize::from(row[x].reach(touched) && x == end);
        x += 1;
    }
    x = end - 1;
    while x >= start && x > 0 {
        let touched = row[x].reached << 63;
        start -= usize::from(row[x - 1].reach(touched) && x == start);
        x -= 1;
    }
    start..end
}
