//! Exchanging rows and columns.


use crate::loops::transpose::{Transposer, cpu_tile};
use oxpp_base::{C1, C3, C4, Element, Layout, Result, Stream, View, ViewMut};

/// The formats of [`transpose`], by [`Element::Bits`].
pub trait Transpose<L>: Element {
    #[doc(hidden)]
    const LOOP: &'static Transposer;
}

macro_rules! transposes {
    ($($type:ty),*) => {$(
        transposes!(@ $type: C1 1, C3 3, C4 4);
    )*};
    (@ $type:ty: $($layout:ident $channels:literal),*) => {$(
        impl Transpose<$layout> for $type {
            const LOOP: &'static Transposer = {
                // A static, for the reason that `map!` gives.
                static LOOP: Transposer = Transposer {
                    kernel: catalog::Transpose::<$type, $channels>::KERNEL,
                    scalar_bytes: size_of::<$type>(),
                    pixel_bytes: size_of::<[$type; $channels]>(),
                    cpu_tile: cpu_tile::<{ size_of::<[$type; $channels]>() }>,
                };
                &LOOP
            };
        }
    )*};
}

transposes!(u8, u16, u32);

/// Makes each column of `src` a row of `dst`, which is as wide as `src` is high.
pub fn transpose<T: Element<Bits: Transpose<L>>, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    <T::Bits as Transpose<L>>::LOOP.run(src.plane, dst.plane, stream)
}
