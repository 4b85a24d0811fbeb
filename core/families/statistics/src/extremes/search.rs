//! Finds an extreme's place on the CPU, once its value and its first tile are known.

use oxpp_base::Point;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::reduce::{Stretch, Tile, Total, Walk};

use super::compared;

/// Elements that are compared at once.
const RUN: usize = 64;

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
    let (value, channels, width) = (value.cast::<T>(), walk.channels(), walk.size().width);
    let pixel = dispatch!(Token::current(), simd => {
        for Stretch { first_pixel, elements, mask } in walk.stretches::<T>(tile) {
            let holds = |at: &usize| {
                compared::<T, OF>(elements[*at]) == value
                    && (channels == 1 || at % channels == channel)
                    && mask.is_none_or(|mask| mask[at / channels] != 0)
            };
            let (runs, rest) = elements.as_chunks::<RUN>();
            let mut start = 0;
            for run in runs {
                if has_value::<T, OF>(run, value)
                    && let Some(at) = (start + nearest::<T, OF>(run, value)..start + RUN).find(holds)
                {
                    return Some(first_pixel + at / channels);
                }
                start += RUN;
            }
            // The last run goes back over part of the one before it.
            if !rest.is_empty()
                && elements.last_chunk().is_none_or(#[inline(always)] |run| has_value::<T, OF>(run, value))
                && let Some(at) = (start..elements.len()).find(holds)
            {
                return Some(first_pixel + at / channels);
            }
        }
        None
    })?;
    Some(Point::new(pixel % width, pixel / width))
}

/// With no early exits, this loop and the next are vectorised.
#[inline(always)]
fn has_value<T: Scalar, const OF: u32>(run: &[T; RUN], value: T) -> bool {
    let mut any = false;
    for &element in run {
        any |= compared::<T, OF>(element) == value;
    }
    any
}

#[inline(always)]
fn nearest<T: Scalar, const OF: u32>(run: &[T; RUN], value: T) -> usize {
    let mut nearest = RUN as u8;
    for (i, &element) in run.iter().enumerate() {
        nearest = nearest.min(if compared::<T, OF>(element) == value { i as u8 } else { u8::MAX });
    }
    nearest.into()
}
