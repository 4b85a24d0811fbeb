//! Which release the process expects, by the libraries that it has loaded.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use libloading::Library;

use crate::releases::{RELEASES, Release};
use crate::types::NppLibraryVersion;

/// Where toolkits are installed that the loader has not been told of.
const TOOLKIT_FOLDER: &str = "/usr/local/cuda/lib64";

fn loaded_libraries() -> Vec<PathBuf> {
    unsafe extern "C" fn add(library: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader gives a live record with a C string, and the vector that it was given.
        unsafe {
            let path = OsStr::from_bytes(CStr::from_ptr((*library).dlpi_name).to_bytes());
            (*paths.cast::<Vec<PathBuf>>()).push(path.into());
        }
        0
    }
    let mut paths = Vec::new();
    // SAFETY: `add` takes the last argument as this vector, which nothing else uses meanwhile.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut paths).cast()) };
    paths
}

/// The major version of a file such as `libnppif.so.12`, if its name starts with `prefix`.
fn major_of(path: &Path, prefix: &str) -> Option<u8> {
    path.file_name()?.to_str()?.strip_prefix(prefix)?.split_once(".so.")?.1.split('.').next()?.parse().ok()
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

/// The NPP that the loader would have found without oxpp's: on its path, in its cache, or else in the usual toolkit.
fn shadowed_release(major: u8) -> Option<&'static Release> {
    let name = format!("libnppc.so.{major}");
    let (folders, cache) = (env::var_os("LD_LIBRARY_PATH").unwrap_or_default(), fs::read("/etc/ld.so.cache"));
    let cached =
        cache.iter().flat_map(|cache| cache.split(|&byte| byte == 0)).map(|text| Path::new(OsStr::from_bytes(text)));
    let on_path = env::split_paths(&folders).map(|folder| folder.join(&name));
    let in_cache = cached.filter(|path| path.is_absolute() && path.ends_with(&name)).map(PathBuf::from);
    on_path.chain(in_cache).chain([Path::new(TOOLKIT_FOLDER).join(&name)]).find_map(|path| release_of_npp(&path))
}

/// The releases that the process may expect, in order. There are none if it has loaded no library of NPP's names.
pub fn candidates() -> &'static [Release] {
    let loaded = loaded_libraries();
    let named = |prefix| loaded.iter().filter_map(move |path| Some((path, major_of(path, prefix)?)));
    let majors = RELEASES.chunk_by(|a, b| a.cuda[0] == b.cuda[0]);
    let of_major = |major| majors.clone().find(|releases| releases[0].cuda[0] == major);
    let Some((major, all)) = named("libnpp").find_map(|(_, major)| Some((major, of_major(major)?))) else { return &[] };
    let runtimes = named("libcudart").filter(|&(_, own)| own == major);
    let known = named("libnppc")
        .find_map(|(path, _)| release_of_npp(path))
        .or_else(|| shadowed_release(major))
        .or_else(|| runtimes.clone().find_map(|(path, _)| release_of_runtime(path)));
    known.map_or(all, std::slice::from_ref)
}
