//! Shares a reduction's tiles among threads, and merges their totals in order.


use super::places::Search;
use super::report::Report;
use super::{Call, Kind, Lanes, Reduction, Totals};
use oxpp_base::simd::Token;
use crate::reduce::walk::{CHANNELS, Tile, Walk, reduce_shared};

pub fn run(reduction: &Reduction, call: &Call) {
    let (walk, token, kind) = (&call.walk, Token::current(), reduction.reporter.kind);
    let given = if let Kind::Pivoted = kind { pivots(walk) } else { call.bounds.map(|pair| pair.map(f64::from)) };
    let searches: [[Search; 2]; CHANNELS] = Default::default();
    let of_tile = |index| {
        let (totals, tile) =
            ((reduction.cpu)(Lanes { token, walk, tile: walk.tile(index), given: &given }), walk.tile(index));
        if let Kind::Places { find, .. } = kind {
            let wanted = [(0, -1.0), (1, 1.0)].into_iter().filter(|(field, _)| call.outputs[3 * field].is_some());
            for ((field, sign), channel) in
                wanted.flat_map(|wanted| call.results.clone().map(move |channel| (wanted, channel)))
            {
                searches[channel][field].consider(
                    walk,
                    walk.tile(index),
                    channel,
                    totals[channel][field].real,
                    sign,
                    find,
                );
            }
        }
        (totals, if call.report == REPORT_SPREAD { chosen_pixels(walk, &tile) } else { all_pixels(walk, &tile) })
    };
    let merge = |(mut totals, count): (Totals, usize), (others, more): (Totals, usize)| {
        for channel in call.results.clone() {
            totals[channel].iter_mut().zip(others[channel]).for_each(|(field, other)| field.merge(other));
        }
        (totals, count + more)
    };
    let (totals, count) = reduce_shared(walk.tile_count(), walk.cost(), of_tile, merge).expect("it is not empty");
    for channel in call.results.clone() {
        let fields = totals[channel];
        let report = Report { call, index: channel - call.results.start, fields, count, pivots: given[channel] };
        match kind {
            Kind::Plain | Kind::Pivoted => report.write_sums(),
            Kind::Range { write } => report.write_range(write),
            Kind::Places { write, .. } => report.write_places(write, searches[channel].each_ref().map(Search::place)),
        }
    }
}

fn all_pixels(walk: &Walk, tile: &Tile) -> usize {
    tile.columns.len() / walk.channels * tile.rows.len()
}

fn chosen_pixels(walk: &Walk, tile: &Tile) -> usize {
    let pixels = tile.columns.start / walk.channels..tile.columns.end / walk.channels;
    tile.rows.clone().map(|y| walk.mask_row(y).map_or(pixels.len(), |mask| nonzero(&mask[pixels.clone()]))).sum()
}

/// Short runs are counted in bytes, which fill a vector.
fn nonzero(bytes: &[u8]) -> usize {
    bytes.chunks(224).map(|run| usize::from(run.iter().map(|&byte| u8::from(byte != 0)).sum::<u8>())).sum()
}

/// Each `f32` image's first chosen pixel, where that is finite.
fn pivots(walk: &Walk) -> [[f64; 2]; CHANNELS] {
    let first_in = |y| walk.mask_row(y).map_or(Some(0), |mask| mask.iter().position(|&byte| byte != 0));
    let (x, y) = (0..walk.size().height).find_map(|y| Some((first_in(y)?, y))).unwrap_or_default();
    let value = |image, channel| walk.row::<f32>(image, y)[x * walk.channels + channel % walk.channels];
    let finite = |value: f32| if value.is_finite() { value.into() } else { 0.0 };
    std::array::from_fn(|channel| [0, 1].map(|image| finite(value(image, channel))))
}
