//! Scores a large template on the CPU, from its correlation and the windows' moments. Twin of `large.cuh`.

use oxpp_base::Size;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::HostCall;

use super::MatchMeasure;
use super::direct::{Pattern, Rescorer};
use super::moments::Moments;
use super::score::{for_measure, normalized, score_of_bytes, store};
use super::terms::{Job, MatchTerms};
use crate::correlate::{Correlator, Load, TapSummary, Taps, error_share, whole, without_noise};

/// Stands for a score that the transform cannot vouch for. Summing a window directly would change no true one.
const DOUBTFUL: f64 = f64::NEG_INFINITY;

pub fn on_cpu(call: &HostCall<'_>, job: Job, template: Vec<Vec<f64>>, load: Load<f64>) {
    let (window, terms) = (Size::new(call.x.window, call.y.window), job.terms());
    let patterns = if terms.is_of_bytes() { Vec::new() } else { Pattern::all(&job, &template, window) };
    let taps: Vec<_> = template.into_iter().map(|pixels| Taps::new(pixels, terms.centres_taps())).collect();
    let (correlator, count) = (Correlator::new(call, &taps), call.area() as f64);
    correlator.walk(call, &|tiles, mut sums| {
        let (terms, width, mut spare) = (job.terms(), correlator.tile().width, Buffer::default());
        let (mut moments, mut again) = (Moments::new(width, window, load), Rescorer::new(width, window, load));
        spare.reserve(width * size_of::<f32>());
        for tile in tiles {
            let (reach, taps, token) = (sums.correlate(&tile, load), taps[tile.channel].summary, tile.token);
            let greatest = reach.greatest_sum(taps.magnitude);
            let bounds = Bounds { greatest, error: error_share(window) * greatest, tolerance: terms.tolerance() };
            for y in 0..tile.size.height {
                let scores = &mut sums.row(y)[..tile.size.width];
                if terms.needs_moments() {
                    let moments = moments.row(&tile, y);
                    dispatch!(token, simd => for_measure!(terms => match terms.is_of_bytes() {
                        true => each(scores, moments, #[inline(always)] |sums| of_bytes(&terms, count, sums, &taps)),
                        false => each(scores, moments, #[inline(always)] |sums| of_reals(&terms, count, sums, &taps, bounds)),
                    }));
                } else if terms.is_of_bytes() {
                    dispatch!(token, simd => scores.iter_mut().for_each(|sum| *sum = whole(*sum)));
                } else if reach.is_narrow() && greatest.is_finite() {
                    dispatch!(token, simd => scores.iter_mut().for_each(|sum| *sum = without_noise(*sum, greatest)));
                } else {
                    scores.fill(DOUBTFUL);
                }
                if let Some(pattern) = patterns.get(tile.channel) {
                    again.mend(&terms, &tile, pattern, y, scores, |score| score == DOUBTFUL);
                }
                store(&terms, &tile, [0, y], scores, &mut spare);
            }
        }
    });
}

#[inline(always)]
fn each(products: &mut [f64], [means, spreads]: [&[f64]; 2], score: impl Fn([f64; 3]) -> f64) {
    for (product, (mean, spread)) in products.iter_mut().zip(means.iter().zip(spreads)) {
        *product = score([*product, *mean, *spread]);
    }
}

/// The errors are far below a half, so rounding gives the exact sums back.
#[inline(always)]
fn of_bytes(terms: &MatchTerms, count: f64, [product, mean, spread]: [f64; 3], taps: &TapSummary) -> f64 {
    score_of_bytes(terms, count, [whole(product), whole(count * mean), whole(spread + count * mean * mean)], taps)
        .into()
}

#[derive(Clone, Copy)]
struct Bounds {
    greatest: f64,
    /// Of a sum of products.
    error: f64,
    /// Of a score.
    tolerance: f64,
}

#[inline(always)]
fn of_reals(
    terms: &MatchTerms,
    count: f64,
    [product, mean, spread]: [f64; 3],
    taps: &TapSummary,
    bounds: Bounds,
) -> f64 {
    let is_flat = (spread == 0.0) & (terms.measure != MatchMeasure::Correlation);
    let (error, covariance) = if is_flat { (0.0, 0.0) } else { (bounds.error, product - mean * taps.sum) };
    let shift = taps.sum / count;
    let (taps_mean, taps_spread) = (taps.pivot + shift, taps.squares - taps.sum * shift);
    let norm = |mean: f64, spread: f64| match terms.measure {
        MatchMeasure::CentredCorrelation => spread.sqrt(),
        _ => (spread + count * mean * mean).sqrt(),
    };
    let norms = norm(mean, spread) * norm(taps_mean, taps_spread);
    // The sum, and the size beside which its error must be small.
    let (total, scale) = match terms.measure {
        MatchMeasure::CentredCorrelation => (covariance, norms),
        MatchMeasure::Correlation => (if norms == 0.0 { 0.0 } else { without_noise(product, bounds.greatest) }, norms),
        MatchMeasure::SquaredDistance => {
            let scale = spread + taps_spread + count * (mean - taps_mean) * (mean - taps_mean);
            let total = scale - 2.0 * covariance;
            (if total <= error { 0.0 } else { total }, scale)
        }
    };
    let score = if terms.normalizes { normalized(terms.measure, total, norms) } else { total };
    let is_doubtful = (scale != 0.0) & (error > bounds.tolerance * scale);
    match (is_doubtful, scale.is_nan()) {
        (true, _) => DOUBTFUL,
        (false, true) => scale,
        (false, false) => score,
    }
}
