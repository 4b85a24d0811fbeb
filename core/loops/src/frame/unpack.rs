//! Reads a stretch of a frame's row as components at full resolution.

use std::ops::Range;
use std::slice;

use bytemuck::Zeroable;
use oxpp_base::simd::Token;

use super::packing::{Direction, Packing, SLACK};
use super::params::Arrangement;
use super::planes::Planes;
use super::ten_bits::GROUP_BYTES;

/// The most bytes of one component in a stretch. The buffers that one call uses then fit the first cache.
pub const STRETCH_BYTES: usize = 2048;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Aligned<const BYTES: usize>(pub [u8; BYTES]);

pub type Components = [Aligned<STRETCH_BYTES>; 4];

pub type Packed = Aligned<{ 4 * STRETCH_BYTES + 4 * SLACK }>;

pub static ABSENT: Aligned<STRETCH_BYTES> = Aligned([0; _]);

/// The row of a plane that serves the frame's row `y`, or the last if the plane is short. It may be empty.
#[inline(always)]
pub fn plane_row(frame: &Planes, plane: usize, y: usize) -> (*mut u8, usize) {
    let size = frame.extents[plane];
    let row = frame.format.row_of(plane, y).min(size.height.saturating_sub(1));
    (frame.planes[plane].row(row), if size.height == 0 { 0 } else { size.width * frame.stored_bytes() })
}

/// What to unpack.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// This many leading planes.
    pub planes: usize,
    /// Whether the output may overwrite them, so that they must be copied.
    pub in_place: bool,
}

impl Wanted {
    pub const ALL: Self = Self { planes: 4, in_place: false };
}

/// For one format and element size.
pub struct Unpacker {
    pub token: Token,
    pub packings: Vec<Packing>,
}

impl Unpacker {
    pub fn new(token: Token, frame: &Planes) -> Self {
        Self { token, packings: Packing::of_planes(token, frame, Direction::Unpack) }
    }

    /// For an operation that reads its source by itself.
    pub fn idle(token: Token) -> Self {
        Self { token, packings: Vec::new() }
    }

    /// Points `components`, whose length is the stretch's, at row `y` from column `x`.
    ///
    /// # Safety
    /// Nothing may write those pixels meanwhile, unless the call is in place.
    #[inline(always)]
    pub unsafe fn unpack<'a>(
        &self,
        src: &Planes,
        Wanted { planes, in_place }: Wanted,
        [x, y]: [usize; 2],
        buffers: &'a mut Components,
        staged: &mut Packed,
        components: &mut [&'a [u8]; 4],
    ) {
        let (bytes, buffers) = (components[0].len(), buffers.as_mut_ptr());
        assert!(bytes <= STRETCH_BYTES);
        let mut rows: [*mut u8; 4] = [0, 1, 2, 3].map(
            #[inline(always)]
            |place| buffers.wrapping_add(place).cast(),
        );
        for (plane, packing) in self.packings.iter().enumerate().take(planes) {
            let ((row, row_bytes), first) = (plane_row(src, plane, y), packing.packed_bytes(x * src.element.size()));
            let wanted = packing.touched_bytes(bytes);
            // A plane's slack would reach into pixels that another task may be writing.
            let present =
                row_bytes.saturating_sub(first).min(if in_place { packing.packed_bytes(bytes) } else { wanted });
            // SAFETY: what is read is staged, or lies within the row and is not being written. The buffers are ours.
            unsafe {
                let packed = match present == wanted {
                    true => row.add(first),
                    false => stage(src, plane, row, first.min(row_bytes)..row_bytes.min(first + present), staged),
                };
                if !packing.is_plain() {
                    packing.shuffle(packed, &rows[packing.places.start..], bytes, false);
                } else if present == wanted && !in_place {
                    rows[plane] = packed;
                } else {
                    rows[plane].copy_from_nonoverlapping(packed, bytes);
                }
                for place in packing.places.clone() {
                    components[usize::from(src.format.order[place])] = slice::from_raw_parts(rows[place], bytes);
                }
            }
        }
    }
}

/// Copies `bytes` of a plane's `row`. A partial group's chroma is the mean of up to three more
/// pixels, which repeat the last.
///
/// # Safety
/// Those bytes must be readable, and any of the last pixel that lie before them.
#[inline(never)]
unsafe fn stage(src: &Planes, plane: usize, row: *const u8, bytes: Range<usize>, staged: &mut Packed) -> *mut u8 {
    let unit = match src.format.arrangement {
        Arrangement::Uyvp | Arrangement::UyvpLittleEndian => GROUP_BYTES,
        Arrangement::Yuyv | Arrangement::Uyvy => 4 * src.element.size(),
        _ => src.format.lanes(plane) * src.element.size(),
    };
    // SAFETY: each start is that of the readable bytes or of their last pixel.
    let from = |start: usize| unsafe { slice::from_raw_parts(row.add(start), bytes.end - start) };
    let (present, last) = (from(bytes.start), from(bytes.end.saturating_sub(unit)));
    staged.0[..present.len()].copy_from_slice(present);
    for repeat in staged.0[present.len()..].chunks_exact_mut(unit).take(4) {
        let (absent, known) = repeat.split_at_mut(unit - last.len());
        absent.fill(0x80);
        known.iter_mut().zip(last).for_each(|(to, from)| *to = *from);
    }
    staged.0.as_mut_ptr()
}
