//! Reordering the channels of each pixel.

use oxpp_base::{
    AC4, AnySource, AnyValues, AnyView, AnyViewMut, C3, C4, Element, ElementType, Error, InPlace, Layout, LayoutType,
    PixelType, Result, Source, Stream, Table, View, ViewMut, bf16, f16, require, settings, shared_types, type_table,
};
use oxpp_loops::map::{Map, Origin, Rows};

use crate::catalog;
use crate::elements::{Bits, bits};

settings! {
    /// The choices of swap_channels.
    struct SwapChannelsSettings {
        /// For each written channel of the destination, the source's channel. Further entries are not read.
        order: [usize; 4] = [0, 1, 2, 3],
    }

    /// Where a channel of the destination gets its values.
    enum Take {
        /// From the source's first channel.
        First,
        /// From its second.
        Second,
        /// From its third.
        Third,
        /// From its fourth.
        Fourth,
        /// From the constant.
        Fill,
        /// It keeps those that it has.
        Nothing,
    }

    /// The choices of swap_and_fill.
    struct SwapAndFillSettings {
        /// What each channel of the destination takes.
        takes: [Take; 4] = [Take::First, Take::Second, Take::Third, Take::Fill],
    }
}

shared_types! {
    /// A new order of channels.
    struct SwapTerms {
        /// What each channel of the destination takes. Only one that has more channels than its source fills or keeps.
        takes: [Take; 4],
        /// The constant's bits.
        fill: u32,
    }
}

/// The map for `T`s between pixels of so many channels.
macro_rules! swap {
    ($from:literal => $to:literal) => {
        Map::new(catalog::Swap::<Bits<T>, $from, $to>::KERNEL, swap_rows::<Bits<T>, $from, $to>)
    };
}

type_table! {
    /// The element types and pairs of layouts of [`swap_channels`].
    trait Swap<From, To>;
    static SWAP: Table<(ElementType, LayoutType, LayoutType), Map<SwapTerms>> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C3, C3) => swap!(3 => 3);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4, C4) => swap!(4 => 4);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (AC4, AC4) => swap!(4 => 4);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4, C3) => swap!(4 => 3);
    }
}

/// Sets each written channel `c` of `dst` to channel `order[c]` of `src`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Channel`](oxpp_base::Error::Channel) if `src` lacks one of those channels.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C4>::from_row(&[1, 2, 3, 4])?, [0; 3]);
/// let settings = ops::SwapChannelsSettings { order: [2, 1, 0, 3] };
/// ops::swap_channels(src, ViewMut::<u8, C3>::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 2, 1]);
/// # Ok::<(), Error>(())
/// ```
pub fn swap_channels<T: Swap<From, To>, From: Layout, To: Layout>(
    src: impl Source<T, From>,
    dst: ViewMut<'_, T, To>,
    settings: SwapChannelsSettings,
    stream: Stream,
) -> Result<()> {
    swap_channels_any(src.to_any(), dst.into(), settings, stream)
}

/// [`swap_channels`] for types that are known at run time.
pub fn swap_channels_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    settings: SwapChannelsSettings,
    stream: Stream,
) -> Result<()> {
    let to = dst.pixel();
    let from = match src {
        AnySource::Image(image) => image.of_type(image.pixel().with_element(to.element))?.pixel().layout,
        AnySource::InPlace => to.layout,
    };
    let (map, mut terms) = (SWAP.get((to.element, from, to.layout))?, SwapTerms::default());
    let choices = &[Take::First, Take::Second, Take::Third, Take::Fourth][..from.channels()];
    for (take, channel) in terms.takes.iter_mut().zip(settings.order).take(to.layout.written()).rev() {
        *take = *choices.get(channel).ok_or(Error::Channel(channel))?;
    }
    map.with(terms).run(&[src.into()], dst, stream)
}

type_table! {
    /// The element types of [`swap_and_fill`].
    trait SwapAndFill;
    // From three channels while some are kept, from three, and from one.
    static WIDEN: Table<ElementType, [Map<SwapTerms>; 3]> {
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] => [
            Map::new(catalog::SwapAndKeep::<Bits<T>>::KERNEL, keeping_rows::<Bits<T>>), swap!(3 => 4), swap!(1 => 4),
        ];
    }
}

/// Gives each of the four channels of `dst` one of the three of `src`, or the constant `fill`, or leaves it.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Channel`](oxpp_base::Error::Channel) for [`Take::Fourth`].
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C3>::from_row(&[1, 2, 3])?, [0; 4]);
/// ops::swap_and_fill(src, ViewMut::from_row(&mut dst)?, 255, ops::SwapAndFillSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 2, 3, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn swap_and_fill<T: SwapAndFill>(
    src: View<'_, T, C3>,
    dst: ViewMut<'_, T, C4>,
    fill: T,
    settings: SwapAndFillSettings,
    stream: Stream,
) -> Result<()> {
    swap_and_fill_any(src.into(), dst.into(), AnyValues::new(&[fill]), settings, stream)
}

/// [`swap_and_fill`] for types that are known at run time. The source may also have one channel, if none is kept.
pub fn swap_and_fill_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    fill: AnyValues,
    settings: SwapAndFillSettings,
    stream: Stream,
) -> Result<()> {
    let (element, takes) = (dst.pixel().element, settings.takes);
    let ([keeping, of_three, of_one], is_grey) = (WIDEN.get(element)?, src.pixel().layout == LayoutType::C1);
    let layouts = [if is_grey { LayoutType::C1 } else { LayoutType::C3 }, LayoutType::C4];
    let [from, to] = layouts.map(|layout| PixelType::new(element, layout));
    if let Some(channel) = takes.iter().map(|&take| take as usize).find(|c| (from.layout.channels()..4).contains(c)) {
        return Err(Error::Channel(channel));
    }
    let terms = SwapTerms { takes, fill: bits(fill.of_type(element, 1)?) };
    let (src, dst) = (src.of_type(from)?.into(), dst.of_type(to)?);
    if takes.contains(&Take::Nothing) {
        require(!is_grey, "takes", "free of Nothing, for a source of one channel")?;
        return keeping.with(terms).run(&[src, InPlace.into()], dst, stream);
    }
    if is_grey { of_one } else { of_three }.with(terms).run(&[src], dst, stream)
}

impl SwapTerms {
    /// The channels that are kept follow the source's three.
    fn origins<const TO: usize>(self) -> [Origin; TO] {
        std::array::from_fn(|c| match self.takes[c] {
            Take::Fill => Origin::Fill(self.fill),
            Take::Nothing => Origin::Channel(3 + c),
            channel => Origin::Channel(channel as usize),
        })
    }
}

fn swap_rows<B: Element, const FROM: usize, const TO: usize>(rows: Rows<'_>, terms: SwapTerms) {
    rows.shuffle::<FROM, TO>(size_of::<B>(), terms.origins());
}

fn keeping_rows<B: Element>(rows: Rows<'_>, terms: SwapTerms) {
    rows.shuffle::<7, 4>(size_of::<B>(), terms.origins());
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(large_channel_shuffles, rust_only_grey_is_spread_over_four_channels, rust_only_colours_are_widened);

    use ops::Take;

    fn rust_only_grey_is_spread_over_four_channels(memory: Memory) {
        fn check<T: numeric::Scalar>(memory: Memory) {
            let (size, grey, fill) = (Size::new(301, 3), noise::<T>(1, 903), T::from_i32(77));
            let (src, mut dst) = (upload::<T, C1>(&grey, size, memory), Image::<T, C4>::new(size, memory).unwrap());
            let mut spread = |takes| {
                let (fill, settings) = (AnyValues::new(&[fill]), ops::SwapAndFillSettings { takes });
                ops::swap_and_fill_any(src.view().into(), dst.view_mut().into(), fill, settings, STREAM)
            };
            spread([Take::First, Take::First, Take::Fill, Take::First]).unwrap();
            assert!(spread([Take::Second; 4]).is_err() && spread([Take::Nothing; 4]).is_err());
            let want: Vec<_> = grey.iter().flat_map(|&level| [level, level, fill, level]).collect();
            assert_same(&elements(&dst), &want, |_| "spread".into());
        }
        for_each_setting(memory, || {
            check::<u8>(memory);
            check::<u16>(memory);
            check::<f32>(memory);
        });
    }

    fn rust_only_colours_are_widened(memory: Memory) {
        fn check<T: numeric::Scalar + ops::SwapAndFill>(memory: Memory, last: Take) {
            let (size, colours, old) = (Size::new(301, 3), noise::<T>(1, 3 * 903), noise::<T>(2, 4 * 903));
            let (src, mut dst, fill) = (upload(&colours, size, memory), upload(&old, size, memory), T::from_i32(77));
            let takes = [Take::Third, Take::Fill, Take::First, last];
            ops::swap_and_fill(src.view(), dst.view_mut(), fill, ops::SwapAndFillSettings { takes }, STREAM).unwrap();
            let fourth = |i: usize| if last == Take::Nothing { old[4 * i + 3] } else { colours[3 * i + 1] };
            let want: Vec<_> = (0..903).flat_map(|i| [colours[3 * i + 2], fill, colours[3 * i], fourth(i)]).collect();
            assert_same(&elements(&dst), &want, |_| format!("{last:?}"));
        }
        for_each_setting(memory, || {
            for last in [Take::Second, Take::Nothing] {
                check::<u8>(memory, last);
                check::<u16>(memory, last);
                check::<f32>(memory, last);
            }
        });
    }

    fn large_channel_shuffles(memory: Memory) {
        let size = Size::new(2001, 800);
        let source = noise::<u16>(3, 2001 * 800 * 3);
        let src = upload::<u16, C3>(&source, size, memory);
        let reversed: Vec<u16> = source.chunks(3).flat_map(|pixel| pixel.iter().rev()).copied().collect();
        let filled: Vec<u16> = source.chunks(3).flat_map(|pixel| [pixel[2], 77, 5, pixel[0]]).collect();
        for_each_setting(memory, || {
            let mut planes = [(); 3].map(|()| Image::<u16, C1>::new(size, memory).unwrap());
            let mut merged =
                Image::<u16, C3>::new(size, if memory == Memory::Host { Memory::HostTight } else { memory }).unwrap();
            ops::split(src.view(), planes.each_mut().map(Image::view_mut), STREAM).unwrap();
            ops::merge([2, 1, 0].map(|c| planes[c].view()), merged.view_mut(), STREAM).unwrap();
            assert_same(&elements(&merged), &reversed, |_| "split and merged".into());
            ops::swap_channels::<_, C3, _>(
                InPlace,
                merged.view_mut(),
                ops::SwapChannelsSettings { order: [2, 1, 0, 3] },
                STREAM,
            )
            .unwrap();
            assert_same(&elements(&merged), &source, |_| "swapped back".into());

            let mut wide = Image::<u16, C4>::new(size, memory).unwrap();
            ops::set_channel(5, wide.view_mut(), ops::SetChannelSettings { channel: 2 }, STREAM).unwrap();
            let takes = [Take::Third, Take::Fill, Take::Nothing, Take::First];
            ops::swap_and_fill(src.view(), wide.view_mut(), 77, ops::SwapAndFillSettings { takes }, STREAM).unwrap();
            assert_same(&elements(&wide), &filled, |_| "filled and kept".into());
        });
    }
}
