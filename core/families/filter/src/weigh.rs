//! A convolution's sums on the CPU. As on the GPU, a vector of the source serves several output rows.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::fold::load;
use oxpp_loops::window::fold::{Lane, Term};

/// Output rows that are made at once.
pub const ROWS: usize = 4;
/// Vectors across that are made at once.
const VECTORS: usize = 2;
/// The most taps that stay in registers beside the sums.
const LONGEST: usize = 7;

/// A few taps, one below another.
struct Stack<A> {
    row: usize,
    offset: usize,
    /// It is odd, since each length has its own code.
    length: usize,
    taps: [A; LONGEST],
}

/// A window's terms, in their order.
pub struct Stacks<A>(Vec<Stack<A>>);

impl<A: Lane> Stacks<A> {
    pub fn new(terms: &[Term<A>]) -> Self {
        let mut stacks = Vec::new();
        for mut rest in terms.chunk_by(|a, b| (a.row + 1, a.offset) == (b.row, b.offset)) {
            while let Some(&Term { row, offset, .. }) = rest.first() {
                let length = (rest.len().min(LONGEST) - 1) / 2 * 2 + 1;
                let taps = std::array::from_fn(|i| rest.get(i).map_or(A::default(), |term| term.tap));
                memory::push(&mut stacks, Stack { row, offset, length, taps });
                rest = &rest[length..];
            }
        }
        Self(stacks)
    }

    /// Makes the sums of `scalars`, and more up to a whole block of vectors, in [`ROWS`] rows of `out`.
    pub fn weigh<W: Copy + Into<A>>(
        &self,
        token: Token,
        rows: &[&[W]],
        scalars: Range<usize>,
        out: &mut [A],
        pitch: usize,
    ) {
        dispatch!(token, simd => self.weigh_in(simd, rows, scalars, out, pitch));
    }

    #[inline(always)]
    fn weigh_in<S: Simd, W: Copy + Into<A>>(
        &self,
        simd: S,
        rows: &[&[W]],
        scalars: Range<usize>,
        out: &mut [A],
        pitch: usize,
    ) {
        let (lanes, first, count) = (A::Vector::<S>::LEN, scalars.start, scalars.len());
        let length = count.next_multiple_of(VECTORS * lanes);
        let shortest = rows.iter().map(|row| row.len()).min().unwrap_or(0);
        let fits = |stack: &Stack<A>| {
            first + stack.offset + length <= shortest && stack.row + stack.length + ROWS - 1 <= rows.len()
        };
        assert!((ROWS - 1) * pitch + length <= out.len() && self.0.iter().all(fits));
        for x in (0..length).step_by(VECTORS * lanes) {
            let mut sums = [[A::Vector::<S>::splat(simd, A::default()); VECTORS]; ROWS];
            for stack in &self.0 {
                // SAFETY: the assertion covers every stack of the last block.
                unsafe {
                    match stack.length {
                        1 => stack.add::<S, W, 1>(simd, rows, first + x, &mut sums),
                        3 => stack.add::<S, W, 3>(simd, rows, first + x, &mut sums),
                        5 => stack.add::<S, W, 5>(simd, rows, first + x, &mut sums),
                        _ => stack.add::<S, W, LONGEST>(simd, rows, first + x, &mut sums),
                    }
                }
            }
            for i in 0..ROWS * VECTORS {
                let place = i / VECTORS * pitch + x + i % VECTORS * lanes;
                // SAFETY: the assertion covers the last block.
                sums[i / VECTORS][i % VECTORS].store_slice(unsafe { out.get_unchecked_mut(place..place + lanes) });
            }
        }
    }
}

impl<A: Lane> Stack<A> {
    /// # Safety
    /// `N` must be the stack's length, and `rows` must hold its terms of a block at `x`.
    #[inline(always)]
    unsafe fn add<S: Simd, W: Copy + Into<A>, const N: usize>(
        &self,
        simd: S,
        rows: &[&[W]],
        x: usize,
        sums: &mut [[A::Vector<S>; VECTORS]; ROWS],
    ) {
        // Source row j is term j - r of output row r. The compiler would leave a loop of this size rolled.
        macro_rules! add_rows {
            ($($j:literal)*) => {$(
                if $j < N + ROWS - 1 {
                    for v in 0..VECTORS {
                        let first = x + self.offset + v * A::Vector::<S>::LEN;
                        // SAFETY: row `j` is within the stack's `N + ROWS - 1`, which `rows` holds.
                        let value = unsafe { load::<S, W, A>(simd, rows.get_unchecked(self.row + $j), first) };
                        for r in 0..ROWS {
                            if let Some(tap) = self.taps[..N].get(usize::wrapping_sub($j, r)) {
                                sums[r][v] = A::multiply_add::<S>(value, SimdBase::splat(simd, *tap), sums[r][v]);
                            }
                        }
                    }
                }
            )*};
        }
        add_rows!(0 1 2 3 4 5 6 7 8 9);
    }
}
