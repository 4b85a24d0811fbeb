//! Sums of logarithms, as the logarithm of a product whose exponent is kept apart. Twin of `sum_ln.cuh`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::dispatch;
use oxpp_base::{AnyView, AnyViewMut, C1, Element, ElementType, Result, Scratch, Stream, Table, View, type_table};
use oxpp_loops::reduce::{Lanes, NO_TOTALS, ReduceCall, Reduction, Totals};

use crate::catalog;
use crate::report::{Finish, Numbers, ScalingSettings, TotalReport, one_channel};
use crate::selection::Results;

const LANES: usize = 24;
/// 2^64. It takes any double to where its product with a mantissa is normal.
const RAISE: f64 = (1_u128 << 64) as f64;

type_table! {
    /// The element types of [`sum_ln`].
    trait SumLn: Scalar;
    static SUM_LN: Table<ElementType, Reduction<TotalReport>> {
        [i16, f32, f64] => Reduction {
            kernel: catalog::ReduceSumLn::<T>::KERNEL,
            report: catalog::ReportSums::<f64, 1, 1>::KERNEL,
            total_bytes: size_of::<f64>(),
            cpu: sum_lanes::<T>,
        };
    }
}

/// Writes to `sum` the sum of the natural logarithms of `src`, as an `f32` or an `f64`. A zero makes it minus infinity,
/// and a negative number NaN.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut sum) = (View::<f32, C1>::from_row(&[0.25, 8.0])?, [0.0_f32]);
/// statistics::sum_ln(src, ViewMut::from_row(&mut sum)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sum, [std::f32::consts::LN_2]);
/// # Ok::<(), Error>(())
/// ```
pub fn sum_ln<T: SumLn, R: Element>(
    src: View<'_, T, C1>,
    sum: Results<'_, R>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    sum_ln_any(src.into(), sum.into(), scratch, stream)
}

/// [`sum_ln`] for types that are known at run time.
pub fn sum_ln_any(src: AnyView<'_>, sum: AnyViewMut<'_>, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    let reduction = SUM_LN.get(one_channel(src)?.pixel().element)?;
    let call = ReduceCall::new([src; 2], None, None)?;
    let sum = Numbers::new(&call, Some(sum), 1, false, ScalingSettings::DEFAULT)?;
    // SAFETY: the table pairs this element's kernels with their total, and the row was made for the call.
    unsafe { Finish::PLAIN.run(&call, reduction, sum, scratch, stream) }
}

/// A positive normal number's mantissa, which is within a root of two of 1, and its exponent.
#[inline(always)]
fn split(number: f64) -> (f64, i64) {
    let biased = number.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let exponent = biased as i64 - 1023;
    (f64::from_bits(number.to_bits().wrapping_sub((exponent << 52) as u64)), exponent)
}

fn sum_lanes<T: Scalar>(lanes: Lanes<'_>) -> Totals {
    // Each product, its least factor, and a sum that is finite if the factors are.
    let (mantissas, exponents, least, shrunk) = dispatch!(lanes.token, simd => {
        let (mut mantissas, mut exponents, mut least, mut shrunk) = ([1.0; LANES], [0; LANES], [1.0; LANES], [0.0; LANES]);
        lanes.for_each_round(
            LANES,
            false,
            #[inline(always)]
            |elements: &[T], _: &[T], chosen| {
                for i in 0..LANES {
                    let x: f64 = if chosen.is_none_or(|chosen| chosen[i] != 0) { elements[i].cast() } else { 1.0 };
                    let (factor, shift) = match size_of::<T>() {
                        8 if x < 1.0 => (x * RAISE, -64),
                        8 => (x / RAISE, 64),
                        _ => (x, 0),
                    };
                    let (mantissa, exponent) = split(mantissas[i] * factor);
                    (mantissas[i], exponents[i]) = (mantissa, exponents[i] + exponent + shift);
                    (least[i], shrunk[i]) = (if x < least[i] { x } else { least[i] }, shrunk[i] + factor);
                }
            },
        );
        (mantissas, exponents, least, shrunk)
    });
    let (least, shrunk) = (least.into_iter().fold(1.0, f64::min), shrunk.iter().sum::<f64>());
    let (mantissa, exponent) = split(mantissas.iter().product());
    let mut totals = NO_TOTALS;
    totals[0][0].real = match least > 0.0 && shrunk.is_finite() {
        true => mantissa.ln() + (exponent + exponents.iter().sum::<i64>()) as f64 * LN_2,
        false => least.ln() + shrunk,
    };
    totals
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(sums_of_logarithms, extreme_factors);

    fn of<T: SumLn>(elements: Vec<T>, size: Size, memory: Memory) -> f64 {
        let src = Sample::<T, C1>::new(elements, size, memory);
        reduce::<f64>(1, size, memory, |out, scratch| sum_ln(src.view(), out, scratch, STREAM))[0]
    }

    fn sums_of_logarithms(memory: Memory) {
        fn check<T: SumLn>(size: Size, memory: Memory) {
            let positive = |i| ((random(2, i) % 30_000) as f64 / 7.0 + 1.5).cast::<T>();
            let elements: Vec<_> = (0..size.width * size.height).map(positive).collect();
            let want = elements.iter().map(|x| x.cast::<f64>().ln()).sum();
            for_each_setting(memory, || {
                assert_close(&[of(elements.clone(), size, memory)], &[want], 1e-11, (type_name::<T>(), size));
            });
        }
        for size in SIZES {
            check::<i16>(size, memory);
            check::<f32>(size, memory);
            check::<f64>(size, memory);
        }
    }

    fn extreme_factors(memory: Memory) {
        let odd = [0.0, -0.0, -1.0, 5e-324, 1.0 - 1e-12, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for (a, b) in odd.into_iter().flat_map(|a| odd.map(|b| (a, b))) {
            let mut elements = vec![1.0; 100];
            (elements[3], elements[99]) = (a, b);
            let (got, want) = (of(elements, Size::new(100, 1), memory), a.ln() + b.ln());
            assert!(
                got == want || (got / want - 1.0).abs() < 1e-11 || got.is_nan() && want.is_nan(),
                "{a}, {b}: {got}"
            );
        }
    }
}
