//! Sums along a row by permutes, where a vector of outputs takes its first taps from a short run of sums.
//! That holds when an image grows, or with AVX-512 shrinks a little, and saves turning rows into lanes.

use std::ops::Range;

use oxpp_base::os::memory;
use oxpp_base::simd::Token;

use super::axis::TapTable;

/// The most outputs in a vector. Strips start at multiples of it.
pub const WIDEST: usize = 16;
/// Sums that may be loaded after a row's last tap.
pub const SPARE: usize = 2 * WIDEST;
/// Rows that share each load of the offsets and weights.
pub const ROWS: usize = 4;

#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only x86-64 has the permutes"))]
pub struct Permutes {
    lanes: usize,
    taps: usize,
    channels: usize,
    /// Whether the sums that are loaded for a tap hold the next one's too.
    paired: bool,
    /// For each vector, the first source scalar that it takes.
    bases: Vec<isize>,
    /// For each vector, the offsets of its first taps from that, then the bits of each tap's weights.
    vectors: Vec<u32>,
}

impl Permutes {
    /// `None` if the level has no permute, or the taps are too far apart. The table must be uniform,
    /// and of 2, 4 or 6 taps.
    pub fn new(token: Token, table: &TapTable, channels: usize) -> Option<Self> {
        let (lanes, reach): (usize, isize) = match token {
            Token::Baseline(_) => None,
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => Some((8, 8)),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => Some((16, 32)),
        }?;
        let (count, taps) = ((table.spans.len() * channels).div_ceil(lanes), table.taps);
        let (mut bases, mut vectors) = (memory::with_capacity(count), memory::filled(0, count * (1 + taps) * lanes));
        let (mut output, mut channel, mut paired) = (0, 0, true);
        for vector in vectors.chunks_exact_mut((1 + taps) * lanes) {
            // An output that starts at the same pixel as the first may take an earlier channel.
            let shared = table.spans.get(output + 1).is_some_and(|next| next.first == table.spans[output].first);
            let base = table.spans[output].first * channels as isize + if shared { 0 } else { channel as isize };
            for lane in 0..lanes {
                let Some(span) = table.spans.get(output) else { break };
                let offset = span.first * channels as isize + channel as isize - base;
                vector[lane] = (offset < reach).then_some(offset as u32)?;
                paired &= offset + (channels as isize) < reach;
                for (tap, weight) in table.weights(output).iter().enumerate() {
                    vector[(1 + tap) * lanes + lane] = weight.to_bits();
                }
                (output, channel) = if channel + 1 < channels { (output, channel + 1) } else { (output + 1, 0) };
            }
            bases.push(base);
        }
        Some(Self { lanes, taps, channels, paired, bases, vectors })
    }

    /// Sums for these output scalars of each of the equal parts of `rows`, which start at source pixel `origin`.
    ///
    /// # Safety
    /// They must be writable at each of `sums`. To be streamed, those must start on a cache line.
    pub unsafe fn sum_rows(
        &self,
        outputs: Range<usize>,
        origin: isize,
        rows: &[f32],
        sums: [*mut f32; ROWS],
        streaming: bool,
    ) {
        #[cfg(target_arch = "x86_64")]
        {
            let sum = match (self.lanes, self.taps) {
                (8, 2) => Self::sum_avx2::<2>,
                (8, 4) => Self::sum_avx2::<4>,
                (8, _) => Self::sum_avx2::<6>,
                (_, 2) => Self::sum_avx512::<2>,
                (_, 4) => Self::sum_avx512::<4>,
                (_, _) => Self::sum_avx512::<6>,
            };
            // SAFETY: `new` chose the lanes by a level that the processor has, and the sums are as it needs them.
            unsafe { sum(self, outputs, origin * self.channels as isize, rows, sums, streaming) }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (outputs, origin, rows, sums, streaming);
    }
}

/// `$add` gives the total with one tap added, from its `$reach` sums, its offsets and its weights.
#[cfg(target_arch = "x86_64")]
macro_rules! sum_vectors {
    ($name:ident, $features:literal, $lanes:literal of $reach:literal, $stream:ident, $store_first:expr, $add:expr) => {
        /// # Safety
        /// As for [`sum_rows`](Self::sum_rows), on a processor that has the features.
        #[target_feature(enable = $features)]
        unsafe fn $name<const TAPS: usize>(
            &self,
            outputs: Range<usize>,
            origin: isize,
            rows: &[f32],
            sums: [*mut f32; ROWS],
            streaming: bool,
        ) {
            use std::arch::x86_64::*;

            use bytemuck::cast;

            let (channels, paired, pitch, first) =
                (self.channels, self.paired, rows.len() / ROWS, outputs.start / $lanes);
            let vectors = self.vectors.as_chunks::<$lanes>().0[first * (1 + TAPS)..].chunks_exact(1 + TAPS);
            for (x, (base, vector)) in (0..outputs.len()).step_by($lanes).zip(self.bases[first..].iter().zip(vectors)) {
                let scalars = &rows[(base - origin) as usize..][..(ROWS - 1) * pitch + (TAPS - 1) * channels + $reach];
                let mut totals = [cast([-0.0_f32; $lanes]); ROWS];
                let mut add = |tap: usize, loaded: usize| {
                    let mut offsets = vector[0];
                    for offset in &mut offsets {
                        *offset += ((tap - loaded) * channels) as u32;
                    }
                    for (row, total) in totals.iter_mut().enumerate() {
                        // SAFETY: `scalars` holds the last row's last tap's.
                        let values = unsafe {
                            scalars.as_ptr().add(row * pitch + loaded * channels).cast::<[f32; $reach]>().read()
                        };
                        *total =
                            $add(*total, cast(values), cast(offsets), cast(vector[1 + tap]), TAPS == 2 && tap == 1);
                    }
                };
                for pair in 0..TAPS / 2 {
                    // An unaligned load costs more than a permute, so two taps share one where it reaches both.
                    if paired {
                        add(2 * pair, 2 * pair);
                        add(2 * pair + 1, 2 * pair);
                    } else {
                        add(2 * pair, 2 * pair);
                        add(2 * pair + 1, 2 * pair + 1);
                    }
                }
                let totals = totals.into_iter().zip(sums.map(|sums| sums.wrapping_add(x)));
                // SAFETY: each store ends within the writable sums. Streamed ones start on a line, so vectors are
                // aligned.
                unsafe {
                    match outputs.len() - x {
                        count @ ..$lanes => totals.for_each(|(total, to)| $store_first(to, count, total)),
                        _ if streaming => totals.for_each(|(total, to)| $stream(to, total)),
                        _ => totals.for_each(|(total, to)| to.cast::<[f32; $lanes]>().write(cast(total))),
                    }
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
impl Permutes {
    sum_vectors!(sum_avx2, "avx2,fma", 8 of 8, _mm256_stream_ps, |to, count: usize, total| {
        let stored = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        _mm256_maskstore_ps(to, stored, total)
    }, |total, values, offsets, weights, optional| {
        let added = _mm256_fmadd_ps(weights, _mm256_permutevar8x32_ps(values, offsets), total);
        let unused = _mm256_cmp_ps::<_CMP_EQ_OQ>(weights, _mm256_setzero_ps());
        if optional { _mm256_blendv_ps(added, total, unused) } else { added }
    });

    sum_vectors!(sum_avx512, "avx512f", 16 of 32, _mm512_stream_ps, |to, count: usize, total| {
        _mm512_mask_storeu_ps(to, !(u16::MAX << count), total)
    }, |total, values, offsets, weights, optional| {
        let [low, high]: [__m512; 2] = values;
        let used = if optional { _mm512_cmpneq_ps_mask(weights, _mm512_setzero_ps()) } else { !0 };
        _mm512_mask3_fmadd_ps(weights, _mm512_permutex2var_ps(low, offsets, high), total, used)
    });
}
