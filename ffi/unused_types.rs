//! NPP's structs that no function of oxpp takes. Programs may still name them, so cbindgen adds them to `nppdefs.h`.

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
