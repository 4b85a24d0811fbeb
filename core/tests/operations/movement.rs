//! Moving pixels, in images that span many tiles and tasks, and at any placement.

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::Padding;
use oxpp_core::*;

use crate::support::*;

on_each_device!(transposes, padding_at_any_place, large_channel_shuffles, masks_of_runs_and_noise);

fn elements<T: Element, L: Layout>(image: &Image<T, L>) -> Vec<T> {
    image.view().to_vec(STREAM).unwrap()
}

fn transposes(memory: Memory) {
    fn format<T: Scalar<Bits: ops::Transpose<L>>, L: Layout>(memory: Memory) {
        for (width, height, margin) in [(1, 1, 0), (5, 700, 1), (333, 259, 3), (1536, 1500, 0)] {
            let (channels, source) = (L::CHANNELS, noise::<T>(1, width * height * L::CHANNELS));
            let src = upload::<T, L>(&source, Size::new(width, height), memory);
            let at = |i: usize| {
                (i / channels % (height + margin))
                    .checked_sub(margin)
                    .map(|y| (y * width + i / channels / (height + margin)) * channels + i % channels)
            };
            let want: Vec<T> =
                (0..(height + margin) * width * channels).map(|i| at(i).map_or(T::zeroed(), |i| source[i])).collect();
            for_each_setting(memory, || {
                let mut dst = Image::new(Size::new(height + margin, width), memory).unwrap();
                ops::transpose(src.view(), dst.view_mut().roi(Rect::new(margin, 0, height, width)).unwrap(), STREAM)
                    .unwrap();
                assert_same(&elements(&dst), &want, |_| format!("{width}x{height}x{channels}"));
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

fn padding_at_any_place(memory: Memory) {
    let size = Size::new(1700, 9);
    for (width, height, left, top) in
        [(1, 1, 4, 4), (3, 2, 100, -7), (1690, 5, 5, 2), (2000, 20, -150, -3), (40, 3, 5000, 1), (700, 9, -9000, 0)]
    {
        let source = noise::<u8>(2, width * height * 3);
        let src = upload::<u8, C3>(&source, Size::new(width, height), memory);
        for padding in [Padding::Constant([7, 8, 9]), Padding::Replicate, Padding::Wrap] {
            let fold = |i: i32, length: usize| match padding {
                Padding::Wrap => Some(i.rem_euclid(length as i32) as usize),
                Padding::Replicate => Some(i.clamp(0, length as i32 - 1) as usize),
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
                ops::copy_padded(src.view(), dst.view_mut(), left, top, padding, STREAM).unwrap();
                assert_same(&elements(&dst), &want, |_| format!("{width}x{height} at {left}, {top}, {padding:?}"));
            });
        }
    }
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
        ops::swap_channels::<_, C3, _, 3>(ops::InPlace, merged.view_mut(), [2, 1, 0], STREAM).unwrap();
        assert_same(&elements(&merged), &source, |_| "swapped back".into());

        let mut wide = Image::<u16, C4>::new(size, memory).unwrap();
        ops::set_channel(5, wide.view_mut().channel(2).unwrap(), STREAM).unwrap();
        ops::swap_and_fill(src.view(), wide.view_mut(), [2, 3, 9, 0], 77, STREAM).unwrap();
        assert_same(&elements(&wide), &filled, |_| "filled and kept".into());
    });
}

fn masks_of_runs_and_noise(memory: Memory) {
    let size = Size::new(3000, 3);
    let flags: Vec<u8> = (0..9000).map(|i| [0, 200, random(4, i) as u8 & 2][i / 1300 % 3]).collect();
    let (source, before) = (noise::<u8>(5, 27_000), noise::<u8>(6, 27_000));
    let want: Vec<u8> = (0..27_000).map(|i| if flags[i / 3] != 0 { source[i] } else { before[i] }).collect();
    let (src, mask) = (upload::<u8, C3>(&source, size, memory), upload(&flags, size, memory));
    for_each_setting(memory, || {
        let mut dst = upload(&before, size, memory);
        ops::copy_masked(src.view(), dst.view_mut(), mask.view(), STREAM).unwrap();
        assert_same(&elements(&dst), &want, |_| String::new());
    });
}
