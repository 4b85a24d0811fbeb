//! Copies that reach beyond their source.

use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, Border, ElementType, Layout, Result, Stream, Table, View, ViewMut, bf16, f16,
    settings, type_table,
};
use oxpp_loops::map::{Input, Map};

use crate::catalog;
use crate::copy::move_rows;
use crate::elements::{Bits, any_values};

settings! {
    /// The choices of copy_padded.
    struct PadSettings {
        /// The destination's column at which the source starts. It may lie outside.
        left: i32 = 0,
        /// The same of its row.
        top: i32 = 0,
        /// What is around the source: a constant, its nearest pixel, the source again, or its mirror image.
        border: Border = Border::Constant,
    }
}

type_table! {
    /// The element types of [`copy_padded`].
    trait Pad;
    static PAD: Table<ElementType, Map> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] => Map::new(catalog::Pad::<Bits<T>>::KERNEL, move_rows::<Bits<T>>);
    }
}

/// Fills `dst`, of any size, with `src` and a border around it. A constant border is `constant`, or without one zeros.
///
/// # Errors
/// [`Empty`](oxpp_base::Error::Empty) if `src` is empty and the border is not constant.
/// [`TooLarge`](oxpp_base::Error::TooLarge) if a distance from `src` exceeds 32 bits.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 2])?, [0; 5]);
/// let settings = ops::PadSettings { left: 1, top: 0, border: Border::Wrap };
/// ops::copy_padded(src, ViewMut::from_row(&mut dst)?, None, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 1, 2, 1, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn copy_padded<T: Pad, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    constant: Option<L::Values<T>>,
    settings: PadSettings,
    stream: Stream,
) -> Result<()> {
    copy_padded_any(src.into(), dst.into(), constant.map(any_values::<T, L>), settings, stream)
}

/// [`copy_padded`] for types that are known at run time.
pub fn copy_padded_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    constant: Option<AnyValues>,
    settings: PadSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, PadSettings { left, top, border }) = (dst.pixel(), settings);
    let map = PAD.get(pixel.element)?;
    let values = match constant {
        Some(values) => values.of_type(pixel.element, pixel.layout.written())?,
        None => AnyValues::new(&[0_u32; 4]),
    };
    map.with(()).run(&[Input::padded(src.of_type(pixel)?, [left, top], dst.size(), border, &values)?], dst, stream)
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(padding_at_any_place);

    fn padding_at_any_place(memory: Memory) {
        let size = Size::new(1700, 9);
        for (width, height, left, top) in [
            (1, 1, 4, 4),
            (2, 1, 9, 0),
            (3, 2, 100, -7),
            (1690, 5, 5, 2),
            (2000, 20, -150, -3),
            (40, 3, 5000, 1),
            (700, 9, -9000, 0),
        ] {
            let source = noise::<u8>(2, width * height * 3);
            let src = upload::<u8, C3>(&source, Size::new(width, height), memory);
            for border in [Border::Constant, Border::Replicate, Border::Wrap, Border::Mirror, Border::Reflect] {
                let fold = |i: i32, length: usize| match border {
                    Border::Wrap => Some(i.rem_euclid(length as i32) as usize),
                    Border::Replicate => Some(i.clamp(0, length as i32 - 1) as usize),
                    Border::Mirror | Border::Reflect => border.index(i.into(), length),
                    _ => usize::try_from(i).ok().filter(|i| *i < length),
                };
                let pixel = |i: i32| {
                    fold(i % 1700 - left, width)
                        .zip(fold(i / 1700 - top, height))
                        .map_or(&[7, 8, 9][..], |(x, y)| &source[(y * width + x) * 3..][..3])
                };
                let want: Vec<u8> = (0..1700 * 9).flat_map(pixel).copied().collect();
                for_each_setting(memory, || {
                    let mut dst = Image::new(size, memory).unwrap();
                    ops::copy_padded(
                        src.view(),
                        dst.view_mut(),
                        Some([7, 8, 9]),
                        ops::PadSettings { left, top, border },
                        STREAM,
                    )
                    .unwrap();
                    assert_same(&elements(&dst), &want, |_| format!("{width}x{height} at {left}, {top}, {border:?}"));
                });
            }
        }
    }
}
