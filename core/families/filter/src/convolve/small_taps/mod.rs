//! Convolutions of bytes whose sums fit 16 bits. One instruction weighs two terms.

mod finish;
mod pairs;
mod squares;

use fearless_simd::Simd;
use oxpp_base::simd::blockwise::{dot_bytes, zip_high, zip_low};
use oxpp_loops::window::HostCall;
use oxpp_loops::window::fold::Term;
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

/// Two vectors times their taps.
#[inline(always)]
fn weigh_pair<S: Simd>(simd: S, [a, b]: [S::u8s; 2], taps: [i8; 2]) -> Halves<S> {
    [dot_bytes(simd, zip_low::<S>(a, b), taps), dot_bytes(simd, zip_high::<S>(a, b), taps)]
}

#[inline(always)]
fn add<S: Simd>(a: Halves<S>, b: Halves<S>) -> Halves<S> {
    [a[0] + b[0], a[1] + b[1]]
}
