//! Images that are hard to label or fill, and the plain search that the tests compare with.

use oxpp_base::Size;
use oxpp_testing::random;

use crate::Connectivity;

/// They end on both sides of the edges of words, tiles and bands.
pub const SIZES: [Size; 9] = [
    Size::new(1, 1),
    Size::new(1, 131),
    Size::new(259, 1),
    Size::new(31, 7),
    Size::new(64, 64),
    Size::new(128, 65),
    Size::new(129, 129),
    Size::new(385, 70),
    Size::new(1091, 401),
];

pub const CONNECTIVITIES: [Connectivity; 2] = [Connectivity::Four, Connectivity::Eight];

/// Each has a name, and values from 0 to 3.
pub fn patterns(size @ Size { width, height }: Size) -> Vec<(&'static str, Vec<u32>)> {
    let dice = |x: usize, y: usize| random(width as u64, y * width + x) as usize % 1000;
    let spiral = |x: usize, y: usize| {
        let ring = x.min(y).min(width - 1 - x).min(height - 1 - y);
        (ring + usize::from(x == ring && y == ring + 1)) % 2
    };
    let shapes: [(_, &dyn Fn(usize, usize) -> usize); 9] = [
        ("flat", &|_, _| 1),
        ("noise", &|x, y| dice(x, y) % 2),
        ("sparse noise", &|x, y| usize::from(dice(x, y) < 590)),
        ("noise of four values", &|x, y| dice(x, y) % 4),
        ("blocks", &|x, y| dice(x / 23, y / 5) % 3),
        ("checkerboard", &|x, y| (x + y) % 2),
        ("diagonals", &|x, y| (x + 2 * y) % 3),
        ("spiral", &spiral),
        ("upright snake", &|x, y| usize::from(x % 2 == 0 || y == [height - 1, 0][x / 2 % 2])),
    ];
    let draw = |shape: &dyn Fn(usize, usize) -> usize| {
        (0..size.width * height).map(|i| shape(i % width, i / width) as u32).collect()
    };
    shapes.into_iter().map(|(name, shape)| (name, draw(shape))).collect()
}

/// Visits `seed`, and each neighbour of a visited pixel that `enter` accepts. That must accept a pixel only once.
pub fn search(size: Size, connectivity: Connectivity, seed: usize, mut enter: impl FnMut(usize) -> bool) {
    let steps = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];
    let mut pending = Vec::from_iter(enter(seed).then_some(seed));
    while let Some(pixel) = pending.pop() {
        for &(dx, dy) in &steps[..connectivity as usize] {
            let (x, y) = ((pixel % size.width).wrapping_add_signed(dx), (pixel / size.width).wrapping_add_signed(dy));
            if x < size.width && y < size.height && enter(y * size.width + x) {
                pending.push(y * size.width + x);
            }
        }
    }
}

/// Each pixel's region's first pixel.
pub fn first_pixels(values: &[u32], size: Size, connectivity: Connectivity) -> Vec<u32> {
    let mut labels = vec![u32::MAX; values.len()];
    for first in 0..values.len() {
        search(size, connectivity, first, |pixel| {
            let is_new = labels[pixel] == u32::MAX && values[pixel] == values[first];
            is_new.then(|| labels[pixel] = first as u32).is_some()
        });
    }
    labels
}
