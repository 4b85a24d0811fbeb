//! Runs `examples/demo.c`, which reads and writes PPM so as to need no image library.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageReader, RgbImage, imageops};
use oxpp_kernel_build::architectures;

use crate::programs;
use crate::shell::{Run, cargo, target};
use crate::tools::Tools;

const SOURCE: &str = "examples/demo.c";

/// Turned as its EXIF data asks.
fn read(image: &Path) -> Result<RgbImage> {
    let decode = || {
        let mut decoder = ImageReader::open(image)?.with_guessed_format()?.into_decoder()?;
        let (orientation, mut pixels) = (decoder.orientation()?, DynamicImage::from_decoder(decoder)?);
        pixels.apply_orientation(orientation);
        anyhow::Ok(pixels.into_rgb8())
    };
    decode().with_context(|| format!("cannot read {} as a PNG or JPEG", image.display()))
}

pub fn write_ppm(image: &Path, ppm: &Path) -> Result<(u32, u32)> {
    let pixels = read(image)?;
    let header = format!("P6\n{} {}\n255\n", pixels.width(), pixels.height());
    fs::write(ppm, [header.as_bytes(), pixels.as_raw()].concat())?;
    Ok(pixels.dimensions())
}

/// Builds the demo, on the release library.
fn program() -> Result<PathBuf> {
    Tools::for_building()?.build_library()?;
    programs::build(SOURCE, true)
}

/// The same in a fraction of the time, on a library without kernels, in which only what the demo calls is optimised.
fn program_for_the_cpu() -> Result<PathBuf> {
    cargo("build --profile demo --package oxpp-ffi").env("OXPP_CUDA", "off").run()?;
    let folder = target().join("demo");
    programs::build_with(
        SOURCE,
        false,
        &[&format!("-L{0}", folder.display()), "-loxpp", &format!("-Wl,-rpath,{}", folder.display())],
    )
}

/// The photograph, and the result beside it.
fn picture_of(image: &Path, program: fn() -> Result<PathBuf>) -> Result<RgbImage> {
    let scratch = tempfile::tempdir()?;
    let (input, output) = (scratch.path().join("in.ppm"), scratch.path().join("out.ppm"));
    let (width, height) = write_ppm(image, &input)?;
    Tools { nvcc: None }.command(program()?).args([&input, &output]).run()?;

    let mut bytes = fs::read(output)?;
    let pixels = bytes.split_off(bytes.len().saturating_sub(2 * 3 * width as usize * height as usize));
    RgbImage::from_raw(2 * width, height, pixels).context("the demo's output is too short")
}

pub fn run(image: &Path) -> Result<()> {
    show(image, if architectures::present().is_empty() { program_for_the_cpu } else { program })
}

fn show(image: &Path, program: fn() -> Result<PathBuf>) -> Result<()> {
    let picture = target().join("demo.png");
    picture_of(image, program)?.save(&picture)?;
    println!("wrote {}", picture.display());
    Ok(())
}

/// Runs it on a photograph that is stored on its side, as a phone's are, and checks every pixel.
pub fn check(image: &Path) -> Result<()> {
    /// A TIFF header, and one entry: orientation 6, which is a quarter turn clockwise.
    const TURNED: &[u8] = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (stored, file) =
        (imageops::crop_imm(&read(image)?, 0, 0, 301, 200).to_image(), tempfile::NamedTempFile::new()?);
    let mut encoder = JpegEncoder::new(&file);
    encoder.set_exif_metadata(TURNED.into())?;
    encoder.encode_image(&stored)?;
    let photo = imageops::rotate90(&ImageReader::open(&file)?.with_guessed_format()?.decode()?.into_rgb8());

    let (picture, (width, height)) = (picture_of(file.path(), program)?, photo.dimensions());
    ensure!(picture.dimensions() == (2 * width, height), "the picture is not upright");
    for (x, y, pixel) in photo.enumerate_pixels() {
        ensure!(picture[(x, y)] == *pixel, "the photograph differs at {x}, {y}");
        let is_right = |c: usize| (f64::from(picture[(width + x, y)][c]) - defocused(&photo, [x, y], c)).abs() < 0.501;
        ensure!((0..3).all(is_right), "the result is wrong at {x}, {y}");
    }
    show(image, program)
}

/// What `demo.c` computes: the root of a Gaussian mean of squares.
fn defocused(photo: &RgbImage, [x, y]: [u32; 2], channel: usize) -> f64 {
    const TAPS: i32 = 17;
    let terms = |at: u32, size: u32| {
        let weight = |i: i32| (-0.5 * (5.0 * f64::from(i) / f64::from(TAPS)).powi(2)).exp();
        (-TAPS / 2..=TAPS / 2).map(move |i| (at.saturating_add_signed(i).min(size - 1), weight(i)))
    };
    let (mut sum, mut weights) = (0.0, 0.0);
    for ((x, across), (y, down)) in terms(x, photo.width()).flat_map(|a| terms(y, photo.height()).map(move |b| (a, b)))
    {
        (sum, weights) = (sum + across * down * f64::from(photo[(x, y)][channel]).powi(2), weights + across * down);
    }
    (sum / weights).sqrt()
}
