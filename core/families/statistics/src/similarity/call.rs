//! The images of each scale, in scratch memory.

use oxpp_base::{AnyView, ElementType, Plane, Result, Scratch, Size, Stream, Temporaries, common_location};
use oxpp_loops::reduce::{Walk, take_scratch};

use super::scales::{SSIM_SCALES, Scale, SimilarityMethod, SimilaritySettings};

/// Two images: the caller's bytes, or `f32`s in scratch memory.
#[derive(Clone, Copy)]
pub struct Images<'a> {
    pub views: [AnyView<'a>; 2],
    pub size: Size,
    pub channels: usize,
    pub are_bytes: bool,
}

/// A checked call. It alone uses the images of the scales that shrink, so whoever borrows it mutably may write those.
pub struct SimilarityCall<'a> {
    method: SimilarityMethod,
    original: Images<'a>,
    scales: [Option<(Scale, Images<'a>)>; SSIM_SCALES as usize],
    /// It is only kept, for the images that it may own.
    _temporaries: Temporaries,
}

impl<'a> SimilarityCall<'a> {
    pub fn new(
        walk: &Walk<'a>,
        settings: SimilaritySettings,
        scratch: &mut Scratch<'a>,
        stream: Stream,
    ) -> Result<Self> {
        let bytes = walk.source(0).pixel().with_element(ElementType::U8);
        common_location(walk.source(0).of_type(bytes)?.location(), scratch.location())?;
        let (views, channels) = ([walk.source(0), walk.source(1)], walk.channels());
        let (original, floats) =
            (Images { views, size: walk.size(), channels, are_bytes: true }, bytes.with_element(ElementType::F32));
        let (mut scales, mut temporaries) = ([None; SSIM_SCALES as usize], Temporaries::new(stream));
        for (place, scale) in scales.iter_mut().zip(settings.scales(walk.size())) {
            let mut image = || {
                let data = take_scratch(scratch, scale.image_bytes(channels), &views[0].plane(), &mut temporaries)?;
                let plane =
                    Plane::new(data, scale.step(channels) as isize, scale.size, floats.memory(), walk.location())?;
                // SAFETY: the rows are those just taken, and the view is lent out only while the call keeps them.
                Ok(unsafe { AnyView::from_plane(plane, floats) })
            };
            let images = match scale.shrink {
                Some(_) => Images { views: [image()?, image()?], size: scale.size, channels, are_bytes: false },
                None => original,
            };
            *place = Some((scale, images));
        }
        Ok(Self { method: settings.method, original, scales, _temporaries: temporaries })
    }

    pub fn method(&self) -> SimilarityMethod {
        self.method
    }

    pub fn original(&self) -> &Images<'_> {
        &self.original
    }

    pub fn scales(&self) -> impl Iterator<Item = &(Scale, Images<'_>)> {
        self.scales.iter().flatten()
    }
}
