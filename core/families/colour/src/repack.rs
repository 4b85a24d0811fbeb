//! From one format of luma and chroma to another. Twin of `repack.cuh`.

use oxpp_base::{Result, Stream, settings};
use oxpp_loops::frame::{
    AnyFrame, AnyFrameMut, ChromaSampling, Conversion, Frame, FrameCall, FrameMut, FrameParams, Subsampling,
};

use crate::chroma::Chroma;
use crate::conversion::conversion;

settings! {
    /// The settings of a change of format.
    struct RepackSettings {
        /// Where the output has fewer chroma samples. A mean is rounded, with ties upwards.
        chroma: Chroma = Chroma::Mean,
        /// Whether, between 4:2:0 and 4:1:1, a 4x2 block's two samples trade places, so that a round trip keeps them.
        trades_samples: bool = false,
    }
}

static REPACK: Conversion<(), FrameParams> =
    conversion!(Repack: FRAMES_YUV => FRAMES_YUV, |stretch, ()| stretch.translate([]));

/// Copies `src` to `dst` in another format. Where the output has more chroma samples, they are repeated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame with fewer than three components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// use colour::{Format, Frame};
/// let (size, mut out) = (Size::new(2, 1), [0; 6]);
/// let src = Frame::<u8>::new(Format::YUYV, size, &[View::from_row(&[1, 50, 2, 60])?])?;
/// colour::repack(src, ViewMut::<u8, C3>::from_row(&mut out)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [1, 50, 60, 2, 50, 60]);
/// # Ok::<(), Error>(())
/// ```
pub fn repack<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: RepackSettings,
    stream: Stream,
) -> Result<()> {
    repack_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`repack`] for types that are known at run time.
pub fn repack_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, settings: RepackSettings, stream: Stream) -> Result<()> {
    use Subsampling::{S411, S420};
    let call = FrameCall::new(src, dst);
    let sampling = match (call.src().format.subsampling(), call.dst().format.subsampling()) {
        (S420, S411) | (S411, S420) if settings.trades_samples => ChromaSampling::Staggered,
        _ => settings.chroma.sampling(false),
    };
    REPACK.run(call.sampled(sampling), &(), stream)
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(
        repacking_moves_each_sample_to_its_place,
        chroma_planes_may_round_down,
        fewer_samples_are_rounded_means
    );

    const MOVING: RepackSettings = RepackSettings { chroma: Chroma::First, trades_samples: true };

    fn repacking_moves_each_sample_to_its_place(memory: Memory) {
        for_each_setting(memory, || {
            each_pair(
                |_| true,
                |source, output, size, offset| {
                    let (src, mut dst) = (
                        Canvas::<u8>::new(source, size, offset, 1, memory),
                        Canvas::new(output, size, offset / 2, 2, memory),
                    );
                    repack(src.frame(), dst.frame_mut(), MOVING, STREAM).unwrap();
                    dst.expect(|c, x, y| match (source.group, output.group) {
                        ((2, 2), (4, 1)) if c > 0 => src.at(c, (x + y % 2 * 2).min(size.width - 1), y),
                        ((4, 1), (2, 2)) if c > 0 => src.at(c, x, (y + x / 2 % 2).min(size.height - 1)),
                        _ => src.at(c, x, y),
                    });
                },
            )
        });
    }

    fn chroma_planes_may_round_down(memory: Memory) {
        let (size, chroma) = (Size::new(513, 3), Size::new(256, 1));
        let (luma, cb) = (noise::<u8>(1, 513 * 3), noise::<u8>(2, 256));
        for_each_setting(memory, || {
            let planes = [(&luma, size), (&cb, chroma), (&cb, chroma)]
                .map(|(plane, size)| upload::<u8, C1>(plane, size, memory));
            let src = Frame::new(Format::I420, size, &planes.each_ref().map(Image::view)).unwrap();
            let mut dst = Canvas::new(&LAYOUTS[0], size, 0, 1, memory);
            repack(src, dst.frame_mut(), MOVING, STREAM).unwrap();
            dst.expect(|c, x, y| if c == 0 { luma[y * 513 + x] } else { cb[(x / 2).min(255)] });

            let mut both = upload::<u8, C1>(&[7; 514 * 2], Size::new(514, 2), memory);
            let mut copy = Image::new(size, memory).unwrap();
            let short = both.view_mut().roi(Rect::new(0, 0, 512, 1)).unwrap();
            repack(src, FrameMut::new(Format::NV12, size, [copy.view_mut(), short]).unwrap(), MOVING, STREAM).unwrap();
            let want: Vec<_> = (0..514 * 2).map(|i| if i < 512 { cb[i / 2] } else { 7 }).collect();
            assert_eq!(both.view().to_vec(STREAM).unwrap(), want);
        });
    }

    #[test]
    fn an_odd_pixel_in_place_takes_its_neighbours_old_chroma() {
        for_each_setting(Memory::Host, || {
            for width in [3, 65, 213, 87_681] {
                let (size, bytes, given) = (Size::new(width, 1), Size::new(2 * width, 1), noise::<u8>(1, 2 * width));
                let mut image = given.clone();
                let (data, step) = (image.as_mut_ptr(), given.len() as isize);
                // SAFETY: as in a C caller's, both frames are the one image, which outlives the call.
                let (src, dst) = unsafe {
                    (
                        View::<u8, C1>::from_raw_parts(data, step, bytes).unwrap(),
                        ViewMut::<u8, C1>::from_raw_parts(data, step, bytes).unwrap(),
                    )
                };
                let src = Frame::new(Format::YUYV, size, &[src]).unwrap();
                let dst = FrameMut::new(Format::YUYV.with_chroma_swapped(), size, [dst]).unwrap();
                repack(src, dst, MOVING, STREAM).unwrap();
                let from = |i: usize| {
                    if i.is_multiple_of(2) {
                        i
                    } else if i ^ 2 < given.len() {
                        i ^ 2
                    } else {
                        i - 2
                    }
                };
                let want: Vec<_> = (0..given.len()).map(|i| given[from(i)]).collect();
                assert_eq!(image, want);
            }
        });
    }

    fn fewer_samples_are_rounded_means(memory: Memory) {
        for_each_setting(memory, || {
            each_pair(
                |_| true,
                |source, output, size, offset| {
                    let (src, mut dst) =
                        (Canvas::<u8>::new(source, size, offset, 1, memory), Canvas::new(output, size, 0, 2, memory));
                    repack(src.frame(), dst.frame_mut(), RepackSettings::DEFAULT, STREAM).unwrap();
                    dst.expect(|c, x, y| {
                        let (across, down) = if c == 0 { (1, 1) } else { output.group };
                        let pixel = |i: usize| {
                            src.at(c, (x + i % across).min(size.width - 1), (y + i / across).min(size.height - 1))
                        };
                        let count = across * down;
                        (((0..count).map(|i| usize::from(pixel(i))).sum::<usize>() + count / 2) / count) as u8
                    });
                },
            )
        });
    }
}
