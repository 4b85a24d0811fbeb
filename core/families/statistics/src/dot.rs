//! Sums of products. Twin of `dot.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Layout, Result, Scratch, Stream, Table, View, shared_types, type_table,
};
use oxpp_loops::reduce::{ChannelTotals, Lanes, Merge, ReduceCall, Reduction, Totals};

use crate::catalog;
use crate::selection::Results;
use crate::terms::{Summed, Term};

shared_types! {
    /// Where the sums go.
    struct DotReport {
        /// A row of `f64`s.
        sums: *mut u8,
    }
}

struct DotProduct {
    reduction: Reduction<DotReport>,
    /// The CPU's report.
    finish: fn(ChannelTotals) -> f64,
}

type_table! {
    /// The element types of [`dot`].
    trait Dot: Scalar;
    static DOT: Table<ElementType, DotProduct> {
        [u8, i8, u16, i16, f32] => DotProduct {
            reduction: Reduction {
                kernel: catalog::ReduceDot::<T>::KERNEL,
                report: catalog::ReportDot::<Summed<T>, 1>::KERNEL,
                total_bytes: size_of::<Summed<T>>(),
                cpu: dot_lanes::<T>,
            },
            finish: |[sum, ..]| sum.real,
        };
        // The products' upper and lower 32 bits are summed apart.
        [u32, i32] => DotProduct {
            reduction: Reduction {
                kernel: catalog::ReduceDot::<T>::KERNEL,
                report: catalog::ReportDot::<i64, 2>::KERNEL,
                total_bytes: size_of::<[i64; 2]>(),
                cpu: halved_dot_lanes::<T>,
            },
            finish: joined_halves,
        };
    }
}

/// Writes each channel's sum of the products of `a` and `b` to `sums`. That of integers is exact until it is rounded to
/// an `f64`.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut sums) = (View::<i8, C1>::from_row(&[1, -2])?, View::from_row(&[3, 4])?, [0.0]);
/// statistics::dot(a, b, ViewMut::from_row(&mut sums)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sums, [-5.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn dot<T: Dot, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    sums: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    dot_any(a.into(), b.into(), sums.into(), scratch, stream)
}

/// [`dot`] for types that are known at run time.
pub fn dot_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    sums: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (DotProduct { reduction, finish }, call) = (DOT.get(a.pixel().element)?, ReduceCall::new([a, b], None, None)?);
    let mut sums = call.results(Some(sums), ElementType::F64)?;
    let report = DotReport { sums: sums.address() };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, &mut || sums.fill(call.totals(reduction.cpu).map(finish))) }
}

fn dot_lanes<T: Term>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum],
        #[inline(always)]
        |[sum], a: T, b: T| [T::Quadratic::from(a) * b.into() + sum],
    )
}

fn halved_dot_lanes<T: Term + Into<i64>>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum; 2],
        #[inline(always)]
        |[upper, lower]: [i64; 2], a: T, b: T| {
            let (product, signed) = (i64::wrapping_mul(a.into(), b.into()), T::from_i32(-1) < T::zeroed());
            [
                upper + if signed { product >> 32 } else { (product as u64 >> 32) as i64 },
                lower + i64::from(product as u32),
            ]
        },
    )
}

fn joined_halves([upper, lower, ..]: ChannelTotals) -> f64 {
    ((upper.exact.unwrap_or_default() << 32) + lower.exact.unwrap_or_default()) as f64
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(dot_products_are_exact);

    fn dot_products_are_exact(memory: Memory) {
        fn check<T: Dot, L: Layout>(memory: Memory) {
            let [a, b] = [1, 2].map(|seed| Sample::<T, L>::noise(seed, SIZES[3], memory));
            let exact =
                |c| a.channel(c).into_iter().zip(b.channel(c)).map(|(a, b)| a as i128 * b as i128).sum::<i128>() as f64;
            let want: Vec<_> = (0..L::WRITTEN).map(exact).collect();
            for_each_setting(memory, || {
                let got =
                    reduce(L::WRITTEN, a.size, memory, |out, scratch| dot(a.view(), b.view(), out, scratch, STREAM));
                assert_eq!(got, want, "{}", type_name::<T>());
            });
        }
        check::<u8, C4>(memory);
        check::<i8, C3>(memory);
        check::<u16, C1>(memory);
        check::<i16, C3>(memory);
        check::<u32, C3>(memory);
        check::<i32, AC4>(memory);
    }
}
