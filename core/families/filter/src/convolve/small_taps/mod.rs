//! Convolutions of bytes whose sums fit 16 bits. One instruction weighs two terms.

mod finish;
mod pairs;
mod squares;

use fearless_simd::Simd;
use oxpp_base::simd::blockwise::{dot_bytes, zip_high, zip_low};
use oxpp_loops::window::HostCall;
use oxpp_loops::window::fold::{self, Term};
use oxpp_loops::window::squares::square_side;

use self::finish::Finish;
use crate::division::Quotient;

/// Terms that take as long as moving a byte.
const TERMS_PER_COST: usize = 16;

/// The sums of a vector of bytes, in the order that [`zip_low`] and [`zip_high`] give.
type Halves<S> = [<S as Simd>::i16s; 2];

/// The call's outputs are `u8` or `i16`. With the bias, no sum's magnitude reaches 2^15.
pub fn convolve(call: &HostCall<'_>, terms: &[Term<i32>], quotient: Quotient) {
    // The divisor's sign moves to the taps.
    let narrow = |tap: i32| i8::try_from(quotient.sign() * tap).expect("the sums fit 16 bits");
    let terms: Vec<_> = terms.iter().map(|&Term { row, offset, tap }| Term { row, offset, tap: narrow(tap) }).collect();
    let convolve = match (square_side(call), call.output_pixel() / call.channels) {
        (Some(3), 1) => squares::convolve::<3, 1>,
        (Some(3), _) => squares::convolve::<3, 2>,
        (Some(5), 1) => squares::convolve::<5, 1>,
        (Some(5), _) => squares::convolve::<5, 2>,
        (_, 1) => pairs::convolve::<u8, 1>,
        _ => pairs::convolve::<i16, 2>,
    };
    convolve(call, &terms, Finish::new(&terms, quotient), terms.len() / TERMS_PER_COST)
}

/// Filters bytes into bytes, if the window is a small square and each axis has whole sixteenths for taps, as a binomial
/// does. Float sums of those are exact, so these results are the ones that they round to. `None` for any other call.
pub fn in_sixteenths(call: &HostCall<'_>, across: &[f32], down: &[f32]) -> Option<()> {
    // No tap is above a half, so that a pair of products cannot saturate.
    let suits = |taps: &[f32]| {
        let is_whole = |tap: &f32| (0.0..=0.5).contains(tap) && 16.0 * tap == f32::from((16.0 * tap) as u8);
        taps.iter().all(is_whole) && taps.iter().sum::<f32>() <= 1.0
    };
    let side = square_side(call).filter(|&side| side <= 5 && suits(across) && suits(down))?;
    let terms = fold::terms(call, |column, row| Some((256.0 * across[column] * down[row]) as i8));
    let convolve = if side == 3 { squares::convolve::<3, 1> } else { squares::convolve::<5, 1> };
    convolve(call, &terms, Finish::TO_EVEN, terms.len() / TERMS_PER_COST);
    Some(())
}

/// Two vectors times their taps.
#[inline(always)]
fn weigh_pair<S: Simd>(simd: S, [a, b]: [S::u8s; 2], taps: [i8; 2]) -> Halves<S> {
    [dot_bytes(simd, zip_low::<S>(a, b), taps), dot_bytes(simd, zip_high::<S>(a, b), taps)]
}

#[inline(always)]
fn add<S: Simd>(a: Halves<S>, b: Halves<S>) -> Halves<S> {
    [a[0] + b[0], a[1] + b[1]]
}
