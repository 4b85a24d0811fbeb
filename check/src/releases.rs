//! Which functions differ between NPP's releases.

/// What the release decides about the function, if anything but the numbers of its statuses.
pub fn difference(name: &str) -> Option<&'static str> {
    let operation = name.split('_').next().unwrap_or(name);
    let is_twist = name.contains("ColorTwist");
    let from_yuv = ["nppiYUV", "nppiNV12", "nppiNV21"].iter().any(|source| operation.starts_with(source));
    if name.contains("BufferSize") || name.contains("BufferHostSize") {
        Some("it writes an int or a size_t")
    } else if operation == "nppsMalloc" {
        Some("it takes an int or a size_t")
    } else if is_twist && from_yuv {
        Some("it adds the last column before or after the matrix")
    } else if is_twist || ["NV12", "NV21"].iter().any(|format| operation.contains(format)) {
        Some("it rounds or truncates")
    } else if operation == "nppiResize" {
        Some("where it samples")
    } else {
        None
    }
}
