//! Builds `tests_c` outside the checkout, in each of the ways that a user would.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::programs;
use crate::shell::{Run, cargo, copy_sources, root, target};
use crate::tools::Tools;

pub fn configure_and_build(tools: &Tools, source: &Path, build: &Path, options: &[String]) -> Result<()> {
    tools.command("cmake").args(["-G", "Ninja", "-S"]).arg(source).arg("-B").arg(build).args(options).read()?;
    tools.command("cmake").arg("--build").arg(build).read().map(drop)
}

pub fn build_and_test(tools: &Tools, scratch: &Path, options: &[String]) -> Result<()> {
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
    // Nothing may need the build folder.
    fs::rename(build, scratch.join("hidden"))?;
    Ok(prefix)
}

/// Programs that were written for NVIDIA's libraries, by each way of switching.
pub fn drop_in(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (prefix, toolkits) = (install(tools, scratch.path(), true)?, tools.nvidia_toolkits()?);
    let mut script = tools.command("bash");
    script.arg("tests_c/dropin/run.sh").arg(prefix).arg(toolkits).args(&tools.nvcc).run()
}

/// By `find_package` and by pkg-config. Then it is uninstalled.
pub fn installed(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let prefix = install(tools, scratch.path(), false)?;
    build_and_test(tools, scratch.path(), &[format!("-DCMAKE_PREFIX_PATH={}", prefix.display())])?;
    by_pkg_config(tools, &prefix)?;

    let first_prefix = scratch.path().join("first");
    fs::rename(prefix, &first_prefix)?;
    fs::rename(scratch.path().join("hidden"), scratch.path().join("build"))?;
    tools.command("cmake").arg("--build").arg(scratch.path().join("build")).args(["--target", "uninstall"]).read()?;
    let left = tools
        .command("find")
        .arg(".")
        .args(["-iname", "*pp*", "-o", "!", "-type", "d"])
        .current_dir(first_prefix)
        .read()?;
    ensure!(left.is_empty(), "uninstalling left:\n{left}");
    Ok(())
}

pub fn by_pkg_config(tools: &Tools, prefix: &Path) -> Result<()> {
    let flags = tools
        .command("pkg-config")
        .args(["--cflags", "--libs", "oxpp"])
        .env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"))
        .read()?;
    ensure!(flags.contains(&*prefix.to_string_lossy()), "pkg-config does not name the moved package: {flags}");
    let (compiler, scratch) = (programs::compiler(false)?, tempfile::tempdir()?);
    let program = scratch.path().join("by-pkg-config");
    tools
        .command(compiler.get_program())
        .arg(root().join("tests_c/interface.c"))
        .args(flags.split_whitespace())
        .args(["-lm", "-o"])
        .arg(&program)
        .run()?;
    ensure!(
        tools.command("readelf").arg("-d").arg(&program).read()?.contains("[liboxpp.so.0]"),
        "it needs another soname"
    );
    tools.command(program).env("LD_LIBRARY_PATH", prefix.join("lib")).env("OXPP_BACKEND", "cpu").run()
}

/// The sources of every crate of the lock file. Steps that run at once may both ask.
pub fn vendor() -> Result<PathBuf> {
    let folder = target().join("vendor");
    let lock = fs::File::create(folder.with_extension("lock"))?;
    lock.lock()?;
    cargo("vendor --quiet --locked --respect-source-config --versioned-dirs").arg(&folder).read()?;
    Ok(folder)
}

/// Commits the sources to a repository in `scratch`, and returns its URL.
pub fn snapshot(tools: &Tools, scratch: &Path) -> Result<String> {
    let repository = scratch.join("oxpp");
    copy_sources(root(), &repository)?;
    for arguments in [
        "init --quiet --initial-branch=main",
        "add --all",
        "-c user.name=test -c user.email=test@example.com commit --quiet --message=snapshot",
    ] {
        tools.command("git").current_dir(&repository).args(arguments.split(' ')).run()?;
    }
    Ok(format!("file://{}", repository.display()))
}

/// A cargo in `scratch` that does not optimise, for tests where that would take minutes and show nothing more.
pub fn unoptimised_cargo(scratch: &Path) -> Result<PathBuf> {
    let mut options = "--config profile.release.opt-level=0".to_owned();
    for family in fs::read_dir(root().join("ffi/families"))? {
        options += &format!(" --config profile.release.package.oxpp-ffi-{}.opt-level=0", family?.file_name().display());
    }
    let script = scratch.join("unoptimised-cargo");
    fs::write(&script, format!("#!/bin/sh\nexec cargo {options} \"$@\"\n"))?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
    Ok(script)
}

/// By `FetchContent` from a git URL. This build has no nvcc and no network, which tests those too.
pub fn fetched(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let options = [
        format!("-DOXPP_URL={}", snapshot(tools, scratch.path())?),
        format!("-DOXPP_CARGO={}", unoptimised_cargo(scratch.path())?.display()),
        format!("-DOXPP_VENDOR_DIR={}", vendor()?.display()),
        "-DOXPP_CUDA=off".into(),
    ];
    build_and_test(tools, scratch.path(), &options)
}
