//! Operations that move pixels to other places. Positions count from the centre of an image's first pixel.

oxpp_base::kernel_catalog!();

mod mirror;
mod octave;
mod output;
mod preprocess;
mod regions;
mod resize;
mod resize_as;
#[cfg(test)]
mod testing;
mod transpose;
mod warp;

pub use mirror::{Flip, Mirror, MirrorSettings, mirror, mirror_in_place, mirror_list_in_place};
pub use mirror::{mirror_any, mirror_in_place_any, mirror_list_in_place_any};
pub use octave::{Octave, pyr_down, pyr_down_any, pyr_up, pyr_up_any};
pub use oxpp_loops::frame::{Standard, YuvRange};
pub use oxpp_loops::sample::{AnyPairs, GeometryLayout, ImagePair, Interpolation, Pairs, Region};
pub use preprocess::{Channels, Fit, ModelInput, Picture, PictureElement, TensorElement, preprocess, preprocess_any};
pub use regions::{Margins, WHOLE_IMAGE};
pub use resize::{ListedImage, ResizeBySettings, ResizeEachSettings, ResizeLists, ResizeSampling, ResizeSettings};
pub use resize::{ResampleSettings, resample, resample_any};
pub use resize::{Resize, resize, resize_any, resize_by, resize_by_any, resize_each, resize_each_any};
pub use resize_as::{Convention, ResizeAs, ResizeAsSettings, resize_as, resize_as_any};
pub use transpose::{Transpose, transpose, transpose_any};
pub use warp::{Quad, Remap, RotateSettings, Transform, Warp, WarpEntry, WarpKind, WarpSettings, prepare_warp_list};
pub use warp::{RemapBorderedSettings, WarpBorderedSettings, warp_maps, warp_maps_any};
pub use warp::{
    remap, remap_any, rotate, rotate_any, warp, warp_any, warp_each, warp_each_any, warp_quad, warp_quad_any,
};
pub use warp::{remap_bordered, remap_bordered_any, warp_bordered, warp_bordered_any};
