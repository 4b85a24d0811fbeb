//! Convolutions of bytes whose sums fit 16 bits. One instruction weighs two terms, and the work goes a row at a
//! time, which is what memory likes.

use std::any::TypeId;
use std::array::from_fn;
use std::hint::black_box;

use bytemuck::cast_slice_mut;
use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::blockwise::{dot_bytes, high_products, in_order, pack_shorts, zip_high, zip_low};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_loops::window::fold::Term;
use oxpp_loops::window::lanewise::map_chunk;
use oxpp_loops::window::{Block, HostCall, Load};

use crate::division::Quotient;

/// The taps' magnitudes add up to less than 128, and none is zero.
const MOST_PAIRS: usize = 64;
/// Terms that take as long as moving a byte.
const TERMS_PER_COST: usize = 10;

/// A call's terms, bias and divisor, with the divisor's sign moved to the taps.
struct Weighing {
    pairs: Vec<[Term<i8>; 2]>,
    bias: i16,
    division: Option<Division>,
}

pub fn convolve<D: Scalar>(call: &HostCall<'_>, terms: &[Term<i32>], quotient: Quotient) {
    // Short lists have their own code, which keeps them in registers.
    let (weigh, count): (fn(&Block<'_, u8>, &Weighing, &mut Buffer), _) = match terms.len().div_ceil(2) {
        ..=2 => (weigh::<D, 2>, 2),
        3 => (weigh::<D, 3>, 3),
        4 | 5 => (weigh::<D, 5>, 5),
        count => (weigh::<D, MOST_PAIRS>, count),
    };
    let sign = quotient.sign();
    let mut pairs = vec![[Term { row: 0, offset: 0, tap: 0 }; 2]; count];
    for (narrow, &Term { row, offset, tap }) in pairs.as_flattened_mut().iter_mut().zip(terms) {
        *narrow = Term { row, offset, tap: i8::try_from(sign * tap).expect("the sums fit 16 bits") };
    }
    let bias = i16::try_from(quotient.bias).expect("the sums fit 16 bits");
    let weighing = Weighing { pairs, bias, division: Division::by(quotient.divisor.value) };
    let cost = terms.len().div_ceil(TERMS_PER_COST);
    call.walk::<u8>(cost, Load::InPlace, &|block, [spare, ..]| weigh(block, &weighing, spare))
}

fn weigh<D: Scalar, const PAIRS: usize>(block: &Block<'_, u8>, weighing: &Weighing, spare: &mut Buffer) {
    let length = block.scalars().next_multiple_of(CHUNK);
    let reach = length + (block.call.x.window - 1) * block.call.channels;
    assert!(block.rows[..block.count + block.call.y.window - 1].iter().all(|row| row.len() >= reach));
    dispatch!(block.token, simd => {
        let Weighing { ref pairs, bias, division } = *weighing;
        let pairs = if PAIRS == MOST_PAIRS { &pairs[..] } else { &pairs[..PAIRS] };
        let mut placed = [Pair::ABSENT; PAIRS];
        for r in 0..block.count {
            let (placed, rows) = (&mut placed[..pairs.len()], &block.rows[r..]);
            for (placed, [a, b]) in placed.iter_mut().zip(pairs) {
                let starts = [rows[a.row].as_ptr().wrapping_add(a.offset), rows[b.row].as_ptr().wrapping_add(b.offset)];
                *placed = Pair { starts, taps: [a.tap, b.tap] };
            }
            // SAFETY: the terms lie within the window, so the assertion covers the last chunk of each.
            block.store_each(simd, r, spare, #[inline(always)] |first| unsafe {
                weigh_chunk::<_, D>(simd, placed, first, bias, division)
            });
        }
    });
}

/// Two terms of a row's first output.
#[derive(Clone, Copy)]
struct Pair {
    starts: [*const u8; 2],
    taps: [i8; 2],
}

impl Pair {
    const ABSENT: Self = Self { starts: [std::ptr::null(); 2], taps: [0; 2] };
}

/// # Safety
/// A chunk must be readable at `first` from each start.
#[inline(always)]
unsafe fn weigh_chunk<S: Simd, D: Scalar>(
    simd: S,
    pairs: &[Pair],
    first: usize,
    bias: i16,
    division: Option<Division>,
) -> [D; CHUNK] {
    let lanes = S::u8s::LEN;
    let mut sums = [[S::i16s::splat(simd, bias); 2]; CHUNK / 16];
    let sums = &mut sums[..CHUNK / lanes];
    for &Pair { starts, taps } in pairs {
        // SAFETY: a chunk is readable at `first` from each start.
        let [a, b]: [&[u8; CHUNK]; 2] = from_fn(
            #[inline(always)]
            |i| unsafe { &*starts[i].add(first).cast() },
        );
        for (v, [low, high]) in sums.iter_mut().enumerate() {
            let (a, b) = (
                S::u8s::from_slice(simd, &a[v * lanes..][..lanes]),
                S::u8s::from_slice(simd, &b[v * lanes..][..lanes]),
            );
            *low += dot_bytes(simd, zip_low::<S>(a, b), taps);
            *high += dot_bytes(simd, zip_high::<S>(a, b), taps);
        }
    }
    let to_bytes = TypeId::of::<D>() == TypeId::of::<u8>();
    if let Some(division) = division {
        // Hoisted out of the loop, the reciprocal would be widened, and the compiler lose the 16-bit product.
        let division = Division { reciprocal: black_box(division.reciprocal), ..division };
        for sum in sums.as_flattened_mut() {
            *sum = if to_bytes { division.of_magnitudes(simd, sum.max(0)) } else { division.of(simd, *sum, bias) };
        }
    }
    if to_bytes {
        let mut results = [D::zeroed(); CHUNK];
        for (halves, bytes) in sums.iter().zip(cast_slice_mut(&mut results).chunks_exact_mut(lanes)) {
            pack_shorts(simd, *halves).store_slice(bytes);
        }
        return results;
    }
    let mut ordered = [0; CHUNK];
    for (halves, shorts) in sums.iter().zip(ordered.chunks_exact_mut(lanes)) {
        let ([low, high], (front, back)) = (in_order(simd, *halves), shorts.split_at_mut(lanes / 2));
        low.store_slice(front);
        high.store_slice(back);
    }
    map_chunk(&ordered, i16::cast)
}

/// Truncating division of 16-bit numbers. The reciprocal is rounded up, by too little to reach the next quotient.
#[derive(Clone, Copy)]
struct Division {
    reciprocal: u16,
    shift: u32,
}

impl Division {
    /// `None` for 1.
    fn by(divisor: u32) -> Option<Self> {
        // No sum reaches this, so a larger divisor gives the same zeros.
        let divisor = divisor.min(1 << 15);
        let shift = divisor.saturating_sub(1).checked_ilog2()?;
        Some(Self { reciprocal: (1_u32 << (16 + shift)).div_ceil(divisor) as u16, shift })
    }

    #[inline(always)]
    fn of_magnitudes<S: Simd>(self, simd: S, magnitudes: S::i16s) -> S::i16s {
        (high_products(simd, magnitudes.bitcast(), self.reciprocal) >> self.shift).bitcast()
    }

    #[inline(always)]
    fn of<S: Simd>(self, simd: S, sums: S::i16s, bias: i16) -> S::i16s {
        // The sums began with the bias, which belongs to their magnitudes.
        let sums = sums - bias;
        let negative = sums >> 15;
        (self.of_magnitudes(simd, sums.abs() + bias) ^ negative) - negative
    }
}

#[cfg(test)]
mod tests {
    use super::Division;

    #[test]
    fn every_quotient_is_exact() {
        assert!(Division::by(1).is_none());
        for divisor in (2..=1 << 15).chain([(1 << 15) + 1, 1 << 16, 1 << 31]) {
            let Division { reciprocal, shift } = Division::by(divisor).unwrap();
            // The product rises with the sum, so it can only go wrong beside a multiple.
            let edges =
                (0..1 << 15).step_by(divisor as usize).flat_map(|multiple: u32| [multiple.max(1) - 1, multiple]);
            for sum in edges.chain([0x7fff]) {
                assert_eq!((sum * u32::from(reciprocal)) >> 16 >> shift, sum / divisor, "{sum} / {divisor}");
            }
        }
    }
}
