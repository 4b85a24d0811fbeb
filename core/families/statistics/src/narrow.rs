//! Sums of one channel of 8-bit and 16-bit integers on the CPU, in instructions that add neighbours without widening
//! each element first.

use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::Element;
use oxpp_base::simd::blockwise::{dot_shorts, sum_distances};
use oxpp_base::simd::dispatch;
use oxpp_loops::reduce::{Field, Lanes, NO_TOTALS, Total, Totals};

use crate::norm::{NORM_L2, NORM_OF_BOTH, NORM_OF_IMAGE};

/// Whether [`norms`] takes this type.
pub const fn has_norms<T: Element>() -> bool {
    size_of::<T>() <= 2
}

/// Whether [`moments`] does.
pub const fn has_moments<T: Element>() -> bool {
    size_of::<T>() == 2 || (size_of::<T>() == 1 && !T::TYPE.is_signed())
}

/// Whether [`dot`] does.
pub const fn has_dot<T: Element>() -> bool {
    size_of::<T>() == 1 + T::TYPE.is_signed() as usize
}

/// An exact sum of unsigned 32-bit lanes. Each pair is added as one number, and its upper lane also apart.
#[derive(Clone, Copy)]
struct WordSum<S: Simd> {
    pairs: S::u64s,
    uppers: S::u64s,
}

impl<S: Simd> WordSum<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { pairs: S::u64s::splat(simd, 0), uppers: S::u64s::splat(simd, 0) }
    }

    #[inline(always)]
    fn add(&mut self, words: S::i32s) {
        let pairs: S::u64s = words.bitcast();
        (self.pairs, self.uppers) = (self.pairs + pairs, self.uppers + (pairs >> 32));
    }

    #[inline(always)]
    fn total(self) -> i64 {
        (self.pairs - (self.uppers << 32) + self.uppers).reduce_sum() as i64
    }
}

/// Sums of unsigned numbers and of their squares. The compiler drops whichever is not asked for.
#[derive(Clone, Copy)]
struct Powers<S: Simd> {
    /// Of bytes, or of the upper and lower bytes of 16-bit numbers.
    bytes: S::u64s,
    upper_bytes: S::u64s,
    /// A 16-bit number is squared less 2^15, which makes it signed.
    squares: WordSum<S>,
    count: i64,
}

impl<S: Simd> Powers<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zeros = S::u64s::splat(simd, 0);
        Self { bytes: zeros, upper_bytes: zeros, squares: WordSum::new(simd), count: 0 }
    }

    /// The numbers are as wide as `T`.
    #[inline(always)]
    fn add<T>(&mut self, simd: S, numbers: S::u8s) {
        let zeros = S::u8s::splat(simd, 0);
        self.bytes += sum_distances(simd, numbers, zeros);
        if size_of::<T>() == 1 {
            return self.squares.add(byte_products(simd, numbers, numbers));
        }
        let shorts = S::u16s::from_bytes(numbers);
        let signed: S::i16s = (shorts ^ 0x8000).bitcast();
        self.upper_bytes += sum_distances(simd, (shorts >> 8).to_bytes(), zeros);
        self.squares.add(dot_shorts(simd, signed, signed));
        self.count += S::u16s::LEN as i64;
    }

    #[inline(always)]
    fn sum(self) -> i64 {
        (self.bytes + (self.upper_bytes << 8) - self.upper_bytes).reduce_sum() as i64
    }

    #[inline(always)]
    fn squares<T>(self) -> i64 {
        self.squares.total() + if size_of::<T>() == 1 { 0 } else { (self.sum() << 16) - (self.count << 30) }
    }
}

/// Each lane's sum of four products of unsigned bytes.
#[inline(always)]
fn byte_products<S: Simd>(simd: S, a: S::u8s, b: S::u8s) -> S::i32s {
    let (a, b) = (S::u16s::from_bytes(a), S::u16s::from_bytes(b));
    dot_shorts(simd, (a & 0xff).bitcast(), (b & 0xff).bitcast())
        + dot_shorts(simd, (a >> 8).bitcast(), (b >> 8).bitcast())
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

/// Gives `add` each vector of both images, with zeros for the elements that do not count.
#[inline(always)]
fn for_each_vector<S: Simd, T: Element + Field>(simd: S, lanes: &Lanes<'_>, mut add: impl FnMut(S::u8s, S::u8s)) {
    lanes.for_each_round(
        T::LANES,
        true,
        #[inline(always)]
        |a: &[T], b: &[T], chosen| {
            let mut kept: T::Lanes = bytemuck::Zeroable::zeroed();
            for lane in 0..T::LANES {
                let ones = bytemuck::pod_read_unaligned(&[0xff; 8][..size_of::<T>()]);
                kept.as_mut()[lane] = T::choose(chosen.map_or(-1, |chosen| chosen[lane]), ones, T::zeroed());
            }
            for first in (0..size_of::<T::Lanes>()).step_by(S::u8s::LEN) {
                let load = |round: &[T]| S::u8s::from_slice(simd, &bytemuck::cast_slice(round)[first..][..S::u8s::LEN]);
                match chosen {
                    Some(_) => add(load(a) & load(kept.as_ref()), load(b) & load(kept.as_ref())),
                    None => add(load(a), load(b)),
                }
            }
        },
    );
}

#[inline(always)]
fn totals_of<const N: usize>(sums: [i64; N]) -> Totals {
    let mut totals = NO_TOTALS;
    totals[0][..N].copy_from_slice(&sums.map(Total::of_sum));
    totals
}

/// The sum, and with an `N` of 2 the sum of squares.
#[inline(always)]
pub fn moments<T: Element + Field, const N: usize>(lanes: Lanes<'_>) -> Totals {
    totals_of::<N>(dispatch!(lanes.token, simd => moments_at::<_, T, N>(simd, &lanes)))
}

#[inline(always)]
fn moments_at<S: Simd, T: Element + Field, const N: usize>(simd: S, lanes: &Lanes<'_>) -> [i64; N] {
    // A tile has too few vectors for 32-bit sums of pairs to overflow.
    let (mut powers, mut sums, mut squares) = (Powers::new(simd), S::i32s::splat(simd, 0), WordSum::new(simd));
    for_each_vector::<S, T>(
        simd,
        lanes,
        #[inline(always)]
        |a, _| {
            let shorts = S::i16s::from_bytes(a);
            if T::TYPE.is_signed() {
                sums += dot_shorts(simd, shorts, S::i16s::splat(simd, 1));
                squares.add(dot_shorts(simd, shorts, shorts));
            } else {
                powers.add::<T>(simd, a);
            }
        },
    );
    let both = match T::TYPE.is_signed() {
        true => [sums.as_slice().iter().map(|&sum| i64::from(sum)).sum(), squares.total()],
        false => [powers.sum(), powers.squares::<T>()],
    };
    std::array::from_fn(|field| both[field])
}

/// The sums of an L1 or an L2 norm.
#[inline(always)]
pub fn norms<T: Element + Field, const NORM: u32, const OF: u32, const N: usize>(lanes: Lanes<'_>) -> Totals {
    totals_of::<N>(dispatch!(lanes.token, simd => norms_at::<_, T, NORM, OF, N>(simd, &lanes)))
}

#[inline(always)]
fn norms_at<S: Simd, T: Element + Field, const NORM: u32, const OF: u32, const N: usize>(
    simd: S,
    lanes: &Lanes<'_>,
) -> [i64; N] {
    let mut powers = [Powers::new(simd); N];
    for_each_vector::<S, T>(
        simd,
        lanes,
        #[inline(always)]
        |a, b| {
            powers[0].add::<T>(simd, if OF == NORM_OF_IMAGE { magnitudes::<S, T>(a) } else { distances::<S, T>(a, b) });
            if OF == NORM_OF_BOTH {
                powers[N - 1].add::<T>(simd, magnitudes::<S, T>(b));
            }
        },
    );
    let mut sums = [0; N];
    for (sum, powers) in sums.iter_mut().zip(powers) {
        *sum = if NORM == NORM_L2 { powers.squares::<T>() } else { powers.sum() };
    }
    sums
}

/// The sum of products.
#[inline(always)]
pub fn dot<T: Element + Field>(lanes: Lanes<'_>) -> Totals {
    totals_of([dispatch!(lanes.token, simd => dot_at::<_, T>(simd, &lanes))])
}

#[inline(always)]
fn dot_at<S: Simd, T: Element + Field>(simd: S, lanes: &Lanes<'_>) -> i64 {
    /// It makes any sum of two products of `i16`s an unsigned 32-bit number.
    const BIAS: i32 = i32::MAX - 0xffff;
    let (mut sum, mut biases) = (WordSum::new(simd), 0);
    for_each_vector::<S, T>(
        simd,
        lanes,
        #[inline(always)]
        |a, b| {
            if size_of::<T>() == 1 {
                return sum.add(byte_products(simd, a, b));
            }
            sum.add(dot_shorts(simd, S::i16s::from_bytes(a), S::i16s::from_bytes(b)) + BIAS);
            biases += S::i32s::LEN as i64;
        },
    );
    sum.total() - biases * i64::from(BIAS)
}
