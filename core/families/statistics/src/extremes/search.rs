//! Finds extremes' places on the CPU. A tile is searched while it is cached, and only if it could change the answer.

use std::sync::{Mutex, PoisonError};

use oxpp_base::Point;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::reduce::{Tile, Walk};

/// [`first_place`] for some element type.
pub type FindPlace = fn(&Walk<'_>, &Tile, usize, f64) -> Option<Point>;

/// The best of one extreme so far, negated if it is the least. The order of the tiles does not matter.
#[derive(Default)]
pub struct Search(Mutex<Option<(f64, Point)>>);

impl Search {
    /// `value` is the tile's extreme, and `sign` is -1 for the least and 1 for the greatest.
    pub fn consider(&self, walk: &Walk<'_>, tile: &Tile, channel: usize, value: f64, sign: f64, find: FindPlace) {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Of equal values, the first in reading order wins.
        let wins = |best: Option<(f64, Point)>, at: Point| {
            best.is_none_or(|(best, place)| {
                sign * value > best || (sign * value == best && (at.y, at.x) < (place.y, place.x))
            })
        };
        let could_win = wins(*lock(), Point::new(tile.columns.start / walk.channels(), tile.rows.start));
        let Some(found) = could_win.then(|| find(walk, tile, channel, value)).flatten() else { return };
        let mut best = lock();
        if wins(*best, found) {
            *best = Some((sign * value, found));
        }
    }

    pub fn place(&self) -> Option<Point> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).map(|(_, place)| place)
    }
}

/// The first chosen pixel, in reading order, that has the value in the channel.
pub fn first_place<T: Scalar>(walk: &Walk<'_>, tile: &Tile, channel: usize, value: f64) -> Option<Point> {
    const RUN_PIXELS: usize = 128;
    let (value, channels, mut found) = (value.cast::<T>(), walk.channels(), None::<Point>);
    dispatch!(Token::current(), simd => 'rows: for y in tile.rows.clone() {
        let (row, mask) = (walk.row::<T>(0, y), walk.mask_row(y));
        let (mut x, end) = (tile.columns.start / channels, tile.columns.end / channels);
        while x < end {
            // With no early exit, this first look is vectorised.
            let (mut run, mut any) = (x..end.min(x + RUN_PIXELS), false);
            for element in &row[run.start * channels..run.end * channels] {
                any |= *element == value;
            }
            x = run.end;
            let holds = |x: &usize| row[x * channels + channel] == value && mask.is_none_or(|mask| mask[*x] != 0);
            if let Some(x) = any.then(|| run.find(holds)).flatten() {
                found = Some(Point::new(x, y));
                break 'rows;
            }
        }
    });
    found
}
