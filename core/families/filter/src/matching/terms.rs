//! What both back ends of template matching work from.

use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::Gather;
use oxpp_base::{ElementType, PixelType, Plane, Size, shared_constants, shared_types};
use oxpp_loops::window::HostCall;

use super::{MatchMeasure, MatchSettings};
use crate::correlate::{FftTerms, TapPlane};
use crate::rounding::rounder;

shared_constants! {
    /// Threads in a block that matches bytes.
    BYTES_THREADS = 128;
    /// Outputs across its tile.
    BYTES_TILE_WIDTH = 128;
    /// Outputs down its tile.
    BYTES_TILE_ROWS = 32;
    /// The most runs of 32 source columns that 32 outputs take.
    BYTES_MOST_STEPS = 5;
    /// Shared memory for the source under a template of up to 33 x 33.
    BYTES_SMALL_TILE = 10752;
    /// The same for one of up to 129 x 129.
    BYTES_LARGE_TILE = 42240;

    /// Threads in a block that matches other types directly.
    REALS_THREADS = 256;
    /// Output scalars across its tile.
    REALS_TILE_WIDTH = 128;
    /// Outputs down its tile.
    REALS_TILE_ROWS = 16;
    /// Shared memory for the template and the source.
    REALS_BYTES = 40960;
    /// How many times a window's variance may go into its squares about the pivot, before `f32` is too narrow.
    GREATEST_CANCELLATION = 64;

    /// Threads in a block that finds moments.
    MOMENTS_THREADS = 256;
    /// Neighbouring windows that such a thread takes.
    MOMENTS_RUN = 16;

    /// Threads in a block that joins the channels' scores.
    JOIN_SCORES_THREADS = 256;
}

shared_types! {
    /// How sums become scores.
    struct MatchTerms {
        /// The template's first channel.
        pattern: TapPlane,
        /// As in the settings.
        measure: MatchMeasure,
        /// As in the settings.
        normalizes: bool,
        /// Whether each window of bytes is correlated with itself, in place of the template. That is not normalized.
        gives_energies: bool,
        /// The type of the scores.
        output: ElementType,
        /// What makes a byte unsigned: 0 or 128.
        raise: i32,
        /// Multiplies an integer score.
        factor: f32,
        /// For an integer score. See `rounding`.
        rounder: f32,
    }

    /// The same for a region whose correlation is made.
    struct LargeMatchTerms {
        /// The call's.
        terms: MatchTerms,
        /// The region's.
        fft: FftTerms,
        /// The moments of each window's columns, transposed.
        columns: *mut u8,
        /// Those of each window. It is null if the score needs none.
        windows: *mut u8,
        /// The most error that a score may get from the transform.
        tolerance: f64,
    }
}

impl MatchTerms {
    pub fn is_of_bytes(&self) -> bool {
        self.pattern.element.bytes() == 1
    }

    /// Whether a transform takes the template less its mean. The sums of bytes are exact without that.
    pub fn centres_taps(&self) -> bool {
        self.measure != MatchMeasure::Correlation && !self.is_of_bytes()
    }

    /// Whether a transform's sums need the windows' moments: for the score, or in `f64` to judge their error.
    pub fn needs_moments(&self) -> bool {
        self.normalizes
            || self.gives_energies
            || self.measure != MatchMeasure::Correlation
            || self.output == ElementType::F64
    }

    pub fn tolerance(&self) -> f64 {
        1.0 / f64::from(if self.output == ElementType::F64 { 1 << 28 } else { 1 << 22 })
    }
}

/// A call's terms, which lead to its template, and its memory on the GPU.
#[derive(Clone, Copy)]
pub struct Job {
    terms: MatchTerms,
    memory: *mut u8,
}

// SAFETY: threads only read the template through it.
unsafe impl Sync for Job {}

impl Job {
    /// # Safety
    /// The job must be given only to a call of this pixel type whose window has the template's size. The template must
    /// be readable where that call's images are, and `memory` must be what its scratch query asks for.
    pub unsafe fn new(
        template: Plane,
        pixel: PixelType,
        output: ElementType,
        given: MatchSettings,
        gives_energies: bool,
        memory: *mut u8,
    ) -> Self {
        let (step, stride) = (template.step as i32, pixel.bytes() as i32);
        let terms = MatchTerms {
            pattern: TapPlane { data: template.data, step, stride, element: pixel.element },
            measure: given.measure,
            normalizes: given.normalizes,
            gives_energies,
            output,
            raise: if pixel.element == ElementType::I8 { 128 } else { 0 },
            // Beyond these, every score is 0 or saturates.
            factor: f32::from_bits(((127 - given.scale.clamp(-100, 100)) as u32) << 23),
            rounder: rounder(given.truncates),
        };
        Self { terms, memory }
    }

    #[inline(always)]
    pub fn terms(&self) -> MatchTerms {
        self.terms
    }

    pub fn memory(&self) -> *mut u8 {
        self.memory
    }

    /// Each written channel of the template, in rows.
    pub fn template<S: Scalar>(&self, call: &HostCall<'_>) -> Vec<Vec<f64>> {
        let (TapPlane { data, step, element, .. }, channels) = (self.terms.pattern, call.channels);
        assert!(element == S::TYPE);
        // SAFETY: the template has the call's window and channels, and is in host memory since the call is.
        let row = |y| unsafe {
            std::slice::from_raw_parts(data.offset(y as isize * step as isize).cast::<S>(), call.x.window * channels)
        };
        let of_channel = |channel: usize| {
            let mut pixels = oxpp_base::os::memory::with_capacity(call.area());
            for y in 0..call.y.window {
                row(y).chunks_exact(channels).map(|pixel| pixel[channel].cast()).gather_into(&mut pixels);
            }
            pixels
        };
        (0..channels - usize::from(call.keep_alpha)).map(of_channel).collect()
    }
}

/// Whether a template of reals is summed directly, in numbers of that size. It is the same on every device.
pub fn is_small(window: Size, channels: usize, real_bytes: usize) -> bool {
    let (area, across) = (window.width * window.height, REALS_TILE_WIDTH as usize + (window.width - 1) * channels);
    let cells = area * channels + across * (REALS_TILE_ROWS as usize + window.height - 1);
    area <= 400 && cells * real_bytes <= REALS_BYTES as usize
}
