//! The means of a tile's windows, and the sums of their pixels' squared distances from those, in a time that hardly
//! grows with the window.
//!
//! Neighbouring windows share a middle, and are summed about a pivot from it: columns first, and then rows. No sum
//! takes a term from outside its own window, so a flat one gives exactly zero, and NaN stays in its windows.

use oxpp_base::Size;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;

use crate::correlate::{Load, Tile};

/// The most rows of windows that share a middle.
const RUN: usize = 32;

/// A thread's memory for them.
pub struct Moments {
    load: Load<f64>,
    pitch: usize,
    /// For each row of a run, the sums and the squares of each column from there to the end of the middle.
    fronts: Buffer,
    rows: Buffer,
}

/// The rows of [`Moments`] beside the fronts.
const ROWS: usize = 8;

impl Moments {
    /// For tiles up to that width.
    pub fn new(width: usize, window: Size, load: Load<f64>) -> Self {
        let pitch = (width + window.width - 1).next_multiple_of(8) | 8;
        let mut moments = Self { load, pitch, fronts: Buffer::default(), rows: Buffer::default() };
        moments.fronts.reserve(2 * RUN.min(window.height) * pitch * size_of::<f64>());
        moments.rows.reserve(ROWS * pitch * size_of::<f64>());
        moments
    }

    /// The means and the spreads of row `y`. It must be given each of a tile's rows in turn.
    pub fn row(&mut self, tile: &Tile<'_>, y: usize) -> [&[f64]; 2] {
        let (Size { width, height }, pitch, token) = (tile.window, self.pitch, tile.token);
        let (longest, columns) = (RUN.min(height), tile.size.width + width - 1);
        let (place, fronts) = (y % longest, self.fronts.first::<f64>(2 * longest * pitch));
        let mut rows = self.rows.first::<f64>(ROWS * pitch).chunks_exact_mut(pitch).map(|row| &mut row[..columns]);
        let [pixels, pivots, sums, squares, column_means, column_spreads, means, spreads] =
            [(); ROWS].map(|()| rows.next().expect("there are that many"));
        let mut add_row = |y: usize, pivots: &[f64], sums: &mut [f64], squares: &mut [f64]| {
            (self.load)(tile, 0, y, pixels);
            dispatch!(token, simd => add(pixels, pivots, sums, squares));
        };
        if place == 0 {
            let run = longest.min(tile.size.height - y);
            (self.load)(tile, 0, y + run - 1, pivots);
            sums.fill(0.0);
            squares.fill(0.0);
            for r in (0..height).rev() {
                add_row(y + r, pivots, sums, squares);
                if r < run {
                    fronts[2 * r * pitch..][..columns].copy_from_slice(sums);
                    fronts[(2 * r + 1) * pitch..][..columns].copy_from_slice(squares);
                }
            }
            sums.fill(0.0);
            squares.fill(0.0);
        } else {
            add_row(y + height - 1, pivots, sums, squares);
        }
        column_means.copy_from_slice(&fronts[2 * place * pitch..][..columns]);
        column_spreads.copy_from_slice(&fronts[(2 * place + 1) * pitch..][..columns]);
        dispatch!(token, simd => {
            join(column_means, column_spreads, [pivots, sums, squares], height);
            along_row([column_means, column_spreads], tile.window, &mut means[..tile.size.width], spreads);
        });
        [means, spreads]
    }
}

#[inline(always)]
fn add(pixels: &[f64], pivots: &[f64], sums: &mut [f64], squares: &mut [f64]) {
    for ((sum, squares), (pixel, pivot)) in sums.iter_mut().zip(squares).zip(pixels.iter().zip(pivots)) {
        let distance = pixel - pivot;
        (*sum, *squares) = (*sum + distance, *squares + distance * distance);
    }
}

/// From the sums of each column's front and back to its mean and spread.
#[inline(always)]
fn join(means: &mut [f64], spreads: &mut [f64], [pivots, sums, squares]: [&[f64]; 3], height: usize) {
    let (share, backs) = ((height as f64).recip(), sums.iter().zip(squares));
    for ((mean, spread), (pivot, (sum, squares))) in means.iter_mut().zip(spreads).zip(pivots.iter().zip(backs)) {
        let (sum, squares) = (*mean + sum, *spread + squares);
        (*mean, *spread) = (pivot + sum * share, squares - sum * (sum * share));
    }
}

/// The same steps across the columns, where a run is as long as a window.
#[inline(always)]
fn along_row([column_means, column_spreads]: [&[f64]; 2], window: Size, means: &mut [f64], spreads: &mut [f64]) {
    let (width, height, share) = (window.width, window.height as f64, (window.width as f64).recip());
    for (run, (means, spreads)) in means.chunks_mut(width).zip(spreads.chunks_mut(width)).enumerate() {
        let (first, count) = (run * width, means.len());
        let (pivot, spreads) = (column_means[first + width - 1], &mut spreads[..count]);
        let terms = |columns: std::ops::Range<usize>| {
            column_means[columns.clone()].iter().zip(&column_spreads[columns]).map(move |(mean, spread)| {
                let distance = mean - pivot;
                [distance, spread + height * distance * distance]
            })
        };
        let added = |sums: [f64; 2], term: [f64; 2]| [sums[0] + term[0], sums[1] + term[1]];
        let mut front = terms(first + count..first + width).fold([0.0; 2], added);
        for ((sum, squares), term) in means.iter_mut().zip(spreads.iter_mut()).zip(terms(first..first + count)).rev() {
            front = added(front, term);
            [*sum, *squares] = front;
        }
        let (mut back, later) = ([0.0; 2], means[1..].iter_mut().zip(&mut spreads[1..]));
        for ((sum, squares), term) in later.zip(terms(first + width..first + width + count - 1)) {
            back = added(back, term);
            [*sum, *squares] = added([*sum, *squares], back);
        }
        for (mean, spread) in means.iter_mut().zip(spreads) {
            (*mean, *spread) = (pivot + *mean * share, *spread - height * *mean * (*mean * share));
        }
    }
}
