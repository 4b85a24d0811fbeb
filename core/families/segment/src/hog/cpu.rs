//! Histograms of oriented gradients on the CPU, in strips of a window's columns.

use std::f32::consts::PI;

use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::angle::angle;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, Plane, Point, cpu};
use oxpp_loops::reduce::{host_row, host_row_mut};

use super::{HOG_BINS, HogOrder, HogSettings};

/// The most columns in a strip. Neighbouring strips share a column of cells.
const STRIP: usize = 64;
const BINS: usize = HOG_BINS as usize;

/// Each channel of a strip's row, with a pixel more at each end.
type Row = [[f32; STRIP + 2]; 3];

/// A row of a strip's cells.
struct Cells {
    bins: [[f32; BINS]; STRIP],
    /// The sums of their squares.
    energies: [f32; STRIP],
}

type Reader = fn(&AnyView<'_>, usize, usize, &mut Row);

/// # Safety
/// Each window must be within the source, and `dst` writable host memory with a descriptor's row for each.
pub unsafe fn describe<T: Scalar>(src: &AnyView<'_>, corners: &[Point], dst: Plane, settings: HogSettings) {
    let cost = corners.len().saturating_mul(16 * settings.window.width * settings.window.height);
    cpu::share(corners.len(), cost, &|windows| {
        for window in windows {
            // SAFETY: the row is writable, and belongs to this task.
            describe_window(src, read::<T>, corners[window], &settings, unsafe { host_row_mut(&dst, window) });
        }
    });
}

/// Reads row `y` from the pixel before `left` on.
fn read<T: Scalar>(src: &AnyView<'_>, left: usize, y: usize, to: &mut Row) {
    let (row, channels, width) = (host_row::<T>(src, y), src.pixel().layout.channels(), src.size().width);
    let inside = &row[left * channels..width.min(left + STRIP + 1) * channels];
    dispatch!(Token::current(), _simd => {
        if channels == 1 {
            to[0][1..].iter_mut().zip(inside).for_each(|(to, value)| *to = value.cast());
        } else {
            for (x, pixel) in (1..STRIP + 2).zip(inside.as_chunks::<3>().0) {
                [to[0][x], to[1][x], to[2][x]] = [pixel[0].cast(), pixel[1].cast(), pixel[2].cast()];
            }
        }
    });
    for (channel, to) in to[..channels].iter_mut().enumerate() {
        to[0] = row[left.saturating_sub(1) * channels + channel].cast();
        to[1 + inside.len() / channels..].fill(row[(width - 1) * channels + channel].cast());
    }
}

fn describe_window(src: &AnyView<'_>, read: Reader, corner: Point, settings: &HogSettings, out: &mut [f32]) {
    let ([across, down], cell, bins) = (settings.blocks(), settings.cell as usize, settings.bins as usize);
    let (channels, last_row, per_radian) =
        (src.pixel().layout.channels(), src.size().height - 1, settings.per_radian());
    let mut rows = [[[0.0; STRIP + 2]; 3]; 3];
    let mut cells = [(); 2].map(|()| Cells { bins: [[0.0; BINS]; STRIP], energies: [0.0; STRIP] });
    dispatch!(Token::current(), _simd => {
        for first in (0..across).step_by(STRIP / cell - 1) {
            let (left, count) = (corner.x + first * cell, (STRIP / cell).min(across + 1 - first));
            read(src, left, corner.y.saturating_sub(1), &mut rows[0]);
            read(src, left, corner.y, &mut rows[1]);
            for cell_row in 0..=down {
                let mut columns = [[0.0; STRIP]; BINS];
                for y in cell_row * cell..(cell_row + 1) * cell {
                    read(src, left, last_row.min(corner.y + y + 1), &mut rows[(y + 2) % 3]);
                    vote([&rows[y % 3], &rows[(y + 1) % 3], &rows[(y + 2) % 3]], channels, per_radian, &mut columns[..bins]);
                }
                cells[cell_row % 2].sum(&columns[..bins], cell, count);
                if cell_row == 0 {
                    continue;
                }
                let halves = [&cells[1 - cell_row % 2], &cells[cell_row % 2]];
                for x in 0..count - 1 {
                    let energy = halves.map(|half| half.energies[x] + half.energies[x + 1]);
                    let scale = if energy[0] + energy[1] == 0.0 { 0.0 } else { 1.0 / (energy[0] + energy[1]).sqrt() };
                    for (half, side) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                        let pair = match settings.order {
                            HogOrder::Blocks => 2 * ((cell_row - 1) * across + first + x) + half,
                            HogOrder::Rows => (2 * (cell_row - 1) + half) * across + first + x,
                        };
                        for (out, bin) in out[(2 * pair + side) * bins..][..bins].iter_mut().zip(&halves[half].bins[x + side]) {
                            *out = bin * scale;
                        }
                    }
                }
            }
        }
    });
}

/// Adds the middle row's gradients to each bin's sum for their columns.
#[inline(always)]
fn vote([above, own, below]: [&Row; 3], channels: usize, per_radian: f32, columns: &mut [[f32; STRIP]]) {
    let [mut across, mut down, mut squares, mut lower_bins, mut lower, mut upper] = [[0_f32; STRIP]; 6];
    for channel in 0..channels.min(3) {
        for x in 0..STRIP {
            let (dx, dy) = (own[channel][x + 2] - own[channel][x], below[channel][x + 1] - above[channel][x + 1]);
            let square = dx * dx + dy * dy;
            let is_longest = (channel == 0) | (square > squares[x]);
            across[x] = if is_longest { dx } else { across[x] };
            down[x] = if is_longest { dy } else { down[x] };
            squares[x] = if is_longest { square } else { squares[x] };
        }
    }
    let bins = columns.len() as f32;
    for x in 0..STRIP {
        let direction = angle(across[x], down[x]);
        let place = if direction < 0.0 { direction + PI } else { direction } * per_radian;
        let (whole, length) = (place.floor(), squares[x].sqrt());
        upper[x] = length * (place - whole);
        lower[x] = length - upper[x];
        lower_bins[x] = if whole < bins { whole } else { 0.0 };
    }
    let mut before = bins - 1.0;
    for (bin, sums) in columns.iter_mut().enumerate() {
        for x in 0..STRIP {
            let upper = if lower_bins[x] == before { upper[x] } else { 0.0 };
            sums[x] += if lower_bins[x] == bin as f32 { lower[x] } else { upper };
        }
        before = bin as f32;
    }
}

impl Cells {
    #[inline(always)]
    fn sum(&mut self, columns: &[[f32; STRIP]], cell: usize, count: usize) {
        for (x, (bins, energy)) in self.bins[..count].iter_mut().zip(&mut self.energies).enumerate() {
            *energy = 0.0;
            for (bin, columns) in bins.iter_mut().zip(columns) {
                *bin = columns[x * cell..][..cell].iter().fold(0.0, |sum, column| sum + column);
                *energy += *bin * *bin;
            }
        }
    }
}
