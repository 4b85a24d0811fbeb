//! Compiles the kernels of `catalog/` with nvcc, if there is one, and describes them to Rust.

mod catalog;
mod cpp;
mod nvcc;
mod rust;

#[allow(dead_code, unused_imports, reason = "only the C++ spelling is used here")]
#[path = "../src/params/mod.rs"]
mod params;
#[path = "../src/shared.rs"]
mod shared;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() {
    if let Err(error) = build() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}

fn build() -> Result<()> {
    let crate_dir = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let workspace = crate_dir.parent().ok_or("the crate is not in its workspace")?;
    println!("cargo::rerun-if-changed=catalog");
    let modules = catalog::read(&crate_dir.join("catalog"))?;

    let compiler = nvcc::Nvcc::find(workspace)?;
    let architectures = compiler.as_ref().map(nvcc::Nvcc::architectures).transpose()?.unwrap_or_default();
    if let Some(compiler) = &compiler {
        println!("cargo::rerun-if-changed=cuda");
        println!("cargo::rerun-if-changed=../include/oxpp");
        for (name, declarations) in params::cpp_headers() {
            fs::write(out.join(name), format!("#pragma once\n{declarations}"))?;
        }
        fs::write(out.join("steps.cuh"), cpp::steps_source(&modules))?;
        let mut sources = Vec::new();
        for module in &modules {
            let source = out.join(format!("{}.cu", module.name));
            fs::write(&source, cpp::module_source(module))?;
            sources.push(source);
        }
        compiler.compile_all(
            &sources,
            &architectures,
            &[out.clone(), crate_dir.join("cuda"), workspace.join("include")],
        )?;
    }
    fs::write(
        out.join("catalog.rs"),
        rust::catalog_source(&modules, compiler.map(|nvcc| nvcc.release), &architectures),
    )?;
    Ok(())
}
