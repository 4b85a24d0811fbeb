//! Shares a reduction's tiles among threads, and merges their totals in order.

use std::ops::Range;

use oxpp_base::simd::Token;

use super::lanes::{Constants, Fold, Lanes, Totals};
use super::tasks::reduce_shared;
use super::walk::{Tile, Walk};

/// Only the totals of `channels` are merged.
pub fn merged_totals(
    walk: &Walk<'_>,
    channels: Range<usize>,
    fold: Fold,
    constants: &Constants,
    inspect: &(dyn Fn(&Tile, &Totals) + Sync),
) -> Totals {
    let token = Token::current();
    let of_tile = |index| {
        let totals = fold(Lanes { token, walk, tile: walk.tile(index), constants });
        inspect(&walk.tile(index), &totals);
        totals
    };
    let merge = |mut totals: Totals, others: Totals| {
        for channel in channels.clone() {
            totals[channel].iter_mut().zip(others[channel]).for_each(|(field, other)| field.merge(other));
        }
        totals
    };
    reduce_shared(walk.tile_count(), walk.cost(), of_tile, merge).expect("it is not empty")
}
