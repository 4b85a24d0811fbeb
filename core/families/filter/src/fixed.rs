//! Filters whose taps NPP fixes.

use super::{Convolve, Images, Window};
use crate::loops::window::Filter;
use oxpp_base::numeric::Scalar;
use crate::ops::{self, Bordered, Taps};
use oxpp_base::{C1, Element, Error, Layout, Result, Size, Stream, View, ViewMut};

/// The side of a small square window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aperture {
    /// 3x3
    Three = 3,
    /// 5x5
    Five = 5,
}

/// A filter with fixed taps. `Horizontal` ones find horizontal edges: they take the rows above from those
/// below. `Vertical` ones take the columns to the left from those to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is NPP's filter of that name")]
pub enum Fixed {
    PrewittHorizontal,
    PrewittVertical,
    ScharrHorizontal,
    ScharrVertical,
    SobelHorizontal(Aperture),
    SobelVertical(Aperture),
    SobelHorizontalSecond(Aperture),
    SobelVerticalSecond(Aperture),
    SobelCross(Aperture),
    RobertsDown,
    RobertsUp,
    Laplace(Aperture),
    HighPass(Aperture),
    LowPass(Aperture),
    Sharpen,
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
    fn stencil(self) -> Stencil {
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
            Self::SobelHorizontal(side) => Stencil::product(sobel(side, 0), sobel(side, 1)),
            Self::SobelVertical(side) => Stencil::product(sobel(side, 1), sobel(side, 0)),
            Self::SobelHorizontalSecond(side) => Stencil::product(sobel(side, 0), sobel(side, 2)),
            Self::SobelVerticalSecond(side) => Stencil::product(sobel(side, 2), sobel(side, 0)),
            Self::SobelCross(side) => Stencil::new(side as usize, |x, y| -sobel(side, 1)[x] * sobel(side, 1)[y]),
            Self::RobertsDown => roberts(0),
            Self::RobertsUp => roberts(2),
            Self::Laplace(Five) => {
                Stencil::new(5, |x, y| [[20, 6, -4], [6, 0, -3], [-4, -3, -1]][y.abs_diff(2)][x.abs_diff(2)])
            }
            Self::Laplace(side) | Self::HighPass(side) => Stencil::spot(side as usize, (side as i32).pow(2) - 1, -1),
            Self::LowPass(side) => Stencil { divisor: (side as i32).pow(2), ..Stencil::spot(side as usize, 1, 1) },
            Self::Sharpen => Stencil { divisor: 8, ..Stencil::spot(3, 16, -1) },
        }
    }
}

/// The element types that [`filter_fixed`] turns into `D`.
pub trait FilterFixed<D>: Scalar {
    #[doc(hidden)]
    const FILTER: &'static Filter;
}

macro_rules! fixed_filters {
    ($($source:ty => $output:ty, by $tap:ty;)*) => {$(
        impl FilterFixed<$output> for $source {
            const FILTER: &'static Filter = <$source as Convolve<$output, $tap>>::FILTER;
        }
    )*};
}

fixed_filters! {
    u8 => u8, by i32;
    u16 => u16, by i32;
    i16 => i16, by i32;
    u8 => i16, by i32;
    i8 => i16, by i32;
    f32 => f32, by f32;
}

/// Applies a fixed filter. Integer results saturate. Where the filter divides, they are rounded to the nearest, with
/// ties toward zero.
pub fn filter_fixed<S: FilterFixed<D>, D: Element, L: Layout>(
    src: Bordered<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    kind: Fixed,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, kind: Fixed, is_integer: bool, stream: Stream) -> Result<()> {
        let Stencil { taps, side, divisor } = kind.stencil();
        let bits = taps.map(|tap| if is_integer { tap as u32 } else { (tap as f32).to_bits() });
        let window = Window::centred(Size::new(side, side))?;
        let mut call = images.call(window);
        call.taps[0] = Some(window.entries(View::<u32, C1>::from_slice(&bits, Size::new(bits.len(), 1))?, false)?);
        call.taps_travel = true;
        call.divide_by(divisor);
        (call.settings.bias, call.settings.scale) = ((divisor - 1) / 2, f64::from(divisor).recip());
        // SAFETY: the views vouch for the images, and the taps have the type that the filter takes.
        unsafe { filter.run(&call, stream) }
    }
    run(<S as FilterFixed<D>>::FILTER, &Images::new(src, dst), kind, S::INTEGER, stream)
}

/// The widest window of [`filter_gauss`].
const GAUSS_TAPS: usize = 15;

fn gauss_taps(side: usize, is_integer: bool) -> Result<[f32; GAUSS_TAPS]> {
    if !(3..=GAUSS_TAPS).contains(&side) || side.is_multiple_of(2) {
        return Err(Error::TapCount { count: side, rule: "an odd number from 3 to 15" });
    }
    let sigma = 0.6 + 0.4 * (side / 2) as f64;
    let curve: [f64; GAUSS_TAPS] =
        std::array::from_fn(|i| (-0.5 * (i.abs_diff(side / 2) as f64 / sigma).powi(2)).exp());
    // A sum a shade above one keeps truncation from taking a flat image to the level below.
    let total = if is_integer { 1.0 + 2.0 * f64::from(f32::EPSILON) } else { 1.0 };
    let scale = total / curve[..side].iter().sum::<f64>();
    Ok(curve.map(|height| (height * scale) as f32))
}

/// NPP's `FilterGauss`: a square window with an odd `side` from 3 to 15, and a sigma of 0.4 + 0.2 `side`.
/// Integer results are truncated.
pub fn filter_gauss<T: ops::Filter<f32> + Scalar, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    side: usize,
    stream: Stream,
) -> Result<()> {
    let taps = gauss_taps(side, T::INTEGER)?;
    ops::filter_gauss_advanced(src, dst, Taps::centred(View::from_slice(&taps, Size::new(side, 1))?)?, stream)
}
