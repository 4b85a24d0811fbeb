//! A loop for one pair of formats, in which a pixel stays in registers from the source to the output. It takes about a
//! third less time than a band's walk, and costs code for each pair, so it is for light work on the commonest.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::Size;
use oxpp_base::simd::channels::has_byte_shuffle;

use super::ahead::Ahead;
use super::band::Band;
use super::shape::{Shape, Starts};
use super::stretch::STEP;

const NATURAL: [u8; 3] = [0, 1, 2];
const REVERSED: [u8; 3] = [2, 1, 0];

impl Band {
    /// Converts the band and returns true, if its shapes are these and `ROWS` of its rows share their chroma. `convert`
    /// gets and gives components, and must not use the chroma of odd columns of a subsampled source.
    #[inline(always)]
    pub fn fuse<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        ahead: &Ahead,
        shapes: [Shape; 2],
        convert: impl Fn([S::u8s; 4]) -> [S::u8s; 3],
    ) -> bool {
        self.source.order[..3] == NATURAL
            && self.fuse_reading::<S, _, ROWS>(
                simd,
                ahead,
                shapes,
                // SAFETY: it is given pixels of the source, which has that shape.
                #[inline(always)]
                |row, x| unsafe { shapes[0].read(simd, row, x, false) },
                convert,
            )
    }

    /// The same with a way of its own to `read` a vector's worth of the source's pixels, from a row and a column.
    #[inline(always)]
    pub fn fuse_reading<S: Simd, Pixels: Copy, const ROWS: usize>(
        &self,
        simd: S,
        ahead: &Ahead,
        [from, to]: [Shape; 2],
        read: impl Fn(&Starts, usize) -> Pixels,
        convert: impl Fn(Pixels) -> [S::u8s; 3],
    ) -> bool {
        // Without a shuffle, the formats cost too much for the rest to matter.
        if const { !has_byte_shuffle::<S>() } {
            return false;
        }
        let &Self { ref source, ref output, size: Size { width, height }, writing, .. } = self;
        let has_planes = matches!((source.shape, from), (Shape::Planes(has), Shape::Planes(needs)) if has >= needs);
        let is_reversed = to == Shape::Threes && output.order[..3] == REVERSED;
        let has_formats =
            (source.shape == from || has_planes) && output.shape == to && (is_reversed || output.order[..3] == NATURAL);
        if !has_formats || (source.pairs_rows || output.pairs_rows) != (ROWS == 2) {
            return false;
        }
        let (lanes, last, may_be_in_place) = (S::u8s::LEN, width - S::u8s::LEN, from.pixel_bytes() == to.pixel_bytes());
        let (source, output) = (*source, *output);
        for y in (0..height).step_by(ROWS) {
            let (mut sources, mut outputs) = ([source.row(y); ROWS], [output.row(y); ROWS]);
            (sources[ROWS - 1][0], outputs[ROWS - 1][0]) = (source.row(y + ROWS - 1)[0], output.row(y + ROWS - 1)[0]);
            // The last pixels may overlap those before, so in place they are read before any are written.
            let ending = if may_be_in_place && ROWS == 1 { Some(read(&sources[0], last)) } else { None };
            let (mut x, mut next) = (0_usize, lanes - self.overlap(y) % lanes);
            loop {
                // A reader's rows do not follow one another.
                if to == Shape::Planes(3) && x.is_multiple_of(STEP) {
                    ahead.fetch(x / STEP);
                }
                let mut pixels =
                    [if let (Some(ending), true) = (ending, x == last) { ending } else { read(&sources[0], x) }; ROWS];
                if ROWS == 2 {
                    pixels[ROWS - 1] = read(&sources[ROWS - 1], x);
                }
                let mut places = [[S::u8s::splat(simd, 0); 4]; ROWS];
                // Written out, since the compiler would not unroll so long a loop.
                macro_rules! convert_row {
                    ($row:expr) => {
                        from.prefetch(&sources[$row], x, lanes);
                        let [a, b, c] = convert(pixels[$row]);
                        places[$row] = [a, b, c, a];
                    };
                }
                convert_row!(0);
                if ROWS == 2 {
                    convert_row!(ROWS - 1);
                }
                if is_reversed {
                    places.iter_mut().for_each(|places| places.swap(0, 2));
                }
                // SAFETY: the band's maker vouches for these pixels.
                unsafe {
                    if to.is_subsampled() {
                        to.write(simd, &outputs, x, places, writing);
                    } else {
                        for row in 0..ROWS {
                            to.write(simd, &[outputs[row]], x, [places[row]], writing);
                        }
                    }
                }
                if x == last {
                    break;
                }
                (x, next) = (next.min(last), next + lanes);
            }
        }
        true
    }
}
