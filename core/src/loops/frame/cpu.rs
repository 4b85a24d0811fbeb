//! Takes each stretch of a row through the first cache: unpacks it, converts it and packs it again.

use std::array::from_fn;
use std::ops::Range;
use std::slice;
use std::sync::OnceLock;

use bytemuck::{Zeroable, cast_slice_mut};

use super::packing::{Direction, Packing};
use super::unpack::{ABSENT, Aligned, Components, Packed, Unpacker, plane_row};
use super::{BLOCK, Call, Conversion, Fourth, Planes, STRETCH_BYTES, Stretch};
use crate::Result;
use crate::cpu::store::Store;
use crate::cpu::{self, TASK_COST, Token, dispatch};

/// One thread's buffers. Two rows go together where they share their chroma.
#[derive(Zeroable)]
struct Workspace {
    inputs: [Components; 2],
    outputs: [Components; 2],
    chroma: [Aligned<STRETCH_BYTES>; 2],
    fill: Aligned<STRETCH_BYTES>,
    packed: Packed,
}

struct Plan<'a> {
    conversion: &'a Conversion,
    call: &'a Call<'a>,
    token: Token,
    store: Store,
    unpacker: Unpacker,
    packings: Vec<Packing>,
    tables: OnceLock<Vec<u32>>,
}

struct Image {
    index: usize,
    src: Planes,
    dst: Planes,
    in_place: bool,
}

pub fn run(conversion: &Conversion, call: &Call<'_>) -> Result<()> {
    let Call { src, dst, .. } = call;
    let image = |index: usize| {
        let size = dst.size_of(index);
        let (src, dst) = (src.image(index, size)?, dst.image(index, size)?);
        let in_place = src.planes.iter().any(|from| dst.planes.iter().any(|to| from.data == to.data));
        Ok(Image { index, src, dst, in_place })
    };
    let images = (0..dst.count()).map(image).collect::<Result<Vec<_>>>()?;

    let pixel_cost = src.components() * src.element.size() + dst.components() * dst.element.size();
    let cost = images.iter().map(|image| image.dst.size.width * image.dst.size.height * pixel_cost).sum();
    let store = match call.fourth {
        Fourth::Kept if dst.format.planes() == 1 => Store::KeepAlpha { pixel_bytes: 4 * dst.element.size() },
        _ if images[0].in_place => Store::Plain,
        _ => Store::dense(cost),
    };
    let token = Token::current();
    let plan = Plan {
        conversion,
        call,
        token,
        store,
        unpacker: if conversion.reads_window() { Unpacker::idle(token) } else { Unpacker::new(token, src) },
        packings: Packing::of_planes(dst, Direction::Pack),
        tables: OnceLock::new(),
    };

    // A task is whole pairs of rows, or a part of one pair.
    let stretch = STRETCH_BYTES / src.element.size().max(dst.element.size());
    let task_pixels = (TASK_COST / pixel_cost).next_multiple_of(stretch);
    let (parts, rows) =
        (dst.size.width.div_ceil(task_pixels), (task_pixels / dst.size.width).max(1).next_multiple_of(2));
    let bands = dst.size.height.div_ceil(rows);
    cpu::share(images.len() * bands * parts, cost, &|tasks| {
        let mut workspace = Workspace::zeroed();
        if let Fourth::Filled(word) = call.fourth {
            cast_slice_mut(&mut workspace.fill.0).fill(word);
        }
        for task in tasks {
            let (image, top, left) =
                (&images[task / parts / bands], task / parts % bands * rows, task % parts * task_pixels);
            let (right, bottom) = (image.dst.size.width.min(left + task_pixels), image.dst.size.height.min(top + rows));
            for y in (top..bottom).step_by(dst.format.subsampling().group().height) {
                for x in (left..right).step_by(stretch) {
                    // SAFETY: these pixels lie within the image, and belong to this task alone.
                    unsafe { plan.convert(&mut workspace, image, y, x..right.min(x + stretch)) };
                }
            }
        }
        plan.store.finish();
    });
    Ok(())
}

impl Plan<'_> {
    /// # Safety
    /// These `pixels` of row `top`, and of the row that shares its chroma, must be this thread's alone.
    unsafe fn convert(&self, workspace: &mut Workspace, image: &Image, top: usize, pixels: Range<usize>) {
        let Workspace { inputs, outputs, chroma, fill, packed } = workspace;
        let (Image { src, dst, .. }, padded) = (image, pixels.len().next_multiple_of(BLOCK));
        let (rows, bytes) =
            ((dst.size.height - top).min(dst.format.subsampling().group().height), padded * dst.element.size());

        let mut sources = [[&ABSENT.0[..padded * src.element.size()]; 4]; 2];
        for (row, (buffers, components)) in inputs.iter_mut().zip(&mut sources).enumerate().take(rows) {
            // SAFETY: the caller's promise.
            unsafe {
                self.unpacker.unpack(src, image.in_place, [pixels.start, top + row], buffers, packed, components)
            };
        }
        let mut results = [[&fill.0[..bytes]; 4]; 2];
        for (row, buffers) in outputs.iter_mut().enumerate().take(rows) {
            let below = top + row + dst.format.subsampling().group().height;
            let next = if pixels.end < src.size.width { [pixels.end, top + row] } else { [0, below] };
            let written = (self.conversion.cpu)(Stretch {
                token: self.token,
                args: self.call.args,
                image: image.index,
                x: pixels.start,
                y: top + row,
                frame_pixels: dst.size.width * dst.size.height,
                source: &src.planes[0],
                inputs: from_fn(|c| sources[(row + c / 4) & (rows - 1)][c % 4]),
                outputs: buffers.each_mut().map(|buffer| &mut buffer.0[..bytes]),
                tables: &self.tables,
                ahead: self.unpacker.lines_at(src, next),
            });
            for (place, &c) in dst.format.order[..dst.components()].iter().enumerate() {
                match usize::from(c) {
                    3 if self.call.fourth != Fourth::Computed => {}
                    c => results[row][place] = if c < written { &buffers[c].0[..bytes] } else { sources[row][c] },
                }
            }
        }

        if dst.format.is_subsampled() && dst.element.size() == 1 {
            for (place, means) in (1..).zip(chroma) {
                self.gather_chroma(top, [results[0][place], results[rows - 1][place]], &mut means.0[..bytes]);
                results[0][place] = &means.0[..bytes];
            }
        }
        let kept_plane = usize::from(self.call.fourth == Fourth::Kept && self.packings.len() == 4);
        for (plane, packing) in self.packings[..self.packings.len() - kept_plane].iter().enumerate() {
            let group = dst.format.group_of(plane).height;
            for y in
                (top..top + rows).step_by(group).filter(|&y| dst.format.row_of(plane, y) < dst.extents[plane].height)
            {
                let components = from_fn(|i| results[y - top][(packing.places.start + i).min(3)]);
                if !packing.is_plain() {
                    packing.pack(self.token, components, &mut packed.0, bytes);
                }
                let ((row, row_bytes), first) =
                    (plane_row(dst, plane, y), packing.packed_bytes(pixels.start * dst.element.size()));
                let count = packing.packed_bytes(bytes).min(row_bytes - first);
                let from = if packing.is_plain() { components[0] } else { &packed.0 };
                // SAFETY: the caller's promise, and no source that is still borrowed lies in the output.
                self.store
                    .write(self.token, &from[..count], unsafe { slice::from_raw_parts_mut(row.add(first), count) });
            }
        }
    }

    /// Gathers each group's chroma into the place of its first pixel. Twin of the kernel's `ChromaSums`.
    fn gather_chroma(&self, top: usize, rows: [&[u8]; 2], means: &mut [u8]) {
        let (group, (masks, shift)) = (self.call.dst.format.subsampling().group(), self.call.chroma_masks());
        let masks = [masks[top % 2], if group.height == 2 { masks[1] } else { 0 }];
        let ([upper, lower], fold) = (rows.map(|row| row.as_chunks::<4>().0), if group.width == 4 { !0 } else { 0 });
        dispatch!(self.token, simd => for ((mean, upper), lower) in cast_slice_mut::<u8, u32>(means).iter_mut().zip(upper).zip(lower) {
            let pairs = |word: u32| (word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff);
            let sum = pairs(u32::from_le_bytes(*upper) & masks[0]) + pairs(u32::from_le_bytes(*lower) & masks[1]);
            *mean = (sum + (sum >> 16 & fold)) >> shift;
        });
    }
}
