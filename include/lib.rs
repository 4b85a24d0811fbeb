//! oxpp's C and C++ headers, for build scripts. The kernels share their numerics with these.

/// The folder to put on the include path.
pub const FOLDER: &str = env!("CARGO_MANIFEST_DIR");
