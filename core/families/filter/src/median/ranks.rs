//! Medians of large windows of wide keys on the CPU, by counts of ranks that slide along a row.

use oxpp_base::os::memory::{self, Gather};
use oxpp_loops::window::{Block, RUN};

use super::cpu::{Middles, middle_ranks};
use crate::keys::Key;

/// Output pixels across a tile whose keys are ranked together.
const RANKED_WIDTH: usize = 64;

/// How many of a window's pixels have each level. It remembers a level, which the next median is near.
struct Histogram {
    counts: Vec<u32>,
    level: usize,
    below: usize,
}

impl Histogram {
    fn new(levels: usize) -> Self {
        Self { counts: memory::filled(0, levels), level: 0, below: 0 }
    }

    #[inline(always)]
    fn change(&mut self, level: usize, sign: i32) {
        self.counts[level] = self.counts[level].wrapping_add_signed(sign);
        self.below = self.below.wrapping_add_signed(if level < self.level { sign as isize } else { 0 });
    }

    /// The level of the pixel that has `rank` before it, and its rank among that level's pixels.
    #[inline(always)]
    fn seek(&mut self, rank: usize) -> (usize, usize) {
        while self.below > rank {
            self.level -= 1;
            self.below -= self.counts[self.level] as usize;
        }
        while self.below + self.counts[self.level] as usize <= rank {
            self.below += self.counts[self.level] as usize;
            self.level += 1;
        }
        (self.level, rank - self.below)
    }
}

/// Slides a window along `width` outputs and empties it again. `change(state, column, sign)` puts a
/// column in or takes it out, and `look(state, x)` sees each whole window.
#[inline(always)]
fn slide<T>(
    state: &mut T,
    window: usize,
    width: usize,
    change: impl Fn(&mut T, usize, i32),
    mut look: impl FnMut(&mut T, usize),
) {
    (0..window - 1).for_each(|column| change(state, column, 1));
    for x in 0..width {
        change(state, x + window - 1, 1);
        look(state, x);
        change(state, x, -1);
    }
    (width..width + window - 1).for_each(|column| change(state, column, -1));
}

/// A tile's keys are sorted. A level is then 64 ranks, with a bit for each that is in the window.
pub fn by_ranks<K: Key + Into<i32>>(block: &Block<'_, K>, middles: &mut Middles<'_, K>) {
    let (call, pitch) = (block.call, middles[0].len() / RUN);
    let (height, tile) = (block.count + call.y.window - 1, RANKED_WIDTH.max(call.x.window));
    let (mut sorted, mut ranks) = (Vec::new(), Vec::new());
    for (left, channel) in (0..block.width).step_by(tile).flat_map(|x| (0..call.channels).map(move |c| (x, c))) {
        let (width, first) = (tile.min(block.width - left), left * call.channels + channel);
        // Pixels are numbered down the columns.
        let key_at = |pixel: usize| block.rows[pixel % height][first + pixel / height * call.channels];
        sorted.clear();
        (0..(width + call.x.window - 1) * height)
            .map(|pixel| i64::from(key_at(pixel).into()) << 32 | pixel as i64)
            .gather_into(&mut sorted);
        sorted.sort_unstable();
        ranks.clear();
        memory::reserve(&mut ranks, sorted.len());
        ranks.resize(sorted.len(), 0);
        sorted.iter().enumerate().for_each(|(rank, entry)| ranks[*entry as u32 as usize] = rank);

        let levels = sorted.len().div_ceil(64);
        let mut window = (Histogram::new(levels), memory::filled(0_u64, levels));
        for r in 0..block.count {
            let change = |(histogram, members): &mut (Histogram, Vec<u64>), column: usize, sign| {
                for rank in &ranks[column * height + r..][..call.y.window] {
                    histogram.change(rank / 64, sign);
                    members[rank / 64] ^= 1 << (rank % 64);
                }
            };
            slide(&mut window, call.x.window, width, change, |(histogram, members), x| {
                for (out, rank) in middles.iter_mut().zip(middle_ranks(call)) {
                    let (level, within) = histogram.seek(rank);
                    let rest = (0..within).fold(members[level], |bits, _| bits & (bits - 1));
                    let entry = sorted[level * 64 + rest.trailing_zeros() as usize];
                    out[r * pitch + first + x * call.channels] = key_at(entry as u32 as usize);
                }
            });
        }
    }
}
