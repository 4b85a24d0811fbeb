//! The first pass on the CPU: each pixel's rise, which is the rows from it to its column's nearest site.
//!
//! It keeps a bit for each pixel, so the source is read once, before anything is written.

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, Size};
use oxpp_loops::reduce::host_row;

use super::params::{DISTANCE_LONGEST, DistanceParams};

/// Rows in a band: one for each bit of a word.
pub const BAND: usize = u32::BITS as usize;
/// The rise in a column with no site. It is further than any real one.
pub const NO_SITE: i32 = 2 * DISTANCE_LONGEST as i32;

/// The words that a band of `width` columns keeps.
pub fn band_words(width: usize) -> usize {
    3 * width
}

/// For each column, the band's sites as bits, and the rows of the nearest sites above the band and below it.
fn parts(band: &mut [i32]) -> [&mut [i32]; 3] {
    let (sites, rows) = band.split_at_mut(band.len() / 3);
    let (above, below) = rows.split_at_mut(sites.len());
    [sites, above, below]
}

/// Notes the sites of the band that starts at row `top`.
pub fn mark<T: Scalar>(src: &AnyView<'_>, top: usize, params: &DistanceParams, band: &mut [i32]) {
    let ([sites, ..], [least, greatest]) = (parts(band), params.sites.ends::<T>());
    let rows = BAND.min(src.size().height - top);
    dispatch!(Token::current(), _simd => {
        sites.fill(if params.is_inner { (u32::MAX >> (BAND - rows)) as i32 } else { 0 });
        for row in 0..rows {
            for (word, &value) in sites.iter_mut().zip(host_row::<T>(src, top + row)) {
                *word ^= if (value >= least) & (value <= greatest) { 1 << row } else { 0 };
            }
        }
    });
}

/// Tells each band of the sites in the others.
pub fn link(bands: &mut [i32], size: Size) {
    let (words, count) = (band_words(size.width), size.height.div_ceil(BAND));
    parts(&mut bands[..words])[1].fill(-NO_SITE);
    parts(&mut bands[(count - 1) * words..])[2].fill(i32::MAX);
    dispatch!(Token::current(), _simd => {
        for lower in 1..count {
            let (upper, rest) = bands[(lower - 1) * words..].split_at_mut(words);
            let ([sites, above, _], [_, next, _]) = (parts(upper), parts(&mut rest[..words]));
            for ((next, &word), &above) in next.iter_mut().zip(&*sites).zip(&*above) {
                *next = if word == 0 { above } else { (lower * BAND) as i32 - 1 - word.leading_zeros() as i32 };
            }
        }
        for lower in (1..count).rev() {
            let (upper, rest) = bands[(lower - 1) * words..].split_at_mut(words);
            let ([.., next], [sites, _, below]) = (parts(upper), parts(&mut rest[..words]));
            for ((next, &word), &below) in next.iter_mut().zip(&*sites).zip(&*below) {
                *next = if word == 0 { below } else { (lower * BAND) as i32 + lowest_bit(word as u32) };
            }
        }
    });
}

/// From a float's exponent, which every level has vectors for.
#[inline(always)]
fn lowest_bit(word: u32) -> i32 {
    (((word & word.wrapping_neg()) as i32 as f32).to_bits() >> 23 & 0xff) as i32 - 127
}

/// Gives row `y`'s rises. A band's rows must come in order, with `above` kept between them.
#[inline(always)]
pub fn rises(band: &[i32], y: usize, above: &mut [i32], rises: &mut [i32]) {
    let (width, row, y) = (rises.len(), y % BAND, y as i32);
    if row == 0 {
        above.copy_from_slice(&band[width..2 * width]);
    }
    for (((rise, above), &word), &below) in rises.iter_mut().zip(above).zip(band).zip(&band[2 * width..]) {
        let lower = word as u32 >> row;
        *above = if lower & 1 == 1 { y } else { *above };
        let (up, down) = (y - *above, if lower == 0 { below - y } else { lowest_bit(lower) });
        *rise = if up < down { -up.min(NO_SITE) } else { down.min(NO_SITE) };
    }
}
