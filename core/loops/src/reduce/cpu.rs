//! Shares a reduction's tiles among threads, and merges their totals in order.

use std::ops::Range;

use oxpp_base::simd::Token;

use super::lanes::{Fold, Lanes};
use super::tasks::reduce_shared;
use super::totals::{Constants, Totals};
use super::walk::Walk;

/// Only the totals of `channels` are merged.
#[inline]
pub fn merged_totals(walk: &Walk<'_>, channels: Range<usize>, fold: Fold, constants: &Constants) -> Totals {
    let token = Token::current();
    match walk.only_tile() {
        Some(tile) => fold(Lanes { token, walk, tile, constants }),
        None => of_all_tiles(walk, channels, &|index| fold(Lanes { token, walk, tile: walk.tile(index), constants })),
    }
}

fn of_all_tiles(walk: &Walk<'_>, channels: Range<usize>, of_tile: &(dyn Fn(usize) -> Totals + Sync)) -> Totals {
    let mut tile = 0;
    let merge = |mut totals: Totals, others: Totals| {
        tile += 1;
        for channel in channels.clone() {
            totals[channel].iter_mut().zip(&others[channel]).for_each(|(field, other)| field.merge(other, tile));
        }
        totals
    };
    reduce_shared(walk.tile_count(), walk.cost(), of_tile, merge).expect("it is not empty")
}
