use oxpp_base::Image;
use oxpp_testing::*;

use super::*;
use crate::patterns::{SIZES, patterns};

pub fn is_on_outline(labels: &[u32], size: Size, x: usize, y: usize) -> bool {
    let near = |place: usize, side: usize| place.saturating_sub(1)..side.min(place + 2);
    near(y, size.height)
        .any(|row| near(x, size.width).any(|column| labels[row * size.width + column] != labels[y * size.width + x]))
}

fn plain_regions(labels: &[u32], size: Size, count: usize) -> (Vec<RegionInfo>, Vec<u8>) {
    let (mut regions, mut outlines) = (vec![RegionInfo::default(); count], vec![255; labels.len()]);
    for (i, &label) in labels.iter().enumerate() {
        let (x, y) = ((i % size.width) as u32, (i / size.width) as u32);
        outlines[i] = if is_on_outline(labels, size, x as usize, y as usize) { 0 } else { 255 };
        let Some(region) = regions.get_mut(label as usize) else { continue };
        if region.area == 0 {
            (region.left, region.top) = (x, y);
        }
        if region.outline == 0 && outlines[i] == 0 {
            region.first = [x, y];
        }
        (region.area, region.outline) = (region.area + 1, region.outline + u32::from(outlines[i] == 0));
        (region.left, region.right, region.bottom) = (region.left.min(x), region.right.max(x), y);
    }
    (regions, outlines)
}

fn regions_are_counted_and_boxed(memory: Memory) {
    for size in SIZES {
        // Many labels contend for the slots, some have no row, and one is the value that marks a free slot.
        let scattered =
            (0..size.width * size.height).map(|i| (random(1, i / 3) as u32 % 1500).wrapping_sub(1)).collect();
        for (name, labels) in patterns(size).into_iter().chain([("scattered", scattered)]) {
            let count = if name == "scattered" { 1400 } else { 3 };
            let ((regions, picture), src) = (plain_regions(&labels, size, count), upload(&labels, size, memory));
            for_each_setting(memory, || {
                let mut table =
                    upload(&vec![7; RegionInfo::WORDS * count], Size::new(RegionInfo::WORDS, count), memory);
                let mut outlines = Image::new(size, memory).unwrap();
                region_info(src.view(), table.view_mut(), Some(outlines.view_mut()), STREAM).unwrap();
                let context = |_| format!("{name} of {size}");
                assert_same(&table.view().to_vec(STREAM).unwrap(), bytemuck::cast_slice(&regions), context);
                assert_same(&outlines.view().to_vec(STREAM).unwrap(), &picture, context);
            });
        }
    }
}

on_each_device!(regions_are_counted_and_boxed);
