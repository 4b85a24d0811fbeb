//! The order in which the CPU's lanes take a tile's elements.

use std::ops::Range;

use oxpp_base::Element;
use oxpp_base::simd::store::{CACHE_LINE, Prefetcher};

use super::walk::{CHANNELS, TILE_ALIGNMENT, Tile, Walk};

pub const LANES: usize = TILE_ALIGNMENT;
/// Distant parts of a tile that are read together. One core gets a third more from memory that way.
pub const RUNS: usize = 4;
const REST_ELEMENTS: usize = 32 * LANES;

/// Runs of whole rounds of the lanes, in several rows or in one, and what they leave of those rows.
pub struct Pass {
    /// Each run's row and first element.
    starts: [(usize, usize); RUNS],
    pub rounds: usize,
    /// The runs' rows, from the first, that differ.
    rows: usize,
    left: Range<usize>,
}

/// With a mask there are no rounds, and everything is left.
#[inline]
pub fn passes<'a>(walk: &'a Walk<'_>, tile: &'a Tile) -> impl Iterator<Item = Pass> + 'a {
    let band = if walk.is_masked() { 0 } else { tile.rows.len() / RUNS };
    (0..tile.rows.len() - (RUNS - 1) * band).map(move |index| Pass::new(walk, tile, band, index))
}

impl Pass {
    #[inline(never)]
    fn new(walk: &Walk<'_>, Tile { columns, rows }: &Tile, band: usize, index: usize) -> Self {
        if index < band {
            let (starts, rounds) =
                (std::array::from_fn(|run| (rows.start + run * band + index, columns.start)), columns.len() / LANES);
            return Self { starts, rounds, rows: RUNS, left: columns.start + rounds * LANES..columns.end };
        }
        let rounds = if walk.is_masked() { 0 } else { columns.len() / (RUNS * LANES) };
        let (y, x) = (rows.start + (RUNS - 1) * band + index, |run| columns.start + run * rounds * LANES);
        Self { starts: std::array::from_fn(|run| (y, x(run))), rounds, rows: 1, left: x(RUNS)..columns.end }
    }

    #[inline(never)]
    pub fn runs<'a, T: Element>(&self, walk: &'a Walk<'_>, image: usize) -> [&'a [[T; LANES]]; RUNS] {
        let run = |(y, x): (usize, usize)| &walk.row::<T>(image, y)[x..].as_chunks().0[..self.rounds];
        // Written out, since `map` is not always inlined.
        [run(self.starts[0]), run(self.starts[1]), run(self.starts[2]), run(self.starts[3])]
    }
}

/// Rounds of both images, and a choice for each element: all ones, or zero.
type Chosen<'a, T> = ([&'a [[T; LANES]]; 2], &'a [[i8; LANES]]);

/// From `count` on, it chooses a round's last `count` elements.
static LAST: &[i8] = [[0; LANES], [-1; LANES]].as_flattened();

/// Serves what a pass leaves, padded to whole rounds.
pub struct Rest<T> {
    padded: [[T; LANES]; 2],
    chosen: [i8; REST_ELEMENTS + CHANNELS],
    /// Each row's elements that are still to be served.
    left: [(usize, Range<usize>); RUNS],
}

impl<T: Element> Rest<T> {
    pub fn new() -> Self {
        Self { padded: [[T::zeroed(); LANES]; 2], chosen: [0; REST_ELEMENTS + CHANNELS], left: Default::default() }
    }

    #[inline(never)]
    pub fn begin(&mut self, pass: &Pass) {
        self.left.iter_mut().zip(&pass.starts[..pass.rows]).for_each(|(left, (y, _))| *left = (*y, pass.left.clone()));
    }

    #[inline(never)]
    pub fn next<'a>(&'a mut self, walk: &'a Walk<'_>) -> Option<Chosen<'a, T>> {
        let (y, left) = self.left.iter_mut().find(|(_, left)| !left.is_empty())?;
        let count = if left.len() < LANES { left.len() } else { left.len().min(REST_ELEMENTS) / LANES * LANES };
        let elements = left.start..left.start + count;
        left.start += count;
        let (a, b) = (walk.row::<T>(0, *y), walk.row::<T>(1, *y));
        // The end of a row is its last whole round, less what has been taken.
        if let Some(start) = elements.end.checked_sub(LANES).filter(|_| count < LANES && !walk.is_masked()) {
            let round = |row: &'a [T]| row[start..elements.end].as_chunks().0;
            return Some(([round(a), round(b)], LAST[count..].as_chunks().0));
        }
        choose(walk, *y, elements.clone(), &mut self.chosen);
        let rows = [&a[elements.clone()], &b[elements]];
        if count >= LANES {
            return Some(([rows[0].as_chunks().0, rows[1].as_chunks().0], self.chosen.as_chunks().0));
        }
        self.padded.iter_mut().zip(rows).for_each(|(padded, row)| padded[..count].copy_from_slice(row));
        self.chosen[count..LANES].fill(0);
        Some((self.padded.each_ref().map(std::slice::from_ref), self.chosen.as_chunks().0))
    }
}

#[inline(never)]
fn choose(walk: &Walk<'_>, y: usize, elements: Range<usize>, chosen: &mut [i8; REST_ELEMENTS + CHANNELS]) {
    let Some(mask) = walk.mask_row(y) else { return chosen[..elements.len()].fill(-1) };
    let pixels = &mask[elements.start / walk.channels()..elements.end / walk.channels()];
    if walk.channels() == 1 {
        return chosen.iter_mut().zip(pixels).for_each(|(choice, &byte)| *choice = -i8::from(byte != 0));
    }
    // One store for each pixel, whose surplus the next overwrites.
    for (i, &byte) in pixels.iter().enumerate() {
        chosen[i * walk.channels()..][..CHANNELS].copy_from_slice(&[-i8::from(byte != 0); CHANNELS]);
    }
}

/// Asks for what a run holds a little after this round.
#[inline(always)]
pub fn prefetch_round<T>(soon: Prefetcher, round: &[T; LANES]) {
    const DISTANCE: usize = 512;
    for line in 0..size_of_val(round).div_ceil(CACHE_LINE) {
        soon.fetch(round.as_ptr().wrapping_byte_add(DISTANCE + line * CACHE_LINE).cast());
    }
}
