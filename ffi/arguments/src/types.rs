//! The types of `nppdefs.h`, which cbindgen writes from this file.

use std::ffi::{c_int, c_longlong, c_schar, c_short, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};

/// cbindgen:ignore
pub type cudaStream_t = *mut c_void;

pub type Npp8u = c_uchar;
pub type Npp8s = c_schar;
pub type Npp16u = c_ushort;
pub type Npp16s = c_short;
pub type Npp32u = c_uint;
pub type Npp32s = c_int;
pub type Npp64u = c_ulonglong;
pub type Npp64s = c_longlong;
pub type Npp32f = f32;
pub type Npp64f = f64;

/// The bits of an IEEE half, laid out like CUDA's __half.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp16f {
    pub fp16: c_short,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp16f_2 {
    pub fp16_0: c_short,
    pub fp16_1: c_short,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp8uc {
    pub re: Npp8u,
    pub im: Npp8u,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp16uc {
    pub re: Npp16u,
    pub im: Npp16u,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp16sc {
    pub re: Npp16s,
    pub im: Npp16s,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp32uc {
    pub re: Npp32u,
    pub im: Npp32u,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp32sc {
    pub re: Npp32s,
    pub im: Npp32s,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp32fc {
    pub re: Npp32f,
    pub im: Npp32f,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp64sc {
    pub re: Npp64s,
    pub im: Npp64s,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Npp64fc {
    pub re: Npp64f,
    pub im: Npp64f,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppLibraryVersion {
    pub major: c_int,
    pub minor: c_int,
    pub build: c_int,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiPoint {
    pub x: c_int,
    pub y: c_int,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiPoint32f {
    pub x: Npp32f,
    pub y: Npp32f,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiPoint64f {
    pub x: Npp64f,
    pub y: Npp64f,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppPointPolar {
    pub rho: Npp32f,
    pub theta: Npp32f,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiHOGConfig {
    pub cellSize: c_int,
    pub histogramBlockSize: c_int,
    pub nHistogramBins: c_int,
    pub detectionWindowSize: NppiSize,
}

/// In pixels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiSize {
    pub width: c_int,
    pub height: c_int,
}

/// In pixels, from the top left.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiRect {
    pub x: c_int,
    pub y: c_int,
    pub width: c_int,
    pub height: c_int,
}

/// One image of a batch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiImageDescriptor {
    pub pData: *mut c_void,
    pub nStep: c_int,
    pub oSize: NppiSize,
}

/// One label's pixels. The box's width and height hold its last column and its last row.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiCompressedMarkerLabelsInfo {
    pub nMarkerLabelPixelCount: Npp32u,
    pub nContourPixelCount: Npp32u,
    pub nContourPixelsFound: Npp32u,
    pub oContourFirstPixelLocation: NppiPoint,
    pub oMarkerLabelBoundingBox: NppiRect,
}

/// Where one label's geometry list lies.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiContourBlockSegment {
    pub nMarkerLabelID: Npp32u,
    pub nContourPixelCount: Npp32u,
    pub nContourStartingPixelOffset: Npp32u,
    pub nSegmentNum: Npp32u,
}

/// One pixel of a geometry list.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiContourPixelGeometryInfo {
    pub oContourOrderedGeometryLocation: NppiPoint,
    pub oContourPrevPixelLocation: NppiPoint,
    pub oContourCenterPixelLocation: NppiPoint,
    pub oContourNextPixelLocation: NppiPoint,
    pub nOrderIndex: Npp32s,
    pub nReverseOrderIndex: Npp32s,
    pub nFirstIndex: Npp32u,
    pub nLastIndex: Npp32u,
    pub nNextContourPixelIndex: Npp32u,
    pub nPrevContourPixelIndex: Npp32u,
    pub nPixelAlreadyUsed: Npp8u,
    pub nAlreadyLinked: Npp8u,
    pub nAlreadyOutput: Npp8u,
    pub nContourInteriorDirection: Npp8u,
}

/// A pixel's label, and its neighbours as sets of NPP_CONTOUR_DIRECTION bits. Off a contour, only the first 8 bytes are written.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiContourPixelDirectionInfo {
    pub nMarkerLabelID: Npp32u,
    pub nContourDirectionCenterPixel: Npp8u,
    pub nContourInteriorDirectionCenterPixel: Npp8u,
    pub nConnected: Npp8u,
    pub nGeometryInfoIsValid: Npp8u,
    pub oContourPixelGeometryInfo: NppiContourPixelGeometryInfo,
    pub nEast1: NppiPoint,
    pub nNorthEast1: NppiPoint,
    pub nNorth1: NppiPoint,
    pub nNorthWest1: NppiPoint,
    pub nWest1: NppiPoint,
    pub nSouthWest1: NppiPoint,
    pub nSouth1: NppiPoint,
    pub nSouthEast1: NppiPoint,
    pub nTest1EastConnected: Npp8u,
    pub nTest1NorthEastConnected: Npp8u,
    pub nTest1NorthConnected: Npp8u,
    pub nTest1NorthWestConnected: Npp8u,
    pub nTest1WestConnected: Npp8u,
    pub nTest1SouthWestConnected: Npp8u,
    pub nTest1SouthConnected: Npp8u,
    pub nTest1SouthEastConnected: Npp8u,
}

/// The contour pixels of all labels, and the most of one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiContourTotalsInfo {
    pub nTotalImagePixelContourCount: Npp32u,
    pub nLongestImageContourPixelCount: Npp32u,
}

/// The working memory of one image of a batch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiBufferDescriptor {
    pub pData: *mut c_void,
    pub nBufferSize: c_int,
}

/// What a flood fill has filled. The box's width and height hold its last column and its last row.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiConnectedRegion {
    pub oBoundingBox: NppiRect,
    pub nConnectedPixelCount: Npp32u,
    pub aSeedPixelValue: [Npp32u; 3],
}

/// One ring of a radial profile.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiProfileData {
    pub nPixels: c_int,
    pub nMeanIntensity: Npp32f,
    pub nStdDevIntensity: Npp32f,
}

/// One pair of images to resize.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiResizeBatchCXR {
    pub pSrc: *const c_void,
    pub nSrcStep: c_int,
    pub pDst: *mut c_void,
    pub nDstStep: c_int,
}

/// The rectangles of one pair to resize.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiResizeBatchROI_Advanced {
    pub oSrcRectROI: NppiRect,
    pub oDstRectROI: NppiRect,
}

/// One pair of images to mirror.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiMirrorBatchCXR {
    pub pSrc: *const c_void,
    pub nSrcStep: c_int,
    pub pDst: *mut c_void,
    pub nDstStep: c_int,
}

/// One pair of images to warp. nppiWarpAffineBatchInit_Ctx fills aTransformedCoeffs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiWarpAffineBatchCXR {
    pub pSrc: *const c_void,
    pub nSrcStep: c_int,
    pub pDst: *mut c_void,
    pub nDstStep: c_int,
    pub pCoeffs: *mut Npp64f,
    pub aTransformedCoeffs: [[Npp64f; 3]; 2],
}

/// One pair of images to warp. nppiWarpPerspectiveBatchInit_Ctx fills aTransformedCoeffs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiWarpPerspectiveBatchCXR {
    pub pSrc: *const c_void,
    pub nSrcStep: c_int,
    pub pDst: *mut c_void,
    pub nDstStep: c_int,
    pub pCoeffs: *mut Npp64f,
    pub aTransformedCoeffs: [[Npp64f; 3]; 3],
}

/// One pair of images, and the matrix to twist their colours by.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppiColorTwistBatchCXR {
    pub pSrc: *const c_void,
    pub nSrcStep: c_int,
    pub pDst: *mut c_void,
    pub nDstStep: c_int,
    pub pTwist: *mut Npp32f,
}

/// oxpp reads only hStream, and only for memory that the GPU works on. All zeros is the default stream.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NppStreamContext {
    pub hStream: cudaStream_t,
    pub nCudaDeviceId: c_int,
    pub nMultiProcessorCount: c_int,
    pub nMaxThreadsPerMultiProcessor: c_int,
    pub nMaxThreadsPerBlock: c_int,
    pub nSharedMemPerBlock: usize,
    pub nCudaDevAttrComputeCapabilityMajor: c_int,
    pub nCudaDevAttrComputeCapabilityMinor: c_int,
    pub nStreamFlags: c_uint,
    pub nReserved0: c_int,
}
