//! Copying and setting single channels.

use oxpp_base::{
    AC4, AnySource, AnyValues, AnyView, AnyViewMut, C1, C2, C3, C4, Element, ElementType, Layout, LayoutType,
    PixelType, Result, Source, Stream, Table, View, ViewMut, bf16, f16, settings, type_table,
};
use oxpp_loops::map::{Input, Map, Origin, Rows};

use crate::catalog;
use crate::copy::move_rows;
use crate::elements::Bits;

settings! {
    /// The choices of copy_channel.
    struct CopyChannelSettings {
        /// The source's channel.
        from: usize = 0,
        /// The destination's channel.
        to: usize = 0,
    }

    /// The choices of set_channel.
    struct SetChannelSettings {
        /// The channel that is set.
        channel: usize = 0,
    }
}

/// The map for `T`s between pixels of so many channels.
macro_rules! channel {
    ($from:literal => 1) => {
        Map::new(catalog::Extract::<Bits<T>, $from>::KERNEL, extract_rows::<Bits<T>, $from>)
    };
    ($from:literal => $to:literal) => {
        Map::new(catalog::Insert::<Bits<T>, $from, $to>::KERNEL, insert_rows::<Bits<T>, $from, $to>)
    };
}

type_table! {
    /// The element types and pairs of layouts of [`copy_channel`].
    trait CopyChannel<From, To>;
    static CHANNELS: Table<(ElementType, LayoutType, LayoutType), Map> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C2, C1) => channel!(2 => 1);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C3, C1) => channel!(3 => 1);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4, C1) => channel!(4 => 1);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C1, C2) => channel!(1 => 2);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C1, C3) => channel!(1 => 3);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C1, C4) => channel!(1 => 4);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C3, C3) => channel!(3 => 3);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4, C4) => channel!(4 => 4);
    }
}

/// Copies one channel of `src` to one channel of `dst`. The others are not stored to.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Channel`](oxpp_base::Error::Channel) if an image lacks its channel.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C3>::from_row(&[1, 2, 3])?, [9; 3]);
/// let settings = ops::CopyChannelSettings { from: 2, to: 0 };
/// ops::copy_channel::<_, C3, C3>(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 9, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn copy_channel<T: CopyChannel<From, To>, From: Layout, To: Layout>(
    src: impl Source<T, From>,
    dst: ViewMut<'_, T, To>,
    settings: CopyChannelSettings,
    stream: Stream,
) -> Result<()> {
    copy_channel_any(src.to_any(), dst.into(), settings, stream)
}

/// [`copy_channel`] for types that are known at run time.
pub fn copy_channel_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    settings: CopyChannelSettings,
    stream: Stream,
) -> Result<()> {
    let src = match src {
        AnySource::Image(image) => image,
        // SAFETY: the rows are `dst`'s, which only this operation writes while the view lives.
        AnySource::InPlace => unsafe { AnyView::from_plane(dst.plane(), dst.pixel()) },
    };
    let (from, to) = (src.pixel().layout, dst.pixel());
    let map = CHANNELS.get((to.element, from, to.layout))?;
    let input = Input::channel(src.of_type(to.with_layout(from))?, settings.from)?;
    map.with(()).run_to_channel(&[input], dst, settings.to, stream)
}

/// Sets one channel of every pixel of `dst` to `value`. The others are not stored to.
///
/// # Errors
/// [`Channel`](oxpp_base::Error::Channel) if `dst` lacks that channel.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (settings, mut dst) = (ops::SetChannelSettings { channel: 1 }, [9; 4]);
/// ops::set_channel(5, ViewMut::<u8, C2>::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 5, 9, 5]);
/// # Ok::<(), Error>(())
/// ```
pub fn set_channel<T: CopyChannel<C1, L>, L: Layout>(
    value: T,
    dst: ViewMut<'_, T, L>,
    settings: SetChannelSettings,
    stream: Stream,
) -> Result<()> {
    set_channel_any(AnyValues::new(&[value]), dst.into(), settings, stream)
}

/// [`set_channel`] for types that are known at run time.
pub fn set_channel_any(
    value: AnyValues,
    dst: AnyViewMut<'_>,
    settings: SetChannelSettings,
    stream: Stream,
) -> Result<()> {
    let PixelType { element, layout } = dst.pixel();
    let map = CHANNELS.get((element, LayoutType::C1, layout))?;
    map.with(()).run_to_channel(&[Input::uniform(&value.of_type(element, 1)?)], dst, settings.channel, stream)
}

fn extract_rows<B: Element, const C: usize>(rows: Rows<'_>, (): ()) {
    rows.shuffle::<C, 1>(size_of::<B>(), [Origin::Channel(0)]);
}

/// The loop stores only the first channel.
fn insert_rows<B: Element, const FROM: usize, const TO: usize>(rows: Rows<'_>, (): ()) {
    if FROM == TO {
        rows.run_on_scalars(TO, |rows| move_rows::<B>(rows, ()))
    } else {
        duplicate_rows::<B, TO>(rows, ())
    }
}

type_table! {
    /// The element types and layouts of [`duplicate`].
    trait Duplicate<L>;
    static DUPLICATE: Table<(ElementType, LayoutType), Map> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C3) =>
            Map::new(catalog::Duplicate::<Bits<T>, 3>::KERNEL, duplicate_rows::<Bits<T>, 3>);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4) =>
            Map::new(catalog::Duplicate::<Bits<T>, 4>::KERNEL, duplicate_rows::<Bits<T>, 4>);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (AC4) =>
            Map::new(catalog::Duplicate::<Bits<T>, 4>::KERNEL, duplicate_rows::<Bits<T>, 4>);
    }
}

/// Copies the grey image `src` into every written channel of `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [0; 6];
/// ops::duplicate(View::from_row(&[1, 2])?, ViewMut::<u8, C3>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 1, 1, 2, 2, 2]);
/// # Ok::<(), Error>(())
/// ```
pub fn duplicate<T: Duplicate<L>, L: Layout>(
    src: View<'_, T, C1>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    duplicate_any(src.into(), dst.into(), stream)
}

/// [`duplicate`] for types that are known at run time.
pub fn duplicate_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let pixel = dst.pixel();
    let map = DUPLICATE.get((pixel.element, pixel.layout))?;
    map.with(()).run(&[src.of_type(pixel.with_layout(LayoutType::C1))?.into()], dst, stream)
}

fn duplicate_rows<B: Element, const C: usize>(rows: Rows<'_>, (): ()) {
    rows.shuffle::<1, C>(size_of::<B>(), [Origin::Channel(0); C]);
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(rust_only_pairs_of_narrow_channels, a_channel_is_copied_in_place);

    use ops::CopyChannelSettings;

    fn rust_only_pairs_of_narrow_channels(memory: Memory) {
        fn exchange<T: Scalar + ops::CopyChannel<C2, C1> + ops::CopyChannel<C1, C2>>(memory: Memory) {
            let (size, given) = (Size::new(333, 5), noise::<T>(1, 333 * 5 * 2));
            let want: Vec<T> = given.chunks(2).flat_map(|pixel| [pixel[1]; 2]).collect();
            for_each_setting(memory, || {
                let (mut pairs, mut plane) =
                    (upload::<T, C2>(&given, size, memory), Image::<T, C1>::new(size, memory).unwrap());
                ops::copy_channel(pairs.view(), plane.view_mut(), CopyChannelSettings { from: 1, to: 0 }, STREAM)
                    .unwrap();
                ops::copy_channel(plane.view(), pairs.view_mut(), CopyChannelSettings::DEFAULT, STREAM).unwrap();
                assert_same(&elements(&pairs), &want, |_| String::new());
            });
        }
        exchange::<u8>(memory);
        exchange::<i16>(memory);
    }

    fn a_channel_is_copied_in_place(memory: Memory) {
        let (size, given) = (Size::new(333, 5), noise::<u8>(2, 333 * 5 * 3));
        let want: Vec<u8> = given.chunks(3).flat_map(|pixel| [pixel[0], pixel[1], pixel[0]]).collect();
        for_each_setting(memory, || {
            let mut image = upload::<u8, C3>(&given, size, memory);
            let mut copy = |to| {
                ops::copy_channel::<_, C3, _>(InPlace, image.view_mut(), CopyChannelSettings { from: 0, to }, STREAM)
            };
            assert_eq!([copy(2), copy(3)], [Ok(()), Err(Error::Channel(3))]);
            assert_same(&elements(&image), &want, |_| String::new());
        });
    }
}
