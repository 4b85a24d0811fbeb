//! Reads a stretch of a frame's row as components at full resolution.

use std::slice;

use bytemuck::Zeroable;
use oxpp_kernels::params::PACKING_YUYV;

use super::packing::{Direction, Packing, SLACK};
use super::{Planes, STRETCH_BYTES};
use crate::cpu::Token;
use crate::cpu::store::CACHE_LINE;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Aligned<const BYTES: usize>(pub [u8; BYTES]);

pub type Components = [Aligned<STRETCH_BYTES>; 4];

pub type Packed = Aligned<{ 4 * STRETCH_BYTES + 4 * SLACK }>;

pub static ABSENT: Aligned<STRETCH_BYTES> = Aligned([0; _]);

/// The row of a plane that serves the frame's row `y`, or the last if the plane is short. It may be empty.
pub fn plane_row(frame: &Planes, plane: usize, y: usize) -> (*mut u8, usize) {
    let size = frame.extents[plane];
    let row = frame.format.row_of(plane, y).min(size.height.saturating_sub(1));
    (frame.planes[plane].row(row), if size.height == 0 { 0 } else { size.width * frame.element.size() })
}

/// For one format and element size.
pub struct Unpacker {
    pub token: Token,
    packings: Vec<Packing>,
}

impl Unpacker {
    pub fn new(token: Token, frame: &Planes) -> Self {
        Self { token, packings: Packing::of_planes(frame, Direction::Unpack) }
    }

    /// For an operation that reads its source by itself.
    pub fn idle(token: Token) -> Self {
        Self { token, packings: Vec::new() }
    }

    /// Points `components`, whose length is the stretch's, at row `y` from column `x`.
    ///
    /// # Safety
    /// Nothing may write those pixels meanwhile, unless the call is in place.
    pub unsafe fn unpack<'a>(
        &self,
        src: &Planes,
        in_place: bool,
        [x, y]: [usize; 2],
        buffers: &'a mut Components,
        staged: &mut Packed,
        components: &mut [&'a [u8]; 4],
    ) {
        let (bytes, mut direct) = (components[0].len(), [None; 4]);
        for (plane, packing) in self.packings.iter().enumerate() {
            let ((row, row_bytes), first) = (plane_row(src, plane, y), packing.packed_bytes(x * src.element.size()));
            let wanted = packing.touched_bytes(bytes);
            // A plane's slack would reach into pixels that another task may be writing.
            let present =
                (row_bytes - first.min(row_bytes)).min(if in_place { packing.packed_bytes(bytes) } else { wanted });
            // SAFETY: the caller's promise, and these bytes lie within the row.
            let in_row = unsafe { slice::from_raw_parts(row.wrapping_add(first), present) };
            if present == wanted && packing.is_plain() && !in_place {
                direct[plane] = Some(in_row);
                continue;
            }
            if present < wanted {
                let unit =
                    if src.format.packing >= PACKING_YUYV { 4 } else { src.format.lanes(plane) } * src.element.size();
                staged.0[..present].copy_from_slice(in_row);
                // A partial group's chroma is the mean of up to three more pixels, which repeat the last.
                for (i, byte) in staged.0[present..wanted].iter_mut().take(4 * unit).enumerate() {
                    let from = (first + present + i % unit).checked_sub(unit).filter(|_| row_bytes > 0);
                    // SAFETY: the caller's promise, and this is one of the row's last bytes.
                    *byte = from.map_or(0x80, |from| unsafe { *row.add(from) });
                }
            }
            let packed = if present < wanted { &staged.0 } else { in_row };
            if packing.is_plain() {
                buffers[plane].0[..bytes].copy_from_slice(&packed[..bytes]);
            } else {
                let mut rows = buffers.each_mut().map(|buffer| &mut buffer.0[..]);
                rows.rotate_left(packing.places.start);
                packing.unpack(self.token, packed, rows, bytes);
            }
        }
        for (place, buffer) in buffers.iter().enumerate().take(self.packings.last().map_or(0, |last| last.places.end)) {
            components[usize::from(src.format.order[place])] = direct[place].unwrap_or(&buffer.0[..bytes]);
        }
    }

    /// The lines that a stretch starts with, for [`Stretch::ahead`](super::Stretch).
    pub fn lines_at(&self, src: &Planes, [x, y]: [usize; 2]) -> [(*const u8, usize); 4] {
        let (mut lines, mut count) = ([(ABSENT.0.as_ptr(), 0); 4], 0);
        for (plane, packing) in self.packings.iter().enumerate() {
            let row = src.planes[plane].row(src.format.row_of(plane, y));
            let (first, stride) = (packing.packed_bytes(x * src.element.size()), packing.packed_bytes(CACHE_LINE));
            for offset in (0..stride).step_by(CACHE_LINE) {
                lines[count] = (row.wrapping_add(first + offset), stride);
                count += 1;
            }
        }
        lines
    }
}
