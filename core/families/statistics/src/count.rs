//! Counts of the values within bounds. Twin of `count.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, ElementType, Error, Layout, Result, Scratch, Stream, Table, View, shared_types,
    type_table,
};
use oxpp_loops::reduce::{Field, Lanes, Merge, ReduceCall, Reduction, Totals};

use crate::catalog;
use crate::report::{Finish, Numbers, ScalingSettings, TotalReport};
use crate::selection::Results;
use crate::terms::{Term, numbers};

shared_types! {
    /// What is counted in each channel, and where the counts go.
    struct CountReport {
        /// The least values.
        lower: [f64; 4],
        /// The greatest.
        upper: [f64; 4],
        /// The counts.
        counts: TotalReport,
    }
}

struct Counter {
    reduction: Reduction<CountReport>,
    numbers: fn(AnyValues) -> [f64; 4],
}

/// Its lanes are `$field`s.
macro_rules! counter {
    ($type:ty, $field:ty) => {
        Counter {
            reduction: Reduction {
                kernel: catalog::ReduceCount::<$type>::KERNEL,
                report: catalog::ReportCount::KERNEL,
                total_bytes: size_of::<i64>(),
                cpu: count_lanes::<$type, $field>,
            },
            numbers: numbers::<$type>,
        }
    };
}

type_table! {
    /// The element types of [`count_in_range`].
    trait Count: Scalar;
    static COUNT: Table<ElementType, Counter> {
        // A lane meets fewer than 2^14 elements of a tile.
        [u8] => counter!(T, u16);
        [i32, f32] => counter!(T, T);
    }
}

/// Writes to `counts` how many of each channel's values are from `lower` to `upper`, both included. Counts saturate.
///
/// # Errors
/// [`EmptyRange`](Error::EmptyRange) if a lower bound is above its upper, and [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut counts) = (View::<u8, C1>::from_row(&[1, 2, 3, 4])?, [0]);
/// statistics::count_in_range(src, [2], [3], ViewMut::from_row(&mut counts)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(counts, [2]);
/// # Ok::<(), Error>(())
/// ```
pub fn count_in_range<T: Count, L: Layout>(
    src: View<'_, T, L>,
    lower: L::Values<T>,
    upper: L::Values<T>,
    counts: Results<'_, i32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let [lower, upper] = [lower, upper].map(|bounds| AnyValues::new(bounds.as_ref()));
    count_in_range_any(src.into(), lower, upper, counts.into(), scratch, stream)
}

/// [`count_in_range`] for types that are known at run time. The counts may have [any type of result](crate).
pub fn count_in_range_any(
    src: AnyView<'_>,
    lower: AnyValues,
    upper: AnyValues,
    counts: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    count(src, [lower, upper], true, counts, scratch, stream)
}

/// Writes to `counts` how many of each channel's values are above `lower` and below `upper`. Counts saturate.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut counts) = (View::<i32, C1>::from_row(&[1, 2, 3, 4])?, [0]);
/// statistics::count_between(src, [2], [4], ViewMut::from_row(&mut counts)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(counts, [1]);
/// # Ok::<(), Error>(())
/// ```
pub fn count_between<T: Count, L: Layout>(
    src: View<'_, T, L>,
    lower: L::Values<T>,
    upper: L::Values<T>,
    counts: Results<'_, i32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let [lower, upper] = [lower, upper].map(|bounds| AnyValues::new(bounds.as_ref()));
    count_between_any(src.into(), lower, upper, counts.into(), scratch, stream)
}

/// [`count_between`] for types that are known at run time. The counts may have [any type of result](crate).
pub fn count_between_any(
    src: AnyView<'_>,
    lower: AnyValues,
    upper: AnyValues,
    counts: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    count(src, [lower, upper], false, counts, scratch, stream)
}

fn count(
    src: AnyView<'_>,
    [lower, upper]: [AnyValues; 2],
    includes_bounds: bool,
    counts: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (src.pixel().element, ReduceCall::new([src; 2], None, None)?);
    let Counter { reduction, numbers } = COUNT.get(element)?;
    let bounds = |bounds: AnyValues| Ok(numbers(bounds.of_type(element, call.channels().len())?));
    let (mut lower, mut upper) = (bounds(lower)?, bounds(upper)?);
    for (lower, upper) in lower.iter_mut().zip(&mut upper).take(call.channels().len()) {
        if !includes_bounds {
            (*lower, *upper) = values_between(*lower, *upper, element);
        } else if lower > upper {
            return Err(Error::EmptyRange);
        }
    }
    let mut counts = Numbers::new(&call, Some(counts), 1, true, ScalingSettings::DEFAULT)?;
    let report = CountReport { lower, upper, counts: Finish::PLAIN.report(&counts) };
    let on_cpu = &mut || {
        let bounds = std::array::from_fn(|channel| [lower[channel], upper[channel]]);
        Finish::PLAIN.write(&call.all_totals(reduction.cpu, &bounds)[call.channels()], &mut counts);
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

/// The least and the greatest, or if there are none a range that has none either.
fn values_between(lower: f64, upper: f64, element: ElementType) -> (f64, f64) {
    let (least, greatest) = match element {
        ElementType::F32 => ((lower as f32).next_up().into(), (upper as f32).next_down().into()),
        _ => (lower + 1.0, upper - 1.0),
    };
    if lower < upper && least <= greatest { (least, greatest) } else { (1.0, 0.0) }
}

fn count_lanes<T: Term, F: Field + From<T> + From<bool> + std::ops::Add<Output = F>>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum, Merge::Constant(0), Merge::Constant(1)],
        #[inline(always)]
        |[count, lower, upper]: [F; 3], a: T, _: T| {
            [count + F::from((lower <= a.into()) & (upper >= a.into())), lower, upper]
        },
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(counts);

    fn counts(memory: Memory) {
        fn count<T: Count>(lower: [T; 3], upper: [T; 3], memory: Memory) {
            let src = Sample::<T, AC4>::noise(2, SIZES[3], memory);
            let inside =
                |c: usize| src.channel(c).iter().filter(|&x| (lower[c].cast()..=upper[c].cast()).contains(x)).count();
            let got = reduce(3, src.size, memory, |out, scratch| {
                count_in_range(src.view(), lower, upper, out, scratch, STREAM)
            });
            assert_eq!(got, [0, 1, 2].map(|channel| inside(channel) as i32));
            let between = |c: usize| {
                src.channel(c).iter().filter(|&&x| lower[c].cast::<f64>() < x && x < upper[c].cast()).count()
            };
            let got = reduce(3, src.size, memory, |out, scratch| {
                count_between(src.view(), lower, upper, out, scratch, STREAM)
            });
            assert_eq!(got, [0, 1, 2].map(|channel| between(channel) as i32));
        }
        count::<u8>([0, 7, 100], [255, 7, 180], memory);
        count::<i32>([i32::MIN, i32::MAX, -1 << 30], [i32::MAX, i32::MAX, 16_777_217], memory);
        count::<f32>([-1e9, -3.5, 100.0], [0.0, 40.0, 180.0], memory);
    }
}
