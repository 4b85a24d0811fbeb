//! Compiles a family's kernels with nvcc, if there is one, and declares them to Rust. Build scripts call it.

pub mod architectures;
mod catalog;
mod cpp;
pub mod declarations;
mod nvcc;
mod rust;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use nvcc::{Nvcc, driver_release};

use crate::declarations::Declarations;

/// What went wrong, and where.
pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// This crate holds the kernels' sources, so that a packaged or vendored copy has them.
const KERNELS: &str = env!("CARGO_MANIFEST_DIR");

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn report(result: Result<()>) {
    for line in result.err().map(|error| error.to_string()).unwrap_or_default().lines() {
        println!("cargo::error={line}");
    }
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// For `oxpp-base`: writes `compiler.rs`, and tells the families' build scripts of the choice.
pub fn choose_compiler() {
    report((|| {
        for name in ["OXPP_CUDA", "NVCC", "CUDA_HOME", "OXPP_CUDA_ARCHS"] {
            println!("cargo::rerun-if-env-changed={name}");
        }
        let compiler = Nvcc::for_build(Path::new(KERNELS).parent().ok_or("the kernels have no folder")?)?;
        let architectures = compiler.as_ref().map(architectures::for_build).transpose()?.unwrap_or_default();
        if let Some(compiler) = &compiler {
            println!("cargo::metadata=nvcc={}", compiler.path.display());
            let numbers: Vec<_> = architectures.iter().map(u32::to_string).collect();
            println!("cargo::metadata=architectures={}", numbers.join(","));
        }
        let source = rust::compiler_source(compiler.map(|nvcc| nvcc.release), &architectures);
        Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("compiler.rs"), source)?)
    })());
}

/// For `oxpp-base` and `oxpp-loops`: tells the families' build scripts where their sources are.
pub fn share_declarations() {
    watch(Path::new("src"));
    println!("cargo::metadata=folder={}", variable("CARGO_MANIFEST_DIR").unwrap_or_default());
}

/// For a family's crate: compiles `kernels/families/FAMILY/catalog.txt`, and writes `catalog.rs`.
pub fn compile_family(family: &str) {
    report(try_compile_family(family));
}

fn try_compile_family(family: &str) -> Result<()> {
    let (out, kernels) = (PathBuf::from(env::var("OUT_DIR")?), PathBuf::from(KERNELS));
    let catalog = kernels.join("families").join(family).join("catalog.txt");
    let folder = |name| env::var(name).map(PathBuf::from);
    let own = folder("CARGO_MANIFEST_DIR")?;
    watch(&own.join("src"));
    let crates =
        [("base", folder("DEP_OXPP_BASE_FOLDER")?), ("loops", folder("DEP_OXPP_LOOPS_FOLDER")?), (family, own)];
    watch(&catalog);
    let (modules, declarations) = (catalog::read(&catalog)?, Declarations::read(&crates)?);

    let compiler = env::var_os("DEP_OXPP_BASE_NVCC").map(|path| Nvcc::at(path.into())).transpose()?;
    if let Some(compiler) = &compiler {
        for (name, text) in cpp::declaration_headers(&declarations) {
            let path = out.join(name);
            fs::create_dir_all(path.parent().ok_or("a header has no folder")?)?;
            fs::write(path, text)?;
        }
        fs::write(out.join("steps.cuh"), cpp::steps_source(&modules))?;
        let mut sources = Vec::new();
        for module in &modules {
            let source = out.join(format!("{}.cu", module.name));
            fs::write(&source, cpp::module_source(module))?;
            sources.push(source);
        }
        let architectures = env::var("DEP_OXPP_BASE_ARCHITECTURES")?;
        let includes = [out.clone(), kernels, oxpp_headers::FOLDER.into()];
        let read = compiler.compile_all(&sources, architectures.split(','), &includes)?;
        let generated = out.canonicalize()?;
        read.iter().filter(|path| !path.starts_with(&generated)).for_each(|path| watch(path));
    }
    Ok(fs::write(out.join("catalog.rs"), rust::catalog_source(&modules, &declarations, family, compiler.is_some()))?)
}
