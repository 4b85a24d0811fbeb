//! An image's points as bits, which stay in a near cache. Twin of `hough/point_map.cuh`.
//!
//! A word has 32 pixels of a row, and the word of the next row follows it. So a path in any direction meets few lines.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;
use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, Error, Result, Size, shared_types};
use oxpp_loops::reduce::host_row;

/// Pixels in a word.
pub const STRIP: usize = u32::BITS as usize;
/// Floats hold the coordinates, and fractions of them.
const LONGEST_SIDE: usize = 1 << 21;

shared_types! {
    /// The points of an image.
    struct PointMap {
        /// Bytes, which are points unless they are zero.
        src: DevicePlane,
        /// On the GPU, the words.
        words: *mut u8,
        /// How many there are.
        count: u32,
        /// The source's rows.
        height: Divisor,
    }
}

impl PointMap {
    /// All but the memory, for a source that is not empty.
    pub(super) fn new(src: &AnyView<'_>) -> Result<Self> {
        let Size { width, height } = src.size();
        let count = i32::try_from(width.div_ceil(STRIP) * height).map_err(|_| Error::TooLarge)? as u32;
        if width.max(height) > LONGEST_SIDE {
            return Err(Error::TooLarge);
        }
        Ok(Self {
            src: DevicePlane::new(&src.plane(), 1),
            count,
            height: Divisor::new(height as u32),
            ..Self::default()
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.count as usize * size_of::<u32>()
    }
}

/// The words of an image in host memory.
pub fn map_points(src: &AnyView<'_>) -> Vec<u32> {
    let Size { width, height } = src.size();
    let mut words = memory::filled(0, width.div_ceil(STRIP) * height);
    dispatch!(Token::current(), simd => for y in 0..height {
        let (whole, rest) = host_row::<u8>(src, y).as_chunks();
        for (strip, pixels) in whole.iter().enumerate() {
            words[strip * height + y] = u8x32::load_array_ref(simd, pixels).simd_gt(0).to_bitmask() as u32;
        }
        if !rest.is_empty() {
            words[whole.len() * height + y] = rest.iter().rev().fold(0, |bits, &pixel| bits << 1 | u32::from(pixel > 0));
        }
    });
    words
}
