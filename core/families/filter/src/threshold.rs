//! A threshold that follows the mean around each pixel.

use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, BorderFill, C1, ElementType, Location, PixelType, Result, Stream, ViewMut, require,
    settings, shared_types, write_apart,
};
use oxpp_loops::map::{Input, Map, Rows};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Window};

use crate::catalog;
use crate::division::Quotient;
use crate::mean::{MEANS, MeanTerms};

settings! {
    /// The settings of an adaptive threshold.
    struct ThresholdAdaptiveSettings {
        /// The pixels whose mean is taken. There are at most 4,194,304.
        window: Window = Window::square(3),
        /// Taken from the mean. It is not NaN.
        delta: f32 = 0.0,
        /// The result where a pixel exceeds what is left.
        above: u8 = 255,
        /// The result elsewhere.
        rest: u8 = 0,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

shared_types! {
    /// For the GPU's one pass over a small square.
    struct SmallThresholdTerms {
        /// Added to the square's sum.
        bias: i32,
        /// As in the settings.
        rest: u8,
        /// As in the settings.
        above: u8,
    }

    /// For the comparison of each pixel with its level.
    struct LevelTerms {
        /// Whether the level is one too high, so that a pixel which equals it is above.
        is_raised: bool,
    }
}

static CHOOSE: Map<LevelTerms> = Map::new(catalog::ChooseByLevel::<u8>::KERNEL, choose_rows);

/// Compares each pixel of `src` with its window's exact mean less a delta, and writes one of two values to `dst`.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that [`Window::check`]
/// refuses. [`Setting`](oxpp_base::Error::Setting) if one is outside the range that its field gives.
/// [`OutOfBounds`](oxpp_base::Error::OutOfBounds) unless the region lies within the source.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[10, 50, 20])?, [0; 3]);
/// ops::threshold_adaptive(src, ViewMut::from_row(&mut dst)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 255, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn threshold_adaptive<'a>(
    src: impl Into<FilterSource<'a, u8, C1>>,
    dst: ViewMut<'_, u8, C1>,
    settings: ThresholdAdaptiveSettings,
    stream: Stream,
) -> Result<()> {
    threshold_adaptive_any(src.into().into(), dst.into(), settings, stream)
}

/// [`threshold_adaptive`] for types that are known at run time.
pub fn threshold_adaptive_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: ThresholdAdaptiveSettings,
    stream: Stream,
) -> Result<()> {
    let bytes = PixelType::of::<u8, C1>();
    src.image().of_type(bytes)?;
    require(!settings.delta.is_nan(), "the delta", "a number")?;
    require(settings.window.area() <= 1 << 22, "the window", "at most 4,194,304 pixels")?;
    let pixels = src.own_pixels(dst.size())?;
    let call = CheckedCall::new(src, dst.of_type(bytes)?, settings.window, settings.border)?;
    call.check_reach()?;
    if call.location()?.is_none() {
        return Ok(());
    }
    // SAFETY: the output comes from a mutable view, and what stands for it has its size and is used by nothing else.
    unsafe {
        write_apart([Some(call.dst)], &[Some(call.footprint())], false, stream, &mut |[dst]| {
            threshold_apart(src, pixels, AnyViewMut::from_plane(dst.unwrap_or(call.dst), bytes), settings, stream)
        })
    }
}

/// For images that share no bytes. `pixels` are the outputs' own.
fn threshold_apart(
    src: AnyFilterSource<'_>,
    pixels: AnyView<'_>,
    mut dst: AnyViewMut<'_>,
    settings: ThresholdAdaptiveSettings,
    stream: Stream,
) -> Result<()> {
    let ThresholdAdaptiveSettings { window, delta, above, rest, border } = settings;
    let (call, area) = (CheckedCall::new(src, dst.reborrow(), window, border)?, window.area() as i32);
    let bias = (-f64::from(delta.clamp(-256.0, 256.0)) * f64::from(area)).floor() as i32;
    let one_pass = [(3, catalog::SmallThreshold::<3>::KERNEL), (5, catalog::SmallThreshold::<5>::KERNEL)];
    if let Some((_, kernel)) = one_pass.iter().find(|(side, _)| window == Window::square(*side))
        && call.dst.location == Location::Device
    {
        let terms = SmallThresholdTerms { bias, rest, above };
        return call
            .run(stream, &|_| unreachable!("the images are the GPU's"), &|launch| launch.in_strips(kernel, terms));
    }
    // The levels go through the destination. One that could be -1 is raised by one, to fit.
    let is_raised = delta > 0.0;
    let quotient = Quotient { bias: bias + if is_raised { area } else { 0 }, ..Quotient::new(area, true) };
    MEANS.get(ElementType::U8)?.run(call, MeanTerms { quotient, scale: 1.0 }, stream)?;
    let [above, rest] = [above, rest].map(|value| Input::uniform(&AnyValues::new(&[value])));
    CHOOSE.with(LevelTerms { is_raised }).run(&[pixels.into(), oxpp_base::InPlace.into(), above, rest], dst, stream)
}

fn choose_rows(rows: Rows<'_>, LevelTerms { is_raised }: LevelTerms) {
    rows.apply(
        |x: u8, level: u8, above: u8, rest: u8| if (x > level) | (is_raised & (x == level)) { above } else { rest },
    );
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(thresholds);

    fn format(memory: Memory, scene: &Scene) {
        for delta in [0.0, 2.5, -30.25, 200.0] {
            let settings = ThresholdAdaptiveSettings {
                window: scene.window(),
                delta,
                above: 200,
                rest: 3,
                border: scene.border(),
            };
            let run: Run<'_, u8, C1, u8, C1> = &|src, dst, _| threshold_adaptive(src, dst, settings, STREAM);
            let is_above =
                |spot: Spot<'_>| (spot.at((0, 0)) + f64::from(delta)) * scene.area() as f64 > total(scene, spot);
            check(memory, scene, run, 0.0, &|spot| if is_above(spot) { 200.0 } else { 3.0 });
        }
    }

    fn thresholds(memory: Memory) {
        each_scene(memory, &WINDOWS[..13], false, &[format]);
        each_scene(memory, &[(3, 3), (5, 5)], true, &[format]);
    }
}
