//! Reads chosen rows of a frame, for a loop that does not want them all.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Zeroable;
use oxpp_base::simd::Token;

use super::ahead::Ahead;
use super::planes::Planes;
use super::stretch::{BLOCK, Stretch};
use super::unpack::{ABSENT, Aligned, Components, Packed, STRETCH_BYTES, Unpacker, Wanted};

/// Reading starts at a multiple of this many pixels, which is whole groups of any subsampling.
pub const READ_ALIGNMENT: usize = 4;

/// What becomes of a frame's components as they are read.
#[derive(Clone, Copy)]
pub struct Decoding {
    /// As a [`Conversion`](super::Conversion)'s. Components that it does not write pass through.
    pub function: fn(Stretch<'_>, &[[f32; 5]; 4]) -> usize,
    /// For each result, four weights and a constant. The function gets them.
    pub matrix: [[f32; 5]; 4],
}

/// One thread's buffers.
#[derive(Zeroable)]
pub struct ReadBuffers {
    components: Components,
    staged: Packed,
    unwanted: [Aligned<STRETCH_BYTES>; 4],
}

pub struct Reader<'a> {
    frame: &'a Planes,
    unpacker: Unpacker,
    decoding: Decoding,
    tables: OnceLock<Vec<u32>>,
}

impl<'a> Reader<'a> {
    /// # Safety
    /// The frame must come from views of host memory that outlive the reader, and not be a batch.
    pub unsafe fn new(frame: &'a Planes, decoding: Decoding) -> Self {
        Self { frame, unpacker: Unpacker::new(Token::current(), frame), decoding, tables: OnceLock::new() }
    }

    /// Writes the leading components of row `y` to equal parts of `results`, which start `pitch` bytes apart
    /// and have room for `columns` in whole blocks. Row `next` is fetched meanwhile.
    pub fn read(
        &self,
        buffers: &mut ReadBuffers,
        [y, next]: [usize; 2],
        columns: Range<usize>,
        results: &mut [u8],
        pitch: usize,
    ) {
        let (frame, element) = (self.frame, self.frame.element.size());
        assert!(
            y < frame.size.height && columns.end <= frame.size.width && columns.start.is_multiple_of(READ_ALIGNMENT)
        );
        let mut ahead = Ahead::new(element);
        for x in columns.clone().step_by(STRETCH_BYTES / element) {
            let end = columns.end.min(x + STRETCH_BYTES / element);
            let (first, bytes) = ((x - columns.start) * element, (end - x).next_multiple_of(BLOCK) * element);
            let mut sources = [&ABSENT.0[..bytes]; 4];
            // SAFETY: the frame's views are shared, and these pixels start within it.
            unsafe {
                self.unpacker.unpack(
                    frame,
                    Wanted::ALL,
                    [x, y],
                    &mut buffers.components,
                    &mut buffers.staged,
                    &mut sources,
                )
            };
            let mut wanted = results.chunks_exact_mut(pitch).map(|row| &mut row[first..][..bytes]);
            let mut output = |spare| wanted.next().unwrap_or(spare);
            let [a, b, c, d] = &mut buffers.unwanted;
            ahead.clear();
            ahead.add(frame, &self.unpacker.packings, [x, next]);
            let stretch = Stretch {
                token: self.unpacker.token,
                image: 0,
                x,
                y,
                frame_pixels: frame.size.width * frame.size.height,
                source: &frame.planes[0],
                inputs: [&sources; 2],
                outputs: [
                    output(&mut a.0[..bytes]),
                    output(&mut b.0[..bytes]),
                    output(&mut c.0[..bytes]),
                    output(&mut d.0[..bytes]),
                ],
                tables: &self.tables,
                ahead: &ahead,
                columns_share_chroma: frame.format.is_subsampled(),
                below: None,
            };
            let written = (self.decoding.function)(stretch, &self.decoding.matrix);
            for (row, source) in results.chunks_exact_mut(pitch).zip(&sources).skip(written) {
                row[first..][..bytes].copy_from_slice(source);
            }
        }
    }
}
