//! Small medians on the CPU, by sorting networks on vectors.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::RUN;
use oxpp_loops::window::fold::Lane;

/// Bytes of each pixel of a window that [`Network::run`] sorts at a time, so that all stay in the
/// first-level cache.
pub const PIECE_BYTES: usize = 256;

/// Batcher's networks: the lists that each takes, the places that it orders in turn, and where that
/// leaves the result. The compiler drops the comparisons that do not lead to a median.
macro_rules! networks {
    ($($name:ident($lists:literal x $length:literal): $($low:literal-$high:literal)* => $($place:literal)*;)*) => {$(
        #[inline(always)]
        fn $name<S: Simd, V: SimdBase<S>>(mut lists: [[V; $length]; $lists]) -> [V; $lists * $length] {
            let v = lists.as_flattened_mut();
            $((v[$low], v[$high]) = (v[$low].min(v[$high]), v[$low].max(v[$high]));)*
            [$(v[$place]),*]
        }
    )*};
}

networks! {
    sort_3(1 x 3):
        1-2 0-1 2-1
        => 0 2 1;
    sort_5(1 x 5):
        0-1 3-4 2-3 4-3 0-2 3-2 1-4 1-3 4-2
        => 0 1 3 4 2;
    merge_3(2 x 3):
        0-3 2-5 2-3 1-4 1-2 4-3
        => 0 1 2 4 3 5;
    merge_5(2 x 5):
        0-5 4-9 4-5 2-7 2-4 7-5 1-6 3-8 3-6 1-2 3-4 6-7 8-5
        => 0 1 2 3 4 6 7 8 5 9;
    merge_10(2 x 10):
        0-10 8-18 8-10 4-14 4-8 14-10 2-12 6-16 6-12 2-4 6-8 12-14 16-10 1-11 9-19 9-11 5-15 5-9 15-11 3-13 7-17
        7-13 3-5 7-9 13-15 17-11 1-2 3-4 5-6 7-8 9-12 13-14 15-16 17-10 11-18
        => 0 1 2 3 4 5 6 7 8 9 12 13 14 15 16 17 10 11 18 19;
}

/// The middle of two sorted lists, of which the first is the longer.
#[inline(always)]
fn middle<S: Simd, V: SimdBase<S>, const M: usize, const N: usize>(a: [V; M], b: [V; N]) -> V {
    let rank = (M + N) / 2;
    let mut least = a[rank];
    for i in 1..=N {
        least = least.min(a[rank - i].max(b[i - 1]));
    }
    least
}

/// The medians of a run of rows, for a square window of 3 or 5. `out` has a padded row for each.
///
/// Each row of a window is sorted once. Two outputs, one above the other, share all rows but one, and
/// those rows are merged in pairs, which the next two outputs share too.
pub fn square<K: Lane>(token: Token, rows: &[&[K]], stride: usize, out: &mut [K], count: usize) {
    dispatch!(token, simd => square_in(simd, rows, stride, out, count));
}

#[inline(always)]
fn square_in<S: Simd, K: Lane>(simd: S, rows: &[&[K]], stride: usize, out: &mut [K], count: usize) {
    let (lanes, pitch, side) = (K::Vector::<S>::LEN, out.len() / RUN, rows.len() + 1 - RUN);
    let length = count.next_multiple_of(lanes);
    assert!(matches!(side, 3 | 5) && rows.iter().all(|row| length + (side - 1) * stride <= row.len()));
    for x in (0..length).step_by(lanes) {
        macro_rules! sorted {
            ($sort:ident, $row:expr, $($i:literal)*) => {{
                let row = rows[$row];
                $sort([[$({
                    let first = x + $i * stride;
                    // SAFETY: the assertion covers the last column of the last window.
                    K::Vector::<S>::from_slice(simd, unsafe { row.get_unchecked(first..first + lanes) })
                }),*]])
            }};
        }
        if side == 3 {
            let (mut first, mut second) = (sorted!(sort_3, 0, 0 1 2), sorted!(sort_3, 1, 0 1 2));
            for r in (0..RUN).step_by(2) {
                let (third, fourth) = (sorted!(sort_3, r + 2, 0 1 2), sorted!(sort_3, r + 3, 0 1 2));
                let shared = merge_3([second, third]);
                middle(shared, first).store_slice(&mut out[r * pitch + x..][..lanes]);
                middle(shared, fourth).store_slice(&mut out[(r + 1) * pitch + x..][..lanes]);
                (first, second) = (third, fourth);
            }
        } else {
            let (mut first, mut third) = (sorted!(sort_5, 0, 0 1 2 3 4), sorted!(sort_5, 2, 0 1 2 3 4));
            let mut upper = merge_5([sorted!(sort_5, 1, 0 1 2 3 4), third]);
            let mut fourth = sorted!(sort_5, 3, 0 1 2 3 4);
            for r in (0..RUN).step_by(2) {
                let fifth = sorted!(sort_5, r + 4, 0 1 2 3 4);
                let lower = merge_5([fourth, fifth]);
                let shared = merge_10([upper, lower]);
                middle(shared, first).store_slice(&mut out[r * pitch + x..][..lanes]);
                fourth = sorted!(sort_5, r + 5, 0 1 2 3 4);
                middle(shared, fourth).store_slice(&mut out[(r + 1) * pitch + x..][..lanes]);
                (first, third, upper) = (third, fifth, lower);
            }
        }
    }
}

/// The comparisons that bring the middle of any short list into place.
pub struct Network(Vec<[usize; 2]>);

impl Network {
    /// Batcher's merge exchange, less what does not lead to the middle.
    pub fn for_middle_of(length: usize) -> Self {
        let mut pairs = Vec::new();
        let halvings = |from: usize| std::iter::successors(Some(from), |n| Some(n / 2)).take_while(|n| *n > 0);
        let top = length.next_power_of_two() / 2;
        for bit in halvings(top) {
            let later = halvings(top).take_while(|span| *span > bit).map(|span| (span - bit, bit));
            for (distance, wanted) in [(bit, 0)].into_iter().chain(later) {
                pairs.extend((0..length - distance).filter(|i| i & bit == wanted).map(|i| [i, i + distance]));
            }
        }
        let mut needed: Vec<_> = (0..length).map(|i| i == (length - 1) / 2 || i == length / 2).collect();
        pairs.reverse();
        pairs.retain(|&[low, high]| {
            let matters = needed[low] || needed[high];
            (needed[low], needed[high]) = (matters, matters);
            matters
        });
        pairs.reverse();
        Self(pairs)
    }

    /// `pieces` has [`PIECE_BYTES`] for each place of the list.
    pub fn run<K: Lane>(&self, token: Token, pieces: &mut [K]) {
        dispatch!(token, simd => self.run_in(simd, pieces));
    }

    #[inline(always)]
    fn run_in<S: Simd, K: Lane>(&self, simd: S, pieces: &mut [K]) {
        let (lanes, piece) = (K::Vector::<S>::LEN, PIECE_BYTES / size_of::<K>());
        for [low, high] in &self.0 {
            let (before, after) = pieces.split_at_mut(high * piece);
            for (low, high) in
                before[low * piece..][..piece].chunks_exact_mut(lanes).zip(after[..piece].chunks_exact_mut(lanes))
            {
                let (a, b) = (K::Vector::<S>::from_slice(simd, low), K::Vector::<S>::from_slice(simd, high));
                a.min(b).store_slice(low);
                a.max(b).store_slice(high);
            }
        }
    }
}
