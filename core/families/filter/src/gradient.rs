//! Each pixel's gradient, as components, a magnitude and an angle.

use bytemuck::cast_slice;
use oxpp_base::cuda::DevicePlane;
use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::angle::angle;
use oxpp_base::simd::Token;
use oxpp_base::{
    AnyViewMut, BorderFill, C1, Element, ElementType, Error, LayoutType, PixelType, Plane, Result, Stream, Table,
    ViewMut, settings, shared_constants, shared_types, type_table, write_apart,
};
use oxpp_loops::window::lanewise::{map_row, zip_rows};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, WindowKernel, load_reals};

use crate::catalog;
use crate::operator::{
    COST, GradientLayout, GradientNorm, GradientOperator, Gradients, OperatorTerms, check_layout, magnitudes,
};
use crate::rounding::{finished, rounder};

settings! {
    /// The settings of gradient vectors.
    struct GradientSettings {
        /// The gradients' operator.
        stencil: GradientOperator = GradientOperator::Sobel,
        /// How magnitudes are measured.
        norm: GradientNorm = GradientNorm::Length,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether X grows with the columns to the left. Otherwise it grows with those to the right.
        x_grows_left: bool = false,
        /// Whether an integer magnitude drops its fraction. Otherwise it is rounded to the nearest.
        truncates: bool = false,
    }
}

shared_constants! {
    /// Threads in a block. Each has few rows, since an output takes long and a small image has few tiles.
    GRADIENT_THREADS = 512;
}

shared_types! {
    /// What gradient vectors are made from, and where they go. An output that is not wanted has a null address.
    struct GradientTerms {
        /// The output of that name.
        x: DevicePlane,
        /// The output of that name.
        y: DevicePlane,
        /// The output of that name.
        magnitude: DevicePlane,
        /// The output of that name.
        angle: DevicePlane,
        /// The gradients' operator.
        weights: OperatorTerms,
        /// As in the settings.
        norm: GradientNorm,
        /// See `rounding`.
        rounder: f32,
    }
}

struct GradientFilter {
    /// For sides of 3 and 5.
    kernels: [WindowKernel<GradientTerms>; 2],
    cpu: unsafe fn(&HostCall<'_>, GradientTerms),
}

type_table! {
    /// The element types whose gradients have type `D`.
    trait Gradient<D>: Scalar;
    static GRADIENTS: Table<(ElementType, ElementType), GradientFilter> {
        [u8] (i16) => GradientFilter {
            kernels: [catalog::Gradient::<T, 3>::KERNEL, catalog::Gradient::<T, 5>::KERNEL],
            cpu: on_cpu::<T, i16>,
        };
        [u16, i16, f32] (f32) => GradientFilter {
            kernels: [catalog::Gradient::<T, 3>::KERNEL, catalog::Gradient::<T, 5>::KERNEL],
            cpu: on_cpu::<T, f32>,
        };
    }
}

/// The outputs of [`gradient_vectors`] that are wanted. They have one size.
#[derive(Debug, Default)]
pub struct GradientVectors<'a, D> {
    /// The component along rows.
    pub x: Option<ViewMut<'a, D, C1>>,
    /// The component along columns, which grows with the rows below.
    pub y: Option<ViewMut<'a, D, C1>>,
    /// By the norm of the settings.
    pub magnitude: Option<ViewMut<'a, D, C1>>,
    /// `atan2(y, x)`, within 4e-7.
    pub angle: Option<ViewMut<'a, f32, C1>>,
}

/// [`GradientVectors`] of any type.
#[derive(Debug, Default)]
pub struct AnyGradientVectors<'a> {
    /// The component along rows.
    pub x: Option<AnyViewMut<'a>>,
    /// The component along columns, which grows with the rows below.
    pub y: Option<AnyViewMut<'a>>,
    /// By the norm of the settings.
    pub magnitude: Option<AnyViewMut<'a>>,
    /// `atan2(y, x)`, within 4e-7.
    pub angle: Option<AnyViewMut<'a>>,
}

impl<'a, D: Element> From<GradientVectors<'a, D>> for AnyGradientVectors<'a> {
    fn from(GradientVectors { x, y, magnitude, angle }: GradientVectors<'a, D>) -> Self {
        let [x, y, magnitude] = [x, y, magnitude].map(|output| output.map(Into::into));
        Self { x, y, magnitude, angle: angle.map(Into::into) }
    }
}

/// Writes the gradient of each pixel of `src` to those outputs of `dst` that are wanted. Of three channels, the one
/// with the longest gradient is taken.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) if the outputs differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 1, 5])?, [0; 3]);
/// let outputs = ops::GradientVectors { x: Some(ViewMut::from_row(&mut dst)?), ..Default::default() };
/// ops::gradient_vectors(src, outputs, ops::GradientSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [4, 20, 16]);
/// # Ok::<(), Error>(())
/// ```
pub fn gradient_vectors<'a, S: Gradient<D>, D: Element, L: GradientLayout>(
    src: impl Into<FilterSource<'a, S, L>>,
    dst: GradientVectors<'_, D>,
    settings: GradientSettings,
    stream: Stream,
) -> Result<()> {
    gradient_vectors_any(src.into().into(), dst.into(), settings, stream)
}

/// [`gradient_vectors`] for types that are known at run time.
pub fn gradient_vectors_any(
    src: AnyFilterSource<'_>,
    dst: AnyGradientVectors<'_>,
    settings: GradientSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, AnyGradientVectors { x, y, magnitude, angle }) = (src.pixel(), dst);
    let component = if pixel.element == ElementType::U8 { ElementType::I16 } else { ElementType::F32 };
    let filter = check_layout(pixel).and(GRADIENTS.get((pixel.element, component)))?;
    let typed = |output: Option<_>, element| {
        output.map(|view| AnyViewMut::of_type(view, PixelType::new(element, LayoutType::C1))).transpose()
    };
    let outputs =
        [typed(x, component)?, typed(y, component)?, typed(magnitude, component)?, typed(angle, ElementType::F32)?];
    let planes = outputs.each_ref().map(|output| output.as_ref().map(AnyViewMut::plane));
    let mut wanted = outputs.into_iter().flatten();
    let Some(first) = wanted.next() else { return Ok(()) };
    if let Some(other) = wanted.find(|output| output.size() != first.size()) {
        return Err(Error::SizeMismatch(first.size(), other.size()));
    }
    oxpp_base::common_location(first.location(), planes.iter().flatten().map(|plane| plane.location))?;
    let (weights, rounder) = (OperatorTerms::new(settings.stencil, settings.x_grows_left), rounder(settings.truncates));
    let call = CheckedCall::new(src, first, weights.window(0), settings.border)?;
    call.check_reach()?;
    if call.location()?.is_none() {
        return Ok(());
    }
    let (inputs, mut call) = ([Some(call.footprint())], Some(call));
    // SAFETY: the outputs come from mutable views of the filter's types, and what stands for them shares no bytes with
    // the source. Only those are stored to.
    unsafe {
        write_apart(planes, &inputs, false, stream, &mut |planes| {
            let [x, y, magnitude, angle] =
                planes.map(|plane| plane.map_or_else(Default::default, |plane| DevicePlane::new(&plane, 1)));
            let terms = GradientTerms { x, y, magnitude, angle, weights, norm: settings.norm, rounder };
            call.take().expect("the work runs once").run_to_own_outputs(
                stream,
                &|call| (filter.cpu)(call, terms),
                &|launch| weights.start(launch, filter.kernels, terms, GRADIENT_THREADS),
            )
        })
    }
}

/// # Safety
/// The terms' outputs must be writable host memory of the call's size and of elements `D`, or for the angle `f32`. They
/// must share no bytes with the source, and count their rows in bytes.
unsafe fn on_cpu<S: Scalar, D: Scalar>(call: &HostCall<'_>, terms: GradientTerms) {
    let GradientTerms { weights, norm, rounder, .. } = terms;
    let [to_x, to_y, to_magnitude, to_angle] = [terms.x, terms.y, terms.magnitude, terms.angle].map(|output| {
        let (step, row_bytes) = (output.step as isize, output.scalars as usize);
        Some(Plane { data: output.data, step, row_bytes, ..call.dst }).filter(|plane| !plane.data.is_null())
    });
    call.walk(COST, load_reals::<S, f32>(), &|block, [across, planes, reals, results, ..]| {
        let (token, gradients) = (block.token, Gradients::of(block, weights, across, planes));
        let (reals, results) = (reals.first::<f32>(block.width), results.first::<D>(block.width));
        for r in 0..block.count {
            // SAFETY: each plane is one of the outputs, and gets a whole row of the block in its own type.
            let store = |plane, bytes: &[u8]| unsafe { block.store_in(plane, r, 0..block.width, bytes) };
            let [x, y] = gradients.from(r, 0);
            if to_magnitude.is_some() {
                magnitudes(norm, token, [x, y], reals);
            }
            for (plane, values) in [(to_x, x), (to_y, y), (to_magnitude, reals)] {
                if let Some(plane) = plane {
                    map_row(token, values, results, move |value| finished::<D>(value, rounder));
                    store(plane, cast_slice(results));
                }
            }
            if let Some(plane) = to_angle {
                angles(token, [x, y], reals);
                store(plane, cast_slice(reals));
            }
        }
    });
}

fn angles(token: Token, gradients: [&[f32]; 2], out: &mut [f32]) {
    zip_rows(
        token,
        gradients,
        out,
        #[inline(always)]
        move |[x, y]| angle(x, y),
    );
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(vectors);

    fn vectors(memory: Memory) {
        fn format<S: Gradient<D>, D: Scalar, L: GradientLayout>(memory: Memory, scene: &Scene) {
            for operator in OPERATORS {
                let x_grows_left = scene.truncates && operator != GradientOperator::Scharr;
                let settings = GradientSettings {
                    stencil: operator,
                    norm: GradientNorm::Sum,
                    x_grows_left,
                    border: scene.border(),
                    truncates: scene.truncates,
                };
                let run = |src: FilterSource<'_, S, L>, dst: GradientVectors<'_, D>| {
                    gradient_vectors(src, dst, settings, STREAM)
                };
                let tolerance = if S::INTEGER { 0.0 } else { 0.01 };
                let of = |spot: Spot<'_>| {
                    let [x, y] = gradient(spot, operator);
                    [if x_grows_left { -x } else { x }, y]
                };
                check(
                    memory,
                    scene,
                    &|src, dst, _| run(src, GradientVectors { x: Some(dst), ..none() }),
                    tolerance,
                    &|spot| of(spot)[0],
                );
                check(
                    memory,
                    scene,
                    &|src, dst, _| run(src, GradientVectors { y: Some(dst), ..none() }),
                    tolerance,
                    &|spot| of(spot)[1],
                );
                let size = |spot: Spot<'_>| of(spot).map(f64::abs).iter().sum();
                check(
                    memory,
                    scene,
                    &|src, dst, _| run(src, GradientVectors { magnitude: Some(dst), ..none() }),
                    tolerance,
                    &size,
                );
                if D::INTEGER {
                    let settings = GradientSettings { norm: GradientNorm::Length, ..settings };
                    let run: Run<'_, S, L, D, C1> = &|src, dst, _| {
                        gradient_vectors(src, GradientVectors { magnitude: Some(dst), ..none() }, settings, STREAM)
                    };
                    check(memory, scene, run, 1.0, &|spot| of(spot)[0].hypot(of(spot)[1]));
                }
                if S::INTEGER {
                    let angle = |spot: Spot<'_>| (of(spot)[1] + 0.0).atan2(of(spot)[0] + 0.0);
                    check(
                        memory,
                        scene,
                        &|src, dst, _| run(src, GradientVectors { angle: Some(dst), ..none() }),
                        5e-7,
                        &angle,
                    );
                }
            }
        }
        fn none<'a, D>() -> GradientVectors<'a, D> {
            GradientVectors { x: None, y: None, magnitude: None, angle: None }
        }
        each_scene_both_ways(
            memory,
            &REACH,
            true,
            &[format::<u8, i16, C3>, format::<u16, f32, C1>, format::<i16, f32, C1>, format::<f32, f32, C1>],
        );
    }
}
