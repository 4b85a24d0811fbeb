//! `f16` to and from `f32`, many at a time.

use fearless_simd::{Simd, SimdBase};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Token;

pub fn widen(token: Token, from: &[f16], to: &mut [f32]) {
    let done = match token {
        #[cfg(target_arch = "aarch64")]
        Token::Baseline(_) => neon::widen(from, to),
        #[cfg(target_arch = "x86_64")]
        Token::Baseline(_) => 0,
        // SAFETY: the token proves the instructions.
        #[cfg(target_arch = "x86_64")]
        Token::Avx2(_) => unsafe { f16c::widen(from, to) },
        // SAFETY: this token proves AVX-512.
        #[cfg(target_arch = "x86_64")]
        Token::Avx512(_) => unsafe { avx512::widen(from, to) },
    };
    from[done..].convert_to_f32_slice(&mut to[done..]);
}

pub fn narrow(token: Token, from: &[f32], to: &mut [f16]) {
    let done = match token {
        #[cfg(target_arch = "aarch64")]
        Token::Baseline(_) => neon::narrow(from, to),
        #[cfg(target_arch = "x86_64")]
        Token::Baseline(_) => 0,
        // SAFETY: the token proves the instructions.
        #[cfg(target_arch = "x86_64")]
        Token::Avx2(_) => unsafe { f16c::narrow(from, to) },
        // SAFETY: this token proves AVX-512.
        #[cfg(target_arch = "x86_64")]
        Token::Avx512(_) => unsafe { avx512::narrow(from, to) },
    };
    to[done..].convert_from_f32_slice(&from[done..]);
}

/// A vector's worth of halves, if the level has an instruction for that many. It stays in registers.
#[inline(always)]
pub fn widen_vector<S: Simd>(_: S, from: &[f16]) -> Option<[f32; 16]> {
    let mut floats = [0.0; 16];
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the levels with vectors of eight floats have F16C.
    let done = if S::f32s::LEN >= 8 { unsafe { f16c::widen(from, &mut floats) } } else { 0 };
    #[cfg(target_arch = "aarch64")]
    let done = neon::widen(from, &mut floats);
    (done == from.len()).then_some(floats)
}

/// Copies floats, each rounded to the nearest `f16`.
///
/// # Safety
/// `count` is a multiple of 16, and that many must be readable at `from` and writable at `to`.
#[inline(always)]
pub unsafe fn round<S: Simd>(_: S, from: *const f32, to: *mut f32, count: usize) {
    let lanes = S::f32s::LEN;
    for (from, to) in (0..count / lanes).map(|i| (from.wrapping_add(i * lanes), to.wrapping_add(i * lanes))) {
        // SAFETY: this vector lies within the `count` floats on both sides, and `S` proves the instructions for its own width.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            use std::arch::x86_64::*;
            match lanes {
                #[cfg(target_arch = "x86_64")]
                16 => _mm512_storeu_ps(to, _mm512_cvtph_ps(_mm512_cvtps_ph::<NEAREST>(_mm512_loadu_ps(from)))),
                #[cfg(target_arch = "x86_64")]
                8 => _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm256_cvtps_ph::<NEAREST>(_mm256_loadu_ps(from)))),
                #[cfg(target_arch = "aarch64")]
                4 => *to.cast() = neon::widen_four(neon::narrow_four(*from.cast())),
                _ => (0..lanes).for_each(|lane| *to.add(lane) = f16::from_f32(*from.add(lane)).to_f32()),
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
const NEAREST: i32 = std::arch::x86_64::_MM_FROUND_TO_NEAREST_INT;

macro_rules! conversions {
    ($module:ident, $feature:literal, $lanes:literal, $widen:ident, $narrow:ident) => {
        /// Each converts whole vectors, and returns how many values that was.
        #[cfg(target_arch = "x86_64")]
        mod $module {
            use std::arch::x86_64::{$narrow, $widen};

            use bytemuck::cast;
            use half::f16;

            /// # Safety
            /// The processor must have the feature.
            #[inline]
            #[target_feature(enable = $feature)]
            pub fn widen(from: &[f16], to: &mut [f32]) -> usize {
                for (from, to) in from.as_chunks::<$lanes>().0.iter().zip(to.as_chunks_mut::<$lanes>().0) {
                    *to = cast($widen(cast(*from)));
                }
                from.len() / $lanes * $lanes
            }

            #[target_feature(enable = $feature)]
            pub(in super::super) fn narrow(from: &[f32], to: &mut [f16]) -> usize {
                for (from, to) in from.as_chunks::<$lanes>().0.iter().zip(to.as_chunks_mut::<$lanes>().0) {
                    *to = cast($narrow::<{ super::NEAREST }>(cast(*from)));
                }
                from.len() / $lanes * $lanes
            }
        }
    };
}

conversions!(f16c, "f16c", 8, _mm256_cvtph_ps, _mm256_cvtps_ph);
conversions!(avx512, "avx512f", 16, _mm512_cvtph_ps, _mm512_cvtps_ph);

/// The same for NEON, whose intrinsics for halves are newer than the oldest compiler that builds this.
#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::{float32x4_t, uint16x4_t};
    use std::arch::asm;

    use bytemuck::cast;
    use half::f16;

    #[inline(always)]
    pub fn widen_four(halves: [f16; 4]) -> [f32; 4] {
        let (from, to): (uint16x4_t, float32x4_t);
        from = cast(halves);
        // SAFETY: every AArch64 processor has the instruction, which touches only these registers and the flags.
        unsafe { asm!("fcvtl {:v}.4s, {:v}.4h", lateout(vreg) to, in(vreg) from, options(pure, nomem, nostack)) };
        cast(to)
    }

    #[inline(always)]
    pub fn narrow_four(floats: [f32; 4]) -> [f16; 4] {
        let (from, to): (float32x4_t, uint16x4_t);
        from = cast(floats);
        // SAFETY: every AArch64 processor has the instruction, which touches only these registers and the flags.
        unsafe { asm!("fcvtn {:v}.4h, {:v}.4s", lateout(vreg) to, in(vreg) from, options(pure, nomem, nostack)) };
        cast(to)
    }

    #[inline(always)]
    pub fn widen(from: &[f16], to: &mut [f32]) -> usize {
        for (from, to) in from.as_chunks().0.iter().zip(to.as_chunks_mut().0) {
            *to = widen_four(*from);
        }
        from.len() / 4 * 4
    }

    pub fn narrow(from: &[f32], to: &mut [f16]) -> usize {
        for (from, to) in from.as_chunks().0.iter().zip(to.as_chunks_mut().0) {
            *to = narrow_four(*from);
        }
        from.len() / 4 * 4
    }
}
