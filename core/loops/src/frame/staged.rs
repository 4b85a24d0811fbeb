//! Takes each stretch of a row through the first cache: unpacks it, converts it and packs it again. This serves every
//! element type and format.

use std::ops::Range;
use std::slice;

use bytemuck::{Zeroable, cast_slice_mut, zeroed_box};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Store;

use super::ahead::Ahead;
use super::cpu::{Image, Job};
use super::format::Subsampling;
use super::packing::{Direction, Packing};
use super::params::{AlphaRule, ChromaGathering};
use super::planes::Planes;
use super::stretch::{STEP, Stretch};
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

/// One thread's.
struct Stager<'a> {
    job: &'a Job<'a>,
    unpacker: Unpacker,
    packings: Vec<Packing>,
    /// Rows that go together.
    rows: usize,
    /// Whether that is because they share the source's chroma, and not the output's.
    shares_source: bool,
}

/// A [`Stager`] with its memory.
pub struct Staging<'a> {
    stager: Stager<'a>,
    workspace: Box<Workspace>,
    ahead: Ahead,
}

impl<'a> Staging<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let (token, src, dst) = (job.token, &job.call.src, &job.call.dst);
        let shares_source = src.format.subsampling() == Subsampling::S420 && !dst.format.is_subsampled();
        let stager = Stager {
            job,
            unpacker: if job.reads_window { Unpacker::idle(token) } else { Unpacker::new(token, src) },
            packings: Packing::of_planes(token, dst, Direction::Pack),
            rows: if shares_source { 2 } else { dst.format.subsampling().group().height },
            shares_source,
        };
        let mut workspace = zeroed_box::<Workspace>();
        if job.call.alpha == AlphaRule::Filled {
            cast_slice_mut(&mut workspace.fill.0).fill(job.call.fill);
        }
        Self { stager, workspace, ahead: Ahead::new(src.element.size().max(dst.element.size())) }
    }

    /// # Safety
    /// These pixels must lie within the image, start a group, and be this thread's alone.
    pub unsafe fn convert(&mut self, image: &Image, columns: Range<usize>, rows: Range<usize>) {
        let Self { stager, workspace, ahead } = self;
        let stretch = stager.job.stretch;
        for y in rows.step_by(stager.rows) {
            for x in columns.clone().step_by(stretch) {
                // SAFETY: these are some of those pixels.
                unsafe { stager.convert(workspace, ahead, image, y, x..columns.end.min(x + stretch)) };
            }
        }
    }
}

impl Stager<'_> {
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
        let (&Image { src, dst, .. }, padded) = (image, pixels.len().next_multiple_of(STEP));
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
            let is_last = later[0] + self.job.stretch >= dst.size.width;
            later = if is_last { [0, later[1] + rows] } else { [later[0] + self.job.stretch, later[1]] };
        }
        let mut results = [[fill.0.as_mut_ptr(); 4]; 2];
        for (row, buffers) in outputs.iter_mut().enumerate().take(rows) {
            self.look_ahead(ahead, image, [later[0], later[1] + row]);
            let [a, b, c, d] = &mut *buffers;
            let stretch = Stretch {
                inputs: [&sources[row], &sources[if self.shares_source { row } else { rows - 1 - row }]],
                outputs: [&mut a.0[..bytes], &mut b.0[..bytes], &mut c.0[..bytes], &mut d.0[..bytes]],
                ..self.job.empty_stretch(image, [pixels.start, top + row], ahead)
            };
            // SAFETY: the stretch is of the job's call.
            let written = unsafe { self.job.operation.on_cpu(stretch) };
            for (place, &c) in dst.format.order[..dst.components()].iter().enumerate() {
                match usize::from(c) {
                    3 if self.job.call.alpha != AlphaRule::Computed => {}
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
        let kept_plane = usize::from(self.job.call.alpha == AlphaRule::Kept && self.packings.len() == 4);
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

    /// An output that is not streamed is read before it is written.
    #[inline(always)]
    fn look_ahead(&self, ahead: &mut Ahead, &Image { src, dst, .. }: &Image, [x, y]: [usize; 2]) {
        ahead.clear();
        let sources = &self.unpacker.packings[..];
        // Odd rows have no chroma of their own.
        let own = |frame: &Planes, all: usize| {
            if y % 2 == 1 && frame.format.subsampling() == Subsampling::S420 { 1 } else { all }
        };
        ahead.add(src, &sources[..own(src, sources.len()).min(sources.len())], [x, y]);
        if self.job.store != Store::Streaming {
            ahead.add(dst, &self.packings[..own(dst, self.packings.len())], [x, y]);
        }
    }

    /// Packs straight into the image, if that writes nothing else.
    ///
    /// # Safety
    /// The components must have `bytes` each, which pack into at least as many as `to` has, and be apart from it.
    #[inline(always)]
    unsafe fn put(&self, packing: &Packing, components: &[*mut u8], bytes: usize, buffer: &mut Packed, to: &mut [u8]) {
        let streaming = self.job.store == Store::Streaming && packing.can_stream(to.as_mut_ptr());
        // SAFETY: `to` is packed into only if it has every byte touched, and the buffer has room for any stretch.
        unsafe {
            if packing.is_plain() {
                self.job.store.write(self.job.token, slice::from_raw_parts(components[0], to.len()), to);
            } else if packing.touched_bytes(bytes) == to.len() && (streaming || self.job.store == Store::Plain) {
                packing.shuffle(to.as_mut_ptr(), components, bytes, streaming);
            } else {
                packing.shuffle(buffer.0.as_mut_ptr(), components, bytes, false);
                self.job.store.write(self.job.token, &buffer.0[..to.len()], to);
            }
        }
    }

    /// Gathers each group's chroma into the place of its first pixel. Twin of the kernel's `ChromaSums`.
    #[inline(always)]
    fn gather_chroma(&self, top: usize, [upper, lower]: [&[u8]; 2], means: &mut [u8]) {
        let group = self.job.call.dst.format.subsampling().group();
        let ChromaGathering { masks, bias, shift } = self.job.call.chroma_gathering();
        let masks = [masks[top % 2], if group.height == 2 { masks[1] } else { 0 }];
        let (upper, lower, fold) =
            (upper.as_chunks::<4>().0, lower.as_chunks::<4>().0, if group.width == 4 { !0 } else { 0 });
        let means = cast_slice_mut::<u8, u32>(means);
        dispatch!(self.job.token, simd => for ((mean, upper), lower) in means.iter_mut().zip(upper).zip(lower) {
            let pairs = |word: u32| (word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff);
            let sum = pairs(u32::from_le_bytes(*upper) & masks[0]) + pairs(u32::from_le_bytes(*lower) & masks[1]);
            *mean = (sum + (sum >> 16 & fold) + bias) >> shift;
        });
    }
}
