//! Medians on the CPU: networks for small windows, and counts that slide along a row for large ones.

use bytemuck::{cast, cast_slice};
use oxpp_base::os::memory;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::Token;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::{Block, HostCall, RUN, WindowCall, padded};

use super::gpu::MedianTerms;
use super::network::{Network, PIECE_BYTES, square};
use crate::keys::{Key, keys_by, store_keys};

/// The largest window that a network sorts.
const NETWORK_AREA: usize = 81;
/// Output pixels across a tile whose keys are ranked together.
const RANKED_WIDTH: usize = 64;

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

pub fn median<K: Key + Into<i32>>(call: &HostCall<'_>, MedianTerms { flip }: MedianTerms) {
    let (area, load) = (call.area(), |token, from: &[u8], to: &mut [K]| load_keys(flip, token, from, to));
    let is_square = call.x.window == call.y.window && matches!(call.x.window, 3 | 5);
    let network = (!is_square && area <= NETWORK_AREA).then(|| Network::for_middle_of(area));
    call.walk(area / 8, keys_by(flip, &load), &|block, [lows, highs, pieces, results, ..]| {
        let (token, count) = (block.token, block.scalars());
        let pitch = padded::<K>(count) | (64 / size_of::<K>());
        let mut middles = [lows.first::<K>(RUN * pitch), highs.first::<K>(RUN * pitch)];
        match &network {
            _ if is_square => square(token, block.rows, block.call.channels, middles[0], count),
            Some(network) => by_network(block, network, pieces, &mut middles),
            None if size_of::<K>() == 1 => by_histogram(block, &mut middles),
            None => by_ranks(block, &mut middles),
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
type Middles<'a, K> = [&'a mut [K]; 2];

fn middle_ranks(call: &WindowCall<'_>) -> [usize; 2] {
    [(call.area() - 1) / 2, call.area() / 2]
}

fn by_network<K: Key>(block: &Block<'_, K>, network: &Network, pieces: &mut Buffer, middles: &mut Middles<'_, K>) {
    let (call, piece, pitch) = (block.call, PIECE_BYTES / size_of::<K>(), middles[0].len() / RUN);
    let pieces = pieces.first::<K>(call.area() * piece);
    for r in 0..block.count {
        for x in (0..block.scalars()).step_by(piece) {
            for (row, line) in block.rows[r..].iter().zip(pieces.chunks_exact_mut(call.x.window * piece)) {
                for (column, to) in line.chunks_exact_mut(piece).enumerate() {
                    to.copy_from_slice(&row[x + column * call.channels..][..piece]);
                }
            }
            network.run(block.token, pieces);
            for (out, rank) in middles.iter_mut().zip(middle_ranks(call)) {
                out[r * pitch + x..][..piece].copy_from_slice(&pieces[rank * piece..][..piece]);
            }
        }
    }
}

/// How many of a window's pixels have each level. It remembers a level, which the next median is near.
struct Histogram {
    counts: Vec<u32>,
    level: usize,
    below: usize,
}

impl Histogram {
    fn new(levels: usize) -> Self {
        Self { counts: memory::filled(0, levels), level: 0, below: 0 }
    }

    #[inline(always)]
    fn change(&mut self, level: usize, sign: i32) {
        self.counts[level] = self.counts[level].wrapping_add_signed(sign);
        self.below = self.below.wrapping_add_signed(if level < self.level { sign as isize } else { 0 });
    }

    /// The level of the pixel that has `rank` before it, and its rank among that level's pixels.
    #[inline(always)]
    fn seek(&mut self, rank: usize) -> (usize, usize) {
        while self.below > rank {
            self.level -= 1;
            self.below -= self.counts[self.level] as usize;
        }
        while self.below + self.counts[self.level] as usize <= rank {
            self.below += self.counts[self.level] as usize;
            self.level += 1;
        }
        (self.level, rank - self.below)
    }
}

/// Slides a window along `width` outputs and empties it again. `change(state, column, sign)` puts a
/// column in or takes it out, and `look(state, x)` sees each whole window.
#[inline(always)]
fn slide<T>(
    state: &mut T,
    window: usize,
    width: usize,
    change: impl Fn(&mut T, usize, i32),
    mut look: impl FnMut(&mut T, usize),
) {
    (0..window - 1).for_each(|column| change(state, column, 1));
    for x in 0..width {
        change(state, x + window - 1, 1);
        look(state, x);
        change(state, x, -1);
    }
    (width..width + window - 1).for_each(|column| change(state, column, -1));
}

/// Bytes are their own levels.
fn by_histogram<K: Key>(block: &Block<'_, K>, middles: &mut Middles<'_, K>) {
    let (call, pitch, mut histogram) = (block.call, middles[0].len() / RUN, Histogram::new(256));
    for (r, channel) in (0..block.count).flat_map(|r| (0..call.channels).map(move |channel| (r, channel))) {
        let rows = &block.rows[r..r + call.y.window];
        let change = |histogram: &mut Histogram, column: usize, sign| {
            rows.iter()
                .for_each(|row| histogram.change(cast::<K, u8>(row[column * call.channels + channel]).into(), sign));
        };
        slide(&mut histogram, call.x.window, block.width, change, |histogram, x| {
            for (out, rank) in middles.iter_mut().zip(middle_ranks(call)) {
                out[r * pitch + x * call.channels + channel] = cast(histogram.seek(rank).0 as u8);
            }
        });
    }
}

/// A tile's keys are sorted. A level is then 64 ranks, with a bit for each that is in the window.
fn by_ranks<K: Key + Into<i32>>(block: &Block<'_, K>, middles: &mut Middles<'_, K>) {
    let (call, pitch) = (block.call, middles[0].len() / RUN);
    let (height, tile) = (block.count + call.y.window - 1, RANKED_WIDTH.max(call.x.window));
    let (mut sorted, mut ranks) = (Vec::new(), Vec::new());
    for (left, channel) in (0..block.width).step_by(tile).flat_map(|x| (0..call.channels).map(move |c| (x, c))) {
        let (width, first) = (tile.min(block.width - left), left * call.channels + channel);
        // Pixels are numbered down the columns.
        let key_at = |pixel: usize| block.rows[pixel % height][first + pixel / height * call.channels];
        sorted.clear();
        (0..(width + call.x.window - 1) * height)
            .map(|pixel| i64::from(key_at(pixel).into()) << 32 | pixel as i64)
            .gather_into(&mut sorted);
        sorted.sort_unstable();
        ranks.clear();
        memory::reserve(&mut ranks, sorted.len());
        ranks.resize(sorted.len(), 0);
        sorted.iter().enumerate().for_each(|(rank, entry)| ranks[*entry as u32 as usize] = rank);

        let levels = sorted.len().div_ceil(64);
        let mut window = (Histogram::new(levels), memory::filled(0_u64, levels));
        for r in 0..block.count {
            let change = |(histogram, members): &mut (Histogram, Vec<u64>), column: usize, sign| {
                for rank in &ranks[column * height + r..][..call.y.window] {
                    histogram.change(rank / 64, sign);
                    members[rank / 64] ^= 1 << (rank % 64);
                }
            };
            slide(&mut window, call.x.window, width, change, |(histogram, members), x| {
                for (out, rank) in middles.iter_mut().zip(middle_ranks(call)) {
                    let (level, within) = histogram.seek(rank);
                    let rest = (0..within).fold(members[level], |bits, _| bits & (bits - 1));
                    let entry = sorted[level * 64 + rest.trailing_zeros() as usize];
                    out[r * pitch + first + x * call.channels] = key_at(entry as u32 as usize);
                }
            });
        }
    }
}
