//! Sums, moments, counts and dot products. Twin of `sums.cuh`.


use super::terms::{Term, Wide};
use super::{Results, Scratch, Selection, reduced};
use oxpp_loops::reduce::{Call, Field, Kind, Lanes, Merge, Reporter, Totals};
use oxpp_base::{Error, Layout, Result, Stream, View};

const EXACT: Reporter = i64::SUMS[0];
const REAL: Reporter = f64::SUMS[0];

reduced! {
    /// The element types of [`sum`] and [`mean`].
    Sum: ReduceSum for
    u8 by sum_lanes::<u8>, EXACT;
    u16 by sum_lanes::<u16>, EXACT;
    i16 by sum_lanes::<i16>, EXACT;
    f32 by sum_lanes::<f32>, REAL;
}

/// Each channel's sum. That of integers is exact until it is rounded to an `f64`.
pub fn sum<T: Sum, L: Layout>(
    src: View<'_, T, L>,
    sums: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    T::REDUCTION.run(&Call::new([src; 2], Selection::ALL, REPORT_TOTAL).writing(0, Some(sums))?, scratch, stream)
}

/// Each channel's sum, as an integer.
pub fn sum_exact<L: Layout>(
    src: View<'_, u8, L>,
    sums: Results<'_, i64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    <u8 as Sum>::REDUCTION.run(
        &Call::new([src; 2], Selection::ALL, REPORT_EXACT).writing(0, Some(sums))?,
        scratch,
        stream,
    )
}

/// Each channel's mean. [`mean_std_dev`] takes a mask.
pub fn mean<T: Sum, L: Layout>(
    src: View<'_, T, L>,
    means: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    T::REDUCTION.run(&Call::new([src; 2], Selection::ALL, REPORT_MEAN).writing(0, Some(means))?, scratch, stream)
}

fn sum_lanes<T: Term>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum],
        #[inline(always)]
        |[sum]: [T::Linear; 1], a: T, _| [sum + a.into()],
    )
}

/// The count, the sum and the sum of squares.
const EXACT_SPREAD: Reporter = Reporter::new::<ReportSums<i64, 3>>(size_of::<[i64; 3]>(), Kind::Plain);

reduced! {
    /// The element types of [`mean_std_dev`].
    Spread: ReduceSpread for
    u8 by spread_lanes::<u8>, EXACT_SPREAD;
    i8 by spread_lanes::<i8>, EXACT_SPREAD;
    u16 by spread_lanes::<u16>, EXACT_SPREAD;
    f32 by pivoted_spread_lanes, Reporter::new::<ReportMoments<1>>(size_of::<[f64; 4]>(), Kind::Pivoted);
}

/// The mean and the population's standard deviation. Both are 0 if no pixel is selected.
pub fn mean_std_dev<T: Spread, L: Layout>(
    src: View<'_, T, L>,
    selection: Selection<'_>,
    means: Option<Results<'_, f64>>,
    deviations: Option<Results<'_, f64>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let call = Call::new([src; 2], selection, REPORT_SPREAD).writing(0, means)?.writing(1, deviations)?;
    T::REDUCTION.run(&call, scratch, stream)
}

fn spread_lanes<T: Term>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum; 2],
        #[inline(always)]
        |[sum, squares], a: T, _| {
            let a = T::Quadratic::from(a);
            [a + sum, a * a + squares]
        },
    )
}

fn pivoted_spread_lanes(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum, Merge::Sum, Merge::Given(0)],
        #[inline(always)]
        |[sum, squares, pivot]: [f64; 3], a: f32, _| {
            let a = f64::from(a) - pivot;
            [a + sum, a * a + squares, pivot]
        },
    )
}

const EXACT_QUALITY: Reporter = Reporter::new::<ReportSums<i64, 5>>(size_of::<[i64; 5]>(), Kind::Plain);

reduced! {
    /// The element types of [`quality_index`].
    Quality: ReduceQuality for
    u8 by quality_lanes::<u8>, EXACT_QUALITY;
    u16 by quality_lanes::<u16>, EXACT_QUALITY;
    f32 by pivoted_quality_lanes, Reporter::new::<ReportMoments<2>>(size_of::<[f64; 8]>(), Kind::Pivoted);
}

/// Each channel's universal quality index, over the whole image. It is 0 if one image is flat, and NaN if both are.
pub fn quality_index<T: Quality, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    indices: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    T::REDUCTION.run(&Call::new([a, b], Selection::ALL, REPORT_QUALITY).writing(0, Some(indices))?, scratch, stream)
}

#[inline(always)]
fn add_moments<W: Wide>([sum_a, sum_b, squares_a, squares_b, products]: [W; 5], a: W, b: W) -> [W; 5] {
    [sum_a + a, sum_b + b, squares_a + a * a, squares_b + b * b, products + a * b]
}

fn quality_lanes<T: Term>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum; 5],
        #[inline(always)]
        |sums, a: T, b: T| add_moments::<T::Quadratic>(sums, a.into(), b.into()),
    )
}

fn pivoted_quality_lanes(lanes: Lanes<'_>) -> Totals {
    let mut merges = [Merge::Sum; 7];
    merges[5..].copy_from_slice(&[Merge::Given(0), Merge::Given(1)]);
    lanes.fold(
        merges,
        #[inline(always)]
        |[sums @ .., pivot_a, pivot_b]: [f64; 7], a: f32, b: f32| {
            let sums = add_moments(sums, f64::from(a) - pivot_a, f64::from(b) - pivot_b);
            [sums[0], sums[1], sums[2], sums[3], sums[4], pivot_a, pivot_b]
        },
    )
}

reduced! {
    /// The element types of [`dot`].
    Dot: ReduceDot for
    u8 by dot_lanes::<u8>, EXACT;
    i8 by dot_lanes::<i8>, EXACT;
    u16 by dot_lanes::<u16>, EXACT;
    i16 by dot_lanes::<i16>, EXACT;
    u32 by halved_dot_lanes::<u32>, i64::SUMS[1];
    i32 by halved_dot_lanes::<i32>, i64::SUMS[1];
    f32 by dot_lanes::<f32>, REAL;
}

/// Each channel's sum of products. That of integers is exact until it is rounded to an `f64`.
pub fn dot<T: Dot, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    sums: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let report = if T::INTEGER && size_of::<T>() == 4 { REPORT_HALVES } else { REPORT_TOTAL };
    T::REDUCTION.run(&Call::new([a, b], Selection::ALL, report).writing(0, Some(sums))?, scratch, stream)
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

reduced! {
    /// The element types of [`count_in_range`].
    Count: ReduceCount for
    u8 by count_lanes::<u8, i32>, EXACT;
    // A tile's counts are exact in an `f32`.
    f32 by count_lanes::<f32, f32>, EXACT;
}

/// How many of each channel's values are from `lower` to `upper`, both included.
pub fn count_in_range<T: Count, L: Layout>(
    src: View<'_, T, L>,
    lower: L::Values<T>,
    upper: L::Values<T>,
    counts: Results<'_, i32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let mut call = Call::new([src; 2], Selection::ALL, REPORT_COUNT).writing(0, Some(counts))?;
    for (bounds, (lower, upper)) in call.bounds.iter_mut().zip(lower.as_ref().iter().zip(upper.as_ref())) {
        if lower > upper {
            return Err(Error::EmptyRange);
        }
        *bounds = [lower.cast(), upper.cast()];
    }
    T::REDUCTION.run(&call, scratch, stream)
}

fn count_lanes<T: Term, F: Field + From<T> + From<bool> + std::ops::Add<Output = F>>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum, Merge::Given(0), Merge::Given(1)],
        #[inline(always)]
        |[count, lower, upper]: [F; 3], a: T, _| {
            [count + F::from((lower <= a.into()) & (upper >= a.into())), lower, upper]
        },
    )
}
