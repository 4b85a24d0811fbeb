//! Octaves on the CPU. Channels are a flat run of scalars, so sums are made at every pixel, and then woven.

use std::ops::{Add, Mul, Range};
use std::slice;

use bytemuck::Pod;
use oxpp_base::simd::store::{Buffer, prefetch};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Border, Plane, cpu};

use super::weave::{SPARE, Weave};

/// Rows of the smaller image in a task, at the least.
const LEAST_BAND: usize = 16;
/// Scalars across a strip of the source, which stays in the first cache. It is whole pairs of any pixels.
const STRIP: usize = 1920;

/// [`halve`] or [`double`] for one type of scalar.
pub type BandFunction = unsafe fn(&Images, Range<usize>, &mut [Buffer; 3]);

pub struct Images {
    src: Plane,
    dst: Plane,
    channels: usize,
}

/// Twin of `Binomial` in `octave.cuh`.
pub trait Binomial: Pod {
    /// It holds 256 scalars' sum, and a half more.
    type Sum: Pod + Add<Output = Self::Sum> + Mul<Output = Self::Sum> + From<Self> + From<u8>;

    /// The sum over 2 to the `BITS`.
    fn mean<const BITS: u32>(sum: Self::Sum) -> Self;
}

macro_rules! integers {
    ($($type:ty: $sum:ty),*) => {$(
        impl Binomial for $type {
            type Sum = $sum;

            #[inline(always)]
            fn mean<const BITS: u32>(sum: $sum) -> Self {
                ((sum + ((1 << (BITS - 1)) - 1) + ((sum >> BITS) & 1)) >> BITS) as Self
            }
        }
    )*};
}

integers!(u8: u16, u16: i32, i16: i32, i32: i64);

impl Binomial for f32 {
    type Sum = f32;

    #[inline(always)]
    fn mean<const BITS: u32>(sum: f32) -> Self {
        sum * (1.0 / (1 << BITS) as f32)
    }
}

#[inline(always)]
fn five<T: Binomial>([a, b, c, d, e]: [T::Sum; 5]) -> T::Sum {
    (a + e) + (b + d) * 4.into() + c * 6.into()
}

/// An output that lies on `b`, and the one between `b` and `c`.
#[inline(always)]
fn two_phases<T: Binomial>([a, b, c]: [T::Sum; 3]) -> [T::Sum; 2] {
    [(a + c) + b * 6.into(), (b + c) * 4.into()]
}

/// # Safety
/// `step` must be for the planes' type and sizes, of which the smaller has these `rows`. They must be host memory that is
/// not empty: the source readable, and the destination writable and apart from it.
pub unsafe fn run(step: BandFunction, [src, dst]: [Plane; 2], channels: usize, rows: usize) {
    let (images, cost) = (Images { src, dst, channels }, 2 * (src.row_bytes * src.height + dst.row_bytes * dst.height));
    let band = cpu::TASK_COST.div_ceil(cost / rows).max(LEAST_BAND);
    cpu::share(rows.div_ceil(band), cost, &|tasks| {
        let mut buffers = Default::default();
        // SAFETY: the step is for these images, and each band belongs to one task.
        tasks.for_each(|task| unsafe { step(&images, task * band..rows.min((task + 1) * band), &mut buffers) });
    });
}

/// Some scalars of each source row, with those that their taps reach.
struct Strip {
    own: Range<usize>,
    /// Those of the reached ones that the row has.
    present: Range<usize>,
    /// Scalars on either side of `own`.
    halo: usize,
}

impl Images {
    fn strips<T>(&self, reach: usize) -> impl Iterator<Item = Strip> {
        let (scalars, halo) = (self.src.row_bytes / size_of::<T>(), reach * self.channels);
        (0..scalars).step_by(STRIP).map(move |start| {
            let own = start..scalars.min(start + STRIP);
            Strip { present: start.saturating_sub(halo)..scalars.min(own.end + halo), own, halo }
        })
    }

    /// # Safety
    /// The source must be readable scalars of `T`, and have row `y`.
    #[inline(always)]
    unsafe fn source<T>(&self, y: usize, strip: &Strip) -> &[T] {
        // SAFETY: the present scalars lie within the row.
        unsafe { slice::from_raw_parts(self.src.row(y).cast::<T>().add(strip.present.start), strip.present.len()) }
    }

    /// # Safety
    /// These scalars of `T` must lie within the destination's row `y`, and be this thread's alone.
    #[inline(always)]
    unsafe fn output<'a, T>(&self, y: usize, scalars: &Range<usize>) -> &'a mut [T] {
        // SAFETY: they are writable, and nothing else refers to them.
        unsafe { slice::from_raw_parts_mut(self.dst.row(y).cast::<T>().add(scalars.start), scalars.len()) }
    }
}

impl Strip {
    /// Where the present scalars are in a line that has all the reached ones.
    #[inline(always)]
    fn inner(&self) -> Range<usize> {
        let start = self.present.start + self.halo - self.own.start;
        start..start + self.present.len()
    }

    /// Fills the rest of such a `line`. `column` gives the pixel that stands for one outside the row.
    fn surround<V: Copy>(&self, line: &mut [V], channels: usize, column: impl Fn(i64) -> usize) {
        let (inner, first) = (self.inner(), self.own.start as i64 - self.halo as i64);
        for at in (0..inner.start).step_by(channels).chain((inner.end..line.len()).step_by(channels)) {
            let from = ((column((first + at as i64) / channels as i64) * channels) as i64 - first) as usize;
            (0..channels).for_each(|c| line[at + c] = line[from + c]);
        }
    }
}

/// Makes a `band` of the destination's rows. It sums down the columns, and then along the row.
///
/// # Safety
/// As for [`run`], with scalars of `T`. The band must be this thread's alone.
pub unsafe fn halve<T: Binomial>(images: &Images, band: Range<usize>, [sums, means, _]: &mut [Buffer; 3]) {
    let (token, channels, weave) = (Token::current(), images.channels, Weave::new::<T>(false, images.channels));
    let mirrored = |i: i64, size: usize| Border::Mirror.index(i, size).unwrap_or(0);
    let width = images.src.row_bytes / size_of::<T>() / channels;
    for y in band {
        let rows = [-2, -1, 0, 1, 2].map(|tap| mirrored(2 * y as i64 + tap, images.src.height));
        for strip in images.strips::<T>(2) {
            let count = strip.own.len();
            let (sums, means) = (sums.first::<T::Sum>(count + 2 * strip.halo), means.first::<T>(count + SPARE));
            // SAFETY: the border gives rows of the source.
            let rows = rows.map(|y| unsafe { images.source::<T>(y, &strip) });
            dispatch!(token, _simd => sum_down(rows, &mut sums[strip.inner()]));
            strip.surround(sums, channels, |x| mirrored(x, width));
            dispatch!(token, _simd => mean_along(sums, channels, &mut means[..count]));
            let outputs = strip.own.start / 2..strip.own.end.div_ceil(2 * channels) * channels;
            // SAFETY: the strip's even pixels lie within the row, which is this thread's.
            weave.evens(means, unsafe { images.output(y, &outputs) });
        }
    }
}

#[inline(always)]
fn sum_down<T: Binomial>([a, b, c, d, e]: [&[T]; 5], sums: &mut [T::Sum]) {
    let count = sums.len();
    let (a, b, c, d, e) = (&a[..count], &b[..count], &c[..count], &d[..count], &e[..count]);
    for i in 0..count {
        sums[i] = five::<T>([a[i].into(), b[i].into(), c[i].into(), d[i].into(), e[i].into()]);
    }
}

#[inline(always)]
fn mean_along<T: Binomial>(sums: &[T::Sum], channels: usize, means: &mut [T]) {
    let tap = |i: usize| &sums[i * channels..][..means.len()];
    let (a, b, c, d, e) = (tap(0), tap(1), tap(2), tap(3), tap(4));
    for i in 0..means.len() {
        means[i] = T::mean::<8>(five::<T>([a[i], b[i], c[i], d[i], e[i]]));
    }
}

/// Makes the outputs of a `band` of the source's rows. It sums along the rows, and then down.
///
/// # Safety
/// As for [`halve`].
pub unsafe fn double<T: Binomial>(images: &Images, band: Range<usize>, [line, phases, ring]: &mut [Buffer; 3]) {
    let (token, channels, weave) = (Token::current(), images.channels, Weave::new::<T::Sum>(true, images.channels));
    let bordered = |i: i64, size: usize| (i.unsigned_abs() as usize).min(size - 1);
    let width = images.src.row_bytes / size_of::<T>() / channels;
    for strip in images.strips::<T>(1) {
        let (count, outputs) = (strip.own.len(), 2 * strip.own.start..2 * strip.own.end);
        let (line, pitch) = (line.first::<T>(count + 2 * strip.halo), (count + SPARE).next_multiple_of(SPARE));
        let ((evens, odds), ring) = (phases.first::<T::Sum>(2 * pitch).split_at_mut(pitch), ring.first(6 * pitch));
        let mut ring = ring.chunks_exact_mut(2 * pitch).map(|sums| &mut sums[..2 * count]);
        let mut ring: [&mut [T::Sum]; 3] = std::array::from_fn(|_| ring.next().expect("it has three lines"));
        for y in band.start as i64 - 1..=band.end as i64 {
            // SAFETY: the border gives a row of the source.
            let row = unsafe { images.source::<T>(bordered(y, images.src.height), &strip) };
            prefetch(row.as_ptr().wrapping_byte_offset(2 * images.src.step).cast(), size_of_val(row));
            line[strip.inner()].copy_from_slice(row);
            strip.surround(line, channels, |x| bordered(x, width));
            dispatch!(token, _simd => sum_along(line, channels, &mut evens[..count], &mut odds[..count]));
            ring.rotate_left(1);
            weave.run([evens, odds], ring[2]);
            if y > band.start as i64 {
                // SAFETY: these are the outputs of the source row above, which is the band's.
                let [upper, lower] = [2, 1].map(|back| unsafe { images.output::<T>(2 * y as usize - back, &outputs) });
                dispatch!(token, _simd => mean_down([ring[0], ring[1], ring[2]], upper, lower));
            }
        }
    }
}

#[inline(always)]
fn sum_along<T: Binomial>(line: &[T], channels: usize, evens: &mut [T::Sum], odds: &mut [T::Sum]) {
    let count = evens.len();
    let (a, b, c, odds) =
        (&line[..count], &line[channels..][..count], &line[2 * channels..][..count], &mut odds[..count]);
    for i in 0..count {
        [evens[i], odds[i]] = two_phases::<T>([a[i].into(), b[i].into(), c[i].into()]);
    }
}

#[inline(always)]
fn mean_down<T: Binomial>([a, b, c]: [&[T::Sum]; 3], upper: &mut [T], lower: &mut [T]) {
    let count = upper.len();
    let (a, b, c, lower) = (&a[..count], &b[..count], &c[..count], &mut lower[..count]);
    for i in 0..count {
        let [even, odd] = two_phases::<T>([a[i], b[i], c[i]]);
        (upper[i], lower[i]) = (T::mean::<6>(even), T::mean::<6>(odd));
    }
}
