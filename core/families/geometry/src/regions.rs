//! The parts of its images that a resize or a warp works on.

use std::ops::Range;

use oxpp_base::{Rect, Size, settings};

/// The region that is all of an image. Any region whose width or height is `usize::MAX` ends where its image does.
pub const WHOLE_IMAGE: Rect = Rect::new(0, 0, usize::MAX, usize::MAX);

settings! {
    /// How far outside the source region a position is still sampled, from the centres of the region's outer pixels.
    /// Halves reach the edges of those pixels.
    struct Margins {
        /// To the left and above. A position that is just this far is sampled.
        before: f32 = 0.5,
        /// To the right and below. A position that is just this far is not, except in a warp where this is zero.
        after: f32 = 0.5,
    }
}

impl Margins {
    /// Only from the first pixel's centre to the last one's.
    pub const NONE: Self = Self { before: 0.0, after: 0.0 };
}

pub fn sides(size: Size) -> [usize; 2] {
    [size.width, size.height]
}

/// A region's columns and rows, which may reach past its image.
pub fn ranges(Rect { origin, size }: Rect, image: Size) -> [Range<usize>; 2] {
    let range = |start: usize, length: usize, side: usize| match length {
        usize::MAX => start..side.max(start),
        _ => start..start.saturating_add(length),
    };
    [range(origin.x, size.width, image.width), range(origin.y, size.height, image.height)]
}

/// Those of them that the image has.
pub fn clipped(region: Rect, image: Size) -> [Range<usize>; 2] {
    let clip = |range: Range<usize>, side: usize| range.start.min(side)..range.end.min(side);
    let [x, y] = ranges(region, image);
    [clip(x, image.width), clip(y, image.height)]
}
