//! Histogram equalisation. Twin of `equalize.cuh`.

use oxpp_base::cuda::Launcher;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::Token;
use oxpp_base::simd::table::translate;
use oxpp_base::{
    AnySource, AnyValues, AnyView, AnyViewMut, C1, Location, PixelType, Plane, Result, Size, Source, Stream,
    Temporaries, ViewMut, cpu, shared_constants, shared_types,
};

use crate::catalog;
use crate::histogram::histogram_even_any;
use crate::pass::{PASS_THREADS, Pass, PassParams};

const BINS: usize = 256;

shared_constants! {
    /// Pixels in a chunk of an equalisation.
    EQUALIZE_CHUNK = 16;
    /// Chunks that each thread takes.
    EQUALIZE_CHUNKS = 4;
}

shared_types! {
    /// An equalisation, once the source is counted.
    struct EqualizeParams {
        /// The images.
        pass: PassParams,
        /// An `i32` for each value.
        counts: *mut u8,
    }
}

/// Spreads the values of `src` over 0 to 255 in `dst`. Of the pixels above the least value, each gets the share that are
/// no greater than itself. A flat image stays as it is.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let mut pixels = [7, 9, 8, 9];
/// statistics::equalize_histogram(InPlace, ViewMut::from_row(&mut pixels)?, Stream::DEFAULT)?;
/// assert_eq!(pixels, [0, 255, 85, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn equalize_histogram(src: impl Source<u8, C1>, dst: ViewMut<'_, u8, C1>, stream: Stream) -> Result<()> {
    equalize_histogram_any(src.to_any(), dst.into(), stream)
}

/// [`equalize_histogram`] for types that are known at run time.
pub fn equalize_histogram_any(src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let (bytes, [mut of_source, mut temporaries]) =
        (PixelType::of::<u8, C1>(), [(); 2].map(|()| Temporaries::new(stream)));
    let mut pass = Pass::new(src, dst.of_type(bytes)?, &mut of_source)?;
    let src = pass.src().of_type(bytes)?;
    if src.size().is_empty() {
        return Ok(());
    }
    if src.location() == Location::Host {
        let mut counts = [0; BINS];
        count(src, ViewMut::<i32, C1>::from_row(&mut counts)?.into(), stream)?;
        return cpu::run(stream, || {
            let (table, token) = (table_of(&counts), Token::current());
            pass.run(&|_, from, to| translate(token, &table, from, to));
        });
    }
    let ((blocks, images), pixel) = (pass.grid(EQUALIZE_CHUNK, EQUALIZE_CHUNKS)?, PixelType::of::<i32, C1>());
    let counts = temporaries.bytes(BINS * pixel.bytes(), &src.plane())?;
    let row =
        Plane::new(counts, (BINS * pixel.bytes()) as isize, Size::new(BINS, 1), pixel.memory(), Location::Device)?;
    // SAFETY: the row is the new memory.
    count(src, unsafe { AnyViewMut::from_plane(row, pixel) }, stream)?;
    let (launcher, params) = (Launcher::new(stream, counts)?, EqualizeParams { pass: images, counts });
    // SAFETY: the images are bytes of one size, and the counts have been queued.
    unsafe { launcher.launch(catalog::Equalize::KERNEL, blocks, PASS_THREADS, &params) }
}

fn count(src: AnyView<'_>, counts: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let [lower, upper] = [0, BINS as i32].map(|end| AnyValues::new(&[end]));
    histogram_even_any(src, lower, upper, &mut [counts], Default::default(), stream)
}

fn table_of(counts: &[i32; BINS]) -> [u8; BINS] {
    let mut sum = -i64::from(counts.iter().copied().find(|&count| count > 0).unwrap_or(0));
    let above_least = sum + counts.iter().map(|&count| i64::from(count)).sum::<i64>();
    let scale = 255.0 / above_least as f32;
    std::array::from_fn(|value| {
        sum += i64::from(counts[value]);
        if above_least == 0 { value as u8 } else { (sum as f32 * scale).cast() }
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(equalized_images, equalize_rust_only);

    fn check(size: Size, memory: Memory) {
        let pixels = noise::<u8>(1, size.width * size.height).into_iter().map(|pixel| 40 + (pixel / 16) * (pixel / 32));
        let src = Sample::<u8, C1>::new(pixels.collect(), size, memory);
        let mut sorted = src.elements.clone();
        sorted.sort_unstable();
        let rank = |value: u8| {
            (sorted.partition_point(|&other| other <= value) - sorted.partition_point(|&other| other == sorted[0]))
                as f32
        };
        let equalized = |&value: &u8| if rank(255) == 0.0 { value } else { (rank(value) * (255.0 / rank(255))).cast() };
        let want: Vec<_> = src.elements.iter().map(equalized).collect();
        for_each_setting(memory, || {
            let got = written(size, memory, |dst| equalize_histogram(src.view(), dst, STREAM));
            assert_same(&got, &want, |_| size.to_string());
            let mut image = upload::<u8, C1>(&src.elements, size, memory);
            equalize_histogram(InPlace, image.view_mut(), STREAM).unwrap();
            assert_same(&image.view().to_vec(STREAM).unwrap(), &want, |_| format!("{size} in place"));
        });
    }

    fn equalized_images(memory: Memory) {
        SIZES.into_iter().for_each(|size| check(size, memory));
    }

    fn equalize_rust_only(memory: Memory) {
        check(Size::new(77, 5), memory);
    }
}
