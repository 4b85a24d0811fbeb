//! Chooses the size of a correlation's transforms. It depends on the call's sizes alone.

use oxpp_base::Size;

/// A grid of complex points holds two tiles of the source, one above the other, as its real and imaginary parts.
#[derive(Clone, Copy)]
pub struct Plan {
    pub grid: Size,
    /// The outputs that one tile gives.
    pub tile: Size,
    /// Grids across the output, and down it.
    pub grids: Size,
}

impl Plan {
    /// The cheapest whose sides are among `lengths`, where `cost` is that of one point of a grid of so many.
    pub fn new(
        outputs: Size,
        window: Size,
        lengths: impl Iterator<Item = usize> + Clone,
        cost: fn(usize) -> usize,
    ) -> Self {
        let sides = |window: usize| lengths.clone().filter(move |length| *length >= window);
        let plans = sides(window.width).flat_map(|width| {
            sides(window.height).map(move |height| {
                let tile = Size::new(width + 1 - window.width, height + 1 - window.height);
                let grids = Size::new(outputs.width.div_ceil(tile.width), outputs.height.div_ceil(2 * tile.height));
                Self { grid: Size::new(width, height), tile, grids }
            })
        });
        // The taps take half as long as a grid of the source.
        let whole_cost = |plan: &Self| (2 * plan.count() as u128 + 1) * (plan.points() * cost(plan.points())) as u128;
        plans.min_by_key(whole_cost).expect("some length holds the window")
    }

    pub fn points(&self) -> usize {
        self.grid.width * self.grid.height
    }

    pub fn count(&self) -> usize {
        self.grids.width * self.grids.height
    }

    /// The outputs that one grid gives.
    pub fn outputs(&self) -> Size {
        Size::new(self.tile.width, 2 * self.tile.height)
    }
}
