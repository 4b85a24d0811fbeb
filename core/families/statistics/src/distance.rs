//! How far apart two elements are. Twin of `distance.cuh`.

use oxpp_base::{Complex, Element, ElementType};

use crate::terms::{Term, Wide, raised};

/// A real element, or a part of a complex one.
pub trait Part: Element {
    /// Its magnitude is `|a - b|`. That of integers is exact until it is rounded.
    fn difference(a: Self, b: Self) -> f64;
}

impl<T: Term> Part for T {
    #[inline(always)]
    fn difference(a: T, b: T) -> f64 {
        (T::Linear::from(a) - b.into()).real()
    }
}

impl Part for i64 {
    #[inline(always)]
    fn difference(a: i64, b: i64) -> f64 {
        a.abs_diff(b) as f64
    }
}

/// Whether distances are compared by their squares, which saves a root for each. Those of complex `f64`s could overflow
/// or vanish.
pub const fn has_squares(element: ElementType) -> bool {
    use ElementType::*;
    matches!(element, ComplexI16 | ComplexI32 | ComplexI64 | ComplexF32)
}

/// An element of any type.
pub trait Distance: Element {
    const HAS_SQUARES: bool = has_squares(Self::TYPE);

    /// Its magnitude is the distance, or with `HAS_SQUARES` the square of that.
    fn gap(a: Self, b: Self) -> f64;

    /// The same over the greater of the gaps to zero, or 0 if they are equal.
    #[inline(always)]
    fn relative_gap(a: Self, b: Self) -> f64 {
        let scale = raised(Self::gap(a, Self::zeroed()).abs(), Self::gap(b, Self::zeroed()).abs());
        let gap = Self::gap(a, b);
        if gap != 0.0 { gap / scale } else { 0.0 }
    }
}

impl<T: Part> Distance for T {
    #[inline(always)]
    fn gap(a: T, b: T) -> f64 {
        T::difference(a, b)
    }
}

macro_rules! by_squares {
    ($($part:ty),*) => {$(
        impl Distance for Complex<$part> {
            #[inline(always)]
            fn gap(a: Self, b: Self) -> f64 {
                let (re, im) = (Part::difference(a.re, b.re), Part::difference(a.im, b.im));
                re * re + im * im
            }
        }
    )*};
}

by_squares!(i16, i32, i64, f32);

impl Distance for Complex<f64> {
    #[inline(always)]
    fn gap(a: Self, b: Self) -> f64 {
        let power = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
        let (re, im) = (a.re - b.re, a.im - b.im);
        let size = re.abs() + im.abs();
        let (down, up) = if size < power(-500) { (power(600), power(-600)) } else { (1.0, 1.0) };
        let (down, up) = if size > power(500) { (power(-600), power(600)) } else { (down, up) };
        ((re * down) * (re * down) + (im * down) * (im * down)).sqrt() * up
    }
}
