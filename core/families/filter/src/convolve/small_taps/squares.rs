//! 3x3 and 5x5 taps, four rows of outputs at a time.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::dispatch;
use oxpp_loops::window::fold::Term;
use oxpp_loops::window::squares::{ROWS, Squares, store_squares};
use oxpp_loops::window::{HostCall, Load};

use super::{Finish, Halves, add, weigh_pair};

/// The source rows of a 5x5 window's outputs.
const MOST_ROWS: usize = 5 + ROWS - 1;

/// Weights down a column that take only additions.
#[derive(Clone, Copy)]
enum Down {
    Flat,
    Binomial,
    /// The binomial's first difference.
    Slope,
}

impl Down {
    /// The one that gives these rows of taps from their last, if any does.
    fn of<const SIDE: usize>(taps: &[[i8; SIDE]; SIDE]) -> Option<Self> {
        let (binomial, slope): (&[i16], &[i16]) =
            if SIDE == 3 { (&[1, 2, 1], &[-1, 0, 1]) } else { (&[1, 4, 6, 4, 1], &[-1, -2, 0, 2, 1]) };
        let gives = |weights: &[i16]| {
            let is_multiple = |(row, weight): (&[i8; SIDE], &i16)| {
                row.map(i16::from) == taps[SIDE - 1].map(|tap| weight * i16::from(tap))
            };
            taps.iter().zip(weights).all(is_multiple)
        };
        let kinds = [(Self::Flat, &[1; SIDE][..]), (Self::Binomial, binomial), (Self::Slope, slope)];
        kinds.into_iter().find(|(_, weights)| gives(weights)).map(|(down, _)| down)
    }
}

/// The call's window is a square of that side, and its results have `N` bytes.
pub fn convolve<const SIDE: usize, const N: usize>(
    call: &HostCall<'_>,
    terms: &[Term<i8>],
    finish: Finish,
    cost: usize,
) {
    let mut taps = [[0; SIDE]; SIDE];
    terms.iter().for_each(|term| taps[term.row][term.offset / call.channels] = term.tap);
    let down = Down::of(&taps);
    call.walk_squares::<u8>(cost, Load::InPlace, &|block, [spare, ..]| match down {
        Some(down) => dispatch!(block.token, simd => {
            let (across, down, finish) = (taps[SIDE - 1], down, finish);
            store_squares(simd, block, spare, #[inline(always)] move |squares| {
                finish.of_rows::<_, N>(simd, by_axes(simd, squares, &across, down))
            })
        }),
        None => dispatch!(block.token, simd => {
            let (taps, finish) = (taps, finish);
            store_squares(simd, block, spare, #[inline(always)] move |squares| {
                finish.of_rows::<_, N>(simd, by_pairs(simd, squares, &taps))
            })
        }),
    })
}

/// Repeats a block for each source row. The compiler would leave loops of this size rolled.
macro_rules! each_row {
    ($row:ident < $count:expr => $body:block) => {
        each_row!($row < $count => $body, 0 1 2 3 4 5 6 7)
    };
    ($row:ident < $count:expr => $body:block, $($number:literal)*) => {$(
        let $row: usize = $number;
        if $row < $count $body
    )*};
}

/// Each source row is weighed once, and those sums are added down the columns.
#[inline(always)]
fn by_axes<S: Simd, const SIDE: usize>(
    simd: S,
    squares: Squares<'_, S, u8, SIDE>,
    across: &[i8; SIDE],
    down: Down,
) -> [Halves<S>; ROWS] {
    let (count, mut rows) = (SIDE + ROWS - 1, [[S::i16s::splat(simd, 0); 2]; MOST_ROWS]);
    each_row!(row < count => {
        let last = squares.at(row, SIDE - 1);
        rows[row] = weigh_pair(simd, [last, last], [across[SIDE - 1], 0]);
        for column in (0..SIDE / 2).map(|pair| 2 * pair) {
            let pair = [squares.at(row, column), squares.at(row, column + 1)];
            rows[row] = add::<S>(rows[row], weigh_pair(simd, pair, [across[column], across[column + 1]]));
        }
    });
    let mut sums = [rows[0]; ROWS];
    if let Down::Flat = down {
        // Two outputs, one above the other, share all rows but one.
        for r in [0, 2] {
            let mut shared = rows[r + 1];
            for row in &rows[r + 2..r + SIDE] {
                shared = add::<S>(shared, *row);
            }
            (sums[r], sums[r + 1]) = (add::<S>(shared, rows[r]), add::<S>(shared, rows[r + SIDE]));
        }
        return sums;
    }
    // Each round of adding neighbours raises the binomial's order. The last two rounds may be a difference instead.
    for round in 1..SIDE - 2 {
        each_row!(row < count - round => { rows[row] = add::<S>(rows[row], rows[(row + 1) % MOST_ROWS]) });
    }
    if let Down::Slope = down {
        for (r, sums) in sums.iter_mut().enumerate() {
            *sums = [rows[r + 2][0] - rows[r][0], rows[r + 2][1] - rows[r][1]];
        }
    } else {
        for (r, sums) in sums.iter_mut().enumerate() {
            *sums = add::<S>(add::<S>(rows[r], rows[r + 1]), add::<S>(rows[r + 1], rows[r + 2]));
        }
    }
    sums
}

/// Two interleaved vectors serve every output row that has them. Columns go in pairs, and the last one's rows do.
#[inline(always)]
fn by_pairs<S: Simd, const SIDE: usize>(
    simd: S,
    squares: Squares<'_, S, u8, SIDE>,
    taps: &[[i8; SIDE]; SIDE],
) -> [Halves<S>; ROWS] {
    let mut sums = [[S::i16s::splat(simd, 0); 2]; ROWS];
    each_row!(row < SIDE + ROWS - 1 => {
        for column in (0..SIDE / 2).map(|pair| 2 * pair) {
            let pair = [squares.at(row, column), squares.at(row, column + 1)];
            for (r, sums) in sums.iter_mut().enumerate() {
                if let Some(taps) = taps.get(row.wrapping_sub(r)) {
                    *sums = add::<S>(*sums, weigh_pair(simd, pair, [taps[column], taps[column + 1]]));
                }
            }
        }
        if row % 2 == 1 {
            let pair = [squares.at(row.wrapping_sub(1), SIDE - 1), squares.at(row, SIDE - 1)];
            for (r, sums) in sums.iter_mut().enumerate() {
                let (upper, lower) = (taps.get(row.wrapping_sub(r + 1)), taps.get(row.wrapping_sub(r)));
                if upper.or(lower).is_some() {
                    *sums = add::<S>(*sums, weigh_pair(simd, pair, [last_of(upper), last_of(lower)]));
                }
            }
        }
    });
    sums
}

#[inline(always)]
fn last_of<const SIDE: usize>(taps: Option<&[i8; SIDE]>) -> i8 {
    taps.map_or(0, |taps| taps[SIDE - 1])
}
