//! Harris's corner response.

use oxpp_base::simd::dispatch;
use oxpp_base::{AnyViewMut, BorderFill, C1, PixelType, Result, Stream, ViewMut, require, settings, shared_types};
use oxpp_loops::window::lanewise::zip_rows;
use oxpp_loops::window::{
    AnyFilterSource, CheckedCall, FilterSource, HostCall, TILE_THREADS, WindowFilter, load_reals,
};

use crate::catalog;
use crate::operator::{COST, GradientOperator, Gradients, OperatorTerms};
use crate::taps::Aperture;

settings! {
    /// The settings of Harris's corner response.
    struct HarrisSettings {
        /// The gradients' operator.
        stencil: GradientOperator = GradientOperator::Sobel,
        /// The window over which the gradients' products are summed.
        window: Aperture = Aperture::Three,
        /// The weight of the trace's square. It is not NaN.
        k: f32 = 0.04,
        /// Multiplies the response. It is not NaN.
        scale: f32 = 1.0,
        /// What stands outside the source. A replicated border repeats the edge's gradients.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

shared_types! {
    /// What the response is made from.
    struct HarrisTerms {
        /// The gradients' operator.
        weights: OperatorTerms,
        /// As in the settings.
        k: f32,
        /// As in the settings.
        scale: f32,
    }
}

static HARRIS: WindowFilter<HarrisTerms> = WindowFilter::new::<u8, f32>(
    |launch, terms| {
        terms.weights.start(launch, [catalog::Harris::<3>::KERNEL, catalog::Harris::<5>::KERNEL], terms, TILE_THREADS)
    },
    on_cpu,
);

/// Writes to `dst` the response `(XX * YY - XY^2 - k * (XX + YY)^2) * scale`, of sums of the products of the gradients
/// of `src`.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) if one is outside the range that its field gives.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 1, 2])?, [0.0; 3]);
/// let settings = ops::HarrisSettings { k: 1.0, ..Default::default() };
/// ops::harris(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [-82944.0, -82944.0, -82944.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn harris<'a>(
    src: impl Into<FilterSource<'a, u8, C1>>,
    dst: ViewMut<'_, f32, C1>,
    settings: HarrisSettings,
    stream: Stream,
) -> Result<()> {
    harris_any(src.into().into(), dst.into(), settings, stream)
}

/// [`harris`] for types that are known at run time.
pub fn harris_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: HarrisSettings,
    stream: Stream,
) -> Result<()> {
    let HarrisSettings { stencil, window, k, scale, border } = settings;
    src.image().of_type(PixelType::of::<u8, C1>())?;
    require(!k.is_nan() && !scale.is_nan(), "k and the scale", "numbers")?;
    let weights = OperatorTerms::new(stencil, false);
    HARRIS.run(
        CheckedCall::new(src, dst, weights.window(window as usize / 2), border)?,
        HarrisTerms { weights, k, scale },
        stream,
    )
}

fn on_cpu(call: &HostCall<'_>, HarrisTerms { weights, k, scale }: HarrisTerms) {
    #[inline(always)]
    fn add_products(a: &[f32], b: &[f32], sums: &mut [f32]) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum = a.mul_add(*b, *sum));
    }

    let window = call.x.window + 1 - weights.side as usize;
    call.walk(COST, load_reals::<u8, f32>(), &|block, [across, planes, sums, results, ..]| {
        let (token, width, gradients) = (block.token, block.width, Gradients::of(block, weights, across, planes));
        let (sums, results) = (sums.first::<f32>(3 * width), results.first::<f32>(width));
        for r in 0..block.count {
            sums.fill(0.0);
            for [x, y] in (0..window * window).map(|i| gradients.from(r + i / window, i % window)) {
                for (sums, (a, b)) in sums.chunks_exact_mut(width).zip([(x, x), (y, y), (x, y)]) {
                    dispatch!(token, simd => add_products(a, b, sums));
                }
            }
            zip_rows(token, [0, 1, 2].map(|i| &sums[i * width..]), results, |[xx, yy, xy]| {
                (xx * yy - xy * xy - k * ((xx + yy) * (xx + yy))) * scale
            });
            block.store(r, results);
        }
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(corners);

    fn corners(memory: Memory) {
        fn format(memory: Memory, scene: &Scene) {
            let kinds = [
                (OPERATORS[2], Aperture::Three, 1e-12),
                (OPERATORS[1], Aperture::Five, 1e-15),
                (OPERATORS[3], Aperture::Five, 1e-17),
            ];
            for (operator, window, scale) in kinds {
                let settings = HarrisSettings { stencil: operator, window, k: 0.04, scale, border: scene.border() };
                check::<u8, C1, f32, C1>(
                    memory,
                    scene,
                    &|src, dst, _| harris(src, dst, settings, STREAM),
                    1e-4,
                    &|spot| {
                        let side = window as isize;
                        let gradients = (0..side * side)
                            .map(|i| nearby(scene, spot, (i % side - side / 2, i / side - side / 2), operator));
                        let [xx, yy, xy] =
                            gradients.fold([0.0; 3], |[xx, yy, xy], [x, y]| [xx + x * x, yy + y * y, xy + x * y]);
                        (xx * yy - xy * xy - 0.04 * (xx + yy).powi(2)) * f64::from(scale)
                    },
                );
            }
        }
        each_scene(memory, &REACH, true, &[format]);
    }
}
