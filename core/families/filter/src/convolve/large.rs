//! Convolutions with large windows, by Fourier transforms. Twin of `large.cuh`.
//!
//! An integer result is taken from the transform only if every sum within its error gives that same result. Otherwise,
//! and in a tile whose floats are not finite or too far apart, the window is summed directly, in one order on every
//! device. A sum of float taps is rounded to `f32` once.

use std::ops::{Add, Mul};

use oxpp_base::cuda::StreamMemory;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{Gather, filled};
use oxpp_base::simd::dispatch;
use oxpp_base::{Result, Size};
use oxpp_loops::window::{HostCall, WindowCall, WindowKernel, WindowLaunch};

use super::terms::{ConvolveTerms, LargeConvolveTerms};
use crate::correlate::{
    Correlator, GpuCorrelation, Load, Region, TapPlane, Taps, Tile, error_share, whole, without_noise,
};
use crate::division::Division;
use crate::rounding::finished;

/// Outputs of a row that are summed directly at a time.
const RUN: usize = 32;

/// Whether transforms are the faster way. Float sums depend on it, so it is the same for every device and image.
pub fn is_large(call: &WindowCall<'_>) -> bool {
    call.area() >= 27 * 27 && call.x.window.min(call.y.window) >= 8
}

pub fn on_gpu<S: Scalar, K: Scalar>(
    launch: WindowLaunch<'_>,
    terms: ConvolveTerms,
    kernel: WindowKernel<LargeConvolveTerms>,
) -> Result<()> {
    let (call, table) = (launch.call(), launch.call().params().taps[0]);
    assert!(call.taps[0].is_some_and(|taps| taps.element() == K::TYPE) && !table.table.is_null());
    let (first, stride) = if table.reversed { (call.area() - 1, -1) } else { (0, 1) };
    let (data, stride) = (table.table.wrapping_add(first * size_of::<K>()), stride * size_of::<K>() as i32);
    let taps = TapPlane { data, step: stride * call.x.window as i32, stride, element: K::TYPE };
    let correlation = GpuCorrelation::new(call.size, Size::new(call.x.window, call.y.window), |_| 0);
    let memory = StreamMemory::new(correlation.bytes(), launch.launcher().stream, call.dst.data)?;
    // SAFETY: the kernel stores each of the region's outputs, from its sum or its window.
    let finish =
        |region: &Region<'_>| unsafe { region.for_each_output(kernel, LargeConvolveTerms { terms, fft: region.fft }) };
    // SAFETY: the launch vouches for the taps, and the memory is freed after the kernels in their stream.
    unsafe { correlation.run(launch, S::TYPE, (&|_| taps, false), memory.data, &finish) }
}

pub fn on_cpu<S: Scalar, D: Scalar, K: Scalar>(call: &HostCall<'_>, terms: ConvolveTerms) {
    let (tap_at, width) = (call.window_taps::<K>().expect("a convolution has taps"), call.x.window);
    let taps = (0..call.area()).map(|i| tap_at(i % width, i / width).cast()).gather();
    let load: Load<f64> = |tile, x, y, out| tile.load::<S, f64>(x, y, out);
    if K::INTEGER {
        let division = Division::new(terms.quotient, u64::MAX);
        in_tiles::<D, i64>(call, taps, load, move |sum| division.of_real(whole(sum)));
    } else {
        in_tiles::<D, f64>(call, taps, load, move |sum| finished(sum as f32, terms.rounder as f32));
    }
}

fn in_tiles<D: Scalar, A: Sum>(
    call: &HostCall<'_>,
    taps: Vec<f64>,
    load: Load<f64>,
    finish: impl Fn(f64) -> D + Copy + Sync,
) {
    let (window, taps) = (Size::new(call.x.window, call.y.window), [Taps::new(taps, false)]);
    let correlator = Correlator::new(call, &taps);
    correlator.walk(call, &|tiles, mut sums| {
        let width = correlator.tile().width;
        let (mut results, mut others) = (filled(D::zeroed(), width), filled(D::zeroed(), width));
        let mut source = filled(0.0, (RUN + window.width - 1) * window.height);
        for tile in tiles {
            let reach = sums.correlate(&tile, load);
            let greatest = reach.greatest_sum(taps[0].summary.magnitude);
            let (error, is_sound) = (error_share(window) * greatest, reach.is_narrow() && greatest.is_finite());
            let (results, others) = (&mut results[..tile.size.width], &mut others[..tile.size.width]);
            for y in 0..tile.size.height {
                let sums = sums.row(y);
                dispatch!(tile.token, simd => bracket(sums, [error, greatest], results, others, finish));
                if !is_sound || (D::INTEGER && results != others) {
                    for (run, (results, others)) in results.chunks_mut(RUN).zip(others.chunks(RUN)).enumerate() {
                        if !is_sound || results != others {
                            let sums = sum_directly::<A>(&tile, load, [run * RUN, y], taps[0].values(), &mut source);
                            results.iter_mut().zip(sums).for_each(|(result, sum)| *result = finish(sum));
                        }
                    }
                }
                tile.store(0, y, results);
            }
        }
    });
}

/// Gives the least and the greatest that each integer result can be, or each float result.
#[inline(always)]
fn bracket<D: Scalar>(
    sums: &[f64],
    [error, greatest]: [f64; 2],
    low: &mut [D],
    high: &mut [D],
    finish: impl Fn(f64) -> D,
) {
    for (sum, (low, high)) in sums.iter().zip(low.iter_mut().zip(high)) {
        if D::INTEGER {
            (*low, *high) = (finish(sum - error), finish(sum + error));
        } else {
            *low = finish(without_noise(*sum, greatest));
        }
    }
}

/// What a direct sum is kept in.
trait Sum: Copy + Default + Add<Output = Self> + Mul<Output = Self> {
    fn of(value: f64) -> Self;
    fn real(self) -> f64;
}

macro_rules! sums {
    ($($type:ty),*) => {$(
        impl Sum for $type {
            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            fn real(self) -> f64 {
                self as f64
            }
        }
    )*};
}
sums!(i64, f64);

fn sum_directly<A: Sum>(
    tile: &Tile<'_>,
    load: Load<f64>,
    [x, y]: [usize; 2],
    taps: &[f64],
    source: &mut [f64],
) -> [f64; RUN] {
    let (width, pitch) = (tile.window.width, RUN + tile.window.width - 1);
    source.chunks_exact_mut(pitch).enumerate().for_each(|(j, row)| load(tile, x, y + j, row));
    let mut sums = [A::default(); RUN];
    dispatch!(tile.token, simd => for i in 0..width {
        let mut of_column = [A::default(); RUN];
        for (row, taps) in source.chunks_exact(pitch).zip(taps.chunks_exact(width)) {
            if taps[i] != 0.0 {
                for (sum, value) in of_column.iter_mut().zip(&row[i..i + RUN]) {
                    *sum = *sum + A::of(*value) * A::of(taps[i]);
                }
            }
        }
        for (sum, of_column) in sums.iter_mut().zip(of_column) {
            *sum = *sum + of_column;
        }
    });
    sums.map(A::real)
}
