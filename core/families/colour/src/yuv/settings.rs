//! The matrices between RGB and luma and chroma.

use oxpp_base::{Result, require, settings};
use oxpp_loops::frame::{Standard, YuvRange};

use crate::chroma::Chroma;

settings! {
    /// The weights between 8-bit RGB and Y, Cb and Cr, both ways. Chroma's zero is 128, and no number is beyond 256.
    /// The default is BT.601 with a limited range.
    struct YuvMatrix {
        /// The weights of red, green and blue in Y.
        luma: [f32; 3] = DEFAULT_MATRIX.luma,
        /// Their weights in Cb.
        cb: [f32; 3] = DEFAULT_MATRIX.cb,
        /// Their weights in Cr.
        cr: [f32; 3] = DEFAULT_MATRIX.cr,
        /// Black's Y.
        black: f32 = DEFAULT_MATRIX.black,
        /// Whether Cb has only blue's weight and Cr only red's, and they weigh that colour less Y above black.
        weighs_differences: bool = false,
        /// The weight of Y above black in each of red, green and blue.
        luma_gain: f32 = DEFAULT_MATRIX.luma_gain,
        /// The weight of Cr in red.
        red_from_cr: f32 = DEFAULT_MATRIX.red_from_cr,
        /// The weight of Cb in green.
        green_from_cb: f32 = DEFAULT_MATRIX.green_from_cb,
        /// The weight of Cr in green.
        green_from_cr: f32 = DEFAULT_MATRIX.green_from_cr,
        /// The weight of Cb in blue.
        blue_from_cb: f32 = DEFAULT_MATRIX.blue_from_cb,
        /// Whether green's sum takes Cb before Cr, which can change its last bit.
        green_takes_cb_first: bool = false,
    }

    /// The settings of the conversions between RGB and luma and chroma.
    struct YuvSettings {
        /// The weights.
        matrix: YuvMatrix = YuvMatrix::DEFAULT,
        /// For an output that is subsampled.
        chroma: Chroma = Chroma::Mean,
        /// Whether results, and means of chroma, drop their fractions. Otherwise they are rounded, with ties upwards.
        truncates: bool = false,
    }
}

const DEFAULT_MATRIX: YuvMatrix = YuvMatrix::new(Standard::Bt601, YuvRange::Limited);

impl YuvMatrix {
    /// A standard's exact weights.
    pub const fn new(standard: Standard, range: YuvRange) -> Self {
        const fn times([r, g, b]: [f64; 3], factor: f64) -> [f32; 3] {
            [(r * factor) as f32, (g * factor) as f32, (b * factor) as f32]
        }
        let [red, green, blue] = standard.weights();
        let (black, luma, chroma) = match range {
            YuvRange::Limited => (16.0, 219.0 / 255.0, 224.0 / 255.0),
            YuvRange::Full => (0.0, 1.0, 1.0),
        };
        let (from_cb, from_cr) = (2.0 * (1.0 - blue) / chroma, 2.0 * (1.0 - red) / chroma);
        Self {
            luma: times([red, green, blue], luma),
            cb: times([-red, -green, 1.0 - blue], 1.0 / from_cb),
            cr: times([1.0 - red, -green, -blue], 1.0 / from_cr),
            black,
            weighs_differences: false,
            luma_gain: (1.0 / luma) as f32,
            red_from_cr: from_cr as f32,
            green_from_cb: (-from_cb * blue / green) as f32,
            green_from_cr: (-from_cr * red / green) as f32,
            blue_from_cb: from_cb as f32,
            green_takes_cb_first: false,
        }
    }

    /// The loops need results that stay below 2^31.
    pub(super) fn check(&self) -> Result<()> {
        let others = [
            [self.black, self.luma_gain, self.red_from_cr],
            [self.green_from_cb, self.green_from_cr, self.blue_from_cb],
        ];
        let all = [self.luma, self.cb, self.cr, others[0], others[1]];
        require(all.as_flattened().iter().all(|x| x.abs() <= 256.0), "the matrix's numbers", "from -256 to 256")
    }
}

impl YuvSettings {
    /// The defaults, with a standard's matrix.
    pub const fn new(standard: Standard, range: YuvRange) -> Self {
        Self { matrix: YuvMatrix::new(standard, range), ..Self::DEFAULT }
    }
}
