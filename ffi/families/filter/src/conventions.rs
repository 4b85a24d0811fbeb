//! NPP's choices among the filters' settings, and its units and limits.

use oxpp_base::{AnyValues, BorderFill, ElementType, Error, PixelType, require};
use oxpp_ffi_arguments::*;
use oxpp_filter::*;

use crate::sources::host_floats;

pub fn truncating(border: BorderFill) -> ConvolveSettings {
    ConvolveSettings { border, truncates: true }
}

pub fn gauss(side: usize, border: BorderFill) -> GaussSettings {
    GaussSettings { side, sigma: 0.6 + 0.4 * (side / 2) as f64, border, truncates: true }
}

pub fn fixed(kind: Fixed, aperture: Aperture, border: BorderFill) -> FixedSettings {
    FixedSettings { kind, aperture, border, ties_toward_zero: true }
}

pub fn gradient(operator: GradientOperator, norm: GradientNorm, border: BorderFill) -> GradientSettings {
    GradientSettings {
        stencil: operator,
        norm,
        border,
        x_grows_left: operator != GradientOperator::Scharr,
        truncates: true,
    }
}

/// The anchor counts from the bottom right.
pub fn wiener(window: Window, border: BorderFill) -> WienerSettings {
    WienerSettings { window: window.turned(), border, truncates: true, measures_variance: true }
}

/// In squared levels, from shares of an integer type's largest value's square.
///
/// # Safety
/// `shares` must be null, the GPU's, or point at a float for each written channel.
pub unsafe fn wiener_noise(shares: Named<*const f32>, pixel: PixelType) -> Outcome<AnyValues> {
    let (count, unit) =
        (pixel.layout.written(), if pixel.element.is_integer() { pixel.element.greatest() as f32 } else { 1.0 });
    let in_levels = |share: f32| if share.is_finite() { (share * unit * unit).min(f32::MAX) } else { share };
    // SAFETY: there are that many floats, unless the pointer is refused.
    Ok(AnyValues::new(&unsafe { host_floats(shares, count) }?.map(in_levels)[..count]))
}

/// In levels, from a share of half an integer type's largest value.
pub fn unsharp_threshold(share: f32, element: ElementType) -> f32 {
    if element.is_integer() { share * (0.5 * element.greatest() as f32) } else { share }
}

pub fn canny_thresholds(low: Named<i16>, high: i16) -> Outcome<(u16, u16)> {
    let refusal = || Failure::new(NPP_BAD_ARGUMENT_ERROR, low.name, format!("{} is not from 0 to {high}", low.value));
    (0..=high).contains(&low.value).then_some((low.value as u16, high as u16)).ok_or_else(refusal)
}

pub fn pyramid_rate(rate: Named<f32>) -> Outcome<f32> {
    require(rate.value > 1.0 && rate.value <= 10.0, "the rate", "above 1 and at most 10")
        .map_err(|error| rate.blame(error))?;
    Ok(rate.value)
}

/// Like NPP, it drops the whole part.
pub fn fraction(shift: Named<f32>) -> Outcome<f32> {
    Some(shift.value.fract())
        .filter(|fraction| *fraction >= 0.0)
        .ok_or_else(|| Failure::blaming(shift.name, Error::Fraction))
}
