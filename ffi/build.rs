//! Expands the tables into the exported functions, and names the shared library.

use std::env;

/// No release has removed or changed an export. `CMakeLists.txt` has the number too.
const SONAME: &str = "liboxpp.so.0";

fn main() -> Result<(), oxpp_ffi_generator::Error> {
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{SONAME}");
        // A program that links the library where cargo leaves it looks for this name there.
        #[cfg(unix)]
        if let Some(outputs) = std::path::Path::new(&env::var("OUT_DIR")?).ancestors().nth(3)
            && !outputs.join(SONAME).is_symlink()
        {
            std::os::unix::fs::symlink("liboxpp.so", outputs.join(SONAME))?;
        }
    }
    oxpp_ffi_generator::write_functions()
}
