//! Convolutions of `f32` with 3x3 and 5x5 taps on the CPU.

use fearless_simd::{Bytes, Simd, SimdBase, SimdFloat};
use oxpp_base::simd::dispatch;
use oxpp_loops::window::fold::Term;
use oxpp_loops::window::squares::{ROWS, Squares, store_squares};
use oxpp_loops::window::{HostCall, Load};

/// The call's window is a square of that side.
pub fn convolve<const SIDE: usize>(call: &HostCall<'_>, terms: &[Term<f32>], scale: f32, cost: usize) {
    let mut columns = [[0.0; SIDE]; SIDE];
    terms.iter().for_each(|term| columns[term.offset / call.channels][term.row] = term.tap);
    call.walk_squares::<f32>(cost, Load::InPlace, &|block, [spare, ..]| {
        dispatch!(block.token, simd => {
            let (columns, scale) = (columns, scale);
            store_squares(simd, block, spare, #[inline(always)] move |squares| weigh(simd, squares, &columns, scale))
        })
    })
}

#[inline(always)]
fn weigh<S: Simd, const SIDE: usize>(
    simd: S,
    squares: Squares<'_, S, f32, SIDE>,
    columns: &[[f32; SIDE]; SIDE],
    scale: f32,
) -> [[S::u8s; 1]; ROWS] {
    let mut sums = [S::f32s::splat(simd, 0.0); ROWS];
    for (column, taps) in columns.iter().enumerate() {
        let values = squares.column(column);
        for (row, tap) in taps.iter().enumerate() {
            // Compared as an integer, the tap takes no place among the vector instructions.
            if tap.to_bits() != 0 {
                for (r, sum) in sums.iter_mut().enumerate() {
                    *sum = values[row + r].mul_add_precise(*tap, *sum);
                }
            }
        }
    }
    let mut results = [[S::u8s::splat(simd, 0)]; ROWS];
    for ([result], sum) in results.iter_mut().zip(sums) {
        *result = if scale == 1.0 { sum } else { sum * scale }.to_bytes();
    }
    results
}
