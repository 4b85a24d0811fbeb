//! `f32` and `f64`, for arithmetic that is the same in both. Twin of `real.cuh`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use oxpp_base::numeric::Scalar;

pub(crate) trait Real:
    Scalar + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// `self * factor + addend`, rounded once.
    fn fma(self, factor: Self, addend: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn trunc(self) -> Self;
    fn copysign(self, sign: Self) -> Self;

    /// A power of two whose square brings this magnitude near 1, and its inverse. Squares of numbers that are scaled
    /// so can neither overflow nor vanish.
    fn balance(self) -> [Self; 2];

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    /// By Horner's rule, from the highest power's coefficient down.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f64; N]) -> Self {
        let mut sum = Self::from_f64(coefficients[0]);
        for coefficient in &coefficients[1..] {
            sum = sum.fma(self, Self::from_f64(*coefficient));
        }
        sum
    }
}

macro_rules! reals {
    ($($type:ty),*) => {$(
        impl Real for $type {
            #[inline(always)]
            fn fma(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }

            #[inline(always)]
            fn trunc(self) -> Self {
                self.trunc()
            }

            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                self.copysign(sign)
            }

            #[inline(always)]
            fn balance(self) -> [Self; 2] {
                let (one, exponent) = (<$type>::to_bits(1.0), Self::INFINITY.to_bits());
                let root = ((self.to_bits() & exponent) / 2 + one / 2) & exponent;
                [2 * one - root, root].map(Self::from_bits)
            }
        }
    )*};
}

reals!(f32, f64);
