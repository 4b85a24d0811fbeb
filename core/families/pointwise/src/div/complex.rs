//! Quotients of complex elements.

use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::{Complex, Element, Rounding};
use oxpp_loops::map::Rows;

use super::terms::DivTerms;
use crate::complex::{each, norm};
use crate::real::Real;
use crate::scale::{PowerOfTwo, RoundedScale};

#[inline(always)]
fn divide<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex { re: a.re.fma(b.re, a.im * b.im) / norm(b), im: a.im.fma(b.re, -(a.re * b.im)) / norm(b) }
}

/// Both are brought near 1 by powers of two, so that no product overflows or vanishes unless the quotient does.
pub(super) fn float_rows<T: Real>(rows: Rows<'_>, _: DivTerms)
where
    Complex<T>: Element,
{
    rows.apply(
        #[inline(always)]
        |a: Complex<T>, b: Complex<T>| {
            let ([a_down, a_up], [b_down, _]) =
                (a.re.abs().greater(a.im.abs()).balance(), b.re.abs().greater(b.im.abs()).balance());
            let twice = |z, factor: T| each(z, |part: T| part * factor * factor);
            twice(divide(twice(a, a_down), twice(b, b_down)), a_up * b_down)
        },
    );
}

pub(super) fn short_rows(rows: Rows<'_>, terms: DivTerms) {
    let RoundedScale { power: PowerOfTwo { scale, factor, .. }, rounding } = terms.scaling;
    match (scale, rounding) {
        (0, Rounding::TowardZero) => rows.apply(
            #[inline(always)]
            |a: Complex<i16>, b: Complex<i16>| {
                let (a, b) = (each(a, f64::from), each(b, f64::from));
                let sums = Complex { re: a.re * b.re + a.im * b.im, im: a.im * b.re - a.re * b.im };
                each(sums, |sum| truncate_f64::<i16>(sum / (b.re * b.re + b.im * b.im)))
            },
        ),
        (..0 | 1.., Rounding::NearestEven) => rows.apply(
            #[inline(always)]
            move |a: Complex<i16>, b: Complex<i16>| {
                each(divide(each(a, f32::from), each(b, f32::from)), |part| i16::from_f32(part * factor))
            },
        ),
        _ => exact_rows::<i16, true>(rows, terms.scaling),
    }
}

pub(super) fn wide_rows(rows: Rows<'_>, terms: DivTerms) {
    match terms.scaling.rounding {
        Rounding::TowardZero => exact_rows::<i32, false>(rows, terms.scaling),
        _ => exact_rows::<i32, true>(rows, terms.scaling),
    }
}

/// Without `ROUNDS` it truncates, in fewer steps.
fn exact_rows<T: Scalar, const ROUNDS: bool>(rows: Rows<'_>, RoundedScale { power, rounding }: RoundedScale)
where
    Complex<T>: Element,
{
    // Adding this rounds to a whole number, in the last bits.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let scale = power.scale;
    let (up, down) = ((-scale).max(0) as u64, scale.clamp(0, 63));
    let power = if scale < 64 { f64::from_bits((1023 + up) << 52) } else { 0.0 };
    let raise = if scale.abs() < 64 { 1 << up } else { 0 };
    let (to_nearest, away) = (rounding != Rounding::TowardZero, rounding == Rounding::NearestAway);
    rows.apply(
        #[inline(always)]
        move |a: Complex<T>, b: Complex<T>| {
            let widen = |part: T| i64::from(part.cast::<i32>());
            let (a, b) = (each(a, widen), each(b, widen));
            // These sums lie in -2^63 < sum <= 2^63, so wrapping loses nothing.
            let norm = ((b.re * b.re).wrapping_add(b.im * b.im) as u64).max(1);
            let sums = Complex { re: (a.re * b.re).wrapping_add(a.im * b.im), im: a.im * b.re - a.re * b.im };
            let inverse = power / norm as f64;
            each(
                sums,
                #[inline(always)]
                |sum| {
                    let dividend = sum.unsigned_abs() >> down;
                    // `f64` gives the quotient within one, and its remainder's sign settles it. That remainder is
                    // less than the norm, so 64 bits of it are enough.
                    let raised = (dividend as f64).mul_add(inverse, WHOLE);
                    let nearest = (raised.to_bits() - WHOLE.to_bits()).min(1 << 32);
                    let remainder = dividend.wrapping_mul(raise).wrapping_sub(nearest.wrapping_mul(norm));
                    let borrow = remainder as i64 >> 63;
                    let mut quotient = nearest as i64 + borrow;
                    if ROUNDS {
                        // The bits that the scale dropped continue the remainder.
                        let dropped = sum.unsigned_abs() << 1 << (63 - down);
                        let twice = remainder.wrapping_add(norm & borrow as u64) << 1 | dropped >> 63;
                        let tie_goes_up = away | (dropped << 1 != 0) | (quotient & 1 != 0);
                        quotient += i64::from(to_nearest & (twice > norm - u64::from(tie_goes_up)));
                    }
                    let is_negative = sum as u64 > 1 << 63;
                    T::from_i32(
                        (if is_negative { -quotient.min(1 << 31) } else { quotient.min(i32::MAX.into()) }) as i32,
                    )
                },
            )
        },
    );
}
