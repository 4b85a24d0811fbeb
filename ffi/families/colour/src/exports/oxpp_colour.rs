//! The frames that `oxpp.h`'s colour functions take.

use std::ffi::c_int;
use std::ptr::null;

use oxpp_ffi_arguments::OxppImage;

/// How a frame's components are spread over its planes: an OXPP_FRAME_ constant.
pub type OxppFrameLayout = c_int;
/// One plane with all the components.
pub const OXPP_FRAME_INTERLEAVED: OxppFrameLayout = 0;
/// A plane for each of one to four components.
pub const OXPP_FRAME_PLANAR: OxppFrameLayout = 1;
/// Planes of Y, Cb and Cr at 4:2:2.
pub const OXPP_FRAME_PLANAR_422: OxppFrameLayout = 2;
/// Planes of Y, Cb and Cr at 4:2:0.
pub const OXPP_FRAME_PLANAR_420: OxppFrameLayout = 3;
/// Planes of Y, Cb and Cr at 4:1:1.
pub const OXPP_FRAME_PLANAR_411: OxppFrameLayout = 4;
/// A plane of Y, and one of Cb and Cr in turn, at 4:2:2.
pub const OXPP_FRAME_SEMIPLANAR_422: OxppFrameLayout = 5;
/// A plane of Y, and one of Cb and Cr in turn, at 4:2:0. This is NV12.
pub const OXPP_FRAME_SEMIPLANAR_420: OxppFrameLayout = 6;
/// A plane of Y, and one of Cb and Cr in turn, at 4:1:1.
pub const OXPP_FRAME_SEMIPLANAR_411: OxppFrameLayout = 7;
/// One plane of two channels: Y, Cb, Y, Cr.
pub const OXPP_FRAME_YUYV: OxppFrameLayout = 8;
/// One plane of two channels: Cb, Y, Cr, Y.
pub const OXPP_FRAME_UYVY: OxppFrameLayout = 9;
/// One U8 plane of one channel, with five bytes for each two pixels: Cb, Y, Cr and Y in ten bits each, from each byte's
/// highest bit on. Functions see U16 samples.
pub const OXPP_FRAME_UYVP: OxppFrameLayout = 10;
/// The same from each byte's lowest bit on, as NPP has it.
pub const OXPP_FRAME_UYVP_LITTLE_ENDIAN: OxppFrameLayout = 11;
/// As OXPP_FRAME_INTERLEAVED, but an output's fourth component is opaque whatever the source has.
pub const OXPP_FRAME_INTERLEAVED_OPAQUE: OxppFrameLayout = 12;

/// The order of a frame's components in memory: an OXPP_ORDER_ constant.
pub type OxppFrameOrder = c_int;
/// R, G, B and alpha, or Y, Cb and Cr.
pub const OXPP_ORDER_NATURAL: OxppFrameOrder = 0;
/// The first and third are exchanged.
pub const OXPP_ORDER_BGR: OxppFrameOrder = 1;
/// Cr is before Cb, as in NV21 and YV12.
pub const OXPP_ORDER_CR_FIRST: OxppFrameOrder = 2;
/// Alpha, R, G and B.
pub const OXPP_ORDER_ARGB: OxppFrameOrder = 3;
/// Alpha, B, G and R.
pub const OXPP_ORDER_ABGR: OxppFrameOrder = 4;

/// An image in any colour format. The struct and its planes' descriptors are in host memory, and own nothing.
/// An AC4 output keeps its alpha. Any other gets the source's, or is opaque if that has none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OxppFrame {
    /// They have one element type, and those that the layout lacks are NULL. The first has the frame's width and
    /// height. At an odd size, chroma planes may round up or down.
    pub planes: [*const OxppImage; 4],
    /// How the components are spread over them.
    pub layout: OxppFrameLayout,
    /// The components' order.
    pub order: OxppFrameOrder,
}

/// An interleaved frame in the natural order. It keeps the pointer, so the descriptor must outlive it.
#[unsafe(no_mangle)]
pub extern "C" fn oxppFrameOf(pImage: *const OxppImage) -> OxppFrame {
    OxppFrame { planes: [pImage, null(), null(), null()], layout: OXPP_FRAME_INTERLEAVED, order: OXPP_ORDER_NATURAL }
}
