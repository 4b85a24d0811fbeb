//! NPP's conventions for the statistics of signals.

use std::ffi::c_int;

use oxpp_base::{AnyViewMut, Error, Size};
use oxpp_ffi_arguments::*;
use oxpp_statistics::*;

/// NPP's running sum starts at 0, as its integral images do.
pub const FROM_ZERO: CumulativeSumSettings = CumulativeSumSettings { is_exclusive: true };
pub const OF_MAGNITUDES: MinMaxIndicesSettings = MinMaxIndicesSettings { of_magnitudes: true };

/// An empty signal has no statistics.
#[inline]
pub fn some_length(length: Named<OxppCount>) -> Outcome<usize> {
    match signal_length(length)? {
        0 => Err(Failure::blaming(length.name, Error::Empty)),
        length => Ok(length),
    }
}

#[inline]
pub fn signal_scratch_bytes(length: usize) -> usize {
    scratch_bytes(Size::new(length, 1))
}

/// NPP rounds an integer result, and then scales it and rounds again.
#[inline]
pub fn npp_scaling(form: &Form, scale: c_int) -> ScalingSettings {
    ScalingSettings { scale, rounds_first: form.dst.element.is_integer() }
}

#[inline]
pub fn npp_norm(norm: Norm, ScalingSettings { scale, rounds_first }: ScalingSettings) -> NormSettings {
    NormSettings { norm, scale, rounds_first, ..NormSettings::DEFAULT }
}

/// Unlike an image's, a signal's deviation is that of a sample.
#[inline]
pub fn npp_sample(ScalingSettings { scale, rounds_first }: ScalingSettings) -> MeanStdDevSettings {
    MeanStdDevSettings { is_of_sample: true, scale, rounds_first, ..MeanStdDevSettings::DEFAULT }
}

pub fn crossing_rule(rule: Named<NppsZCType>) -> Outcome<ZeroCrossingsSettings> {
    let rules = [(nppZCR, CrossingRule::Strict), (nppZCXor, CrossingRule::Negative), (nppZCC, CrossingRule::Sign)];
    rule.one_of(&rules, NPP_ZC_MODE_NOT_SUPPORTED_ERROR).map(|rule| ZeroCrossingsSettings { rule })
}

#[inline]
pub fn indexed<'a>(value: AnyViewMut<'a>, index: Option<AnyViewMut<'a>>) -> Option<AnyIndexed<'a>> {
    Some(AnyIndexed { value, index })
}

/// One extreme of `oxpp.h`. Its value is needed if its index is wanted.
///
/// # Safety
/// Each must be as [`Call::described_mut`] asks.
pub unsafe fn described_indexed<'a>(
    call: &mut Call,
    [value, index]: [Named<*const OxppImage>; 2],
) -> Outcome<Option<AnyIndexed<'a>>> {
    if value.value.is_null() && index.value.is_null() {
        return Ok(None);
    }
    // SAFETY: null is refused, and otherwise each describes writable rows.
    let mut row = |image| unsafe { call.described_mut(image) };
    Ok(indexed(row(value)?, (!index.value.is_null()).then(|| row(index)).transpose()?))
}
