//! What the CPU's two ways of weighing share.

use oxpp_base::simd::store::CHUNK;

use crate::adaptive::decay;

/// The GPU's products of 8-bit weights are exact down to twice this power.
pub const LOWEST_BYTE_POWER: f32 = -40.0;
/// A term's work, in bytes that take as long to move.
pub const TERM_COST: usize = 4;

/// An entry of the GPU's table. Vectors work it out faster than they could look it up.
#[inline(always)]
pub fn byte_weight(difference: f32, falloff: f32) -> f32 {
    decay(difference * difference * falloff, LOWEST_BYTE_POWER)
}

#[inline(always)]
pub fn chunk_at<T>(row: &[T], first: usize) -> &[T; CHUNK] {
    row[first..].first_chunk().expect("rows are padded")
}
