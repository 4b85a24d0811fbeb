//! Finds circles on the CPU.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, cpu};
use oxpp_loops::reduce::host_row;

use super::{CELL_FRACTION_BITS, CircleParams};
use crate::hough::cpu::WHOLE;
use crate::hough::point_map::{STRIP, map_points};
use crate::runs::words::places;

/// A vote takes as long as moving about this many bytes.
const VOTE_COST: usize = 8;
/// Points whose distances are worked out at once.
const BATCH: usize = 256;
/// A batch is rounded up to whole vectors of this many.
const LANES: usize = 16;

// SAFETY: they only describe memory. Whoever reads or writes it argues for that.
unsafe impl Sync for CircleParams {}

/// The edges' pixels in the order of a point map, so that those in some rows of a strip lie together.
struct Points {
    /// Each has a vector to spare.
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// The points before each word, and then all.
    starts: Vec<usize>,
    height: usize,
}

impl Points {
    fn of(edges: &AnyView<'_>) -> Self {
        let (words, height) = (map_points(edges), edges.size().height);
        let count: usize = words.iter().map(|word| word.count_ones() as usize).sum();
        let [mut xs, mut ys] = [(); 2].map(|()| memory::filled(0.0, count + LANES));
        let (mut starts, mut next) = (memory::filled(count, words.len() + 1), 0);
        for (strip, (words, starts)) in words.chunks(height).zip(starts.chunks_mut(height)).enumerate() {
            for (y, (&word, start)) in words.iter().zip(starts).enumerate() {
                *start = next;
                for place in places(word.into()) {
                    (xs[next], ys[next]) = (((strip * STRIP) as u32 + place) as f32, y as u32 as f32);
                    next += 1;
                }
            }
        }
        Self { xs, ys, starts, height }
    }

    fn count(&self) -> usize {
        self.xs.len() - LANES
    }

    /// The points of each strip that has some of these columns, in these rows. Either may reach beyond the image.
    fn within(&self, [left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> impl Iterator<Item = Range<usize>> {
        let end = (bottom as usize).saturating_add(1).min(self.height);
        let strips = left as usize / STRIP..(right as usize / STRIP + 1).min((self.starts.len() - 1) / self.height);
        let rows = [(top as usize).min(end), end];
        strips.map(move |strip| self.starts[strip * self.height + rows[0]]..self.starts[strip * self.height + rows[1]])
    }
}

/// # Safety
/// The outputs must be writable host memory.
pub unsafe fn find_circles(edges: &AnyView<'_>, image: &AnyView<'_>, params: &CircleParams) {
    let (points, ranking) = (Points::of(edges), &params.ranking);
    let (columns, rows) = (ranking.columns.value as usize, ranking.rows as usize);
    let (mut votes, cost) = (memory::filled(0, ranking.cells()), 2 * points.count() * params.radii() * VOTE_COST);
    // A band looks at every point within reach, so it is not made much lower than that reach.
    let least_rows = (params.max_radius as f32 * params.scale / 2.0) as usize + 1;
    let band = rows.div_ceil(cpu::threads_for(cost / cpu::TASK_COST).max(1)).max(least_rows);
    let bands = votes.chunks_mut(band * columns).map(Mutex::new).gather();
    cpu::share(bands.len(), cost, &|tasks| {
        for task in tasks {
            params.vote(&points, image, task * band, &mut bands[task].lock().unwrap_or_else(PoisonError::into_inner));
        }
    });
    drop(bands);

    let mut centres = ranking.peaks_on_cpu(&votes);
    if params.square_reach > 0 {
        params.space(&mut centres);
    }
    let share = (2.0 * params.max_radius as f32).powi(2) / (edges.size().width * points.height) as f32;
    let centre_cost = ((share.min(1.0) * points.count() as f32) as usize + params.radii() + 16) * VOTE_COST;
    let measure = |centres: &[[u32; 2]], circles: &mut Vec<[f32; 3]>| {
        let (mut counts, mut peaks) = (memory::filled(0, params.radii() + 2 + LANES), Vec::new());
        for centre in centres.iter().map(|cell| cell.map(|cell| (cell as f32 + 0.5) * params.step)) {
            params.count_radii(&points, centre, &mut counts);
            let is_peak = |(_, three): &(i32, &[u32])| {
                three[1] >= params.radius_threshold && three[1] > three[0] && three[1] >= three[2]
            };
            let radii = (params.min_radius..=params.max_radius).zip(counts.windows(3));
            radii.filter(is_peak).map(|(radius, three)| (!three[1], radius)).gather_into(&mut peaks);
            peaks.sort_unstable();
            peaks.drain(..).map(|(_, radius)| [centre[0], centre[1], radius as f32]).gather_into(circles);
        }
    };
    // SAFETY: the outputs are writable, and a circle is three floats.
    unsafe { ranking.list_on_cpu(&centres, centre_cost, measure) }
}

/// Sobel's, with a replicated border.
#[inline(always)]
fn gradient(image: &AnyView<'_>, x: usize, y: usize) -> [i32; 2] {
    let (left, right) = (x.saturating_sub(1), (x + 1).min(image.size().width - 1));
    let row = |y: usize| {
        let row = host_row::<u8>(image, y);
        [i32::from(row[left]), i32::from(row[x]), i32::from(row[right])]
    };
    let ([a, b, c], [d, _, f], [g, h, i]) =
        (row(y.saturating_sub(1)), row(y), row((y + 1).min(image.size().height - 1)));
    [c - a + 2 * (f - d) + i - g, g - a + 2 * (h - b) + i - c]
}

impl CircleParams {
    fn radii(&self) -> usize {
        (self.max_radius + 1 - self.min_radius) as usize
    }

    /// Counts the votes for the rows of cells from `top` on.
    fn vote(&self, points: &Points, image: &AnyView<'_>, top: usize, votes: &mut [u32]) {
        const ONE: f32 = (1 << CELL_FRACTION_BITS) as f32;
        let (columns, radii) = (self.ranking.columns.value, self.radii() as i32);
        let sides = [columns, (votes.len() / columns as usize) as u32];
        // A step is rounded, so a ray may be longer than its radius.
        let reach = self.max_radius as f32 * (1.0 + self.step / ONE) + 2.0 * self.step + 1.0;
        let rows = [top as f32 * self.step - reach, (top as u32 + sides[1]) as f32 * self.step + reach];
        dispatch!(Token::current(), _simd => for point in points.within([0.0, f32::MAX], rows).flatten() {
            let [x, y] = [points.xs[point], points.ys[point]];
            let [right, down] = gradient(image, x as usize, y as usize);
            if right | down == 0 {
                continue;
            }
            let length = ((right * right + down * down) as f32).sqrt();
            let fixed = |pixels: f32| pixels * self.scale * ONE;
            let origin = [fixed(x).round_ties_even() as i32, fixed(y).round_ties_even() as i32 - ((top as i32) << CELL_FRACTION_BITS)];
            let step = [(fixed(right as f32) / length).round_ties_even() as i32, (fixed(down as f32) / length).round_ties_even() as i32];
            for step in [step, [-step[0], -step[1]]] {
                let first = [origin[0] + self.min_radius * step[0], origin[1] + self.min_radius * step[1]];
                cast_ray(first, step, radii, sides, votes);
            }
        });
    }

    /// Drops each centre that is too near an earlier one that is kept.
    fn space(&self, centres: &mut Vec<[u32; 2]>) {
        let (mut squares, reach) = (memory::filled([f32::INFINITY; 2], self.square_count()), self.square_reach);
        let around =
            |square: u32, count: u32| square.saturating_sub(reach) as usize..count.min(square + reach + 1) as usize;
        centres.retain(|cell| {
            let ([column, row], [x, y]) = (cell.map(|cell| cell / self.square_side), cell.map(|cell| cell as f32));
            let is_near = |other: &[f32; 2]| {
                (other[0] - x) * (other[0] - x) + (other[1] - y) * (other[1] - y) < self.least_square
            };
            let (across, columns) = (self.squares_across as usize, around(column, self.squares_across));
            let is_kept =
                !around(row, self.squares_down).any(|row| squares[row * across..][columns.clone()].iter().any(is_near));
            if is_kept {
                squares[row as usize * across + column as usize] = [x, y];
            }
            is_kept
        });
    }

    /// `counts` gets a zero, the points at each radius, and a zero. The rest takes the other points, in turn, so that
    /// one count need not wait for the last.
    fn count_radii(&self, points: &Points, [x, y]: [f32; 2], counts: &mut [u32]) {
        let (least, greatest, beyond) = (self.min_radius as f32, self.max_radius as f32, self.radii() as u32 + 2);
        let (reach, mut bins) = (greatest + 1.0, [0; BATCH]);
        counts.fill(0);
        dispatch!(Token::current(), _simd => for strip in points.within([x - reach, x + reach], [y - reach, y + reach]) {
            for first in strip.clone().step_by(BATCH) {
                let count = BATCH.min(strip.end - first);
                let places = points.xs[first..].as_chunks::<LANES>().0.iter().zip(points.ys[first..].as_chunks::<LANES>().0);
                for (bins, (xs, ys)) in bins.as_chunks_mut::<LANES>().0[..count.div_ceil(LANES)].iter_mut().zip(places) {
                    for lane in 0..LANES {
                        let radius = ((x - xs[lane]) * (x - xs[lane]) + (y - ys[lane]) * (y - ys[lane])).sqrt();
                        let bin = (radius - least + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits() - 1);
                        bins[lane] = if (radius >= least) & (radius <= greatest) { bin } else { beyond + lane as u32 };
                    }
                }
                bins[..count].iter().for_each(|&bin| counts[bin as usize] += 1);
            }
        });
    }
}

/// Votes for the cells at `count` places that are `step` apart, as far as they lie within `sides`.
#[inline(always)]
fn cast_ray(first: [i32; 2], step: [i32; 2], count: i32, sides: [u32; 2], votes: &mut [u32]) {
    let cell =
        |i: i32, axis: usize| (first[axis].wrapping_add(i.wrapping_mul(step[axis])) >> CELL_FRACTION_BITS) as u32;
    let (mut start, mut end) = (0, count);
    for axis in 0..2 {
        if cell(0, axis) < sides[axis] && cell(count - 1, axis) < sides[axis] {
            continue;
        }
        let last = ((sides[axis] as i32) << CELL_FRACTION_BITS) - 1;
        let (place, stride) =
            if step[axis] < 0 { (last - first[axis], -step[axis]) } else { (first[axis], step[axis]) };
        if stride == 0 {
            return;
        }
        (start, end) = (start.max(-place.div_euclid(stride)), end.min((last - place).div_euclid(stride) + 1));
    }
    for start in (start..end).step_by(LANES) {
        let mut cells = [0; LANES];
        for (lane, to) in (0..).zip(&mut cells) {
            *to = cell(start + lane, 1).wrapping_mul(sides[0]).wrapping_add(cell(start + lane, 0));
        }
        cells[..LANES.min((end - start) as usize)].iter().for_each(|&cell| votes[cell as usize] += 1);
    }
}
