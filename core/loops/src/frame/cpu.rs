//! Shares a call's pixels among threads. An operation on bytes walks whole bands of them, and the rest are staged.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::OnceLock;

use oxpp_base::cpu::{self, TASK_COST};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::Token;
use oxpp_base::simd::store::Store;
use oxpp_base::{PlaneIndex, Result, Size, Stream, Temporaries};

use super::ahead::Ahead;
use super::band::Band;
use super::call::FrameCall;
use super::operation::{FrameKinds, Operation};
use super::params::AlphaRule;
use super::planes::Planes;
use super::shape::{Shape, Writing};
use super::side::Side;
use super::staged::Staging;
use super::stretch::{BLOCK, Offer, STEP, Stretch};
use super::unpack::STRETCH_BYTES;

/// What holds for a whole call.
pub struct Job<'a> {
    pub operation: &'a dyn Operation,
    pub call: &'a FrameCall<'a>,
    pub token: Token,
    pub store: Store,
    pub reads_window: bool,
    /// Pixels in a stretch.
    pub stretch: usize,
    tables: OnceLock<Vec<u32>>,
}

pub struct Image<'a> {
    index: usize,
    pub src: &'a Planes,
    pub dst: &'a Planes,
    pub in_place: bool,
}

/// # Safety
/// The call must suit the operation and its kinds, and be in host memory.
pub unsafe fn run(
    operation: &dyn Operation,
    kinds: &FrameKinds,
    call: &mut FrameCall<'_>,
    stream: Stream,
) -> Result<()> {
    let mut temporaries = Temporaries::new(stream);
    // SAFETY: the planes come from views, or from lists that are borrowed for the call and were vouched for.
    unsafe {
        if call.dst.batched {
            let images = images_of_batch(kinds, call, &mut temporaries)?;
            convert(operation, kinds, call, images.len(), &|index| [&images[index][0], &images[index][1]]);
            return Ok(());
        }
        call.detach_source(kinds, &mut temporaries)?;
        if !kinds.reads_window() && call.src.is_one_run() && call.dst.is_one_run() {
            call.src.merge_rows();
            call.dst.merge_rows();
        }
        convert(operation, kinds, call, 1, &|_| [&call.src, &call.dst]);
    }
    Ok(())
}

/// Each one's source and output. A source that any output could overwrite is copied.
///
/// # Safety
/// The lists must be readable, and so must their sources.
unsafe fn images_of_batch(
    kinds: &FrameKinds,
    call: &FrameCall<'_>,
    temporaries: &mut Temporaries,
) -> Result<Vec<[Planes; 2]>> {
    let FrameCall { src, dst, .. } = call;
    // SAFETY: the lists are readable.
    let image = |index: usize| unsafe {
        let size = dst.size_of(index);
        Ok([src.image(index, size)?, dst.image(index, size)?])
    };
    let mut images = (0..dst.count()).map(image).try_gather()?;
    let outputs = PlaneIndex::new(images.iter().flat_map(|[_, dst]| dst.touched()));
    for [src, dst] in &mut images {
        let given = *src;
        let is_overwritten =
            |index, plane: &_| outputs.sharing(*plane).count() > usize::from(kinds.is_in_place(&given, dst, index));
        // SAFETY: the source is readable.
        unsafe { src.detach(temporaries, is_overwritten) }?;
    }
    Ok(images)
}

/// # Safety
/// As for `run`. `frames` gives the source and output of each of `count` images, which overlap only in place.
unsafe fn convert<'a>(
    operation: &dyn Operation,
    kinds: &FrameKinds,
    call: &FrameCall<'_>,
    count: usize,
    frames: &(dyn Fn(usize) -> [&'a Planes; 2] + Sync),
) {
    let FrameCall { src, dst, .. } = call;
    let image = |index: usize| {
        let [src, dst] = frames(index);
        let in_place = src.planes.iter().any(|from| dst.planes.iter().any(|to| from.data == to.data));
        Image { index, src, dst, in_place }
    };
    let pixel_cost = src.components() * src.element.size() + dst.components() * dst.element.size();
    let cost = (0..count).map(|index| frames(index)[1].size).map(|size| size.width * size.height * pixel_cost).sum();
    let store = match call.alpha {
        AlphaRule::Kept if dst.format.planes() == 1 => Store::KeepAlpha { pixel_bytes: 4 * dst.element.size() },
        _ if image(0).in_place => Store::Plain,
        _ => Store::dense(cost),
    };
    let Size { width, height } = dst.size;
    // A row's stretches are alike, so that each asks for as much as a later one reads.
    let longest = STRETCH_BYTES / src.element.size().max(dst.element.size());
    let stretch = width.div_ceil(width.div_ceil(longest)).next_multiple_of(BLOCK);
    let (token, reads_window) = (Token::current(), kinds.reads_window());
    let job = Job { operation, call, token, store, reads_window, stretch, tables: OnceLock::new() };

    // A task is whole pairs of rows, or a part of one pair.
    let task_pixels = (TASK_COST / pixel_cost).next_multiple_of(stretch);
    let rows = (task_pixels / width).max(1).next_multiple_of(2);
    let (parts, bands) = (width.div_ceil(task_pixels), height.div_ceil(rows));
    cpu::share(count * bands * parts, cost, &|tasks| {
        let (mut staging, ahead) = (None, Ahead::new(1));
        for task in tasks {
            let (image, top, left) =
                (&image(task / parts / bands), task / parts % bands * rows, task % parts * task_pixels);
            let (right, bottom) = (image.dst.size.width.min(left + task_pixels), image.dst.size.height.min(top + rows));
            // SAFETY: these pixels lie within the image, and belong to this task alone. A band is whole groups.
            unsafe {
                let done = job.offer_band(image, left..right, top..bottom, &ahead);
                let (x, y) = (left + done.width, top + done.height);
                for (columns, rows) in [(x..right, top..y), (left..right, y..bottom)] {
                    if !columns.is_empty() && !rows.is_empty() {
                        staging.get_or_insert_with(|| Staging::new(&job)).convert(image, columns, rows);
                    }
                }
            }
        }
        job.store.finish();
    });
}

impl Job<'_> {
    #[inline(always)]
    pub fn empty_stretch<'a>(&'a self, image: &'a Image, [x, y]: [usize; 2], ahead: &'a Ahead) -> Stretch<'a> {
        let frame_pixels = image.dst.size.width * image.dst.size.height;
        Stretch {
            image: image.index,
            frame_pixels,
            ..Stretch::empty(self.token, image.src, [x, y], &self.tables, ahead)
        }
    }

    /// Returns how much the operation converted, from the top left.
    ///
    /// # Safety
    /// Any of these pixels must lie within the image, and be this thread's alone. They start a group.
    unsafe fn offer_band(&self, image: &Image, columns: Range<usize>, rows: Range<usize>, ahead: &Ahead) -> Size {
        let corner = [columns.start, rows.start];
        let Some(band) = self.band(image, corner, Size::new(columns.len(), rows.len())) else { return Size::new(0, 0) };
        let offer = Offer { band, is_taken: Cell::new(false) };
        // SAFETY: the stretch is of the call that `run` was given.
        unsafe { self.operation.on_cpu(Stretch { offer: Some(&offer), ..self.empty_stretch(image, corner, ahead) }) };
        if offer.is_taken.get() { band.size } else { Size::new(0, 0) }
    }

    /// As much of the rectangle as a band can be.
    fn band(&self, image: &Image, corner: [usize; 2], size: Size) -> Option<Band> {
        let mut output = Side::of(image.dst, corner)?;
        let source = if self.reads_window { Side::of_rows([null_mut(); 4], 0) } else { Side::of(image.src, corner)? };
        let width = size.width & !usize::from(source.shape.is_subsampled() || output.shape.is_subsampled());
        let height = size.height & !usize::from(source.pairs_rows || output.pairs_rows);
        let (size, keeps_alpha) = (Size::new(width, height), self.call.alpha == AlphaRule::Kept);
        if keeps_alpha && output.shape == Shape::Planes(4) {
            output.shape = Shape::Planes(3);
        }
        let streams = self.store == Store::Streaming && !image.in_place;
        (width >= STEP && height > 0).then(|| Band {
            source,
            staged_partner: None,
            output,
            size,
            writing: Writing { streams, keeps_alpha, gathering: self.call.chroma_gathering() },
            fill: (self.call.alpha != AlphaRule::Computed).then_some(self.call.fill as u8),
        })
    }
}
