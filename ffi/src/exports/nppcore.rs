use crate::types::NppLibraryVersion;

/// The version of NPP whose interface and results this library has.
#[unsafe(no_mangle)]
pub extern "C" fn nppGetLibVersion() -> *const NppLibraryVersion {
    &NppLibraryVersion { major: 13, minor: 0, build: 1 }
}
