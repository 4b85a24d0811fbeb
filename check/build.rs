//! Lists the functions that liboxpp exports.

use std::path::PathBuf;
use std::{env, fs};

use oxpp_ffi_generator::{Error, Interface};

fn main() -> Result<(), Error> {
    println!("cargo::rerun-if-changed={}", oxpp_ffi_generator::ffi_folder().display());
    let interface = Interface::whole()?;
    let names: Vec<_> =
        interface.functions.into_iter().chain(interface.handwritten).map(|function| function.name).collect();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("served.txt"), names.join("\n"))?)
}
