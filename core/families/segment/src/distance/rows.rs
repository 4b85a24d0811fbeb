//! The second pass on the CPU: the column of each pixel's nearest site. Twin of `distance/rows.cuh`.
//!
//! That column never moves left as the pixel moves right. So it is found for the first pixel of each group by halving
//! the row, and those columns bound the candidates of the pixels between. The bounds of a row's groups add up to its
//! width, so trying every candidate on a whole group at once costs about the same whatever the shapes.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, i32x16};

const LANES: usize = 16;
/// Pixels that share their candidates.
const GROUP: usize = 2 * LANES;
/// Values that each of a row's buffers needs beyond its width.
pub const PADDING: usize = GROUP;
/// The squared rise of a column with no site, in an image that is not vast.
pub const NO_SQUARE: i32 = 1 << 30;

/// For a row of an image that is not vast.
pub struct RowSearch<'a, S: Simd> {
    simd: S,
    /// The squares of the rises, and then padding.
    heights: &'a [i32],
    last: i32,
    lanes: i32x16<S>,
}

impl<'a, S: Simd> RowSearch<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rises: &[i32], heights: &'a mut [i32]) -> Self {
        for (height, rise) in heights.iter_mut().zip(rises) {
            *height = rise.abs().min(1 << 15).pow(2);
        }
        heights[rises.len()..].fill(NO_SQUARE);
        Self { simd, heights, last: rises.len() as i32 - 1, lanes: i32x16::from_fn(simd, |lane| lane as i32) }
    }

    /// Gives each pixel's column and squared distance. `bounds` has two more values than there are whole groups.
    #[inline(always)]
    pub fn run(&self, bounds: &mut [i32], columns: &mut [i32], squares: &mut [i32]) {
        let groups = self.last as usize / GROUP + 1;
        bounds[0] = self.for_pixel(0, 0, self.last);
        bounds[groups] = self.for_pixel(self.last, bounds[0], self.last);
        for half in (0..groups.next_power_of_two().ilog2()).rev().map(|level| 1 << level) {
            for group in (half..groups).step_by(2 * half) {
                let (left, right) = (bounds[group - half], bounds[groups.min(group + half)]);
                bounds[group] = self.for_pixel((group * GROUP) as i32, left, right);
            }
        }
        let outputs = columns.as_chunks_mut::<GROUP>().0.iter_mut().zip(squares.as_chunks_mut::<GROUP>().0);
        for (group, (columns, squares)) in outputs.take(groups).enumerate() {
            let found = self.for_group((group * GROUP) as i32, bounds[group], bounds[group + 1]);
            for half in 0..2 {
                found[half].0.store_slice(&mut columns[half * LANES..][..LANES]);
                found[half].1.store_slice(&mut squares[half * LANES..][..LANES]);
            }
        }
    }

    #[inline(always)]
    fn square(&self, x: i32, column: i32) -> i32 {
        (column - x).pow(2) + self.heights[column as usize]
    }

    #[inline(always)]
    fn heights_from(&self, column: i32) -> i32x16<S> {
        i32x16::from_slice(self.simd, &self.heights[column as usize..][..LANES])
    }

    /// For one pixel, whose column is known to be from `left` to `right`. Looking further does no harm.
    #[inline(always)]
    fn for_pixel(&self, x: i32, left: i32, right: i32) -> i32 {
        let own = self.heights[x as usize];
        if own == 0 {
            return x;
        }
        if left == right {
            return left;
        }
        let reach = (own.min(self.square(x, left)).min(self.square(x, right)) as f32).sqrt() as i32 + 1;
        let (mut first, end) = (left.max(x - reach), right.min(x + reach));
        let (mut least, mut nearest) = (i32x16::splat(self.simd, i32::MAX), self.lanes);
        while first <= end {
            let dx = self.lanes + (first - x);
            let squares = dx * dx + self.heights_from(first);
            (least, nearest) = (least.min(squares), squares.simd_lt(least).select(dx, nearest));
            first += LANES as i32;
        }
        x + least.simd_eq(least.reduce_min()).select(nearest, i32x16::splat(self.simd, i32::MAX)).reduce_min()
    }

    /// The columns and squares of the group at `x`, whose first pixel's column is `left`, and the next group's `right`.
    ///
    /// A candidate starts with a handicap against `left`, and gains on it in a straight line along the group. A key is
    /// that handicap with the candidate's lane below it, so that one minimum finds both.
    #[inline(always)]
    fn for_group(&self, x: i32, left: i32, right: i32) -> [(i32x16<S>, i32x16<S>); 2] {
        const SHIFT: u32 = LANES.ilog2();
        let (zero, places) = (i32x16::splat(self.simd, 0), [self.lanes, self.lanes + LANES as i32]);
        if (self.heights_from(x) | self.heights_from(x + LANES as i32)).simd_eq(zero).all_true() {
            return [(places[0] + x, zero), (places[1] + x, zero)];
        }
        let (mut least, mut nearest) = ([zero; 2], [zero + left; 2]);
        let (to_left, mut first) = (self.square(x, left), left + 1);
        while first <= right {
            let (dx, hopeless) = (self.lanes + (first - x), (self.lanes + (first - left)) * (2 * (GROUP as i32 - 1)));
            let handicaps = dx * dx + self.heights_from(first) - to_left;
            if handicaps.simd_lt(hopeless).any_true() {
                let keys = (handicaps.min(hopeless) << SHIFT) + self.lanes;
                // Broadcasts from memory are free, and those from a register are not.
                let keys = std::hint::black_box(keys.as_array());
                for half in 0..2 {
                    let gain = places[half] * -2;
                    let key = self.least_key(keys, gain << SHIFT);
                    let excess = (key >> SHIFT) + gain * (first - left);
                    nearest[half] =
                        excess.simd_lt(least[half]).select((key & (LANES as i32 - 1)) + first, nearest[half]);
                    least[half] = least[half].min(excess);
                }
            }
            first += LANES as i32;
        }
        let (dx, height) = ([places[0] + (x - left), places[1] + (x - left)], self.heights[left as usize]);
        [(nearest[0], dx[0] * dx[0] + height + least[0]), (nearest[1], dx[1] * dx[1] + height + least[1])]
    }

    /// The least of `keys[i] + i * gain`, as a tree.
    #[inline(always)]
    fn least_key(&self, keys: &[i32; LANES], gain: i32x16<S>) -> i32x16<S> {
        let mut fours = [gain; 4];
        for (least, &[a, b, c, d]) in fours.iter_mut().zip(keys.as_chunks::<4>().0) {
            *least = (gain + b).min(a).min((gain + d).min(c) + (gain << 1));
        }
        let [a, b, c, d] = fours;
        (b + (gain << 2)).min(a).min((d + (gain << 2)).min(c) + (gain << 3))
    }
}

/// The columns of a row whose squares need 64 bits, from the lower envelope of its parabolas. `owners` and `starts`
/// hold the envelope's pieces.
pub fn search_vast(rises: &[i32], owners: &mut [i32], starts: &mut [i32], columns: &mut [i32]) {
    let square = |x: i32, column: i32| i64::from(column - x).pow(2) + i64::from(rises[column as usize]).pow(2);
    let (width, mut pieces) = (rises.len() as i32, 0);
    for column in 0..width {
        while pieces > 0 && square(starts[pieces - 1], column) < square(starts[pieces - 1], owners[pieces - 1]) {
            pieces -= 1;
        }
        let overtakes = |&owner: &i32| (square(0, column) - square(0, owner)) / i64::from(2 * (column - owner)) + 1;
        let start = owners[..pieces].last().map_or(0, overtakes);
        if start < width.into() {
            (owners[pieces], starts[pieces]) = (column, start as i32);
            pieces += 1;
        }
    }
    let mut end = rises.len();
    for (&owner, &start) in owners.iter().zip(&starts[..pieces]).rev() {
        columns[start as usize..end].fill(owner);
        end = start as usize;
    }
}
