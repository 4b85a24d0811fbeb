//! Reads chosen rows of a frame, for a loop that does not want them all.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Zeroable;
use oxpp_base::simd::Token;

use super::ahead::Ahead;
use super::band::Band;
use super::planes::Planes;
use super::side::Side;
use super::stretch::{BLOCK, Offer, STEP, Stretch};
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
        if let Some(band) = self.band(y, &columns, results, pitch) {
            ahead.add(frame, &self.unpacker.packings, [columns.start, next]);
            let offer = Offer { band, is_taken: Cell::new(false) };
            let stretch = Stretch { offer: Some(&offer), ..self.empty_stretch([columns.start, y], &ahead) };
            (self.decoding.function)(stretch, &self.decoding.matrix);
            if offer.is_taken.get() {
                return;
            }
        }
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
                inputs: [&sources; 2],
                outputs: [
                    output(&mut a.0[..bytes]),
                    output(&mut b.0[..bytes]),
                    output(&mut c.0[..bytes]),
                    output(&mut d.0[..bytes]),
                ],
                ..self.empty_stretch([x, y], &ahead)
            };
            let written = (self.decoding.function)(stretch, &self.decoding.matrix);
            for (row, source) in results.chunks_exact_mut(pitch).zip(&sources).skip(written) {
                row[first..][..bytes].copy_from_slice(source);
            }
        }
    }

    /// The columns as a band, if they are bytes with chroma to convert, and the frame has their whole groups.
    fn band(&self, y: usize, columns: &Range<usize>, results: &mut [u8], pitch: usize) -> Option<Band> {
        let width = columns.len().next_multiple_of(2);
        let has_groups = columns.start + width <= self.frame.size.width && y < self.frame.size.height & !1;
        if !self.frame.format.is_subsampled() || !has_groups || !(STEP..=pitch).contains(&width) {
            return None;
        }
        let mut source = Side::of(self.frame, [columns.start, y])?;
        source.pairs_rows = false;
        let (first, count) = (results.as_mut_ptr(), (results.len() / pitch).min(4));
        let output = Side::of_rows([0, 1, 2, 3].map(|c| first.wrapping_add(c * pitch)), count);
        Some(Band::of_row(source, output, width))
    }

    #[inline(always)]
    fn empty_stretch<'s>(&'s self, [x, y]: [usize; 2], ahead: &'s Ahead) -> Stretch<'s> {
        Stretch::empty(self.unpacker.token, self.frame, [x, y], &self.tables, ahead)
    }
}
