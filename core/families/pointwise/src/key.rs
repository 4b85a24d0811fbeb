//! Replacing a key colour by another image. Twin of `key.cuh`.

use oxpp_loops::map::{Args, Input, Map, Rows, map};
use crate::ops::alpha::blend::{Blend, Blendable};
use crate::ops::operand::bits;
use crate::ops::{Colours, Composite, Source, alpha};
use oxpp_base::{C1, C3, C4, Layout, Result, Stream, ViewMut};

/// The layouts of [`colour_key`].
pub trait Keyed: Layout {
    #[doc(hidden)]
    const MAP: &'static Map;
}

macro_rules! keyed {
    ($($layout:ty: $channels:literal),*) => {$(
        impl Keyed for $layout {
            const MAP: &'static Map = map!(ColourKey<u8, $channels>, key_rows::<$channels>);
        }
    )*};
}

keyed!(C1: 1, C3: 3, C4: 4);

/// Takes `front`'s pixels, and `back`'s where every channel of `front` is `key`.
pub fn colour_key<L: Keyed>(
    front: impl Source<u8, L>,
    back: impl Source<u8, L>,
    dst: ViewMut<'_, u8, L>,
    key: L::Values<u8>,
    stream: Stream,
) -> Result<()> {
    let args = Args { elements: [bits(key), 0], ..Args::default() };
    L::MAP.run_into(&[front.to_input(), back.to_input()], dst, args, stream)
}

#[inline(always)]
fn keyed<const C: usize>(key: [u8; 4], front: [u8; C], replaced: [u8; C], kept: [u8; C]) -> [u8; C] {
    let is_key = (0..C).fold(true, |all, c| all & (front[c] == key[c]));
    std::array::from_fn(
        #[inline(always)]
        |c| std::hint::select_unpredictable(is_key, replaced[c], kept[c]),
    )
}

fn key_rows<const C: usize>(rows: Rows<'_>) {
    let key = rows.args.elements[0].to_le_bytes();
    rows.apply(
        #[inline(always)]
        move |front: [u8; C], back: [u8; C]| keyed(key, front, back, front),
    );
}

const COMPOSITE_KEYED: &Map = map!(CompositeKeyed<u8>, composite_rows);

/// Where all four channels of `front` are `key`, copies `back`'s. Elsewhere it sets three channels as
/// [`composite_constant`](crate::ops::composite_constant) does, and leaves the fourth.
pub fn composite_keyed(
    (front, front_alpha): (impl Source<u8, C4>, u8),
    (back, back_alpha): (impl Source<u8, C4>, u8),
    dst: ViewMut<'_, u8, C4>,
    key: [u8; 4],
    operator: Composite,
    stream: Stream,
) -> Result<()> {
    let elements = [bits(key), bits([front_alpha, back_alpha])];
    let args = Args { mode: alpha::mode::<u8>(operator, Colours::Straight), elements, ..Args::default() };
    COMPOSITE_KEYED.run_into(&[front.to_input(), back.to_input(), Input::Output], dst, args, stream)
}

fn composite_rows(rows: Rows<'_>) {
    let [key, alphas] = rows.args.elements.map(u32::to_le_bytes);
    let blend = u8::blend(rows.args.mode, alphas[0], alphas[1]);
    rows.apply(
        #[inline(always)]
        move |a: [u8; 4], b: [u8; 4], old: [u8; 4]| {
            keyed(key, a, b, [blend.colour(a[0], b[0]), blend.colour(a[1], b[1]), blend.colour(a[2], b[2]), old[3]])
        },
    );
}
