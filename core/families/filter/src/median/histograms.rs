//! Medians of bytes on the CPU, at a cost that does not grow with the window, after Perreault and Hébert.
//!
//! Each column has the histogram of its pixels in the window's rows, and a window's is the sum of its columns'. They
//! are in two levels of 16 bins, and cumulative, so a comparison of one vector finds a rank's bin.

use bytemuck::Pod;
use fearless_simd::{Simd, SimdBase, SimdMask, u16x16, u32x16};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::{Block, RUN};

use super::cpu::{Middles, middle_ranks};

const BINS: usize = 16;

/// A number of pixels.
trait Count: Pod + Default + Into<u32> {
    type Bins<S: Simd>: SimdBase<S, Element = Self>;

    fn of(count: usize) -> Self;
}

macro_rules! counts {
    ($($type:ty: $bins:ident),*) => {$(
        impl Count for $type {
            type Bins<S: Simd> = $bins<S>;

            #[inline(always)]
            fn of(count: usize) -> Self {
                count as Self
            }
        }
    )*};
}
counts!(u16: u16x16, u32: u32x16);

/// `columns` keeps the histograms for the block below.
pub fn by_histograms(block: &Block<'_, u8>, columns: &mut Buffer, middles: &mut Middles<'_, u8>) {
    if block.call.area() <= u16::MAX.into() {
        dispatch!(block.token, simd => counting_in::<_, u16>(simd, block, columns, middles));
    } else {
        dispatch!(block.token, simd => counting_in::<_, u32>(simd, block, columns, middles));
    }
}

#[inline(always)]
fn counting_in<S: Simd, C: Count>(simd: S, block: &Block<'_, u8>, buffer: &mut Buffer, middles: &mut Middles<'_, u8>) {
    let (call, pitch) = (block.call, middles[0].len() / RUN);
    let (reach, height, ranks) = ((block.width + call.x.window - 1) * call.channels, call.y.window, middle_ranks(call));
    // An odd number of cache lines spreads a column's histograms over the cache's sets.
    let length = reach.next_multiple_of(2) | 2;
    let mut columns = Columns::<S, C> { simd, bins: buffer.first((1 + BINS) * length), length };
    // Between blocks, the histograms lack their window's last row.
    if !block.continues {
        columns.bins.fill([C::default(); BINS]);
        for row in &block.rows[..height - 1] {
            columns.count::<true>(&row[..reach]);
        }
    }
    for r in 0..block.count {
        columns.count::<true>(&block.rows[r + height - 1][..reach]);
        for (out, rank) in middles.iter_mut().zip(ranks).take(2 - call.area() % 2) {
            let out = &mut out[r * pitch..][..block.scalars()];
            for channel in 0..call.channels {
                columns.find(rank, call.x.window, channel, call.channels, out);
            }
        }
        columns.count::<false>(&block.rows[r][..reach]);
    }
}

/// Rows of `length` histograms: that of the pixels' upper four bits, and for each of its bins that of the lower four.
struct Columns<'a, S, C> {
    simd: S,
    bins: &'a mut [[C; BINS]],
    length: usize,
}

impl<S: Simd, C: Count> Columns<'_, S, C> {
    /// Adds a row's pixels, or takes them away.
    #[inline(always)]
    fn count<const ADDS: bool>(&mut self, row: &[u8]) {
        let (simd, length) = (self.simd, self.length);
        let mut steps = [[C::default(); BINS]; BINS];
        for (bin, step) in steps.iter_mut().enumerate() {
            step[bin..].fill(C::of(1));
        }
        assert!(row.len() <= length && self.bins.len() == (1 + BINS) * length);
        for (x, pixel) in row.iter().enumerate() {
            let (upper, lower) = (usize::from(pixel >> 4), usize::from(pixel & 15));
            for (at, bin) in [(x, upper), ((1 + upper) * length + x, lower)] {
                // SAFETY: the assertion covers each column of each row of histograms.
                let bins = unsafe { self.bins.get_unchecked_mut(at) };
                let (before, step) =
                    (C::Bins::<S>::from_slice(simd, bins), C::Bins::<S>::from_slice(simd, &steps[bin]));
                if ADDS { before + step } else { before - step }.store_slice(bins);
            }
        }
    }

    /// Gives each of a channel's outputs the level that has `rank` in its window.
    #[inline(always)]
    fn find(&self, rank: usize, width: usize, channel: usize, channels: usize, out: &mut [u8]) {
        let Self { simd, ref bins, length } = *self;
        let (zero, span) = (C::Bins::<S>::splat(simd, C::default()), width * channels);
        assert!(out.len() + span - channels <= length && bins.len() == (1 + BINS) * length);
        macro_rules! column {
            ($row:expr, $x:expr) => {
                // SAFETY: it is a column of an output's window, which the assertion covers in each row of histograms.
                C::Bins::<S>::from_slice(simd, unsafe { bins.get_unchecked($row * length + $x) })
            };
        }
        let mut coarse = zero;
        for x in (channel..span - channels).step_by(channels) {
            coarse += column!(0, x);
        }
        // A fine histogram is brought up to date when it is needed. Each is that of the window before `ends`.
        let (mut fines, mut ends, mut belows) = ([zero; BINS], [0; BINS], [C::default(); 1 + BINS]);
        let mut x = channel;
        while x < out.len() {
            coarse += column!(0, x + span - channels);
            let upper = bin_of::<S, C>(simd, coarse, rank);
            coarse.store_slice(&mut belows[1..]);
            coarse -= column!(0, x);
            let (mut fine, mut end) = (fines[upper], ends[upper]);
            if end <= x + span / 2 {
                (fine, end) = (zero, x);
                while end < x + span {
                    fine += column!(1 + upper, end);
                    end += channels;
                }
            }
            while end < x + span {
                fine += column!(1 + upper, end) - column!(1 + upper, end - span);
                end += channels;
            }
            (fines[upper], ends[upper]) = (fine, end);
            out[x] = (upper * BINS + bin_of::<S, C>(simd, fine, rank - belows[upper].into() as usize)) as u8;
            x += channels;
        }
    }
}

/// The first bin that counts more than `rank` pixels.
#[inline(always)]
fn bin_of<S: Simd, C: Count>(simd: S, bins: C::Bins<S>, rank: usize) -> usize {
    bins.simd_gt(C::Bins::<S>::splat(simd, C::of(rank))).to_bitmask().trailing_zeros() as usize % BINS
}
