use oxpp_base::{Image, Rect};
use oxpp_testing::*;

use super::*;
use crate::ListedImage;
use crate::patterns::*;

on_each_device!(
    regions_get_their_first_pixels,
    labels_may_replace_their_source,
    lists_have_their_own_sizes,
    masks_keep_their_zeros,
    rust_only_mask
);

fn regions_get_their_first_pixels(memory: Memory) {
    /// The values differ in their highest bits only. The source is a misaligned ROI.
    fn check<T: Label>(memory: Memory, values: &[u32], size: Size, settings: LabelSettings, want: &[u32], name: &str) {
        let value = |value: u32| from_bits::<T>(u64::from(value) << (8 * size_of::<T>() - 2));
        let rows = values.chunks(size.width).flat_map(|row| row[..1].iter().chain(row).map(|&number| value(number)));
        let src = upload::<T, C1>(&Vec::from_iter(rows), Size::new(size.width + 1, size.height), memory);
        let src = src.view().roi(Rect::new(1, 0, size.width, size.height)).unwrap();
        let mut dst = upload::<u32, C1>(&vec![u32::MAX; want.len()], size, memory);
        label(src, dst.view_mut(), Scratch::NONE, settings, STREAM).unwrap();
        assert_same(&dst.view().to_vec(STREAM).unwrap(), want, |_| format!("{name} of {size}, {settings:?}"));
    }
    for (size, connectivity) in
        SIZES.into_iter().flat_map(|size| CONNECTIVITIES.map(|connectivity| (size, connectivity)))
    {
        for (index, (name, values)) in patterns(size).into_iter().enumerate() {
            let (want, settings) = (first_pixels(&values, size, connectivity), LabelSettings { connectivity });
            let check = [check::<u8>, check::<u16>, check::<i32>][(index + size.width + connectivity as usize) % 3];
            for_each_setting(memory, || check(memory, &values, size, settings, &want, name));
        }
    }
}

fn check_masks(memory: Memory, size: Size) {
    for (name, values) in patterns(size) {
        let is_set = Vec::from_iter(values.iter().map(|&value| u32::from(value != 0)));
        let rows = values.chunks(size.width).flat_map(|row| [1].iter().chain(row).map(|&value| (value * 64) as u8));
        let src = upload::<u8, C1>(&Vec::from_iter(rows), Size::new(size.width + 1, size.height), memory);
        let src = src.view().roi(Rect::new(1, 0, size.width, size.height)).unwrap();
        for connectivity in CONNECTIVITIES {
            let firsts = first_pixels(&is_set, size, connectivity);
            let want = Vec::from_iter(firsts.iter().zip(&is_set).map(|(first, is_set)| (first + 1) * is_set));
            for_each_setting(memory, || {
                let mut dst = upload::<u32, C1>(&vec![u32::MAX; want.len()], size, memory);
                label_mask(src, dst.view_mut(), LabelSettings { connectivity }, STREAM).unwrap();
                assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| {
                    format!("{name} of {size}, {connectivity:?}")
                });
            });
        }
    }
}

fn masks_keep_their_zeros(memory: Memory) {
    SIZES.into_iter().for_each(|size| check_masks(memory, size));
}

fn rust_only_mask(memory: Memory) {
    check_masks(memory, Size::new(131, 67));
}

fn labels_may_replace_their_source(memory: Memory) {
    let size = Size::new(700, 500);
    let values = patterns(size).swap_remove(2).1;
    let want = first_pixels(&values, size, Connectivity::Eight);
    for_each_setting(memory, || {
        let mut image = upload::<u32, C1>(&values, size, memory);
        let dst = AnyViewMut::from(image.view_mut());
        // SAFETY: an operation may be given its destination's rows as a source.
        let src = unsafe { AnyView::from_plane(dst.plane(), dst.pixel()) };
        label_any(src, dst, Scratch::NONE, LabelSettings::DEFAULT, STREAM).unwrap();
        assert_same(&image.view().to_vec(STREAM).unwrap(), &want, |_| String::new());
    });
}

fn lists_have_their_own_sizes(memory: Memory) {
    let (sizes, largest) = ([Size::new(300, 20), Size::new(5, 3), Size::new(130, 140)], Size::new(300, 140));
    let values = sizes.map(|size| patterns(size).swap_remove(2).1);
    let [src, dst] = [0; 2].map(|_| [0, 1, 2].map(|i| upload::<u32, C1>(&values[i], sizes[i], memory)));
    let lists = [&src, &dst].map(|images| {
        let words = |image: &Image<u32, C1>| {
            let ListedImage { data, step, width, height } =
                ListedImage::of(&AnyView::from(image.view()).plane(), image.size());
            [data.expose_provenance() as i64, i64::from(step) | i64::from(width) << 32, height.into()]
        };
        upload::<i64, C1>(images.each_ref().map(words).as_flattened(), Size::new(9, 1), memory)
    });
    // SAFETY: each list describes three images that outlive the call.
    let [from, to] = lists.each_ref().map(|list| unsafe {
        ImageList::from_raw_parts(list.view().as_ptr().cast(), 3, largest, PixelType::of::<u32, C1>()).unwrap()
    });
    label_list(from, to.with_own_sizes(), LabelSettings::DEFAULT, STREAM).unwrap();
    for ((labels, values), size) in dst.iter().zip(&values).zip(sizes) {
        assert_eq!(labels.view().to_vec(STREAM).unwrap(), first_pixels(values, size, Connectivity::Eight));
    }
}
