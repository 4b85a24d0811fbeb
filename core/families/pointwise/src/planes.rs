//! Between interleaved channels and planes.

use oxpp_base::{
    AnyView, AnyViewMut, C1, C2, C3, C4, Element, ElementType, Layout, LayoutType, PixelType, Result, Stream, Table,
    View, ViewMut, bf16, f16, require, type_table,
};
use oxpp_loops::map::{Input, Map, Origin, Rows};

use crate::catalog;
use crate::elements::Bits;

/// The map that moves so many channels of these bits.
macro_rules! planes {
    ($kernel:ident<$bits:ty, $channels:literal>) => {
        Map::new(catalog::$kernel::<$bits, $channels>::KERNEL, same_order_rows::<$bits, $channels>)
    };
}

type_table! {
    /// The element types and layouts of [`split`].
    trait Split<L>;
    static SPLIT: Table<(ElementType, LayoutType), Map> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C2) => planes!(Split<Bits<T>, 2>);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C3) => planes!(Split<Bits<T>, 3>);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4) => planes!(Split<Bits<T>, 4>);
        [i64, f64] (C2) => planes!(Split<i64, 2>);
        [i64, f64] (C3) => planes!(Split<i64, 3>);
        [i64, f64] (C4) => planes!(Split<i64, 4>);
    }
}

/// Copies each channel of `src` to its own entry of `planes`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut planes) = (View::<u8, C3>::from_row(&[1, 2, 3, 4, 5, 6])?, [[0; 2]; 3]);
/// ops::split(src, planes.each_mut().map(|plane| ViewMut::from_row(plane).unwrap()), Stream::DEFAULT)?;
/// assert_eq!(planes, [[1, 4], [2, 5], [3, 6]]);
/// # Ok::<(), Error>(())
/// ```
pub fn split<T: Split<L>, L: Layout, const C: usize>(
    src: View<'_, T, L>,
    planes: [ViewMut<'_, T, C1>; C],
    stream: Stream,
) -> Result<()> {
    const { assert!(C == L::CHANNELS, "there must be a plane for each channel") };
    split_any(src.into(), &mut planes.map(Into::into), stream)
}

/// [`split`] for types that are known at run time.
pub fn split_any(src: AnyView<'_>, planes: &mut [AnyViewMut<'_>], stream: Stream) -> Result<()> {
    let map = SPLIT.get((src.pixel().element, src.pixel().layout))?;
    check_planes(src.pixel(), planes.iter().map(AnyViewMut::as_view))?;
    map.with(()).run_to_planes(&[src.into()], planes, stream)
}

type_table! {
    /// The element types and layouts of [`merge`].
    trait Merge<L>;
    static MERGE: Table<(ElementType, LayoutType), Map> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C2) => planes!(Merge<Bits<T>, 2>);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C3) => planes!(Merge<Bits<T>, 3>);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4) => planes!(Merge<Bits<T>, 4>);
        [i64, f64] (C2) => planes!(Merge<i64, 2>);
        [i64, f64] (C3) => planes!(Merge<i64, 3>);
        [i64, f64] (C4) => planes!(Merge<i64, 4>);
    }
}

/// Interleaves `planes` into `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (planes, mut dst) = ([View::from_row(&[1, 4])?, View::from_row(&[2, 5])?, View::from_row(&[3, 6])?], [0; 6]);
/// ops::merge(planes, ViewMut::<u8, C3>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 2, 3, 4, 5, 6]);
/// # Ok::<(), Error>(())
/// ```
pub fn merge<T: Merge<L>, L: Layout, const C: usize>(
    planes: [View<'_, T, C1>; C],
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    const { assert!(C == L::CHANNELS, "there must be a plane for each channel") };
    merge_any(&planes.map(Into::into), dst.into(), stream)
}

/// [`merge`] for types that are known at run time.
pub fn merge_any(planes: &[AnyView<'_>], dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let map = MERGE.get((dst.pixel().element, dst.pixel().layout))?;
    check_planes(dst.pixel(), planes.iter().copied())?;
    let inputs: [Input<'_>; 4] = std::array::from_fn(|i| planes[i % planes.len()].into());
    map.with(()).run(&inputs[..planes.len()], dst, stream)
}

fn check_planes<'a>(pixel: PixelType, mut planes: impl ExactSizeIterator<Item = AnyView<'a>>) -> Result<()> {
    require(planes.len() == pixel.layout.channels(), "the planes", "one for each channel")?;
    planes.try_for_each(|plane| plane.of_type(pixel.with_layout(LayoutType::C1)).map(drop))
}

fn same_order_rows<B: Element, const C: usize>(rows: Rows<'_>, (): ()) {
    rows.shuffle::<C, C>(size_of::<B>(), std::array::from_fn(Origin::Channel));
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::elements;

    on_each_device!(rust_only_pairs_and_wide_elements_are_parted_and_joined);

    fn check<T: Scalar + ops::Split<L> + ops::Merge<L>, L: Layout, const C: usize>(memory: Memory) {
        let (size, given) = (Size::new(301, 3), noise::<T>(1, 301 * 3 * C));
        let mut planes = [(); C].map(|()| Image::<T, C1>::new(size, memory).unwrap());
        ops::split(upload::<T, L>(&given, size, memory).view(), planes.each_mut().map(Image::view_mut), STREAM)
            .unwrap();
        for (c, plane) in planes.iter().enumerate() {
            let want: Vec<_> = given.iter().copied().skip(c).step_by(C).collect();
            assert_same(&elements(plane), &want, |_| format!("plane {c} of {C}"));
        }
        let mut merged = Image::<T, L>::new(size, memory).unwrap();
        ops::merge(planes.each_ref().map(Image::view), merged.view_mut(), STREAM).unwrap();
        assert_same(&elements(&merged), &given, |_| format!("{C} merged"));
    }

    fn rust_only_pairs_and_wide_elements_are_parted_and_joined(memory: Memory) {
        for_each_setting(memory, || {
            check::<u8, C2, 2>(memory);
            check::<i16, C2, 2>(memory);
            check::<f32, C2, 2>(memory);
            check::<f64, C2, 2>(memory);
            check::<f64, C3, 3>(memory);
            check::<f64, C4, 4>(memory);
        });
    }
}
