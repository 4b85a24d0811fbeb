//! Counts of the values within bounds. Twin of `count.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::shared::WithSettings;
use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, ElementType, Error, Layout, Result, Scratch, Stream, Table, View, shared_types,
    type_table,
};
use oxpp_loops::reduce::{Field, Fold, Lanes, Merge, ReduceCall, ReduceParams, Reduction, Totals};

use crate::catalog;
use crate::selection::Results;
use crate::terms::{Term, numbers};

shared_types! {
    /// What is counted in each channel.
    struct CountBounds {
        /// The least values.
        lower: [f32; 4],
        /// The greatest.
        upper: [f32; 4],
    }

    /// Where the counts go.
    struct CountReport {
        /// A row of `i32`s.
        counts: *mut u8,
    }
}

type CountParams = WithSettings<ReduceParams, CountBounds>;

struct Counter {
    reduction: Reduction<CountReport, CountParams>,
    numbers: fn(AnyValues) -> [f64; 4],
}

impl Counter {
    const fn new<T: Scalar>(kernel: &'static oxpp_base::cuda::Kernel<CountParams>, cpu: Fold) -> Self {
        let reduction = Reduction { kernel, report: catalog::ReportCount::KERNEL, total_bytes: size_of::<i64>(), cpu };
        Self { reduction, numbers: numbers::<T> }
    }
}

type_table! {
    /// The element types of [`count_in_range`].
    trait Count: Scalar;
    static COUNT: Table<ElementType, Counter> {
        [u8] => Counter::new::<T>(catalog::ReduceCount::<T>::KERNEL, count_lanes::<T, i32>);
        // A tile's counts are exact in an `f32`.
        [f32] => Counter::new::<T>(catalog::ReduceCount::<T>::KERNEL, count_lanes::<T, f32>);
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

/// [`count_in_range`] for types that are known at run time.
pub fn count_in_range_any(
    src: AnyView<'_>,
    lower: AnyValues,
    upper: AnyValues,
    counts: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (src.pixel().element, ReduceCall::new([src; 2], None, None)?);
    let Counter { reduction, numbers } = COUNT.get(element)?;
    let floats = |bounds: AnyValues| Ok(numbers(bounds.of_type(element, call.channels().len())?).map(|x| x as f32));
    let settings = CountBounds { lower: floats(lower)?, upper: floats(upper)? };
    if settings.lower.iter().zip(&settings.upper).any(|(lower, upper)| lower > upper) {
        return Err(Error::EmptyRange);
    }
    let mut counts = call.results(Some(counts), ElementType::I32)?;
    let report = CountReport { counts: counts.address() };
    let on_cpu = &mut || {
        let bounds = std::array::from_fn(|channel| [settings.lower[channel], settings.upper[channel]].map(f64::from));
        counts.fill(call.totals_with(reduction.cpu, &bounds, &|_, _| {}).map(|[count, ..]| count.real as i32));
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run_with(reduction, |params| WithSettings { params, settings }, report, scratch, stream, on_cpu) }
}

fn count_lanes<T: Term, F: Field + From<T> + From<bool> + std::ops::Add<Output = F>>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum, Merge::Constant(0), Merge::Constant(1)],
        #[inline(always)]
        |[count, lower, upper]: [F; 3], a: T, _| {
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
        }
        count::<u8>([0, 7, 100], [255, 7, 180], memory);
        count::<f32>([-1e9, -3.5, 100.0], [0.0, 40.0, 180.0], memory);
    }
}
