//! Quotients of real elements.

use oxpp_base::Rounding;
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_loops::map::Rows;

use super::terms::DivTerms;
use crate::elements::from_bits;
use crate::real::Real;
use crate::scale::truncating;

pub(super) fn short_rows<T: Scalar>(rows: Rows<'_>, terms: DivTerms) {
    let (factor, offset) = (terms.scaling.power.factor, terms.added_over_zero);
    let quotient = move |a: T, b: T| {
        (a.cast::<f32>() + if b.cast::<f32>() == 0.0 { offset } else { 0.0 }) / b.cast::<f32>() * factor
    };
    match truncating::<T>(terms.scaling.rounding) {
        // The same results in fewer steps: the clamp at the top takes 0 / 0 along.
        None if size_of::<T>() == 1 && offset != 0.0 => rows.apply(move |a: T, b: T| {
            let quotient = a.cast::<f32>() / b.cast::<f32>() * factor;
            from_bits::<T>((if quotient < 255.0 { quotient } else { 255.0 } + 1.0 / f32::EPSILON).to_bits())
        }),
        None => rows.apply(move |a, b| T::from_f32(quotient(a, b))),
        Some(round) => rows.apply(move |a, b| round(quotient(a, b))),
    }
}

pub(super) fn wide_rows<T: Scalar>(rows: Rows<'_>, terms: DivTerms) {
    let factor = terms.scaling.power.wide_factor;
    let quotient = move |a: T, b: T| a.cast::<f64>() / b.cast::<f64>() * factor;
    match terms.scaling.rounding {
        Rounding::TowardZero => rows.apply(move |a, b| truncate_f64::<T>(quotient(a, b))),
        Rounding::NearestAway => rows.apply(move |a, b| T::from_f64(quotient(a, b).round())),
        Rounding::NearestEven => rows.apply(move |a, b| T::from_f64(quotient(a, b))),
    }
}

pub(super) fn float_rows<T: Real>(rows: Rows<'_>, _: DivTerms) {
    rows.apply(|a: T, b: T| a / b);
}
