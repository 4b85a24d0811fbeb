//! Minima and maxima on the CPU. Each is a maximum, after a flip of some bits.

use bytemuck::cast_slice;
use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::fold::Larger;
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::runs::combine_columns;
use oxpp_loops::window::spans::Spans;
use oxpp_loops::window::squares::{ROWS, Squares, square_side, store_squares};
use oxpp_loops::window::{HostCall, Load};

use super::masked::MaskSpans;
use super::shuffled::{Shuffles, down_columns, is_shuffling};
use crate::keys::{Key, keys_by, keys_in_place};

fn load_keys<K: Key>(flip: u32, token: Token, from: &[u8], to: &mut [K]) {
    map_row(
        token,
        cast_slice(from),
        to,
        move |bits: K| if bits.is_nan() { K::LEAST } else { bits.flipped(flip).reordered() },
    );
}

/// The extreme of the window, or of the part that its mask selects.
pub fn maximum<K: Key>(call: &HostCall<'_>, flip: u32) {
    let load = |token, from: &[u8], to: &mut [K]| load_keys(flip, token, from, to);
    match square_side(call) {
        Some(3) => return of_squares::<K, 3>(call, flip, keys_in_place(&load)),
        Some(5) => return of_squares::<K, 5>(call, flip, keys_in_place(&load)),
        _ => {}
    }
    let load = keys_by(flip, Load::Copied, &load);
    if let Some(mask) = call.window_taps::<u8>()
        && (0..call.y.window).any(|y| (0..call.x.window).any(|x| mask(x, y) == 0))
    {
        let spans = MaskSpans::new(call, |x, y| mask(x, y) != 0);
        let cost = spans.cost * size_of::<K>() / 4;
        return call.walk(cost, load, &|block, [a, b, c, ..]| spans.store(block, flip, [a, b, c]));
    }
    call.walk(1 + call.y.window / 64, load, &|block, [columns, spans, spare, ..]| {
        let rows = combine_columns::<Larger, K>(block, K::LEAST, columns);
        let mut spans = Spans::new::<Larger, K>(block, spans);
        dispatch!(block.token, simd => for (r, row) in rows.iter().enumerate() {
            let (keys_from, flip) = (spans.of_row::<_, Larger>(simd, row), flip);
            block.store_each(simd, r, spare, #[inline(always)] |first| {
                let mut keys = keys_from(first);
                for key in &mut keys {
                    *key = key.reordered().flipped(flip);
                }
                keys
            });
        });
    });
}

fn of_squares<K: Key, const SIDE: usize>(call: &HostCall<'_>, flip: u32, load: Load<'_, K>) {
    let places = (0..SIDE * SIDE).map(|place| (place / SIDE, place % SIDE));
    let selected =
        |mask: &dyn Fn(usize, usize) -> u8| places.rev().fold(0, |bits, (x, y)| bits << 1 | u32::from(mask(x, y) != 0));
    let mask =
        call.window_taps::<u8>().map(|mask| selected(&mask)).filter(|bits| bits.count_ones() < (SIDE * SIDE) as u32);
    let shuffles = Shuffles::of(call, SIDE).filter(|_| mask.is_none());
    call.walk_squares(SIDE / 4, load, &|block, [spare, ..]| {
        if let Some(shuffles) = shuffles.as_ref().filter(|_| dispatch!(block.token, simd => is_shuffling(simd))) {
            return dispatch!(block.token, simd => if is_shuffling(simd) {
                shuffles.store::<_, K, SIDE>(simd, block, spare, flip)
            });
        }
        dispatch!(block.token, simd => {
            let (flip, mask) = (flip, mask);
            store_squares(simd, block, spare, #[inline(always)] move |squares| {
                of_square::<_, K, SIDE>(simd, squares, flip, mask)
            })
        })
    })
}

/// `mask` has a bit for each place, down the columns.
#[inline(always)]
fn of_square<S: Simd, K: Key, const SIDE: usize>(
    simd: S,
    squares: Squares<'_, S, K, SIDE>,
    flip: u32,
    mask: Option<u32>,
) -> [[S::u8s; 1]; ROWS] {
    let mut most = [K::Vector::<S>::splat(simd, if mask == Some(0) { K::LEAST_FINITE } else { K::LEAST }); ROWS];
    if let Some(mask) = mask {
        for column in 0..SIDE {
            let mut keys = squares.column(column);
            for key in &mut keys {
                *key = K::keys_of::<S>(*key, flip);
            }
            for row in 0..SIDE {
                if mask >> (column * SIDE + row) & 1 != 0 {
                    for (r, most) in most.iter_mut().enumerate() {
                        *most = most.max(keys[row + r]);
                    }
                }
            }
        }
    } else {
        let mut rows = squares.column(0);
        for (row, most) in rows[..SIDE + ROWS - 1].iter_mut().enumerate() {
            *most = K::keys_of::<S>(*most, flip);
            for column in 1..SIDE {
                *most = most.max(K::keys_of::<S>(squares.at(row, column), flip));
            }
        }
        most = down_columns::<S, K, SIDE>(&rows);
    }
    K::rows_of::<S>(most, flip)
}
