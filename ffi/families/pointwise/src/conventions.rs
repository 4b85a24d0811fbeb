//! Where NPP's results are not the textbook ones.

use oxpp_base::numeric::saturate_cast;
use oxpp_base::{AnyValues, AnyView, AnyViewMut, ElementType, LayoutType, PixelType, Result, Rounding, Stream, f16};
use oxpp_pointwise::*;

/// NPP truncates some quotients, and its 0 / 0 is 255 in 8-bit images without alpha.
pub fn npp_div(pixel: PixelType, scale: i32) -> DivSettings {
    let truncates = match pixel.element {
        ElementType::I32 => matches!(scale, 0 | 2..),
        ElementType::ComplexI16 => scale == 0,
        ElementType::ComplexI32 => true,
        _ => false,
    };
    DivSettings {
        scale,
        rounding: if truncates { Rounding::TowardZero } else { Rounding::NearestEven },
        zero_by_zero_saturates: pixel.element == ElementType::U8 && !pixel.layout.keeps_alpha(),
    }
}

/// NPP's logarithm of a negative integer is the type's minimum at scale 0, and otherwise 0.
pub fn npp_ln(scale: i32) -> LnSettings {
    LnSettings { scale, negative_gives_minimum: scale == 0 }
}

/// NPP's exponential is never infinite, subnormal or NaN.
pub fn npp_exp(scale: i32) -> ExpSettings {
    ExpSettings { scale, stays_normal: true }
}

pub(crate) fn npp_range(low: f32, high: f32) -> FloatRangeSettings {
    FloatRangeSettings { low, high, truncates: true }
}

/// An entry of 3 gives the constant, and a larger one leaves its channel.
pub(crate) fn npp_swap_and_fill(order: [usize; 4]) -> SwapAndFillSettings {
    let takes = [Take::First, Take::Second, Take::Third, Take::Fill, Take::Nothing];
    SwapAndFillSettings { takes: order.map(|entry| takes[entry.min(4)]) }
}

/// NPP sets 16f images from floats.
pub(crate) fn nearest_halves(floats: AnyValues) -> AnyValues {
    let float = |i: usize| f32::from_bits((floats.words()[i / 2] >> (i % 2 * 32)) as u32);
    AnyValues::new(&saturate_cast::<[f16; 4]>([0, 1, 2, 3].map(float))[..floats.count()])
}

/// The AC4 forms of compositing by constants. The operator that only premultiplies writes alpha too.
pub(crate) fn composite_colours(
    (a, a_alpha): (AnyView<'_>, AnyValues),
    (b, b_alpha): (AnyView<'_>, AnyValues),
    dst: AnyViewMut<'_>,
    settings: CompositeSettings,
    stream: Stream,
) -> Result<()> {
    if settings.operation != Composite::First {
        return composite_constant_any((a.into(), a_alpha), (b.into(), b_alpha), dst, settings, stream);
    }
    let rgba = dst.pixel().with_layout(LayoutType::C4);
    set_alpha_any(a.cast(rgba)?.into(), a_alpha, dst.cast(rgba)?, stream)
}
