//! The cache lines that a later stretch needs. An operation asks for them a few at a time, so that they arrive
//! behind its arithmetic.

use oxpp_base::simd::store::{CACHE_LINE, Prefetcher};

use super::packing::Packing;
use super::planes::Planes;

/// A row of a source and of an output, of up to four components.
const MOST: usize = 8;

pub struct Ahead {
    /// The lines that the stretch starts with, and how far each moves for a line of a component.
    lines: [(*const u8, usize); MOST],
    count: usize,
    /// Pixels in a cache line of the wider frame's components.
    line_pixels: usize,
    soon: Prefetcher,
}

impl Ahead {
    pub fn new(widest_element: usize) -> Self {
        Self {
            lines: [(std::ptr::null(), 0); _],
            count: 0,
            line_pixels: CACHE_LINE / widest_element,
            soon: Prefetcher::for_this_processor(),
        }
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds the frame's leading planes, one for each packing, from a pixel on.
    #[inline(always)]
    pub fn add(&mut self, frame: &Planes, packings: &[Packing], [x, y]: [usize; 2]) {
        for (plane, packing) in packings.iter().enumerate() {
            let row = frame.planes[plane].row(frame.format.row_of(plane, y));
            let bytes = |pixels: usize| packing.packed_bytes(pixels * frame.element.size());
            let (first, stride) = (bytes(x), bytes(self.line_pixels));
            for line in 0..stride.div_ceil(CACHE_LINE) {
                self.lines[self.count] = (row.wrapping_add(first + line * CACHE_LINE), stride);
                self.count += 1;
            }
        }
    }

    /// Asks for what corresponds to this cache line of a component.
    #[inline(always)]
    pub fn fetch(&self, line: usize) {
        // A fixed bound is unrolled whole. Over a slice, the compiler works out a remainder at every call.
        for (i, (first, stride)) in self.lines.iter().enumerate() {
            if i >= self.count {
                break;
            }
            self.soon.fetch(first.wrapping_add(line * stride));
        }
    }
}
