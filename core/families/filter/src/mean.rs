//! Means and sums of rectangles.


use super::{Images, Window, require, window_operation};
use oxpp_base::cuda::Launcher;
use oxpp_loops::map::{Args, Input, Rows, Written, map};
use crate::loops::window::sums::{integer_mean, scaled_sum};
use crate::loops::window::{Filter, Plan, TwoPass, kernel, small};
use crate::ops::Bordered;
use crate::ops::operand::uniform;
use oxpp_base::{C1, Layout, Location, Plane, Result, Stream, ViewMut, write_apart};

macro_rules! cells {
    ($cell:ty, $($kernel:tt)*) => {
        TwoPass { kernel: kernel!($($kernel)*), cell_bytes: size_of::<$cell>() }
    };
}

macro_rules! integer_mean {
    ($type:tt, $cell:tt) => {
        small!(SmallSeparable<$type, $type> for 3 x 3, 5 x 5 else Plan::Mean {
            small: kernel!(ShortSeparable<$type>),
            narrow: cells!($cell, Mean<$type, $cell>),
            wide: kernel!(Mean<$type, f64>),
        })
    };
}

macro_rules! total {
    ($type:tt) => {
        small!(SmallSeparable<$type, f32> for 5 x 5 else Plan::TwoPass(cells!(f32, Total<$type>)))
    };
}

window_operation! {
    /// The element types of [`filter_box`].
    FilterBox {
        u8: integer_mean!(u8, u16), integer_mean::<u8>;
        u16: integer_mean!(u16, i32), integer_mean::<u16>;
        i16: integer_mean!(i16, i32), integer_mean::<i16>;
        f32: small!(SmallSeparable<f32, f32> for 3 x 3, 5 x 5 else Plan::TwoPass(cells!(f32, Mean<f32, f32>))), scaled_sum::<f32, f32>;
        f64: Plan::TwoPass(cells!(f64, Mean<f64, f64>)), scaled_sum::<f64, f64>;
    }
}

window_operation! {
    /// The element types of [`sum_window`].
    SumWindow {
        u8: total!(u8), scaled_sum::<u8, f32>;
        u16: total!(u16), scaled_sum::<u16, f32>;
        i16: total!(i16), scaled_sum::<i16, f32>;
    }
}

/// How a window's sum becomes a result.
enum Quotient {
    /// Of an exact sum and this bias, over the area.
    Integer(i32),
    /// Of a float sum, over this.
    Float(usize),
}

fn run(filter: &Filter, images: &Images, window: Window, quotient: Quotient, stream: Stream) -> Result<()> {
    let mut call = images.call(window);
    match quotient {
        Quotient::Integer(bias) => {
            call.divide_by(window.area() as i32);
            (call.settings.bias, call.settings.mode) = (bias, SHORT_MEAN);
        }
        Quotient::Float(divisor) => {
            (call.x, call.y) = (call.x.with_runs_fixed_to_source(), call.y.with_runs_fixed_to_source());
            call.settings.scale = (divisor as f64).recip();
        }
    }
    // SAFETY: the views vouch for the images, and the trait for their types.
    unsafe { filter.run(&call, stream) }
}

/// The mean of each window. Integer sums are exact, and their means are truncated.
pub fn filter_box<T: FilterBox, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    window: Window,
    stream: Stream,
) -> Result<()> {
    let quotient = if T::INTEGER { Quotient::Integer(0) } else { Quotient::Float(window.area()) };
    run(T::FILTER, &Images::new(src, dst), window, quotient, stream)
}

/// The sum of each window, in `f32`. It is exact while the pixels' magnitudes sum to at most 2^24.
pub fn sum_window<T: SumWindow, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, f32, L>,
    window: Window,
    stream: Stream,
) -> Result<()> {
    run(T::FILTER, &Images::new(src, dst), window, Quotient::Float(1), stream)
}

/// Gives `above` where a pixel exceeds its window's exact mean less `delta`, and `rest` elsewhere.
/// The region must lie within the source, and the window have at most 2^22 pixels.
pub fn threshold_adaptive(
    src: Bordered<'_, u8, C1>,
    dst: ViewMut<'_, u8, C1>,
    window: Window,
    delta: f32,
    [above, rest]: [u8; 2],
    stream: Stream,
) -> Result<()> {
    require(!delta.is_nan(), "the delta", "a number")?;
    require(window.area() <= 1 << 22, "the window", "at most 4,194,304 pixels")?;
    let images = Images::new(src, dst);
    let (pixels, call) = (images.own_pixels()?, images.call(window));
    if call.checked_location()?.is_none() {
        return Ok(());
    }
    // SAFETY: the output comes from a mutable view.
    unsafe {
        write_apart([Some(images.dst)], &[Some(call.footprint())], false, stream, &mut |[dst]| {
            threshold_apart(
                &Images { dst: dst.unwrap_or(images.dst), ..images },
                pixels,
                window,
                delta,
                [above, rest],
                stream,
            )
        })
    }
}

/// For images that share no bytes. `pixels` are the outputs' own.
fn threshold_apart(
    images: &Images,
    pixels: Plane,
    window: Window,
    delta: f32,
    [above, rest]: [u8; 2],
    stream: Stream,
) -> Result<()> {
    let bias = (-f64::from(delta.clamp(-256.0, 256.0)) * window.area() as f64).floor() as i32;
    if let Some(plan) = one_pass(window)
        && let mut call = images.call(window)
        && call.dst.location == Location::Device
    {
        (call.settings.bias, call.settings.mode) = (bias, u16::from_le_bytes([rest, above]).into());
        // SAFETY: the views vouch for the images, which are bytes on the GPU.
        return unsafe { plan.launch(&Launcher::new(stream, call.dst.data)?, &call) };
    }
    // The levels go through the destination. One that could be -1 is raised by one, to fit.
    let raised = delta > 0.0;
    let bias = bias + if raised { window.area() as i32 } else { 0 };
    run(<u8 as FilterBox>::FILTER, images, window, Quotient::Integer(bias), stream)?;
    let inputs = [Input::Image(pixels), Input::Output, uniform(&above), uniform(&rest)];
    map!(ChooseByLevel<u8>, choose_rows).run(
        &inputs,
        &[images.dst],
        Written::All,
        Args { mode: raised.into(), ..Args::default() },
        stream,
    )
}

/// The GPU compares a pixel with a small square around it in one pass.
fn one_pass(window: Window) -> Option<Plan> {
    match (window.size.width, window.size.height, window.anchor) {
        (3, 3, [1, 1]) => Some(Plan::Strip(kernel!(SmallThreshold<3>))),
        (5, 5, [2, 2]) => Some(Plan::Strip(kernel!(SmallThreshold<5>))),
        _ => None,
    }
}

fn choose_rows(rows: Rows<'_>) {
    let raised = rows.args.mode != 0;
    rows.apply(
        |x: u8, level: u8, above: u8, rest: u8| if (x > level) | (raised & (x == level)) { above } else { rest },
    );
}
