//! The middle pixel of a window.

mod cpu;
mod gpu;
mod histograms;
mod network;
mod ranks;
mod squares;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{AnyViewMut, ElementType, Layout, Result, Stream, Table, ViewMut, type_table};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, WindowFilter};

use self::gpu::MedianKernels;
pub use self::gpu::MedianTerms;
use crate::catalog;
use crate::keys::sign_flip;
use crate::taps::WindowSettings;

/// `$word` is the kernels' unsigned key, and `$key` the CPU's. Then come the small kernels' areas, and the bitwise
/// ones' words.
macro_rules! median {
    ($type:ty, $word:ty, $key:ty, [$($area:literal),*], [$($words:literal),*]) => {{
        const KERNELS: MedianKernels = MedianKernels {
            square: [
                catalog::SquareMedian::<$word, 3>::KERNEL,
                catalog::SquareMedian::<$word, 5>::KERNEL,
                catalog::SquareMedian::<$word, 7>::KERNEL,
            ],
            small: &[$(($area, catalog::SmallMedian::<$word, $area>::KERNEL)),*],
            bitwise: &[$((32 * $words, catalog::BitwiseMedian::<$word, $words>::KERNEL)),*],
            ranked: catalog::RankedMedian::<$word>::KERNEL,
            bisected: catalog::BisectedMedian::<$word>::KERNEL,
        };
        WindowFilter::new::<$type, $type>(|launch, terms| KERNELS.start(launch, terms), cpu::median::<$key>)
    }};
}

type_table! {
    /// The element types of [`filter_median`].
    trait Median: Scalar;
    static MEDIANS: Table<ElementType, WindowFilter<MedianTerms>> {
        [u8] => median!(T, u8, u8, [8, 16], [1, 2, 3, 4, 6, 8, 12, 16]);
        [u16, i16] => median!(T, u16, u16, [8, 16, 32], [2, 4, 8]);
        [f32] => median!(T, u32, i32, [8, 16, 32], [4]);
    }
}

/// Writes to `dst` the median of each window of `src`, in each channel. Floats are in the order of [`f32::total_cmp`].
///
/// An even window gives the mean of its middle two. For integers `a` and `b` that is `a / 2 + b / 2 + (a % 2 + b % 2) /
/// 2`.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that `Window::check`
/// refuses.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 200, 3, 4])?, [0; 4]);
/// ops::filter_median(src, ViewMut::from_row(&mut dst)?, ops::WindowSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 3, 4, 4]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_median<'a, T: Median, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    filter_median_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_median`] for types that are known at run time.
pub fn filter_median_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: WindowSettings,
    stream: Stream,
) -> Result<()> {
    let element = src.pixel().element;
    let (filter, call) = (MEDIANS.get(element)?, CheckedCall::new(src, dst, settings.window, settings.border)?);
    filter.run(call, MedianTerms { flip: sign_flip(element) }, stream)
}
