//! NPP's constants and its choices among the operations' settings. Nearly all of its results are truncated.

use std::sync::LazyLock;

use oxpp_base::{ElementType, PixelType, Point};
use oxpp_colour::*;
use oxpp_ffi_arguments::*;

const fn truncating(matrix: YuvMatrix) -> YuvSettings {
    YuvSettings { matrix, chroma: Chroma::Mean, truncates: true }
}

/// `YUV` and `NV12`: luma from 0 to 255, and analogue U and V, which saturate.
pub const ANALOGUE_601: YuvSettings = truncating(YuvMatrix {
    luma: [0.299, 0.587, 0.114],
    cb: [0.0, 0.0, 0.492],
    cr: [0.877, 0.0, 0.0],
    black: 0.0,
    weighs_differences: true,
    luma_gain: 1.0,
    red_from_cr: 1.13983,
    green_from_cb: -0.39465,
    green_from_cr: -0.5806,
    blue_from_cb: 2.03211,
    green_takes_cb_first: true,
});

/// `709HDTV` with `NV12`: the same with BT.709's weights.
pub const ANALOGUE_709: YuvSettings = truncating(YuvMatrix {
    luma: [0.2126, 0.7152, 0.0722],
    cb: [0.0, 0.0, 0.46993],
    cr: [0.78105, 0.0, 0.0],
    black: 0.0,
    weighs_differences: true,
    luma_gain: 1.0,
    red_from_cr: 1.28033,
    green_from_cb: -0.21482,
    green_from_cr: -0.38059,
    blue_from_cb: 2.12798,
    green_takes_cb_first: true,
});

/// `YCbCr`: luma from 16 to 235, and chroma from 16 to 240.
pub const LIMITED_601: YuvSettings = truncating(YuvMatrix {
    luma: [0.257, 0.504, 0.098],
    cb: [-0.148, -0.291, 0.439],
    cr: [0.439, -0.368, -0.071],
    black: 16.0,
    weighs_differences: false,
    luma_gain: 1.164,
    red_from_cr: 1.596,
    green_from_cb: -0.392,
    green_from_cr: -0.813,
    blue_from_cb: 2.017,
    green_takes_cb_first: false,
});

/// `709CSC`: the same with BT.709's weights.
pub const LIMITED_709: YuvSettings = truncating(YuvMatrix {
    luma: [0.183, 0.614, 0.062],
    cb: [-0.101, -0.338, 0.439],
    cr: [0.439, -0.399, -0.04],
    black: 16.0,
    weighs_differences: false,
    luma_gain: 1.164,
    red_from_cr: 1.793,
    green_from_cb: -0.213,
    green_from_cr: -0.534,
    blue_from_cb: 2.115,
    green_takes_cb_first: false,
});

/// `JPEG` and `NV21`: everything from 0 to 255.
pub const FULL_601: YuvSettings = truncating(YuvMatrix {
    luma: [0.299, 0.587, 0.114],
    cb: [-0.16874, -0.33126, 0.5],
    cr: [0.5, -0.41869, -0.08131],
    black: 0.0,
    weighs_differences: false,
    luma_gain: 1.0,
    red_from_cr: 1.402,
    green_from_cb: -0.344136,
    green_from_cr: -0.714136,
    blue_from_cb: 1.772,
    green_takes_cb_first: true,
});

/// Other `709HDTV`: luma in RGB's own range, and chroma 224/219 of it.
pub const FULL_709: YuvSettings = truncating(YuvMatrix {
    luma: [0.213, 0.715, 0.072],
    cb: [-0.117, -0.394, 0.511],
    cr: [0.511, -0.464, -0.047],
    black: 0.0,
    weighs_differences: false,
    luma_gain: 1.0,
    red_from_cr: 1.54,
    green_from_cb: -0.183,
    green_from_cr: -0.459,
    blue_from_cb: 1.816,
    green_takes_cb_first: false,
});

pub const REPACKING: RepackSettings = RepackSettings { chroma: Chroma::First, trades_samples: true };
pub const INKS: InkSettings = InkSettings { truncates: true };

pub fn rounded_by_release(settings: YuvSettings) -> YuvSettings {
    YuvSettings { truncates: !release().rounds_colours(), ..settings }
}

/// Planes, and pixels of one or two channels, are truncated in every release.
pub fn twisting(pixel: PixelType) -> TwistSettings {
    TwistSettings { truncates: pixel.layout.channels() < 3 || !release().rounds_colours() }
}

pub fn twisting_to_rgb() -> Outcome<TwistToRgbSettings> {
    certainly("aTwist", "the meaning of a twist's last column", Release::twists_add_constants_first)
        .map(|adds_constants_first| TwistToRgbSettings { adds_constants_first })
}

pub const fn in_space(space: Space) -> ColourSpaceSettings {
    ColourSpaceSettings { space, truncates: true }
}

pub const fn joined(joined: Joined) -> LookupSettings {
    LookupSettings { joined, passes_last_level: true, truncates: true }
}

pub fn clamped(pixel: PixelType, has_fourth: bool, [lowest, highest]: [f32; 2]) -> TwistEachSettings {
    TwistEachSettings { has_fourth, lowest, highest, truncates: twisting(pixel).truncates }
}

pub const fn demosaicing(grid: Bayer, origin: Point) -> DemosaicSettings {
    DemosaicSettings { grid, origin, truncates: true }
}

/// BT.709's curve and NPP's shortened constants for its inverse, truncated.
pub static GAMMA_FORWARD: LazyLock<[u8; 256]> =
    LazyLock::new(|| tabulate(|x| if x < 0.018 { 4.5 * x } else { 1.099 * x.powf(0.45) - 0.099 }));
pub static GAMMA_INVERSE: LazyLock<[u8; 256]> =
    LazyLock::new(|| tabulate(|x| if x < 0.0812 { 0.2222 * x } else { ((x + 0.099) / 1.099).powf(2.22) }));

fn tabulate(curve: fn(f64) -> f64) -> [u8; 256] {
    // White must not fall just short of 255.
    std::array::from_fn(|level| (255.0 * curve(level as f64 / 255.0) + 1e-9) as u8)
}

pub fn bayer(grid: Named<NppiBayerGridPosition>, interpolation: Named<NppiInterpolationMode>) -> Outcome<Bayer> {
    interpolation.one_of(&[(NPPI_INTER_UNDEFINED, ())], NPP_BAD_ARGUMENT_ERROR)?;
    let choices = [
        (NPPI_BAYER_BGGR, Bayer::Bggr),
        (NPPI_BAYER_RGGB, Bayer::Rggb),
        (NPPI_BAYER_GBRG, Bayer::Gbrg),
        (NPPI_BAYER_GRBG, Bayer::Grbg),
    ];
    grid.one_of(&choices, NPP_BAD_ARGUMENT_ERROR)
}

pub fn colour_norm(element: ElementType, norm: Named<NppiNorm>) -> Outcome<ColourNormSettings> {
    let choices = [(nppiNormInf, ColourNorm::Largest), (nppiNormL1, ColourNorm::Sum), (nppiNormL2, ColourNorm::Root)];
    let norm = norm.one_of(&choices, NPP_BAD_ARGUMENT_ERROR)?;
    Ok(ColourNormSettings { norm, averages: element.is_integer(), keeps_signs: true, truncates: true })
}
