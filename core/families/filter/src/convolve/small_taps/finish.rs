//! From 16-bit sums to bytes or `i16`, in as few steps as the divisor and the taps allow.

use std::hint::black_box;

use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::simd::blockwise::{high_products, in_order, pack_shorts};
use oxpp_loops::window::fold::Term;
use oxpp_loops::window::squares::ROWS;

use super::Halves;
use crate::division::{Quotient, ShortDivision};

#[derive(Clone, Copy)]
pub struct Finish {
    bias: i16,
    /// `None` for a divisor of 1.
    division: Option<ShortDivision>,
    /// For bytes. A negative quotient saturates to zero however it is rounded.
    shortcut: Option<Shortcut>,
}

#[derive(Clone, Copy)]
enum Shortcut {
    Shift(u32),
    /// The upper half of the product with this is the quotient.
    Product(u16),
    /// Sums are unsigned, and are divided by 256 with ties to even.
    EvenByte,
}

impl Finish {
    /// For bytes, from taps that are not negative and add up to at most 256, which is their divisor. Ties go to even.
    pub const TO_EVEN: Self = Self { bias: 0, division: None, shortcut: Some(Shortcut::EvenByte) };

    /// The taps have the divisor's sign already.
    pub fn new(terms: &[Term<i8>], quotient: Quotient) -> Self {
        let (bias, divisor) = (i16::try_from(quotient.bias).expect("the sums fit 16 bits"), quotient.divisor.value);
        let shortcut = if divisor.is_power_of_two() {
            Some(Shortcut::Shift(divisor.ilog2().min(15)))
        } else {
            // The reciprocal is rounded up. That must not add a step to the largest sum, and none may be negative.
            let reciprocal = (1_u32 << 16).div_ceil(divisor);
            let excess = u64::from(reciprocal) * u64::from(divisor) - (1 << 16);
            let parts = terms.iter().map(|term| 255 * i32::from(term.tap)).chain([quotient.bias]);
            let largest: Option<u64> = parts.map(|part| u64::try_from(part).ok()).sum();
            largest.filter(|largest| largest * excess < 1 << 16).map(|_| Shortcut::Product(reciprocal as u16))
        };
        Self { bias, division: ShortDivision::by(divisor), shortcut }
    }

    /// The results are bytes if `N` is 1, and otherwise `i16`.
    #[inline(always)]
    pub fn apply<S: Simd, const N: usize>(self, simd: S, halves: &mut [Halves<S>], results: &mut [[S::u8s; N]]) {
        let sums = halves.as_flattened_mut();
        if N == 1 && self.bias != 0 {
            for sum in &mut *sums {
                *sum += self.bias;
            }
        }
        match (self.shortcut, self.division) {
            (Some(Shortcut::Shift(shift)), _) if N == 1 => {
                for sum in sums {
                    *sum >>= shift;
                }
            }
            (Some(Shortcut::Product(reciprocal)), _) if N == 1 => {
                // See `ShortDivision::unhoisted`.
                let reciprocal = black_box(reciprocal);
                for sum in sums {
                    *sum = high_products(simd, sum.bitcast(), reciprocal).bitcast();
                }
            }
            (Some(Shortcut::EvenByte), _) if N == 1 => {
                for sum in sums {
                    let unsigned: S::u16s = sum.bitcast();
                    *sum = ((unsigned + 127 + ((unsigned >> 8) & 1)) >> 8).bitcast();
                }
            }
            (_, Some(division)) => {
                let division = division.unhoisted();
                for sum in sums {
                    *sum = if N == 1 {
                        division.of_magnitudes(simd, sum.max(0))
                    } else {
                        division.of(simd, *sum, self.bias)
                    };
                }
            }
            (_, None) => {}
        }
        for (halves, results) in halves.iter().zip(results) {
            if N == 1 {
                results[0] = pack_shorts(simd, *halves);
            } else {
                let [low, high] = in_order(simd, *halves);
                (results[0], results[N - 1]) = (low.to_bytes(), high.to_bytes());
            }
        }
    }

    /// The same for each of a square filter's rows.
    #[inline(always)]
    pub fn of_rows<S: Simd, const N: usize>(self, simd: S, mut sums: [Halves<S>; ROWS]) -> [[S::u8s; N]; ROWS] {
        let mut results = [[S::u8s::splat(simd, 0); N]; ROWS];
        self.apply(simd, &mut sums, &mut results);
        results
    }
}
