//! Cuts a tile into rounds of the CPU's lanes. They depend on the tile's size alone, except that rows without gaps count
//! as one if the order cannot change the totals.

use std::mem::MaybeUninit;

use oxpp_base::Location;
use oxpp_base::simd::store::OnLines;

use super::walk::{CHANNELS, Tile, Walk};

const MOST_LANES: usize = 192;
const MOST_ROUND_BYTES: usize = 768;
const MOST_CHOICES: usize = 8 * MOST_LANES;

/// A stretch of it is the choices of a round's first or last few elements.
static EDGES: &[i8] = [[0; MOST_LANES], [-1; MOST_LANES], [0; MOST_LANES]].as_flattened();

/// Whole rounds of a row, and then rounds in which only some elements count.
pub struct Pass {
    /// Its first element in both images.
    pub start: [*const u8; 2],
    pub rounds: usize,
    pub first_chosen: usize,
    pub chosen_rounds: usize,
    /// All ones or zero for each element of those.
    pub choices: *const i8,
}

/// Room for what a pass does not find in the images.
pub struct Spare {
    padded: MaybeUninit<OnLines<[[u8; MOST_ROUND_BYTES]; 2]>>,
    choices: MaybeUninit<[i8; MOST_CHOICES + CHANNELS]>,
}

impl Spare {
    #[inline(always)]
    pub fn new() -> Self {
        Self { padded: MaybeUninit::uninit(), choices: MaybeUninit::uninit() }
    }
}

pub struct Passes<'a> {
    walk: &'a Walk<'a>,
    tile: &'a Tile,
    lanes: usize,
    /// Of the tile's rows, which may have been joined.
    width: usize,
    height: usize,
    /// Where the next pass starts.
    x: usize,
    y: usize,
}

impl<'a> Passes<'a> {
    #[inline(always)]
    pub fn new(walk: &'a Walk<'a>, tile: &'a Tile, lanes: usize, is_exact: bool) -> Self {
        assert!(walk.location() == Location::Host);
        assert!(lanes <= MOST_LANES && lanes * walk.element_bytes() <= MOST_ROUND_BYTES);
        let (width, height) = (tile.columns.end - tile.columns.start, tile.rows.end - tile.rows.start);
        let (width, height) =
            if is_exact && height > 1 && walk.is_contiguous() { (width * height, 1) } else { (width, height) };
        Self { walk, tile, lanes, width, height, x: 0, y: 0 }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.y >= self.height
    }

    /// It is valid until `spare` is used again.
    #[inline(always)]
    pub fn next(&mut self, spare: &mut Spare) -> Pass {
        let Self { x, y, lanes, width, .. } = *self;
        let (first, row) = (self.tile.columns.start + x, self.tile.rows.start + y);
        let (start, left) = ([self.walk.address(0, first, row), self.walk.address(1, first, row)], width - x);
        if self.walk.is_masked() || width < lanes {
            let count = if left < lanes { left } else { left.min(MOST_CHOICES) / lanes * lanes };
            (self.x, self.y) = if count == left { (0, y + 1) } else { (x + count, y) };
            return Self::chosen(self.walk, lanes, start, (first, row), count, spare);
        }
        self.y += 1;
        // The end of a row is its last whole round, less what has been taken.
        let (rounds, rest) = (width / lanes, width % lanes);
        let choices = EDGES[MOST_LANES - lanes + rest..].as_ptr();
        Pass { start, rounds, first_chosen: width - lanes, chosen_rounds: (rest > 0).into(), choices }
    }

    /// `count` elements from `(x, y)` on, which are whole rounds or less than one.
    #[inline(never)]
    fn chosen(
        walk: &Walk<'_>,
        lanes: usize,
        mut start: [*const u8; 2],
        (x, y): (usize, usize),
        count: usize,
        spare: &mut Spare,
    ) -> Pass {
        if count < lanes {
            for (image, from) in start.iter_mut().enumerate() {
                let bytes = walk.source(image).pixel().element.bytes();
                // SAFETY: the row has `count` elements there, and each image's place has room for a round.
                unsafe {
                    let to = spare.padded.as_mut_ptr().cast::<u8>().add(image * MOST_ROUND_BYTES);
                    to.copy_from_nonoverlapping(*from, count * bytes);
                    to.add(count * bytes).write_bytes(0, (lanes - count) * bytes);
                    *from = to;
                }
            }
        }
        let choices = match walk.mask_row(y) {
            Some(mask) => {
                choose(&mask[x / walk.channels()..][..count / walk.channels()], walk.channels(), lanes, spare)
            }
            None => EDGES[2 * MOST_LANES - count..].as_ptr(),
        };
        Pass { start, rounds: 0, first_chosen: 0, chosen_rounds: count.div_ceil(lanes), choices }
    }
}

/// The choices of these pixels' elements, and zeros up to a round.
fn choose(mask: &[u8], channels: usize, lanes: usize, spare: &mut Spare) -> *const i8 {
    let count = mask.len() * channels;
    // SAFETY: an array that need not be initialised is one of elements that need not be.
    let choices: &mut [MaybeUninit<i8>; MOST_CHOICES + CHANNELS] = unsafe { &mut *spare.choices.as_mut_ptr().cast() };
    let choice = |byte: u8| MaybeUninit::new(-i8::from(byte != 0));
    if channels == 1 {
        choices.iter_mut().zip(mask).for_each(|(place, &byte)| *place = choice(byte));
    } else {
        // One store for each pixel, whose surplus the next overwrites.
        for (i, &byte) in mask.iter().enumerate() {
            choices[i * channels..][..CHANNELS].copy_from_slice(&[choice(byte); CHANNELS]);
        }
    }
    choices[count..count.max(lanes)].fill(choice(0));
    choices.as_ptr().cast()
}
