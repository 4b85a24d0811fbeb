//! Gathers the GPU tests into one folder, which runs without cargo or this checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Run, cargo, copy_sources, release, root};
use crate::tools::Tools;
use crate::{demo, operations, programs};

/// The option with which cargo says what it built.
pub const MESSAGES: &str = "--message-format=json-render-diagnostics";

/// Builds tests or examples, and returns them.
pub fn rust_programs(selection: &str) -> Result<Vec<PathBuf>> {
    executables(&mut cargo(&format!("build --release {MESSAGES} {selection}")))
}

pub fn executables(build: &mut Command) -> Result<Vec<PathBuf>> {
    Ok(build
        .read()?
        .lines()
        .filter_map(|line| line.split("\"executable\":\"").nth(1)?.split('"').next().map(PathBuf::from))
        .collect())
}

pub fn make(tools: &Tools, directory: &Path) -> Result<()> {
    tools.build_library()?;
    let copy = |program: &Path, folder: &Path| {
        fs::create_dir_all(folder)?;
        Command::new("strip").arg(program).arg("-o").arg(folder.join(program.file_name().context("no name")?)).run()
    };
    let rust_tests = directory.join("rust");
    if rust_tests.exists() {
        fs::remove_dir_all(&rust_tests)?;
    }
    let selection = "--workspace --exclude oxpp-ffi* --exclude xtask --exclude oxpp-check --exclude oxpp-kernel-build";
    for test in rust_programs(&format!("--tests {selection}"))? {
        copy(&test, &rust_tests)?;
    }
    let mut programs = rust_programs("--example numeric_twins")?;
    programs.extend([
        release().join("liboxpp.so"),
        programs::build("tests_c/interface.c", true)?,
        programs::build("tests_c/pipeline.c", true)?,
        programs::build("tests_c/preprocess.c", true)?,
        programs::build("tests_c/process.c", false)?,
        programs::build("tests_c/extremes/extremes.cpp", true)?,
        programs::build("examples/demo.c", true)?,
        programs::build("tools/latency.c", true)?,
        programs::build_cuda(tools, "tests_c/numerics.cpp")?,
        programs::build_cuda(tools, "tests_c/streams.cu")?,
        programs::build("tests_c/layer.cpp", true)?,
        programs::build_cuda(tools, "tests_c/kernel_helpers.cpp")?,
        programs::build_cuda(tools, "examples/kernel.cu")?,
    ]);
    programs.extend(operations::build()?);
    programs.iter().try_for_each(|program| copy(program, directory))?;
    Command::new("cp").arg("-P").arg(release().join("liboxpp.so.0")).arg(directory).run()?;
    for scripts in ["conformance", "peers"] {
        copy_sources(&root().join("tools").join(scripts), &directory.join(scripts))?;
    }
    fs::copy(root().join("tools/gpu-tests.sh"), directory.join("run"))?;
    demo::write_ppm(&root().join("examples/astronaut.jpg"), &directory.join("astronaut.ppm"))?;
    println!("Copy {} to a machine with a GPU, and start its `run` there.", directory.display());
    Ok(())
}
