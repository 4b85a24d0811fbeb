//! Colour by the caller's own matrix. Twin of `twist.cuh`.

use std::ops::RangeInclusive;


use super::matrix::{Row, affine, each, row, weigh};
use super::{Frame, FrameMut, frame_operation};
use oxpp_loops::frame::{Args, STEP, Stretch};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Error, Result, Stream, View, f16};

/// Weights and a constant for each output component.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwistMatrix {
    rows: [Row; 4],
    components: usize,
}

impl TwistMatrix {
    /// For up to three components. Each row has three weights and then the constant.
    pub fn new([a, b, c]: [[f32; 4]; 3]) -> Self {
        Self { rows: [row(a), row(b), row(c), [0.0; 5]], components: 3 }
    }

    /// For four components.
    pub fn of_four(weights: [[f32; 4]; 4], constants: [f32; 4]) -> Self {
        let rows = std::array::from_fn(|r| std::array::from_fn(|c| weights[r].get(c).copied().unwrap_or(constants[r])));
        Self { rows, components: 4 }
    }

    fn args(&self) -> Args {
        Args { matrix: self.rows, ..Args::default() }
    }
}

/// How many components a matrix for `most` works on.
fn twisted<T: Scalar>(src: &Frame<'_, T>, dst: &FrameMut<'_, T>, most: usize) -> Result<u32> {
    let count = dst.components_from(src).min(most);
    if count != dst.planes.components().min(most) || (most == 4 && count < 4) {
        return Err(Error::Setting {
            name: "the frames' components",
            rule: "as many as each other's, and the matrix's",
        });
    }
    Ok(count as u32)
}

frame_operation! {
    /// The element types of [`twist`].
    Twist: (FRAMES_FULL or FRAMES_GREY) => FRAMES_FULL,
    twist_rows for u8, i8, u16, i16, f32;
    twist_halves for f16;
}

/// Multiplies each pixel by a matrix. Integers are truncated and saturated.
pub fn twist<'a, T: Twist>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: &TwistMatrix,
    stream: Stream,
) -> Result<()> {
    let (src, dst) = (src.into(), dst.into());
    let args = Args { mode: twisted(&src, &dst, matrix.components)?, ..matrix.args() };
    let dst = if args.mode == 3 { dst.passing_alpha_of(&src) } else { dst };
    dst.run(T::CONVERSION, src, &args, &[], stream)
}

#[inline(always)]
fn twist_by<T: Scalar>(stretch: Stretch<'_>, m: [Row; 4], finish: impl Fn(f32) -> f32 + Copy) -> usize {
    #[inline(always)]
    fn by_rows<T: Scalar, const C: usize>(
        stretch: Stretch<'_>,
        m: [Row; 4],
        sum: impl Fn(&Row, [f32; C]) -> f32,
    ) -> usize {
        stretch.convert::<T, C, C>(
            #[inline(always)]
            move |x| {
                std::array::from_fn(
                    #[inline(always)]
                    |r| sum(&m[r], x),
                )
            },
        )
    }
    match stretch.args.mode {
        1 => by_rows::<T, 1>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(m[0].mul_add(x[0], m[4])),
        ),
        2 => by_rows::<T, 2>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(m[0].mul_add(x[0], m[1] * x[1]) + m[4]),
        ),
        3 => by_rows::<T, 3>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(affine(m, x)),
        ),
        _ => by_rows::<T, 4>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(m[3].mul_add(x[3], weigh(m, x)) + m[4]),
        ),
    }
}

fn twist_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let matrix = stretch.args.matrix;
    twist_by::<T>(stretch, matrix, std::convert::identity)
}

fn twist_halves<T>(stretch: Stretch<'_>) -> usize {
    const { assert!(size_of::<T>() == size_of::<f16>()) };
    stretch.widened(twist_rows::<f32>)
}

frame_operation! {
    /// The element types of [`twist_each`].
    TwistEach: (FRAMES_FULL_LISTED or FRAMES_GREY_LISTED) => FRAMES_FULL,
    each_rows for u8, f32;
    each_halves for f16;
}

/// Twists each image of a batch by its own matrix, and clamps the results. A null matrix copies the image.
///
/// # Safety
/// Each row of `matrices` must start with a pointer that is null or, when the work runs, leads to three
/// rows of four floats in the images' kind of memory, or with `of_four` to four rows of five.
pub unsafe fn twist_each<T: TwistEach>(
    src: Frame<'_, T>,
    dst: FrameMut<'_, T>,
    matrices: View<'_, u8, C1>,
    of_four: bool,
    range: RangeInclusive<f32>,
    stream: Stream,
) -> Result<()> {
    dst.planes.check_list(&matrices.plane, size_of::<*const f32>(), align_of::<*const f32>())?;
    let args = Args {
        matrices: DevicePlane { data: matrices.plane.data, step: matrices.step() as i32, scalars: 0 },
        range: [*range.start(), *range.end()],
        mode: twisted(&src, &dst, 3 + usize::from(of_four))?,
        ..Args::default()
    };
    dst.run(T::CONVERSION, src, &args, &[matrices.location()], stream)
}

fn each_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let &Args { matrices, range: [low, high], mode, .. } = stretch.args;
    // SAFETY: `twist_each` checked that the list has this image's record.
    let first = unsafe { *matrices.data.offset(stretch.image as isize * matrices.step as isize).cast::<*const f32>() };
    if first.is_null() {
        return 0;
    }
    // SAFETY: the promise of `twist_each`'s caller.
    let matrix = unsafe {
        match mode {
            4 => first.cast::<[Row; 4]>().read_unaligned(),
            _ => TwistMatrix::new(first.cast::<[[f32; 4]; 3]>().read_unaligned()).rows,
        }
    };
    twist_by::<T>(
        stretch,
        matrix,
        #[inline(always)]
        move |x| {
            let raised = if x < low { low } else { x };
            if raised > high { high } else { raised }
        },
    )
}

fn each_halves<T>(stretch: Stretch<'_>) -> usize {
    const { assert!(size_of::<T>() == size_of::<f16>()) };
    stretch.widened(each_rows::<f32>)
}

frame_operation! {
    /// The element types of [`twist_to_yuv`].
    TwistToYuv: FRAMES_COLOUR_PAIRED => FRAMES_SUBSAMPLED, to_yuv_rows for u8, u16;
}

/// Twists into 4:2:2 or 4:2:0, and rounds. Chroma is that of its pixels' mean colour.
pub fn twist_to_yuv<'a, T: TwistToYuv>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: &TwistMatrix,
    stream: Stream,
) -> Result<()> {
    let dst = dst.into();
    if dst.planes.format.subsampling().group().width != 2 {
        return Err(Error::Setting { name: "the output's subsampling", rule: "4:2:2 or 4:2:0" });
    }
    dst.run(T::CONVERSION, src.into(), &matrix.args(), &[], stream)
}

fn to_yuv_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let m = stretch.args.matrix;
    stretch.convert_steps::<T, 6, 3, false>(
        [0, 1, 2, 4, 5, 6],
        #[inline(always)]
        move |[r, g, b, other @ ..]: [&[T; _]; 6], [luma, cb, cr]| {
            for i in 0..STEP {
                luma[i] = affine(&m[0], [r[i].cast(), g[i].cast(), b[i].cast()]) + 0.5;
            }
            for i in (0..STEP / 2).map(|pair| 2 * pair) {
                let pair = |row: &[T; _]| row[i].cast::<i32>() + row[i + 1].cast::<i32>();
                let mean = each(
                    [(r, other[0]), (g, other[1]), (b, other[2])],
                    #[inline(always)]
                    |(own, other)| (pair(own) + pair(other)) as f32 * 0.25,
                );
                [cb[i], cb[i + 1]] = [affine(&m[1], mean) + 0.5; 2];
                [cr[i], cr[i + 1]] = [affine(&m[2], mean) + 0.5; 2];
            }
        },
    )
}

frame_operation! {
    /// The element types of [`twist_to_rgb`].
    TwistToRgb: FRAMES_YUV => FRAMES_COLOUR, to_rgb_rows for u8, u16;
}

/// Adds row `c`'s constant to component `c`, then multiplies by the weights, and rounds.
pub fn twist_to_rgb<'a, T: TwistToRgb>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: &TwistMatrix,
    stream: Stream,
) -> Result<()> {
    dst.into().run(T::CONVERSION, src.into(), &matrix.args(), &[], stream)
}

fn to_rgb_rows<T: Scalar>(stretch: Stretch<'_>) -> usize {
    let m = stretch.args.matrix;
    stretch.convert::<T, 3, 3>(
        #[inline(always)]
        move |[y, u, v]| {
            let x = [y + m[0][4], u + m[1][4], v + m[2][4]];
            [weigh(&m[0], x) + 0.5, weigh(&m[1], x) + 0.5, weigh(&m[2], x) + 0.5]
        },
    )
}
