//! Sums of 8-bit and 16-bit integers and of their products on the CPU, in instructions that add neighbours without
//! widening each element first.
//!
//! Those take bytes as unsigned and shorts as signed. Other elements have their top bit flipped, which adds a constant
//! to each, and the totals are put right for that.

use fearless_simd::{Bytes, Select, Simd, SimdBase};
use oxpp_base::Element;
use oxpp_base::simd::blockwise::dot_shorts;
use oxpp_base::simd::byte_sums::{add_byte_products, add_bytes, factor_offset, vectors_by_channel, words_by_channel};
use oxpp_base::simd::dispatch;
use oxpp_loops::reduce::{CHANNELS, Lanes, NO_TOTALS, Total, Totals};

use crate::norm::{NORM_OF_BOTH, NORM_OF_DIFFERENCE, NORM_OF_IMAGE};

/// The two numbers are the images' elements. With a `NORM_OF_` constant they are the magnitudes that it names.
pub const OF_VALUES: u32 = NORM_OF_BOTH + 1;

/// The sum of the first number. The totals are those that are asked for, in the order of these bits.
pub const FIRST: u32 = 1;
pub const SECOND: u32 = 2;
pub const FIRST_SQUARED: u32 = 4;
pub const SECOND_SQUARED: u32 = 8;
pub const PRODUCT: u32 = 16;
pub const ALL: u32 = 31;

const FIELDS: usize = 5;
/// The numbers that the last three multiply.
const FACTORS: [[usize; 2]; 3] = [[0, 0], [1, 1], [0, 1]];
/// It makes any sum of two products of `i16`s an unsigned 32-bit number.
const BIAS: i32 = i32::MAX - 0xffff;
/// No 32-bit lane overflows within this many rounds, and no tile has more.
const MOST_ROUNDS: i64 = 1 << 14;

/// A field's lanes, summed by their index modulo four.
type Quarters = [i64; CHANNELS];

/// Whether [`sums`] takes this type.
pub const fn takes<T: Element>() -> bool {
    size_of::<T>() <= 2
}

/// Each channel's `WANTED` sums.
pub fn sums<T: Element, const OF: u32, const WANTED: u32>(lanes: Lanes<'_>) -> Totals {
    match lanes.channels() {
        1 => dispatch!(lanes.token, simd => sums_at::<_, T, OF, WANTED, 1>(simd, &lanes)),
        3 => dispatch!(lanes.token, simd => sums_at::<_, T, OF, WANTED, 3>(simd, &lanes)),
        _ => dispatch!(lanes.token, simd => sums_at::<_, T, OF, WANTED, 4>(simd, &lanes)),
    }
}

/// A round is three vectors, each with sums of its own. Two channels are taken as four.
#[inline(always)]
fn sums_at<S: Simd, T: Element, const OF: u32, const WANTED: u32, const PERIOD: usize>(
    simd: S,
    lanes: &Lanes<'_>,
) -> Totals {
    let (bytes, zeros) = (size_of::<T>(), S::u8s::splat(simd, 0));
    let is_flipped = (OF == OF_VALUES && T::TYPE.is_signed()) == (bytes == 1);
    // Putting a product right may take its factors' sums.
    let factors = if WANTED & PRODUCT != 0 { FIRST | SECOND } else { WANTED / FIRST_SQUARED };
    let needed = if is_flipped || (bytes == 1 && factor_offset::<S>() != 0) { WANTED | factors } else { WANTED };
    let (mut sums, mut rounds) = ([Sums::new(simd); 3], 0);
    lanes.for_each_round(
        3 * S::u8s::LEN / bytes,
        true,
        #[inline(always)]
        |a: &[T], b: &[T], chosen| {
            let (mut firsts, mut seconds) = ([zeros; 3], [zeros; 3]);
            for vector in 0..3 {
                [firsts[vector], seconds[vector]] = numbers::<S, T, OF>(simd, [a, b], chosen, vector);
            }
            let firsts = arranged::<S, PERIOD>(simd, firsts, bytes, is_flipped);
            let seconds = arranged::<S, PERIOD>(simd, seconds, bytes, is_flipped);
            sums[0].add::<T, PERIOD>(simd, needed, [firsts[0], seconds[0]]);
            sums[1].add::<T, PERIOD>(simd, needed, [firsts[1], seconds[1]]);
            sums[2].add::<T, PERIOD>(simd, needed, [firsts[2], seconds[2]]);
            rounds += 1;
        },
    );
    assert!(rounds <= MOST_ROUNDS);
    let raw = RawSums {
        fields: [sums[0].quarters::<T>(needed), sums[1].quarters::<T>(needed), sums[2].quarters::<T>(needed)],
        count: rounds * (3 * S::u8s::LEN / bytes) as i64,
        flip: if !is_flipped { 0 } else { [128, -32768][bytes - 1] },
        factor_offset: if bytes == 1 { factor_offset::<S>().into() } else { 0 },
        is_biased: bytes == 2,
    };
    raw.totals(lanes.channels(), WANTED)
}

/// Both numbers of one vector of a round. They are zero where an element does not count.
#[inline(always)]
fn numbers<S: Simd, T: Element, const OF: u32>(
    simd: S,
    [a, b]: [&[T]; 2],
    chosen: Option<&[u8]>,
    vector: usize,
) -> [S::u8s; 2] {
    let (width, zeros) = (S::u8s::LEN / size_of::<T>(), S::u8s::splat(simd, 0));
    let a = S::u8s::from_slice(simd, bytemuck::cast_slice(&a[vector * width..][..width]));
    let b = S::u8s::from_slice(simd, bytemuck::cast_slice(&b[vector * width..][..width]));
    let (first, second) = match OF {
        NORM_OF_IMAGE => (magnitudes::<S, T>(a), zeros),
        NORM_OF_DIFFERENCE | NORM_OF_BOTH => (distances::<S, T>(a, b), magnitudes::<S, T>(b)),
        _ => (a, b),
    };
    let Some(chosen) = chosen else { return [first, second] };
    let chosen = &chosen[vector * width..][..width];
    let kept = if size_of::<T>() == 1 {
        S::u8s::from_slice(simd, chosen).simd_eq(zeros).select(zeros, S::u8s::splat(simd, 0xff))
    } else {
        S::i16s::from_fn(
            simd,
            #[inline(always)]
            |lane| -i16::from(chosen[lane] != 0),
        )
        .to_bytes()
    };
    [first & kept, second & kept]
}

/// So that each 32-bit lane has one channel.
#[inline(always)]
fn arranged<S: Simd, const PERIOD: usize>(simd: S, round: [S::u8s; 3], bytes: usize, is_flipped: bool) -> [S::u8s; 3] {
    let top_bits = S::u16s::splat(simd, if !is_flipped { 0 } else { [0x8080, 0x8000][bytes - 1] }).to_bytes();
    let [a, b, c] = [round[0] ^ top_bits, round[1] ^ top_bits, round[2] ^ top_bits];
    match PERIOD {
        1 => [a, b, c],
        3 => vectors_by_channel(simd, [a, b, c], bytes),
        _ => [words_by_channel(simd, a, bytes), words_by_channel(simd, b, bytes), words_by_channel(simd, c, bytes)],
    }
}

/// `|a - b|` of `T`s, as unsigned numbers.
#[inline(always)]
fn distances<S: Simd, T: Element>(a: S::u8s, b: S::u8s) -> S::u8s {
    macro_rules! of {
        ($lanes:ident) => {{
            let (a, b) = (S::$lanes::from_bytes(a), S::$lanes::from_bytes(b));
            (a.max(b) - a.min(b)).to_bytes()
        }};
    }
    match (size_of::<T>(), T::TYPE.is_signed()) {
        (1, false) => of!(u8s),
        (1, true) => of!(i8s),
        (_, false) => of!(u16s),
        (_, true) => of!(i16s),
    }
}

/// `|a|` of `T`s, as unsigned numbers.
#[inline(always)]
fn magnitudes<S: Simd, T: Element>(a: S::u8s) -> S::u8s {
    match (size_of::<T>(), T::TYPE.is_signed()) {
        (_, false) => a,
        (1, true) => S::i8s::from_bytes(a).abs().to_bytes(),
        (_, true) => S::i16s::from_bytes(a).abs().to_bytes(),
    }
}

/// The running sums of one vector of each round.
#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    lanes: [S::i32s; FIELDS],
    /// Products of shorts outgrow their lanes. So each pair of lanes is added as one number, and its upper lane also here.
    uppers: [S::u64s; FIELDS],
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { lanes: [S::i32s::splat(simd, 0); FIELDS], uppers: [S::u64s::splat(simd, 0); FIELDS] }
    }

    #[inline(always)]
    fn add<T, const PERIOD: usize>(&mut self, simd: S, needed: u32, numbers: [S::u8s; 2]) {
        for field in 0..FIELDS {
            if needed >> field & 1 == 0 {
                continue;
            }
            let sums = self.lanes[field];
            let [a, b] = if field < 2 { [field; 2] } else { FACTORS[field - 2] };
            let shorts = (S::i16s::from_bytes(numbers[a]), S::i16s::from_bytes(numbers[b]));
            self.lanes[field] = match (size_of::<T>(), field) {
                (1, 0 | 1) => add_bytes(simd, sums, numbers[a], PERIOD == 4),
                (1, _) => add_byte_products(simd, sums, numbers[a], numbers[b]),
                (_, 0 | 1) => sums + dot_shorts(simd, shorts.0, S::i16s::splat(simd, 1)),
                _ => {
                    let pairs: S::u64s =
                        (dot_shorts(simd, shorts.0, shorts.1) + if a == b { 0 } else { BIAS }).bitcast();
                    self.uppers[field] += pairs >> 32;
                    (sums.bitcast::<S::u64s>() + pairs).bitcast()
                }
            };
        }
    }

    #[inline(always)]
    fn quarters<T>(&self, needed: u32) -> [Quarters; FIELDS] {
        let mut quarters = [[0; CHANNELS]; FIELDS];
        for (field, quarters) in quarters.iter_mut().enumerate() {
            if needed >> field & 1 == 0 {
                continue;
            }
            let (lanes, uppers) = (self.lanes[field], self.uppers[field]);
            if size_of::<T>() == 2 && field >= 2 {
                let lowers = lanes.bitcast::<S::u64s>() - (uppers << 32);
                for pair in 0..S::u64s::LEN {
                    quarters[pair % 2 * 2] += lowers[pair] as i64;
                    quarters[pair % 2 * 2 + 1] += uppers[pair] as i64;
                }
            } else {
                let is_signed = field < 2 || factor_offset::<S>() != 0;
                for block in lanes.as_slice().as_chunks::<CHANNELS>().0 {
                    for lane in 0..CHANNELS {
                        quarters[lane] += if is_signed { block[lane].into() } else { i64::from(block[lane] as u32) };
                    }
                }
            }
        }
        quarters
    }
}

/// What the instructions have summed.
struct RawSums {
    /// Of each vector of a round.
    fields: [[Quarters; FIELDS]; 3],
    /// The elements of all channels, with those that were made zero.
    count: i64,
    /// What flipping has added to each number.
    flip: i64,
    factor_offset: i64,
    /// Whether each two of [`PRODUCT`]'s terms have had [`BIAS`] added.
    is_biased: bool,
}

impl RawSums {
    #[inline(never)]
    fn totals(&self, channels: usize, wanted: u32) -> Totals {
        let (mut totals, count, flip) = (NO_TOTALS, self.count / channels as i64, self.flip);
        for (channel, totals) in totals[..channels].iter_mut().enumerate() {
            let raw = |field: usize| {
                let [a, b, c] = [0, 1, 2].map(|vector| self.fields[vector][field]);
                let quarters: Quarters = std::array::from_fn(|lane| a[lane] + b[lane] + c[lane]);
                match channels {
                    1 => quarters.iter().sum(),
                    2 => quarters[channel] + quarters[channel + 2],
                    3 => self.fields[channel][field].iter().sum(),
                    _ => quarters[channel],
                }
            };
            let sums: [i64; 2] = [raw(0), raw(1)];
            for (total, field) in totals.iter_mut().zip((0..FIELDS).filter(|field| wanted >> field & 1 != 0)) {
                *total = Total::of_sum(if field < 2 {
                    sums[field] - flip * count
                } else {
                    let [a, b] = FACTORS[field - 2];
                    let bias = if self.is_biased && a != b { count / 2 * i64::from(BIAS) } else { 0 };
                    raw(field) - bias + self.factor_offset * sums[a] - flip * (sums[a] + sums[b] - flip * count)
                });
            }
        }
        totals
    }
}

#[cfg(test)]
mod tests;
