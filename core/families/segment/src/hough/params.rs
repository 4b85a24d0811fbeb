//! The lines that a Hough transform tries, and where it keeps their votes.

use std::f32::consts::SQRT_2;
use std::f64::consts::PI;

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{Error, Result, Size, require, settings, shared_constants, shared_types};

settings! {
    /// Where a line's rho is measured from, and what goes with that.
    enum HoughConvention {
        /// From the top left pixel, with a sign, and rounded to a multiple of the step. This is OpenCV's.
        Corner,
        /// From the image's centre, plus half of the number of distances that NPP's manual gives. This is NPP's.
        Centred,
        /// As from the corner, but with ties rounded to even, and with theta in radians at as many steps as come
        /// nearest to pi. A line's rivals share its rho or its theta, and of equal ones the first stays.
        Radians,
    }

    /// The settings of a Hough transform.
    struct HoughSettings {
        /// Pixels between the distances that are tried. It is positive.
        rho_step: f32 = 1.0,
        /// Degrees between the angles, unless the convention has radians. It is positive.
        theta_step: f32 = 1.0,
        /// The fewest points on a line. It is at least 1.
        threshold: u32 = 100,
        /// A line is dropped if another within this many steps of both kinds has more votes. It is at most 32.
        peak_radius: u32 = 2,
        /// The least and the greatest rho that are wanted.
        rho_range: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY],
        /// The least and the greatest theta.
        theta_range: [f32; 2] = [0.0, 180.0],
        /// Where rho is measured from.
        convention: HoughConvention = HoughConvention::Corner,
        /// A pixel of at least this is a point.
        least_value: u8 = 1,
    }
}

shared_constants! {
    /// Threads in a block that takes an angle.
    HOUGH_THREADS = 1024;
    /// Threads in the other blocks.
    HOUGH_SMALL_THREADS = 256;
    /// Pixels that a thread looks for points in.
    HOUGH_RUN = 16;
    /// Bins that a block counts.
    HOUGH_WINDOW = 12000;
    /// Blocks that find the places of one angle's peaks.
    HOUGH_ORDER_BLOCKS = 8;
}

shared_types! {
    /// One transform. A cell is an angle's bin of distances.
    struct HoughParams {
        /// Bytes.
        src: DevicePlane,
        /// Pairs of floats.
        lines: *mut u8,
        /// An integer for each line's votes, or null.
        line_votes: *mut u8,
        /// One integer.
        count: *mut u8,
        /// Each angle's peaks, as 64-bit keys that sort in the lines' order. There is room for all of its cells.
        peaks: *mut u8,
        /// Each point's row and column, in 32 bits.
        points: *mut u8,
        /// Each cell's votes.
        votes: *mut u8,
        /// How many peaks each angle has, and then on the GPU how many points there are.
        totals: *mut u8,
        /// The user's.
        choices: HoughSettings,
        /// The source's rows.
        height: u32,
        /// Its pixels.
        pixels: usize,
        /// On the GPU, the runs of pixels in each row.
        runs: Divisor,
        /// Those of a point that hold its column.
        column_bits: u32,
        /// The pixel from which distances are measured.
        origin: [i32; 2],
        /// What is added to a distance in steps, before its fraction is dropped to give a bin. Where distances are
        /// rounded instead, it is 0 and `base_bin` is added afterwards.
        bias: f32,
        /// The bin whose rho is `base`.
        base_bin: i32,
        /// That rho.
        base: f32,
        /// Bins of each angle.
        bins: u32,
        /// The steps in the first angle that is counted.
        first_angle: u32,
        /// The angles that are counted.
        angles: u32,
        /// The lines that the output holds.
        capacity: u32,
    }
}

const MOST_BINS: f64 = (1 << 22) as f64;
const GREATEST_RADIUS: u32 = 32;

impl HoughParams {
    /// All but the memory.
    pub(super) fn new(size: Size, choices: HoughSettings) -> Result<Self> {
        let HoughSettings { rho_step, theta_step, peak_radius, rho_range, theta_range, .. } = choices;
        require([rho_step, theta_step].iter().all(|step| step.is_normal() && *step > 0.0), "a step", "positive")?;
        require(choices.threshold > 0, "the threshold", "at least 1")?;
        require(peak_radius <= GREATEST_RADIUS, "the peaks' radius", "at most 32")?;
        require([rho_range, theta_range].iter().all(|[from, to]| from <= to), "a range's start", "at most its end")?;

        let (width, height, step) = (size.width as f64, size.height as f64, f64::from(rho_step));
        let (origin, bias, bins, base_bin, base) = match choices.convention {
            HoughConvention::Corner => {
                let (negative, diagonal) = ((width / step).ceil(), (width * width + height * height).sqrt());
                ([0; 2], negative as f32 + 0.5, negative + (diagonal / step).ceil() + 1.0, negative as i32, 0.0)
            }
            HoughConvention::Radians => {
                // An even bin for a rho of 0 lets ties go to even distances.
                let (negative, diagonal) =
                    (2.0 * (width / step / 2.0).ceil(), (width * width + height * height).sqrt());
                ([0; 2], 0.0, negative + (diagonal / step).ceil() + 1.0, negative as i32, 0.0)
            }
            HoughConvention::Centred => {
                let span = SQRT_2 * size.width.max(size.height) as f32;
                let half_of = |count: f32| (count.ceil() / 2.0).floor();
                // A bin's middle is as far from its rho as at a step of 1, which is NPP's own.
                let base = half_of(span / rho_step.min(1.0)) - half_of(span) + (rho_step - 1.0) / 2.0;
                let centre = [size.width, size.height].map(|side| (side / 2) as i32);
                (centre, span / 2.0 / rho_step, f64::from(span / rho_step).ceil().max(1.0), 0, base)
            }
        };
        let all_angles = match choices.convention {
            HoughConvention::Radians => (PI / f64::from(theta_step)).round_ties_even().max(1.0),
            // A step that divides 180, but for its rounding, does not come round to 0 again.
            _ => (180.0 / f64::from(theta_step) * (1.0 - f64::from(f32::EPSILON))).ceil(),
        };
        let bits = |side: usize| usize::BITS - side.saturating_sub(1).leading_zeros();
        let column_bits = bits(size.width);
        if bins > MOST_BINS || bins * all_angles > f64::from(i32::MAX) || column_bits + bits(size.height) > u32::BITS {
            return Err(Error::TooLarge);
        }
        // The angles beside those that are wanted decide which are peaks.
        let ([from, to], reach) = (theta_range.map(|theta| f64::from(theta / theta_step)), f64::from(peak_radius + 1));
        let first_angle = (from.floor() - reach).clamp(0.0, all_angles - 1.0);
        let end_angle = (to.ceil() + reach + 1.0).clamp(first_angle + 1.0, all_angles);
        Ok(Self {
            choices,
            height: size.height as u32,
            pixels: size.width * size.height,
            column_bits,
            origin,
            bias,
            base_bin,
            base,
            bins: bins as u32,
            first_angle: first_angle as u32,
            angles: (end_angle - first_angle) as u32,
            ..Self::default()
        })
    }

    pub(super) fn cells(&self) -> usize {
        self.bins as usize * self.angles as usize
    }

    /// Those of the peaks, the points, the votes and the totals. The points start on 16 bytes.
    fn part_bytes(&self) -> [usize; 4] {
        [(8 * self.cells()).next_multiple_of(16), 4 * self.pixels, 4 * self.cells(), 4 * (self.angles as usize + 1)]
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        self.part_bytes().iter().sum()
    }

    pub(super) fn in_scratch(self, mut memory: *mut u8) -> Self {
        let [peaks, points, votes, totals] = self.part_bytes().map(|bytes| {
            let part = memory;
            memory = part.wrapping_add(bytes);
            part
        });
        Self { peaks, points, votes, totals, ..self }
    }

    pub(super) fn is_in_radians(&self) -> bool {
        self.choices.convention == HoughConvention::Radians
    }

    pub(super) fn rho(&self, bin: u32) -> f32 {
        (bin as i32 - self.base_bin) as f32 * self.choices.rho_step + self.base
    }

    pub(super) fn theta(&self, angle: u32) -> f32 {
        (self.first_angle + angle) as f32 * self.choices.theta_step
    }

    /// The bins that one pixel to the right adds, and one down.
    pub(super) fn normal(&self, angle: u32) -> [f32; 2] {
        let to_vertical = 90.0 - f64::from(self.theta(angle)) * if self.is_in_radians() { 180.0 / PI } else { 1.0 };
        [to_vertical, 90.0 - to_vertical.abs()].map(|degrees| (sine(degrees) / f64::from(self.choices.rho_step)) as f32)
    }
}

/// Of up to 90 degrees either way, by its series so that both back ends get the same bits.
fn sine(degrees: f64) -> f64 {
    let angle = degrees * (PI / 180.0);
    let term = |sum: f64, n: u32| 1.0 - sum * (angle * angle * (1.0 / f64::from(2 * n * (2 * n + 1))));
    angle * (1..=8).rev().fold(1.0, term)
}
