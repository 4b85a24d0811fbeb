//! Matches a template of bytes on the CPU, in exact integers.
//!
//! Each place of the source becomes a word of the next few pixels, so that one dot product takes that many terms of
//! each of a vector's outputs. The windows' sums slide.

use bytemuck::{cast, cast_slice_mut};
use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::Size;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{Gather, filled};
use oxpp_base::simd::blockwise::{add_byte_dots, dot};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::HostCall;
use oxpp_loops::window::fold::load;

use super::large;
use super::score::{for_measure, score_of_bytes, store};
use super::terms::Job;
use crate::correlate::{Load, TapSummary, Taps, Tile, walk};

const TILE: Size = Size::new(256, 96);
/// Output rows that are made at once.
const ROWS: usize = 4;
/// The most outputs across that are made at once.
const BLOCK: usize = 64;
/// The most pixels whose squares' sum fits an `i32`.
const MOST_SLIDING: usize = i32::MAX as usize / (255 * 255);

/// Pixels in a word.
fn group(token: Token) -> usize {
    if token.permutation_width() == 64 { 4 } else { 2 }
}

pub fn on_cpu<S: Scalar>(call: &HostCall<'_>, job: Job) {
    let (template, window, token) =
        (job.template::<S>(call), Size::new(call.x.window, call.y.window), Token::current());
    // Both ways give the same bits, so the choice may follow the level.
    let dots = window.width.div_ceil(group(token)) * (window.height + ROWS - 1);
    let only_slides = job.terms().gives_energies && call.area() <= MOST_SLIDING;
    match only_slides || dots <= dispatch!(token, simd => most_dots(simd)) {
        true => by_dots(call, job, token, template, |tile, x, y, out| tile.load::<S, i32>(x, y, out)),
        false => large::on_cpu(call, job, template, |tile, x, y, out| tile.load::<S, f64>(x, y, out)),
    }
}

/// The dot products for each output that take as long as the transforms.
#[inline(always)]
fn most_dots<S: Simd>(_: S) -> usize {
    48 * S::i32s::LEN
}

/// One channel of the template, lowered to signed bytes.
struct Pattern {
    /// Words of taps in columns, with `ROWS - 1` zeros above and below each.
    words: Vec<i32>,
    summary: TapSummary,
}

impl Pattern {
    fn new(pixels: Vec<f64>, window: Size, group: usize, lower: i32) -> Self {
        let (bits, height) = (32 / group, window.height + 2 * (ROWS - 1));
        let mut words = filled(0, window.width.div_ceil(group) * height);
        for (i, pixel) in pixels.iter().enumerate() {
            let (x, y, tap) = (i % window.width, i / window.width, *pixel as i32 - lower);
            words[x / group * height + ROWS - 1 + y] |= (tap & ((1 << bits) - 1)) << (x % group * bits);
        }
        Self { words, summary: Taps::new(pixels, false).summary }
    }
}

/// The words' layout follows `token`, so it holds for the whole call, even if another thread sets the level meanwhile.
fn by_dots(call: &HostCall<'_>, job: Job, token: Token, template: Vec<Vec<f64>>, load: Load<i32>) {
    let (window, group, raise) = (Size::new(call.x.window, call.y.window), group(token), job.terms().raise);
    let patterns = template.into_iter().map(|pixels| Pattern::new(pixels, window, group, 128 - raise)).gather();
    let largest = Size::new(TILE.width.min(call.size.width), TILE.height.min(call.size.height));
    let pitch = (largest.width.next_multiple_of(BLOCK) + window.width + group).next_multiple_of(16) | 16;
    let cells = pitch * (largest.height.next_multiple_of(ROWS) + window.height - 1);
    walk(call, TILE, 16 + call.area() / 32, &|tiles| {
        let [mut source, mut rows, mut spare]: [Buffer; 3] = Default::default();
        let (pixels, words) = source.first::<i32>(2 * cells).split_at_mut(cells);
        let (products, rest) = rows.first::<i32>((ROWS + 5) * pitch).split_at_mut(ROWS * pitch);
        let (sums, scores) = rest.split_at_mut(4 * pitch);
        for tile in tiles {
            let (pattern, terms) = (&patterns[tile.channel], job.terms());
            let lines = pixels.chunks_exact_mut(pitch).zip(words.chunks_exact_mut(pitch));
            for (y, (pixels, words)) in lines.take(tile.size.height + window.height - 1).enumerate() {
                load(&tile, 0, y, pixels);
                dispatch!(token, simd => pack(simd, pixels, raise, words));
            }
            let mut sliding = Sliding::new(&tile, pixels, pitch, sums);
            for top in (0..tile.size.height).step_by(ROWS) {
                if !terms.gives_energies {
                    dispatch!(token, simd => multiply(simd, &tile, &words[top * pitch..], pitch, pattern, products));
                }
                for (y, products) in (top..tile.size.height).zip(products.chunks_exact(pitch)) {
                    let (scores, sums) = (cast_slice_mut(&mut scores[..tile.size.width]), sliding.next(y));
                    dispatch!(token, simd => for_measure!(terms => {
                        let (count, taps) = ((window.width * window.height) as f64, pattern.summary);
                        let raised = raise * taps.sum as i32;
                        finish(products, sums, window.width, scores, #[inline(always)] |product, sum, squares| {
                            let product = product + (128 - raise) * sum - raised;
                            score_of_bytes(&terms, count, [product, sum, squares].map(f64::from), &taps)
                        })
                    }));
                    store::<f32>(&terms, &tile, [0, y], scores, &mut spare);
                }
            }
        }
    });
}

#[inline(always)]
fn pack<S: Simd>(_: S, pixels: &[i32], raise: i32, words: &mut [i32]) {
    let group = if S::u8s::LEN == 64 { 4 } else { 2 };
    for (word, run) in words.iter_mut().zip(pixels.windows(group)) {
        *word = (0..group).fold(0, |word, i| word | (run[i] + raise) << (32 / group * i));
    }
}

/// Makes [`ROWS`] rows of sums of products, in whole blocks.
#[inline(always)]
fn multiply<S: Simd>(simd: S, tile: &Tile<'_>, words: &[i32], pitch: usize, pattern: &Pattern, out: &mut [i32]) {
    let (lanes, rows) = (S::i32s::LEN, tile.window.height + ROWS - 1);
    let (vectors, group) = if lanes == 16 { (4, 4) } else { (2, 2) };
    assert!(tile.size.width.next_multiple_of(BLOCK) + tile.window.width <= pitch && rows * pitch <= words.len());
    for x in (0..tile.size.width).step_by(vectors * lanes) {
        let mut sums = [[S::i32s::splat(simd, 0); 4]; ROWS];
        for (column, taps) in pattern.words.chunks_exact(rows + ROWS - 1).enumerate() {
            // Source row j is term j - r of output row r.
            for (j, taps) in taps.windows(ROWS).enumerate() {
                for v in 0..vectors {
                    // SAFETY: the assertion covers the last block's last word in each of these rows.
                    let values =
                        unsafe { load::<S, i32, i32>(simd, words, j * pitch + x + group * column + v * lanes) };
                    for (sums, tap) in sums.iter_mut().zip(taps.iter().rev()) {
                        sums[v] = match group {
                            4 => add_byte_dots(simd, sums[v], values.to_bytes(), cast(*tap)),
                            _ => sums[v] + dot(simd, values.to_bytes(), S::i32s::splat(simd, *tap).bitcast()),
                        };
                    }
                }
            }
        }
        for (r, sums) in sums.iter().enumerate() {
            for (v, sums) in sums[..vectors].iter().enumerate() {
                sums.store_slice(&mut out[r * pitch + x + v * lanes..][..lanes]);
            }
        }
    }
}

#[inline(always)]
fn finish(products: &[i32], totals: &[[i32; 2]], width: usize, out: &mut [f32], score: impl Fn(i32, i32, i32) -> f32) {
    for ((out, product), (before, after)) in out.iter_mut().zip(products).zip(totals.iter().zip(&totals[width..])) {
        *out = score(*product, after[0].wrapping_sub(before[0]), after[1].wrapping_sub(before[1]));
    }
}

/// The sums of pixels and of their squares under a row of windows.
struct Sliding<'a> {
    token: Token,
    pixels: &'a [i32],
    pitch: usize,
    height: usize,
    /// Of each column's window, but for its last row.
    columns: &'a mut [[i32; 2]],
    /// Of all columns before each. They wrap round, and their differences do not.
    totals: &'a mut [[i32; 2]],
}

impl<'a> Sliding<'a> {
    fn new(tile: &Tile<'_>, pixels: &'a [i32], pitch: usize, memory: &'a mut [i32]) -> Self {
        let (columns, totals) = cast_slice_mut(memory).split_at_mut(pitch);
        let columns = &mut columns[..tile.size.width + tile.window.width - 1];
        columns.fill([0; 2]);
        let mut sliding = Self { token: tile.token, pixels, pitch, height: tile.window.height, columns, totals };
        (0..sliding.height - 1).for_each(|y| sliding.add::<1>(y));
        sliding
    }

    fn add<const SIGN: i32>(&mut self, y: usize) {
        let (columns, pixels) = (&mut *self.columns, &self.pixels[y * self.pitch..]);
        dispatch!(self.token, simd => for (sums, pixel) in columns.iter_mut().zip(pixels) {
            *sums = [sums[0] + SIGN * pixel, sums[1] + SIGN * pixel * pixel];
        });
    }

    /// The totals for output row `y`, which follows the one before.
    fn next(&mut self, y: usize) -> &[[i32; 2]] {
        self.add::<1>(y + self.height - 1);
        let mut so_far = [0_i32; 2];
        for (total, sums) in self.totals[1..].iter_mut().zip(&*self.columns) {
            so_far = [so_far[0].wrapping_add(sums[0]), so_far[1].wrapping_add(sums[1])];
            *total = so_far;
        }
        self.add::<-1>(y);
        self.totals
    }
}
