//! Runs `examples/demo.c`, which reads and writes PPM so as to need no image library.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use image::RgbImage;

use crate::programs;
use crate::shell::{Run, target};
use crate::tools::Tools;

pub fn write_ppm(image: &Path, ppm: &Path) -> Result<(u32, u32)> {
    let decode = || anyhow::Ok(image::ImageReader::open(image)?.with_guessed_format()?.decode()?);
    let pixels = decode().with_context(|| format!("cannot read {} as a PNG or JPEG", image.display()))?.into_rgb8();
    let header = format!("P6\n{} {}\n255\n", pixels.width(), pixels.height());
    fs::write(ppm, [header.as_bytes(), pixels.as_raw()].concat())?;
    Ok(pixels.dimensions())
}

pub fn run(image: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (input, output) = (scratch.path().join("in.ppm"), scratch.path().join("out.ppm"));
    let (width, height) = write_ppm(image, &input)?;
    let tools = Tools::for_building()?;
    tools.build_library()?;
    tools.command(programs::build("examples/demo.c", true)?).args([&input, &output]).run()?;

    let mut bytes = fs::read(output)?;
    let pixels = bytes.split_off(bytes.len().saturating_sub(2 * 3 * width as usize * height as usize));
    let picture = target().join("demo.png");
    RgbImage::from_raw(2 * width, height, pixels).context("the demo's output is too short")?.save(&picture)?;
    println!("wrote {}", picture.display());
    Ok(())
}
