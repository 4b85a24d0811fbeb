use std::collections::BTreeSet;

use oxpp_testing::*;

use super::*;
use crate::Connectivity;
use crate::patterns::*;

on_each_device!(labels_become_their_ranks, any_numbers_below_the_limit_are_labels);

fn check(memory: Memory, labels: &[u32], size: Size, settings: CompressLabelsSettings) {
    let limit = if settings.limit == 0 { labels.len() as u32 } else { settings.limit };
    let used = Vec::from_iter(BTreeSet::from_iter(labels.iter().copied().filter(|&label| label < limit).chain([0])));
    let rank = |label: &u32| used.binary_search(label).map_or(*label, |rank| rank as u32);
    let want = Vec::from_iter(labels.iter().map(rank));
    for_each_setting(memory, || {
        let (mut image, mut count) = (upload::<u32, C1>(labels, size, memory), [u32::MAX]);
        compress_labels(image.view_mut(), ViewMut::from_row(&mut count).ok(), Scratch::NONE, settings, STREAM).unwrap();
        assert_eq!(count, [used.len() as u32]);
        assert_same(&image.view().to_vec(STREAM).unwrap(), &want, |_| format!("{size}, {settings:?}"));
    });
}

/// The largest checkerboard has over 400,000 regions.
fn labels_become_their_ranks(memory: Memory) {
    for size in SIZES {
        for (_, values) in patterns(size).into_iter().take(6) {
            check(memory, &first_pixels(&values, size, Connectivity::Four), size, CompressLabelsSettings::DEFAULT);
        }
    }
}

/// So many groups take the GPU's last block several turns.
fn any_numbers_below_the_limit_are_labels(memory: Memory) {
    let (size, limit) = (Size::new(301, 77), 20_000_000);
    let labels = Vec::from_iter((0..size.width * size.height).map(|i| random(1, i / 3) as u32 % (limit + limit / 8)));
    check(memory, &labels, size, CompressLabelsSettings { limit });
}
