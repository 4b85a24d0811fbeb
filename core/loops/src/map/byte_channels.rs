//! Rearranges channels of bytes by parting and joining them, which needs no tables.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::channels::{has_byte_shuffle, merge, split};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::prefetch_ahead;

use super::Origin;
use super::rows::{BLOCK, Blocks, Sink};

/// As [`Rows::shuffle`](super::Rows::shuffle), if each side is planes or one image of up to four channels, and this way is
/// the faster. Returns whether that was so.
#[inline(never)]
pub fn by_channels<const FROM: usize, const TO: usize>(blocks: &Blocks, origins: [Origin; TO]) -> bool {
    let is_planar = |bytes: &[usize], count: usize| bytes.get(..count).is_some_and(|own| own.iter().all(|&b| b == 1));
    let planar = [is_planar(&blocks.input_bytes, FROM), is_planar(&blocks.output_bytes, TO)];
    if FROM > 4 || !(planar[0] || blocks.input_bytes[0] == FROM) || !(planar[1] || blocks.output_bytes[0] == TO) {
        return false;
    }
    let keeps_order = (0..TO).all(|c| matches!(origins[c], Origin::Channel(channel) if channel == c));
    // SAFETY: the units are as `planar` says.
    dispatch!(blocks.token, simd => unsafe {
        if FROM == TO && keeps_order && planar[0] != planar[1] && blocks.sink == Sink::Cached {
            each_vector::<_, FROM, TO>(simd, blocks, planar, #[inline(always)] |channels, c| channels[c % FROM]);
            return true;
        }
        reorder::<_, FROM, TO>(simd, blocks, planar, origins)
    })
}

/// A level with a byte shuffle does better by tables.
///
/// # Safety
/// As for `each_vector`.
#[inline(always)]
unsafe fn reorder<S: Simd, const FROM: usize, const TO: usize>(
    simd: S,
    blocks: &Blocks,
    planar: [bool; 2],
    origins: [Origin; TO],
) -> bool {
    if has_byte_shuffle::<S>() {
        return false;
    }
    let result = |channels: &[S::u8s; FROM], c: usize| match origins[c] {
        Origin::Channel(channel) => channels[channel],
        Origin::Fill(bits) => S::u8s::splat(simd, bits as u8),
    };
    // SAFETY: the same units.
    unsafe { each_vector::<S, FROM, TO>(simd, blocks, planar, result) };
    true
}

/// Sets each output channel to its `result` from the input channels.
///
/// # Safety
/// Each side's units must be bytes in that many planes, or else one pixel of that many bytes.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the compiler unrolls counted loops, so the vectors stay in registers")]
unsafe fn each_vector<S: Simd, const FROM: usize, const TO: usize>(
    simd: S,
    blocks: &Blocks,
    [from_planes, to_planes]: [bool; 2],
    result: impl Fn(&[S::u8s; FROM], usize) -> S::u8s,
) {
    let (lanes, zero, prefetch) = (S::u8s::LEN, S::u8s::splat(simd, 0), blocks.prefetch);
    for (inputs, outputs) in blocks.rows() {
        for x in (0..blocks.count * BLOCK / lanes).map(|vector| vector * lanes) {
            let (mut channels, mut results) = ([zero; FROM], [zero; TO]);
            // SAFETY: the maker of `blocks` vouches for these units. They are read first, should an output be an input too.
            unsafe {
                if from_planes {
                    for (channel, input) in channels.iter_mut().zip(inputs) {
                        *channel = input.add(x).cast::<S::u8s>().read_unaligned();
                    }
                } else {
                    if prefetch {
                        prefetch_ahead(inputs[0].add(FROM * x), FROM * lanes);
                    }
                    channels = split(simd, inputs[0].add(FROM * x).cast::<[S::u8s; FROM]>().read_unaligned());
                }
                for c in 0..TO {
                    results[c] = result(&channels, c);
                }
                if to_planes {
                    for c in 0..TO {
                        outputs[c].add(x).cast::<S::u8s>().write_unaligned(results[c]);
                    }
                } else {
                    outputs[0].add(TO * x).cast::<[S::u8s; TO]>().write_unaligned(merge(simd, results));
                }
            }
        }
    }
}
