//! What variances and covariances come from. Twin of `moments.cuh`.

use oxpp_base::ElementType;
use oxpp_loops::reduce::{Constants, Total, Walk};

/// What is taken from each channel of each image before it is summed, so that a large mean does not swamp a small
/// spread. For floats it is the first chosen pixel, where that is finite. Integers are summed exactly, and need none.
#[inline]
pub fn pivots(walk: &Walk<'_>) -> Constants {
    let (element, mut pivots) = (walk.source(0).pixel().element, Constants::default());
    if element.is_integer() {
        return pivots;
    }
    let first_in = |y| walk.mask_row(y).map_or(Some(0), |mask| mask.iter().position(|&byte| byte != 0));
    let (x, y) = (0..walk.size().height).find_map(|y| Some((first_in(y)?, y))).unwrap_or_default();
    for (pair, at) in pivots[..walk.channels()].iter_mut().zip(x * walk.channels()..) {
        for (image, pivot) in pair.iter_mut().enumerate() {
            let value: f64 = match element {
                ElementType::F32 => walk.row::<f32>(image, y)[at].into(),
                _ => walk.row::<f64>(image, y)[at],
            };
            *pivot = if value.is_finite() { value } else { 0.0 };
        }
    }
    pivots
}

/// The count squared times a covariance, from two sums and the sum of their terms' products. For integers it is exact
/// until it is rounded.
#[inline]
pub fn scatter(count: usize, a: Total, b: Total, products: Total) -> f64 {
    match (a.exact(), b.exact(), products.exact()) {
        (Some(a), Some(b), Some(products)) => (count as i128 * products - a * b) as f64,
        _ => count as f64 * products.real - a.real * b.real,
    }
}
