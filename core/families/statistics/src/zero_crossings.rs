//! Counts changes of sign along rows. Twin of `zero_crossings.cuh`.

use std::ops::Add;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, C1, Element, ElementType, Rect, Result, Scratch, Stream, Table, View, settings,
    shared_constants, type_table,
};
use oxpp_loops::reduce::{Field, Lanes, Merge, ReduceCall, Reduction, Totals};

use crate::catalog;
use crate::report::{Finish, Numbers, ScalingSettings, TotalReport, one_channel};
use crate::selection::Results;

settings! {
    /// What counts as a crossing between two neighbours. Neither zero is negative, and NaN counts as zero.
    enum CrossingRule {
        /// One is negative and the other is not.
        Negative,
        /// One is negative and the other is positive.
        Strict,
        /// As `Strict`, and a step to or from zero counts as half.
        Sign,
    }

    /// The choices of a count of zero crossings.
    struct ZeroCrossingsSettings {
        /// What counts as a crossing.
        rule: CrossingRule = CrossingRule::Negative,
    }
}

// The kernels' template arguments.
shared_constants! {
    /// Counts `CrossingRule::Negative`.
    CROSSING_NEGATIVE = 0;
    /// Counts `CrossingRule::Strict`.
    CROSSING_STRICT = 1;
    /// Counts the halves of `CrossingRule::Sign`.
    CROSSING_SIGN = 2;
}

/// The reductions of `$type`, in the order of [`CrossingRule`]. Its lanes count in `$count`.
macro_rules! each_rule {
    ($type:ty, $count:ty) => {
        each_rule!($type, $count, CROSSING_NEGATIVE CROSSING_STRICT CROSSING_SIGN)
    };
    ($type:ty, $count:ty, $($rule:ident)*) => {
        [$(Reduction {
            kernel: catalog::ReduceCrossings::<$type, $rule>::KERNEL,
            report: catalog::ReportSums::<i64, 1, 1>::KERNEL,
            total_bytes: size_of::<i64>(),
            cpu: crossing_lanes::<$type, $count, $rule>,
        }),*]
    };
}

type_table! {
    /// The element types of [`zero_crossings`].
    trait Crossing: Scalar;
    static CROSSINGS: Table<ElementType, [Reduction<TotalReport>; 3]> {
        // A lane meets fewer than 2^14 elements of a tile.
        [i16] => each_rule!(T, i16);
        [f32] => each_rule!(T, i32);
    }
}

/// Writes to `count` how often the sign changes between neighbours in the rows of `src`. It is an `i16`, `i32`, `i64`,
/// `f32` or `f64`.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut count) = (View::<i16, C1>::from_row(&[3, -1, -4, 0, 5])?, [0]);
/// statistics::zero_crossings(src, ViewMut::from_row(&mut count)?, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(count, [2]);
/// # Ok::<(), Error>(())
/// ```
pub fn zero_crossings<T: Crossing, R: Element>(
    src: View<'_, T, C1>,
    count: Results<'_, R>,
    settings: ZeroCrossingsSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    zero_crossings_any(src.into(), count.into(), settings, scratch, stream)
}

/// [`zero_crossings`] for types that are known at run time.
pub fn zero_crossings_any(
    src: AnyView<'_>,
    count: AnyViewMut<'_>,
    ZeroCrossingsSettings { rule }: ZeroCrossingsSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (reduction, size) = (&CROSSINGS.get(one_channel(src)?.pixel().element)?[rule as usize], src.size());
    // A lone column is compared with itself, which counts nothing.
    let step = usize::from(size.width > 1);
    let from = |x| src.roi(Rect::new(x, 0, size.width - step, size.height));
    let call = ReduceCall::new([from(0)?, from(step)?], None, None)?;
    let halves = ScalingSettings { scale: (rule == CrossingRule::Sign).into(), ..ScalingSettings::DEFAULT };
    let count = Numbers::new(&call, Some(count), 1, true, halves)?;
    // SAFETY: the table pairs this element's kernels with their total, and the row was made for the call.
    unsafe { Finish::PLAIN.run(&call, reduction, count, scratch, stream) }
}

fn crossing_lanes<T: Scalar, F: Field + From<bool> + Add<Output = F>, const RULE: u32>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum],
        #[inline(always)]
        |[count]: [F; 1], a: T, b: T| {
            let (below, above) = ((a < T::zeroed()) != (b < T::zeroed()), (a > T::zeroed()) != (b > T::zeroed()));
            [match RULE {
                CROSSING_NEGATIVE => count + below.into(),
                CROSSING_STRICT => count + (below & above).into(),
                _ => count + below.into() + above.into(),
            }]
        },
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(crossings);

    fn crossings(memory: Memory) {
        fn check<T: Crossing>(size: Size, memory: Memory) {
            let values = [-2.0, -0.0, 0.0, 3.0, f32::NAN];
            let elements = (0..size.width * size.height).map(|i| values[random(4, i) as usize % 5].cast::<T>());
            let src = Sample::<T, C1>::new(elements.collect(), size, memory);
            let sign = |value: &f64| f64::from(i8::from(*value > 0.0) - i8::from(*value < 0.0));
            let signs: Vec<_> = src.channel(0).iter().map(sign).collect();
            let total = |of: fn(f64, f64) -> f64| -> f64 {
                signs.chunks(size.width).flat_map(|row| row.windows(2)).map(|pair| of(pair[0], pair[1])).sum()
            };
            let want = [
                total(|a, b| u8::from((a < 0.0) != (b < 0.0)).into()),
                total(|a, b| u8::from(a * b < 0.0).into()),
                total(|a, b| (a - b).abs() / 2.0),
            ];
            for_each_setting(memory, || {
                let got = [CrossingRule::Negative, CrossingRule::Strict, CrossingRule::Sign].map(|rule| {
                    reduce::<f64>(1, size, memory, |out, scratch| {
                        zero_crossings(src.view(), out, ZeroCrossingsSettings { rule }, scratch, STREAM)
                    })[0]
                });
                assert_eq!(got, want, "{} {size:?}", type_name::<T>());
            });
        }
        for size in SIZES {
            check::<i16>(size, memory);
            check::<f32>(size, memory);
        }
    }
}
