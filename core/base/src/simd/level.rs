//! Choosing the instruction set at run time.

use std::fmt;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::os::environment;
use crate::{Error, Result};

/// A set of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// What every processor of the target has: SSE2 or NEON.
    Baseline,
    /// AVX2, FMA and F16C.
    Avx2,
    /// AVX-512 as on Ice Lake, Zen 4 and later.
    Avx512,
}

impl Level {
    const ALL: [Self; 3] = [Self::Baseline, Self::Avx2, Self::Avx512];

    fn name(self) -> &'static str {
        ["baseline", "avx2", "avx512"][self as usize]
    }

    /// The levels that this processor has, lowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|level| Token::of(*level).is_some())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

static LEVEL: LazyLock<AtomicU8> = LazyLock::new(|| {
    let parse = |word: &str| Level::ALL.into_iter().find(|level| level.to_string() == word.replace(['-', '_'], ""));
    let named = environment::read("OXPP_CPU_LEVEL", "baseline, avx2 or avx512", parse);
    let named = named.filter(|&level| Token::of(level).is_some());
    AtomicU8::new(named.or(Level::supported().last()).unwrap_or(Level::Baseline) as u8)
});

/// The level in use. It starts as `OXPP_CPU_LEVEL` if the processor has that, and else as its best.
pub fn level() -> Level {
    Level::ALL[usize::from(LEVEL.load(Ordering::Relaxed))]
}

/// Sets the level for the whole process.
pub fn set_level(level: Level) -> Result<()> {
    Token::of(level).ok_or(Error::UnsupportedLevel(level.name()))?;
    LEVEL.store(level as u8, Ordering::Relaxed);
    Ok(())
}

#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(target_arch = "aarch64")]
type Baseline = fearless_simd::Neon;

/// Proof that a level's instructions may run.
#[derive(Clone, Copy)]
pub enum Token {
    Baseline(Baseline),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

impl Token {
    pub fn current() -> Self {
        Self::of(level()).expect("only supported levels are set")
    }

    /// Bytes across which one instruction of the level can move a byte.
    pub fn permutation_width(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 64,
            _ => 16,
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn of(level: Level) -> Option<Self> {
        let detected = fearless_simd::Level::new();
        match level {
            Level::Baseline => detected.as_sse2().map(Self::Baseline),
            Level::Avx2 => detected.as_avx2().map(Self::Avx2),
            Level::Avx512 => detected.as_avx512().map(Self::Avx512),
        }
    }

    #[cfg(target_arch = "aarch64")]
    fn of(level: Level) -> Option<Self> {
        fearless_simd::Level::new().as_neon().filter(|_| level == Level::Baseline).map(Self::Baseline)
    }
}

/// Starts the calling function's stack frame on a cache line. The compiler aligns the vectors that it spills only
/// in such a frame. In any other, it is chance whether they straddle lines.
#[inline(always)]
pub fn align_stack() {
    black_box(&mut MaybeUninit::<OnLines<u8>>::uninit());
}

/// Compiles `$body` once for each level, and runs the token's. Only what is inlined into it gets
/// the level's instructions. fearless_simd's own macro would add a fourth copy, for SSE4.2.
#[macro_export]
macro_rules! dispatch {
    ($token:expr, $simd:ident => $body:expr) => {
        match $token {
            $crate::simd::Token::Baseline($simd) => $crate::simd::dispatch!(@run $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Token::Avx2($simd) => $crate::simd::dispatch!(@run $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Token::Avx512($simd) => $crate::simd::dispatch!(@run $simd, $body),
        }
    };
    (@run $simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || {
            $crate::simd::align_stack();
            $body
        })
    };
}

/// A value that starts on a cache line. A vector that straddles two is slow to store, and far slower across two pages.
#[repr(align(64))]
pub struct OnLines<T>(pub T);
