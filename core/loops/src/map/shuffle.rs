//! Rearranges channels.
//!
//! A group is as many pixels as one channel of them fills a vector. One permutation makes its output vectors from
//! its input vectors, so one body serves every element size and channel order.

use std::mem::MaybeUninit;

use fearless_simd::{Simd, SimdBase, SimdCombine, SimdSplit};

use super::Rows;
use super::byte_channels::by_channels;
use super::rows::{BLOCK, Blocks, Place, Sink, Tables};
use oxpp_base::simd::blockwise::join;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::permute::{Line, NARROW, Permutation, is_wide};
use oxpp_base::simd::store::{CACHE_LINE, OnLines, prefetch_ahead, store_lines};

/// Lines of a plane that the narrow levels stream together. Planes often start alike within their pages, and
/// streaming them in turn, a line each, then takes a Zen 3 twice as long.
const BURST: usize = 16;

/// Where an output channel's values come from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// This channel, counting through all inputs.
    Channel(usize),
    /// This element's bits.
    Fill(u32),
}

fn places<const N: usize>(unit_bytes: &[usize], scalar: usize) -> [Place; N] {
    let mut all = unit_bytes
        .iter()
        .enumerate()
        .flat_map(|(operand, bytes)| (0..bytes / scalar).map(move |i| (operand, i, bytes / scalar)));
    std::array::from_fn(|_| all.next().unwrap_or_default())
}

impl Tables {
    fn new(blocks: &Blocks, scalar: usize, origins: &[Origin]) -> Box<Self> {
        let (from, to) = (places(&blocks.input_bytes, scalar), places(&blocks.output_bytes, scalar));
        let mut permutation = Permutation::new(blocks.token);
        let width = permutation.width;
        // A channel's first byte, and the bytes from one of its elements to the next.
        let bytes_of =
            |channel: usize, (_, lane, lanes): Place| ((channel - lane) * width + lane * scalar, lanes * scalar);
        for (channel, origin) in origins.iter().enumerate() {
            let (output, stride) = bytes_of(channel, to[channel]);
            for byte in 0..scalar {
                let outputs = (0..width / scalar).map(|pixel| (pixel, output + byte + pixel * stride));
                match *origin {
                    Origin::Fill(bits) => outputs.for_each(|(_, to)| permutation.fill(to, bits.to_le_bytes()[byte])),
                    Origin::Channel(source) => {
                        let (input, stride) = bytes_of(source, from[source]);
                        outputs.for_each(|(pixel, to)| permutation.take(to, input + byte + pixel * stride));
                    }
                }
            }
        }
        Box::new(Self { from, to, permutation })
    }
}

impl Rows<'_> {
    /// Sets each of the outputs' `TO` channels from its origin among the inputs' first `FROM`. All have
    /// `scalar` bytes, and the origins must not change during a call.
    pub fn shuffle<const FROM: usize, const TO: usize>(self, scalar: usize, origins: [Origin; TO]) {
        if scalar == 1 && by_channels::<FROM, TO>(self.blocks, origins) {
            return;
        }
        let (blocks, tables) = (self.blocks, self.shuffle.get_or_init(|| Tables::new(self.blocks, scalar, &origins)));
        assert!(tables.from[FROM - 1].2 > 0 && tables.to[TO - 1].2 > 0, "the operands have fewer channels");
        run::<FROM, TO>(blocks, tables, blocks.count * BLOCK * scalar / CACHE_LINE);
    }
}

/// A row of the blocks has `lines` cache lines of each channel.
#[inline(never)]
fn run<const FROM: usize, const TO: usize>(blocks: &Blocks, tables: &Tables, lines: usize) {
    // SAFETY: the maker of `blocks` vouches for them, and the tables follow their units' sizes.
    dispatch!(blocks.token, simd => unsafe {
        match tables.to[0].2 {
            1 => run_at_level::<_, FROM, TO, true>(simd, blocks, tables, lines),
            _ => run_at_level::<_, FROM, TO, false>(simd, blocks, tables, lines),
        }
    });
}

/// # Safety
/// `tables` must be for these blocks' units, and each of their rows hold `lines` lines of each channel. `PLANAR` says
/// whether each output has one channel.
#[inline(always)]
unsafe fn run_at_level<S: Simd, const FROM: usize, const TO: usize, const PLANAR: bool>(
    simd: S,
    blocks: &Blocks,
    tables: &Tables,
    lines: usize,
) {
    let (streaming, from) = (blocks.sink == Sink::Streaming, tables.from);
    let (prefetch, width) = (blocks.prefetch, if is_wide::<S>() { CACHE_LINE } else { NARROW });
    let wide = if is_wide::<S>() { Some(tables.permutation.wide::<S, FROM, TO>(simd)) } else { None };
    let narrow = tables.permutation.narrow::<S, FROM, TO>(simd);
    let mut bursts = OnLines([[MaybeUninit::<Line>::uninit(); BURST]; TO]);
    let waiting = bursts.0.as_flattened_mut().as_mut_ptr();
    for (inputs, outputs) in blocks.rows() {
        // Each input vector's address in the first group, and the bytes between groups.
        let from: [_; FROM] = std::array::from_fn(
            #[inline(always)]
            |vector| (inputs[from[vector].0].wrapping_add(from[vector].1 * width), from[vector].2 * width),
        );
        let source = |vector: usize, group: usize| from[vector].0.wrapping_add(group * from[vector].1);
        for line in 0..lines {
            if prefetch {
                prefetch_ahead(inputs[0].wrapping_add(line * FROM * CACHE_LINE), FROM * CACHE_LINE);
            }
            let output = |i: usize| match PLANAR {
                true => outputs[i].wrapping_add(line * CACHE_LINE),
                false => outputs[0].wrapping_add((line * TO + i) * CACHE_LINE),
            };
            // SAFETY: these groups lie within the blocks. They are read first, should an output be an input too.
            // A burst's lines are written before they are streamed.
            unsafe {
                if let Some(wide) = &wide {
                    for (i, result) in wide.apply(|vector| *source(vector, line).cast::<Line>()).iter().enumerate() {
                        store_lines(simd, result.as_ptr(), output(i), CACHE_LINE, streaming);
                    }
                    continue;
                }
                macro_rules! two_groups {
                    ($first:expr) => {
                        narrow.apply(
                            #[inline(always)]
                            |vector| join(simd, *source(vector, $first).cast(), *source(vector, $first + 1).cast()),
                        )
                    };
                }
                let pairs = [two_groups!(4 * line), two_groups!(4 * line + 2)];
                // With nothing between them, the stores fill each line at once.
                macro_rules! store {
                    ($line:expr, $streaming:literal) => {
                        for i in 0..2 * TO {
                            let half = |i: usize| <[_; 2]>::from(pairs[i / (2 * TO)][i % TO].split())[i / TO % 2];
                            let result =
                                if PLANAR { pairs[i % 2][i / 2] } else { half(2 * i).combine(half(2 * i + 1)) };
                            let to = $line(i / 2).add(i % 2 * 2 * NARROW);
                            store_lines(simd, result.as_slice().as_ptr(), to, 2 * NARROW, $streaming);
                        }
                    };
                }
                if !streaming {
                    store!(output, false);
                } else if !PLANAR || TO == 1 {
                    store!(output, true);
                } else {
                    let before = line % BURST;
                    store!(|plane: usize| waiting.add(plane * BURST + before).cast::<u8>(), false);
                    for plane in (0..TO).filter(|_| before + 1 == BURST || line + 1 == lines) {
                        let (from, to) = (waiting.add(plane * BURST).cast(), output(plane).sub(before * CACHE_LINE));
                        store_lines(simd, from, to, (before + 1) * CACHE_LINE, true);
                    }
                }
            }
        }
    }
}
