//! Porter and Duff's compositing. Twin of `alpha.cuh`.

pub(super) mod blend;


use self::blend::{Blend, Blendable};
use super::operand::{bits, from_bits};
use super::{Source, operation, pixel_operation};
use oxpp_loops::map::{Args, Rows, Written};
use oxpp_base::numeric::Scalar;
use oxpp_base::{AC4, Layout, Result, Stream, ViewMut};

/// How the first image is put together with the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Composite {
    /// The first in front of the second.
    Over,
    /// The first where the second is.
    In,
    /// The first where the second is not.
    Out,
    /// The first in front of the second, only where the second is.
    Atop,
    /// Each where the other is not.
    Xor,
    /// Their sum.
    Plus,
    /// The first alone, with its own alpha.
    First,
}

/// Whether colours have been multiplied by their alphas. A result's always have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    /// They have not.
    Straight,
    /// They have.
    Premultiplied,
}

/// The shares, and the roundings that give NPP's results for `T`.
pub(super) fn mode<T: Scalar>(operator: Composite, colours: Colours) -> u32 {
    use Composite::*;
    let (first, second) = match operator {
        Over => (SHARE_ALL, SHARE_OUTSIDE),
        In => (SHARE_INSIDE, SHARE_NONE),
        Out => (SHARE_OUTSIDE, SHARE_NONE),
        Atop => (SHARE_INSIDE, SHARE_OUTSIDE),
        Xor => (SHARE_OUTSIDE, SHARE_OUTSIDE),
        Plus => (SHARE_ALL, SHARE_ALL),
        First => (SHARE_ALL, SHARE_NONE),
    };
    let signed = T::from_i32(-1) < T::zeroed();
    let flags = match (colours, signed, operator) {
        (Colours::Straight, false, Atop) if size_of::<T>() < 4 => ALPHA_ROUND_ONCE | ALPHA_IN_STEPS,
        (Colours::Straight, true, _) | (Colours::Straight, false, Atop | Xor) => ALPHA_ROUND_ONCE,
        (Colours::Straight, false, _) => 0,
        (Colours::Premultiplied, true, Xor) => ALPHA_PREMULTIPLIED | ALPHA_ROUND_ONCE,
        (Colours::Premultiplied, ..) => ALPHA_PREMULTIPLIED,
    };
    first | second << 2 | flags | if operator == First { ALPHA_KEEP_FIRST } else { 0 }
}

const PREMULTIPLY: u32 = SHARE_ALL | SHARE_NONE << 2 | ALPHA_KEEP_FIRST;

pixel_operation! {
    /// The formats of [`composite`], whose last channel is alpha.
    AlphaComp<L>:
    AlphaComp by composite_rows for [u8, i8, u16, i16, u32, i32, f32] in (C2 => 2);
    AlphaComp by composite_rows for [u8, u16, u32, i32, f32] in (C4 => 4);
}

/// Puts two images together by their own alphas, and writes the result's.
pub fn composite<T: AlphaComp<L> + Scalar, L: Layout>(
    a: impl Source<T, L>,
    b: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    operator: Composite,
    colours: Colours,
    stream: Stream,
) -> Result<()> {
    let args = Args { mode: mode::<T>(operator, colours), ..Args::default() };
    T::MAP.run_on_pair([a.to_input(), b.to_input()], operator != Composite::First, dst, args, stream)
}

/// Multiplies each pixel's colours by its alpha, which is copied.
pub fn premultiply<T: AlphaComp<L>, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input(); 2], dst, Args { mode: PREMULTIPLY, ..Args::default() }, stream)
}

fn composite_rows<T: Blendable, const C: usize>(rows: Rows<'_>) {
    let mode = rows.args.mode;
    rows.apply(
        #[inline(always)]
        move |a: [T; C], b: [T; C]| {
            let blend = T::blend(mode, a[C - 1], b[C - 1]);
            let mut pixel = [blend.alpha(); C];
            for c in 0..C - 1 {
                pixel[c] = blend.colour(a[c], b[c]);
            }
            pixel
        },
    );
}

operation! {
    /// The element types of [`composite_constant`].
    AlphaCompConstant: constant_rows for u8, i8, u16, i16, u32, i32, f32;
}

/// Puts two images together, each with one alpha throughout. Every written channel is a colour.
pub fn composite_constant<T: AlphaCompConstant + Scalar, L: Layout>(
    (a, a_alpha): (impl Source<T, L>, T),
    (b, b_alpha): (impl Source<T, L>, T),
    dst: ViewMut<'_, T, L>,
    operator: Composite,
    colours: Colours,
    stream: Stream,
) -> Result<()> {
    let args = Args { mode: mode::<T>(operator, colours), elements: [bits(a_alpha), bits(b_alpha)], ..Args::default() };
    T::MAP.run_on_pair([a.to_input(), b.to_input()], args.mode >> 2 & 3 != SHARE_NONE, dst, args, stream)
}

/// Multiplies every written channel by one alpha.
pub fn premultiply_constant<T: AlphaCompConstant, L: Layout>(
    src: impl Source<T, L>,
    alpha: T,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(
        &[src.to_input(); 2],
        dst,
        Args { mode: PREMULTIPLY, elements: [bits(alpha), 0], ..Args::default() },
        stream,
    )
}

fn constant_rows<T: Blendable>(rows: Rows<'_>) {
    let blend = T::blend(rows.args.mode, from_bits(rows.args.elements[0]), from_bits(rows.args.elements[1]));
    rows.apply(
        #[inline(always)]
        move |a: T, b: T| blend.colour(a, b),
    );
}

operation! {
    /// The element types of [`set_alpha`].
    SetAlpha: set_alpha_rows for u8, u16;
}

/// Multiplies the colours by one alpha, and writes that as each pixel's alpha.
pub fn set_alpha<T: SetAlpha>(
    src: impl Source<T, AC4>,
    alpha: T,
    dst: ViewMut<'_, T, AC4>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run(
        &[src.to_input()],
        &[dst.plane],
        Written::All,
        Args { elements: [bits(alpha), 0], ..Args::default() },
        stream,
    )
}

fn set_alpha_rows<T: Blendable>(rows: Rows<'_>) {
    let (alpha, clear) = (from_bits::<T>(rows.args.elements[0]), T::zeroed());
    rows.apply(
        #[inline(always)]
        move |[r, g, b, _]: [T; 4]| {
            let blend = T::blend(PREMULTIPLY, alpha, clear);
            [blend.colour(r, clear), blend.colour(g, clear), blend.colour(b, clear), alpha]
        },
    );
}
