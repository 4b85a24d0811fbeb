//! Minima and maxima on the CPU. Each is a maximum, after a flip of some bits.

use bytemuck::cast_slice;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::fold::Larger;
use oxpp_loops::window::fold::{fold, terms};
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::runs::combine_columns;
use oxpp_loops::window::spans::Spans;
use oxpp_loops::window::{HostCall, padded};

use crate::keys::{Key, keys_by, store_keys};

fn load_keys<K: Key>(flip: u32, token: Token, from: &[u8], to: &mut [K]) {
    map_row(
        token,
        cast_slice(from),
        to,
        move |bits: K| if bits.is_nan() { K::LEAST } else { bits.flipped(flip).reordered() },
    );
}

/// The extreme of the window, or of the part that its mask selects.
pub fn maximum<K: Key>(call: &HostCall<'_>, flip: u32) {
    let load = |token, from: &[u8], to: &mut [K]| load_keys(flip, token, from, to);
    let selected = call.window_taps::<u8>().map(|mask| terms(call, |x, y| (mask(x, y) != 0).then_some(())));
    let sparse = selected.filter(|terms| terms.len() < call.area());
    let cost = sparse.as_ref().map_or(1, |terms| terms.len() * size_of::<K>() / 16);
    call.walk(cost, keys_by(flip, &load), &|block, [columns, spans, keys, results, ..]| match &sparse {
        Some(terms) => (0..block.count).for_each(|r| {
            let keys = keys.first(padded::<K>(block.scalars()));
            let start = if terms.is_empty() { K::LEAST_FINITE } else { K::LEAST };
            fold::<Larger, K>(block.token, &block.rows[r..], terms, start, keys, block.scalars());
            store_keys(block, r, flip, keys, results);
        }),
        None => {
            let rows = combine_columns::<Larger, K>(block, K::LEAST, columns);
            let mut spans = Spans::new::<Larger, K>(block, spans);
            dispatch!(block.token, simd => for (r, row) in rows.iter().enumerate() {
                let (keys_from, flip) = (spans.of_row::<_, Larger>(simd, row), flip);
                block.store_each(simd, r, results, #[inline(always)] |first| {
                    let mut keys = keys_from(first);
                    for key in &mut keys {
                        *key = key.reordered().flipped(flip);
                    }
                    keys
                });
            });
        }
    });
}
