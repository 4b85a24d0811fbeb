//! NPP's structs that no function of oxpp takes. Programs may still name them, so cbindgen adds them to `nppdefs.h`.

#[repr(C)]
pub struct NppiHOGConfig {
    pub cellSize: c_int,
    pub histogramBlockSize: c_int,
    pub nHistogramBins: c_int,
    pub detectionWindowSize: NppiSize,
}

#[repr(C)]
pub struct NppiHaarClassifier_32f {
    pub numClassifiers: c_int,
    pub classifiers: *mut Npp32s,
    pub classifierStep: usize,
    pub classifierSize: NppiSize,
    pub counterDevice: *mut Npp32s,
}

#[repr(C)]
pub struct NppiHaarBuffer {
    pub haarBufferSize: c_int,
    pub haarBuffer: *mut Npp32s,
}

#[repr(C)]
pub struct NppiCompressedMarkerLabelsInfo {
    pub nMarkerLabelPixelCount: Npp32u,
    pub nContourPixelCount: Npp32u,
    pub nContourPixelsFound: Npp32u,
    pub oContourFirstPixelLocation: NppiPoint,
    pub oMarkerLabelBoundingBox: NppiRect,
}

#[repr(C)]
pub struct NppiContourBlockSegment {
    pub nMarkerLabelID: Npp32u,
    pub nContourPixelCount: Npp32u,
    pub nContourStartingPixelOffset: Npp32u,
    pub nSegmentNum: Npp32u,
}

#[repr(C)]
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

#[repr(C)]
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

#[repr(C)]
pub struct NppiContourTotalsInfo {
    pub nTotalImagePixelContourCount: Npp32u,
    pub nLongestImageContourPixelCount: Npp32u,
}

#[repr(C)]
pub struct NppiProfileData {
    pub nPixels: c_int,
    pub nMeanIntensity: Npp32f,
    pub nStdDevIntensity: Npp32f,
}
