//! Between RGB and the luma and chroma models, and between their formats. Twin of `yuv.cuh`.

use super::lookup::{GAMMA_FORWARD, inline_table};
use super::matrix::{Row, affine, each, row, weigh};
use super::{Frame, FrameMut, Subsampling};
use oxpp_loops::frame::{Args, Call, Conversion, Decode, Real, Sampling, Stretch, conversion};
use oxpp_base::{Result, Stream};

/// The weights and range of luma and chroma. Chroma's zero is always 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum YuvMatrix {
    /// BT.601 with luma from 0 to 255 and analogue U and V, which saturate. NPP's `YUV` and `NV12`.
    Analogue601,
    /// BT.601 with luma from 16 to 235 and chroma from 16 to 240. NPP's `YCbCr`.
    Limited601,
    /// BT.601 with everything from 0 to 255. NPP's `JPEG`.
    Full601,
    /// BT.709 with luma from 0 to 255 and analogue U and V. NPP's `709HDTV` for NV12.
    Analogue709,
    /// BT.709 with luma from 16 to 235 and chroma from 16 to 240. NPP's `709CSC`.
    Limited709,
    /// BT.709 with luma in RGB's own range, and chroma 224/219 of it. NPP's other `709HDTV`.
    Full709,
}

/// Which of the pixels that share a chroma sample give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chroma {
    /// All: each pixel's is truncated, and so is their mean.
    Mean,
    /// The top left one.
    First,
}

impl YuvMatrix {
    /// With `mode` set, chroma is a multiple of blue's or red's difference from luma.
    fn forward(self) -> Args {
        let rows =
            |luma, [a, b, c]: [f32; 3], [d, e, f]: [f32; 3]| [luma, [a, b, c, 128.0], [d, e, f, 128.0], [0.0; 4]];
        let (matrix, by_difference) = match self {
            Self::Analogue601 => (rows([0.299, 0.587, 0.114, 0.0], [0.492, 0.0, 0.0], [0.877, 0.0, 0.0]), true),
            Self::Analogue709 => (rows([0.2126, 0.7152, 0.0722, 0.0], [0.46993, 0.0, 0.0], [0.78105, 0.0, 0.0]), true),
            Self::Limited601 => {
                (rows([0.257, 0.504, 0.098, 16.0], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]), false)
            }
            Self::Limited709 => {
                (rows([0.183, 0.614, 0.062, 16.0], [-0.101, -0.338, 0.439], [0.439, -0.399, -0.040]), false)
            }
            Self::Full601 => {
                (rows([0.299, 0.587, 0.114, 0.0], [-0.16874, -0.33126, 0.5], [0.5, -0.41869, -0.08131]), false)
            }
            Self::Full709 => {
                (rows([0.213, 0.715, 0.072, 0.0], [-0.117, -0.394, 0.511], [0.511, -0.464, -0.047]), false)
            }
        };
        Args { matrix: matrix.map(row), mode: by_difference.into(), ..Args::default() }
    }

    /// Green takes Cb before or after Cr, whichever gives NPP's last bit, so Cb has two columns.
    fn inverse(self) -> Args {
        let ([gain, black], red, green, blue) = match self {
            Self::Analogue601 => ([1.0, 0.0], 1.13983, [-0.39465, -0.5806, 0.0], 2.03211),
            Self::Analogue709 => ([1.0, 0.0], 1.28033, [-0.21482, -0.38059, 0.0], 2.12798),
            Self::Limited601 => ([1.164, 16.0], 1.596, [0.0, -0.813, -0.392], 2.017),
            Self::Limited709 => ([1.164, 16.0], 1.793, [0.0, -0.534, -0.213], 2.115),
            Self::Full601 => ([1.0, 0.0], 1.402, [-0.344136, -0.714136, 0.0], 1.772),
            Self::Full709 => ([1.0, 0.0], 1.54, [0.0, -0.459, -0.183], 1.816),
        };
        let matrix = [
            [gain, 0.0, red, 0.0, black],
            [0.0, green[0], green[1], green[2], 0.0],
            row([0.0, blue, 0.0, 0.0]),
            [0.0; 5],
        ];
        Args { matrix, ..Args::default() }
    }
}

fn run_sampled(conversion: &Conversion, call: Call<'_>, chroma: Chroma, stream: Stream) -> Result<()> {
    conversion
        .run(&Call { sampling: if chroma == Chroma::Mean { Sampling::Mean } else { Sampling::First }, ..call }, stream)
}

const RGB_TO_YUV: &Conversion = conversion!(RgbToYuv: FRAMES_COLOUR => FRAMES_YUV, rgb_to_yuv_rows);

/// Converts to luma and chroma, which are truncated.
pub fn rgb_to_yuv<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    matrix: YuvMatrix,
    chroma: Chroma,
    stream: Stream,
) -> Result<()> {
    run_sampled(RGB_TO_YUV, dst.into().call_from(src.into(), &matrix.forward()), chroma, stream)
}

#[inline(always)]
fn by_matrix(m: &[Row; 4], rgb: [f32; 3]) -> [f32; 3] {
    [affine(&m[0], rgb), affine(&m[1], rgb), affine(&m[2], rgb)]
}

fn rgb_to_yuv_rows(stretch: Stretch<'_>) -> usize {
    let m = stretch.args.matrix;
    if stretch.args.mode == 0 {
        return stretch.convert_bytes(
            #[inline(always)]
            move |rgb| by_matrix(&m, rgb),
        );
    }
    stretch.convert_bytes(
        #[inline(always)]
        move |rgb: [f32; 3]| {
            let y = weigh(&m[0], rgb);
            [y, m[1][0].mul_add(rgb[2] - y, 128.0), m[2][0].mul_add(rgb[0] - y, 128.0)]
        },
    )
}

const GAMMA_TO_YUV: &Conversion = conversion!(GammaToYuv: FRAMES_COLOUR_TABULATED => FRAMES_YUV, gamma_to_yuv_rows);

/// [`gamma_forward`](super::gamma_forward), then [`rgb_to_yuv`] by [`YuvMatrix::Limited601`], in one pass.
pub fn linear_rgb_to_yuv<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    stream: Stream,
) -> Result<()> {
    let args = Args { bytes: inline_table(&GAMMA_FORWARD), ..YuvMatrix::Limited601.forward() };
    run_sampled(GAMMA_TO_YUV, dst.into().call_from(src.into(), &args), Chroma::Mean, stream)
}

fn gamma_to_yuv_rows(stretch: Stretch<'_>) -> usize {
    let (m, table) = (stretch.args.matrix, &*GAMMA_FORWARD);
    stretch.convert_rows::<u8, 3, 3, true>(
        #[inline(always)]
        move |rows: [&[u8; _]; 3], i| by_matrix(&m, each(rows, |row| table[usize::from(row[i])].into())),
    )
}

const YUV_TO_RGB: &Conversion = conversion!(YuvToRgb: FRAMES_YUV => FRAMES_COLOUR, yuv_to_rgb_rows);
const EACH_TO_RGB: &Conversion = conversion!(YuvToRgb: FRAMES_YUV_LISTED => FRAMES_COLOUR, yuv_to_rgb_rows);

/// Converts from luma and chroma, and truncates. Each pixel takes its group's chroma as it is. The
/// frames may be batches.
pub fn yuv_to_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    matrix: YuvMatrix,
    stream: Stream,
) -> Result<()> {
    let dst = dst.into();
    let conversion = if dst.planes.batched { EACH_TO_RGB } else { YUV_TO_RGB };
    dst.run(conversion, src.into(), &matrix.inverse(), &[], stream)
}

fn yuv_to_rgb_rows(stretch: Stretch<'_>) -> usize {
    /// Each leaves out the steps that multiply by 0 or 1, which change nothing.
    #[derive(Clone, Copy)]
    struct ToRgb<const PLAIN_LUMA: bool>([Row; 4]);

    impl<const PLAIN_LUMA: bool> Decode for ToRgb<PLAIN_LUMA> {
        #[inline(always)]
        fn of<V: Real>(self, [y, u, v]: [V; 3]) -> [V; 3] {
            let [[gain, _, red, _, black], [_, early_cb, cr, late_cb, _], [_, blue, ..], _] = self.0;
            // Black is 0 or 16, so its product is exact, and this is the gain times their difference.
            let y = if PLAIN_LUMA { y } else { y.times_plus(gain, y.constant(-gain * black)) };
            let (u, v) = (u.less(128.0), v.less(128.0));
            let green = if PLAIN_LUMA {
                v.times_plus(cr, u.times_plus(early_cb, y))
            } else {
                u.times_plus(late_cb, v.times_plus(cr, y))
            };
            [v.times_plus(red, y), green, u.times_plus(blue, y)]
        }
    }

    let matrix @ [[gain, ..], [_, early_cb, _, late_cb, _], ..] = stretch.args.matrix;
    if gain == 1.0 && late_cb == 0.0 {
        return stretch.decode(ToRgb::<true>(matrix));
    }
    assert!(early_cb == 0.0);
    stretch.decode(ToRgb::<false>(matrix))
}

const REPACK: &Conversion = conversion!(Repack: FRAMES_YUV => FRAMES_YUV, |_| 0);

/// Changes the format and no value. Chroma is repeated or dropped, never filtered. Between 4:2:0 and
/// 4:1:1 the two samples of each 4x2 block trade places, so that a round trip loses nothing.
pub fn repack<'a>(src: impl Into<Frame<'a, u8>>, dst: impl Into<FrameMut<'a, u8>>, stream: Stream) -> Result<()> {
    use Subsampling::{S411, S420};
    let args = Args::default();
    let call = dst.into().call_from(src.into(), &args);
    let sampling = match (call.src.format.subsampling(), call.dst.format.subsampling()) {
        (S420, S411) | (S411, S420) => Sampling::Staggered,
        _ => Sampling::First,
    };
    REPACK.run(&Call { sampling, ..call }, stream)
}
