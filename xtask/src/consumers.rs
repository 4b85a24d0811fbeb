//! Builds `tests_c` outside the checkout, in each of the ways that a user would.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::programs;
use crate::shell::{Run, copy_sources, root, target};
use crate::tools::Tools;

fn configure_and_build(tools: &Tools, source: &Path, build: &Path, options: &[String]) -> Result<()> {
    tools.command("cmake").args(["-G", "Ninja", "-S"]).arg(source).arg("-B").arg(build).args(options).read()?;
    tools.command("cmake").arg("--build").arg(build).read().map(drop)
}

fn build_and_test(tools: &Tools, scratch: &Path, options: &[String]) -> Result<()> {
    let (source, build) = (scratch.join("consumer"), scratch.join("consumer-build"));
    copy_sources(&root().join("tests_c"), &source)?;
    configure_and_build(tools, &source, &build, options)?;
    tools
        .command("ctest")
        .args(["--output-on-failure", "--no-tests=error", "--test-dir"])
        .arg(build)
        .env("OXPP_BACKEND", "cpu")
        .run()
}

/// By `find_package` and by pkg-config, from a package that was moved after it was installed.
pub fn installed(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [build, first_prefix, prefix] = ["build", "first", "moved"].map(|name| scratch.path().join(name));
    let options = [format!("-DOXPP_CARGO_TARGET_DIR={}", target().display()), "-DCMAKE_INSTALL_LIBDIR=lib".into()];
    configure_and_build(tools, root(), &build, &options)?;
    tools.command("cmake").arg("--install").arg(&build).arg("--prefix").arg(&first_prefix).read()?;
    fs::rename(first_prefix, &prefix)?;
    fs::remove_dir_all(build)?;
    build_and_test(tools, scratch.path(), &[format!("-DCMAKE_PREFIX_PATH={}", prefix.display())])?;

    let flags = tools
        .command("pkg-config")
        .args(["--cflags", "--libs", "oxpp"])
        .env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"))
        .read()?;
    ensure!(flags.contains(&*prefix.to_string_lossy()), "pkg-config does not name the moved package: {flags}");
    let (compiler, program) = (programs::compiler(false)?, scratch.path().join("by-pkg-config"));
    tools
        .command(compiler.get_program())
        .arg(root().join("tests_c/interface.c"))
        .args(flags.split_whitespace())
        .args(["-lm", "-o"])
        .arg(&program)
        .run()?;
    tools.command(program).env("LD_LIBRARY_PATH", prefix.join("lib")).env("OXPP_BACKEND", "cpu").run()
}

/// By `FetchContent` from a git URL. This build has no nvcc, which tests that too.
pub fn fetched(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let repository = scratch.path().join("oxpp");
    copy_sources(root(), &repository)?;
    for arguments in [
        "init --quiet --initial-branch=main",
        "add --all",
        "-c user.name=test -c user.email=test@example.com commit --quiet --message=snapshot",
    ] {
        tools.command("git").current_dir(&repository).args(arguments.split(' ')).run()?;
    }
    build_and_test(
        tools,
        scratch.path(),
        &[format!("-DOXPP_URL=file://{}", repository.display()), "-DOXPP_CUDA=off".into()],
    )
}
