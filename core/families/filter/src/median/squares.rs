//! Medians of 3x3, 5x5 and 7x7 on the CPU, by sorting networks in registers.
//!
//! Each row of a window is sorted once. Two outputs, one above the other, share all rows but one, and those rows are
//! merged in pairs, which the next two outputs share too. A merge keeps only the ranks that can still be a median.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::Block;
use oxpp_loops::window::squares::{ROWS, Squares, store_squares};

use crate::keys::Key;

/// Batcher's networks: the lists that each takes, how many values it gives, the places that it orders in turn,
/// and where that leaves those values. The compiler drops the halves of comparisons that do not lead to a median.
macro_rules! networks {
    ($($name:ident($($list:ident: $length:literal),*) -> $count:literal:
        $($low:literal-$high:literal)* => $($place:literal)*;)*) => {$(
        #[inline(always)]
        fn $name<S: Simd, V: SimdBase<S>>($($list: [V; $length]),*) -> [V; $count] {
            let mut v = [[$($list[0]),*][0]; 0 $(+ $length)*];
            let mut rest = &mut v[..];
            $(rest.split_off_mut(..$length).expect("it has room for all").copy_from_slice(&$list);)*
            $((v[$low], v[$high]) = (v[$low].min(v[$high]), v[$low].max(v[$high]));)*
            [$(v[$place]),*]
        }
    )*};
}

networks! {
    sort_3(a: 3) -> 3:
        1-2 0-1 2-1
        => 0 2 1;
    sort_5(a: 5) -> 5:
        0-1 3-4 2-3 4-3 0-2 3-2 1-4 1-3 4-2
        => 0 1 3 4 2;
    sort_7(a: 7) -> 7:
        1-2 0-1 2-1 3-4 5-6 3-5 4-6 4-5 0-3 1-5 1-3 2-4 6-4 2-1 6-3 4-5
        => 0 2 1 6 3 4 5;
    middle_of_6(a: 3, b: 3) -> 4:
        0-3 2-5 2-3 1-4 1-2 4-3
        => 1 2 4 3;
    merge_5(a: 5, b: 5) -> 10:
        0-5 4-9 4-5 2-7 2-4 7-5 1-6 3-8 3-6 1-2 3-4 6-7 8-5
        => 0 1 2 3 4 6 7 8 5 9;
    merge_7(a: 7, b: 7) -> 14:
        0-7 4-11 4-7 2-9 6-13 6-9 2-4 6-7 9-11 1-8 5-12 5-8 3-10 3-5 10-8 1-2 3-4 5-6 10-7 8-9 12-11
        => 0 1 2 3 4 5 6 10 7 8 9 12 11 13;
    middle_of_20(a: 10, b: 10) -> 6:
        0-10 8-18 8-10 4-14 4-8 14-10 2-12 6-16 6-12 6-8 12-14 1-11 9-19 9-11 5-15 5-9 15-11 3-13 7-17 7-13 7-9 13-15
        7-8 9-12 13-14
        => 7 8 9 12 13 14;
    middle_of_28(a: 14, b: 14) -> 22:
        0-14 8-22 8-14 4-18 12-26 12-18 4-8 12-14 18-22 2-16 10-24 10-16 6-20 6-10 20-16 2-4 6-8 10-12 20-14 16-18 24-22
        1-15 9-23 9-15 5-19 13-27 13-19 5-9 13-15 19-23 3-17 11-25 11-17 7-21 7-11 21-17 3-5 7-9 11-13 21-15 17-19 25-23
        3-4 5-6 7-8 9-10 11-12 13-20 21-14 15-16 17-18 19-24 25-22
        => 3 4 5 6 7 8 9 10 11 12 13 20 21 14 15 16 17 18 19 24 25 22;
    middle_of_36(a: 22, b: 14) -> 8:
        0-22 16-22 8-30 8-16 30-22 4-26 20-26 12-34 12-20 12-16 20-30 2-24 18-24 10-32 10-18 32-24 6-28 14-28 14-18
        28-32 14-16 18-20 28-30 1-23 17-23 9-31 9-17 31-23 5-27 21-27 13-35 13-21 13-17 21-31 3-25 19-25 11-33 11-19
        7-29 15-29 7-11 15-19 11-13 15-17 19-21 13-14 15-16 17-18 19-20 21-28
        => 14 15 16 17 18 19 20 21;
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

macro_rules! sorted_rows {
    ($sort:ident, $squares:ident, $columns:tt, $($row:literal)*) => {
        [$(sorted_rows!(@row $sort, $squares, $row, $columns)),*]
    };
    (@row $sort:ident, $squares:ident, $row:literal, [$($column:literal)*]) => {
        $sort([$($squares.at($row, $column)),*])
    };
}

#[inline(always)]
fn of_three<S: Simd, K: Key>(squares: Squares<'_, S, K, 3>) -> [K::Vector<S>; ROWS] {
    let [a, b, c, d, e, f] = sorted_rows!(sort_3, squares, [0 1 2], 0 1 2 3 4 5);
    let (upper, lower) = (middle_of_6(b, c), middle_of_6(d, e));
    [middle(upper, a), middle(upper, d), middle(lower, c), middle(lower, f)]
}

#[inline(always)]
fn of_five<S: Simd, K: Key>(squares: Squares<'_, S, K, 5>) -> [K::Vector<S>; ROWS] {
    let [b, c, d, e] = sorted_rows!(sort_5, squares, [0 1 2 3 4], 1 2 3 4);
    let shared = merge_5(d, e);
    let upper = middle_of_20(merge_5(b, c), shared);
    let [a, f] = sorted_rows!(sort_5, squares, [0 1 2 3 4], 0 5);
    let (first, second) = (middle(upper, a), middle(upper, f));
    let [g] = sorted_rows!(sort_5, squares, [0 1 2 3 4], 6);
    let lower = middle_of_20(shared, merge_5(f, g));
    let [h] = sorted_rows!(sort_5, squares, [0 1 2 3 4], 7);
    [first, second, middle(lower, c), middle(lower, h)]
}

#[inline(always)]
fn of_seven<S: Simd, K: Key>(squares: Squares<'_, S, K, 7>) -> [K::Vector<S>; ROWS] {
    let [d, e, f, g] = sorted_rows!(sort_7, squares, [0 1 2 3 4 5 6], 3 4 5 6);
    let shared = middle_of_28(merge_7(d, e), merge_7(f, g));
    let [b, c] = sorted_rows!(sort_7, squares, [0 1 2 3 4 5 6], 1 2);
    let upper = middle_of_36(shared, merge_7(b, c));
    let [a, h] = sorted_rows!(sort_7, squares, [0 1 2 3 4 5 6], 0 7);
    let (first, second) = (middle(upper, a), middle(upper, h));
    let [i] = sorted_rows!(sort_7, squares, [0 1 2 3 4 5 6], 8);
    let lower = middle_of_36(shared, merge_7(h, i));
    let [j] = sorted_rows!(sort_7, squares, [0 1 2 3 4 5 6], 9);
    [first, second, middle(lower, c), middle(lower, j)]
}

/// Stores a block's medians. Its window's side is 3, 5 or 7.
pub fn store_medians<K: Key>(block: &Block<'_, K>, flip: u32, spare: &mut Buffer) {
    dispatch!(block.token, simd => store_in(simd, block, flip, spare));
}

#[inline(always)]
fn store_in<S: Simd, K: Key>(simd: S, block: &Block<'_, K>, flip: u32, spare: &mut Buffer) {
    match block.call.x.window {
        3 => store_squares(
            simd,
            block,
            spare,
            #[inline(always)]
            move |squares| K::rows_of::<S>(of_three(squares), flip),
        ),
        5 => store_squares(
            simd,
            block,
            spare,
            #[inline(always)]
            move |squares| K::rows_of::<S>(of_five(squares), flip),
        ),
        _ => store_squares(
            simd,
            block,
            spare,
            #[inline(always)]
            move |squares| K::rows_of::<S>(of_seven(squares), flip),
        ),
    }
}
