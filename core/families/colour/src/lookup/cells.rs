//! Where among a curve's levels to start looking for a value, so that the CPU need not bisect them all.

use oxpp_base::numeric::truncate_f32;

use super::curve::Level;

/// For each level. Most cells then hold one level or none.
const CELLS: usize = 4;

/// Equal parts of the levels' span.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    lowest: f32,
    scale: f32,
    /// For each, a level at or below all of its values, and one above them.
    brackets: &'a [[u32; 2]],
}

impl<'a> Cells<'a> {
    /// How many suit `count` levels and this many values. One is the whole curve.
    pub fn count(levels: usize, values: usize) -> usize {
        if values > CELLS * levels { (CELLS * levels).min(1 << u16::BITS) } else { 1 }
    }

    /// The brackets must have been [`fill`](Self::fill)ed for these levels.
    pub fn new<L: Level>(levels: &[L], brackets: &'a [[u32; 2]]) -> Self {
        let [lowest, highest] = [levels[0], levels[levels.len() - 1]].map(L::cast::<f32>);
        Self { lowest, scale: brackets.len() as f32 / (highest - lowest), brackets }
    }

    /// Among unsorted levels a result depends on the search, so each bracket is then the whole curve.
    pub fn fill<L: Level>(levels: &[L], brackets: &mut [[u32; 2]]) {
        let last = levels.len() - 1;
        brackets.fill([0, last as u32]);
        if !levels.is_sorted() {
            return;
        }
        let (Cells { lowest, scale, .. }, count, mut below) = (Cells::new(levels, brackets), brackets.len(), 0);
        for (cell, bracket) in (0..).zip(brackets) {
            let first = below.max(1) - 1;
            below +=
                levels[below..].iter().take_while(|level| cell_of(level.cast(), lowest, scale, count) <= cell).count();
            *bracket = [first as u32, below.min(last) as u32];
        }
    }

    #[inline(always)]
    pub fn cell<L: Level>(&self, x: L) -> u32 {
        cell_of(x.cast(), self.lowest, self.scale, self.brackets.len())
    }

    /// It holds the cell's values that are from the first level up to the last.
    #[inline(always)]
    pub fn bracket(&self, cell: u32) -> [usize; 2] {
        let [first, above] = self.brackets[cell as usize];
        [first as usize, above as usize]
    }
}

/// It never falls as `x` rises, however that rounds, so levels in earlier cells are lower and those in later ones higher.
#[inline(always)]
fn cell_of(x: f32, lowest: f32, scale: f32, count: usize) -> u32 {
    u32::from(truncate_f32::<u16>((x - lowest) * scale)).min(count as u32 - 1)
}
