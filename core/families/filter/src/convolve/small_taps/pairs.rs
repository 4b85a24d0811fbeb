//! Any window's terms, in pairs and a row of outputs at a time.

use bytemuck::cast_slice_mut;
use fearless_simd::{Simd, SimdBase};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_loops::window::fold::Term;
use oxpp_loops::window::{Block, HostCall, Load};

use super::{Finish, add, weigh_pair};

/// The taps' magnitudes add up to less than 128, and none is zero.
const MOST_PAIRS: usize = 64;

/// `N` is the bytes of a `D`.
pub fn convolve<D: Scalar, const N: usize>(call: &HostCall<'_>, terms: &[Term<i8>], finish: Finish, cost: usize) {
    // Short lists have their own code, which keeps them in registers.
    type Weigh = fn(&Block<'_, u8>, &[[Term<i8>; 2]], Finish, &mut Buffer);
    let (weigh, count): (Weigh, _) = match terms.len().div_ceil(2) {
        ..=2 => (weigh::<D, N, 2>, 2),
        3 => (weigh::<D, N, 3>, 3),
        4 | 5 => (weigh::<D, N, 5>, 5),
        count => (weigh::<D, N, MOST_PAIRS>, count),
    };
    let mut pairs = vec![[Term { row: 0, offset: 0, tap: 0 }; 2]; count];
    pairs.as_flattened_mut()[..terms.len()].copy_from_slice(terms);
    call.walk::<u8>(cost, Load::InPlace, &|block, [spare, ..]| weigh(block, &pairs, finish, spare))
}

fn weigh<D: Scalar, const N: usize, const PAIRS: usize>(
    block: &Block<'_, u8>,
    pairs: &[[Term<i8>; 2]],
    finish: Finish,
    spare: &mut Buffer,
) {
    let length = block.scalars().next_multiple_of(CHUNK);
    let reach = length + (block.call.x.window - 1) * block.call.channels;
    assert!(block.rows[..block.count + block.call.y.window - 1].iter().all(|row| row.len() >= reach));
    dispatch!(block.token, simd => {
        let (pairs, finish) = (if PAIRS == MOST_PAIRS { pairs } else { &pairs[..PAIRS] }, finish);
        let mut placed = [Pair::ABSENT; PAIRS];
        for r in 0..block.count {
            let (placed, rows) = (&mut placed[..pairs.len()], &block.rows[r..]);
            for (placed, [a, b]) in placed.iter_mut().zip(pairs) {
                let starts = [rows[a.row].as_ptr().wrapping_add(a.offset), rows[b.row].as_ptr().wrapping_add(b.offset)];
                *placed = Pair { starts, taps: [a.tap, b.tap] };
            }
            // SAFETY: the terms lie within the window, so the assertion covers the last chunk of each.
            block.store_each(simd, r, spare, #[inline(always)] |first| unsafe {
                weigh_chunk::<_, D, N>(simd, placed, first, finish)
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
unsafe fn weigh_chunk<S: Simd, D: Scalar, const N: usize>(
    simd: S,
    pairs: &[Pair],
    first: usize,
    finish: Finish,
) -> [D; CHUNK] {
    let lanes = S::u8s::LEN;
    let mut sums = [[S::i16s::splat(simd, 0); 2]; CHUNK / 16];
    let sums = &mut sums[..CHUNK / lanes];
    for &Pair { starts, taps } in pairs {
        // SAFETY: a chunk is readable at `first` from each start.
        let [a, b]: [&[u8; CHUNK]; 2] = unsafe { [&*starts[0].add(first).cast(), &*starts[1].add(first).cast()] };
        for (v, sums) in sums.iter_mut().enumerate() {
            let (a, b) = (&a[v * lanes..][..lanes], &b[v * lanes..][..lanes]);
            *sums = add::<S>(*sums, weigh_pair(simd, [S::u8s::from_slice(simd, a), S::u8s::from_slice(simd, b)], taps));
        }
    }
    let (mut vectors, mut results) = ([[S::u8s::splat(simd, 0); N]; CHUNK / 16], [D::zeroed(); CHUNK]);
    finish.apply(simd, sums, &mut vectors);
    for (vector, bytes) in vectors.as_flattened().iter().zip(cast_slice_mut(&mut results).chunks_exact_mut(lanes)) {
        vector.store_slice(bytes);
    }
    results
}
