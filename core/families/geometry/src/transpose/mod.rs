//! Exchanging rows and columns.

mod cpu;
mod gpu;

pub use gpu::TransposeParams;
use oxpp_base::cuda::Kernel;
use oxpp_base::{AnyView, AnyViewMut, C1, C3, C4, Element, ElementType, Error, Layout, LayoutType, Location, Result};
use oxpp_base::{Size, Stream, Table, Temporaries, View, ViewMut, bf16, common_location, f16, type_table};

use crate::catalog;

type_table! {
    /// The formats of [`transpose`].
    trait Transpose<L>;
    static LOOPS: Table<(ElementType, LayoutType), (&Kernel<TransposeParams>, cpu::TileFunction)> {
        [u8, i8, u16, i16, f16, bf16, u32, i32, f32] (C1) =>
            (catalog::Transpose::<<T as Element>::Bits, 1>::KERNEL, cpu::tile::<{ size_of::<[T; 1]>() }>);
        [u8, i8, u16, i16, f16, bf16, u32, i32, f32] (C3) =>
            (catalog::Transpose::<<T as Element>::Bits, 3>::KERNEL, cpu::tile::<{ size_of::<[T; 3]>() }>);
        [u8, i8, u16, i16, f16, bf16, u32, i32, f32] (C4) =>
            (catalog::Transpose::<<T as Element>::Bits, 4>::KERNEL, cpu::tile::<{ size_of::<[T; 4]>() }>);
    }
}

/// Makes each column of `src` a row of `dst`.
///
/// # Errors
/// [`Error::SizeMismatch`] unless `dst` is as wide as `src` is high, and as high as it is wide.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_slice(&[1, 2, 3, 4, 5, 6], Size::new(3, 2))?, [0; 6]);
/// ops::transpose(src, ViewMut::from_slice(&mut dst, Size::new(2, 3))?, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), Error>(())
/// ```
pub fn transpose<T: Transpose<L>, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    transpose_any(src.into(), dst.into(), stream)
}

/// [`transpose`] for types that are known at run time.
pub fn transpose_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let (pixel, size, turned) = (dst.pixel(), src.size(), dst.size());
    let (mut src, dst) = (src.of_type(pixel)?.plane(), dst.plane());
    let &(kernel, tile) = LOOPS.get((pixel.element, pixel.layout))?;
    if turned != Size::new(size.height, size.width) {
        return Err(Error::SizeMismatch(size, turned));
    }
    let (location, mut temporaries) = (common_location(dst.location, [src.location])?, Temporaries::new(stream));
    // SAFETY: the planes come from views of the loops' type and of turned sizes, and the source is detached first.
    unsafe {
        temporaries.detach(&mut src, [&dst])?;
        match location {
            _ if size.is_empty() => Ok(()),
            Location::Host => oxpp_base::cpu::run(stream, || cpu::run(tile, pixel.bytes(), src, dst)),
            Location::Device => gpu::run(kernel, pixel, src, dst, stream),
        }
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::{Image, Rect};
    use oxpp_testing::*;

    use super::*;

    on_each_device!(transposes);

    fn transposes(memory: Memory) {
        fn format<T: Scalar + Transpose<L>, L: Layout>(memory: Memory) {
            for (width, height, margin) in
                [(1, 1, 0), (5, 700, 1), (333, 259, 3), (70, 1021, 3), (1024, 70, 0), (1536, 1500, 0)]
            {
                let (channels, source) = (L::CHANNELS, noise::<T>(1, width * height * L::CHANNELS));
                let src = upload::<T, L>(&source, Size::new(width, height), memory);
                let at = |i: usize| {
                    (i / channels % (height + margin))
                        .checked_sub(margin)
                        .map(|y| (y * width + i / channels / (height + margin)) * channels + i % channels)
                };
                let want: Vec<T> = (0..(height + margin) * width * channels)
                    .map(|i| at(i).map_or(T::zeroed(), |i| source[i]))
                    .collect();
                for_each_setting(memory, || {
                    let mut dst = Image::new(Size::new(height + margin, width), memory).unwrap();
                    transpose(src.view(), dst.view_mut().roi(Rect::new(margin, 0, height, width)).unwrap(), STREAM)
                        .unwrap();
                    assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{width}x{height}x{channels}"));
                });
            }
        }
        format::<u8, C1>(memory);
        format::<u8, C3>(memory);
        format::<u16, C1>(memory);
        format::<i16, C4>(memory);
        format::<f32, C1>(memory);
        format::<i32, C3>(memory);
    }
}
