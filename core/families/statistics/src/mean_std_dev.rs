//! Means and standard deviations. Twin of `mean_std_dev.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, Element, ElementType, Layout, Result, Scratch, Stream, Table, View, settings, shared_types,
    type_table,
};
use oxpp_loops::reduce::{Lanes, Merge, ReduceCall, Reduction, Total, Totals};

use crate::moments::{pivots, scatter};
use crate::report::{NumberRow, Numbers, ScalingSettings};
use crate::selection::{ChannelSelection, Mask, Results};
use crate::{catalog, narrow};

settings! {
    /// The choices of a mean and standard deviation.
    struct MeanStdDevSettings {
        /// The channels that have results.
        channels: ChannelSelection = ChannelSelection::All,
        /// Whether the squares are divided by one less than their count, as for a sample. One value then gives 0.
        is_of_sample: bool = false,
        /// Both results are multiplied by 2 to the minus this.
        scale: i32 = 0,
        /// Whether they become integers before that. The mean is rounded, and the deviation about that loses its fraction.
        rounds_first: bool = false,
    }
}

shared_types! {
    /// Where the results go.
    struct SpreadReport {
        /// The means.
        means: NumberRow,
        /// The standard deviations.
        deviations: NumberRow,
        /// Whether those are a sample's.
        is_of_sample: bool,
    }
}

type_table! {
    /// The element types of [`mean_std_dev`].
    trait Spread: Scalar;
    static SPREAD: Table<ElementType, Reduction<SpreadReport>> {
        [u8, i8, u16, i16] => Reduction {
            kernel: catalog::ReduceSpread::<T>::KERNEL,
            report: catalog::ReportSpread::<i64>::KERNEL,
            // The sum, the sum of squares and the count.
            total_bytes: size_of::<[i64; 3]>(),
            cpu: spread_lanes::<T>,
        };
        [f32, f64] => Reduction {
            kernel: catalog::ReduceSpread::<T>::KERNEL,
            report: catalog::ReportSpread::<f64>::KERNEL,
            // Those, and the pivot.
            total_bytes: size_of::<[f64; 4]>(),
            cpu: pivoted_spread_lanes::<T>,
        };
    }
}

/// Writes the mean of the values of `src` that `mask` chooses to `means`, and their standard deviation to `deviations`,
/// in [any type of result](crate). Both are 0 if no pixel is chosen.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mask) = (View::<u8, C1>::from_row(&[2, 99, 6])?, View::from_row(&[1, 0, 1])?);
/// let (mut mean, mut deviation) = ([0.0], [0.0]);
/// let rows = (Some(ViewMut::from_row(&mut mean)?), Some(ViewMut::from_row(&mut deviation)?));
/// statistics::mean_std_dev(src, Some(mask), rows.0, rows.1, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!((mean, deviation), ([4.0], [2.0]));
/// # Ok::<(), Error>(())
/// ```
pub fn mean_std_dev<T: Spread, R: Element, L: Layout>(
    src: View<'_, T, L>,
    mask: Mask<'_>,
    means: Option<Results<'_, R>>,
    deviations: Option<Results<'_, R>>,
    settings: MeanStdDevSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (means, deviations) = (means.map(Into::into), deviations.map(Into::into));
    mean_std_dev_any(src.into(), mask.map(Into::into), means, deviations, settings, scratch, stream)
}

/// [`mean_std_dev`] for types that are known at run time.
pub fn mean_std_dev_any(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    means: Option<AnyViewMut<'_>>,
    deviations: Option<AnyViewMut<'_>>,
    settings: MeanStdDevSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, MeanStdDevSettings { channels, is_of_sample, scale, rounds_first }) = (src.pixel().element, settings);
    let (reduction, call) = (SPREAD.get(element)?, ReduceCall::new([src; 2], mask, channels.index())?);
    let scaling = ScalingSettings { scale, rounds_first };
    let mut means = Numbers::new(&call, means, 1, element.is_integer(), scaling)?;
    let mut deviations = Numbers::new(&call, deviations, 1, element.is_integer(), scaling)?;
    let report = SpreadReport { means: means.format, deviations: deviations.format, is_of_sample };
    let on_cpu = &mut || {
        let pivots = pivots(call.walk());
        let totals = call.all_totals(reduction.cpu, &pivots);
        for (index, channel) in call.channels().enumerate() {
            let [sum, squares, Total { real: n, .. }, ..] = totals[channel];
            let count = n as usize;
            let mean = pivots[channel][0] + sum.real / n;
            let excess = if rounds_first { sum.real - n * (mean.round_ties_even() - pivots[channel][0]) } else { 0.0 };
            let spread = scatter(count, sum, sum, squares) + excess * excess;
            let deviation = if is_of_sample { (spread / (n * (n - 1.0))).sqrt() } else { spread.sqrt() / n };
            let deviation = if rounds_first { deviation.floor() } else { deviation };
            means.set(index, if count == 0 { 0.0 } else { mean });
            deviations.set(index, if count <= usize::from(is_of_sample) || spread <= 0.0 { 0.0 } else { deviation });
        }
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own rows.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

/// Each channel's third field becomes the count of pixels.
#[inline(always)]
fn counted(mut totals: Totals, lanes: &Lanes<'_>) -> Totals {
    let count = Total::of_sum(lanes.chosen_pixels() as i64);
    totals[..lanes.channels()].iter_mut().for_each(|fields| fields[2] = count);
    totals
}

fn spread_lanes<T: Element>(lanes: Lanes<'_>) -> Totals {
    counted(narrow::sums::<T, { narrow::OF_VALUES }, { narrow::FIRST | narrow::FIRST_SQUARED }>(lanes.clone()), &lanes)
}

fn pivoted_spread_lanes<T: Element + Into<f64>>(lanes: Lanes<'_>) -> Totals {
    let totals = lanes.clone().fold(
        [Merge::Sum, Merge::Sum, Merge::Constant(0)],
        #[inline(always)]
        |[sum, squares, pivot]: [f64; 3], a: T, _: T| {
            let a = a.into() - pivot;
            [a + sum, a * a + squares, pivot]
        },
    );
    counted(totals, &lanes)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(moments, a_small_spread_survives_a_large_mean, empty_masks_and_nan);

    /// The means, and then the deviations.
    fn spread<T: Spread, L: Layout>(src: &Sample<T, L>, choice: &Choice, memory: Memory) -> Vec<f64> {
        let (count, mut deviations) = (choice.channels::<L>().len(), Vec::new());
        let settings = MeanStdDevSettings { channels: choice.selected(), ..Default::default() };
        let means = results(count, memory, |means| {
            deviations = reduce(count, src.size, memory, |out, scratch| {
                mean_std_dev(src.view(), choice.mask(), Some(means), Some(out), settings, scratch, STREAM)
            });
        });
        [means, deviations].concat()
    }

    fn check_spread<T: Spread, L: Layout>(src: &Sample<T, L>, choice: &Choice, memory: Memory) {
        let channels: Vec<_> = choice.channels::<L>().map(|channel| choice.values(src, channel)).collect();
        let deviations = channels.iter().map(|values| covariance(values, values).sqrt());
        let want: Vec<_> = channels.iter().map(|values| mean_of(values)).chain(deviations).collect();
        for_each_setting(memory, || {
            assert_close(&spread(src, choice, memory), &want, 1e-9, (type_name::<(T, L)>(), src.size))
        });
    }

    fn moments(memory: Memory) {
        fn check<T: Spread, L: Layout>(size: Size, memory: Memory) {
            let src = Sample::<T, L>::noise(1, size, memory);
            Choice::each::<L>(size, memory).iter().for_each(|choice| check_spread(&src, choice, memory));
        }
        for size in SIZES {
            check::<u8, C1>(size, memory);
            check::<f32, C3>(size, memory);
        }
        check::<i8, C3>(SIZES[3], memory);
        check::<u16, C1>(SIZES[3], memory);
    }

    fn a_small_spread_survives_a_large_mean(memory: Memory) {
        let size = SIZES[3];
        let [all, masked] = Choice::each::<C1>(size, memory);
        let near = |i: usize| 16e6 + (i % 3) as f32;
        check_spread(
            &Sample::<f32, C1>::new((0..size.width * size.height).map(near).collect(), size, memory),
            &all,
            memory,
        );
        let elements =
            (0..size.width * size.height).map(|i| if masked.has(i) { near(i) } else { [f32::NAN, -1e30][i % 2] });
        check_spread(&Sample::<f32, C1>::new(elements.collect(), size, memory), &masked, memory);
        let elements = (0..size.width * size.height).map(|i| u16::MAX - u16::from(i == 5));
        check_spread(&Sample::<u16, C1>::new(elements.collect(), size, memory), &all, memory);
    }

    fn empty_masks_and_nan(memory: Memory) {
        let size = Size::new(3, 1);
        let odd = Sample::<f32, C1>::new(vec![f32::NAN, -4.0, 2.0], size, memory);
        let nothing = Choice { mask: Some(Sample::new(vec![0; 3], size, memory)), channel: None };
        assert_eq!(spread(&odd, &nothing, memory), [0.0; 2]);
        assert!(spread(&odd, &Choice { mask: None, channel: None }, memory).iter().all(|value| value.is_nan()));
    }
}
