//! From colour to one channel, by a norm. Twin of `norm.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{ElementType, Result, Stream, Table, settings, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use crate::conversion::conversion;
use crate::matrix::{larger, rounded, rounding_bias, weigh};

settings! {
    /// How a pixel's three components become one number.
    enum ColourNorm {
        /// The root of the sum of their squares.
        Root,
        /// Their sum.
        Sum,
        /// The largest.
        Largest,
    }

    /// The settings of a norm of each pixel.
    struct ColourNormSettings {
        /// Which norm.
        norm: ColourNorm = ColourNorm::Root,
        /// Whether a sum is divided by three, so that a grey keeps its level.
        averages: bool = false,
        /// Whether components count with their signs. Otherwise their magnitudes do.
        keeps_signs: bool = false,
        /// Whether integer results drop their fractions. Otherwise they are rounded, with ties away from zero.
        truncates: bool = false,
    }
}

shared_types! {
    /// The settings as numbers.
    struct NormTerms {
        /// Which norm.
        norm: ColourNorm,
        /// What a sum is multiplied by.
        share: f32,
        /// The bits of a signed component's float that count.
        kept_bits: u32,
        /// How far an integer result moves from zero before it is truncated.
        bias: f32,
    }
}

type_table! {
    /// The element types of [`norm_to_grey`].
    trait NormToGrey;
    static NORM_TO_GREY: Table<ElementType, Conversion<NormTerms>> {
        [u8, u16, i16, f32] => conversion!(NormToGrey<T>: FRAMES_COLOUR => FRAMES_GREY, norm_rows::<T>);
    }
}

/// Writes a norm of the first three components of each pixel of `src` to `dst`. Integers saturate.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) unless `src` has three or four components at full resolution, and `dst` one.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<i16, C3>::from_row(&[2, -3, 6])?, [0; 1]);
/// let dst = ViewMut::<i16, C1>::from_row(&mut out)?;
/// colour::norm_to_grey(src, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [7]);
/// # Ok::<(), Error>(())
/// ```
pub fn norm_to_grey<'a, T: NormToGrey>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: ColourNormSettings,
    stream: Stream,
) -> Result<()> {
    norm_to_grey_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`norm_to_grey`] for types that are known at run time.
pub fn norm_to_grey_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: ColourNormSettings,
    stream: Stream,
) -> Result<()> {
    let terms = NormTerms {
        norm: settings.norm,
        share: if settings.averages { 1.0 / 3.0 } else { 1.0 },
        kept_bits: u32::MAX >> u32::from(!settings.keeps_signs),
        bias: rounding_bias(settings.truncates),
    };
    NORM_TO_GREY.get(dst.element())?.run(FrameCall::new(src, dst), &terms, stream)
}

fn norm_rows<T: Scalar>(stretch: Stretch<'_>, &NormTerms { norm, share, kept_bits, bias }: &NormTerms) -> usize {
    #[inline(always)]
    fn by<T: Scalar>(stretch: Stretch<'_>, kept_bits: u32, norm: impl Fn([f32; 3]) -> f32) -> usize {
        let counted = move |x: f32| if T::TYPE.is_signed() { f32::from_bits(x.to_bits() & kept_bits) } else { x };
        stretch.convert::<T, 3, 1>(
            #[inline(always)]
            move |[a, b, c]| [norm([counted(a), counted(b), counted(c)])],
        )
    }
    // A choice within the loop would keep it from being vectorised.
    match norm {
        ColourNorm::Largest => by::<T>(stretch, kept_bits, |x| larger(larger(x[0], x[1]), x[2])),
        ColourNorm::Sum => by::<T>(stretch, kept_bits, move |x| rounded::<T>((x[0] + x[1] + x[2]) * share, bias)),
        ColourNorm::Root => by::<T>(
            stretch,
            !0,
            #[inline(always)]
            move |x| rounded::<T>((weigh(&x, x) * share).sqrt(), bias),
        ),
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::*;

    on_each_device!(norms_take_magnitudes_and_round);

    fn norms_take_magnitudes_and_round(memory: Memory) {
        let (size, given) =
            (Size::new(131, 3), noise::<i8>(1, 131 * 3 * 3).into_iter().map(i16::from).collect::<Vec<_>>());
        for_each_setting(memory, || {
            for norm in [ColourNorm::Root, ColourNorm::Sum, ColourNorm::Largest] {
                let (src, mut dst) =
                    (upload::<i16, C3>(&given, size, memory), Image::<i16, C1>::new(size, memory).unwrap());
                norm_to_grey(src.view(), dst.view_mut(), ColourNormSettings { norm, ..Default::default() }, STREAM)
                    .unwrap();
                let want = |pixel: &[i16]| {
                    let [a, b, c] = [0, 1, 2].map(|c| f64::from(pixel[c]).abs());
                    [a.hypot(b).hypot(c), a + b + c, a.max(b).max(c)][norm as usize].round() as i16
                };
                assert_eq!(dst.view().to_vec(STREAM).unwrap(), given.chunks(3).map(want).collect::<Vec<_>>());
            }
        });
    }
}
