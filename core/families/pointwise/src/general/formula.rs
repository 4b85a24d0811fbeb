//! The formulas on the CPU. Twin of `general/formula.cuh`.

use std::ops::{BitAnd, BitOr, BitXor};

use oxpp_base::ElementType;
use oxpp_base::numeric::elementary::NaturalLog;
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::simd::store::OnLines;
use oxpp_loops::map::{Rows, Stretch};

use super::cpu::STRETCH;
use super::terms::*;
use crate::elementary;
use crate::exponential::UnboundedExponential;
use crate::real::Real;

pub(super) type RowFunction = fn(Rows<'_>, FormulaTerms);

/// For operands and results of one narrow type, which some formulas need not leave.
pub(super) fn in_own_type(formula: Formula, element: ElementType) -> Option<RowFunction> {
    use Formula::*;
    Some(match (formula, element) {
        (Min | Max | Select, ElementType::U8) => choice_rows::<u8>,
        (Min | Max | Select, ElementType::U16) => choice_rows::<u16>,
        (Min | Max | Select, ElementType::I16) => choice_rows::<i16>,
        (And | Or | Xor, ElementType::U8) => bit_rows::<u8>,
        (Sum, ElementType::U8) => |rows, _| rows.apply(u8::saturating_add),
        (Difference, ElementType::U8) => |rows, _| rows.apply(u8::saturating_sub),
        (Distance, ElementType::I16) => |rows, _| rows.apply(|a: i16, b: i16| a.max(b).saturating_sub(a.min(b))),
        _ => return None,
    })
}

/// # Safety
/// As for [`Stretch::run`].
#[inline(always)]
pub(super) unsafe fn run(stretch: Stretch, work: ElementType, own: Option<RowFunction>, terms: FormulaTerms) {
    let function = match (own, work) {
        (Some(own), _) => own,
        // SAFETY: the caller vouches for the stretch.
        (_, ElementType::F32) if terms.formula == Formula::Power => return unsafe { narrow_power(stretch, terms) },
        (_, ElementType::F32) => narrow_rows,
        (_, ElementType::F64) => wide_rows,
        _ => integer_rows,
    };
    // SAFETY: the caller vouches for the stretch.
    unsafe { stretch.run(|rows| function(rows, terms)) }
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

fn bit_rows<T: Scalar + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>>(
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
    let (yes, no) = (W::from_i32(255), W::zeroed());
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

#[inline(always)]
pub(super) fn weighted<W: Real>(a: W, b: W, [p, q, r]: [W; 3]) -> W {
    a.fma(p, b * q) + r
}

#[inline(always)]
fn base<W: Real>(x: W, terms: &FormulaTerms) -> W {
    if terms.has(OF_MAGNITUDE) { x.abs() } else { x }
}

pub(super) fn float_rows<W: Real>(rows: Rows<'_>, terms: FormulaTerms) {
    let (numbers @ [p, q, _], zero) = (terms.numbers::<W>(), W::zeroed());
    let (zero_over_zero, options) = (terms.has(ZERO_OVER_ZERO), terms.options);
    let quotient = move |a: W, b: W| {
        std::hint::select_unpredictable(zero_over_zero & (b == zero), zero, p * a / b)
    };
    match terms.formula {
        Formula::Scaled => rows.apply(move |a: W| a.fma(p, q)),
        Formula::Weighted => rows.apply(move |a: W, b: W| weighted(a, b, numbers)),
        Formula::Sum => rows.apply(W::add),
        Formula::Difference => rows.apply(W::sub),
        Formula::Product => rows.apply(move |a: W, b: W| p * a * b),
        Formula::Quotient if terms.has(TRUNCATES) => rows.apply(move |a: W, b: W| quotient(a, b).trunc()),
        Formula::Quotient => rows.apply(quotient),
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

/// # Safety
/// As for [`Stretch::run`]. It is at most [`STRETCH`] long.
unsafe fn narrow_power(stretch: Stretch, terms: FormulaTerms) {
    let mut between = std::mem::MaybeUninit::<OnLines<[f32; STRETCH]>>::uninit();
    let (output, [exponent, ..]) = ((between.as_mut_ptr().cast::<u8>(), size_of::<f32>()), terms.numbers::<f32>());
    let second = Stretch { inputs: [(output.0, output.1), stretch.inputs[0]], prefetches: false, ..stretch };
    let exp = |rows: Rows<'_>| narrow_rows(rows, FormulaTerms { formula: Formula::Exp, ..terms });
    // SAFETY: the buffer has room for a stretch, and the first pass fills what the others read.
    unsafe {
        Stretch { output, streams: false, ..stretch }.run(|rows| {
            rows.apply_wide_to::<f32, f32, NaturalLog>(move |x| base(x, &terms), move |_, log| exponent * log);
        });
        if !terms.has(IS_ODD) {
            return second.run(exp);
        }
        Stretch { output, streams: false, ..second }.run(exp);
        second.run(|rows| rows.apply(f32::copysign));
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
