use std::collections::{HashMap, HashSet};

use oxpp_base::numeric::Scalar;
use oxpp_base::{Image, InPlace, Rect};
use oxpp_testing::*;

use super::*;

fn neighbours(pixel: usize, size: Size, connectivity: Connectivity) -> impl Iterator<Item = usize> {
    let (x, y) = (pixel % size.width, pixel / size.width);
    let wanted = move |arrow: &usize| *arrow != 4 && (connectivity == Connectivity::Eight || arrow % 2 == 1);
    let places =
        (0..9).filter(wanted).map(move |arrow| ((x + arrow % 3).wrapping_sub(1), (y + arrow / 3).wrapping_sub(1)));
    places.filter(move |&(x, y)| x < size.width && y < size.height).map(move |(x, y)| y * size.width + x)
}

/// The three rules of [`watershed`], one after another.
fn plain_minima(levels: &[u32], size: Size, settings: WatershedSettings) -> Vec<u32> {
    let around = |pixel| neighbours(pixel, size, settings.connectivity);
    let level_with = |pixel: usize| around(pixel).filter(move |&other| levels[other] == levels[pixel]);
    let lowest =
        |pixel| around(pixel).min_by_key(|&other| levels[other]).filter(|&other| levels[other] < levels[pixel]);
    let mut drains: Vec<_> = (0..levels.len()).map(lowest).collect();
    let mut front: HashSet<_> = (0..levels.len()).filter(|&pixel| drains[pixel].is_some()).collect();
    for _ in 0..settings.plateau_reach {
        let reached: HashSet<_> =
            front.iter().flat_map(|&pixel| level_with(pixel)).filter(|&p| drains[p].is_none()).collect();
        reached.iter().for_each(|&pixel| drains[pixel] = level_with(pixel).find(|other| front.contains(other)));
        front = reached;
    }
    for first in 0..levels.len() {
        let (mut part, mut unvisited) = (HashSet::new(), vec![first]);
        while let Some(pixel) = unvisited.pop() {
            if drains[pixel].is_none() && part.insert(pixel) {
                unvisited.extend(level_with(pixel));
            }
        }
        let outlet = part.iter().flat_map(|&pixel| level_with(pixel)).filter(|other| !part.contains(other)).min();
        part.iter().for_each(|&pixel| drains[pixel] = outlet.or(Some(first)));
    }
    let mut ends: Vec<_> = drains.into_iter().flatten().collect();
    for _ in 0..=levels.len().ilog2() {
        ends = ends.iter().map(|&end| ends[end]).collect();
    }
    ends.into_iter().map(|end| end as u32).collect()
}

fn plain_picture(levels: &[u32], labels: &[u32], width: usize, kind: WatershedBoundaries, white: u32) -> Vec<u32> {
    let shade = |(i, &label): (usize, &u32)| {
        let on_boundary = (i % width > 0 && labels[i - 1] != label) || (i >= width && labels[i - width] != label);
        match (kind, on_boundary, levels[label as usize]) {
            (WatershedBoundaries::Only, false, _) | (WatershedBoundaries::White, true, _) => white,
            (WatershedBoundaries::None, _, level) | (_, false, level) => level,
            (WatershedBoundaries::Contrast, true, level) if level <= white / 2 => white,
            _ => 0,
        }
    };
    labels.iter().enumerate().map(shade).collect()
}

/// Noise, few levels, terraces, a flat image, sparse pits in a plain, and a winding valley that is flat or slopes.
fn landscape(kind: usize, size: Size, white: u32) -> Vec<u32> {
    let level = |i: usize| {
        let (x, y, noise) = (i % size.width, i / size.width, random(kind as u64, i) as u32);
        let is_valley = y % 2 == 0 || x == if y % 4 == 1 { size.width - 1 } else { 0 };
        let along = y / 2 * size.width + if y % 4 == 0 || y % 4 == 1 { x } else { size.width - 1 - x };
        match kind {
            0 => noise & white,
            1 => noise % 3 * (white / 2),
            2 => {
                (((x as f32 / 23.0).sin() + (y as f32 / 17.0 + x as f32 / 41.0).cos() + 2.0) * 1.6) as u32 * (white / 7)
            }
            3 => white,
            4 => {
                if noise % 3001 == 0 {
                    noise >> 12 & white
                } else {
                    white
                }
            }
            5 => {
                if i == 0 {
                    0
                } else if is_valley {
                    1
                } else {
                    white
                }
            }
            _ => {
                if is_valley {
                    (white - 1).saturating_sub(along as u32)
                } else {
                    white
                }
            }
        }
    };
    (0..size.width * size.height).map(level).collect()
}

fn check<T: Watershed + Scalar + Into<u32>>(memory: Memory, sizes: &[(usize, usize)]) {
    use WatershedBoundaries::*;
    let (white, mut turn) = (from_bits::<T>(u64::MAX).into(), 0);
    for (size, kind) in
        sizes.iter().flat_map(|&(width, height)| (0..7).map(move |kind| (Size::new(width, height), kind)))
    {
        for connectivity in [Connectivity::Four, Connectivity::Eight] {
            turn += 1;
            let (boundaries, plateau_reach) = ([None, Black, White, Contrast, Only][turn % 5], [128, 1, 20][turn % 3]);
            let (settings, levels) =
                (WatershedSettings { connectivity, boundaries, plateau_reach }, landscape(kind, size, white));
            let (minima, mut firsts) = (plain_minima(&levels, size, settings), HashMap::new());
            let want: Vec<_> =
                (0..).zip(&minima).map(|(pixel, minimum)| *firsts.entry(minimum).or_insert(pixel)).collect();
            let picture = plain_picture(&levels, &minima, size.width, boundaries, white);
            let src =
                upload::<T, C1>(&levels.iter().map(|&level| from_bits(level.into())).collect::<Vec<_>>(), size, memory);
            for_each_setting(memory, || {
                let mut dst = Image::<T, C1>::new(Size::new(size.width + 3, size.height + 1), memory).unwrap();
                let (mut labels, roi) = (Image::new(size, memory).unwrap(), Rect::new(3, 1, size.width, size.height));
                dst.view_mut().roi(roi).unwrap().copy_from(src.view(), STREAM).unwrap();
                watershed(
                    InPlace,
                    dst.view_mut().roi(roi).unwrap(),
                    Some(labels.view_mut()),
                    Scratch::NONE,
                    settings,
                    STREAM,
                )
                .unwrap();
                let context = |_| format!("landscape {kind} of {size}, {settings:?}");
                assert_same(&labels.view().to_vec(STREAM).unwrap(), &want, context);
                let got: Vec<u32> =
                    dst.view().roi(roi).unwrap().to_vec(STREAM).unwrap().into_iter().map(Into::into).collect();
                assert_same(&got, &picture, context);
            });
        }
    }
}

fn basins_follow_the_three_rules(memory: Memory) {
    check::<u8>(memory, &[(1, 1), (1, 70), (300, 1), (2, 2), (32, 32), (65, 33), (129, 97)]);
    check::<u16>(memory, &[(3, 5), (64, 64), (521, 283)]);
}

on_each_device!(basins_follow_the_three_rules);

#[test]
fn bad_calls_are_refused() {
    let call = |labels: &mut [u32], plateau_reach| {
        let (mut pixels, settings) = ([1_u8, 2], WatershedSettings { plateau_reach, ..WatershedSettings::DEFAULT });
        watershed(
            InPlace,
            ViewMut::from_row(&mut pixels)?,
            Some(ViewMut::from_row(labels)?),
            Scratch::NONE,
            settings,
            STREAM,
        )
    };
    assert!(matches!(call(&mut [0; 2], 0), Err(Error::Setting { .. })));
    assert!(matches!(call(&mut [0; 3], 1), Err(Error::SizeMismatch(..))));
    assert_eq!(watershed_scratch_bytes(Size::new(1 << 16, 1 << 16)), Err(Error::TooLarge));
}
