//! Lists the functions that liboxpp exports.

use std::path::{Path, PathBuf};
use std::{env, fs};

use oxpp_ffi_generator::{Error, Interface};

fn main() -> Result<(), Error> {
    println!("cargo::rerun-if-changed=../ffi/tables");
    println!("cargo::rerun-if-changed=../ffi/src/exports");
    let interface = Interface::read(Path::new("../ffi"))?;
    let names: Vec<_> =
        interface.functions.into_iter().chain(interface.handwritten).map(|function| function.name).collect();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("served.txt"), names.join("\n"))?)
}
