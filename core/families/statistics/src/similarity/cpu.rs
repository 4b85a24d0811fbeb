//! Scores each scale on the CPU, tile by tile.

use oxpp_base::simd::Token;
use oxpp_base::{Point, Size};
use oxpp_loops::reduce::{CHANNELS, reduce_shared};

use super::call::{Images, SimilarityCall};
use super::scales::{Scale, SimilarityMethod, TAPS};
use super::shrink::shrink;
use super::tile::{STEADIED_WIDTH, Tile, UNSTEADIED_WIDTH};

const TILE_HEIGHT: usize = 64;
/// Scoring a pixel takes as long as moving about this many bytes.
pub const PIXEL_COST: usize = 64;

/// The similarity of each of the first `count` channels.
pub fn run(call: &mut SimilarityCall<'_>, count: usize) -> [f32; CHANNELS] {
    let (mut products, mut previous) = ([1.0; CHANNELS], call.original());
    for (scale, images) in call.scales() {
        if let Some(filter) = scale.shrink {
            let shrink = if previous.are_bytes { shrink::<u8> } else { shrink::<f32> };
            // SAFETY: the call is borrowed mutably, and each scale that shrinks has scratch memory of its own.
            unsafe { shrink(previous, images, filter) };
        }
        for (channel, product) in products[..count].iter_mut().enumerate() {
            *product = times(*product, score(call.method(), scale, images, channel));
        }
        previous = images;
    }
    products.map(|product| product as f32)
}

/// A product in which two negative factors do not make a likeness.
fn times(a: f64, b: f64) -> f64 {
    if a < 0.0 && b < 0.0 { -a * b } else { a * b }
}

/// One channel's factor of the result.
fn score(method: SimilarityMethod, scale: &Scale, images: &Images<'_>, channel: usize) -> f64 {
    let size = Size::new(scale.size.width - method.lost(), scale.size.height - method.lost());
    let width = if method == SimilarityMethod::MultiScaleStar { UNSTEADIED_WIDTH } else { STEADIED_WIDTH };
    let (token, across, pixels) = (Token::current(), size.width.div_ceil(width), size.width * size.height);
    let of_tile = |index| {
        let origin = Point::new(index % across * width, index / across * TILE_HEIGHT);
        let size = Size::new(width.min(size.width - origin.x), TILE_HEIGHT.min(size.height - origin.y));
        let tile = Tile { token, images, channel, origin, size, outside: (TAPS - 1 - method.lost()) / 2 };
        match method {
            SimilarityMethod::MultiScaleStar => tile.unsteadied_sums(scale),
            _ => [tile.steadied_sum(scale, method == SimilarityMethod::MultiScale), 0.0, 0.0],
        }
    };
    let add = |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    let sums = reduce_shared(across * size.height.div_ceil(TILE_HEIGHT), pixels * PIXEL_COST, of_tile, add);
    let mean = |field: usize| sums.unwrap_or_default()[field] / pixels as f64;
    if method != SimilarityMethod::MultiScaleStar {
        return mean(0);
    }
    let product = mean(0) * mean(1) * mean(2);
    product.abs().powf(scale.weight).copysign(product)
}
