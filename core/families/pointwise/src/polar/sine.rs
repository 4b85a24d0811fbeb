//! Sines and cosines, in steps that the compiler vectorises.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use crate::real::Real;

/// Taylor's coefficients after the first, from the highest power's down. `f32` takes the last four.
const SINE: [f64; 8] = taylor(1);
const COSINE: [f64; 8] = taylor(0);

const fn taylor(lowest_power: usize) -> [f64; 8] {
    let (mut coefficients, mut factorial, mut i) = ([0.0; 8], 1.0, 1);
    while i <= 8 {
        factorial *= -(((2 * i + lowest_power) * (2 * i + lowest_power - 1)) as f64);
        coefficients[8 - i] = 1.0 / factorial;
        i += 1;
    }
    coefficients
}

pub trait Angle: Real {
    /// What the type's nearest to a quarter turn in radians leaves of it.
    const REST_OF_QUARTER: Self;

    fn nearest_whole(self) -> Self;
}

impl Angle for f32 {
    const REST_OF_QUARTER: Self = (FRAC_PI_2 - FRAC_PI_2 as f32 as f64) as f32;

    #[inline(always)]
    fn nearest_whole(self) -> Self {
        self.round_ties_even()
    }
}

impl Angle for f64 {
    const REST_OF_QUARTER: Self = 6.123233995736766e-17;

    #[inline(always)]
    fn nearest_whole(self) -> Self {
        self.round_ties_even()
    }
}

/// What takes whole quarter turns from an angle, and makes radians of the rest.
#[derive(Clone, Copy)]
pub struct Unit<T> {
    quarters: T,
    quarter: [T; 2],
    radians: T,
}

impl<T: Angle> Unit<T> {
    pub fn new(degrees: bool) -> Self {
        let of = T::from_f64;
        match degrees {
            true => Self { quarters: of(1.0 / 90.0), quarter: [of(90.0), of(0.0)], radians: of(PI / 180.0) },
            false => Self { quarters: of(FRAC_2_PI), quarter: [of(FRAC_PI_2), T::REST_OF_QUARTER], radians: of(1.0) },
        }
    }

    /// The vector of that length and angle.
    #[inline(always)]
    pub fn vector(self, length: T, angle: T) -> [T; 2] {
        let (of, quarters) = (T::from_f64, (angle * self.quarters).nearest_whole());
        let rest = (-quarters).fma(self.quarter[1], (-quarters).fma(self.quarter[0], angle)) * self.radians;
        // Only an angle whose neighbours are far from it leaves more.
        let rest = if rest.abs() > of(1.0) { of(1.0).copysign(rest) } else { rest };
        let square = rest * rest;
        let (sine, cosine) = ((rest * square).fma(tail(square, SINE), rest), square.fma(tail(square, COSINE), of(1.0)));
        let quadrant = (quarters * of(0.25)).nearest_whole().fma(of(-4.0), quarters);
        let (x, y) = if quadrant.abs() == of(1.0) { (-sine, cosine) } else { (cosine, sine) };
        let length = if (quadrant < of(0.0)) | (quadrant > of(1.0)) { -length } else { length };
        [x * length, y * length]
    }
}

#[inline(always)]
fn tail<T: Real>(square: T, all @ [.., a, b, c, d]: [f64; 8]) -> T {
    if size_of::<T>() == 4 { square.polynomial([a, b, c, d]) } else { square.polynomial(all) }
}
