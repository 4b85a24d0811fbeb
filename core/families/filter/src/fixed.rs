//! Small filters whose taps are fixed.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, BorderFill, C1, Element, ElementType, Layout, LayoutType, PixelType, Result, Stream, Table,
    View, ViewMut, require, settings, type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Weights, Window};

use crate::convolve::{CONVOLVE, ConvolveTerms};
use crate::taps::Aperture;

settings! {
    /// A filter with fixed taps. `Horizontal` ones find horizontal edges, and `Vertical` ones vertical edges.
    enum Fixed {
        /// The rows below less those above, with binomial weights.
        SobelHorizontal,
        /// The columns to the right less those to the left, with binomial weights.
        SobelVertical,
        /// The second difference of the rows, with binomial weights.
        SobelHorizontalSecond,
        /// The second difference of the columns, with binomial weights.
        SobelVerticalSecond,
        /// The mixed second difference. The pixels to the upper right and lower left count as positive.
        SobelCross,
        /// The rows below less those above, weighted 1 1 1. It is 3x3.
        PrewittHorizontal,
        /// The columns to the right less those to the left, weighted 1 1 1. It is 3x3.
        PrewittVertical,
        /// The rows below less those above, weighted 3 10 3. It is 3x3.
        ScharrHorizontal,
        /// The columns to the right less those to the left, weighted 3 10 3. It is 3x3.
        ScharrVertical,
        /// Each pixel less its upper left neighbour. It is 3x3.
        RobertsDown,
        /// Each pixel less its upper right neighbour. It is 3x3.
        RobertsUp,
        /// A Laplacian whose centre is positive.
        Laplace,
        /// The sum of a pixel's differences from the others of its window.
        HighPass,
        /// The window's mean.
        LowPass,
        /// Twice each pixel less the mean of its eight neighbours. It is 3x3.
        Sharpen,
    }

    /// The settings of a filter with fixed taps.
    struct FixedSettings {
        /// Which filter it is.
        kind: Fixed = Fixed::SobelHorizontal,
        /// Its size. Some kinds are only 3x3.
        aperture: Aperture = Aperture::Three,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether an integer quotient's ties go toward zero. Otherwise they go away from it.
        ties_toward_zero: bool = false,
    }
}

/// Rows of taps, in order of rising source position.
struct Stencil {
    taps: [i32; 25],
    side: usize,
    divisor: i32,
}

impl Stencil {
    fn new(side: usize, tap_at: impl Fn(usize, usize) -> i32) -> Self {
        let taps = std::array::from_fn(|i| if i < side * side { tap_at(i % side, i / side) } else { 0 });
        Self { taps, side, divisor: 1 }
    }

    fn product(across: &[i32], down: &[i32]) -> Self {
        Self::new(across.len(), |x, y| across[x] * down[y])
    }

    /// One tap at the centre, and another everywhere else.
    fn spot(side: usize, centre: i32, around: i32) -> Self {
        Self::new(side, |x, y| if (x, y) == (side / 2, side / 2) { centre } else { around })
    }
}

impl Fixed {
    fn stencil(self, side: Aperture) -> Stencil {
        use Aperture::{Five, Three};
        // The binomial, and its first and second differences.
        let sobel = |aperture, order: usize| -> &[i32] {
            match aperture {
                Three => &[[1, 2, 1], [-1, 0, 1], [1, -2, 1]][order],
                Five => &[[1, 4, 6, 4, 1], [-1, -2, 0, 2, 1], [1, 0, -2, 0, 1]][order],
            }
        };
        let roberts = |corner| Stencil::new(3, |x, y| i32::from((x, y) == (1, 1)) - i32::from((x, y) == (corner, 0)));
        match self {
            Self::PrewittHorizontal => Stencil::product(&[1, 1, 1], sobel(Three, 1)),
            Self::PrewittVertical => Stencil::product(sobel(Three, 1), &[1, 1, 1]),
            Self::ScharrHorizontal => Stencil::product(&[3, 10, 3], sobel(Three, 1)),
            Self::ScharrVertical => Stencil::product(sobel(Three, 1), &[3, 10, 3]),
            Self::SobelHorizontal => Stencil::product(sobel(side, 0), sobel(side, 1)),
            Self::SobelVertical => Stencil::product(sobel(side, 1), sobel(side, 0)),
            Self::SobelHorizontalSecond => Stencil::product(sobel(side, 0), sobel(side, 2)),
            Self::SobelVerticalSecond => Stencil::product(sobel(side, 2), sobel(side, 0)),
            Self::SobelCross => Stencil::new(side as usize, |x, y| -sobel(side, 1)[x] * sobel(side, 1)[y]),
            Self::RobertsDown => roberts(0),
            Self::RobertsUp => roberts(2),
            Self::Laplace if side == Five => {
                Stencil::new(5, |x, y| [[20, 6, -4], [6, 0, -3], [-4, -3, -1]][y.abs_diff(2)][x.abs_diff(2)])
            }
            Self::Laplace | Self::HighPass => Stencil::spot(side as usize, (side as i32).pow(2) - 1, -1),
            Self::LowPass => Stencil { divisor: (side as i32).pow(2), ..Stencil::spot(side as usize, 1, 1) },
            Self::Sharpen => Stencil { divisor: 8, ..Stencil::spot(3, 16, -1) },
        }
    }
}

type_table! {
    /// The element types that [`filter_fixed`] turns into `D`.
    trait FilterFixed<D>: Scalar;
    static TAP_TYPES: Table<(ElementType, ElementType), ElementType> {
        [u8, u16, i16] (T) => ElementType::I32;
        [u8, i8] (i16) => ElementType::I32;
        [f32] (T) => ElementType::F32;
    }
}

/// Applies to `src` the filter that the settings name. Integer results saturate, and where the filter divides they are
/// rounded to the nearest.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) for a 5x5 aperture, if the filter is only 3x3.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<i16, C1>::from_row(&[0, 1, 5])?, [0; 3]);
/// let settings = ops::FixedSettings { kind: ops::Fixed::SobelVertical, ..Default::default() };
/// ops::filter_fixed(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [4_i16, 20, 16]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_fixed<'a, S: FilterFixed<D>, D: Element, L: Layout>(
    src: impl Into<FilterSource<'a, S, L>>,
    dst: ViewMut<'_, D, L>,
    settings: FixedSettings,
    stream: Stream,
) -> Result<()> {
    filter_fixed_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_fixed`] for types that are known at run time.
pub fn filter_fixed_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: FixedSettings,
    stream: Stream,
) -> Result<()> {
    let (source, output) = (src.pixel().element, dst.pixel().element);
    let tap_type = *TAP_TYPES.get((source, output))?;
    let Stencil { taps, side, divisor } = settings.kind.stencil(settings.aperture);
    require(side == settings.aperture as usize, "this filter's aperture", "3x3")?;
    let bits = taps.map(|tap| if tap_type.is_integer() { tap as u32 } else { (tap as f32).to_bits() });
    let table = AnyView::from(View::<u32, C1>::from_row(&bits)?).cast(PixelType::new(tap_type, LayoutType::C1))?;
    let mut terms = ConvolveTerms::new(output, divisor, false);
    if settings.ties_toward_zero {
        terms.quotient.bias = (divisor - 1) / 2;
    }
    let call = CheckedCall::new(src, dst, Window::square(side), settings.border)?;
    let call = call.with_taps([Some(Weights::new(table, side * side, false)?), None]);
    CONVOLVE.get((source, output, tap_type))?.run(call, terms, stream)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(fixed_taps);

    fn fixed_taps(memory: Memory) {
        fn format<S: FilterFixed<D>, D: Scalar, L: Layout>(memory: Memory, scene: &Scene) {
            let kinds = [
                (Fixed::SobelVertical, [-1, 0, 1, -2, 0, 2, -1, 0, 1], 1),
                (Fixed::RobertsUp, [0, 0, -1, 0, 1, 0, 0, 0, 0], 1),
                (Fixed::LowPass, [1; 9], 9),
                (Fixed::Sharpen, [-1, -1, -1, -1, 16, -1, -1, -1, -1], 8),
            ];
            for (kind, taps, divisor) in kinds {
                let settings = FixedSettings {
                    kind,
                    border: scene.border(),
                    ties_toward_zero: scene.truncates,
                    ..Default::default()
                };
                let (bias, tolerance) = if S::INTEGER {
                    (if scene.truncates { (divisor - 1) / 2 } else { 0 }, 0.0)
                } else {
                    (0, rounding::<D>())
                };
                check::<S, L, D, L>(
                    memory,
                    scene,
                    &|src, dst, _| filter_fixed(src, dst, settings, STREAM),
                    tolerance,
                    &|spot| {
                        let sum = weighed(scene, spot, taps.into_iter().rev().map(f64::from));
                        (sum + f64::from(bias).copysign(sum)) / f64::from(divisor)
                    },
                );
            }
        }
        each_scene_both_ways(
            memory,
            &[(3, 3); 4],
            true,
            &[format::<u8, u8, C3>, format::<i16, i16, AC4>, format::<u8, i16, C1>, format::<f32, f32, C1>],
        );
    }
}
