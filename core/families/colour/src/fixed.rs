//! Matrices in fixed point. Twin of `fixed.cuh`.

#![allow(clippy::needless_range_loop, reason = "the compiler unrolls counted loops, so the vectors stay in registers")]

use std::ops::{Add, Mul, Shr};

use fearless_simd::prelude::*;
use oxpp_base::simd::blockwise::{dot_shorts, pack};
use oxpp_base::{ElementType, Result, Stream, Table, require, settings, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, ByteFunction, Conversion, Frame, FrameCall, FrameMut, Stretch};

use crate::conversion::conversion;
use crate::words::{paired, weight_pairs};

settings! {
    /// Whole weights, a constant and a shift for each output component. The default changes nothing.
    struct FixedMatrix {
        /// For each output, the weights of the three inputs, and then that of the first output, as in a difference
        /// from luma. The first output's own must be 0.
        weights: [[i16; 4]; 3] = IDENTITY,
        /// What is added to each sum. Half of its divisor makes it round.
        constants: [i32; 3] = [0; 3],
        /// Each sum is divided by 2 to this power, which is below 32, and rounded down.
        shifts: [u32; 3] = [0; 3],
        /// The first input is raised to this, as video's luma may be to black.
        least_first: u16 = 0,
    }
}

const IDENTITY: [[i16; 4]; 3] = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]];

impl FixedMatrix {
    fn check(&self, outputs: usize, greatest: i64) -> Result<()> {
        require(self.weights[0][3] == 0, "the first output's weight in itself", "0")?;
        require(self.shifts.iter().all(|&shift| shift < 32), "each shift", "below 32")?;
        require(i64::from(self.least_first) <= greatest, "least_first", "one of the elements' values")?;
        let fits = |c: usize, side: fn(i64, i64) -> i64| {
            let extreme: i64 = self.weights[c].iter().map(|&weight| side(weight.into(), 0) * greatest).sum();
            i32::try_from(extreme + i64::from(self.constants[c])).is_ok()
        };
        require((0..outputs).all(|c| fits(c, i64::min) && fits(c, i64::max)), "each sum", "within 32 bits")
    }

    /// It is not yet saturated. Only a part of the sum can wrap.
    #[inline(always)]
    fn output(&self, c: usize, inputs: [i32; 4]) -> i32 {
        let mut sum = self.constants[c];
        for i in 0..4 {
            sum = sum.wrapping_add(inputs[i].wrapping_mul(self.weights[c][i].into()));
        }
        sum.wrapping_shr(self.shifts[c])
    }
}

/// BT.601's luma, rounded, by weights of 9798, 19235 and 3735 in 15 bits. Their high and low bytes are taken apart, so
/// that `W` need only be twice as wide as the samples.
#[inline(always)]
pub fn luma<W: From<u8> + Add<Output = W> + Mul<Output = W> + Shr<u8, Output = W> + Copy>([r, g, b]: [W; 3]) -> W {
    let high = r * 38.into() + g * 75.into() + b * 14.into();
    let low = r * 70.into() + g * 35.into() + b * 151.into();
    (high + (low >> 8) + 64.into()) >> 7
}

type_table! {
    /// The element types of [`twist_fixed`].
    trait TwistFixed;
    // To colour, and to one component.
    static TWIST_FIXED: Table<ElementType, [Conversion<FixedMatrix>; 2]> {
        [u8] => [
            conversion!(TwistFixed<T>: FRAMES_YUV => FRAMES_COLOUR, byte_rows::<3>),
            conversion!(TwistFixed<T>: FRAMES_COLOUR => FRAMES_GREY, byte_rows::<1>),
        ];
        [u16] => [
            conversion!(TwistFixed<T>: FRAMES_COLOUR => FRAMES_COLOUR, short_rows::<3>),
            conversion!(TwistFixed<T>: FRAMES_COLOUR => FRAMES_GREY, short_rows::<1>),
        ];
    }
}

/// Multiplies each pixel of `src` by a matrix of integers, and writes the saturated results to `dst`. An output of one
/// component takes the first row. From bytes to colour, the source may be subsampled.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for another format, or a matrix whose sums could leave an `i32`.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[10, 20, 41])?, [0]);
/// let matrix = colour::FixedMatrix { weights: [[1, 2, 1, 0]; 3], constants: [2; 3], shifts: [2; 3], least_first: 0 };
/// colour::twist_fixed(src, ViewMut::<u8, C1>::from_row(&mut out)?, matrix, Stream::DEFAULT)?;
/// assert_eq!(out, [23]);
/// # Ok::<(), Error>(())
/// ```
pub fn twist_fixed<'a, T: TwistFixed>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: FixedMatrix,
    stream: Stream,
) -> Result<()> {
    twist_fixed_any(src.into().into(), dst.into().into(), matrix, stream)
}

/// [`twist_fixed`] for types that are known at run time.
pub fn twist_fixed_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, matrix: FixedMatrix, stream: Stream) -> Result<()> {
    let (element, outputs) = (dst.element(), dst.planes().components().min(3));
    let conversion = &TWIST_FIXED.get(element)?[usize::from(outputs == 1)];
    matrix.check(outputs, element.greatest() as i64)?;
    conversion.run(FrameCall::new(src, dst), &matrix, stream)
}

#[inline(always)]
fn weigh_pairs<S: Simd>(simd: S, matrix: &FixedMatrix, c: usize, pairs: [&[S::i16s; 4]; 2]) -> S::u8s {
    let [a, b, d, e] = matrix.weights[c];
    let (weights, mut sums) = ([weight_pairs(simd, a, b), weight_pairs(simd, d, e)], [S::i32s::splat(simd, 0); 4]);
    for i in 0..4 {
        let sum = dot_shorts(simd, pairs[0][i], weights[0]) + dot_shorts(simd, pairs[1][i], weights[1]);
        sums[i] = (sum + matrix.constants[c]) >> (matrix.shifts[c] % 32);
    }
    pack(simd, sums)
}

impl<const K: usize> ByteFunction<K> for FixedMatrix {
    const IS_LIGHT: bool = true;

    #[inline(always)]
    fn of_bytes<S: Simd>(&self, simd: S, [a, b, c]: [S::u8s; 3]) -> [S::u8s; K] {
        let leading = paired(simd, a.max(self.least_first as u8), b);
        let first = weigh_pairs(simd, self, 0, [&leading, &paired(simd, c, c)]);
        let (trailing, mut results) = (paired(simd, c, first), [first; K]);
        if K == 3 {
            results[1 % K] = weigh_pairs(simd, self, 1, [&leading, &trailing]);
            results[2 % K] = weigh_pairs(simd, self, 2, [&leading, &trailing]);
        }
        results
    }
}

fn byte_rows<const K: usize>(stretch: Stretch<'_>, matrix: &FixedMatrix) -> usize {
    stretch.convert_byte_vectors::<K, _>(*matrix)
}

fn short_rows<const K: usize>(stretch: Stretch<'_>, &matrix: &FixedMatrix) -> usize {
    stretch.convert_rows::<u16, 3, K, true>(
        #[inline(always)]
        move |[a, b, c], i| {
            let mut inputs = [a[i].max(matrix.least_first).into(), b[i].into(), c[i].into(), 0];
            inputs[3] = matrix.output(0, inputs).clamp(0, u16::MAX.into());
            let mut results = [inputs[3] as f32; K];
            for c in 1..K {
                results[c] = matrix.output(c, inputs) as f32;
            }
            results
        },
    )
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(rust_only_fixed_matrices_are_exact);

    const MATRIX: FixedMatrix = FixedMatrix {
        weights: [[9000, 11000, -2500, 0], [0, -300, 9241, -9241], [-1000, 2000, 700, 3000]],
        constants: [8192, 2_105_344, -77],
        shifts: [14, 13, 12],
        least_first: 16,
    };

    fn want<T: Scalar>(src: &Canvas<T>, c: usize, x: usize, y: usize) -> T {
        let input = |i: usize| match i {
            0 => src.at(0, x, y).cast::<f64>().max(16.0),
            3 if c == 0 => 0.0,
            3 => want(src, 0, x, y).cast(),
            _ => src.at(i, x, y).cast(),
        };
        let sum: f64 = (0..4).map(|i| input(i) * f64::from(MATRIX.weights[c][i])).sum();
        ((sum + f64::from(MATRIX.constants[c])) / f64::from(1 << MATRIX.shifts[c])).floor().cast()
    }

    fn check<T: TwistFixed + Scalar>(memory: Memory, layouts: &[usize]) {
        for (turn, &layout) in layouts.iter().enumerate() {
            for size in small_and_large(memory) {
                let src = Canvas::<T>::new(&LAYOUTS[layout], size, turn, 1, memory);
                let mut dst = Canvas::new(&LAYOUTS[[1, 0, 4][turn % 3]], size, 3, 2, memory);
                twist_fixed(src.frame(), dst.frame_mut(), MATRIX, STREAM).unwrap();
                dst.expect(|c, x, y| want(&src, c, x, y));
                if LAYOUTS[layout].group == (1, 1) {
                    let mut grey = Image::<T, C1>::new(size, memory).unwrap();
                    twist_fixed(src.frame(), grey.view_mut(), MATRIX, STREAM).unwrap();
                    let all = (0..size.width * size.height).map(|i| want(&src, 0, i % size.width, i / size.width));
                    assert_same(&grey.view().to_vec(STREAM).unwrap(), &all.collect::<Vec<_>>(), |_| "grey".into());
                }
            }
        }
    }

    fn rust_only_fixed_matrices_are_exact(memory: Memory) {
        for_each_setting(memory, || {
            check::<u8>(memory, &[0, 1, 2, 3, 4, 7, 9, 12]);
            check::<u16>(memory, &[0, 2, 4]);
        });
    }

    #[test]
    fn sums_that_could_wrap_are_refused() {
        let matrix = FixedMatrix { weights: [[i16::MAX, 2, 0, 0]; 3], ..MATRIX };
        let mut pixel = [1_u16, 2, 3];
        let result = twist_fixed(InPlace, ViewMut::<u16, C3>::from_row(&mut pixel).unwrap(), matrix, STREAM);
        assert!(matches!(result, Err(Error::Setting { name: "each sum", .. })));
    }
}
