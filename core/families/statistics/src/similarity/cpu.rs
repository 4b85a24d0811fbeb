//! Shrinks rows and scores tiles on the CPU.

use std::ops::{Add, Mul, Sub};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::elementary::{Exponential, NaturalLog, WideFunction};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Border, Point, Size, cpu};
use oxpp_loops::reduce::{CHANNELS, host_row, host_row_mut, reduce_shared};

use super::call::{Images, SimilarityCall};
use super::scales::{Scale, Shrink, SimilarityMethod, TAPS, WINDOW};

const TILE_WIDTH: usize = 128;
const TILE_HEIGHT: usize = 64;
/// Scoring a pixel takes as long as moving about this many bytes.
pub const PIXEL_COST: usize = 64;
/// Weighted means of a, b, a², b² and ab.
const MOMENTS: usize = 5;

trait Real: Scalar + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}
impl Real for f32 {}
impl Real for f64 {}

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

fn mirror(i: isize, size: usize) -> usize {
    Border::Reflect.index(i as i64, size).expect("only a constant border has no index")
}

/// # Safety
/// `dst` must be writable, and nothing else may use it meanwhile.
unsafe fn shrink<T: Scalar>(src: &Images<'_>, dst: &Images<'_>, filter: Shrink) {
    let (token, channels, factor, reach) = (Token::current(), src.channels, filter.factor(), filter.taps() / 2);
    let taps = filter.taps();
    let (elements, padded) = (src.size.width * channels, src.size.width + reach + taps);
    cpu::share(2 * dst.size.height, 2 * dst.size.height * elements * taps, &|rows| {
        let mut columns = oxpp_base::os::memory::filled(0.0, padded * channels);
        for (image, y) in rows.map(|row| (row / dst.size.height, row % dst.size.height)) {
            let sums = &mut columns[reach * channels..][..elements];
            sums.fill(0.0);
            dispatch!(token, simd => for k in 0..taps {
                let (tap, from) = (filter.tap(k), mirror((y * factor + k) as isize - reach as isize, src.size.height));
                let row = host_row::<T>(&src.views[image], from);
                for (sum, value) in sums.iter_mut().zip(row) {
                    *sum += tap * value.cast::<f32>();
                }
            });
            for x in (0..reach).chain(reach + src.size.width..padded) {
                let from = (reach + mirror(x as isize - reach as isize, src.size.width)) * channels;
                columns.copy_within(from..from + channels, x * channels);
            }
            // SAFETY: the image is writable, and this row is this task's alone.
            let outputs = unsafe { host_row_mut::<f32>(&dst.views[image].plane(), y) };
            outputs.fill(0.0);
            // Tap by tap, so that no sum waits for its own last addition.
            for (k, tap) in (0..taps).map(|k| (k, filter.tap(k))) {
                for channel in 0..channels {
                    let inputs = &columns[k * channels + channel..];
                    for x in 0..dst.size.width {
                        outputs[x * channels + channel] += tap * inputs[x * channels * factor];
                    }
                }
            }
            let divisor = filter.divisor();
            outputs.iter_mut().for_each(|output| *output /= divisor);
        }
    });
}

/// One channel's factor of the result.
fn score(method: SimilarityMethod, scale: &Scale, images: &Images<'_>, channel: usize) -> f64 {
    let size = Size::new(scale.size.width - method.lost(), scale.size.height - method.lost());
    let (token, across, pixels) = (Token::current(), size.width.div_ceil(TILE_WIDTH), size.width * size.height);
    let of_tile = |index| {
        let origin = Point::new(index % across * TILE_WIDTH, index / across * TILE_HEIGHT);
        let size = Size::new(TILE_WIDTH.min(size.width - origin.x), TILE_HEIGHT.min(size.height - origin.y));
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

struct Tile<'a> {
    token: Token,
    images: &'a Images<'a>,
    channel: usize,
    origin: Point,
    size: Size,
    /// How far the first window reaches above and to the left of the origin.
    outside: usize,
}

/// A row of windows' means, variances and covariance.
type Statistics<R> = [[R; TILE_WIDTH]; MOMENTS];

impl Tile<'_> {
    /// Values from column `left` of row `y`, both less `self.outside`. The image's edges repeat.
    #[inline(never)]
    fn load<R: Real>(&self, image: usize, left: usize, y: usize, values: &mut [R]) {
        fn convert<T: Scalar, R: Real>(row: &[T], channels: usize, values: &mut [R]) {
            if channels == 1 {
                values.iter_mut().zip(row).for_each(|(value, element)| *value = element.cast());
            } else {
                values.iter_mut().zip(row.chunks(channels)).for_each(|(value, pixel)| *value = pixel[0].cast());
            }
        }
        let Images { views, size, channels, are_bytes } = self.images;
        let (x, y) = (left.saturating_sub(self.outside), y.saturating_sub(self.outside).min(size.height - 1));
        let (first, element) = (x + self.outside - left, x * channels + self.channel);
        let end = values.len().min(first + size.width - x);
        if *are_bytes {
            convert(&host_row::<u8>(&views[image], y)[element..], *channels, &mut values[first..end]);
        } else {
            convert(&host_row::<f32>(&views[image], y)[element..], *channels, &mut values[first..end]);
        }
        let edges = (values[first], values[end - 1]);
        values[..first].fill(edges.0);
        values[end..].fill(edges.1);
    }

    /// Hands `take` each row's statistics. Those beyond the tile's width are finite, and mean nothing.
    #[inline(always)]
    fn for_each_row<R: Real>(&self, mut take: impl FnMut(&Statistics<R>)) {
        // Distances from a nearby value keep more of a variance's digits.
        let mut pivots = [[R::zeroed()]; 2];
        (0..2).for_each(|i| self.load(i, self.origin.x + self.outside, self.origin.y + self.outside, &mut pivots[i]));
        // On the stack, it would be most of a small one.
        let mut ring = Buffer::default();
        let ring = ring.first::<[[R; TILE_WIDTH]; TAPS]>(MOMENTS);
        let mut terms = [[R::zeroed(); TILE_WIDTH + TAPS - 1]; MOMENTS];
        let mut row = [[R::zeroed(); TILE_WIDTH]; MOMENTS];
        for y in 0..self.size.height + TAPS - 1 {
            (0..2).for_each(|i| self.load(i, self.origin.x, self.origin.y + y, &mut terms[i]));
            let [a, b, aa, bb, ab] = &mut terms;
            for x in 0..TILE_WIDTH + TAPS - 1 {
                (a[x], b[x]) = (a[x] - pivots[0][0], b[x] - pivots[1][0]);
                (aa[x], bb[x], ab[x]) = (a[x] * a[x], b[x] * b[x], a[x] * b[x]);
            }
            for (terms, ring) in terms.iter().zip(&mut *ring) {
                filter(std::array::from_fn(|k| terms[k..].first_chunk().expect("it has a halo")), &mut ring[y % TAPS]);
            }
            if y + 1 < TAPS {
                continue;
            }
            for (ring, row) in ring.iter().zip(&mut row) {
                filter(std::array::from_fn(|k| &ring[(y + 1 + k) % TAPS]), row);
            }
            let [a, b, aa, bb, ab] = &mut row;
            for x in 0..TILE_WIDTH {
                (aa[x], bb[x], ab[x]) = (aa[x] - a[x] * a[x], bb[x] - b[x] * b[x], ab[x] - a[x] * b[x]);
                (a[x], b[x]) = (a[x] + pivots[0][0], b[x] + pivots[1][0]);
            }
            take(&row);
        }
    }

    /// The sum of similarities, each `raised` to the scale's exponent or not.
    fn steadied_sum(&self, scale: &Scale, raised: bool) -> f64 {
        const C1: f32 = 6.5025;
        const C2: f32 = 58.5225;
        let (mut sums, mut scores) = ([0.0; TILE_WIDTH], [0.0; TILE_WIDTH]);
        dispatch!(self.token, simd => self.for_each_row(#[inline(always)] |row: &Statistics<f32>| {
            let [a, b, variances_a, variances_b, covariances] = row;
            for x in 0..TILE_WIDTH {
                let luminance =
                    if scale.is_last { (2.0 * a[x] * b[x] + C1) / (a[x] * a[x] + b[x] * b[x] + C1) } else { 1.0 };
                scores[x] = (2.0 * covariances[x] + C2) / (variances_a[x] + variances_b[x] + C2) * luminance;
            }
            if raised {
                for scores in scores.chunks_exact_mut(16) {
                    let bases = f32x16::from_slice(simd, scores);
                    let powers = Exponential::of(NaturalLog::of(bases.abs()) * scale.weight as f32);
                    powers.copysign(bases).store_slice(scores);
                }
            }
            for x in 0..TILE_WIDTH {
                sums[x] += f64::from(scores[x]);
            }
        }));
        sums[..self.size.width].iter().sum()
    }

    /// The sums of contrast, structure and luminance. With no constants to steady them, it takes `f64`s to tell
    /// a flat window from a nearly flat one.
    fn unsteadied_sums(&self, scale: &Scale) -> [f64; 3] {
        const FLAT: f64 = 1e-9;
        let mut sums = [[0.0; TILE_WIDTH]; 3];
        dispatch!(self.token, simd => self.for_each_row(#[inline(always)] |row: &Statistics<f64>| {
            let [a, b, variances_a, variances_b, covariances] = row;
            for x in 0..TILE_WIDTH {
                let (flat_a, flat_b) = (variances_a[x] < FLAT, variances_b[x] < FLAT);
                let energy = a[x] * a[x] + b[x] * b[x];
                let (spread, if_flat) = ((variances_a[x] * variances_b[x]).sqrt(), f64::from(flat_a & flat_b));
                sums[0][x] += if flat_a | flat_b { if_flat } else { 2.0 * spread / (variances_a[x] + variances_b[x]) };
                sums[1][x] += if flat_a | flat_b { if_flat } else { covariances[x] / spread };
                sums[2][x] += if !scale.is_last | (energy < FLAT) { 1.0 } else { 2.0 * a[x] * b[x] / energy };
            }
        }));
        sums.map(|sums| sums[..self.size.width].iter().sum())
    }
}

#[inline(always)]
fn filter<R: Real>(inputs: [&[R; TILE_WIDTH]; TAPS], outputs: &mut [R; TILE_WIDTH]) {
    for x in 0..TILE_WIDTH {
        let mut sum = inputs[TAPS / 2][x] * WINDOW[TAPS / 2].cast();
        for k in 0..TAPS / 2 {
            sum = sum + (inputs[k][x] + inputs[TAPS - 1 - k][x]) * WINDOW[k].cast();
        }
        outputs[x] = sum;
    }
}
