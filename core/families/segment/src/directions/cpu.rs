//! The rows of each pass over directions. Twin of `directions.cuh`.
//!
//! Each function needs host memory, records that it may read or write, and room for what it gives.

use std::ops::{Add, Div};
use std::slice;

use oxpp_base::numeric::Scalar;
use oxpp_base::{Plane, Size};

use super::{DirectionDetails, DirectionImage, Directions};

/// The neighbour of each bit.
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 1], [0, 1], [-1, 1], [-1, 0], [1, 0], [1, -1], [0, -1], [-1, -1]];
const SOUTH_EAST: u8 = 0;
const SOUTH: u8 = 1;
const EAST: u8 = 4;
/// The bits in the order of a long record's neighbours.
const ANTICLOCKWISE: [usize; 8] = [4, 5, 6, 7, 3, 2, 1, 0];
/// Among the bits of 5 x 5 pixels, the top left 3 x 3 and their centre.
const WINDOW: u32 = 0b00111_00111_00111;
const WINDOW_CENTRE: u32 = 0b00010_00000;

impl DirectionImage {
    #[inline(always)]
    fn has(&self, [x, y]: [i32; 2]) -> bool {
        (x as usize) < self.size.width && (y as usize) < self.size.height
    }

    #[inline(always)]
    fn record(&self, [x, y]: [i32; 2]) -> *mut Directions {
        self.records.row(y as usize).wrapping_add(x as usize * self.record_bytes).cast()
    }
}

pub(super) unsafe fn find_row(image: &DirectionImage, labels: &Plane, y: usize) {
    let Size { width, height } = image.size;
    // The edge is repeated.
    let around = |place: usize, side: usize| [0, 1, 2, 3, 4].map(|i| (place + i).saturating_sub(2).min(side - 1));
    // SAFETY: the labels have the records' size.
    let rows = around(y, height).map(|y| unsafe { slice::from_raw_parts(labels.row(y).cast::<u32>(), width) });
    let neighbour = |[x, y]: [i32; 2], bit: usize| [x + NEIGHBOURS[bit][0], y + NEIGHBOURS[bit][1]];
    for x in 0..width {
        let (pixel, label, columns) = ([x as i32, y as i32], rows[2][x], around(x, width));
        let mut found = Directions { label, ..Directions::default() };
        let differences = |row: &&[u32]| columns[1..4].iter().fold(0, |any, &x| any | row[x] ^ label);
        if rows[1..4].iter().map(differences).fold(0, |any, row| any | row) != 0 {
            // A bit for each of the 5 x 5 pixels that is of another label.
            let differing = (0..25).fold(0, |bits, i| bits | u32::from(rows[i / 5][columns[i % 5]] != label) << i);
            for (bit, [dx, dy]) in NEIGHBOURS.into_iter().enumerate() {
                let window = differing >> (5 * (dy + 1) + dx + 1);
                let is_inside = image.has(neighbour(pixel, bit)) & (window & WINDOW_CENTRE == 0);
                found.inside |= u8::from(is_inside) << bit;
                found.along |= u8::from(is_inside & (window & WINDOW != 0)) << bit;
            }
            (found.connected, found.on_outline) = (found.along, 1);
        }
        // SAFETY: the record is writable, and a long one has room for the details.
        unsafe {
            image.record(pixel).write(found);
            if found.on_outline != 0 && image.record_bytes > size_of::<Directions>() {
                image.record(pixel).add(1).cast::<DirectionDetails>().write(DirectionDetails {
                    places: [[-1; 2], [-1; 2], pixel, [-1; 2]],
                    order: [0; 7],
                    neighbours: ANTICLOCKWISE
                        .map(|bit| if found.along >> bit & 1 != 0 { neighbour(pixel, bit) } else { [-1; 2] }),
                    is_neighbour: ANTICLOCKWISE.map(|bit| found.along >> bit & 1),
                });
            }
        }
    }
}

pub(super) unsafe fn gather_row(image: &DirectionImage, y: usize, labels: *mut u32) {
    // SAFETY: the records are readable, and there is room for a row of labels.
    (0..image.size.width).for_each(|x| unsafe { labels.add(x).write((*image.record([x as i32, y as i32])).label) });
}

pub(super) unsafe fn interpolate_row<T: Scalar + Add<Output = T> + Div<Output = T>>(
    image: &DirectionImage,
    outlines: Option<&Plane>,
    y: usize,
    points: *mut u8,
) {
    for x in 0..image.size.width {
        // SAFETY: there is room for a row of points.
        unsafe { interpolate_one::<T>(image, outlines, [x as i32, y as i32], points.add(x * size_of::<[T; 2]>())) };
    }
}

#[inline(always)]
pub(super) unsafe fn interpolate_one<T: Scalar + Add<Output = T> + Div<Output = T>>(
    image: &DirectionImage,
    outlines: Option<&Plane>,
    pixel: [i32; 2],
    point: *mut u8,
) {
    // SAFETY: a pixel of the image has a readable record, and a byte of the outlines.
    let along = unsafe {
        let is_marked = |outlines: &Plane| *outlines.row(pixel[1] as usize).add(pixel[0] as usize) == 0;
        if image.has(pixel) && outlines.is_none_or(is_marked) { (*image.record(pixel)).along } else { 0 }
    };
    let [east, south, diagonal] = [EAST, SOUTH, SOUTH_EAST].map(|bit| i32::from(along >> bit & 1));
    let mean = |place: i32, further: i32| {
        place.cast::<T>() + (further + diagonal).cast::<T>() / (1 + east + south + diagonal).cast::<T>()
    };
    // SAFETY: there is room for the point.
    unsafe { point.cast::<[T; 2]>().write([mean(pixel[0], east), mean(pixel[1], south)]) };
}
