//! Scales an image to a given range or norm. Twin of `normalize.cuh`.

use oxpp_base::cuda::{DevicePlane, Launcher};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::OnLines;
use oxpp_base::simd::table::translate;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    AnySource, AnyView, AnyViewMut, C1, ElementType, Location, PixelType, Plane, Result, Scratch, Size, Source, Stream,
    Table, Temporaries, ViewMut, cpu, require, settings, shared_constants, shared_types,
};
use oxpp_loops::reduce::{Walk, host_row, scratch_bytes};

use crate::catalog;
use crate::detach::detached;
use crate::extremes::{AnyIndexed, min_max_indices_masked_any};
use crate::norm::{Norm, NormSettings, norm_any};
use crate::pass::{PASS_THREADS, Pass, PassParams};
use crate::reals::{AS_F32, AS_F64, Conversions, Float, Line, Real};
use crate::selection::Mask;

/// Floats that the CPU holds between loading and storing them.
const BATCH: usize = 256;

settings! {
    /// What a normalised image has.
    enum NormalizeTarget {
        /// Its least value is `low`, and its greatest `high`.
        Range,
        /// Its largest magnitude is `high`.
        NormInf,
        /// The sum of its magnitudes is `high`.
        NormL1,
        /// The square root of the sum of its squares is `high`.
        NormL2,
    }

    /// The choices of a normalisation.
    struct NormalizeToSettings {
        /// What the result has.
        target: NormalizeTarget = NormalizeTarget::Range,
        /// What the least value becomes. A norm does not use it.
        low: f64 = 0.0,
        /// What the greatest value becomes, or the norm.
        high: f64 = 1.0,
        /// A source whose range is no more than this becomes `low`, and one with no greater norm becomes 0.
        negligible: f64 = 0.0,
    }
}

shared_constants! {
    /// Pixels in a chunk of a normalisation.
    NORMALIZE_CHUNK = 4;
    /// Chunks that each thread takes.
    NORMALIZE_CHUNKS = 4;
}

shared_types! {
    /// A normalisation, once the source is measured.
    struct NormalizeParams {
        /// The images.
        pass: PassParams,
        /// One byte for each pixel, or null.
        mask: DevicePlane,
        /// Two `f64`s: the least value, unless a norm was taken, and the greatest or that norm.
        measures: *mut u8,
        /// The choices.
        settings: NormalizeToSettings,
        /// The source's type.
        from: ElementType,
        /// The destination's.
        to: ElementType,
        /// The destination's element has 2 to this many bytes.
        to_bytes_log2: u32,
    }
}

/// Scales the pixels of `src` that `mask` chooses into `dst`, so that they have a given range or norm. The other pixels
/// become 0. Each is worked out in `f32`, unless an image is of `f64`s, and is rounded to even and saturated.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) unless `low` and `high` are finite and `negligible` is 0 or more, and
/// [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[10, 20, 50])?, [0.0_f32; 3]);
/// let settings = statistics::NormalizeToSettings { high: 80.0, ..Default::default() };
/// statistics::normalize_to(src, None, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [0.0, 20.0, 80.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn normalize_to<T: Real, D: Real>(
    src: impl Source<T, C1>,
    mask: Mask<'_>,
    dst: ViewMut<'_, D, C1>,
    settings: NormalizeToSettings,
    stream: Stream,
) -> Result<()> {
    normalize_to_any(src.to_any(), mask.map(Into::into), dst.into(), settings, stream)
}

/// [`normalize_to`] for types that are known at run time.
pub fn normalize_to_any(
    src: AnySource<'_>,
    mask: Option<AnyView<'_>>,
    dst: AnyViewMut<'_>,
    settings: NormalizeToSettings,
    stream: Stream,
) -> Result<()> {
    require(settings.low.is_finite() && settings.high.is_finite(), "low and high", "finite")?;
    require(settings.negligible >= 0.0, "negligible", "0 or more")?;
    let (to, outputs) = (dst.pixel().element, [dst.plane()]);
    let [mut of_source, mut of_mask, mut temporaries] = [(); 3].map(|()| Temporaries::new(stream));
    let mut pass = Pass::new(src, dst, &mut of_source)?;
    let (src, from) = (pass.src(), pass.src().pixel().element);
    AS_F64.get(from).and(AS_F64.get(to))?;
    if Walk::new([src; 2], mask)?.size().is_empty() {
        return Ok(());
    }
    let mask = mask.map(|mask| detached(mask, &outputs, &mut of_mask)).transpose()?;

    if src.location() == Location::Host {
        let mut measures = [0.0; 2];
        let [least, greatest] =
            measures.each_mut().map(|value| ViewMut::<f64, C1>::from_row(std::slice::from_mut(value)));
        measure(src, mask, [least?.into(), greatest?.into()], settings.target, Scratch::NONE, stream)?;
        return cpu::try_run(stream, &mut || match (from, to) {
            (ElementType::F64, _) | (_, ElementType::F64) => {
                scale(&mut pass, mask, &AS_F64, to, settings.line(measures))
            }
            _ => scale(&mut pass, mask, &AS_F32, to, settings.line(measures)),
        });
    }

    let (blocks, images) = pass.grid(NORMALIZE_CHUNK, NORMALIZE_CHUNKS)?;
    let (bytes, pixel) = (scratch_bytes(src.size()), PixelType::of::<f64, C1>());
    let measures = temporaries.bytes(2 * pixel.bytes() + bytes, &src.plane())?;
    let row = |index: usize| {
        let data = measures.wrapping_add(index * pixel.bytes());
        let plane = Plane::new(data, pixel.bytes() as isize, Size::new(1, 1), pixel.memory(), Location::Device)?;
        // SAFETY: it is one of the two numbers that start the new memory.
        Ok(unsafe { AnyViewMut::from_plane(plane, pixel) })
    };
    // SAFETY: it is the rest of the new memory.
    let scratch = unsafe { Scratch::from_raw_parts(measures.wrapping_add(2 * pixel.bytes()), bytes) }?;
    measure(src, mask, [row(0)?, row(1)?], settings.target, scratch, stream)?;
    let mask = mask.map(|mask| DevicePlane::new(&mask.plane(), 1)).unwrap_or_default();
    let params =
        NormalizeParams { pass: images, mask, measures, settings, from, to, to_bytes_log2: to.bytes().ilog2() };
    let is_wide = from == ElementType::F64 || to == ElementType::F64;
    let kernel = if is_wide { catalog::NormalizeTo::<f64>::KERNEL } else { catalog::NormalizeTo::<f32>::KERNEL };
    // SAFETY: the images and the mask have one size and the types that it is told, and the measures have been queued.
    unsafe { Launcher::new(stream, measures)?.launch(kernel, blocks, PASS_THREADS, &params) }
}

fn measure(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    [least, greatest]: [AnyViewMut<'_>; 2],
    target: NormalizeTarget,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let norm = match target {
        NormalizeTarget::Range => {
            let [least, greatest] = [least, greatest].map(|value| Some(AnyIndexed { value, index: None }));
            return min_max_indices_masked_any(src, mask, least, greatest, scratch, stream);
        }
        NormalizeTarget::NormInf => Norm::Inf,
        NormalizeTarget::NormL1 => Norm::L1,
        NormalizeTarget::NormL2 => Norm::L2,
    };
    norm_any(src, mask, greatest, NormSettings { norm, ..NormSettings::DEFAULT }, scratch, stream)
}

impl NormalizeToSettings {
    fn line<F: Float>(&self, [least, greatest]: [f64; 2]) -> Line<F> {
        let (from, to) = if self.target == NormalizeTarget::Range { (least, self.low) } else { (0.0, 0.0) };
        let slope = if greatest - from > self.negligible { (self.high - to) / (greatest - from) } else { 0.0 };
        Line { from: from.cast(), slope: slope.cast(), to: to.cast() }
    }
}

fn scale<F: Float>(
    pass: &mut Pass<'_>,
    mask: Option<AnyView<'_>>,
    conversions: &'static Table<ElementType, Conversions<F>>,
    to: ElementType,
    line: Line<F>,
) -> Result<()> {
    let (from, token) = (pass.src().pixel().element, Token::current());
    let (load, store) = (conversions.get(from)?.load, conversions.get(to)?.store);
    match mask {
        None if from == F::TYPE => pass.run(&|_, from, to| store(token, bytemuck::cast_slice(from), line, to)),
        None if from.bytes() == 1 && to.bytes() == 1 => {
            let (mut values, mut table) = ([F::zeroed(); 256], [0; 256]);
            load(token, &std::array::from_fn::<u8, 256, _>(|byte| byte as u8), &mut values);
            store(token, &values, line, &mut table);
            pass.run(&|_, from, to| translate(token, &table, from, to));
        }
        _ => pass.run(&|[x, y], sources, results| {
            let mut batch = OnLines([F::zeroed(); BATCH]);
            let batches = sources.chunks(BATCH * from.bytes()).zip(results.chunks_mut(BATCH * to.bytes()));
            for (x, (sources, results)) in (x..).step_by(BATCH).zip(batches) {
                load(token, sources, &mut batch.0);
                let Some(mask) = &mask else {
                    store(token, &batch.0, line, results);
                    continue;
                };
                dispatch!(token, simd => for (value, &chosen) in batch.0.iter_mut().zip(&host_row::<u8>(mask, y)[x..]) {
                    *value = if chosen != 0 { line.at(*value) } else { F::zeroed() };
                });
                store(token, &batch.0, Line::identity(), results);
            }
        }),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(normalized_images, normalize_rust_only);

    fn check<T: Real, D: Real>(size: Size, memory: Memory) {
        use NormalizeTarget::*;
        let src = Sample::<T, C1>::noise(1, size, memory);
        for (choice, target) in
            Choice::each::<C1>(size, memory).iter().flat_map(|c| [Range, NormInf, NormL1, NormL2].map(|t| (c, t)))
        {
            let values = choice.values(&src, 0).into_iter();
            let (least, low) =
                if target == Range { (values.clone().fold(f64::MAX, f64::min), -20.0) } else { (0.0, 0.0) };
            let (measure, high) = match target {
                Range => (values.fold(f64::MIN, f64::max) - least, 100.0),
                NormInf => (values.fold(0.0, |peak: f64, value| peak.max(value.abs())), 100.0),
                NormL1 => (values.map(f64::abs).sum(), 30.0 * src.elements.len() as f64),
                NormL2 => (values.map(|value| value * value).sum::<f64>().sqrt(), 900.0),
            };
            let slope = if measure > 0.0 { (high - low) / measure } else { 0.0 };
            let settings = NormalizeToSettings { target, low: -20.0, high, ..Default::default() };
            for_each_setting(memory, || {
                let got = written::<D, C1>(size, memory, |dst| {
                    normalize_to(src.view(), choice.mask(), dst, settings, STREAM)
                });
                for (i, (got, value)) in got.into_iter().zip(src.channel(0)).enumerate() {
                    let want = if choice.has(i) { (value - least) * slope + low } else { 0.0 };
                    let slack = if D::TYPE == ElementType::F64 { 1e-9 } else { 1e-4 };
                    assert!(
                        (want - slack).cast::<D>() <= got && got <= (want + slack).cast(),
                        "{got:?} {want} {target:?}"
                    );
                }
            });
        }
    }

    fn normalized_images(memory: Memory) {
        for size in SIZES {
            check::<u8, u8>(size, memory);
            check::<f32, i16>(size, memory);
        }
        check::<i8, u8>(SIZES[3], memory);
        check::<u16, f32>(SIZES[3], memory);
        check::<i32, f64>(SIZES[3], memory);
    }

    fn normalize_rust_only(memory: Memory) {
        check::<i16, i8>(Size::new(45, 9), memory);
        check::<f64, u16>(Size::new(45, 9), memory);
        let mut far = upload::<f32, C1>(&[16e6, f32::NAN, 16e6 + 4.0, 16e6 + 1.0], Size::new(4, 1), memory);
        normalize_to::<f32, f32>(InPlace, None, far.view_mut(), Default::default(), STREAM).unwrap();
        assert_same(&far.view().to_vec(STREAM).unwrap(), &[0.0, f32::NAN, 1.0, 0.25], |_| "in place".into());
    }
}
