//! Comparisons that give a mask. Twin of `threshold.cuh`. None holds for NaN.


use super::operand::uniform;
use super::pixel_operation;
use oxpp_loops::map::{Args, Input, Rows};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Element, Layout, Result, Stream, View, ViewMut};

/// A relation of the first operand to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    GreaterOrEqual,
    Greater,
}

/// An image, or one pixel that stands for a whole image of it.
#[derive(Clone, Copy, Debug)]
pub enum Pixels<'a, T: Element, L: Layout> {
    /// The image.
    Image(View<'a, T, L>),
    /// The pixel's channels.
    Constant(L::Values<T>),
}

impl<'a, T: Element, L: Layout> From<View<'a, T, L>> for Pixels<'a, T, L> {
    fn from(view: View<'a, T, L>) -> Self {
        Self::Image(view)
    }
}

impl<T: Element, L: Layout> Pixels<'_, T, L> {
    pub(super) fn to_input(self) -> Input {
        match self {
            Self::Image(view) => Input::Image(view.plane),
            Self::Constant(values) => uniform(&values),
        }
    }
}

fn ignoring_alpha<L: Layout>() -> Args {
    Args { elements: [(L::WRITTEN < L::CHANNELS).into(), 0], ..Args::default() }
}

#[inline(always)]
fn apply_test<T: Scalar, const C: usize>(rows: Rows<'_>, holds: impl Fn(T, T) -> bool) {
    let mask = move |a: T, b: T| if holds(a, b) { u8::MAX } else { 0 };
    if C == 1 {
        return rows.apply(mask);
    }
    let ignored = if rows.args.elements[0] != 0 { u8::MAX } else { 0 };
    rows.apply_to_channels(
        mask,
        #[inline(always)]
        move |masks: [u8; C]| (0..C).fold(u8::MAX, |all, c| all & (masks[c] | if c == 3 { ignored } else { 0 })),
    );
}

pixel_operation! {
    /// The formats of [`compare`].
    Compare<L>: Compare by compare_rows for [u8, u16, i16, f32] in (C1 => 1), (C3 => 3), (C4 => 4), (AC4 => 4);
}

/// 255 where the comparison holds in every channel, and 0 elsewhere.
pub fn compare<'b, T: Compare<L>, L: Layout>(
    a: View<'_, T, L>,
    b: impl Into<Pixels<'b, T, L>>,
    dst: ViewMut<'_, u8, C1>,
    comparison: Comparison,
    stream: Stream,
) -> Result<()> {
    let (a, b) = (Input::Image(a.plane), b.into().to_input());
    let (mode, inputs) = match comparison {
        Comparison::Less => (COMPARE_LESS, [a, b]),
        Comparison::LessOrEqual => (COMPARE_LESS_OR_EQUAL, [a, b]),
        Comparison::Equal => (COMPARE_EQUAL, [a, b]),
        Comparison::GreaterOrEqual => (COMPARE_LESS_OR_EQUAL, [b, a]),
        Comparison::Greater => (COMPARE_LESS, [b, a]),
    };
    T::MAP.run_into(&inputs, dst, Args { mode, ..ignoring_alpha::<L>() }, stream)
}

fn compare_rows<T: Scalar, const C: usize>(rows: Rows<'_>) {
    match rows.args.mode {
        COMPARE_LESS => apply_test::<T, C>(rows, |a, b| a < b),
        COMPARE_LESS_OR_EQUAL => apply_test::<T, C>(rows, |a, b| a <= b),
        _ => apply_test::<T, C>(rows, |a, b| a == b),
    }
}

pixel_operation! {
    /// The formats of [`compare_within`].
    CompareWithin<L>: CompareWithin by within_rows for [f32] in (C1 => 1), (C3 => 3), (C4 => 4), (AC4 => 4);
}

/// 255 where `|a - b| <= tolerance` in every channel, and 0 elsewhere.
pub fn compare_within<'b, T: CompareWithin<L>, L: Layout>(
    a: View<'_, T, L>,
    b: impl Into<Pixels<'b, T, L>>,
    dst: ViewMut<'_, u8, C1>,
    tolerance: f32,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(
        &[Input::Image(a.plane), b.into().to_input()],
        dst,
        Args { factor: tolerance, ..ignoring_alpha::<L>() },
        stream,
    )
}

fn within_rows<T: Scalar, const C: usize>(rows: Rows<'_>) {
    let tolerance = rows.args.factor;
    apply_test::<T, C>(rows, move |a, b| (a.cast::<f32>() - b.cast::<f32>()).abs() <= tolerance);
}
