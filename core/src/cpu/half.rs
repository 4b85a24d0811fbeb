//! `f16` to and from `f32`, many at a time.

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Token;

pub fn widen(token: Token, from: &[f16], to: &mut [f32]) {
    let done = match token {
        Token::Baseline(_) => 0,
        // SAFETY: every level above the baseline has F16C.
        #[cfg(target_arch = "x86_64")]
        _ => unsafe { f16c::widen(from, to) },
    };
    from[done..].convert_to_f32_slice(&mut to[done..]);
}

pub fn narrow(token: Token, from: &[f32], to: &mut [f16]) {
    let done = match token {
        Token::Baseline(_) => 0,
        // SAFETY: every level above the baseline has F16C.
        #[cfg(target_arch = "x86_64")]
        _ => unsafe { f16c::narrow(from, to) },
    };
    to[done..].convert_from_f32_slice(&from[done..]);
}

/// Each converts whole vectors, and returns how many values that was.
#[cfg(target_arch = "x86_64")]
pub mod f16c {
    use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};

    use bytemuck::cast;
    use half::f16;

    #[inline]
    #[target_feature(enable = "f16c")]
    pub fn widen(from: &[f16], to: &mut [f32]) -> usize {
        for (from, to) in from.as_chunks::<8>().0.iter().zip(to.as_chunks_mut::<8>().0) {
            *to = cast(_mm256_cvtph_ps(cast(*from)));
        }
        from.len() / 8 * 8
    }

    #[target_feature(enable = "f16c")]
    pub fn narrow(from: &[f32], to: &mut [f16]) -> usize {
        for (from, to) in from.as_chunks::<8>().0.iter().zip(to.as_chunks_mut::<8>().0) {
            *to = cast(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(*from)));
        }
        from.len() / 8 * 8
    }
}
