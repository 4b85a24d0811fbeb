//! Which bin a value falls in.

use std::hint::select_unpredictable;

use oxpp_base::AnyView;
use oxpp_base::numeric::Scalar;
use oxpp_loops::reduce::host_row;

use super::even::EvenBins;

/// One channel's bins. The default has none, as for alpha.
#[derive(Clone, Copy, Default)]
pub struct Bins<'a> {
    pub count: usize,
    /// One more level than there are bins, if they are not even.
    pub levels: Option<AnyView<'a>>,
    pub even: EvenBins,
}

impl Bins<'_> {
    /// The bin of each value, or `self.count` for none. `L` is the type of a table's levels.
    pub fn find<L: Scalar>(&self, values: &[L], bins: &mut [u32]) {
        let (count, pairs) = (self.count, values.iter().zip(bins.iter_mut()));
        let Some(levels) = &self.levels else {
            return pairs.for_each(|(value, bin)| *bin = self.even.bin_of(value.cast()).unwrap_or(count as u32));
        };
        let table = &host_row::<L>(levels, 0)[..=count];
        // All values take each step of the search together, so that their loads overlap.
        bins.fill(0);
        let mut left = count;
        while left > 1 {
            let half = left / 2;
            for (value, bin) in values.iter().zip(bins.iter_mut()) {
                *bin += select_unpredictable(table[count.min(*bin as usize + half)] <= *value, half as u32, 0);
            }
            left -= half;
        }
        for (value, bin) in values.iter().zip(bins) {
            *bin = select_unpredictable((*value >= table[0]) & (*value < table[count]), *bin, count as u32);
        }
    }
}
