//! Expands the tables into the exported functions.

use std::path::{Path, PathBuf};
use std::{env, fs};

use oxpp_ffi_generator::{Enum, Error, Interface};

fn main() -> Result<(), Error> {
    println!("cargo::rerun-if-changed=tables");
    println!("cargo::rerun-if-changed=src/exports");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,liboxpp.so");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let interface = Interface::read(Path::new("."))?;
    fs::write(out.join("enums.rs"), interface.enums.iter().map(Enum::as_constants).collect::<String>())?;
    fs::write(
        out.join("functions.rs"),
        interface.functions.into_iter().map(|function| function.source).collect::<String>(),
    )?;
    Ok(())
}
