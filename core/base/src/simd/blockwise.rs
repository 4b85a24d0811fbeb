//! Integer instructions that the compiler does not find by itself. Each works within the blocks of a vector.

use std::mem::transmute_copy;

use fearless_simd::{Bytes, Simd, SimdBase, SimdCombine, u8x16, u8x32};

/// Bytes in a block.
pub const BLOCK: usize = 16;

/// Returns the intrinsic for the width of `S`'s vectors, on x86-64.
macro_rules! on_x86 {
    ($sse2:path, $avx2:path, $avx512:path, $a:expr, $b:expr) => {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `S` proves the instructions for its own width, which every operand and the result have.
        unsafe {
            use std::arch::x86_64::*;
            match S::u8s::LEN {
                16 => return transmute_copy(&$sse2(transmute_copy(&$a), transmute_copy(&$b))),
                32 => return transmute_copy(&$avx2(transmute_copy(&$a), transmute_copy(&$b))),
                64 => return transmute_copy(&$avx512(transmute_copy(&$a), transmute_copy(&$b))),
                _ => {}
            }
        }
    };
}

/// Returns the expression on AArch64. It sees the operands as NEON's vectors.
macro_rules! on_neon {
    (|$($operand:ident),*| $result:expr) => {
        #[cfg(target_arch = "aarch64")]
        // SAFETY: every AArch64 processor has NEON, and there every operand and the result are 16 plain bytes.
        unsafe {
            use std::arch::aarch64::*;
            if S::u8s::LEN == BLOCK {
                $(let $operand = transmute_copy(&$operand);)*
                return transmute_copy(&$result);
            }
        }
    };
}

/// Interleaves the low halves of each block. Elsewhere than on x86-64, a vector is one block.
#[inline(always)]
pub fn zip_low<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
    on_x86!(_mm_unpacklo_epi8, _mm256_unpacklo_epi8, _mm512_unpacklo_epi8, a, b);
    a.zip_low(b)
}

#[inline(always)]
pub fn zip_high<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
    on_x86!(_mm_unpackhi_epi8, _mm256_unpackhi_epi8, _mm512_unpackhi_epi8, a, b);
    a.zip_high(b)
}

/// Both, for values of `BYTES` bytes.
#[inline(always)]
fn zip<S: Simd, const BYTES: usize>(a: S::u8s, b: S::u8s) -> (S::u8s, S::u8s) {
    macro_rules! half {
        ($zip:ident of $values:ident, $($intrinsic:ident)*) => {{
            #[inline(always)]
            fn half<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
                on_x86!($($intrinsic,)* a, b);
                S::$values::from_bytes(a).$zip(S::$values::from_bytes(b)).to_bytes()
            }
            half::<S>(a, b)
        }};
    }
    match BYTES {
        1 => (zip_low::<S>(a, b), zip_high::<S>(a, b)),
        2 => (
            half!(zip_low of u16s, _mm_unpacklo_epi16 _mm256_unpacklo_epi16 _mm512_unpacklo_epi16),
            half!(zip_high of u16s, _mm_unpackhi_epi16 _mm256_unpackhi_epi16 _mm512_unpackhi_epi16),
        ),
        4 => (
            half!(zip_low of u32s, _mm_unpacklo_epi32 _mm256_unpacklo_epi32 _mm512_unpacklo_epi32),
            half!(zip_high of u32s, _mm_unpackhi_epi32 _mm256_unpackhi_epi32 _mm512_unpackhi_epi32),
        ),
        _ => (
            half!(zip_low of u64s, _mm_unpacklo_epi64 _mm256_unpacklo_epi64 _mm512_unpacklo_epi64),
            half!(zip_high of u64s, _mm_unpackhi_epi64 _mm256_unpackhi_epi64 _mm512_unpackhi_epi64),
        ),
    }
}

/// The even words and the odd ones. Each block has two of the first vector's, then two of the second's.
#[inline(always)]
pub fn unzip_words<S: Simd>(simd: S, [a, b]: [S::u32s; 2]) -> [S::u32s; 2] {
    #[inline(always)]
    fn pick<S: Simd, const CHOICE: i32>(simd: S, a: S::u32s, b: S::u32s) -> S::u32s {
        on_x86!(_mm_shuffle_ps::<CHOICE>, _mm256_shuffle_ps::<CHOICE>, _mm512_shuffle_ps::<CHOICE>, a, b);
        on_neon!(|a, b| if CHOICE & 1 == 0 { vuzp1q_u32(a, b) } else { vuzp2q_u32(a, b) });
        S::u32s::from_fn(simd, |lane| [a, b][lane / 2][CHOICE as usize >> (2 * lane) & 3])
    }
    [pick::<S, 0b10_00_10_00>(simd, a, b), pick::<S, 0b11_01_11_01>(simd, a, b)]
}

/// Each lane's two 16-bit numbers, which are below 256, times its two weights.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, values: S::u8s, weights: S::i16s) -> S::i32s {
    on_x86!(_mm_madd_epi16, _mm256_madd_epi16, _mm512_madd_epi16, values, weights);
    on_neon!(|values, weights| vpaddq_s32(
        vmull_s16(vget_low_s16(values), vget_low_s16(weights)),
        vmull_high_s16(values, weights)
    ));
    let term = |i: usize| i32::from(values[2 * i]) * i32::from(weights[i]);
    S::i32s::from_fn(simd, |lane| term(2 * lane) + term(2 * lane + 1))
}

/// Each lane's two products of signed 16-bit numbers, added. Only a sum of 2^31 wraps.
#[inline(always)]
pub fn dot_shorts<S: Simd>(simd: S, a: S::i16s, b: S::i16s) -> S::i32s {
    on_x86!(_mm_madd_epi16, _mm256_madd_epi16, _mm512_madd_epi16, a, b);
    let term = |i: usize| i32::from(a[i]) * i32::from(b[i]);
    S::i32s::from_fn(simd, |lane| term(2 * lane).wrapping_add(term(2 * lane + 1)))
}

/// Each lane's sum of the distances between its eight bytes in `a` and in `b`.
#[inline(always)]
pub fn sum_distances<S: Simd>(simd: S, a: S::u8s, b: S::u8s) -> S::u64s {
    on_x86!(_mm_sad_epu8, _mm256_sad_epu8, _mm512_sad_epu8, a, b);
    S::u64s::from_fn(simd, |lane| (8 * lane..8 * lane + 8).map(|i| u64::from(a[i].abs_diff(b[i]))).sum())
}

/// Adds each lane's four bytes times the four weights. It is one instruction in vectors of 64 bytes.
#[inline(always)]
pub fn add_byte_dots<S: Simd>(simd: S, sums: S::i32s, values: S::u8s, weights: [i8; 4]) -> S::i32s {
    #[cfg(target_arch = "x86_64")]
    if S::u8s::LEN == 64 {
        use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_set1_epi32};
        // SAFETY: the level of that width has the instruction, and every operand and the result have that width.
        return unsafe {
            let weights = _mm512_set1_epi32(bytemuck::cast(weights));
            transmute_copy(&_mm512_dpbusd_epi32(transmute_copy(&sums), transmute_copy(&values), weights))
        };
    }
    let term = |i: usize| i32::from(values[i]) * i32::from(weights[i % 4]);
    sums + S::i32s::from_fn(simd, |lane| (4 * lane..4 * lane + 4).map(term).sum())
}

/// Saturates to bytes, and undoes two rounds of zips.
#[inline(always)]
pub fn pack<S: Simd>(simd: S, sums: [S::i32s; 4]) -> S::u8s {
    #[inline(always)]
    fn shorts<S: Simd>(simd: S, a: S::i32s, b: S::i32s) -> S::i16s {
        on_x86!(_mm_packs_epi32, _mm256_packs_epi32, _mm512_packs_epi32, a, b);
        on_neon!(|a, b| vqmovn_high_s32(vqmovn_s32(a), b));
        S::i16s::from_fn(simd, |lane| [a, b][lane / 4][lane % 4].clamp(i16::MIN.into(), i16::MAX.into()) as i16)
    }
    pack_shorts(simd, [shorts(simd, sums[0], sums[1]), shorts(simd, sums[2], sums[3])])
}

/// Saturates to bytes, and undoes one round of zips.
#[inline(always)]
pub fn pack_shorts<S: Simd>(simd: S, [low, high]: [S::i16s; 2]) -> S::u8s {
    on_x86!(_mm_packus_epi16, _mm256_packus_epi16, _mm512_packus_epi16, low, high);
    on_neon!(|low, high| vqmovun_high_s16(vqmovun_s16(low), high));
    S::u8s::from_fn(simd, |lane| [low, high][lane / 8][lane % 8].clamp(0, 255) as u8)
}

/// The upper 16 bits of each lane's product with `factor`.
#[inline(always)]
pub fn high_products<S: Simd>(simd: S, values: S::u16s, factor: u16) -> S::u16s {
    on_x86!(_mm_mulhi_epu16, _mm256_mulhi_epu16, _mm512_mulhi_epu16, values, S::u16s::splat(simd, factor));
    on_neon!(|values| vuzp2q_u16(
        vreinterpretq_u16_u32(vmull_n_u16(vget_low_u16(values), factor)),
        vreinterpretq_u16_u32(vmull_high_n_u16(values, factor))
    ));
    S::u16s::from_fn(simd, |lane| ((u32::from(values[lane]) * u32::from(factor)) >> 16) as u16)
}

/// Each lane's two bytes times its two signed weights. The sum must fit.
#[inline(always)]
pub fn dot_bytes<S: Simd>(simd: S, values: S::u8s, weights: [i8; 2]) -> S::i16s {
    // SSE2 lacks it, and NEON has nothing shorter than what follows.
    if S::u8s::LEN > BLOCK {
        let _weights = S::i16s::splat(simd, bytemuck::cast(weights));
        on_x86!(_mm_maddubs_epi16, _mm256_maddubs_epi16, _mm512_maddubs_epi16, values, _weights);
    }
    let pairs = S::u16s::from_bytes(values);
    let (first, second): (S::i16s, S::i16s) = ((pairs & 0xff).bitcast(), (pairs >> 8).bitcast());
    first * i16::from(weights[0]) + second * i16::from(weights[1])
}

/// Puts lanes that came from [`zip_low`] and [`zip_high`] back in the order of their bytes.
#[inline(always)]
pub fn in_order<S: Simd>(simd: S, halves: [S::i16s; 2]) -> [S::i16s; 2] {
    #[cfg(target_arch = "x86_64")]
    if S::u8s::LEN == 64 {
        use std::arch::x86_64::{__m512i, _mm512_permutex2var_epi64 as pick, _mm512_setr_epi64 as words};
        // SAFETY: the level of that width has the instruction, and both pairs are two vectors of that width.
        return unsafe {
            let [low, high]: [__m512i; 2] = transmute_copy(&halves);
            transmute_copy(&[
                pick(low, words(0, 1, 8, 9, 2, 3, 10, 11), high),
                pick(low, words(4, 5, 12, 13, 6, 7, 14, 15), high),
            ])
        };
    }
    let (halves, lanes): ([S::u64s; 2], _) = ([halves[0].bitcast(), halves[1].bitcast()], S::u64s::LEN);
    let word = |i: usize| halves[i / 2 % 2][i / 4 * 2 + i % 2];
    [
        S::u64s::from_fn(simd, word).bitcast(),
        S::u64s::from_fn(
            simd,
            #[inline(always)]
            |i| word(lanes + i),
        )
        .bitcast(),
    ]
}

/// Joins in registers: a wide load of narrow stores would wait until they reach the cache.
#[inline(always)]
pub fn join<S: Simd>(simd: S, low: [u8; BLOCK], high: [u8; BLOCK]) -> u8x32<S> {
    u8x16::from_slice(simd, &low).combine(u8x16::from_slice(simd, &high))
}

#[inline(always)]
pub fn from_blocks<S: Simd>(simd: S, block: impl Fn(usize) -> [u8; BLOCK]) -> S::u8s {
    match S::u8s::LEN / BLOCK {
        1 => S::u8s::from_slice(simd, &block(0)),
        2 => S::u8s::from_slice(simd, join(simd, block(0), block(1)).as_slice()),
        _ => {
            S::u8s::from_slice(simd, join(simd, block(0), block(1)).combine(join(simd, block(2), block(3))).as_slice())
        }
    }
}

/// Transposes the square of values of `BYTES` bytes that each block of the first rows makes. Interleaving the first
/// half of those rows with the second, once for each bit of a row's number, does that.
#[inline(always)]
pub fn turn<S: Simd, const BYTES: usize>(rows: &mut [S::u8s; BLOCK]) {
    #[inline(always)]
    fn interleave<S: Simd, const BYTES: usize>(rows: &mut [S::u8s; BLOCK], bit: u32) {
        let side = BLOCK / BYTES;
        if bit < side.ilog2() {
            let before = *rows;
            for i in 0..side / 2 {
                (rows[2 * i], rows[2 * i + 1]) = zip::<S, BYTES>(before[i], before[i + side / 2]);
            }
        }
    }
    // Written out, so that the rows stay in registers.
    interleave::<S, BYTES>(rows, 0);
    interleave::<S, BYTES>(rows, 1);
    interleave::<S, BYTES>(rows, 2);
    interleave::<S, BYTES>(rows, 3);
}
