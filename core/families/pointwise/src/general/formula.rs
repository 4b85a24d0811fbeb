//! The formulas on the CPU. Twin of `general/formula.cuh`.

use std::ops::{BitAnd, BitOr, BitXor};

use oxpp_base::ElementType;
use oxpp_base::numeric::elementary::NaturalLog;
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::simd::store::OnLines;
use oxpp_loops::map::{BLOCK, Rows, Stretch};

use super::terms::*;
use crate::elementary;
use crate::exponential::UnboundedExponential;
use crate::real::Real;

pub(super) type RowFunction = fn(Rows<'_>, FormulaTerms);

/// For operands of the working type. It gives that type, or for a comparison bytes.
pub(super) fn in_working_type(work: ElementType) -> RowFunction {
    match work {
        ElementType::F32 => narrow_rows,
        ElementType::F64 => wide_rows,
        _ => integer_rows,
    }
}

/// The formulas that only compare. A minimum or maximum passes over NaN.
#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
pub(super) fn choice_rows<T: Scalar>(rows: Rows<'_>, terms: FormulaTerms) {
    let ([level, above, other], keeps_above, keeps_others) =
        (terms.numbers::<T>(), terms.has(KEEPS_ABOVE), terms.has(KEEPS_OTHERS));
    match terms.formula {
        Formula::Min => rows.apply(|a: T, b: T| if (b < a) | (a != a) { b } else { a }),
        Formula::Max => rows.apply(|a: T, b: T| if (b > a) | (a != a) { b } else { a }),
        _ if keeps_above => rows.apply(move |x: T| if x > level { x } else { other }),
        _ if keeps_others => rows.apply(move |x: T| if x > level { above } else { x }),
        _ => rows.apply(move |x: T| if x > level { above } else { other }),
    }
}

pub(super) fn bit_rows<T: Scalar + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>>(
    rows: Rows<'_>,
    terms: FormulaTerms,
) {
    match terms.formula {
        Formula::And => rows.apply(T::bitand),
        Formula::Or => rows.apply(T::bitor),
        _ => rows.apply(T::bitxor),
    }
}

/// The formulas that are alike in every working type.
fn order_rows<W: Scalar>(rows: Rows<'_>, terms: FormulaTerms) {
    let (yes, no) = (u8::MAX, 0);
    let (same, other) = if terms.formula == Formula::Equal { (yes, no) } else { (no, yes) };
    match terms.formula {
        Formula::Less => rows.apply(move |a: W, b: W| if a < b { yes } else { no }),
        Formula::LessOrEqual => rows.apply(move |a: W, b: W| if a <= b { yes } else { no }),
        Formula::Equal | Formula::NotEqual => rows.apply(move |a: W, b: W| if a == b { same } else { other }),
        Formula::Min | Formula::Max | Formula::Select => choice_rows::<W>(rows, terms),
        other => unreachable!("{other:?} is not computed in {:?}", W::TYPE),
    }
}

#[inline(always)]
fn whole_power<W: Scalar>(mut x: W, options: u32, times: impl Fn(W, W) -> W) -> W {
    let mut power = W::from_i32(1);
    for bit in 0..EXPONENT_BITS {
        power = std::hint::select_unpredictable(options >> bit & 1 != 0, times(power, x), power);
        x = times(x, x);
    }
    power
}

#[inline(always)]
fn saturated(x: i64) -> i32 {
    x.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

fn integer_rows(rows: Rows<'_>, terms: FormulaTerms) {
    const BEYOND: i64 = u32::MAX as i64;
    let ([p, q, r], wide) = (terms.numbers::<i32>().map(i64::from), <i64 as From<i32>>::from);
    let zero_over_zero = terms.has(ZERO_OVER_ZERO);
    match terms.formula {
        Formula::Scaled => rows.apply(move |a: i32| saturated(wide(a) * p + q)),
        Formula::Weighted => rows.apply(move |a: i32, b: i32| saturated(wide(a) * p + wide(b) * q + r)),
        Formula::Sum => rows.apply(i32::saturating_add),
        Formula::Difference => rows.apply(i32::saturating_sub),
        Formula::Product => rows.apply(move |a: i32, b: i32| saturated((wide(a) * wide(b)).clamp(-BEYOND, BEYOND) * p)),
        Formula::Quotient => rows.apply(move |a: i32, b: i32| {
            let quotient = truncate_f64::<i32>(f64::from(a) / f64::from(b));
            if zero_over_zero & (b == 0) { 0 } else { quotient }
        }),
        Formula::Distance => rows.apply(|a: i32, b: i32| i32::from_u32(a.abs_diff(b))),
        Formula::And | Formula::Or | Formula::Xor => bit_rows::<i32>(rows, terms),
        Formula::WholePower => rows.apply(
            #[inline(always)]
            move |x: i32| whole_power(x, terms.options, |a, b| saturated(wide(a) * wide(b))),
        ),
        _ => order_rows::<i32>(rows, terms),
    }
}

/// Rounds and saturates what `function` gives for an element in the working type.
#[inline(always)]
fn apply_to_one<A: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, function: impl Fn(W) -> W) {
    if const { size_of::<W>() == 4 && matches!(D::TYPE, ElementType::U8) } {
        rows.apply_to_bytes(move |a: A| function(a.cast()).cast::<f32>());
    } else {
        rows.apply(move |a: A| function(a.cast()).cast::<D>());
    }
}

#[inline(always)]
fn apply_to_two<A: Scalar, B: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, function: impl Fn(W, W) -> W) {
    if const { size_of::<W>() == 4 && matches!(D::TYPE, ElementType::U8) } {
        rows.apply_to_bytes(move |a: A, b: B| function(a.cast(), b.cast()).cast::<f32>());
    } else {
        rows.apply(move |a: A, b: B| function(a.cast(), b.cast()).cast::<D>());
    }
}

pub(super) fn scaled_rows<A: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, terms: FormulaTerms) {
    let [p, q, _] = terms.numbers::<W>();
    apply_to_one::<A, W, D>(rows, move |a| a.fma(p, q));
}

pub(super) fn weighted_rows<A: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, terms: FormulaTerms) {
    let [p, q, r] = terms.numbers::<W>();
    apply_to_two::<A, A, W, D>(rows, move |a, b| a.fma(p, b * q) + r);
}

pub(super) fn sum_rows<A: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, _: FormulaTerms) {
    apply_to_two::<A, W, W, D>(rows, W::add);
}

pub(super) fn difference_rows<A: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, _: FormulaTerms) {
    apply_to_two::<A, W, W, D>(rows, W::sub);
}

pub(super) fn product_rows<A: Scalar, B: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, terms: FormulaTerms) {
    let [p, ..] = terms.numbers::<W>();
    apply_to_two::<A, B, W, D>(rows, move |a, b| p * a * b);
}

pub(super) fn quotient_rows<A: Scalar, B: Scalar, W: Real, D: Scalar>(rows: Rows<'_>, terms: FormulaTerms) {
    let ([p, ..], zero, zero_over_zero) = (terms.numbers::<W>(), W::zeroed(), terms.has(ZERO_OVER_ZERO));
    let quotient = move |a: W, b: W| std::hint::select_unpredictable(zero_over_zero & (b == zero), zero, p * a / b);
    match terms.has(TRUNCATES) {
        true => apply_to_two::<A, B, W, D>(rows, move |a, b| quotient(a, b).trunc()),
        false => apply_to_two::<A, B, W, D>(rows, quotient),
    }
}

#[inline(always)]
fn base<W: Real>(x: W, terms: &FormulaTerms) -> W {
    if terms.has(OF_MAGNITUDE) { x.abs() } else { x }
}

fn float_rows<W: Real>(rows: Rows<'_>, terms: FormulaTerms) {
    let options = terms.options;
    match terms.formula {
        Formula::Scaled => scaled_rows::<W, W, W>(rows, terms),
        Formula::Weighted => weighted_rows::<W, W, W>(rows, terms),
        Formula::Sum => sum_rows::<W, W, W>(rows, terms),
        Formula::Difference => difference_rows::<W, W, W>(rows, terms),
        Formula::Product => product_rows::<W, W, W, W>(rows, terms),
        Formula::Quotient => quotient_rows::<W, W, W, W>(rows, terms),
        Formula::Distance => rows.apply(|a: W, b: W| (a - b).abs()),
        Formula::Sqrt => rows.apply(move |x: W| base(x, &terms).sqrt()),
        Formula::WholePower if terms.has(INVERTS) => {
            rows.apply(move |x: W| W::from_i32(1) / whole_power(x, options, W::mul));
        }
        Formula::WholePower => rows.apply(move |x: W| whole_power(x, options, W::mul)),
        _ => order_rows::<W>(rows, terms),
    }
}

fn narrow_rows(rows: Rows<'_>, terms: FormulaTerms) {
    match terms.formula {
        Formula::Exp => rows.apply_wide::<f32, UnboundedExponential>(|_, power| power),
        Formula::Ln => rows.apply_wide::<f32, NaturalLog>(|_, log| log),
        _ => float_rows::<f32>(rows, terms),
    }
}

/// `Power` in `f32`, which takes several passes.
///
/// # Safety
/// As for [`Stretch::run`].
pub(super) unsafe fn narrow_power(whole: Stretch, terms: FormulaTerms) {
    const BLOCKS: usize = 12;
    const BYTES: usize = size_of::<f32>();
    let mut buffer = std::mem::MaybeUninit::<OnLines<[f32; BLOCKS * BLOCK]>>::uninit();
    let (between, [exponent, ..]) = (buffer.as_mut_ptr().cast::<u8>(), terms.numbers::<f32>());
    let exp = |rows: Rows<'_>| narrow_rows(rows, FormulaTerms { formula: Formula::Exp, ..terms });
    for first in (0..whole.blocks).step_by(BLOCKS) {
        let (at, blocks) = (first * BLOCK * BYTES, BLOCKS.min(whole.blocks - first));
        let (from, to) = ((whole.inputs[0].0.wrapping_add(at), BYTES), (whole.output.0.wrapping_add(at), BYTES));
        let last = Stretch { blocks, inputs: [(between, BYTES), from], output: to, prefetches: false, ..whole };
        let within = Stretch { output: (between, BYTES), streams: false, ..last };
        // SAFETY: the buffer has room for these blocks, and the first pass fills what the others read.
        unsafe {
            Stretch { inputs: [from; 2], prefetches: whole.prefetches, ..within }.run(|rows| {
                rows.apply_wide_to::<f32, f32, NaturalLog>(move |x| base(x, &terms), move |_, log| exponent * log);
            });
            if terms.has(IS_ODD) {
                within.run(exp);
                last.run(|rows| rows.apply(f32::copysign));
            } else {
                last.run(exp);
            }
        }
    }
}

fn wide_rows(rows: Rows<'_>, terms: FormulaTerms) {
    if terms.formula != Formula::Power {
        return float_rows::<f64>(rows, terms);
    }
    let [exponent, ..] = terms.numbers::<f64>();
    rows.apply(
        #[inline(always)]
        move |x: f64| {
            let power = elementary::exp(exponent * elementary::ln(base(x, &terms)), false);
            if terms.has(IS_ODD) { power.copysign(x) } else { power }
        },
    );
}
