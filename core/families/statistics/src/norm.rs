//! Norms of images and of their differences. Twin of `norm.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, Layout, Result, Scratch, Stream, Table, View, settings, shared_constants,
    shared_types, type_table,
};
use oxpp_loops::reduce::{Lanes, Merge, ReduceCall, Reduction, Total, Totals};

use crate::catalog;
use crate::selection::{ChannelSelection, Mask, Results};
use crate::terms::{Summed, Term, Wide, raised};

settings! {
    /// A kind of norm.
    enum Norm {
        /// The largest magnitude. NaN is passed over.
        Inf,
        /// The sum of magnitudes.
        L1,
        /// The square root of the sum of squares.
        L2,
    }

    /// The choices of the norm of an image, or of a difference.
    struct NormSettings {
        /// Which norm.
        norm: Norm = Norm::L2,
        /// The channels that have results.
        channels: ChannelSelection = ChannelSelection::All,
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
    /// Where the norms go.
    struct NormReport {
        /// A row of `f64`s.
        norms: *mut u8,
    }

    /// What becomes of each channel's two norms.
    struct RatioReport {
        /// A row of `f64`s.
        ratios: *mut u8,
        /// What a ratio is if only its divisor is zero.
        over_zero: f64,
    }
}

/// The reductions of `$type`, in the order of [`Norm`]. Each takes `$fields` norms.
macro_rules! each_norm {
    ($type:ty, $of:ident, $report:ident, $fields:literal) => {
        [
            each_norm!($type, $of, $report, $fields, NORM_INF in <$type as Term>::Linear),
            each_norm!($type, $of, $report, $fields, NORM_L1 in Summed<$type>),
            each_norm!($type, $of, $report, $fields, NORM_L2 in Summed<$type>),
        ]
    };
    ($type:ty, $of:ident, $report:ident, $fields:literal, $norm:ident in $field:ty) => {
        Reduction {
            kernel: catalog::ReduceNorm::<$type, $norm, $of>::KERNEL,
            report: catalog::$report::<$field, $norm>::KERNEL,
            total_bytes: size_of::<[$field; $fields]>(),
            cpu: norm_lanes::<$type, $norm, $of, $fields>,
        }
    };
}

type_table! {
    /// The element types of [`norm`]. An `i32` has only [`Norm::Inf`].
    trait Normed: Scalar;
    static OF_IMAGE: Table<ElementType, &[Reduction<NormReport>]> {
        [u8, i8, u16, i16, f32] => &each_norm!(T, NORM_OF_IMAGE, ReportNorm, 1);
        [i32] => &[each_norm!(T, NORM_OF_IMAGE, ReportNorm, 1, NORM_INF in i64)];
    }
}

struct PairNorms {
    of_difference: [Reduction<NormReport>; 3],
    relative: [Reduction<RatioReport>; 3],
}

type_table! {
    /// The element types of [`norm_diff`] and [`norm_rel`].
    trait Norms: Normed;
    static OF_PAIR: Table<ElementType, PairNorms> {
        [u8, i8, u16, i16, f32] => PairNorms {
            of_difference: each_norm!(T, NORM_OF_DIFFERENCE, ReportNorm, 1),
            relative: each_norm!(T, NORM_OF_BOTH, ReportRatio, 2),
        };
    }
}

/// Writes the norm of the values of `src` that `mask` chooses to `norms`.
///
/// # Errors
/// [`UnsupportedType`](Error::UnsupportedType) for `i32`s, unless the norm is [`Norm::Inf`], and
/// [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut norm) = (View::<i8, C1>::from_row(&[3, -4])?, [0.0]);
/// statistics::norm(src, None, ViewMut::from_row(&mut norm)?, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(norm, [5.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn norm<T: Normed, L: Layout>(
    src: View<'_, T, L>,
    mask: Mask<'_>,
    norms: Results<'_, f64>,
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

/// Writes the norm of `a - b`, where `mask` chooses, to `norms`.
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
pub fn norm_diff<T: Norms, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    mask: Mask<'_>,
    norms: Results<'_, f64>,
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
    NormSettings { norm, channels }: NormSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let element = src.pixel().element;
    let reductions =
        if subtracted.is_some() { &OF_PAIR.get(element)?.of_difference[..] } else { OF_IMAGE.get(element)? };
    let reduction = reductions.get(norm as usize).ok_or_else(|| Error::unsupported(&(element, norm)))?;
    let call = ReduceCall::new([src, subtracted.unwrap_or(src)], mask, channels.index())?;
    let mut norms = call.results(Some(norms), ElementType::F64)?;
    let report = NormReport { norms: norms.address() };
    let on_cpu = &mut || norms.fill(call.totals(reduction.cpu).map(|[total, ..]| norm.of(total)));
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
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
    let reduction = &OF_PAIR.get(a.pixel().element)?.relative[norm as usize];
    let call = ReduceCall::new([a, b], mask, channels.index())?;
    let mut ratios = call.results(Some(ratios), ElementType::F64)?;
    let report = RatioReport { ratios: ratios.address(), over_zero };
    let on_cpu = &mut || {
        ratios
            .fill(call.totals(reduction.cpu).map(|[difference, b, ..]| report.ratio(norm.of(difference), norm.of(b))));
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

impl Norm {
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

/// The merge of the norms that sum no squares.
pub const fn merge_of(norm: u32) -> Merge {
    if norm == NORM_INF { Merge::Peak } else { Merge::Sum }
}

/// Adds a term to one of those.
#[inline(always)]
pub fn include<W: Wide, const NORM: u32>(norm: W, term: W) -> W {
    if NORM == NORM_INF { raised(norm, term.magnitude()) } else { norm + term.magnitude() }
}

pub fn norm_lanes<T: Term, const NORM: u32, const OF: u32, const N: usize>(lanes: Lanes<'_>) -> Totals {
    #[inline(always)]
    fn add<T: Term, W: Copy, const OF: u32, const N: usize>(
        mut norms: [W; N],
        a: T,
        b: T,
        include: impl Fn(W, T::Linear) -> W,
    ) -> [W; N] {
        let (a, b) = (T::Linear::from(a), T::Linear::from(b));
        norms[0] = include(norms[0], if OF == NORM_OF_IMAGE { a } else { a - b });
        if OF == NORM_OF_BOTH {
            norms[N - 1] = include(norms[N - 1], b);
        }
        norms
    }
    #[inline(always)]
    fn add_square<T: Term>(sum: T::Quadratic, term: T::Linear) -> T::Quadratic {
        sum + T::Quadratic::from(term) * term.into()
    }
    if const { NORM == NORM_L2 } {
        lanes.fold(
            [Merge::Sum; N],
            #[inline(always)]
            |norms, a, b| add::<T, _, OF, N>(norms, a, b, add_square::<T>),
        )
    } else {
        lanes.fold(
            [merge_of(NORM); N],
            #[inline(always)]
            |norms, a, b| add::<T, _, OF, N>(norms, a, b, include::<_, NORM>),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(norms, empty_masks_zeros_and_nan, wide_integers_have_only_the_largest_magnitude);

    fn norms(memory: Memory) {
        fn check<T: Norms, L: Layout>(size: Size, memory: Memory) {
            let [a, b] = [1, 2].map(|seed| Sample::<T, L>::noise(seed, size, memory));
            for (choice, kind) in
                Choice::each::<L>(size, memory).iter().flat_map(|c| [Norm::Inf, Norm::L1, Norm::L2].map(|k| (c, k)))
            {
                let norm = |values: Vec<f64>| match kind {
                    Norm::Inf => values.into_iter().fold(0.0, |peak: f64, value| peak.max(value.abs())),
                    Norm::L1 => total::<T>(values.into_iter().map(f64::abs)),
                    Norm::L2 => total::<T>(values.into_iter().map(|value| value * value)).sqrt(),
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
                let settings = NormSettings { norm: kind, channels: choice.selected() };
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
        let beyond = NormSettings { norm: Norm::L1, channels: ChannelSelection::Second };
        results(1, memory, |out| {
            assert_eq!(norm(odd.view(), None, out, beyond, Scratch::NONE, STREAM), Err(Error::Channel(1)))
        });
    }

    fn wide_integers_have_only_the_largest_magnitude(memory: Memory) {
        let src = Sample::<i32, C1>::new(vec![7, i32::MIN], Size::new(2, 1), memory);
        let inf = NormSettings { norm: Norm::Inf, ..Default::default() };
        assert_eq!(
            reduce(1, src.size, memory, |out, scratch| norm(src.view(), None, out, inf, scratch, STREAM)),
            [2_147_483_648.0]
        );
        results(1, memory, |out| {
            let refusal = norm(src.view(), None, out, NormSettings::DEFAULT, Scratch::NONE, STREAM);
            assert!(matches!(refusal, Err(Error::UnsupportedType(_))));
        });
    }
}
