//! Norms of images and of their differences. Twin of `norm.cuh`.

use oxpp_base::{
    AnyView, AnyViewMut, Complex, Element, ElementType, Error, Layout, LayoutType, Result, Scratch, Stream, Table,
    View, settings, shared_constants, shared_types, type_table,
};
use oxpp_loops::reduce::{Lanes, Merge, ReduceCall, Reduction, Total, Totals};

use crate::distance::{Distance, has_squares};
use crate::dot::halved_lanes;
use crate::report::{Finish, Numbers, ScalingSettings, TotalReport, as_parts, one_channel, parts_of};
use crate::selection::{ChannelSelection, Mask, Results};
use crate::terms::{Summed, Term, Wide, raised};
use crate::{catalog, narrow};

settings! {
    /// A kind of norm.
    enum Norm {
        /// The largest magnitude. NaN is passed over.
        Inf,
        /// The sum of magnitudes.
        L1,
        /// The square root of the sum of squares.
        L2,
        /// The sum of squares.
        L2Squared,
    }

    /// The choices of the norm of an image, or of a difference.
    struct NormSettings {
        /// Which norm.
        norm: Norm = Norm::L2,
        /// The channels that have results.
        channels: ChannelSelection = ChannelSelection::All,
        /// The result is multiplied by 2 to the minus this.
        scale: i32 = 0,
        /// Whether it is rounded to an integer before that as well.
        rounds_first: bool = false,
    }

    /// The choices of a relative norm.
    struct NormRelSettings {
        /// Which norm.
        norm: Norm = Norm::L2,
        /// The channels that have results.
        channels: ChannelSelection = ChannelSelection::All,
        /// The result where the second image's norm is 0, and the difference's is not.
        over_zero: f64 = f64::INFINITY,
    }
}

// The kernels' template arguments.
shared_constants! {
    /// The largest magnitude.
    NORM_INF = 0;
    /// The sum of magnitudes.
    NORM_L1 = 1;
    /// The sum of squares.
    NORM_L2 = 2;
    /// A norm is taken of one image.
    NORM_OF_IMAGE = 0;
    /// A norm is taken of two images' difference.
    NORM_OF_DIFFERENCE = 1;
    /// Norms are taken of the difference and of the second image.
    NORM_OF_BOTH = 2;
}

shared_types! {
    /// What becomes of each channel's two norms.
    struct RatioReport {
        /// A row of `f64`s.
        ratios: *mut u8,
        /// What a ratio is if only its divisor is zero.
        over_zero: f64,
        /// Whether the norms are the square roots of the totals.
        takes_roots: bool,
    }
}

/// The reduction of one norm. `$kernel` and `$cpu` take these arguments, and a total is one `$field`.
macro_rules! one_norm {
    ($kernel:ident, $cpu:ident, $type:ty, NORM_INF, $of:ident, $field:ty) => {
        one_norm!(@with $kernel, $cpu, $type, NORM_INF, $of, $field, $crate::catalog::ReportPeak<$field>)
    };
    ($kernel:ident, $cpu:ident, $type:ty, $norm:ident, $of:ident, $field:ty) => {
        one_norm!(@with $kernel, $cpu, $type, $norm, $of, $field, $crate::catalog::ReportSums<$field, 1, 1>)
    };
    (@with $kernel:ident, $cpu:ident, $type:ty, $norm:ident, $of:ident, $field:ty, $report:ty) => {
        Reduction {
            kernel: $crate::catalog::$kernel::<$type, $norm, $of>::KERNEL,
            report: <$report>::KERNEL,
            total_bytes: size_of::<$field>(),
            cpu: $cpu::<$type, $norm, $of, 1>,
        }
    };
}

pub(crate) use one_norm;

/// The reductions of `$type`, in the order of [`Norm`]. A complex number's squares are its parts'.
macro_rules! each_norm {
    (Complex<$part:ty>, $of:ident) => {
        [
            one_norm!(ReduceDistance, distance_lanes, Complex<$part>, NORM_INF, $of, f64),
            one_norm!(ReduceDistance, distance_lanes, Complex<$part>, NORM_L1, $of, f64),
            one_norm!(ReduceNorm, norm_lanes, $part, NORM_L2, $of, f64),
        ]
    };
    ($type:ty, $of:ident) => {
        [
            one_norm!(ReduceNorm, norm_lanes, $type, NORM_INF, $of, <$type as Term>::Linear),
            one_norm!(ReduceNorm, norm_lanes, $type, NORM_L1, $of, Summed<$type>),
            one_norm!(ReduceNorm, norm_lanes, $type, NORM_L2, $of, Summed<$type>),
        ]
    };
}

type_table! {
    /// The element types of [`norm`].
    trait Normed;
    static OF_IMAGE: Table<ElementType, [Reduction<TotalReport>; 3]> {
        [u8, i8, u16, i16, f32, f64] => each_norm!(T, NORM_OF_IMAGE);
        [i32] => [
            one_norm!(ReduceNorm, norm_lanes, T, NORM_INF, NORM_OF_IMAGE, i64),
            one_norm!(ReduceNorm, norm_lanes, T, NORM_L1, NORM_OF_IMAGE, i64),
            // The squares are summed in halves, as a dot product's terms are.
            Reduction {
                kernel: catalog::ReduceWideSquares::KERNEL,
                report: catalog::ReportSums::<i64, 1, 2>::KERNEL,
                total_bytes: size_of::<[i64; 2]>(),
                cpu: halved_lanes::<T, T>,
            },
        ];
        [Complex<f32>] => each_norm!(Complex<f32>, NORM_OF_IMAGE);
        [Complex<f64>] => each_norm!(Complex<f64>, NORM_OF_IMAGE);
    }
}

type_table! {
    /// The element types of [`norm_diff`].
    trait NormsOfDifference: Normed;
    static OF_DIFFERENCE: Table<ElementType, [Reduction<TotalReport>; 3]> {
        [u8, i8, u16, i16, f32, f64] => each_norm!(T, NORM_OF_DIFFERENCE);
        [Complex<f32>] => each_norm!(Complex<f32>, NORM_OF_DIFFERENCE);
        [Complex<f64>] => each_norm!(Complex<f64>, NORM_OF_DIFFERENCE);
    }
}

/// The reduction of two norms. The report of `NORM_L1` serves any sums.
macro_rules! two_norms {
    ($type:ty, $norm:ident, $report:ident, $field:ty) => {
        Reduction {
            kernel: catalog::ReduceNorm::<$type, $norm, NORM_OF_BOTH>::KERNEL,
            report: catalog::ReportRatio::<$field, $report>::KERNEL,
            total_bytes: size_of::<[$field; 2]>(),
            cpu: norm_lanes::<$type, $norm, NORM_OF_BOTH, 2>,
        }
    };
}

type_table! {
    /// The element types of [`norm_rel`].
    trait Norms: NormsOfDifference;
    static RELATIVE: Table<ElementType, [Reduction<RatioReport>; 3]> {
        [u8, i8, u16, i16, f32] => [
            two_norms!(T, NORM_INF, NORM_INF, <T as Term>::Linear),
            two_norms!(T, NORM_L1, NORM_L1, Summed<T>),
            two_norms!(T, NORM_L2, NORM_L1, Summed<T>),
        ];
    }
}

/// Writes the norm of the values of `src` that `mask` chooses to `norms`, in [any type of result](crate).
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut norm) = (View::<i8, C1>::from_row(&[3, -4])?, [0.0]);
/// statistics::norm(src, None, ViewMut::from_row(&mut norm)?, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(norm, [5.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn norm<T: Normed, R: Element, L: Layout>(
    src: View<'_, T, L>,
    mask: Mask<'_>,
    norms: Results<'_, R>,
    settings: NormSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    norm_any(src.into(), mask.map(Into::into), norms.into(), settings, scratch, stream)
}

/// [`norm`] for types that are known at run time.
pub fn norm_any(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    norms: AnyViewMut<'_>,
    settings: NormSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    take_norm(src, None, mask, norms, settings, scratch, stream)
}

/// Writes the norm of `a - b`, where `mask` chooses, to `norms`, in [any type of result](crate).
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// use statistics::{Norm, NormSettings};
/// let (a, b, mut norm) = (View::<u8, C1>::from_row(&[1, 9])?, View::from_row(&[4, 5])?, [0.0]);
/// let settings = NormSettings { norm: Norm::L1, ..Default::default() };
/// statistics::norm_diff(a, b, None, ViewMut::from_row(&mut norm)?, settings, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(norm, [7.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn norm_diff<T: NormsOfDifference, R: Element, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    mask: Mask<'_>,
    norms: Results<'_, R>,
    settings: NormSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    norm_diff_any(a.into(), b.into(), mask.map(Into::into), norms.into(), settings, scratch, stream)
}

/// [`norm_diff`] for types that are known at run time.
pub fn norm_diff_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    norms: AnyViewMut<'_>,
    settings: NormSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    take_norm(a, Some(b), mask, norms, settings, scratch, stream)
}

fn take_norm(
    src: AnyView<'_>,
    subtracted: Option<AnyView<'_>>,
    mask: Option<AnyView<'_>>,
    norms: AnyViewMut<'_>,
    NormSettings { norm, channels, scale, rounds_first }: NormSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let element = src.pixel().element;
    let reduction = &if subtracted.is_some() { &OF_DIFFERENCE } else { &OF_IMAGE }.get(element)?[norm.index()];
    let mut images = [src, subtracted.unwrap_or(src).of_type(src.pixel())?];
    if parts_of(element) == 2 {
        let src = one_channel(src)?;
        if mask.is_some() {
            return Err(Error::unsupported(&(src.pixel(), "with a mask")));
        }
        if matches!(norm, Norm::L2 | Norm::L2Squared) {
            images = [as_parts(src, LayoutType::C1)?, as_parts(images[1], LayoutType::C1)?];
        }
    }
    let call = ReduceCall::new(images, mask, channels.index())?;
    let norms = Numbers::new(&call, Some(norms), 1, element.is_integer(), ScalingSettings { scale, rounds_first })?;
    let takes_root = norm == Norm::L2 || (norm == Norm::Inf && has_squares(element));
    let is_halved = element == ElementType::I32 && matches!(norm, Norm::L2 | Norm::L2Squared);
    // SAFETY: the table pairs the kernels of these images with their total, and the row was made for the call.
    unsafe { Finish { takes_root, is_halved, ..Finish::PLAIN }.run(&call, reduction, norms, scratch, stream) }
}

/// Writes the norm of `a - b` over that of `b`, where `mask` chooses, to `ratios`. 0 over 0 is 0.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut ratio) = (View::<u8, C1>::from_row(&[9, 12])?, View::from_row(&[6, 8])?, [0.0]);
/// let settings = statistics::NormRelSettings::DEFAULT;
/// statistics::norm_rel(a, b, None, ViewMut::from_row(&mut ratio)?, settings, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(ratio, [0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn norm_rel<T: Norms, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    mask: Mask<'_>,
    ratios: Results<'_, f64>,
    settings: NormRelSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    norm_rel_any(a.into(), b.into(), mask.map(Into::into), ratios.into(), settings, scratch, stream)
}

/// [`norm_rel`] for types that are known at run time.
pub fn norm_rel_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    ratios: AnyViewMut<'_>,
    settings: NormRelSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let NormRelSettings { norm, channels, over_zero } = settings;
    let reduction = &RELATIVE.get(a.pixel().element)?[norm.index()];
    let call = ReduceCall::new([a, b], mask, channels.index())?;
    let mut ratios = call.results(Some(ratios), ElementType::F64)?;
    let report = RatioReport { ratios: ratios.address(), over_zero, takes_roots: norm == Norm::L2 };
    let on_cpu = &mut || {
        ratios
            .fill(call.totals(reduction.cpu).map(|[difference, b, ..]| report.ratio(norm.of(difference), norm.of(b))));
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

impl Norm {
    /// That of its reduction.
    fn index(self) -> usize {
        (self as usize).min(Self::L2 as usize)
    }

    fn of(self, total: Total) -> f64 {
        if self == Self::L2 { total.real.sqrt() } else { total.real }
    }
}

impl RatioReport {
    fn ratio(&self, dividend: f64, divisor: f64) -> f64 {
        match dividend {
            _ if divisor != 0.0 || dividend.is_nan() => dividend / divisor,
            0.0 => 0.0,
            _ => self.over_zero,
        }
    }
}

/// One norm of the wide and the complex types. `gap` is a distance, or its square if the type `HAS_SQUARES`.
#[inline(always)]
pub fn fold_gaps<T: Distance, const NORM: u32>(lanes: Lanes<'_>, gap: impl Fn(T, T) -> f64) -> Totals {
    lanes.fold(
        [if NORM == NORM_INF { Merge::Peak } else { Merge::Sum }],
        #[inline(always)]
        |[norm]: [f64; 1], a: T, b: T| match NORM {
            NORM_INF => [raised(norm, gap(a, b).abs())],
            _ if T::HAS_SQUARES => [norm + gap(a, b).sqrt()],
            _ => [norm + gap(a, b).abs()],
        },
    )
}

pub fn distance_lanes<T: Distance, const NORM: u32, const OF: u32, const N: usize>(lanes: Lanes<'_>) -> Totals {
    fold_gaps::<T, NORM>(
        lanes,
        #[inline(always)]
        |a, b| T::gap(a, if OF == NORM_OF_IMAGE { T::zeroed() } else { b }),
    )
}

pub fn norm_lanes<T: Term, const NORM: u32, const OF: u32, const N: usize>(lanes: Lanes<'_>) -> Totals {
    /// `include` takes a norm, and two elements whose difference is its next term.
    #[inline(always)]
    fn add<T: Term, W: Copy, const OF: u32, const N: usize>(
        mut norms: [W; N],
        a: T,
        b: T,
        include: impl Fn(W, T, T) -> W,
    ) -> [W; N] {
        norms[0] = include(norms[0], a, if OF == NORM_OF_IMAGE { T::zeroed() } else { b });
        if OF == NORM_OF_BOTH {
            norms[N - 1] = include(norms[N - 1], b, T::zeroed());
        }
        norms
    }
    #[inline(always)]
    fn add_peak<T: Term>(peak: T::Distance, a: T, b: T) -> T::Distance {
        raised(peak, a.distance(b))
    }
    #[inline(always)]
    fn add_magnitude<T: Term>(sum: T::Linear, a: T, b: T) -> T::Linear {
        sum + (T::Linear::from(a) - b.into()).abs()
    }
    #[inline(always)]
    fn add_square<T: Term>(sum: T::Quadratic, a: T, b: T) -> T::Quadratic {
        let term = T::Quadratic::from(T::Linear::from(a) - b.into());
        sum + term * term
    }
    if const { NORM != NORM_INF && narrow::takes::<T>() } {
        use narrow::{FIRST, FIRST_SQUARED, SECOND, SECOND_SQUARED, sums};
        return if const { NORM == NORM_L1 && N == 1 } {
            sums::<T, OF, FIRST>(lanes)
        } else if const { NORM == NORM_L1 } {
            sums::<T, OF, { FIRST | SECOND }>(lanes)
        } else if const { N == 1 } {
            sums::<T, OF, FIRST_SQUARED>(lanes)
        } else {
            sums::<T, OF, { FIRST_SQUARED | SECOND_SQUARED }>(lanes)
        };
    }
    if const { NORM == NORM_INF && OF == NORM_OF_IMAGE } {
        lanes.fold(
            [Merge::Peak],
            #[inline(always)]
            |[peak], a: T, _: T| [raised(peak, a.magnitude())],
        )
    } else if const { NORM == NORM_INF } {
        lanes.fold(
            [Merge::Peak; N],
            #[inline(always)]
            |norms, a, b| add::<T, _, OF, N>(norms, a, b, add_peak::<T>),
        )
    } else if const { NORM == NORM_L1 } {
        lanes.fold(
            [Merge::Sum; N],
            #[inline(always)]
            |norms, a, b| add::<T, _, OF, N>(norms, a, b, add_magnitude::<T>),
        )
    } else {
        lanes.fold(
            [Merge::Sum; N],
            #[inline(always)]
            |norms, a, b| add::<T, _, OF, N>(norms, a, b, add_square::<T>),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(norms, empty_masks_zeros_and_nan, wide_integers_rust_only);

    fn norms(memory: Memory) {
        fn check<T: Norms + Scalar, L: Layout>(size: Size, memory: Memory) {
            let [a, b] = [1, 2].map(|seed| Sample::<T, L>::noise(seed, size, memory));
            for (choice, kind) in Choice::each::<L>(size, memory)
                .iter()
                .flat_map(|c| [Norm::Inf, Norm::L1, Norm::L2, Norm::L2Squared].map(|k| (c, k)))
            {
                let norm = |values: Vec<f64>| match kind {
                    Norm::Inf => values.into_iter().fold(0.0, |peak: f64, value| peak.max(value.abs())),
                    Norm::L1 => total::<T>(values.into_iter().map(f64::abs)),
                    Norm::L2 => total::<T>(values.into_iter().map(|value| value * value)).sqrt(),
                    Norm::L2Squared => total::<T>(values.into_iter().map(|value| value * value)),
                };
                let of = |image| {
                    choice.channels::<L>().map(|channel| norm(choice.values(image, channel))).collect::<Vec<_>>()
                };
                let difference =
                    |c| choice.values(&a, c).iter().zip(choice.values(&b, c)).map(|(a, b)| a - b).collect();
                let differences: Vec<_> = choice.channels::<L>().map(|channel| norm(difference(channel))).collect();
                let ratios =
                    differences.iter().zip(of(&b)).map(|(&top, bottom)| if top == 0.0 { 0.0 } else { top / bottom });
                let want = [of(&a), differences.clone(), ratios.collect()].concat();
                let (count, a, b, chosen) = (differences.len(), a.view(), b.view(), choice.mask());
                let settings = NormSettings { norm: kind, channels: choice.selected(), ..Default::default() };
                let relative = NormRelSettings { norm: kind, channels: choice.selected(), ..Default::default() };
                for_each_setting(memory, || {
                    let got = [
                        reduce(count, size, memory, |out, scratch| {
                            crate::norm(a, chosen, out, settings, scratch, STREAM)
                        }),
                        reduce(count, size, memory, |out, scratch| {
                            norm_diff(a, b, chosen, out, settings, scratch, STREAM)
                        }),
                        reduce(count, size, memory, |out, scratch| {
                            norm_rel(a, b, chosen, out, relative, scratch, STREAM)
                        }),
                    ];
                    assert_close(&got.concat(), &want, tolerance::<T>(), (type_name::<(T, L)>(), size, kind));
                });
            }
        }
        for size in SIZES {
            check::<u8, C3>(size, memory);
            check::<f32, C1>(size, memory);
            check::<u8, C1>(size, memory);
            check::<i8, C1>(size, memory);
            check::<u16, C1>(size, memory);
            check::<i16, C1>(size, memory);
        }
        check::<i8, C2>(SIZES[3], memory);
        check::<u16, C3>(SIZES[3], memory);
        check::<i16, AC4>(SIZES[3], memory);
    }

    fn empty_masks_zeros_and_nan(memory: Memory) {
        let size = Size::new(3, 1);
        let [odd, zeros] =
            [vec![f32::NAN, -4.0, 2.0], vec![0.0; 3]].map(|values| Sample::<f32, C1>::new(values, size, memory));
        let nothing = Sample::new(vec![0; 3], size, memory);
        let relative = |a: &Sample<f32, C1>, mask, settings| {
            reduce(1, size, memory, |out, scratch| {
                norm_rel(a.view(), zeros.view(), mask, out, settings, scratch, STREAM)
            })[0]
        };
        let [inf, l1, l2] = [Norm::Inf, Norm::L1, Norm::L2].map(|norm| NormRelSettings { norm, ..Default::default() });
        assert_eq!(relative(&odd, None, inf), f64::INFINITY);
        assert_eq!(relative(&odd, None, NormRelSettings { over_zero: f32::MAX.into(), ..inf }), f32::MAX.into());
        assert!(relative(&odd, None, l1).is_nan());
        assert_eq!([relative(&zeros, None, l2), relative(&odd, Some(nothing.view()), l1)], [0.0; 2]);
        let beyond = NormSettings { norm: Norm::L1, channels: ChannelSelection::Second, ..Default::default() };
        results::<f64>(1, memory, |out| {
            assert_eq!(norm(odd.view(), None, out, beyond, Scratch::NONE, STREAM), Err(Error::Channel(1)))
        });
    }

    fn wide_integers_rust_only(memory: Memory) {
        let values = [7, i32::MIN, i32::MIN, 5, i32::MIN, i32::MIN, i32::MIN];
        let src = Sample::<i32, C1>::new(values.to_vec(), Size::new(7, 1), memory);
        let mask = Sample::new(vec![0, 1, 1, 0, 1, 1, 0], src.size, memory);
        for (kind, power) in [(Norm::Inf, 31), (Norm::L1, 33), (Norm::L2, 32), (Norm::L2Squared, 64)] {
            let settings = NormSettings { norm: kind, ..Default::default() };
            let got = reduce::<f64>(1, src.size, memory, |out, scratch| {
                norm(src.view(), Some(mask.view()), out, settings, scratch, STREAM)
            });
            assert_eq!(got, [2_f64.powi(power)]);
        }
    }
}
