//! Comparisons that give a mask. Only `NotEqual` holds for NaN.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AC4, AnyView, AnyViewMut, C1, C3, C4, ElementType, Layout, LayoutType, Result, Stream, Table, View, ViewMut,
    settings, shared_types, type_table,
};
use oxpp_loops::map::{Input, Map, Rows};

use crate::catalog;
use crate::operand::{AnyPixels, MASK, Pixels, per_channel};

settings! {
    /// A relation of the first operand to the second.
    #[allow(missing_docs, reason = "the names say it")]
    enum Comparison {
        Less,
        LessOrEqual,
        Equal,
        GreaterOrEqual,
        Greater,
        NotEqual,
    }

    /// The choices of compare.
    struct CompareSettings {
        /// What must hold in every channel.
        comparison: Comparison = Comparison::Equal,
    }

    /// The choices of compare_within.
    struct CompareWithinSettings {
        /// The greatest difference that counts as equal.
        tolerance: f32 = 0.0,
    }
}

shared_types! {
    /// The comparisons that are compiled. The others are these with their operands exchanged.
    enum Relation {
        Less,
        LessOrEqual,
        Equal,
        NotEqual,
    }

    /// What is asked of two pixels.
    struct CompareTerms {
        /// Of each channel.
        relation: Relation,
        /// Whether the fourth channel does not count.
        skips_alpha: bool,
    }

    /// The same, for a distance.
    struct WithinTerms {
        /// The greatest distance in each channel.
        tolerance: f32,
        /// Whether the fourth channel does not count.
        skips_alpha: bool,
    }
}

#[inline(always)]
fn apply_test<T: Scalar, const C: usize>(rows: Rows<'_>, skips_alpha: bool, holds: impl Fn(T, T) -> bool) {
    let mask = move |a: T, b: T| if holds(a, b) { u8::MAX } else { 0 };
    if C == 1 {
        return rows.apply(mask);
    }
    let ignored = if skips_alpha { u8::MAX } else { 0 };
    rows.apply_to_channels(
        mask,
        #[inline(always)]
        move |masks: [u8; C]| (0..C).fold(u8::MAX, |all, c| all & (masks[c] | if c == 3 { ignored } else { 0 })),
    );
}

type_table! {
    /// The element types and layouts of [`compare`].
    trait Compare<L>;
    static COMPARE: Table<(ElementType, LayoutType), Map<CompareTerms>> {
        [u8, u16, i16, f32] (C1) => Map::new(catalog::Compare::<T, 1>::KERNEL, compare_rows::<T, 1>);
        [u8, u16, i16, f32] (C3) => Map::new(catalog::Compare::<T, 3>::KERNEL, compare_rows::<T, 3>);
        [u8, u16, i16, f32] (C4) => Map::new(catalog::Compare::<T, 4>::KERNEL, compare_rows::<T, 4>);
        [u8, u16, i16, f32] (AC4) => Map::new(catalog::Compare::<T, 4>::KERNEL, compare_rows::<T, 4>);
    }
}

/// Writes 255 to `dst` where the comparison of `a` with `b` holds in every channel, and 0 elsewhere. `b` is an image or
/// one pixel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, mut dst) = (View::<u8, C1>::from_row(&[9, 10, 11])?, [0; 3]);
/// let settings = ops::CompareSettings { comparison: ops::Comparison::Greater };
/// ops::compare(a, ops::Pixels::Constant([10]), ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 0, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn compare<'b, T: Compare<L>, L: Layout>(
    a: View<'_, T, L>,
    b: impl Into<Pixels<'b, T, L>>,
    dst: ViewMut<'_, u8, C1>,
    settings: CompareSettings,
    stream: Stream,
) -> Result<()> {
    compare_any(a.into(), b.into().into(), dst.into(), settings, stream)
}

/// [`compare`] for types that are known at run time.
pub fn compare_any(
    a: AnyView<'_>,
    b: AnyPixels<'_>,
    dst: AnyViewMut<'_>,
    settings: CompareSettings,
    stream: Stream,
) -> Result<()> {
    let pixel = a.pixel();
    let map = COMPARE.get((pixel.element, pixel.layout))?;
    let (relation, inputs) = ordered(settings.comparison, a.into(), b.to_input(pixel)?);
    let terms = CompareTerms { relation, skips_alpha: pixel.layout.keeps_alpha() };
    map.with(terms).run(&inputs, dst.of_type(MASK)?, stream)
}

/// The same with a result for each element. `dst` has `a`'s layout.
pub(crate) fn compare_scalars(
    a: AnyView<'_>,
    b: AnyPixels<'_>,
    dst: AnyViewMut<'_>,
    comparison: Comparison,
    stream: Stream,
) -> Result<()> {
    let map = COMPARE.get((a.pixel().element, LayoutType::C1))?;
    let b = match b {
        AnyPixels::Image(image) => image.of_type(a.pixel())?.into(),
        AnyPixels::Constant(values) => per_channel(values, a.pixel())?,
    };
    let (relation, inputs) = ordered(comparison, a.into(), b);
    map.with(CompareTerms { relation, skips_alpha: false }).run(&inputs, dst, stream)
}

fn ordered<'a>(comparison: Comparison, a: Input<'a>, b: Input<'a>) -> (Relation, [Input<'a>; 2]) {
    match comparison {
        Comparison::Less => (Relation::Less, [a, b]),
        Comparison::LessOrEqual => (Relation::LessOrEqual, [a, b]),
        Comparison::Equal => (Relation::Equal, [a, b]),
        Comparison::GreaterOrEqual => (Relation::LessOrEqual, [b, a]),
        Comparison::Greater => (Relation::Less, [b, a]),
        Comparison::NotEqual => (Relation::NotEqual, [a, b]),
    }
}

fn compare_rows<T: Scalar, const C: usize>(rows: Rows<'_>, CompareTerms { relation, skips_alpha }: CompareTerms) {
    match relation {
        Relation::Less => apply_test::<T, C>(rows, skips_alpha, |a, b| a < b),
        Relation::LessOrEqual => apply_test::<T, C>(rows, skips_alpha, |a, b| a <= b),
        Relation::Equal => apply_test::<T, C>(rows, skips_alpha, |a, b| a == b),
        Relation::NotEqual => apply_test::<T, C>(rows, skips_alpha, |a, b| a != b),
    }
}

type_table! {
    /// The element types and layouts of [`compare_within`].
    trait CompareWithin<L>;
    static WITHIN: Table<(ElementType, LayoutType), Map<WithinTerms>> {
        [f32] (C1) => Map::new(catalog::CompareWithin::<T, 1>::KERNEL, within_rows::<1>);
        [f32] (C3) => Map::new(catalog::CompareWithin::<T, 3>::KERNEL, within_rows::<3>);
        [f32] (C4) => Map::new(catalog::CompareWithin::<T, 4>::KERNEL, within_rows::<4>);
        [f32] (AC4) => Map::new(catalog::CompareWithin::<T, 4>::KERNEL, within_rows::<4>);
    }
}

/// Writes 255 to `dst` where `|a - b| <= tolerance` in every channel, and 0 elsewhere. `b` is an image or one pixel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<f32, C1>::from_row(&[1.0, 2.0])?, View::from_row(&[1.5, 1.0])?, [0; 2]);
/// let settings = ops::CompareWithinSettings { tolerance: 0.5 };
/// ops::compare_within(a, b, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [255, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn compare_within<'b, T: CompareWithin<L>, L: Layout>(
    a: View<'_, T, L>,
    b: impl Into<Pixels<'b, T, L>>,
    dst: ViewMut<'_, u8, C1>,
    settings: CompareWithinSettings,
    stream: Stream,
) -> Result<()> {
    compare_within_any(a.into(), b.into().into(), dst.into(), settings, stream)
}

/// [`compare_within`] for types that are known at run time.
pub fn compare_within_any(
    a: AnyView<'_>,
    b: AnyPixels<'_>,
    dst: AnyViewMut<'_>,
    settings: CompareWithinSettings,
    stream: Stream,
) -> Result<()> {
    let pixel = a.pixel();
    let terms = WithinTerms { tolerance: settings.tolerance, skips_alpha: pixel.layout.keeps_alpha() };
    WITHIN.get((pixel.element, pixel.layout))?.with(terms).run(
        &[a.into(), b.to_input(pixel)?],
        dst.of_type(MASK)?,
        stream,
    )
}

fn within_rows<const C: usize>(rows: Rows<'_>, WithinTerms { tolerance, skips_alpha }: WithinTerms) {
    apply_test::<f32, C>(rows, skips_alpha, move |a, b| (a - b).abs() <= tolerance);
}
