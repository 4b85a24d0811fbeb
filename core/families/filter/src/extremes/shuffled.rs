//! The greatest key of a small full square on the CPU. Its time is that of its unaligned loads, so it loads only
//! its first and last columns. Between them, the blocks of those two vectors hold the other columns of their windows.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::simd::channels::has_byte_shuffle;
use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_loops::window::squares::{ROWS, Squares, store_squares};
use oxpp_loops::window::{Block, WindowCall};

use crate::keys::Key;

/// For the first column and for the last: the bytes that lie one pixel and two pixels nearer the other. A byte whose
/// block has none stands for itself, which does a maximum no harm.
pub struct Shuffles([[[u8; CHUNK]; 2]; 2]);

#[inline(always)]
pub fn is_shuffling<S: Simd>(_: S) -> bool {
    has_byte_shuffle::<S>()
}

impl Shuffles {
    /// `None` if the two columns' blocks would leave a gap.
    pub fn of(call: &WindowCall<'_>, side: usize) -> Option<Self> {
        let pixel = (call.channels * call.element_bytes) as isize;
        let nearer = |bytes: isize| {
            let own = |i: usize| i % BLOCK;
            std::array::from_fn(|i| own(i).checked_add_signed(bytes).filter(|at| *at < BLOCK).unwrap_or(own(i)) as u8)
        };
        ((side - 1) * pixel as usize <= BLOCK).then(|| Self([pixel, -pixel].map(|step| [step, 2 * step].map(nearer))))
    }

    /// Makes and stores a block's outputs.
    #[inline(always)]
    pub fn store<S: Simd, K: Key, const SIDE: usize>(
        &self,
        simd: S,
        block: &Block<'_, K>,
        spare: &mut Buffer,
        flip: u32,
    ) {
        let mut orders = [[<K::Vector<S> as SimdBase<S>>::ByteVector::splat(simd, 0); 2]; 2];
        for (order, bytes) in orders.as_flattened_mut().iter_mut().zip(self.0.as_flattened()) {
            *order = SimdBase::from_slice(simd, &bytes[..S::u8s::LEN]);
        }
        store_squares(
            simd,
            block,
            spare,
            #[inline(always)]
            move |squares: Squares<'_, S, K, SIDE>| {
                let [a, b, c, d] = from_end::<S, K, SIDE>(squares, 0, orders[0], flip);
                let [e, f, g, h] = from_end::<S, K, SIDE>(squares, SIDE - 1, orders[1], flip);
                K::rows_of::<S>([a.max(e), b.max(f), c.max(g), d.max(h)], flip)
            },
        )
    }
}

/// The greatest keys of those of each window's columns that this column's blocks hold.
#[inline(always)]
fn from_end<S: Simd, K: Key, const SIDE: usize>(
    squares: Squares<'_, S, K, SIDE>,
    column: usize,
    orders: [<K::Vector<S> as SimdBase<S>>::ByteVector; 2],
    flip: u32,
) -> [K::Vector<S>; ROWS] {
    let mut keys = squares.column(column);
    for key in &mut keys {
        *key = K::keys_of::<S>(*key, flip);
    }
    let mut most = down_columns::<S, K, SIDE>(&keys);
    for most in &mut most {
        for order in &orders[..SIDE / 2] {
            *most = most.max(most.swizzle_dyn_within_blocks(*order));
        }
    }
    most
}

/// The greatest of each output row's `SIDE` rows. Two outputs, one above the other, share all of them but one.
#[inline(always)]
pub fn down_columns<S: Simd, K: Key, const SIDE: usize>(rows: &[K::Vector<S>]) -> [K::Vector<S>; ROWS] {
    let mut most = [rows[0]; ROWS];
    for r in [0, 2] {
        let mut shared = rows[r + 1];
        for row in &rows[r + 2..r + SIDE] {
            shared = shared.max(*row);
        }
        (most[r], most[r + 1]) = (shared.max(rows[r]), shared.max(rows[r + SIDE]));
    }
    most
}
