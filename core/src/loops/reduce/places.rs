//! Finds extremes' places on the CPU. A tile is searched while it is cached, and only if it could change the answer.

use std::sync::{Mutex, PoisonError};

use super::FindPlace;
use crate::Point;
use crate::cpu::{Token, dispatch};
use crate::loops::walk::{Tile, Walk};
use crate::numeric::Scalar;

/// The best of one extreme so far, negated if it is the least. The order of the tiles does not matter.
#[derive(Default)]
pub struct Search(Mutex<Option<(f64, Point)>>);

impl Search {
    /// `value` is the tile's extreme, and `sign` is -1 for the least and 1 for the greatest.
    pub fn consider(&self, walk: &Walk, mut tile: Tile, channel: usize, value: f64, sign: f64, find: FindPlace) {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match *lock() {
            Some((best, _)) if best > sign * value => return,
            // A tie further down can only have a lesser column.
            Some((best, place)) if best == sign * value && place.y <= tile.rows.start => {
                tile.columns.end = (place.x * walk.channels).clamp(tile.columns.start, tile.columns.end);
            }
            _ => {}
        }
        let Some(found) = find(walk, &tile, channel, value) else { return };
        match &mut *lock() {
            Some((best, _)) if *best > sign * value => {}
            Some((best, place)) if *best == sign * value => {
                *place = Point::new(place.x.min(found.x), place.y.min(found.y))
            }
            other => *other = Some((sign * value, found)),
        }
    }

    pub fn place(&self) -> Option<Point> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).map(|(_, place)| place)
    }
}

/// The least column and the least row in which a chosen element of the channel has the value.
pub fn first_place<T: Scalar>(walk: &Walk, tile: &Tile, channel: usize, value: f64) -> Option<Point> {
    const RUN_PIXELS: usize = 128;
    let (value, channels, mut found) = (value.cast::<T>(), walk.channels, None::<Point>);
    dispatch!(Token::current(), simd => for y in tile.rows.clone() {
        let (row, mask) = (walk.row::<T>(0, y), walk.mask_row(y));
        let (mut x, end) = (tile.columns.start / channels, found.map_or(tile.columns.end / channels, |found| found.x));
        while x < end {
            // With no early exit, this first look is vectorised.
            let (mut run, mut any) = (x..end.min(x + RUN_PIXELS), false);
            for element in &row[run.start * channels..run.end * channels] {
                any |= *element == value;
            }
            x = run.end;
            let holds = |x: &usize| row[x * channels + channel] == value && mask.is_none_or(|mask| mask[*x] != 0);
            if let Some(x) = any.then(|| run.find(holds)).flatten() {
                found = Some(Point::new(x, found.map_or(y, |found| found.y)));
                break;
            }
        }
    });
    found
}
