//! The strength of FAST corners.

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CHUNK;
use oxpp_base::{AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, settings, type_table};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, Load, TILE_ROWS, Window, WindowFilter};

use crate::catalog;

const COST: usize = 4;
/// The window's column of each pixel of the ring, clockwise from the top. Its rows are these, a quarter turn back.
const COLUMNS: [usize; 16] = [3, 4, 5, 6, 6, 6, 5, 4, 3, 2, 1, 0, 0, 0, 1, 2];

settings! {
    /// The settings of the FAST corner score.
    struct FastSettings {
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

type_table! {
    /// The element types of [`fast_score`].
    trait FastScore: Scalar;
    static SCORES: Table<ElementType, WindowFilter<()>> {
        [u8] => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_tiles(catalog::FastScore::KERNEL, terms, TILE_ROWS as usize),
            on_cpu,
        );
    }
}

/// Gives each element of `src` its strength as a FAST corner: the most by which nine neighbouring pixels of the 16 at a
/// radius of 3 are all brighter than it, or all darker. It is a corner at any threshold below that.
///
/// # Errors
/// [`OutOfBounds`](oxpp_base::Error::OutOfBounds) if `src` is empty and `dst` is not.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (mut src, mut dst, size) = ([10_u8; 49], [0; 49], Size::new(7, 7));
/// src[24] = 60;
/// let (from, to) = (View::<u8, C1>::from_slice(&src, size)?, ViewMut::from_slice(&mut dst, size)?);
/// ops::fast_score(from, to, ops::FastSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst[23..26], [0, 50, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn fast_score<'a, T: FastScore, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: FastSettings,
    stream: Stream,
) -> Result<()> {
    fast_score_any(src.into().into(), dst.into(), settings, stream)
}

/// [`fast_score`] for types that are known at run time.
pub fn fast_score_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: FastSettings,
    stream: Stream,
) -> Result<()> {
    let filter = SCORES.get(src.pixel().element)?;
    filter.run(CheckedCall::new(src, dst, Window::square(7), settings.border)?, (), stream)
}

/// The `best` over all arcs of each arc's `worst`. Two arcs share eight pixels, and differ in the ninth.
#[inline(always)]
fn over_arcs(ring: &[u8; 16], worst: impl Fn(u8, u8) -> u8, best: impl Fn(u8, u8) -> u8) -> u8 {
    let two = |k: usize| worst(ring[2 * k % 16], ring[(2 * k + 1) % 16]);
    let four = |k: usize| worst(two(k), two(k + 1));
    let arc = |k: usize| worst(worst(four(k), four(k + 2)), best(ring[(2 * k + 15) % 16], ring[(2 * k + 8) % 16]));
    best(best(best(arc(0), arc(1)), best(arc(2), arc(3))), best(best(arc(4), arc(5)), best(arc(6), arc(7))))
}

/// The scores from scalar `first` on, of the row that starts at `centres` and whose rings start at `places`.
///
/// # Safety
/// A chunk must be readable that far from each.
#[inline(always)]
unsafe fn scores(centres: *const u8, places: &[*const u8; 16], first: usize) -> [u8; CHUNK] {
    // SAFETY: the chunk is readable.
    let chunk = |start: *const u8| unsafe { &*start.add(first).cast::<[u8; CHUNK]>() };
    let (centres, mut results) = (chunk(centres), [0; CHUNK]);
    for (i, result) in results.iter_mut().enumerate() {
        let mut ring = [0; 16];
        ring.iter_mut().zip(places).for_each(|(value, place)| *value = chunk(*place)[i]);
        let (bright, dark) = (over_arcs(&ring, u8::min, u8::max), over_arcs(&ring, u8::max, u8::min));
        // Two arcs always overlap, so at most one of the differences is above zero.
        *result = bright.saturating_sub(centres[i]) | centres[i].saturating_sub(dark);
    }
    results
}

fn on_cpu(call: &HostCall<'_>, (): ()) {
    let channels = call.channels;
    call.walk::<u8>(COST, Load::InPlace, &|block, [spare, ..]| {
        let length = block.scalars().next_multiple_of(CHUNK);
        dispatch!(block.token, simd => for r in 0..block.count {
            let at = |column: usize, row: usize| block.rows[r + row][column * channels..][..length].as_ptr();
            let (centres, places) = (at(3, 3), std::array::from_fn(|k| at(COLUMNS[k], COLUMNS[(k + 12) % 16])));
            // SAFETY: each slice had all the row's chunks.
            block.store_each(simd, r, spare, #[inline(always)] |first| unsafe { scores(centres, &places, first) });
        });
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(rust_only_scores_are_the_best_arcs);

    fn format<L: Layout>(memory: Memory, scene: &Scene) {
        let quarter = [(0, -3), (1, -3), (2, -2), (3, -1)];
        let turned = |turns| quarter.map(|place| (0..turns).fold(place, |(x, y), _| (-y, x)));
        let ring = [0, 1, 2, 3].map(turned).concat();
        let run: Run<'_, u8, L, u8, L> =
            &|src, dst, _| fast_score(src, dst, FastSettings { border: scene.border() }, STREAM);
        check(memory, scene, run, 0.0, &|spot| {
            let contrast = |start: usize, sign: f64| {
                (start..start + 9).map(|k| sign * (spot.at(ring[k % 16]) - spot.at((0, 0)))).fold(f64::MAX, f64::min)
            };
            (0..16).flat_map(|start| [contrast(start, 1.0), contrast(start, -1.0)]).fold(0.0, f64::max)
        });
    }

    fn rust_only_scores_are_the_best_arcs(memory: Memory) {
        for format in [format::<C1>, format::<C2>, format::<C3>, format::<C4>, format::<AC4>] {
            each_scene(memory, &[(7, 7)], true, &[format]);
        }
    }
}
