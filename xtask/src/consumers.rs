//! Builds `tests_c` outside the checkout, in each of the ways that a user would.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::programs;
use crate::settings;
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

/// Installs into `scratch`, moves the package, and returns where it is.
fn install(tools: &Tools, scratch: &Path, drop_in: bool) -> Result<PathBuf> {
    let [build, first_prefix, prefix] = ["build", "first", "moved"].map(|name| scratch.join(name));
    let options = [
        format!("-DOXPP_CARGO_TARGET_DIR={}", target().display()),
        "-DCMAKE_INSTALL_LIBDIR=lib".into(),
        format!("-DOXPP_DROP_IN={drop_in}"),
    ];
    configure_and_build(tools, root(), &build, &options)?;
    tools.command("cmake").arg("--install").arg(&build).arg("--prefix").arg(&first_prefix).read()?;
    fs::rename(first_prefix, &prefix)?;
    fs::remove_dir_all(build)?;
    Ok(prefix)
}

/// Programs that were written for NVIDIA's libraries, by each way of switching.
pub fn drop_in(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (prefix, toolkits) = (install(tools, scratch.path(), true)?, tools.nvidia_toolkits()?);
    let mut script = tools.command("bash");
    script.arg("tests_c/dropin/run.sh").arg(prefix).arg(toolkits).args(&tools.nvcc).run()
}

/// By `find_package` and by pkg-config.
pub fn installed(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let prefix = install(tools, scratch.path(), false)?;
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

/// By `FetchContent` from a git URL. This build has no nvcc, which tests that too. It is not optimised,
/// which would take minutes and show nothing more.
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
    // Cargo finds this above the fetched sources.
    let mut unoptimised = "[profile.release]\nopt-level = 0\n".to_owned();
    for family in settings::families()? {
        unoptimised +=
            &format!("package.oxpp-ffi-{}.opt-level = 0\n", family.file_name().unwrap_or_default().display());
    }
    fs::create_dir(scratch.path().join(".cargo"))?;
    fs::write(scratch.path().join(".cargo/config.toml"), unoptimised)?;
    build_and_test(
        tools,
        scratch.path(),
        &[format!("-DOXPP_URL=file://{}", repository.display()), "-DOXPP_CUDA=off".into()],
    )
}
