use std::collections::HashSet;

use oxpp_base::{Element, Rect};
use oxpp_testing::*;

use super::*;
use crate::patterns::{CONNECTIVITIES, SIZES, patterns};

/// Follows each cycle of cracks from the corners of pixels, keeping the cracks that it has passed in a set.
fn plain_contours(values: &[u32], size: Size, settings: FindContoursSettings) -> Contours {
    let label = |(x, y): (i32, i32)| {
        let is_inside = (0..size.width as i32).contains(&x) && (0..size.height as i32).contains(&y);
        is_inside.then(|| values[y as usize * size.width + x as usize].min(settings.regions.greatest_label()))
    };
    let plus = |a: (i32, i32), b: (i32, i32)| (a.0 + b.0, a.1 + b.1);
    let (mut found, mut passed) = (Contours::default(), HashSet::new());
    let pixels = (0..values.len()).map(|i| ((i % size.width) as i32, (i / size.width) as i32));
    for (start, start_facing) in pixels.flat_map(|pixel| [(pixel, (-1, 0)), (pixel, (1, 0))]) {
        let own = label(start);
        if own == label(plus(start, start_facing))
            || (own == Some(0) && settings.regions != ContourRegions::LabelsWithZero)
        {
            continue;
        }
        let (mut pixel, mut facing, mut chain) = (start, start_facing, Vec::new());
        while passed.insert((pixel, facing)) {
            let heading = (facing.1, -facing.0);
            let (ahead, corner) = (plus(pixel, heading), plus(plus(pixel, heading), facing));
            chain.push(pixel);
            match (label(ahead) == own, label(corner) == own, settings.connectivity) {
                (false, true, Connectivity::Eight) => (pixel, facing) = (corner, (-heading.0, -heading.1)),
                (true, true, _) => {
                    chain.extend(settings.takes_corners().then_some(ahead));
                    (pixel, facing) = (corner, (-heading.0, -heading.1));
                }
                (true, false, _) => pixel = ahead,
                (false, ..) => facing = heading,
            }
        }
        chain.dedup();
        if chain.len() > 1 && chain.last() == Some(&start) {
            chain.pop();
        }
        if !chain.is_empty() {
            let (first, count) = (found.points.len() as u32, chain.len() as u32);
            found.contours.push(Contour { first, count, label: own.unwrap(), is_hole: start_facing.0 > 0 });
            found.points.extend(chain.into_iter().map(|(x, y)| ContourPoint { x, y }));
        }
    }
    found
}

fn check<T: FindContours + Element>(memory: Memory, sizes: &[Size]) {
    use ContourRegions::*;
    let mut turn = 0;
    for (size, (name, labels)) in
        sizes.iter().flat_map(|&size| patterns(size).into_iter().map(move |pattern| (size, pattern)))
    {
        turn += 1;
        for connectivity in CONNECTIVITIES {
            let settings = FindContoursSettings {
                regions: [Mask, Labels, LabelsWithZero][(turn + turn / 9) % 3],
                connectivity,
                inner_corners: turn % 2 == 0,
            };
            let values: Vec<_> = labels.iter().map(|label| label << (8 * size_of::<T>() - 3)).collect();
            let (want, roi) = (plain_contours(&values, size, settings), Rect::new(1, 0, size.width, size.height));
            let padded: Vec<T> = values
                .chunks(size.width)
                .flat_map(|row| row[..1].iter().chain(row))
                .map(|&value| from_bits(value.into()))
                .collect();
            let src = upload::<T, C1>(&padded, Size::new(size.width + 1, size.height), memory);
            for_each_setting(memory, || {
                let got = find_contours(src.view().roi(roi).unwrap(), settings, STREAM).unwrap();
                assert!(got == want, "{name} of {size}, {settings:?}");
            });
        }
    }
}

fn contours_follow_the_cracks_rust_only(memory: Memory) {
    check::<u8>(memory, &SIZES[..7]);
    check::<u16>(memory, &SIZES[3..6]);
    check::<u32>(memory, &SIZES[..4]);
}

fn contours_cross_bands_and_blocks(memory: Memory) {
    check::<u32>(memory, &SIZES[8..]);
}

on_each_device!(contours_follow_the_cracks_rust_only, contours_cross_bands_and_blocks);
