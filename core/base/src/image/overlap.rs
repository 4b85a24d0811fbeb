//! Whether images share bytes. Those that interleave, as two ROIs side by side or a frame's two fields do, share none.

#![allow(missing_docs, reason = "only oxpp's own crates use these")]

use std::ops::Range;

use crate::Plane;
use crate::os::memory::Gather;

impl Plane {
    /// The same rows, in order of rising address.
    pub fn upright(self) -> Self {
        if self.step < 0 { self.flipped() } else { self }
    }

    /// The same rows in the opposite order.
    pub fn flipped(self) -> Self {
        Self { data: self.row(self.height.saturating_sub(1)), step: -self.step, ..self }
    }

    /// The addresses from its lowest byte to its highest.
    fn span(&self) -> Range<usize> {
        let rows = self.upright();
        rows.data.addr()..rows.row(self.height.saturating_sub(1)).addr().saturating_add(self.row_bytes)
    }

    #[inline]
    pub fn shares_bytes_with(&self, other: &Self) -> bool {
        let (own, others) = (self.span(), other.span());
        if own.end <= others.start || others.end <= own.start || self.is_empty() || other.is_empty() {
            return false;
        }
        let (earlier, later) = if own.start <= others.start { (self, other) } else { (other, self) };
        let (earlier, later) = (earlier.upright(), later.upright());
        // At one step, every row lies as the first does.
        let rows = if earlier.step == later.step { 1 } else { later.height };
        (0..rows).any(|y| {
            let start = later.row(y).addr() - earlier.data.addr();
            let first_not_before = start
                .checked_sub(earlier.row_bytes)
                .map_or(Some(0), |beyond| beyond.checked_div(earlier.step as usize).map(|row| row + 1));
            first_not_before
                .is_some_and(|row| row < earlier.height && row * (earlier.step as usize) < start + later.row_bytes)
        })
    }
}

/// A batch's many planes, sorted so that a search meets only its neighbours.
pub struct PlaneIndex {
    /// Each with the highest end of its own and all earlier planes.
    planes: Vec<(Plane, usize)>,
}

impl PlaneIndex {
    pub fn new(planes: impl Iterator<Item = Plane>) -> Self {
        let (mut planes, mut highest) = (planes.map(|plane| (plane, 0)).gather(), 0);
        planes.sort_unstable_by_key(|(plane, _)| plane.span().start);
        for (plane, end) in &mut planes {
            highest = plane.span().end.max(highest);
            *end = highest;
        }
        Self { planes }
    }

    /// Those that share bytes with `plane`.
    pub fn sharing(&self, plane: Plane) -> impl Iterator<Item = &Plane> {
        let Range { start, end } = plane.span();
        let before = &self.planes[..self.planes.partition_point(|(other, _)| other.span().start < end)];
        let near = before.iter().rev().take_while(move |(_, highest)| *highest > start);
        near.map(|(other, _)| other).filter(move |other| other.shares_bytes_with(&plane))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;

    use super::*;
    use crate::Location;

    fn planes() -> impl Strategy<Value = Plane> {
        let plane = |(address, step, row_bytes, height)| Plane {
            data: std::ptr::without_provenance_mut(address),
            step,
            row_bytes,
            height,
            location: Location::Host,
        };
        (100..160_usize, prop_oneof![-12..12_isize, Just(8), Just(-8)], 0..7_usize, 0..6_usize).prop_map(plane)
    }

    fn bytes(plane: &Plane) -> HashSet<usize> {
        (0..plane.height).flat_map(|y| (0..plane.row_bytes).map(move |x| plane.row(y).addr() + x)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]
        #[test]
        fn sharing_is_that_of_the_bytes(plane in planes(), others in prop::collection::vec(planes(), 5)) {
            let sharing = others.iter().map(|other| !bytes(other).is_disjoint(&bytes(&plane)));
            prop_assert!(sharing.clone().eq(others.iter().map(|other| other.shares_bytes_with(&plane))));
            let found = PlaneIndex::new(others.iter().copied()).sharing(plane).count();
            prop_assert_eq!(found, sharing.filter(|&shares| shares).count());
        }
    }
}
