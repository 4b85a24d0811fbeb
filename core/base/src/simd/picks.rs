//! Two bytes from anywhere in a row for each lane of a vector, by shuffles that are planned once for all rows.

use fearless_simd::{Bytes, Simd, SimdBase};

use super::blockwise::{BLOCK, from_blocks, turn, unzip_words};
use super::store::{Buffer, CACHE_LINE};
use super::{Token, dispatch};
use crate::os::memory::{self, Gather};

/// The size of piece that means no shuffle: each byte is loaded by itself.
pub const SINGLY: usize = 1;
/// Both SSSE3 and NEON give zero for it.
const ELSEWHERE: u8 = 0x80;

/// A vector is loaded in pieces, as few as hold its lanes' bytes, and then shuffled.
pub struct Picks {
    /// Bytes in a piece: 64, 16, 8, 4 or [`SINGLY`].
    pub piece: usize,
    /// Where each piece is in a row.
    bases: Vec<u32>,
    indices: Buffer,
}

/// The 32-bit lanes in a vector of the level.
pub fn lanes(token: Token) -> usize {
    dispatch!(token, simd => lanes_of(simd))
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    S::i32s::LEN
}

/// Whether [`Picks::new`] can choose pieces of this size at the level. SSE2 has no byte shuffle.
pub const fn has_pieces<S: Simd>(piece: usize) -> bool {
    piece == SINGLY || (piece <= S::u8s::LEN && (S::u8s::LEN > BLOCK || !cfg!(target_arch = "x86_64")))
}

impl Picks {
    /// `offsets` has each lane's two, the lesser first, for whole vectors of the level. They lie within `row_bytes`.
    pub fn new(token: Token, offsets: &[[u32; 2]], row_bytes: usize) -> Self {
        fn allows<S: Simd>(_: S, piece: usize) -> bool {
            has_pieces::<S>(piece)
        }
        let mut sizes = [CACHE_LINE, BLOCK, BLOCK / 2, BLOCK / 4].into_iter();
        let is_allowed = |piece: usize| piece <= row_bytes && dispatch!(token, simd => allows(simd, piece));
        let planned = sizes.find_map(|piece| is_allowed(piece).then(|| Self::in_pieces(offsets, row_bytes, piece))?);
        planned.unwrap_or_else(|| Self {
            piece: SINGLY,
            bases: offsets.as_flattened().iter().copied().gather(),
            indices: Buffer::default(),
        })
    }

    /// `None` if the lanes of one shuffle need more pieces than it holds.
    fn in_pieces(offsets: &[[u32; 2]], row_bytes: usize, piece: usize) -> Option<Self> {
        let (shuffled, last) = (piece.max(BLOCK), (row_bytes - piece) as u32);
        let (mut bases, mut indices) = (memory::filled(0, 4 * offsets.len() / piece), Buffer::default());
        let groups = offsets.chunks_exact(shuffled / 4).zip(bases.chunks_exact_mut(shuffled / piece));
        let shuffles = indices.first::<[u8; 4]>(offsets.len()).chunks_exact_mut(shuffled / 4);
        for ((lanes, bases), shuffle) in groups.zip(shuffles) {
            let mut used = 0;
            for (i, (&[low, high], index)) in lanes.iter().zip(shuffle).enumerate() {
                let holds = |base: u32| low >= base && high - base < piece as u32;
                if used == 0 || !holds(bases[used - 1]) {
                    let base = lanes[i..].iter().fold(last, |base, lane| base.min(lane[0]));
                    *bases.get_mut(used).filter(|_| holds(base))? = base;
                    used += 1;
                }
                let at = |offset: u32| ((used - 1) * piece) as u8 + (offset - bases[used - 1]) as u8;
                *index = [at(low), ELSEWHERE, at(high), ELSEWHERE];
            }
        }
        Some(Self { piece, bases, indices })
    }

    /// For a loop, which can keep it in registers. `PIECE` is the picks' own, and `S` their level.
    #[inline(always)]
    pub fn picker<S: Simd, const PIECE: usize>(&self, simd: S) -> Picker<'_, S, PIECE> {
        assert!(PIECE == self.piece);
        Picker { simd, bases: &self.bases, indices: self.indices.values() }
    }
}

/// Runs `$body` with the picks' size of piece as the constant `$PIECE`. Sizes that the level `$S` lacks get no code.
#[macro_export]
macro_rules! with_piece {
    ($S:ty, $picks:expr, $PIECE:ident => $body:expr) => {
        $crate::with_piece!(@sizes $S, $picks, $PIECE, $body, 64 16 8 4 1)
    };
    (@sizes $S:ty, $picks:expr, $PIECE:ident, $body:expr, $($size:literal)*) => {
        match $picks.piece {
            $($size if const { $crate::simd::picks::has_pieces::<$S>($size) } => {
                const $PIECE: usize = $size;
                $body
            })*
            _ => unreachable!("the picks are for another level"),
        }
    };
}

#[derive(Clone, Copy)]
pub struct Picker<'a, S, const PIECE: usize> {
    simd: S,
    bases: &'a [u32],
    indices: &'a [u8],
}

impl<S: Simd, const PIECE: usize> Picker<'_, S, PIECE> {
    const PIECES: usize = if PIECE == SINGLY { S::u8s::LEN / 2 } else { S::u8s::LEN.div_ceil(PIECE) };

    /// Where in a row this vector's first piece is.
    ///
    /// # Safety
    /// The vector must be one that was planned.
    #[inline(always)]
    pub unsafe fn start(self, vector: usize) -> usize {
        // SAFETY: each planned vector has as many pieces.
        unsafe { *self.bases.get_unchecked(vector * Self::PIECES) as usize }
    }

    /// Each lane's two bytes, as 16-bit numbers.
    ///
    /// # Safety
    /// The vector must be one that was planned, and the row have the readable bytes that it was planned for.
    #[inline(always)]
    pub unsafe fn pick(self, vector: usize, row: *const u8) -> S::u8s {
        let (simd, width) = (self.simd, S::u8s::LEN);
        // SAFETY: a planned vector has its bases and indices, each piece lies within the row, and no read needs
        // alignment.
        unsafe {
            let piece = |i: usize| row.add(*self.bases.get_unchecked(vector * Self::PIECES + i) as usize);
            if PIECE == SINGLY {
                return S::u16s::from_fn(
                    simd,
                    #[inline(always)]
                    |i| (*piece(i)).into(),
                )
                .to_bytes();
            }
            let indices = S::u8s::from_slice(simd, self.indices.get_unchecked(vector * width..(vector + 1) * width));
            #[cfg(target_arch = "x86_64")]
            if PIECE == CACHE_LINE && width == CACHE_LINE {
                use std::arch::x86_64::{_mm512_loadu_si512, _mm512_maskz_permutexvar_epi8};
                use std::mem::transmute_copy;
                let (bytes, low_bytes) = (_mm512_loadu_si512(piece(0).cast()), u64::MAX / 3);
                return transmute_copy(&_mm512_maskz_permutexvar_epi8(low_bytes, transmute_copy(&indices), bytes));
            }
            load_pieces::<S, PIECE>(simd, piece).swizzle_dyn_within_blocks(indices)
        }
    }
}

/// A vector of pieces of 4, 8 or 16 bytes.
///
/// # Safety
/// `BYTES` must be readable at each.
#[inline(always)]
pub unsafe fn load_pieces<S: Simd, const BYTES: usize>(simd: S, piece: impl Fn(usize) -> *const u8) -> S::u8s {
    // SAFETY: `BYTES` are readable at each piece, and no read needs alignment.
    unsafe {
        match BYTES {
            4 => S::u32s::from_fn(
                simd,
                #[inline(always)]
                |i| piece(i).cast::<u32>().read_unaligned(),
            )
            .to_bytes(),
            8 => S::u64s::from_fn(
                simd,
                #[inline(always)]
                |i| piece(i).cast::<u64>().read_unaligned(),
            )
            .to_bytes(),
            _ => from_blocks(
                simd,
                #[inline(always)]
                |i| *piece(i).cast(),
            ),
        }
    }
}

/// A vector for each of the two words at each lane's address.
///
/// # Safety
/// They must be readable.
#[inline(always)]
pub unsafe fn load_word_pairs<S: Simd>(simd: S, at: impl Fn(usize) -> *const u8) -> [S::u32s; 2] {
    // SAFETY: each piece is a lane's two words.
    unsafe {
        // Each block's first two lanes and its last two, so that no word has to leave its block.
        let early = load_pieces::<S, 8>(simd, |i| at(i / 2 * 4 + i % 2));
        let late = load_pieces::<S, 8>(simd, |i| at(i / 2 * 4 + i % 2 + 2));
        unzip_words(simd, [early.bitcast(), late.bitcast()])
    }
}

/// The same for four words.
///
/// # Safety
/// They must be readable.
#[inline(always)]
pub unsafe fn load_word_fours<S: Simd>(simd: S, at: impl Fn(usize) -> *const u8) -> [S::u32s; 4] {
    let mut square = [S::u8s::splat(simd, 0); BLOCK];
    for (i, vector) in square[..4].iter_mut().enumerate() {
        // SAFETY: each piece is a lane's four words.
        *vector = unsafe { load_pieces::<S, BLOCK>(simd, |block| at(4 * block + i)) };
    }
    turn::<S, 4>(&mut square);
    [square[0].bitcast(), square[1].bitcast(), square[2].bitcast(), square[3].bitcast()]
}

#[test]
fn picks_take_their_bytes_at_any_spacing() {
    fn check<S: Simd>(simd: S, picks: &Picks, offsets: &[[u32; 2]], row: &[u8]) {
        for (vector, offsets) in offsets.chunks(S::i32s::LEN).enumerate() {
            let got = with_piece!(S, picks, PIECE => {
                // SAFETY: the vector was planned for this row.
                unsafe { picks.picker::<S, PIECE>(simd).pick(vector, row.as_ptr()) }
            });
            assert!(
                got.as_slice().iter().copied().eq(offsets.as_flattened().iter().flat_map(|&at| [row[at as usize], 0]))
            );
        }
    }
    super::tests::each_level_and_length(|token, length| {
        let row = super::tests::counting(length + 1);
        for (spacing, gap) in [(0, 0), (1, 1), (3, 3), (5, 1), (9, 2), (2, 20)] {
            let offsets = (0..32).map(|lane| [0, gap].map(|gap| (lane * spacing + gap).min(length as u32))).gather();
            let picks = Picks::new(token, &offsets, row.len());
            dispatch!(token, simd => check(simd, &picks, &offsets, &row));
        }
    });
}
