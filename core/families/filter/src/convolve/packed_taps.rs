//! Small integer taps from the host, packed for the GPU's dot products.

use oxpp_base::{C1, Result, View};
use oxpp_loops::window::{WINDOW_INLINE_TAPS, Weights, WindowCall, WindowKernel, WindowLaunch};

use super::terms::{ConvolveTerms, PACKED_COLUMN_WORDS};

/// With it, no sum of bytes needs more than 23 bits.
const MOST_BIAS: u32 = 1 << 22;

/// Each column of a square has a word with its first four taps, and then its last tap in each byte of a word in turn.
/// A narrower window has the last columns. `None` unless the taps are on the host, and each fits in a byte.
fn packed(call: &WindowCall<'_>, side: usize, sign: i32) -> Option<[u32; WINDOW_INLINE_TAPS as usize]> {
    let (given, mut words) = (Some(call.params().taps[0]).filter(|taps| taps.table.is_null())?, [0; _]);
    for (place, words) in words.chunks_exact_mut(PACKED_COLUMN_WORDS as usize).skip(side - call.x.window).enumerate() {
        for row in (0..call.y.window).filter(|_| place < call.x.window) {
            let index = row * call.x.window + place;
            let tap = given.values[if given.reversed { call.area() - 1 - index } else { index }] as i32;
            let byte = u32::from(i8::try_from(tap.checked_mul(sign)?).ok()? as u8);
            words[0] |= byte.unbounded_shl(8 * row as u32);
            if row == side - 1 {
                words[1..].copy_from_slice(&[0, 8, 16, 24].map(|shift| byte << shift));
            }
        }
    }
    Some(words)
}

/// Launches the kernel for a side of 3 or the one for 5, if either takes the call.
pub fn launch(
    launch: WindowLaunch<'_>,
    kernels: [WindowKernel<ConvolveTerms>; 2],
    terms: ConvolveTerms,
) -> Option<Result<()>> {
    let (side, kernel) = [3, 5].into_iter().zip(kernels).find(|&(side, _)| launch.fits_strip(side, side))?;
    let words = packed(launch.call(), side, terms.quotient.reciprocal.signum() as i32)?;
    (terms.quotient.bias.unsigned_abs() <= MOST_BIAS).then(|| {
        let taps = Weights::new(View::<u32, C1>::from_row(&words)?.into(), words.len(), false)?;
        launch.with_taps([Some(taps), None])?.in_strips(kernel, terms)
    })
}
