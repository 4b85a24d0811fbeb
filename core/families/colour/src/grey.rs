//! From colour to one channel, by weights. Twin of `grey.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{ElementType, Result, Stream, Table, settings, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Formula, Frame, FrameCall, FrameMut, Real, Stretch};

use crate::conversion::conversion;
use crate::matrix::{rounded, weigh};

settings! {
    /// The settings of a weighted sum of each pixel's components.
    struct GreySettings {
        /// Of red, green, blue and a fourth component. The defaults are BT.601's.
        weights: [f32; 4] = [0.299, 0.587, 0.114, 0.0],
        /// Whether the fourth component counts.
        weighs_fourth: bool = false,
    }
}

impl GreySettings {
    /// Three weights, or four.
    pub fn new<const N: usize>(given: [f32; N]) -> Self {
        const { assert!(N == 3 || N == 4, "there must be three or four weights") };
        Self { weights: std::array::from_fn(|c| given.get(c).copied().unwrap_or(0.0)), weighs_fourth: N == 4 }
    }
}

type_table! {
    /// The element types of [`weigh_to_grey`].
    trait WeighToGrey;
    static WEIGH_TO_GREY: Table<ElementType, Conversion<GreySettings>> {
        [u8, u16, i16, f32] => conversion!(WeighToGrey<T>: FRAMES_COLOUR => FRAMES_GREY, weigh_rows::<T>);
    }
}

/// Writes the weighted sum of each pixel of `src` to `dst`. Integers are rounded, with ties away from zero.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) unless `src` has three or four components at full resolution, and `dst` one.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[255, 0, 0, 0, 255, 0])?, [0; 2]);
/// let dst = ViewMut::<u8, C1>::from_row(&mut out)?;
/// colour::weigh_to_grey(src, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [76, 150]);
/// # Ok::<(), Error>(())
/// ```
pub fn weigh_to_grey<'a, T: WeighToGrey>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: GreySettings,
    stream: Stream,
) -> Result<()> {
    weigh_to_grey_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`weigh_to_grey`] for types that are known at run time.
pub fn weigh_to_grey_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: GreySettings,
    stream: Stream,
) -> Result<()> {
    WEIGH_TO_GREY.get(dst.element())?.run(FrameCall::new(src, dst), &settings, stream)
}

/// For bytes, and three weights that are moderate.
#[derive(Clone, Copy)]
struct ByteGrey([f32; 4]);

impl Formula<1> for ByteGrey {
    #[inline(always)]
    fn at<V: Real>(self, rgb: [V; 3]) -> [V; 1] {
        [weigh(&self.0, rgb).plus(0.5)]
    }
}

fn weigh_rows<T: Scalar>(stretch: Stretch<'_>, &GreySettings { weights, weighs_fourth }: &GreySettings) -> usize {
    if T::TYPE == ElementType::U8 && !weighs_fourth && weights[..3].iter().all(|weight| weight.abs() <= 256.0) {
        return stretch.apply(ByteGrey(weights));
    }
    if !weighs_fourth {
        return stretch.convert::<T, 3, 1>(
            #[inline(always)]
            move |x| [rounded::<T>(weigh(&weights, x), 0.5)],
        );
    }
    stretch.convert::<T, 4, 1>(
        #[inline(always)]
        move |x| [rounded::<T>(weights[3].mul_add(x[3], weigh(&weights, x)), 0.5)],
    )
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(grey_is_bt601s_luma);

    fn grey_is_bt601s_luma(memory: Memory) {
        let (size, given) = (Size::new(131, 3), noise::<u8>(1, 131 * 3 * 4));
        for_each_setting(memory, || {
            let (src, mut dst) = (upload::<u8, C4>(&given, size, memory), Image::<u8, C1>::new(size, memory).unwrap());
            weigh_to_grey(src.view(), dst.view_mut(), GreySettings::DEFAULT, STREAM).unwrap();
            let of_four = dst.view().to_vec(STREAM).unwrap();
            for layout in [0, 1, 3, 4].map(|index| &LAYOUTS[index]) {
                let src = Canvas::<u8>::new(layout, size, 1, 1, memory);
                weigh_to_grey(src.frame(), dst.view_mut(), GreySettings::DEFAULT, STREAM).unwrap();
                for (i, got) in dst.view().to_vec(STREAM).unwrap().into_iter().enumerate() {
                    let [r, g, b] = [0, 1, 2].map(|c| f32::from(src.at(c, i % 131, i / 131)));
                    assert_eq!(got, (b.mul_add(0.114, r.mul_add(0.299, g * 0.587)) + 0.5) as u8);
                }
            }
            for (got, pixel) in of_four.into_iter().zip(given.chunks(4)) {
                let [r, g, b] = [0, 1, 2].map(|c| f64::from(pixel[c]));
                assert!(is_nearest(got, 0.299 * r + 0.587 * g + 0.114 * b), "{pixel:?}");
            }
        });
    }
}
