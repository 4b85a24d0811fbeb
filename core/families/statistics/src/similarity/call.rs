//! The images of one pair's scales on the CPU, in scratch memory.

use oxpp_base::{AnyView, ElementType, Plane, Result, Scratch, Size};
use oxpp_loops::reduce::Walk;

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
}

impl<'a> SimilarityCall<'a> {
    pub fn new(walk: &Walk<'a>, settings: SimilaritySettings, mut scratch: Scratch<'a>) -> Result<Self> {
        let bytes = walk.source(0).pixel().with_element(ElementType::U8);
        let (views, channels) = ([walk.source(0), walk.source(1)], walk.channels());
        let (original, floats) =
            (Images { views, size: walk.size(), channels, are_bytes: true }, bytes.with_element(ElementType::F32));
        let mut scales = [None; SSIM_SCALES as usize];
        for (place, scale) in scales.iter_mut().zip(settings.scales(walk.size())) {
            let mut image = || {
                let data = scratch.take(scale.image_bytes(channels))?;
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
        Ok(Self { method: settings.method, original, scales })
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
