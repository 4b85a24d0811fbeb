//! Which release the process expects, by the libraries that it has loaded.

use std::env;
use std::ffi::c_int;
use std::path::{Path, PathBuf};

use libloading::Library;
use oxpp_base::os::system::loaded_libraries;

use crate::releases::{RELEASES, Release};
use crate::types::NppLibraryVersion;

/// The major version of a file such as `libnppif.so.12` or `nppif64_12.dll`, if its library's name starts with `prefix`.
fn major_of(path: &Path, prefix: &str) -> Option<u8> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let (before, between) = if cfg!(windows) { ("", "64_") } else { ("lib", ".so.") };
    // The runtime of CUDA 11 is cudart64_110.dll.
    name.strip_prefix(before)?.strip_prefix(prefix)?.split_once(between)?.1.get(..2)?.parse().ok()
}

/// `None` for one of oxpp's own, which export `marker`.
fn nvidias(path: &Path, marker: &str) -> Option<Library> {
    // SAFETY: NVIDIA's libraries and oxpp's only register their kernels when they load, and no symbol is read.
    unsafe { Library::new(path).ok().filter(|library| library.get::<*const u8>(marker).is_err()) }
}

fn release_of_npp(path: &Path) -> Option<&'static Release> {
    let library = nvidias(path, "oxppDropIn")?;
    // SAFETY: every NPP has this function, which returns a constant.
    let NppLibraryVersion { major, minor, build } =
        unsafe { library.get::<extern "C" fn() -> *const NppLibraryVersion>("nppGetLibVersion").ok()?().read() };
    RELEASES.iter().rfind(|release| release.npp[0] == major && release.first_npp <= [major, minor, build])
}

fn release_of_runtime(path: &Path) -> Option<&'static Release> {
    let (library, mut version) = (nvidias(path, "oxppHostCudart")?, 0);
    // SAFETY: every CUDA runtime has this function, which writes one int.
    let status =
        unsafe { library.get::<extern "C" fn(*mut c_int) -> c_int>("cudaRuntimeGetVersion").ok()?(&mut version) };
    let cuda = [(version / 1000) as u8, (version % 1000 / 10) as u8];
    RELEASES.iter().rfind(|release| status == 0 && release.cuda[0] == cuda[0] && release.cuda <= cuda)
}

/// Where the loader would have found NPP without oxpp's: on its path, in its cache, or else in the usual toolkit.
#[cfg(not(windows))]
fn shadowed_files(major: u8) -> Vec<PathBuf> {
    let name = format!("libnppc.so.{major}");
    let (folders, cache) = (env::var_os("LD_LIBRARY_PATH").unwrap_or_default(), std::fs::read("/etc/ld.so.cache"));
    let texts = cache.iter().flat_map(|cache| cache.split(|&byte| byte == 0));
    let cached = texts.map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes).map(Path::new);
    let on_path = env::split_paths(&folders).map(|folder| folder.join(&name));
    let in_cache = cached.filter(|path| path.is_absolute() && path.ends_with(&name)).map(PathBuf::from);
    on_path.chain(in_cache).chain([Path::new("/usr/local/cuda/lib64").join(&name)]).collect()
}

/// The toolkit's installer puts its libraries on the path.
#[cfg(windows)]
fn shadowed_files(major: u8) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).map(|folder| folder.join(format!("nppc64_{major}.dll"))).collect()
}

/// The releases that the process may expect, in order. There are none if it has loaded no library of NPP's names.
pub fn candidates() -> &'static [Release] {
    let loaded = loaded_libraries();
    let named = |prefix| loaded.iter().filter_map(move |path| Some((path, major_of(path, prefix)?)));
    let majors = RELEASES.chunk_by(|a, b| a.cuda[0] == b.cuda[0]);
    let of_major = |major| majors.clone().find(|releases| releases[0].cuda[0] == major);
    let Some((major, all)) = named("npp").find_map(|(_, major)| Some((major, of_major(major)?))) else { return &[] };
    let runtimes = named("cudart").filter(|&(_, own)| own == major);
    let known = named("nppc")
        .find_map(|(path, _)| release_of_npp(path))
        .or_else(|| shadowed_files(major).iter().find_map(|path| release_of_npp(path)))
        .or_else(|| runtimes.clone().find_map(|(path, _)| release_of_runtime(path)));
    known.map_or(all, std::slice::from_ref)
}
