//! From colour to one channel. Twin of `grey.cuh`.


use super::matrix::weigh;
use super::space::larger;
use super::{Frame, FrameMut, frame_operation};
use oxpp_loops::frame::{Args, Stretch};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Result, Stream};

/// BT.601's weights of red, green and blue.
pub const LUMA_601: [f32; 3] = [0.299, 0.587, 0.114];

frame_operation! {
    /// The element types of [`weigh_to_grey`].
    WeighToGrey: FRAMES_COLOUR => FRAMES_GREY, weigh_rows for u8, u16, i16, f32;
}

/// Sums three or four weighted components. Integers are rounded, with ties away from zero.
pub fn weigh_to_grey<'a, T: WeighToGrey, const N: usize>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    weights: [f32; N],
    stream: Stream,
) -> Result<()> {
    const { assert!(N == 3 || N == 4, "there must be three or four weights") };
    let mut args = Args { mode: N as u32, ..Args::default() };
    args.matrix[0][..N].copy_from_slice(&weights);
    dst.into().run(T::CONVERSION, src.into(), &args, &[], stream)
}

#[inline(always)]
fn rounded<T: Scalar>(x: f32) -> [f32; 1] {
    let half = if T::from_i32(-1) < T::zeroed() { 0.5_f32.copysign(x) } else { 0.5 };
    [if T::INTEGER { x + half } else { x }]
}

fn weigh_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let weights = stretch.args.matrix[0];
    if stretch.args.mode == 3 {
        return stretch.convert::<T, 3, 1>(
            #[inline(always)]
            move |x| rounded::<T>(weigh(&weights, x)),
        );
    }
    stretch.convert::<T, 4, 1>(
        #[inline(always)]
        move |x| rounded::<T>(weights[3].mul_add(x[3], weigh(&weights, x))),
    )
}

/// How a pixel's three components become one number. For integers, the sums are means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourNorm {
    /// The largest.
    Largest,
    /// Their sum.
    Sum,
    /// The root of the sum of their squares.
    Root,
}

frame_operation! {
    /// The element types of [`norm_to_grey`].
    NormToGrey: FRAMES_COLOUR => FRAMES_GREY, norm_rows for u8, u16, i16, f32;
}

/// Takes a norm of each pixel. Signs count, and integers are truncated.
pub fn norm_to_grey<'a, T: NormToGrey>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    norm: ColourNorm,
    stream: Stream,
) -> Result<()> {
    let mode = match norm {
        ColourNorm::Largest => NORM_LARGEST,
        ColourNorm::Sum => NORM_SUM,
        ColourNorm::Root => NORM_ROOT,
    };
    dst.into().run(T::CONVERSION, src.into(), &Args { mode, ..Args::default() }, &[], stream)
}

fn norm_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let (norm, share) = (stretch.args.mode, if T::INTEGER { 1.0 / 3.0 } else { 1.0 });
    stretch.convert::<T, 3, 1>(
        #[inline(always)]
        move |x| match norm {
            NORM_LARGEST => [larger(larger(x[0], x[1]), x[2])],
            NORM_SUM => [(x[0] + x[1] + x[2]) * share],
            _ => [(weigh(&x, x) * share).sqrt()],
        },
    )
}
