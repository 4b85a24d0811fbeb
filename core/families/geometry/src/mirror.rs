//! Reversing columns, rows or both.


use super::pairs::{GeometryLayout, Pairs, format};
use crate::loops::geometry::mirror::{self, Reversal};
use crate::loops::geometry::pairs::{Members, PairSet};
use oxpp_base::{Element, Result, Stream, ViewMut};

/// The types of [`mirror`], by [`Element::Bits`].
pub trait Mirror: Element {
    #[doc(hidden)]
    const KERNELS: [&'static Kernel; 3];
}

macro_rules! mirrors {
    ($($type:ty),*) => {$(
        impl Mirror for $type {
            const KERNELS: [&'static Kernel; 3] =
                [catalog::Mirror::<$type, 1>::KERNEL, catalog::Mirror::<$type, 3>::KERNEL, catalog::Mirror::<$type, 4>::KERNEL];
        }
    )*};
}

mirrors!(u8, u16, u32);

/// What a mirror exchanges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flip {
    /// The top and the bottom.
    Rows,
    /// The left and the right.
    Columns,
    /// Both, which is half a turn.
    Both,
}

fn run<T: Mirror>(set: PairSet, flip: Flip, in_place: bool, stream: Stream) -> Result<()> {
    mirror::run(
        &T::KERNELS,
        set,
        Reversal { columns: flip != Flip::Rows, rows: flip != Flip::Columns, in_place },
        stream,
    )
}

/// Writes each source's mirror image to its destination, which has the same size.
pub fn mirror<T: Element<Bits: Mirror>, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    flip: Flip,
    stream: Stream,
) -> Result<()> {
    run::<T::Bits>(images.set, flip, false, stream)
}

/// Mirrors an image of any size in place.
pub fn mirror_in_place<T: Element<Bits: Mirror>, L: GeometryLayout>(
    image: ViewMut<'_, T, L>,
    flip: Flip,
    stream: Stream,
) -> Result<()> {
    run::<T::Bits>(PairSet::of_planes(format::<T, L>(), &[image.plane], &[image.plane])?, flip, true, stream)
}

/// Mirrors each destination of a list in place, and ignores the sources. Other pairs are mirrored apart.
pub fn mirror_list_in_place<T: Element<Bits: Mirror>, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    flip: Flip,
    stream: Stream,
) -> Result<()> {
    let Members::Listed { list, stride, .. } = images.set.members else { return mirror(images, flip, stream) };
    run::<T::Bits>(
        PairSet { members: Members::Listed { list, stride, in_place: true }, ..images.set },
        flip,
        true,
        stream,
    )
}
