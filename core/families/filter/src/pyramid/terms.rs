//! The source pixels and weights of a pyramid's outputs along one axis, for the CPU.
//!
//! A smaller layer is the filtered source, sampled linearly at `x * rate`. In a larger one, source pixel `i`
//! lies at output `i * rate`, and weighs as the taps do at its distance.

use std::ops::Range;

use oxpp_base::os::memory::{self, Gather};
use oxpp_loops::window::Axis;

use super::params::PyramidTerms;

/// The terms of some neighbouring outputs.
#[derive(Default)]
pub struct TermTable {
    /// Each one's first source pixel, and where its weights are.
    entries: Vec<(i64, Range<usize>)>,
    weights: Vec<f32>,
}

impl TermTable {
    pub fn new(step: PyramidTerms, axis: &Axis, taps: &[f32], outputs: Range<usize>) -> Self {
        // A rate in sixteenths has exact positions, so its weights repeat.
        let whole = [1.0, 2.0, 4.0, 8.0, 16.0].into_iter().find(|times| (step.rate * times).fract() == 0.0);
        let (period, advance) = match whole.map(|times| [times as usize, (step.rate * times) as usize]) {
            Some([fewer, more]) if step.enlarges => (more, fewer as i64),
            Some([fewer, more]) => (fewer, more as i64),
            None => (usize::MAX, 0),
        };
        let mut table = Self { entries: memory::with_capacity(outputs.len()), weights: Vec::new() };
        for (i, output) in outputs.enumerate() {
            if let Some(earlier) = i.checked_sub(period) {
                let (first, weights) = table.entries[earlier].clone();
                table.entries.push((first + advance, weights));
                continue;
            }
            let (Terms { first, weights }, start) = (Terms::new(step, axis, taps, output), table.weights.len());
            table.entries.push((first, start..start + weights.len()));
            weights.into_iter().gather_into(&mut table.weights);
        }
        table
    }

    /// The first source pixel and the weights of each of these outputs, which count from the table's first.
    #[inline(always)]
    pub fn of(&self, outputs: Range<usize>) -> impl Iterator<Item = (i64, &[f32])> {
        self.entries[outputs].iter().map(|(first, weights)| (*first, &self.weights[weights.clone()]))
    }

    /// The source pixels that they take.
    pub fn reach(&self, outputs: Range<usize>) -> Range<i64> {
        let ends = self.entries[outputs.clone()].iter().map(|(first, weights)| first + weights.len() as i64);
        self.entries[outputs.start].0..ends.fold(i64::MIN, i64::max)
    }
}

/// The source pixels of one output column or row.
struct Terms {
    first: i64,
    weights: Vec<f32>,
}

impl Terms {
    fn new(step: PyramidTerms, axis: &Axis, taps: &[f32], output: usize) -> Self {
        let rate = f64::from(step.rate);
        if step.enlarges {
            Self::enlarging(axis, taps, rate, output as f64)
        } else {
            Self::shrinking(axis, taps, output as f64 * rate)
        }
    }

    fn shrinking(axis: &Axis, taps: &[f32], position: f64) -> Self {
        let (share, mut weights) = (position.fract() as f32, memory::filled(0.0, taps.len() + 1));
        for (i, tap) in taps.iter().enumerate() {
            weights[i] += tap * (1.0 - share);
            weights[i + 1] += tap * share;
        }
        weights.truncate(taps.len() + usize::from(share != 0.0));
        Self { first: axis.start + position as i64, weights }
    }

    fn enlarging(axis: &Axis, taps: &[f32], rate: f64, output: f64) -> Self {
        // The taps fall to zero one place beyond their ends, and at least as far away as the next source pixel.
        let places = axis.centre as f64 + 1.0;
        let reach = places.max(rate);
        let (first, last) = (((output - reach) / rate).floor() + 1.0, ((output + reach) / rate).ceil() - 1.0);
        let tap = |place: f64| if place >= 1.0 { taps.get(place as usize - 1).map_or(0.0, |&tap| tap) } else { 0.0 };
        let weight = |i: usize| {
            let place = ((first + i as f64) * rate - output) * (places / reach) + places;
            let share = (place - place.floor()) as f32;
            tap(place.floor()) * (1.0 - share) + tap(place.floor() + 1.0) * share
        };
        let mut weights = (0..=(last - first) as usize).map(weight).gather();
        let [total, own] = [taps, &weights].map(|terms| terms.iter().fold(0.0, |sum, &term| sum + f64::from(term)));
        let (gain, even) = (total / own, total / weights.len() as f64);
        weights
            .iter_mut()
            .for_each(|weight| *weight = if own == 0.0 { even } else { f64::from(*weight) * gain } as f32);
        Self { first: axis.start + axis.centre as i64 + first as i64, weights }
    }
}
