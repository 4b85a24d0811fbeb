//! One side of a band: where its bytes are, and how a batch of them goes to or from a line for each component.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::permute::Line;
use oxpp_base::simd::{Token, dispatch};

use super::format::Subsampling;
use super::params::Arrangement;
use super::planes::Planes;
use super::shape::{Shape, Starts, Writing, load};
use super::stretch::STEP;

/// Steps that go together. More would leave memory idle during the arithmetic.
pub const BATCH: usize = 16;

/// Each component's line for each step.
pub type Batch = [[Line; BATCH]; 4];

#[derive(Clone, Copy)]
pub struct Side {
    pub shape: Shape,
    /// The component at each place.
    pub order: [u8; 4],
    /// Whether two rows share their chroma.
    pub pairs_rows: bool,
    starts: Starts,
    steps: [isize; 4],
}

/// Some steps of a row. The row's first and last may overlap a neighbour.
#[derive(Clone, Copy)]
pub struct Steps {
    /// The first one's column, which stands for 0 if it is negative.
    pub first: isize,
    pub count: usize,
    /// The column of the row's last step.
    pub last: isize,
}

impl Steps {
    #[inline(always)]
    pub fn column(self, step: usize) -> usize {
        (self.first + (step * STEP) as isize).max(0).min(self.last) as usize
    }

    /// Visits each vector with its column, and its byte in a component's lines.
    #[inline(always)]
    fn each<S: Simd>(self, mut visit: impl FnMut(usize, usize)) {
        for step in 0..self.count {
            for byte in (0..STEP / S::u8s::LEN).map(|vector| vector * S::u8s::LEN) {
                visit(self.column(step) + byte, step * STEP + byte);
            }
        }
    }
}

/// Compiles `$body` for each shape, so that it chooses nothing in its loop.
macro_rules! for_shape {
    ($given:expr, $shape:ident => $body:expr) => {
        for_shape!(@ $given, $shape, $body, Threes Fours ChromaPlanes ChromaPairs Yuyv Uyvy Planes(1) Planes(3))
    };
    (@ $given:expr, $shape:ident, $body:expr, $($name:ident $(($planes:literal))?)*) => {
        match $given {
            $(Shape::$name$(($planes))? => {
                let $shape = Shape::$name$(($planes))?;
                $body
            })*
            $shape @ Shape::Planes(_) => $body,
        }
    };
}

impl Side {
    /// From a pixel that starts a group. `None` for a frame whose rows must be staged.
    pub fn of(frame: &Planes, [x, y]: [usize; 2]) -> Option<Self> {
        let (format, shape) = (frame.format, Shape::of(frame.format).filter(|_| frame.element.size() == 1)?);
        let pairs_rows = format.subsampling() == Subsampling::S420;
        let mut side = Self { shape, order: format.order, pairs_rows, ..Self::of_rows([std::ptr::null_mut(); 4], 0) };
        for (plane, rows) in frame.planes.iter().enumerate().take(format.planes()) {
            let column = x >> (format.group_of(plane).width - 1);
            side.starts[plane] = rows.row(format.row_of(plane, y)).wrapping_add(column * format.lanes(plane));
            side.steps[plane] = rows.step;
        }
        // Planes of chroma can change places here, which saves doing so for each vector.
        if format.arrangement == Arrangement::Planar && side.order[1] > side.order[2] && format.is_subsampled() {
            side.order.swap(1, 2);
            side.starts.swap(1, 2);
            side.steps.swap(1, 2);
        }
        Some(side)
    }

    /// The leading `places` components, in a row each.
    #[inline]
    pub fn of_rows(starts: Starts, places: usize) -> Self {
        Self { shape: Shape::Planes(places as u8), order: [0, 1, 2, 3], pairs_rows: false, starts, steps: [0; 4] }
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> Starts {
        let mut starts = self.starts;
        for (plane, start) in starts.iter_mut().enumerate() {
            let row = if plane == 0 { y } else { y >> u32::from(self.pairs_rows) };
            *start = start.wrapping_offset(row as isize * self.steps[plane]);
        }
        starts
    }

    /// Puts each component of each step of row `y` into its line.
    ///
    /// # Safety
    /// The steps' pixels must be readable, and start groups. `lines` is the first's line of a [`Batch`]'s first
    /// component, with room for the others.
    #[inline(never)]
    pub unsafe fn read(&self, token: Token, y: usize, steps: &Steps, lines: *mut Line) {
        // SAFETY: the steps are readable, and each store is within that step's lines.
        dispatch!(token, simd => unsafe { self.read_at_level(simd, y, *steps, lines) });
    }

    #[inline(always)]
    unsafe fn read_at_level<S: Simd>(&self, simd: S, y: usize, steps: Steps, lines: *mut Line) {
        for_shape!(self.shape, shape => {
            let (row, order) = (self.row(y), self.order);
            // SAFETY: as in `read`.
            steps.each::<S>(#[inline(always)] |x, byte| unsafe {
                shape.prefetch(&row, x, S::u8s::LEN);
                let places = shape.read(simd, &row, x, true);
                for place in 0..4 {
                    if place < shape.places() {
                        lines.add(BATCH * usize::from(order[place])).byte_add(byte).cast::<S::u8s>().write_unaligned(places[place]);
                    }
                }
            })
        })
    }

    /// Writes each step of row `y`, and of the next if they share their chroma. `lines` has each place's line in the
    /// first step, and the lower row's follow the upper's.
    ///
    /// # Safety
    /// The steps' pixels must be writable, and start groups, and their lines be readable.
    #[inline(never)]
    pub unsafe fn write(&self, token: Token, y: usize, steps: &Steps, lines: &[*const Line; 4], writing: &Writing) {
        // SAFETY: these are the same steps and lines, and two rows only where they are paired.
        dispatch!(token, simd => unsafe {
            let (steps, lines, writing) = (*steps, *lines, *writing);
            match (self.pairs_rows, self.shape) {
                (true, Shape::ChromaPairs) => self.write_rows::<_, 2>(simd, Shape::ChromaPairs, y, steps, lines, writing),
                (true, _) => self.write_rows::<_, 2>(simd, Shape::ChromaPlanes, y, steps, lines, writing),
                (false, given) => for_shape!(given, shape => self.write_rows::<_, 1>(simd, shape, y, steps, lines, writing)),
            }
        });
    }

    #[inline(always)]
    unsafe fn write_rows<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        shape: Shape,
        y: usize,
        steps: Steps,
        lines: [*const Line; 4],
        writing: Writing,
    ) {
        let mut rows = [self.row(y); ROWS];
        rows[ROWS - 1] = self.row(y + ROWS - 1);
        // SAFETY: as in `write`.
        steps.each::<S>(
            #[inline(always)]
            |x, byte| unsafe {
                let mut places = [[S::u8s::splat(simd, 0); 4]; ROWS];
                for (row, places) in places.iter_mut().enumerate() {
                    for (place, line) in places.iter_mut().zip(lines) {
                        *place = load(line.byte_add(row * steps.count * STEP + byte).cast());
                    }
                }
                shape.write(simd, &rows, x, places, writing);
            },
        );
    }
}
