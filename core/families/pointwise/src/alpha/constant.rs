//! Compositing by one alpha for each image.

use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, C4, ElementType, Layout, LayoutType, PixelType, Result, Source, Stream, Table,
    ViewMut, shared_types, type_table,
};
use oxpp_loops::map::{Map, Rows};

use super::blend::{Blend, Blendable};
use super::pair::run_on_pair;
use super::rule::{BlendRule, CompositeSettings, Share};
use crate::catalog;
use crate::elements::{bits, from_bits};
use crate::operand::source;

shared_types! {
    /// An operator, and the alpha of each image.
    struct ConstantBlend {
        /// The operator.
        rule: BlendRule,
        /// The bits of the first image's alpha.
        first_alpha: u32,
        /// Those of the second's.
        second_alpha: u32,
    }

    /// One alpha for a whole image.
    struct NewAlpha {
        /// Its bits.
        alpha: u32,
    }
}

impl ConstantBlend {
    pub(crate) fn new(settings: CompositeSettings, element: ElementType, [a, b]: [AnyValues; 2]) -> Result<Self> {
        let (first_alpha, second_alpha) = (bits(a.of_type(element, 1)?), bits(b.of_type(element, 1)?));
        Ok(Self { rule: BlendRule::new(settings, element), first_alpha, second_alpha })
    }

    #[inline(always)]
    pub(crate) fn blend<T: Blendable>(self) -> impl Blend<T> {
        T::blend(self.rule, from_bits(self.first_alpha), from_bits(self.second_alpha))
    }
}

type_table! {
    /// The element types of [`composite_constant`].
    trait AlphaCompConstant;
    static COMPOSITE: Table<ElementType, Map<ConstantBlend>> {
        [u8, i8, u16, i16, u32, i32, f32] => Map::new(catalog::AlphaCompConstant::<T>::KERNEL, constant_rows::<T>);
    }
}

/// Puts two images together into `dst`, each with the one alpha that is given beside it. Every written channel is a
/// colour. The arithmetic is that of [`composite`](crate::composite).
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<f32, C1>::from_row(&[8.0])?, View::from_row(&[4.0])?, [0.0]);
/// ops::composite_constant((a, 0.25), (b, 1.0), ViewMut::from_row(&mut dst)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [5.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn composite_constant<T: AlphaCompConstant, L: Layout>(
    (a, a_alpha): (impl Source<T, L>, T),
    (b, b_alpha): (impl Source<T, L>, T),
    dst: ViewMut<'_, T, L>,
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    let [a_alpha, b_alpha] = [a_alpha, b_alpha].map(|alpha| AnyValues::new(&[alpha]));
    composite_constant_any((a.to_any(), a_alpha), (b.to_any(), b_alpha), dst.into(), settings, stream)
}

/// [`composite_constant`] for types that are known at run time.
pub fn composite_constant_any(
    (a, a_alpha): (AnySource<'_>, AnyValues),
    (b, b_alpha): (AnySource<'_>, AnyValues),
    dst: AnyViewMut<'_>,
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    let element = dst.pixel().element;
    let (map, terms) = (COMPOSITE.get(element)?, ConstantBlend::new(settings, element, [a_alpha, b_alpha])?);
    run_on_pair(map.with(terms), [a, b], terms.rule.second != Share::None, dst, stream)
}

/// Writes `src` to `dst`, with every written channel multiplied by `alpha` as in [`composite`](crate::composite).
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [200, 100];
/// ops::premultiply_constant(InPlace, 128, ViewMut::<u8, C1>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [100, 50]);
/// # Ok::<(), Error>(())
/// ```
pub fn premultiply_constant<T: AlphaCompConstant, L: Layout>(
    src: impl Source<T, L>,
    alpha: T,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    premultiply_constant_any(src.to_any(), AnyValues::new(&[alpha]), dst.into(), stream)
}

/// [`premultiply_constant`] for types that are known at run time.
pub fn premultiply_constant_any(
    src: AnySource<'_>,
    alpha: AnyValues,
    dst: AnyViewMut<'_>,
    stream: Stream,
) -> Result<()> {
    composite_constant_any((src, alpha), (src, alpha), dst, CompositeSettings::PREMULTIPLY, stream)
}

fn constant_rows<T: Blendable>(rows: Rows<'_>, terms: ConstantBlend) {
    let blend = terms.blend::<T>();
    rows.apply(
        #[inline(always)]
        move |a: T, b: T| blend.colour(a, b),
    );
}

type_table! {
    /// The element types of [`set_alpha`].
    trait SetAlpha;
    static SET_ALPHA: Table<ElementType, Map<NewAlpha>> {
        [u8, u16] => Map::new(catalog::SetAlpha::<T>::KERNEL, set_alpha_rows::<T>);
    }
}

/// Writes the three colours of `src` to `dst` as [`premultiply_constant`] does, and `alpha` as each pixel's fourth
/// channel.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [200, 100, 0, 7];
/// ops::set_alpha(InPlace, 128, ViewMut::<u8, C4>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [100, 50, 0, 128]);
/// # Ok::<(), Error>(())
/// ```
pub fn set_alpha<T: SetAlpha>(
    src: impl Source<T, C4>,
    alpha: T,
    dst: ViewMut<'_, T, C4>,
    stream: Stream,
) -> Result<()> {
    set_alpha_any(src.to_any(), AnyValues::new(&[alpha]), dst.into(), stream)
}

/// [`set_alpha`] for types that are known at run time.
pub fn set_alpha_any(src: AnySource<'_>, alpha: AnyValues, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let element = dst.pixel().element;
    let (map, dst) = (SET_ALPHA.get(element)?, dst.of_type(PixelType::new(element, LayoutType::C4))?);
    map.with(NewAlpha { alpha: bits(alpha.of_type(element, 1)?) }).run(&[source(src, &dst)?], dst, stream)
}

fn set_alpha_rows<T: Blendable>(rows: Rows<'_>, terms: NewAlpha) {
    let (alpha, clear) = (from_bits::<T>(terms.alpha), T::zeroed());
    rows.apply(
        #[inline(always)]
        move |[r, g, b, _]: [T; 4]| {
            let blend = T::blend(const { BlendRule::new(CompositeSettings::PREMULTIPLY, T::TYPE) }, alpha, clear);
            [blend.colour(r, clear), blend.colour(g, clear), blend.colour(b, clear), alpha]
        },
    );
}
