//! Medians of middling windows on the CPU, by a sorting network that is made for the call and runs on vectors.
//!
//! One network gives a run of outputs, one above another. The rows that all their windows have are merged once, and
//! what is then too low or too high for any median is dropped. Each half of the run goes on from there with the rows
//! that it shares, and so on down to single outputs.

use std::collections::HashMap;
use std::ops::Range;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::fold::{Lane, load};
use oxpp_loops::window::{Block, RUN, WindowCall};

use super::cpu::{Middles, middle_ranks};

/// The largest window that may have a network.
const LARGEST_AREA: usize = 1024;
/// Bytes of a row that are sorted at a time. Each value of the network has a slot of this size.
const SLOT_BYTES: usize = 128;

pub struct Network {
    /// The two slots that each comparison reads, and those that get their least and their greatest. The first slots
    /// start with the run's pixels, in rows.
    comparisons: Vec<[u16; 4]>,
    /// The slots that end with each output's two middles.
    middles: [[u16; 2]; RUN],
    slots: usize,
}

impl Network {
    /// About how many nanoseconds it takes to make one for the call, and to run it for that many vectors of outputs.
    pub fn time(call: &WindowCall<'_>, vectors: usize) -> Option<usize> {
        let comparisons = call.area() + call.x.window * call.area().isqrt();
        (call.area() <= LARGEST_AREA).then(|| comparisons * (250 + vectors * 2 / 3))
    }

    pub fn new(call: &WindowCall<'_>) -> Self {
        assert!(call.area() <= LARGEST_AREA);
        let (width, height) = (call.x.window, call.y.window);
        let mut plan = Plan {
            width,
            height,
            pixels: (RUN + height - 1) * width,
            comparisons: Vec::new(),
            sorted: HashMap::new(),
            middles: [[0; 2]; RUN],
        };
        plan.select(0..RUN, 0..0, Candidates { values: Vec::new(), ranks: middle_ranks(call) });
        plan.in_slots()
    }

    pub fn run<K: Lane>(&self, block: &Block<'_, K>, slots: &mut Buffer, middles: &mut Middles<'_, K>) {
        let slots = slots.first::<K>(self.slots * SLOT_BYTES / size_of::<K>());
        dispatch!(block.token, simd => self.run_in(simd, block, slots, middles));
    }

    #[inline(always)]
    fn run_in<S: Simd, K: Lane>(&self, simd: S, block: &Block<'_, K>, slots: &mut [K], middles: &mut Middles<'_, K>) {
        let (lanes, piece, pitch) = (K::Vector::<S>::LEN, SLOT_BYTES / size_of::<K>(), middles[0].len() / RUN);
        let (width, channels) = (block.call.x.window, block.call.channels);
        assert!(slots.len() == self.slots * piece);
        for x in (0..block.scalars()).step_by(piece) {
            for (row, slots) in block.rows.iter().zip(slots.chunks_exact_mut(width * piece)) {
                for (column, slot) in slots.chunks_exact_mut(piece).enumerate() {
                    slot.copy_from_slice(&row[x + column * channels..][..piece]);
                }
            }
            for &[a, b, least, greatest] in &self.comparisons {
                for v in 0..piece / lanes {
                    let at = |slot: u16| usize::from(slot) * piece + v * lanes;
                    // SAFETY: a comparison names only the network's slots, which the assertion covers.
                    unsafe {
                        let (a, b) = (load::<S, K, K>(simd, slots, at(a)), load::<S, K, K>(simd, slots, at(b)));
                        a.min(b).store_slice(slots.get_unchecked_mut(at(least)..at(least) + lanes));
                        a.max(b).store_slice(slots.get_unchecked_mut(at(greatest)..at(greatest) + lanes));
                    }
                }
            }
            for (r, pair) in self.middles.iter().enumerate() {
                for (out, slot) in middles.iter_mut().zip(pair) {
                    out[r * pitch + x..][..piece].copy_from_slice(&slots[usize::from(*slot) * piece..][..piece]);
                }
            }
        }
    }
}

/// A pixel of the run, in rows, or after those the least and the greatest of each comparison in turn.
type Value = u32;

/// Values in order, and the middles' ranks among them and a window's other pixels.
struct Candidates {
    values: Vec<Value>,
    ranks: [usize; 2],
}

impl Candidates {
    /// Drops those that cannot have the ranks, whatever the `others` are.
    fn trimmed(values: &[Value], ranks: [usize; 2], others: usize) -> Self {
        let below = ranks[0].saturating_sub(others);
        Self { values: values[below..values.len().min(ranks[1] + 1)].to_vec(), ranks: ranks.map(|rank| rank - below) }
    }
}

/// A network in which no value is overwritten.
struct Plan {
    width: usize,
    height: usize,
    pixels: usize,
    comparisons: Vec<[Value; 2]>,
    /// The pixels of ranges of rows, in order.
    sorted: HashMap<Range<usize>, Vec<Value>>,
    middles: [[Value; 2]; RUN],
}

impl Plan {
    /// Finds the middles of `outputs`. `candidates` are from the rows that are `merged` already.
    fn select(&mut self, outputs: Range<usize>, mut merged: Range<usize>, mut candidates: Candidates) {
        let shared = outputs.end - 1..outputs.start + self.height;
        if !shared.is_empty() {
            let rows = match merged.is_empty() {
                true => shared.clone(),
                false if shared.start < merged.start => shared.start..merged.start,
                false => merged.end..shared.end,
            };
            let unseen = (self.height - shared.len()) * self.width;
            let added = Candidates::trimmed(&self.sort_rows(rows), candidates.ranks, unseen + candidates.values.len());
            let values = self.merge(&candidates.values, &added.values);
            (merged, candidates) = (shared, Candidates::trimmed(&values, added.ranks, unseen));
        }
        if outputs.len() == 1 {
            self.middles[outputs.start] = candidates.ranks.map(|rank| candidates.values[rank]);
            return;
        }
        let half = outputs.start + outputs.len() / 2;
        self.select(
            outputs.start..half,
            merged.clone(),
            Candidates { values: candidates.values.clone(), ..candidates },
        );
        self.select(half..outputs.end, merged, candidates);
    }

    fn sort_rows(&mut self, rows: Range<usize>) -> Vec<Value> {
        if let Some(values) = self.sorted.get(&rows) {
            return values.clone();
        }
        // Ranges that are cut at the same places share their parts.
        let values = match (rows.start + 1..rows.end).max_by_key(|cut| (cut + 1).trailing_zeros()) {
            Some(cut) => {
                let (upper, lower) = (self.sort_rows(rows.start..cut), self.sort_rows(cut..rows.end));
                self.merge(&upper, &lower)
            }
            None => self.sort(&(rows.start * self.width..rows.end * self.width).map(|pixel| pixel as Value).gather()),
        };
        self.sorted.insert(rows, values.clone());
        values
    }

    fn sort(&mut self, values: &[Value]) -> Vec<Value> {
        if values.len() == 1 {
            return values.to_vec();
        }
        let (front, back) = values.split_at(values.len() / 2);
        let (front, back) = (self.sort(front), self.sort(back));
        self.merge(&front, &back)
    }

    fn merge(&mut self, a: &[Value], b: &[Value]) -> Vec<Value> {
        let count = a.len() + b.len();
        let mut values = vec![0; 2 * count];
        let (out, spare) = values.split_at_mut(count);
        self.merge_every(0, a, b, out, spare);
        values.truncate(count);
        values
    }

    /// Batcher's odd-even merge of every `2^power`-th value of two lists. `spare` is as long as `out`.
    fn merge_every(&mut self, power: u32, a: &[Value], b: &[Value], out: &mut [Value], spare: &mut [Value]) {
        let stride = 1 << power;
        if a.is_empty() || b.is_empty() {
            let only = if a.is_empty() { b } else { a };
            return out.iter_mut().enumerate().for_each(|(i, out)| *out = only[i << power]);
        }
        if out.len() == 2 {
            return out.copy_from_slice(&self.compare(a[0], b[0]));
        }
        let count = [a, b].map(|list| (list.len() + 2 * stride - 1) >> (power + 1)).iter().sum();
        let ((evens, odds), (front, back)) = (spare.split_at_mut(count), out.split_at_mut(count));
        self.merge_every(power + 1, a, b, evens, front);
        self.merge_every(power + 1, &a[stride.min(a.len())..], &b[stride.min(b.len())..], odds, back);
        out[0] = evens[0];
        for (i, pair) in out[1..].chunks_mut(2).enumerate() {
            match (odds.get(i), evens.get(i + 1)) {
                (Some(&odd), Some(&even)) => pair.copy_from_slice(&self.compare(odd, even)),
                (odd, even) => pair[0] = *odd.or(even).expect("one value is left"),
            }
        }
    }

    fn compare(&mut self, a: Value, b: Value) -> [Value; 2] {
        let least = (self.pixels + 2 * self.comparisons.len()) as Value;
        memory::push(&mut self.comparisons, [a, b]);
        [least, least + 1]
    }

    /// Leaves out the comparisons that lead to no middle, and lets a slot be used again after its value's last reader.
    fn in_slots(self) -> Network {
        const UNREAD: u32 = u32::MAX;
        const KEPT: u32 = u32::MAX - 1;
        let mut last_reader = memory::filled(UNREAD, self.pixels + 2 * self.comparisons.len());
        self.middles.as_flattened().iter().for_each(|&value| last_reader[value as usize] = KEPT);
        let results = |index: usize| [0, 1].map(|i| self.pixels + 2 * index + i);
        let mut needed = memory::with_capacity(self.comparisons.len());
        for (index, operands) in self.comparisons.iter().enumerate().rev() {
            if results(index).iter().any(|&value| last_reader[value] != UNREAD) {
                needed.push(index);
                for &value in operands {
                    let reader = &mut last_reader[value as usize];
                    *reader = if *reader == UNREAD { index as u32 } else { *reader };
                }
            }
        }

        // What nothing reads goes to a slot of its own.
        let (unread, mut slots) = (self.pixels as u16, self.pixels + 1);
        let mut slot_of = (0..last_reader.len()).map(|value| value.min(self.pixels) as u16).gather();
        let (mut comparisons, mut free) = (memory::with_capacity(needed.len()), Vec::new());
        for &index in needed.iter().rev() {
            let [a, b] = self.comparisons[index].map(|value| {
                if last_reader[value as usize] == index as u32 {
                    free.push(slot_of[value as usize]);
                }
                slot_of[value as usize]
            });
            let [least, greatest] = results(index).map(|value| {
                if last_reader[value] == UNREAD {
                    return unread;
                }
                slot_of[value] = free.pop().unwrap_or_else(|| {
                    slots += 1;
                    u16::try_from(slots - 1).expect("the window is small")
                });
                slot_of[value]
            });
            comparisons.push([a, b, least, greatest]);
        }
        Network { comparisons, middles: self.middles.map(|pair| pair.map(|value| slot_of[value as usize])), slots }
    }
}
