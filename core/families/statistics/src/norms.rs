//! Norms of images and of their differences. Twin of `norms.cuh`.


use super::terms::{Term, Wide, raised};
use super::{Results, Scratch, Selection};
use oxpp_loops::reduce::{Call, Lanes, Merge, Reduction, Reporter, Totals, reduction};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Layout, Result, Stream, View};

/// A kind of norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The largest magnitude. NaN is passed over.
    Inf = NORM_INF as isize,
    /// The sum of magnitudes.
    L1 = NORM_L1 as isize,
    /// The square root of the sum of squares.
    L2 = NORM_L2 as isize,
}

/// The element types of [`norm`], [`norm_diff`] and [`norm_rel`].
pub trait Norms: Scalar {
    /// By what the norm is taken of, and then by its kind.
    #[doc(hidden)]
    const REDUCTIONS: [[&'static Reduction; 3]; 3];
}

macro_rules! norms {
    (@one $type:tt, $norm:tt, $of:tt, $fields:literal) => {
        reduction!(ReduceNorm<$type, $norm, $of>, reporter::<$type>($norm, $fields), norm_lanes::<$type, $norm, $of, $fields>)
    };
    (@each $type:tt, $of:tt, $fields:literal) => {
        [norms!(@one $type, NORM_INF, $of, $fields), norms!(@one $type, NORM_L1, $of, $fields), norms!(@one $type, NORM_L2, $of, $fields)]
    };
    ($($type:tt),+) => {$(
        impl Norms for $type {
            const REDUCTIONS: [[&'static Reduction; 3]; 3] =
                [norms!(@each $type, NORM_OF_IMAGE, 1), norms!(@each $type, NORM_OF_DIFFERENCE, 1), norms!(@each $type, NORM_OF_BOTH, 2)];
        }
    )+};
}

norms!(u8, i8, u16, i16, f32);

pub(super) const fn reporter<T: Term>(norm: u32, fields: usize) -> Reporter {
    (if norm == NORM_INF { T::Linear::PEAKS } else { T::Linear::SUMS })[fields - 1]
}

fn run<T: Norms>(
    of: u32,
    kind: Norm,
    call: Call,
    results: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    T::REDUCTIONS[of as usize][kind as usize].run(&call.writing(0, Some(results))?, scratch, stream)
}

impl Norm {
    fn report(self) -> u32 {
        if self == Self::L2 { REPORT_ROOT } else { REPORT_TOTAL }
    }
}

/// The norm of the selected values.
pub fn norm<T: Norms, L: Layout>(
    src: View<'_, T, L>,
    selection: Selection<'_>,
    kind: Norm,
    norms: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run::<T>(NORM_OF_IMAGE, kind, Call::new([src; 2], selection, kind.report()), norms, scratch, stream)
}

/// The largest magnitude of the selected values, which is the one norm of `i32`s.
pub fn largest_magnitude<L: Layout>(
    src: View<'_, i32, L>,
    selection: Selection<'_>,
    norms: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    LARGEST_MAGNITUDE.run(&Call::new([src; 2], selection, REPORT_TOTAL).writing(0, Some(norms))?, scratch, stream)
}

const LARGEST_MAGNITUDE: &Reduction = norms!(@one i32, NORM_INF, NORM_OF_IMAGE, 1);

/// The norm of `a - b`.
pub fn norm_diff<T: Norms, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    selection: Selection<'_>,
    kind: Norm,
    norms: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run::<T>(NORM_OF_DIFFERENCE, kind, Call::new([a, b], selection, kind.report()), norms, scratch, stream)
}

/// The norm of `a - b` over that of `b`. 0 over 0 is 0, and more over 0 is the greatest finite `T`.
pub fn norm_rel<T: Norms, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    selection: Selection<'_>,
    kind: Norm,
    norms: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let report = if kind == Norm::L2 { REPORT_ROOT_RATIO } else { REPORT_RATIO };
    let call = Call { unbounded: f32::MAX.cast::<T>().cast(), ..Call::new([a, b], selection, report) };
    run::<T>(NORM_OF_BOTH, kind, call, norms, scratch, stream)
}

fn squared_errors<L: Layout>(
    images: [View<'_, u8, L>; 2],
    report: u32,
    results: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let call = Call::new(images, Selection::ALL, report).writing(0, Some(results))?;
    u8::REDUCTIONS[NORM_OF_DIFFERENCE as usize][Norm::L2 as usize].run(&call, scratch, stream)
}

/// Each channel's mean squared error.
pub fn mse<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    errors: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    squared_errors([a, b], REPORT_MSE, errors, scratch, stream)
}

/// Each channel's peak signal-to-noise ratio in decibels. That of equal images is infinite.
pub fn psnr<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    ratios: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    squared_errors([a, b], REPORT_PSNR, ratios, scratch, stream)
}

/// The merge of the norms that sum no squares.
pub(super) const fn merge_of(norm: u32) -> Merge {
    if norm == NORM_INF { Merge::Peak } else { Merge::Sum }
}

/// Adds a term to one of those.
#[inline(always)]
pub(super) fn include<W: Wide, const NORM: u32>(norm: W, term: W) -> W {
    if NORM == NORM_INF { raised(norm, term.magnitude()) } else { norm + term.magnitude() }
}

pub(super) fn norm_lanes<T: Term, const NORM: u32, const OF: u32, const N: usize>(lanes: Lanes<'_>) -> Totals {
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
