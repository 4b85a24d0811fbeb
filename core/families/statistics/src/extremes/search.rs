//! Finds an extreme's place on the CPU, once its value and its first tile are known.

use std::ops::Range;

use oxpp_base::Point;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::reduce::{Tile, Total, Walk};

use super::compared;

/// [`first_in`] for some element type.
pub type FindPlace = fn(&Walk<'_>, &Tile, usize, f64) -> Option<Point>;

/// The first chosen pixel, in reading order, that has the extreme in the channel.
#[inline]
pub fn first_place(walk: &Walk<'_>, channel: usize, extreme: &Total, find: FindPlace) -> Option<Point> {
    match walk.only_tile() {
        Some(tile) => find(walk, &tile, channel, extreme.real),
        // A tile with nothing to count has the type's limit as its extreme, so the search may have to go on.
        None => {
            (extreme.first_tile()..walk.tile_count()).find_map(|i| find(walk, &walk.tile(i), channel, extreme.real))
        }
    }
}

pub fn first_in<T: Scalar, const OF: u32>(walk: &Walk<'_>, tile: &Tile, channel: usize, value: f64) -> Option<Point> {
    const RUN: usize = 64;
    let (value, channels) = (value.cast::<T>(), walk.channels());
    dispatch!(Token::current(), simd => {
        for y in tile.rows.clone() {
            let (row, mask) = (walk.row::<T>(0, y), walk.mask_row(y));
            let holds = |at: &usize| {
                compared::<T, OF>(row[*at]) == value
                    && (channels == 1 || at % channels == channel)
                    && mask.is_none_or(|mask| mask[at / channels] != 0)
            };
            let Range { mut start, end } = tile.columns;
            while start < end {
                // The last run goes back over part of the one before it.
                let (first, mut stop) = (start.min(end.saturating_sub(RUN)), end.min(start + RUN));
                if let Some(run) = row[first..].first_chunk::<RUN>() {
                    // With no early exits, these loops are vectorised.
                    let (mut any, mut nearest) = (false, RUN as u8);
                    for &element in run {
                        any |= compared::<T, OF>(element) == value;
                    }
                    if any {
                        for (i, &element) in run.iter().enumerate() {
                            nearest = nearest.min(if compared::<T, OF>(element) == value { i as u8 } else { u8::MAX });
                        }
                    }
                    start = start.max(first + usize::from(nearest));
                    stop = stop.max(start);
                }
                if let Some(at) = (start..stop).find(holds) {
                    return Some(Point::new(if channels == 1 { at } else { at / channels }, y));
                }
                start = stop;
            }
        }
        None
    })
}
