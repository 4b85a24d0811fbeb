//! One score for all of a template's channels. Each channel's sums are made by themselves, and then added. Twin of
//! `joint.cuh`.

use std::slice;

use oxpp_base::cuda::{Divisor, Launcher};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Error, Layout, Location, PixelType, Plane, Result, Scratch, Size, Stream,
    Temporaries, View, ViewMut, common_location, cpu, require, shared_types,
};

use super::score::normalized;
use super::terms::JOIN_SCORES_THREADS;
use super::{MATCHERS, MatchExtent, MatchMeasure, MatchSettings, MatchTemplate, run};
use crate::catalog;

/// Rows in a task on the CPU.
const TASK_ROWS: usize = 16;

shared_types! {
    /// The channels' sums, and where their scores go. The sums' rows have no padding.
    struct JoinScoresParams {
        /// Each channel's `f32` score before it is normalized.
        sums: *mut u8,
        /// Each channel's squared norm in each window. It is null if scores are not normalized.
        energies: *mut u8,
        /// The same for the template, in one pixel.
        template_energies: *mut u8,
        /// The first score.
        dst: *mut u8,
        /// Bytes from one row of scores to the next.
        step: i32,
        /// Scores in a row.
        width: u32,
        /// Blocks across a row.
        blocks_across: Divisor,
        /// Scalars in a pixel of sums.
        channels: u32,
        /// Those of them that count.
        counted: u32,
        /// As in the settings.
        measure: MatchMeasure,
    }
}

/// [`match_template`](crate::match_template) with one score for all channels. A measure's sum, and each squared norm,
/// is the sum of the channels'. Each channel is centred on its own mean. The call allocates memory for those sums.
///
/// # Errors
/// As for `match_template`, and [`Setting`](Error::Setting) for normalized scores of several channels, unless of
/// bytes.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, template) = (View::<u8, C2>::from_row(&[3, 4, 0, 9, 4, 3])?, View::from_row(&[4, 3])?);
/// let mut scores = [0.0; 3];
/// let settings = ops::MatchSettings { measure: ops::MatchMeasure::Correlation, ..Default::default() };
/// ops::match_template_jointly(src, template, ViewMut::from_row(&mut scores)?, settings, Stream::DEFAULT)?;
/// assert_eq!(scores, [0.96, 0.6, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn match_template_jointly<S: MatchTemplate<f32>, L: Layout>(
    src: View<'_, S, L>,
    template: View<'_, S, L>,
    dst: ViewMut<'_, f32, C1>,
    settings: MatchSettings,
    stream: Stream,
) -> Result<()> {
    match_template_jointly_any(src.into(), template.into(), dst.into(), settings, stream)
}

/// [`match_template_jointly`] for types that are known at run time.
pub fn match_template_jointly_any(
    src: AnyView<'_>,
    template: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: MatchSettings,
    stream: Stream,
) -> Result<()> {
    let (PixelType { element, layout }, dst) = (src.pixel(), dst.of_type(PixelType::of::<f32, C1>())?);
    MATCHERS.get((element, ElementType::F32))?;
    let size = settings.extent.size(src.size(), template.of_type(src.pixel())?.size())?;
    if layout.channels() == 1 {
        return run(src, template, dst, Scratch::NONE, settings, false, stream);
    }
    require(!settings.normalizes || element.bytes() == 1, "a normalized score of several channels", "of bytes")?;
    if size.is_empty() && dst.size().is_empty() {
        return Ok(());
    } else if dst.size() != size {
        return Err(Error::SizeMismatch(dst.size(), size));
    }
    let (scores, pixel) = (dst.plane(), PixelType::new(ElementType::F32, layout));
    let location = common_location(scores.location, [src.location(), template.location()])?;
    if size.width * pixel.bytes() > Plane::LIMIT {
        return Err(Error::TooLarge);
    }

    let mut temporaries = Temporaries::new(stream);
    let mut sums_of = |src: AnyView<'_>, size: Size, settings, gives_energies| -> Result<*mut u8> {
        let row_bytes = size.width * pixel.bytes();
        let data = temporaries.bytes(row_bytes * size.height, &scores)?;
        let plane = Plane { data, step: row_bytes as isize, row_bytes, height: size.height, ..scores };
        // SAFETY: the plane is the aligned memory that was just taken, which nothing else uses.
        let sums = unsafe { AnyViewMut::from_plane(plane, pixel) };
        run(src, template, sums, Scratch::NONE, settings, gives_energies, stream).map(|()| data)
    };
    let (plain, across) =
        (MatchSettings { normalizes: false, ..settings }, size.width.div_ceil(JOIN_SCORES_THREADS as usize));
    let mut params = JoinScoresParams {
        sums: sums_of(src, size, plain, false)?,
        dst: scores.data,
        step: scores.step as i32,
        width: size.width as u32,
        blocks_across: Divisor::new(across as u32),
        channels: layout.channels() as u32,
        counted: layout.written() as u32,
        measure: settings.measure,
        ..Default::default()
    };
    if settings.normalizes {
        let alone = MatchSettings { extent: MatchExtent::Valid, ..plain };
        params.energies = sums_of(src, size, plain, true)?;
        params.template_energies = sums_of(template, Size::new(1, 1), alone, true)?;
    }
    // SAFETY: the sums have been made for scores of that size, which are writable, and all are in that memory.
    unsafe {
        match location {
            Location::Host => cpu::run(stream, || Join(params).on_cpu(size.height)),
            Location::Device => Launcher::new(stream, scores.data)?.launch(
                catalog::JoinScores::KERNEL,
                across * size.height,
                JOIN_SCORES_THREADS,
                &params,
            ),
        }
    }
}

struct Join(JoinScoresParams);

// SAFETY: threads only read the sums through it, and each writes its own rows of scores.
unsafe impl Sync for Join {}

impl Join {
    /// # Safety
    /// The parameters must describe that many rows of host memory.
    unsafe fn on_cpu(&self, height: usize) {
        let (token, scalars) = (Token::current(), self.0.width as usize * self.0.channels as usize);
        let join_row = match (self.0.channels, self.0.counted) {
            (2, _) => Self::row::<2, 2>,
            (3, _) => Self::row::<3, 3>,
            (_, 3) => Self::row::<4, 3>,
            _ => Self::row::<4, 4>,
        };
        cpu::share(height.div_ceil(TASK_ROWS), 2 * scalars * height * size_of::<f32>(), &|tasks| {
            for y in tasks.flat_map(|task| task * TASK_ROWS..height.min((task + 1) * TASK_ROWS)) {
                // SAFETY: the row is one of those, and this task's alone.
                unsafe { join_row(self, token, y) }
            }
        });
    }

    /// # Safety
    /// The row must be one of the parameters', with that many channels, and this thread's alone.
    unsafe fn row<const CHANNELS: usize, const COUNTED: usize>(&self, token: Token, y: usize) {
        let JoinScoresParams { sums, energies, template_energies, dst, step, width, measure, .. } = self.0;
        let width = width as usize;
        // A kept alpha was never written, so no reference may cover it.
        // SAFETY: each table that is not null has the pixels that this is given.
        let total = |table: *mut u8, pixel: usize| unsafe {
            let first = table.cast::<f32>().add(pixel * CHANNELS);
            (1..COUNTED).fold(*first, |sum, channel| sum + *first.add(channel))
        };
        // SAFETY: the row of scores is writable, and no other thread has it.
        let scores = unsafe { slice::from_raw_parts_mut(dst.offset(y as isize * step as isize).cast::<f32>(), width) };
        dispatch!(token, simd => {
            let (sums, energies, measure, scores) = (sums, energies, measure, scores.iter_mut().zip(y * width..));
            if energies.is_null() {
                scores.for_each(|(score, i)| *score = total(sums, i));
            } else {
                let of_template = total(template_energies, 0);
                for (score, i) in scores {
                    *score = normalized(measure, total(sums, i), (total(energies, i) * of_template).sqrt());
                }
            }
        });
    }
}
