//! NPP's conventions for the functions that take a colour space.

use oxpp_colour::{Standard, VideoSettings, YuvRange};
use oxpp_ffi_arguments::*;

/// All of NPP's spaces have a full range. Its 4:2:0 has the upper row's chroma.
pub const fn full_range(standard: Standard) -> VideoSettings {
    VideoSettings {
        standard,
        range: YuvRange::Full,
        shifts_bytes: true,
        takes_upper_row: true,
        ..VideoSettings::DEFAULT
    }
}

pub fn colour_space(space: Named<NppiColorSpace>) -> Outcome<VideoSettings> {
    let choices =
        [(NPP_BT601JPEG, Standard::Bt601), (NPP_BT709HDTV, Standard::Bt709), (NPP_BT2020HDTV, Standard::Bt2020)];
    space.one_of(&choices, NPP_NOT_IMPLEMENTED_ERROR).map(full_range)
}
