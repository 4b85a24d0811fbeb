//! Compiles the C, C++ and CUDA programs, with warnings as errors.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Run, release, root, target};
use crate::tools::Tools;

const WARNINGS: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];

/// The system's C or C++ compiler, set up for oxpp's headers.
pub fn compiler(cpp: bool) -> Result<Command> {
    let triple = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let mut build = cc::Build::new();
    build.cpp(cpp).target(&triple).host(&triple).opt_level(2).debug(false).cargo_metadata(false);
    let mut command =
        build.std(if cpp { "c++17" } else { "c99" }).include(root().join("include")).try_get_compiler()?.to_command();
    command.args(WARNINGS).arg("-pedantic");
    Ok(command)
}

fn output_for(source: &Path) -> Result<PathBuf> {
    let directory = target().join("programs");
    std::fs::create_dir_all(&directory)?;
    Ok(directory.join(source.file_stem().context("a source has a name")?))
}

/// Builds `source`, a path in the repository. With `link`, it finds liboxpp beside itself or where it was built.
pub fn build(source: &str, link: bool) -> Result<PathBuf> {
    build_with(source, link, &[])
}

pub fn build_with(source: &str, link: bool, options: &[&str]) -> Result<PathBuf> {
    let (source, cpp) = (root().join(source), source.ends_with(".cpp"));
    let (mut command, output) = (compiler(cpp)?, output_for(&source)?);
    command.arg(source).arg("-o").arg(&output).args(options);
    if link {
        command.arg("-L").arg(release()).arg("-loxpp").arg(format!("-Wl,-rpath,$ORIGIN:{}", release().display()));
    }
    command.args(["-lm", "-ldl", "-pthread"]).run()?;
    Ok(output)
}

/// Builds `source` as CUDA, for any GPU that oxpp supports. The program's name ends in `_cuda`.
pub fn build_cuda(tools: &Tools, source: &str) -> Result<PathBuf> {
    let nvcc = tools.nvcc.as_ref().context("OXPP_CUDA is off")?;
    let source = root().join(source);
    let output = PathBuf::from(format!("{}_cuda", output_for(&source)?.display()));
    let toolkit_libraries = nvcc.parent().unwrap_or(nvcc).join("../lib");
    Command::new(nvcc)
        .args(["-x", "cu", "-std=c++17", "-O1", "-arch=compute_75", "-Werror=all-warnings"])
        .arg(format!("-Xcompiler={}", WARNINGS.join(",")))
        .arg(format!("-I{}", root().join("include").display()))
        .args([toolkit_libraries, release()].map(|directory| format!("-L{}", directory.display())))
        .args(["-loxpp", "-Xlinker=-rpath,$ORIGIN", "-o"])
        .args([&output, &source])
        .run()?;
    Ok(output)
}
