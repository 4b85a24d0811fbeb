//! Chooses a mean's kernel. A small window is a separable filter of ones.

use oxpp_base::Result;
use oxpp_loops::window::{TWO_PASS_RUN, WindowKernel, WindowLaunch};

use super::terms::MeanTerms;
use crate::division::Quotient;
use crate::rounding::rounder;
use crate::short_sums::{ShortSumTerms, in_short_tiles};

/// Up to this side, float sums of 16-bit pixels give exact means, and faster than two passes.
const SMALL_MEAN: usize = 7;

/// Those of one integer type.
pub struct IntegerMeanKernels {
    /// For sides of up to 3 and 5.
    pub strips: [WindowKernel<ShortSumTerms>; 2],
    pub short: WindowKernel<ShortSumTerms>,
    /// Only bytes have this.
    pub sliding: Option<WindowKernel<MeanTerms>>,
    /// Its columns' sums have twice the element's bytes.
    pub narrow: WindowKernel<MeanTerms>,
    /// They are `i64`.
    pub wide: WindowKernel<MeanTerms>,
    pub is_signed: bool,
}

impl IntegerMeanKernels {
    pub fn start(&self, launch: WindowLaunch<'_>, terms: MeanTerms) -> Result<()> {
        let (call, Quotient { bias, reciprocal_above, .. }) = (launch.call(), terms.quotient);
        let short = if self.is_signed && bias != 0 {
            // A sum's sign is not known at its start. A scale above the exact one takes ties away from zero.
            let scale = if call.area().is_power_of_two() { reciprocal_above.next_up() } else { reciprocal_above };
            ShortSumTerms { start: 0.0, scale, rounder: rounder(false) }
        } else {
            ShortSumTerms { start: bias as f32, scale: reciprocal_above, rounder: rounder(true) }
        };
        let strip = [3, 5].iter().position(|&side| launch.fits_strip(side, side));
        // Sums that slide beat the wider strip too, except on a small image.
        if let Some(sliding) = self.sliding.filter(|_| launch.fits_turned_tile())
            && (strip.is_none() || (strip == Some(1) && launch.fills_turned_tiles(sliding)?))
        {
            return launch.in_turned_tiles(sliding, terms, TWO_PASS_RUN as usize);
        }
        if let Some(strip) = strip {
            return launch.in_strips(self.strips[strip], short);
        }
        if call.x.window.max(call.y.window) <= SMALL_MEAN && bias == 0 {
            return in_short_tiles(launch, self.short, short);
        }
        let limit = if call.element_bytes == 1 { 1 << 23 } else { 1 << 31 };
        let (largest, cell_bytes) = ((1_usize << (8 * call.element_bytes)) - 1, 2 * call.element_bytes);
        if call.y.window * largest < 1 << (8 * cell_bytes)
            && call.area() * largest + (bias.unsigned_abs() as usize) < limit
        {
            launch.in_two_passes(self.narrow, terms, cell_bytes)
        } else {
            launch.in_two_passes(self.wide, terms, size_of::<i64>())
        }
    }
}

/// For sums in `f32`. Each strip kernel comes with its side.
pub fn start_floats(
    launch: WindowLaunch<'_>,
    terms: MeanTerms,
    strips: &[(usize, WindowKernel<ShortSumTerms>)],
    any: WindowKernel<MeanTerms>,
) -> Result<()> {
    match strips.iter().find(|(side, _)| launch.fits_strip(*side, *side)) {
        Some((_, strip)) => {
            launch.in_strips(strip, ShortSumTerms { start: 0.0, scale: terms.scale as f32, rounder: 0.0 })
        }
        None => launch.in_two_passes(any, terms, size_of::<f32>()),
    }
}
