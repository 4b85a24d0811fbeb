//! A pass that makes each pixel of one channel from the source's, once a statistic of the whole source is known.
//! Twin of `pass.cuh`.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::simd::Token;
use oxpp_base::simd::store::{OnLines, Store};
use oxpp_base::{
    AnySource, AnyView, AnyViewMut, Error, Location, Plane, Result, Size, Temporaries, common_location, cpu,
    shared_constants, shared_types,
};

use crate::report::one_channel;

/// The most bytes of either image that the CPU takes at a time.
const PIECE_BYTES: usize = 4096;

shared_constants! {
    /// Threads in a block of a pass.
    PASS_THREADS = 256;
}

shared_types! {
    /// How a grid's threads cover a pass in chunks.
    struct PassParams {
        /// The source.
        src: DevicePlane,
        /// The destination.
        dst: DevicePlane,
        /// Rows.
        height: u32,
        /// Chunks in a row. They follow the destination's alignment.
        chunks: Divisor,
    }
}

/// It gets a piece's column and row, its source's bytes, and its own.
type MakePiece<'a> = dyn Fn([usize; 2], &[u8], &mut [u8]) + Sync + 'a;

/// Images of one size and one channel, for one device. They are the same pixels, or share no bytes.
pub struct Pass<'a> {
    src: AnyView<'a>,
    dst: AnyViewMut<'a>,
}

impl<'a> Pass<'a> {
    /// A source that the destination overlaps in another way is copied.
    pub fn new(src: AnySource<'a>, dst: AnyViewMut<'a>, temporaries: &'a mut Temporaries) -> Result<Self> {
        let src = match src {
            AnySource::Image(src) => src,
            // SAFETY: the pass keeps the destination's view, and reads each pixel before it writes it.
            AnySource::InPlace => unsafe { AnyView::from_plane(dst.plane(), dst.pixel()) },
        };
        let (mut from, to) = (with_short_rows(one_channel(src)?)?.plane(), dst.plane());
        if with_short_rows(one_channel(dst.as_view())?)?.size() != src.size() {
            return Err(Error::SizeMismatch(src.size(), dst.size()));
        }
        common_location(to.location, [from.location])?;
        // SAFETY: a view's rows are readable. A copy has the same pixels in aligned rows, and lasts with `temporaries`.
        unsafe {
            if (from.data, from.step, from.row_bytes) != (to.data, to.step, to.row_bytes) {
                temporaries.detach(&mut from, [&to])?;
            }
            Ok(Self { src: AnyView::from_plane(from, src.pixel()), dst })
        }
    }

    pub fn src(&self) -> AnyView<'_> {
        self.src
    }

    pub fn planes(&self) -> [DevicePlane; 2] {
        [self.src, self.dst.as_view()].map(|view| DevicePlane::new(&view.plane(), view.pixel().bytes()))
    }

    /// The blocks, and what they take, if each thread has `per_thread` chunks of `pixels`.
    pub fn grid(&self, pixels: u32, per_thread: u32) -> Result<(usize, PassParams)> {
        let ([src, dst], Size { width, height }, pixels) = (self.planes(), self.src.size(), pixels as usize);
        let is_aligned = (dst.data.addr() | dst.step as usize).is_multiple_of(pixels * self.dst.pixel().bytes());
        let chunks = (width + if is_aligned { 0 } else { pixels - 1 }).div_ceil(pixels);
        let blocks = (chunks * height).div_ceil((PASS_THREADS * per_thread) as usize);
        i32::try_from(blocks * (PASS_THREADS * per_thread) as usize).map_err(|_| Error::TooLarge)?;
        Ok((blocks, PassParams { src, dst, height: height as u32, chunks: Divisor::new(chunks as u32) }))
    }

    /// On the CPU, gives `make` each piece of each row.
    pub fn run(&mut self, make: &MakePiece<'_>) {
        let (pass, size) = (&*self, self.src.size());
        let row_cost = pass.src.plane().row_bytes + pass.dst.plane().row_bytes;
        let (is_in_place, token) = (pass.src.plane().data == pass.dst.plane().data, Token::current());
        let store = Store::dense(if is_in_place { 0 } else { row_cost * size.height });
        share_rows(size.height, row_cost, &|rows| {
            let mut staged = OnLines([0; PIECE_BYTES]);
            let mut visit = |place, from: &[u8], to: &mut [u8]| {
                if store != Store::Streaming {
                    return make(place, from, to);
                }
                make(place, from, &mut staged.0[..to.len()]);
                store.write(token, &staged.0[..to.len()], to);
            };
            // SAFETY: the pass is borrowed mutably, and these rows are this task's alone.
            unsafe { pass.each_piece(0..size.width, rows, &mut visit) };
            store.finish();
        });
    }

    /// The same for a part, in this thread.
    ///
    /// # Safety
    /// Nothing else may use that part of the destination.
    #[inline(always)]
    pub unsafe fn each_piece(
        &self,
        columns: Range<usize>,
        rows: Range<usize>,
        mut make: impl FnMut([usize; 2], &[u8], &mut [u8]),
    ) {
        let (src, dst, size) = (self.src.plane(), self.dst.plane(), self.src.size());
        assert!(src.location == Location::Host && columns.end <= size.width && rows.end <= size.height);
        let (from_bytes, to_bytes) = (self.src.pixel().bytes(), self.dst.pixel().bytes());
        let (piece, mut copy) =
            (PIECE_BYTES / from_bytes.max(to_bytes), OnLines([MaybeUninit::<u8>::uninit(); PIECE_BYTES]));
        for y in rows {
            for x in columns.clone().step_by(piece) {
                let count = piece.min(columns.end - x);
                // SAFETY: the piece lies in both images, and nothing else uses the destination's. In place, the source's is
                // copied first, so the slices are apart.
                let (from, to) = unsafe {
                    let (mut from, to) = (src.row(y).add(x * from_bytes), dst.row(y).add(x * to_bytes));
                    if from == to {
                        from = copy.0.as_mut_ptr().cast();
                        from.copy_from_nonoverlapping(to, count * from_bytes);
                    }
                    (slice::from_raw_parts(from, count * from_bytes), slice::from_raw_parts_mut(to, count * to_bytes))
                };
                make([x, y], from, to);
            }
        }
    }
}

/// Refuses a signal that is longer than an image's row can be.
pub fn with_short_rows(image: AnyView<'_>) -> Result<AnyView<'_>> {
    if image.plane().row_bytes > Plane::LIMIT { Err(Error::TooLarge) } else { Ok(image) }
}

/// Shares bands of rows among threads.
pub fn share_rows(height: usize, row_cost: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    let band_rows = cpu::TASK_COST.div_ceil(row_cost);
    cpu::share(height.div_ceil(band_rows), row_cost * height, &|bands| {
        bands.for_each(|band| work(band * band_rows..height.min((band + 1) * band_rows)));
    });
}
