//! Gathers the GPU tests into one folder, which runs without cargo or this checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cargo, copy_sources, release, root};
use crate::suite::RUST_TESTS;
use crate::tools::Tools;
use crate::{demo, opencv, operations, programs};

/// Builds all that the `rust` step does, and returns the programs of `core/` whose message from cargo has `mark`.
fn rust_programs(mark: &str) -> Result<Vec<PathBuf>> {
    let messages =
        cargo(&format!("test --profile checked {RUST_TESTS} --no-run --message-format=json-render-diagnostics"))
            .read()?;
    let core = format!("\"manifest_path\":\"{}/", root().join("core").display());
    let chosen = messages.lines().filter(|line| line.contains(&core) && line.contains(mark));
    Ok(chosen.filter_map(|line| line.split("\"executable\":\"").nth(1)?.split('"').next().map(PathBuf::from)).collect())
}

pub fn rust_tests() -> Result<Vec<PathBuf>> {
    let tests = rust_programs("\"test\":true},\"features\"")?;
    ensure!(!tests.is_empty(), "cargo named no test");
    Ok(tests)
}

pub fn numeric_twins() -> Result<PathBuf> {
    rust_programs("\"name\":\"numeric_twins\"")?.pop().context("the example was not built")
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
    for test in self::rust_tests()? {
        copy(&test, &rust_tests)?;
    }
    let mut programs = vec![
        numeric_twins()?,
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
        programs::build("tests_c/ops.cpp", true)?,
        programs::build_cuda(tools, "tests_c/kernel_helpers.cpp")?,
        programs::build_cuda(tools, "examples/kernel.cu")?,
    ];
    programs.extend(operations::build()?);
    programs.iter().try_for_each(|program| copy(program, directory))?;
    if opencv::is_installed() {
        let mut programs = opencv::programs(tools)?.into_iter().chain([opencv::own_kernel()]);
        programs.try_for_each(|program| copy(&program, &directory.join("opencv")))?;
    }
    Command::new("cp").arg("-P").arg(release().join("liboxpp.so.0")).arg(directory).run()?;
    for scripts in ["conformance", "peers"] {
        copy_sources(&root().join("tools").join(scripts), &directory.join(scripts))?;
    }
    fs::copy(root().join("tools/gpu-tests.sh"), directory.join("run"))?;
    demo::write_ppm(&root().join("examples/astronaut.jpg"), &directory.join("astronaut.ppm"))?;
    println!("Copy {} to a machine with a GPU, and start its `run` there.", directory.display());
    Ok(())
}
