//! Compositing by each pixel's own alpha.

use oxpp_base::{
    AnySource, AnyViewMut, C2, C4, ElementType, Layout, LayoutType, PixelType, Result, Source, Stream, Table, ViewMut,
    type_table,
};
use oxpp_loops::map::{Map, Rows};

use super::blend::{Blend, Blendable};
use super::pair::run_on_pair;
use super::rule::{BlendRule, CompositeSettings};
use crate::catalog;

type_table! {
    /// The element types and layouts of [`composite`]. The last channel is alpha.
    trait AlphaComp<L>;
    static COMPOSITE: Table<(ElementType, LayoutType), Map<BlendRule>> {
        [u8, i8, u16, i16, u32, i32, f32] (C2) => Map::new(catalog::AlphaComp::<T, 2>::KERNEL, composite_rows::<T, 2>);
        [u8, u16, u32, i32, f32] (C4) => Map::new(catalog::AlphaComp::<T, 4>::KERNEL, composite_rows::<T, 4>);
    }
}

/// Puts `a` and `b` together by their own alphas, and writes the colours and the alpha to `dst`.
///
/// An integer type's maximum stands for one. Its arithmetic is fixed point, in which a product is divided by the next
/// power of two and rounded. An alpha near the maximum counts one more, so that an opaque pixel covers exactly.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<f32, C2>::from_row(&[1.0, 0.25])?, View::from_row(&[0.0, 1.0])?, [0.0; 2]);
/// ops::composite(a, b, ViewMut::from_row(&mut dst)?, ops::CompositeSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [0.25, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn composite<T: AlphaComp<L>, L: Layout>(
    a: impl Source<T, L>,
    b: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    composite_any(a.to_any(), b.to_any(), dst.into(), settings, stream)
}

/// [`composite`] for types that are known at run time.
pub fn composite_any(
    a: AnySource<'_>,
    b: AnySource<'_>,
    dst: AnyViewMut<'_>,
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    let PixelType { element, layout } = dst.pixel();
    let rule = BlendRule::new(settings, element);
    run_on_pair(COMPOSITE.get((element, layout))?.with(rule), [a, b], !rule.keeps_first_alpha(), dst, stream)
}

/// Writes `src` to `dst`, with each pixel's colours multiplied by its alpha as in [`composite`].
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [200, 100, 0, 128];
/// ops::premultiply(InPlace, ViewMut::<u8, C4>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [100, 50, 0, 128]);
/// # Ok::<(), Error>(())
/// ```
pub fn premultiply<T: AlphaComp<L>, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    premultiply_any(src.to_any(), dst.into(), stream)
}

/// [`premultiply`] for types that are known at run time.
pub fn premultiply_any(src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    composite_any(src, src, dst, CompositeSettings::PREMULTIPLY, stream)
}

fn composite_rows<T: Blendable, const C: usize>(rows: Rows<'_>, rule: BlendRule) {
    rows.apply(
        #[inline(always)]
        move |a: [T; C], b: [T; C]| {
            let blend = T::blend(rule, a[C - 1], b[C - 1]);
            let mut pixel = [blend.alpha(); C];
            for c in 0..C - 1 {
                pixel[c] = blend.colour(a[c], b[c]);
            }
            pixel
        },
    );
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;

    on_each_device!(opaque_pixels_cover);

    use ops::{Colours, Composite, CompositeSettings};

    fn straight(operation: Composite) -> CompositeSettings {
        CompositeSettings { operation, colours: Colours::Straight }
    }

    /// Naive products overflow for these.
    fn opaque_pixels_cover(memory: Memory) {
        fn all<T: Scalar + ops::AlphaComp<C2>>(memory: Memory) {
            let (opaque, size) = (T::from_u32(u32::MAX), Size::new(1, 1));
            for operator in [Composite::Over, Composite::In, Composite::Atop] {
                for colour in [opaque, T::from_u32(140)] {
                    let [a, mut b] =
                        [colour, T::from_u32(200)].map(|colour| upload::<T, C2>(&[colour, opaque], size, memory));
                    ops::composite(a.view(), InPlace, b.view_mut(), straight(operator), STREAM).unwrap();
                    assert_eq!(b.view().to_vec(STREAM).unwrap(), [colour, opaque], "{operator:?}");
                }
            }
        }
        all::<u8>(memory);
        all::<u16>(memory);
        all::<u32>(memory);
    }

    #[test]
    fn an_image_without_a_share_is_still_checked() {
        let [a, b, mut dst] =
            [2, 1, 2].map(|width| upload::<u8, C2>(&[9; 4][..2 * width], Size::new(width, 1), Memory::Host));

        assert!(ops::composite(a.view(), b.view(), dst.view_mut(), straight(Composite::First), STREAM).is_err());
        assert!(
            ops::composite_constant((a.view(), 7), (b.view(), 7), dst.view_mut(), straight(Composite::In), STREAM)
                .is_err()
        );
        assert!(
            ops::composite_constant((a.view(), 7), (a.view(), 7), dst.view_mut(), straight(Composite::In), STREAM)
                .is_ok()
        );
    }
}
