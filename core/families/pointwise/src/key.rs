//! Replacing a key colour by another image.

use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, C1, C3, C4, ElementType, InPlace, Layout, LayoutType, PixelType, Result, Source,
    Stream, Table, ViewMut, shared_types, type_table,
};
use oxpp_loops::map::{Map, Rows};

use crate::alpha::blend::Blend;
use crate::alpha::{CompositeSettings, ConstantBlend};
use crate::catalog;
use crate::elements::{any_values, bits};
use crate::operand::source;

shared_types! {
    /// The colour that is replaced.
    struct KeyColour {
        /// Its channels, from the lowest byte up.
        bytes: u32,
    }

    /// The same, and what is done with the other colours.
    struct KeyedBlend {
        /// The colour.
        key: KeyColour,
        /// The compositing.
        blend: ConstantBlend,
    }
}

impl KeyColour {
    fn new(key: AnyValues, layout: LayoutType) -> Result<Self> {
        Ok(Self { bytes: bits(key.of_type(ElementType::U8, layout.channels())?) })
    }
}

type_table! {
    /// The element type and layouts of [`colour_key`].
    trait ColourKey<L>;
    static KEYED: Table<(ElementType, LayoutType), Map<KeyColour>> {
        [u8] (C1) => Map::new(catalog::ColourKey::<T, 1>::KERNEL, key_rows::<1>);
        [u8] (C3) => Map::new(catalog::ColourKey::<T, 3>::KERNEL, key_rows::<3>);
        [u8] (C4) => Map::new(catalog::ColourKey::<T, 4>::KERNEL, key_rows::<4>);
    }
}

/// Writes `front`'s pixels to `dst`, and `back`'s where every channel of `front` is `key`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (front, back, mut dst) = (View::<u8, C1>::from_row(&[1, 7])?, View::from_row(&[5, 6])?, [0; 2]);
/// ops::colour_key(front, back, ViewMut::from_row(&mut dst)?, [7], Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 6]);
/// # Ok::<(), Error>(())
/// ```
pub fn colour_key<T: ColourKey<L>, L: Layout>(
    front: impl Source<T, L>,
    back: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    key: L::Values<T>,
    stream: Stream,
) -> Result<()> {
    colour_key_any(front.to_any(), back.to_any(), dst.into(), any_values::<T, L>(key), stream)
}

/// [`colour_key`] for types that are known at run time.
pub fn colour_key_any(
    front: AnySource<'_>,
    back: AnySource<'_>,
    dst: AnyViewMut<'_>,
    key: AnyValues,
    stream: Stream,
) -> Result<()> {
    let PixelType { element, layout } = dst.pixel();
    let map = KEYED.get((element, layout))?.with(KeyColour::new(key, layout)?);
    map.run(&[source(front, &dst)?, source(back, &dst)?], dst, stream)
}

#[inline(always)]
fn keyed<const C: usize>(key: [u8; 4], front: [u8; C], replaced: [u8; C], kept: [u8; C]) -> [u8; C] {
    let is_key = (0..C).fold(true, |all, c| all & (front[c] == key[c]));
    std::array::from_fn(
        #[inline(always)]
        |c| std::hint::select_unpredictable(is_key, replaced[c], kept[c]),
    )
}

fn key_rows<const C: usize>(rows: Rows<'_>, key: KeyColour) {
    let key = key.bytes.to_le_bytes();
    rows.apply(
        #[inline(always)]
        move |front: [u8; C], back: [u8; C]| keyed(key, front, back, front),
    );
}

static COMPOSITE: Map<KeyedBlend> = Map::new(catalog::CompositeKeyed::<u8>::KERNEL, composite_rows);

/// Where all four channels of `front` are `key`, copies `back`'s to `dst`. Elsewhere it sets three channels as
/// [`composite_constant`](crate::composite_constant) does, and leaves the fourth.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (front, back) = (View::from_row(&[7, 7, 7, 7, 1, 2, 3, 4])?, View::from_row(&[5; 8])?);
/// let (settings, mut dst) = (ops::CompositeSettings::DEFAULT, [0; 8]);
/// ops::composite_keyed((front, 255), (back, 255), ViewMut::from_row(&mut dst)?, [7; 4], settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [5, 5, 5, 5, 1, 2, 3, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn composite_keyed(
    (front, front_alpha): (impl Source<u8, C4>, u8),
    (back, back_alpha): (impl Source<u8, C4>, u8),
    dst: ViewMut<'_, u8, C4>,
    key: [u8; 4],
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    let (front, back) =
        ((front.to_any(), AnyValues::new(&[front_alpha])), (back.to_any(), AnyValues::new(&[back_alpha])));
    composite_keyed_any(front, back, dst.into(), AnyValues::new(&key), settings, stream)
}

/// [`composite_keyed`] for types that are known at run time.
pub fn composite_keyed_any(
    (front, front_alpha): (AnySource<'_>, AnyValues),
    (back, back_alpha): (AnySource<'_>, AnyValues),
    dst: AnyViewMut<'_>,
    key: AnyValues,
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    let dst = dst.of_type(PixelType::of::<u8, C4>())?;
    let blend = ConstantBlend::new(settings, ElementType::U8, [front_alpha, back_alpha])?;
    let map = COMPOSITE.with(KeyedBlend { key: KeyColour::new(key, LayoutType::C4)?, blend });
    map.run(&[source(front, &dst)?, source(back, &dst)?, InPlace.into()], dst, stream)
}

fn composite_rows(rows: Rows<'_>, terms: KeyedBlend) {
    let (key, blend) = (terms.key.bytes.to_le_bytes(), terms.blend.blend::<u8>());
    rows.apply(
        #[inline(always)]
        move |a: [u8; 4], b: [u8; 4], old: [u8; 4]| {
            keyed(key, a, b, [blend.colour(a[0], b[0]), blend.colour(a[1], b[1]), blend.colour(a[2], b[2]), old[3]])
        },
    );
}
