//! Takes each stretch of a row through the first cache: unpacks it, converts it and packs it again.

use std::ops::Range;
use std::slice;
use std::sync::OnceLock;

use bytemuck::{Zeroable, cast_slice_mut, zeroed_box};
use oxpp_base::Result;
use oxpp_base::cpu::{self, TASK_COST};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::Store;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{PlaneIndex, Stream, Temporaries};

use super::ahead::Ahead;
use super::call::FrameCall;
use super::format::Subsampling;
use super::operation::{FrameKinds, Operation};
use super::packing::{Direction, Packing};
use super::params::{AlphaRule, ChromaGathering};
use super::planes::Planes;
use super::stretch::{BLOCK, RowBelow, Stretch};
use super::unpack::{ABSENT, Aligned, Components, Packed, STRETCH_BYTES, Unpacker, Wanted, plane_row};

/// One thread's buffers, which would fill a small stack. Two rows go together where they share their chroma.
#[derive(Zeroable)]
struct Workspace {
    inputs: [Components; 2],
    outputs: [Components; 2],
    chroma: [Aligned<STRETCH_BYTES>; 2],
    fill: Aligned<STRETCH_BYTES>,
    packed: Packed,
}

struct FramePlan<'a> {
    operation: &'a dyn Operation,
    call: &'a FrameCall<'a>,
    token: Token,
    store: Store,
    unpacker: Unpacker,
    packings: Vec<Packing>,
    tables: OnceLock<Vec<u32>>,
    /// Pixels in a stretch.
    stretch: usize,
    /// Rows that go together.
    rows: usize,
    /// Whether that is because they share the source's chroma, and not the output's.
    shares_source: bool,
}

struct Image {
    index: usize,
    src: Planes,
    dst: Planes,
    in_place: bool,
}

/// # Safety
/// The call must suit the operation and its kinds, and be in host memory.
pub unsafe fn run(operation: &dyn Operation, kinds: &FrameKinds, call: &FrameCall<'_>, stream: Stream) -> Result<()> {
    let FrameCall { src, dst, .. } = call;
    let image = |index: usize| {
        // SAFETY: a batch's lists are borrowed for the call.
        let (src, dst) = unsafe {
            let size = dst.size_of(index);
            (src.image(index, size)?, dst.image(index, size)?)
        };
        let in_place = src.planes.iter().any(|from| dst.planes.iter().any(|to| from.data == to.data));
        Ok(Image { index, src, dst, in_place })
    };
    let (mut images, mut temporaries) = ((0..dst.count()).map(image).try_gather()?, Temporaries::new(stream));
    let outputs = PlaneIndex::new(images.iter().flat_map(|image| image.dst.touched()));
    for Image { src, dst, .. } in &mut images {
        let given = *src;
        let is_overwritten =
            |index, plane: &_| outputs.sharing(*plane).count() > usize::from(kinds.is_in_place(&given, dst, index));
        // SAFETY: the planes come from views, or from a list that was vouched for.
        unsafe { src.detach(&mut temporaries, is_overwritten) }?;
    }

    let pixel_cost = src.components() * src.element.size() + dst.components() * dst.element.size();
    let cost = images.iter().map(|image| image.dst.size.width * image.dst.size.height * pixel_cost).sum();
    let store = match call.alpha {
        AlphaRule::Kept if dst.format.planes() == 1 => Store::KeepAlpha { pixel_bytes: 4 * dst.element.size() },
        _ if images[0].in_place => Store::Plain,
        _ => Store::dense(cost),
    };
    // A row's stretches are alike, so that each asks for as much as a later one reads.
    let (token, longest) = (Token::current(), STRETCH_BYTES / src.element.size().max(dst.element.size()));
    let stretch = dst.size.width.div_ceil(dst.size.width.div_ceil(longest)).next_multiple_of(BLOCK);
    let shares_source = src.format.subsampling() == Subsampling::S420 && !dst.format.is_subsampled();
    let plan = FramePlan {
        operation,
        call,
        token,
        store,
        unpacker: if kinds.reads_window() { Unpacker::idle(token) } else { Unpacker::new(token, src) },
        packings: Packing::of_planes(token, dst, Direction::Pack),
        tables: OnceLock::new(),
        stretch,
        rows: if shares_source { 2 } else { dst.format.subsampling().group().height },
        shares_source,
    };

    // A task is whole pairs of rows, or a part of one pair.
    let task_pixels = (TASK_COST / pixel_cost).next_multiple_of(stretch);
    let (parts, rows) =
        (dst.size.width.div_ceil(task_pixels), (task_pixels / dst.size.width).max(1).next_multiple_of(2));
    let bands = dst.size.height.div_ceil(rows);
    cpu::share(images.len() * bands * parts, cost, &|tasks| {
        let (mut workspace, mut ahead) = (zeroed_box::<Workspace>(), Ahead::new(STRETCH_BYTES / longest));
        if call.alpha == AlphaRule::Filled {
            cast_slice_mut(&mut workspace.fill.0).fill(call.fill);
        }
        for task in tasks {
            let (image, top, left) =
                (&images[task / parts / bands], task / parts % bands * rows, task % parts * task_pixels);
            let (right, bottom) = (image.dst.size.width.min(left + task_pixels), image.dst.size.height.min(top + rows));
            for y in (top..bottom).step_by(plan.rows) {
                for x in (left..right).step_by(stretch) {
                    // SAFETY: these pixels lie within the image, and belong to this task alone.
                    unsafe { plan.convert(&mut workspace, &mut ahead, image, y, x..right.min(x + stretch)) };
                }
            }
        }
        plan.store.finish();
    });
    Ok(())
}

impl FramePlan<'_> {
    /// # Safety
    /// These `pixels` of row `top`, and of the row that shares its chroma, must be this thread's alone.
    unsafe fn convert(
        &self,
        workspace: &mut Workspace,
        ahead: &mut Ahead,
        image: &Image,
        top: usize,
        pixels: Range<usize>,
    ) {
        let Workspace { inputs, outputs, chroma, fill, packed } = workspace;
        let (Image { src, dst, .. }, padded) = (image, pixels.len().next_multiple_of(BLOCK));
        let (rows, bytes) = ((dst.size.height - top).min(self.rows), padded * dst.element.size());

        let mut sources = [[&ABSENT.0[..padded * src.element.size()]; 4]; 2];
        for (row, buffers) in inputs.iter_mut().enumerate().take(rows) {
            let mut wanted = Wanted { in_place: image.in_place, ..Wanted::ALL };
            if row == 1 && self.shares_source {
                (sources[1], wanted.planes) = (sources[0], 1);
            }
            // SAFETY: no other task writes these pixels, and a source that overlaps others was copied.
            unsafe { self.unpacker.unpack(src, wanted, [pixels.start, top + row], buffers, packed, &mut sources[row]) };
        }
        // Rows that go together take twice as long, so they look half as far.
        let mut later = [pixels.start, top];
        for _ in 0..2 / rows {
            let is_last = later[0] + self.stretch >= dst.size.width;
            later = if is_last { [0, later[1] + rows] } else { [later[0] + self.stretch, later[1]] };
        }
        let mut results = [[fill.0.as_mut_ptr(); 4]; 2];
        let (mut written, mut done) = (0, false);
        for row in 0..rows {
            let (buffers, lower) = outputs[row..].split_first_mut().expect("each row has buffers");
            if !done {
                let lower = lower.first_mut().filter(|_| self.shares_source && rows == 2);
                self.look_ahead(ahead, image, [later[0], later[1] + row], lower.is_some());
                let [a, b, c, d] = &mut *buffers;
                let stretch = Stretch {
                    token: self.token,
                    image: image.index,
                    x: pixels.start,
                    y: top + row,
                    frame_pixels: dst.size.width * dst.size.height,
                    source: &src.planes[0],
                    inputs: [&sources[row], &sources[if self.shares_source { row } else { rows - 1 - row }]],
                    outputs: [&mut a.0[..bytes], &mut b.0[..bytes], &mut c.0[..bytes], &mut d.0[..bytes]],
                    tables: &self.tables,
                    ahead,
                    columns_share_chroma: src.format.is_subsampled(),
                    below: lower.map(|outputs| RowBelow { luma: sources[1][0], outputs, done: &mut done }),
                };
                // SAFETY: the stretch is of the call that `run` was given.
                written = unsafe { self.operation.on_cpu(stretch) };
            }
            for (place, &c) in dst.format.order[..dst.components()].iter().enumerate() {
                match usize::from(c) {
                    3 if self.call.alpha != AlphaRule::Computed => {}
                    c => {
                        results[row][place] =
                            if c < written { &buffers[c].0[..] } else { sources[row][c] }.as_ptr().cast_mut()
                    }
                }
            }
        }

        if dst.format.is_subsampled() && dst.element.size() == 1 {
            for (place, means) in (1..).zip(chroma) {
                // SAFETY: each result is a buffer or a source, of these bytes.
                let samples = |row: usize| unsafe { slice::from_raw_parts(results[row][place], bytes) };
                self.gather_chroma(top, [samples(0), samples(rows - 1)], &mut means.0[..bytes]);
                results[0][place] = means.0.as_mut_ptr();
            }
        }
        let kept_plane = usize::from(self.call.alpha == AlphaRule::Kept && self.packings.len() == 4);
        for (plane, packing) in self.packings[..self.packings.len() - kept_plane].iter().enumerate() {
            for y in top..top + if dst.format.group_of(plane).height == 1 { rows } else { 1 } {
                if dst.format.row_of(plane, y) < dst.extents[plane].height {
                    let ((row, row_bytes), first) =
                        (plane_row(dst, plane, y), packing.packed_bytes(pixels.start * dst.element.size()));
                    // SAFETY: these bytes of the row are this thread's, and no borrowed source lies in them.
                    unsafe {
                        let to = slice::from_raw_parts_mut(
                            row.add(first),
                            packing.packed_bytes(bytes).min(row_bytes - first),
                        );
                        self.put(packing, &results[y - top][packing.places.start..], bytes, packed, to);
                    }
                }
            }
        }
    }

    /// With `both`, the operation may do the row below too. An output that is not streamed is read before it is
    /// written.
    #[inline(always)]
    fn look_ahead(&self, ahead: &mut Ahead, Image { src, dst, .. }: &Image, [x, top]: [usize; 2], both: bool) {
        ahead.clear();
        for y in top..=top + usize::from(both) {
            let sources = &self.unpacker.packings[..];
            // Odd rows have no chroma of their own.
            let own = |frame: &Planes, all: usize| {
                if y % 2 == 1 && frame.format.subsampling() == Subsampling::S420 { 1 } else { all }
            };
            ahead.add(src, &sources[..own(src, sources.len()).min(sources.len())], [x, y]);
            if self.store != Store::Streaming {
                ahead.add(dst, &self.packings[..own(dst, self.packings.len())], [x, y]);
            }
        }
    }

    /// Packs straight into the image, if that writes nothing else.
    ///
    /// # Safety
    /// The components must have `bytes` each, which pack into at least as many as `to` has, and be apart from it.
    #[inline(always)]
    unsafe fn put(&self, packing: &Packing, components: &[*mut u8], bytes: usize, buffer: &mut Packed, to: &mut [u8]) {
        let streaming = self.store == Store::Streaming && packing.can_stream(to.as_mut_ptr());
        // SAFETY: `to` is packed into only if it has every byte touched, and the buffer has room for any stretch.
        unsafe {
            if packing.is_plain() {
                self.store.write(self.token, slice::from_raw_parts(components[0], to.len()), to);
            } else if packing.touched_bytes(bytes) == to.len() && (streaming || self.store == Store::Plain) {
                packing.shuffle(to.as_mut_ptr(), components, bytes, streaming);
            } else {
                packing.shuffle(buffer.0.as_mut_ptr(), components, bytes, false);
                self.store.write(self.token, &buffer.0[..to.len()], to);
            }
        }
    }

    /// Gathers each group's chroma into the place of its first pixel. Twin of the kernel's `ChromaSums`.
    #[inline(always)]
    fn gather_chroma(&self, top: usize, [upper, lower]: [&[u8]; 2], means: &mut [u8]) {
        let group = self.call.dst.format.subsampling().group();
        let ChromaGathering { masks, bias, shift } = self.call.chroma_gathering();
        let masks = [masks[top % 2], if group.height == 2 { masks[1] } else { 0 }];
        let (upper, lower, fold) =
            (upper.as_chunks::<4>().0, lower.as_chunks::<4>().0, if group.width == 4 { !0 } else { 0 });
        let means = cast_slice_mut::<u8, u32>(means);
        dispatch!(self.token, simd => for ((mean, upper), lower) in means.iter_mut().zip(upper).zip(lower) {
            let pairs = |word: u32| (word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff);
            let sum = pairs(u32::from_le_bytes(*upper) & masks[0]) + pairs(u32::from_le_bytes(*lower) & masks[1]);
            *mean = (sum + (sum >> 16 & fold) + bias) >> shift;
        });
    }
}
