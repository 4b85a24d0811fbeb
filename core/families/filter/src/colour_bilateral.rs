//! A mean that keeps edges, with one weight for all of a pixel's channels. Twin of `colour_bilateral.cuh`.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{Simd, SimdBase, SimdFloat};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, require, settings, shared_constants,
    shared_types, type_table,
};
use oxpp_loops::window::lanewise::truncate_row;
use oxpp_loops::window::{
    AnyFilterSource, Block, BlockScratch, CheckedCall, FilterSource, HostCall, Window, WindowFilter, WindowLaunch,
    load_reals,
};

use crate::adaptive::{FARTHEST_REACH, LOWEST_POWER, decay, falloff, squared_distance};
use crate::catalog;
use crate::rounding::rounder;

/// A term's work for a scalar, in bytes that take as long to move.
const TERM_COST: usize = 2;
/// Pixels across that the CPU takes at a time, so that a small window's rows stay in the first-level cache.
const PIECE: usize = 256;
/// Vectors across that it sums at once.
const VECTORS: usize = 2;
/// The most pixels in those.
const WIDEST: usize = 16 * VECTORS;

settings! {
    /// The settings of a bilateral filter of colours.
    struct ColourBilateralSettings {
        /// Of the disc around the output's own pixel: from 1 to 2,047.
        radius: usize = 2,
        /// The square of the sigma by which differences in colour are weighed. It is positive.
        value_variance: f32 = 900.0,
        /// The square of the sigma by which distances in pixels are weighed. It is positive.
        distance_variance: f32 = 4.0,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

shared_constants! {
    /// Threads in a block.
    COLOUR_BILATERAL_THREADS = 128;
    /// Output pixels along each side of its tile.
    COLOUR_BILATERAL_TILE = 32;
    /// The side of the square of a window that one filling of the tile serves. It fixes the order of the sums.
    COLOUR_BILATERAL_PART = 17;
}

shared_types! {
    /// A weight is 2 to the power of the sum of two squares, each times its falloff.
    struct ColourBilateralTerms {
        /// The type of the source and of the output.
        element: ElementType,
        /// Of the difference from the output's own colour.
        value_falloff: f32,
        /// Of the distance from its pixel.
        distance_falloff: f32,
    }
}

type_table! {
    /// The element types of [`filter_colour_bilateral`].
    trait FilterColourBilateral: Scalar;
    static COLOUR_BILATERAL: Table<ElementType, WindowFilter<ColourBilateralTerms>> {
        [u8, u16, i16, f32] => WindowFilter::new::<T, T>(on_gpu, on_cpu::<T>);
    }
}

/// Writes to `dst` the mean of each disc of `src`, weighed by Gaussians of distance and of difference in colour.
/// That is the sum of the channels' absolute differences, so an edge in one channel is kept in all. Integer results are
/// rounded.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) if one is outside the range that its field gives.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C2>::from_row(&[10, 0, 30, 250])?, [0; 4]);
/// ops::filter_colour_bilateral(src, ViewMut::from_row(&mut dst)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [10, 0, 30, 250]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_colour_bilateral<'a, T: FilterColourBilateral, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: ColourBilateralSettings,
    stream: Stream,
) -> Result<()> {
    filter_colour_bilateral_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_colour_bilateral`] for types that are known at run time.
pub fn filter_colour_bilateral_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: ColourBilateralSettings,
    stream: Stream,
) -> Result<()> {
    let (element, ColourBilateralSettings { radius, value_variance, distance_variance, border }) =
        (src.pixel().element, settings);
    let filter = COLOUR_BILATERAL.get(element)?;
    require((1..=FARTHEST_REACH).contains(&radius), "the radius", "from 1 to 2,047")?;
    require(value_variance > 0.0 && distance_variance > 0.0, "each squared sigma", "positive")?;
    let terms = ColourBilateralTerms {
        element,
        value_falloff: falloff(value_variance),
        distance_falloff: falloff(distance_variance),
    };
    filter.run(CheckedCall::new(src, dst, Window::square(2 * radius + 1), border)?, terms, stream)
}

fn on_gpu(launch: WindowLaunch<'_>, terms: ColourBilateralTerms) -> Result<()> {
    let call = launch.call();
    let kernel = match call.channels - usize::from(call.keep_alpha) {
        1 => catalog::ColourBilateral::<1>::KERNEL,
        2 => catalog::ColourBilateral::<2>::KERNEL,
        3 => catalog::ColourBilateral::<3>::KERNEL,
        _ => catalog::ColourBilateral::<4>::KERNEL,
    };
    launch.in_grid(kernel, terms, COLOUR_BILATERAL_THREADS, call.size.width, [COLOUR_BILATERAL_TILE as usize; 2])
}

/// A piece of a block with its channels apart: each row of the source becomes a line for each channel.
struct Discs {
    /// Scalars from one line to the next.
    pitch: usize,
    /// Where an output's own first channel is, from the start of its window.
    centre: usize,
    /// The same for each other pixel of the disc, with its distance's power.
    samples: Vec<(usize, f32)>,
    value_falloff: f32,
}

/// Makes output elements, given as bytes, from means.
type Finish = fn(Token, &[f32], &mut [u8]);

fn on_cpu<T: Scalar>(call: &HostCall<'_>, terms: ColourBilateralTerms) {
    let finish: Option<Finish> = T::INTEGER.then_some(|token, means, out| {
        let rounder = rounder(false);
        truncate_row::<f32, T>(token, means, cast_slice_mut(out), move |mean| mean + rounder - rounder)
    });
    let filter = match (call.channels, call.keep_alpha) {
        (1, _) => Discs::filter::<1, 1>,
        (2, _) => Discs::filter::<2, 2>,
        (3, _) => Discs::filter::<3, 3>,
        (_, true) => Discs::filter::<4, 3>,
        _ => Discs::filter::<4, 4>,
    };
    let discs = Discs::new(call, terms);
    let cost = TERM_COST * discs.samples.len();
    call.walk(cost, load_reals::<T, f32>(), &|block, scratch| filter(&discs, block, finish, scratch));
}

impl Discs {
    fn new(call: &HostCall<'_>, terms: ColourBilateralTerms) -> Self {
        let (side, radius, part) = (call.x.window, call.x.centre, COLOUR_BILATERAL_PART as usize);
        let pitch = (PIECE.min(call.size.width).next_multiple_of(WIDEST) + side - 1).next_multiple_of(16) | 16;
        let place = |column: usize, row: usize| row * call.channels * pitch + column;
        let (parts, mut samples) = ((0..side).step_by(part).map(|first| first..side.min(first + part)), Vec::new());
        for (rows, columns) in parts.clone().flat_map(|rows| parts.clone().map(move |columns| (rows.clone(), columns)))
        {
            for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
                let distance = squared_distance(call, column, row);
                if distance > 0.0 && distance <= radius.pow(2) as f32 {
                    memory::push(&mut samples, (place(column, row), terms.distance_falloff * distance));
                }
            }
        }
        Self { pitch, centre: place(radius, radius), samples, value_falloff: terms.value_falloff }
    }

    /// Makes and stores a block's outputs, whose first `COLOURS` channels count.
    fn filter<const CHANNELS: usize, const COLOURS: usize>(
        &self,
        block: &Block<'_, f32>,
        finish: Option<Finish>,
        [lines, means, pixels, results, _]: &mut BlockScratch,
    ) {
        let (halo, row_pitch, pixel_bytes) =
            (block.call.x.window - 1, CHANNELS * self.pitch, block.call.output_pixel());
        let lines = lines.first::<f32>((block.count + halo) * row_pitch);
        let (means, pixels) = (means.first::<f32>(CHANNELS * PIECE), pixels.first::<f32>(CHANNELS * PIECE));
        let results = results.first::<u8>(PIECE * pixel_bytes);
        for left in (0..block.width).step_by(PIECE) {
            let width = PIECE.min(block.width - left);
            let rows = block.rows.iter().zip(lines.chunks_exact_mut(row_pitch));
            dispatch!(block.token, simd => for (row, lines) in rows {
                part_channels::<CHANNELS>(&row[left * CHANNELS..][..(width + halo) * CHANNELS], lines);
            });
            for r in 0..block.count {
                let pixels = &mut pixels[..width * CHANNELS];
                dispatch!(block.token, simd => {
                    self.weigh::<_, COLOURS>(simd, &lines[r * row_pitch..][..(halo + 1) * row_pitch], width, means);
                    join_channels::<CHANNELS>(means, pixels);
                });
                let results = finish.map_or(cast_slice(pixels), |finish| {
                    finish(block.token, pixels, &mut results[..width * pixel_bytes]);
                    &results[..width * pixel_bytes]
                });
                block.store_part(r, left..left + width, results);
            }
        }
    }

    /// Gives each colour a line of `PIECE` means. It sums differences, so that a flat image keeps its level.
    #[inline(always)]
    fn weigh<S: Simd, const COLOURS: usize>(&self, simd: S, lines: &[f32], width: usize, means: &mut [f32]) {
        let (lanes, pitch, zero) = (S::f32s::LEN, self.pitch, S::f32s::splat(simd, 0.0));
        let falloff = S::f32s::splat(simd, self.value_falloff);
        // The window's last pixel lies as far after its centre as its first lies before.
        assert!(2 * self.centre + (COLOURS - 1) * pitch + width.next_multiple_of(WIDEST) <= lines.len());
        for x in (0..width).step_by(VECTORS * lanes) {
            let (mut centres, mut sums) = ([[zero; COLOURS]; VECTORS], [[zero; COLOURS]; VECTORS]);
            let mut weights = [S::f32s::splat(simd, 1.0); VECTORS];
            for (v, centres) in centres.iter_mut().enumerate() {
                for (c, centre) in centres.iter_mut().enumerate() {
                    *centre = S::f32s::from_slice(simd, &lines[self.centre + c * pitch + x + v * lanes..][..lanes]);
                }
            }
            for &(place, power) in &self.samples {
                for v in 0..VECTORS {
                    let (mut differences, mut apart) = ([zero; COLOURS], zero);
                    for (c, difference) in differences.iter_mut().enumerate() {
                        let first = place + c * pitch + x + v * lanes;
                        // SAFETY: the assertion covers the last vector of the window's last pixel.
                        *difference = S::f32s::from_slice(simd, unsafe { lines.get_unchecked(first..first + lanes) })
                            - centres[v][c];
                        apart = if c == 0 { difference.abs() } else { apart + difference.abs() };
                    }
                    let powers = (apart * apart).mul_add_precise(falloff, power);
                    let weight = S::f32s::from_fn(
                        simd,
                        #[inline(always)]
                        |i| decay(powers[i], LOWEST_POWER),
                    );
                    for (sum, difference) in sums[v].iter_mut().zip(differences) {
                        *sum = weight.mul_add_precise(difference, *sum);
                    }
                    weights[v] += weight;
                }
            }
            for v in 0..VECTORS {
                let share = S::f32s::splat(simd, 1.0) / weights[v];
                for c in 0..COLOURS {
                    let mean = sums[v][c].mul_add_precise(share, centres[v][c]);
                    mean.store_slice(&mut means[c * PIECE + x + v * lanes..][..lanes]);
                }
            }
        }
    }
}

#[inline(always)]
fn part_channels<const CHANNELS: usize>(pixels: &[f32], lines: &mut [f32]) {
    let (pixels, pitch) = (pixels.as_chunks::<CHANNELS>().0, lines.len() / CHANNELS);
    assert!(pixels.len() <= pitch);
    for (x, pixel) in pixels.iter().enumerate() {
        for (c, value) in pixel.iter().enumerate() {
            // SAFETY: there is a line for each channel, and the assertion keeps `x` within it.
            unsafe { *lines.get_unchecked_mut(c * pitch + x) = *value };
        }
    }
}

#[inline(always)]
fn join_channels<const CHANNELS: usize>(lines: &[f32], pixels: &mut [f32]) {
    let lines: &[[f32; PIECE]; CHANNELS] = lines.as_chunks().0.first_chunk().expect("each channel has a line");
    for (x, pixel) in (0..PIECE).zip(pixels.as_chunks_mut::<CHANNELS>().0) {
        for (value, line) in pixel.iter_mut().zip(lines) {
            *value = line[x];
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(rust_only_colours_share_their_weights);

    fn format<T: FilterColourBilateral, L: Layout>(memory: Memory, scene: &Scene) {
        let (radius, value_variance) = (scene.window.width / 2, if size_of::<T>() == 2 { 9e8 } else { 9000.0 });
        let settings =
            ColourBilateralSettings { radius, value_variance, distance_variance: 30.0, border: scene.border() };
        let run: Run<'_, T, L, T, L> = &|src, dst, _| filter_colour_bilateral(src, dst, settings, STREAM);
        check(memory, &Scene { truncates: false, ..*scene }, run, rounding::<T>(), &|spot| {
            weighed_mean(scene.places().filter(|(x, y)| x * x + y * y <= radius.pow(2) as isize).map(|(x, y)| {
                let channels = (0..L::WRITTEN).map(|channel| Spot { channel, ..spot });
                let apart: f64 = channels.map(|spot| (spot.at((x, y)) - spot.at((0, 0))).abs()).sum();
                (spot.at((x, y)), bell(apart * apart, value_variance.into()) * bell((x * x + y * y) as f64, 30.0))
            }))
        });
    }

    fn rust_only_colours_share_their_weights(memory: Memory) {
        each_scene(
            memory,
            &[(3, 3), (5, 5), (7, 7), (19, 19), (45, 45)],
            true,
            &[format::<u8, C3>, format::<u16, C2>, format::<f32, C1>, format::<u8, AC4>, format::<i16, C4>],
        );
    }
}
