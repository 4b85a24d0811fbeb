//! Builds and runs the CPU benchmark in `tools/bench`.

use std::process::Command;

use anyhow::Result;

use crate::demo::write_ppm;
use crate::programs;
use crate::shell::{Run, cargo, release, root, target};
use crate::tools::Tools;

const INTERFACES: &str = "tools/bench/interfaces/interfaces.cpp";

/// The benchmark, with its photograph and oxpp's library.
fn program(tools: &Tools, folder: &str, options: &[&str]) -> Result<Command> {
    let build = target().join(folder);
    tools.command("cmake").args(["--log-level=NOTICE", "-S", "tools/bench", "-B"]).arg(&build).args(options).run()?;
    tools.command("cmake").arg("--build").arg(&build).args(["--parallel", "2", "--", "--quiet"]).run()?;
    let photograph = build.join("photograph.ppm");
    write_ppm(&root().join("tools/conformance/photograph.jpg"), &photograph)?;
    let mut command = tools.command(build.join("bench"));
    command.arg(photograph).arg(release().join("liboxpp.so"));
    Ok(command)
}

pub fn run(arguments: &[&str]) -> Result<()> {
    let tools = Tools::for_tests()?;
    tools.build_library()?;
    program(&tools, "bench", &[])?.args(arguments).run()
}

/// Every case must run, for oxpp and for the peers that are installed. The Rust peers take too long to build.
pub fn check(tools: &Tools) -> Result<()> {
    let runs = [["--sizes", "64x48", "--turns", "1"], ["--draws", "3", "--only", "box"]];
    runs.iter().try_for_each(|options| program(tools, "bench-check", &["-DBENCH_CRATES=OFF"])?.args(options).run())?;
    programs::build(INTERFACES, true).map(drop)
}

/// Times the same calls through C, C++ and Rust.
pub fn interfaces() -> Result<()> {
    let tools = Tools::for_building()?;
    tools.build_library()?;
    tools.command(programs::build(INTERFACES, true)?).run()?;
    cargo("run --quiet --release --package oxpp-core --example interfaces").run()
}

pub fn lint() -> Result<()> {
    const MANIFEST: &str = "--manifest-path tools/bench/crates/Cargo.toml";
    cargo(&format!("fmt --check {MANIFEST}")).run()?;
    cargo(&format!("clippy {MANIFEST} --target-dir target/bench-check/crates -- -D warnings"))
        .env("RUSTC_BOOTSTRAP", "1")
        .run()
}
