//! Medians on the CPU: networks for small and middling windows, and counts that slide for large ones.

use bytemuck::{cast, cast_slice};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::squares::square_side;
use oxpp_loops::window::{Block, HostCall, Load, RUN, WindowCall, padded};

use super::gpu::MedianTerms;
use super::histograms::by_histograms;
use super::network::Network;
use super::ranks::by_ranks;
use super::squares::store_medians;
use crate::keys::{Key, keys_by, store_keys};

/// The keys of medians.
pub trait MedianKey: Key + Into<i32> {
    /// About how many nanoseconds [`count`](Self::count) takes for a scalar.
    fn counting_time(call: &WindowCall<'_>) -> usize {
        40 + 5 * call.y.window
    }

    /// Finds a block's middles by counting. `scratch` is kept for the block below.
    fn count(block: &Block<'_, Self>, _scratch: &mut Buffer, middles: &mut Middles<'_, Self>) {
        by_ranks(block, middles)
    }
}

impl MedianKey for u8 {
    fn counting_time(_: &WindowCall<'_>) -> usize {
        5
    }

    fn count(block: &Block<'_, u8>, scratch: &mut Buffer, middles: &mut Middles<'_, u8>) {
        by_histograms(block, scratch, middles)
    }
}
impl MedianKey for u16 {}
impl MedianKey for i32 {}

fn load_keys<K: Key>(flip: u32, token: Token, from: &[u8], to: &mut [K]) {
    map_row(token, cast_slice(from), to, move |bits: K| bits.flipped(flip).reordered());
}

/// The bits of an even window's result, from those of its two middle elements.
#[inline(always)]
fn between<K: Key + Into<i32>>(low: K, high: K, is_signed: bool) -> K {
    if size_of::<K>() == 4 {
        return if low == high { low } else { cast(0.5 * cast::<K, f32>(low) + 0.5 * cast::<K, f32>(high)) };
    }
    let [a, b] = [low, high].map(|bits| if is_signed { (bits.into() as i16).into() } else { bits.into() });
    let mean: i32 = a / 2 + b / 2 + (a % 2 + b % 2) / 2;
    bytemuck::pod_read_unaligned(&mean.to_le_bytes()[..size_of::<K>()])
}

/// Bytes that are moved in a nanosecond.
const COST_OF_NANOSECOND: usize = 32;

fn lanes<S: Simd, K: Key>(_: S) -> usize {
    K::Vector::<S>::LEN
}

pub fn median<K: MedianKey>(call: &HostCall<'_>, MedianTerms { flip }: MedianTerms) {
    let (area, load) = (call.area(), |token, from: &[u8], to: &mut [K]| load_keys(flip, token, from, to));
    if square_side(call).is_some() {
        let load = keys_by(flip, Load::InPlace, &load);
        return call
            .walk_squares(area * size_of::<K>() / 8, load, &|block, [spare, ..]| store_medians(block, flip, spare));
    }
    let (scalars, lanes) =
        (call.size.width * call.size.height * call.channels, dispatch!(Token::current(), simd => lanes::<_, K>(simd)));
    let counting = scalars * K::counting_time(call);
    let sorting = Network::time(call, scalars / lanes).filter(|&time| time < counting);
    let (network, cost) =
        (sorting.map(|_| Network::new(call)), sorting.unwrap_or(counting) * COST_OF_NANOSECOND / scalars);
    call.walk(cost, keys_by(flip, Load::Copied, &load), &|block, [lows, highs, scratch, results, ..]| {
        let count = block.scalars();
        let pitch = padded::<K>(count) | (64 / size_of::<K>());
        let mut middles = [lows.first::<K>(RUN * pitch), highs.first::<K>(RUN * pitch)];
        match &network {
            Some(network) => network.run(block, scratch, &mut middles),
            None => K::count(block, scratch, &mut middles),
        }
        let [lows, highs] = middles.map(|rows| rows.chunks_exact_mut(pitch));
        for (r, (lows, highs)) in lows.zip(highs).take(block.count).enumerate() {
            if area % 2 == 0 {
                for (low, high) in lows[..count].iter_mut().zip(highs) {
                    let [a, b] = [*low, *high].map(|key| key.reordered().flipped(flip));
                    *low = between(a, b, flip != 0).flipped(flip).reordered();
                }
            }
            store_keys(block, r, flip, lows, results);
        }
    });
}

/// A run's rows of the keys at the lower and the upper middle rank.
pub type Middles<'a, K> = [&'a mut [K]; 2];

pub fn middle_ranks(call: &WindowCall<'_>) -> [usize; 2] {
    [(call.area() - 1) / 2, call.area() / 2]
}
