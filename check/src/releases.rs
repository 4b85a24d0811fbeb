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
    } else if is_twist || (["NV12", "NV21"].iter().any(|format| operation.contains(format)) && !is_of_one_release(name))
    {
        Some("it rounds or truncates")
    } else if operation == "nppiResize" {
        Some("where it samples")
    } else {
        None
    }
}

/// These functions of NV12 came with CUDA 13.4, and always round.
fn is_of_one_release(name: &str) -> bool {
    let has = |parts: [&str; 2]| parts.iter().all(|part| name.contains(part));
    [["NV12To", "_601_"], ["NV12To", "_BT2020_"], ["NV12To", "_8u_P2C4R"], ["ToNV12_8u_", "3P2R"]].into_iter().any(has)
}
