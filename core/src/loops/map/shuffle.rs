//! Rearranges channels with byte shuffles, which the compiler does not find by itself.
//!
//! A group is as many pixels as one channel of them fills 16 bytes. Each of its output vectors is made
//! from its input vectors by tables, so one body serves every element size and channel order.

use fearless_simd::{Simd, SimdBase, SimdCombine, SimdSplit, u8x16, u8x32};

use super::Rows;
use super::rows::{BLOCK, Blocks, Sink};
use crate::cpu::dispatch;
use crate::cpu::store::{prefetch_ahead, store_lines};

const VECTOR: usize = 16;
const MOST_FROM: usize = 7;
const MOST_TO: usize = 4;

/// Where an output channel's values come from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// This channel, counting through all inputs.
    Channel(usize),
    /// This element's bits.
    Fill(u32),
}

/// For one of a group's vectors: its operand, its place in that operand's part of the group, and
/// that part's size. The channel of the same number has that operand too.
type Place = (usize, usize, usize);

fn places<const N: usize>(unit_bytes: &[usize], scalar: usize) -> [Place; N] {
    let mut all = unit_bytes
        .iter()
        .enumerate()
        .flat_map(|(operand, bytes)| (0..bytes / scalar).map(move |i| (operand, i, bytes / scalar)));
    std::array::from_fn(|_| all.next().unwrap_or_default())
}

/// One call's shuffle, made once for each thread.
pub struct Tables {
    from: [Place; MOST_FROM],
    to: [Place; MOST_TO],
    /// For each byte of each output vector: its index within each input vector, or `ELSEWHERE`.
    /// It is there twice, for the two groups that are shuffled at once.
    indices: [[[u8; 2 * VECTOR]; MOST_FROM]; MOST_TO],
    fill: [[u8; 2 * VECTOR]; MOST_TO],
}

/// Both SSSE3 and NEON give zero for it.
const ELSEWHERE: u8 = 0x80;

impl Tables {
    fn new(blocks: &Blocks, scalar: usize, origins: &[Origin]) -> Box<Self> {
        let (from, to) = (places(&blocks.input_bytes, scalar), places(&blocks.output_bytes, scalar));
        let mut tables = Box::new(Self {
            from,
            to,
            indices: [[[ELSEWHERE; 2 * VECTOR]; MOST_FROM]; MOST_TO],
            fill: [[0; 2 * VECTOR]; MOST_TO],
        });
        for (vector, &(_, place, channels)) in to[..origins.len()].iter().enumerate() {
            for byte in 0..VECTOR {
                let (element, within) = ((place * VECTOR + byte) / scalar, byte % scalar);
                let (table, value) = match origins[vector - place + element % channels] {
                    Origin::Fill(bits) => (&mut tables.fill[vector], bits.to_le_bytes()[within]),
                    Origin::Channel(source) => {
                        let (_, lane, lanes) = from[source];
                        let offset = (element / channels * lanes + lane) * scalar + within;
                        (&mut tables.indices[vector][source - lane + offset / VECTOR], (offset % VECTOR) as u8)
                    }
                };
                (table[byte], table[VECTOR + byte]) = (value, value);
            }
        }
        tables
    }
}

impl Rows<'_> {
    /// Sets each of the outputs' `TO` channels from its origin among the inputs' first `FROM`. All have
    /// `scalar` bytes, and the origins must not change during a call.
    pub fn shuffle<const FROM: usize, const TO: usize>(self, scalar: usize, origins: [Origin; TO]) {
        let (blocks, tables) = (self.blocks, self.shuffle.get_or_init(|| Tables::new(self.blocks, scalar, &origins)));
        assert!(tables.from[FROM - 1].2 > 0 && tables.to[TO - 1].2 > 0, "the operands have fewer channels");
        run::<FROM, TO>(blocks, tables, blocks.count * BLOCK * scalar / VECTOR);
    }
}

#[inline(never)]
fn run<const FROM: usize, const TO: usize>(blocks: &Blocks, tables: &Tables, groups: usize) {
    // SAFETY: the maker of `blocks` vouches for them, and the tables follow their units' sizes.
    dispatch!(blocks.token, simd => unsafe { run_at_level::<_, FROM, TO>(simd, blocks, tables, groups) });
}

/// # Safety
/// `tables` must be for these blocks' units, and the blocks hold `groups` groups.
#[inline(always)]
unsafe fn run_at_level<S: Simd, const FROM: usize, const TO: usize>(
    simd: S,
    blocks: &Blocks,
    tables: &Tables,
    groups: usize,
) {
    let (planar, streaming) = (tables.to[0].2 == 1, blocks.sink == Sink::Streaming);
    let (inputs, outputs) = (blocks.inputs, blocks.outputs);
    let from: [_; FROM] = std::array::from_fn(|vector| {
        let (operand, place, size) = tables.from[vector];
        (inputs[operand].wrapping_add(place * VECTOR), size * VECTOR)
    });
    // Four groups make whole cache lines of every output.
    for group in (0..groups / 4).map(|step| 4 * step) {
        if blocks.prefetch {
            prefetch_ahead(inputs[0].wrapping_add(group * FROM * VECTOR), 4 * FROM * VECTOR);
        }
        // SAFETY: these groups lie within the blocks. They are read first, should an output be an input too.
        unsafe {
            let pairs =
                [two_groups::<S, FROM, TO>(simd, tables, &from, group), two_groups(simd, tables, &from, group + 2)];
            for i in 0..2 * TO {
                let half = |i: usize| <[_; 2]>::from(pairs[i / (2 * TO)][i % TO].split())[i / TO % 2];
                let (result, to) = match planar {
                    true => (pairs[i % 2][i / 2], outputs[i / 2].add((group + i % 2 * 2) * VECTOR)),
                    false => (half(2 * i).combine(half(2 * i + 1)), outputs[0].add((group * TO + 2 * i) * VECTOR)),
                };
                store_lines(simd, result.as_slice().as_ptr(), to, 2 * VECTOR, streaming);
            }
        }
    }
}

/// The output vectors of `group` in the low halves, and of the next in the high. `from` has each input
/// vector's address in the first group, and the bytes between groups.
///
/// # Safety
/// Both groups must be readable.
#[inline(always)]
unsafe fn two_groups<S: Simd, const FROM: usize, const TO: usize>(
    simd: S,
    tables: &Tables,
    from: &[(*const u8, usize); FROM],
    group: usize,
) -> [u8x32<S>; TO] {
    // Only SSE2's shuffle, which is emulated, needs to be told about `ELSEWHERE`.
    let emulated = cfg!(target_arch = "x86_64") && S::u8s::LEN == VECTOR;
    let mut results = [u8x32::splat(simd, 0); TO];
    for (result, fill) in results.iter_mut().zip(&tables.fill) {
        *result = u8x32::from_slice(simd, fill);
    }
    for (vector, (start, stride)) in from.iter().enumerate() {
        // SAFETY: the caller vouches for both groups.
        let [low, high] =
            unsafe { [*start.add(group * stride).cast::<[u8; VECTOR]>(), *start.add((group + 1) * stride).cast()] };
        let source = u8x16::from_slice(simd, &low).combine(u8x16::from_slice(simd, &high));
        for (result, indices) in results.iter_mut().zip(&tables.indices) {
            let indices = u8x32::from_slice(simd, &indices[vector]);
            let picked = source.swizzle_dyn_within_blocks(indices);
            *result |= if emulated { picked & ((indices >> 7) - 1) } else { picked };
        }
    }
    results
}
