//! Builds for aarch64 Linux and for Windows, and runs their tests under qemu and Wine.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, root, target};
use crate::suite::{Outcome, RUST_TESTS};
use crate::tools::{self, Tools};
use crate::{consumers, operations};

const AARCH64: &str = "aarch64-unknown-linux-gnu";
const MINGW: &str = "x86_64-pc-windows-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";
const ABSENT: Outcome = Outcome::Skipped("tools/install-cross-tools.sh has what it needs");

/// A command that sees the Rust with other targets, if that is installed.
fn command(tools: &Tools, program: &str) -> Command {
    let mut command = tools.command_within(&["cross-rust"], program);
    command.env("CARGO_TARGET_DIR", target().join("cross"));
    command
}

fn has(tools: &Tools, triples: &[&str], programs: &[&str]) -> bool {
    let has_library = |triple: &&str| {
        let folder = command(tools, "rustc").args(["--print", "target-libdir", "--target", triple]).read();
        folder.is_ok_and(|folder| fs::exists(folder.trim()).is_ok_and(|exists| exists))
    };
    triples.iter().all(has_library) && programs.iter().all(|program| tools.command(program).arg("--version").works())
}

/// Runs one of `tests_c/platforms`, with a folder to work in and the tests of `oxpp.h`'s operations.
fn script(tools: &Tools, name: &str, scratch: &std::path::Path) -> Result<Command> {
    let mut script = command(tools, "bash");
    script.arg(root().join("tests_c/platforms").join(name)).arg(scratch).args(operations::sources()?);
    Ok(script)
}

fn has_aarch64(tools: &Tools) -> bool {
    has(tools, &[AARCH64], &["aarch64-linux-gnu-g++", "qemu-aarch64"])
}

pub fn aarch64(tools: &Tools) -> Result<Outcome> {
    let python = tools::directory().join("aarch64-python");
    if !has_aarch64(tools) || !python.is_dir() {
        return Ok(ABSENT);
    }
    let scratch = tempfile::tempdir()?;
    script(tools, "aarch64.sh", scratch.path())?.env("ARM_PYTHON", python).run()?;
    emulate_rust_tests(tools, "--package oxpp-base")
}

pub fn aarch64_rust(tools: &Tools) -> Result<Outcome> {
    if has_aarch64(tools) { emulate_rust_tests(tools, RUST_TESTS) } else { Ok(ABSENT) }
}

fn emulate_rust_tests(tools: &Tools, packages: &str) -> Result<Outcome> {
    command(tools, "cargo")
        .args(format!("test --release {packages} --quiet --tests --target {AARCH64}").split(' '))
        .env("OXPP_CUDA", "off")
        .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc")
        .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu")
        .run()?;
    Ok(Outcome::Passed)
}

pub fn windows(tools: &Tools) -> Result<Outcome> {
    if !has(tools, &[MINGW, MSVC], &["x86_64-w64-mingw32-g++", "wine", "clang"]) {
        return Ok(ABSENT);
    }
    let mut check = command(tools, "cargo");
    check.args(["clippy", "--quiet", "--target", MSVC, "--", "-D", "warnings"]).env("OXPP_CUDA", "off").run()?;
    let scratch = tempfile::tempdir()?;
    script(tools, "windows.sh", scratch.path())?
        .env("OXPP_CARGO", consumers::unoptimised_cargo(scratch.path())?)
        .run()?;
    Ok(Outcome::Passed)
}
