//! How far a transform's sums may be off. Twin of `sums.cuh`.

use oxpp_base::{Size, shared_constants, shared_types};

shared_constants! {
    /// The most error of a transform's sum, in roundings of the greatest sum that its tile could have.
    FFT_ROUNDINGS = 128;
    /// A sum within this many of those roundings is zero. Measured errors stay below it.
    FFT_NOISE = 16;
    /// Over this many octaves, a tile's least pixels keep more digits than a direct sum in `f32` gives them.
    NARROW_OCTAVES = 30;
}

shared_types! {
    /// The magnitudes of a tile's pixels, as the upper 31 bits of an `f64`.
    struct Reach {
        /// One less than the least that is not zero. It is 0 if a pixel is not finite.
        least: u32,
        /// The greatest that is finite.
        greatest: u32,
    }
}

const ROUNDING: f64 = f64::EPSILON / 2.0;

impl Reach {
    pub const EMPTY: Self = Self { least: u32::MAX, greatest: 0 };

    /// Takes a pixel in, and gives what a transform gets for it. One that is not finite would spoil the whole tile.
    #[inline(always)]
    pub fn take(&mut self, value: f64) -> f64 {
        let level = (value.to_bits() >> 32) as u32 & 0x7fff_ffff;
        let is_finite = level < 0x7ff0_0000;
        self.least = self.least.min(if is_finite { level.wrapping_sub(1) } else { 0 });
        self.greatest = self.greatest.max(if is_finite { level } else { 0 });
        if is_finite { value } else { 0.0 }
    }

    /// No sum exceeds this, under taps whose magnitudes add up to that.
    pub fn greatest_sum(self, taps_magnitude: f64) -> f64 {
        f64::from_bits(u64::from(self.greatest + 1) << 32) * taps_magnitude
    }

    /// Whether every sum is good enough for an `f32`, whichever pixels are in its window.
    pub fn is_narrow(self) -> bool {
        self.least != 0 && self.greatest.saturating_sub(self.least) <= NARROW_OCTAVES << 20
    }
}

/// The most by which a transform's sum and a direct one, taken column by column, differ: a share of the greatest sum.
pub fn error_share(window: Size) -> f64 {
    ROUNDING * (FFT_ROUNDINGS as usize + window.width + window.height) as f64
}

#[inline(always)]
pub fn without_noise(sum: f64, greatest: f64) -> f64 {
    if sum.abs() <= ROUNDING * f64::from(FFT_NOISE) * greatest { 0.0 } else { sum }
}

/// To the nearest integer, in a form that is vectorised at every level. Beyond 2^51 it only keeps numbers in order.
#[inline(always)]
pub fn whole(sum: f64) -> f64 {
    const ROUNDER: f64 = 1.5 / f64::EPSILON;
    sum + ROUNDER - ROUNDER
}
