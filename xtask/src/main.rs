//! `cargo xtask`: everything that is more than `cargo build`.

mod bench;
mod bundle;
mod consumers;
mod coverage;
mod cpp;
mod cpp_ops;
mod demo;
mod generated;
mod headers;
mod hosts;
mod licences;
mod opencv;
mod operations;
mod packages;
mod platforms;
mod programs;
mod releases;
mod samples;
mod settings;
mod shell;
mod suite;
mod supported;
mod tools;
mod type_tables;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask COMMAND
  demo [IMAGE]      build the C example and run it on a PNG or JPEG
  test [STEP...]    run every test, or the named steps
  bench [OPTION...] time the CPU back end beside its peers; tools/bench/README.md has the options
  bench-opencv [REGEX [WIDTHxHEIGHT...]]
                    time cv::cuda, on the CPU beside OpenCV or on a GPU beside a copy
  bench-interfaces  time the same calls through C, C++ and Rust
  setup             fetch missing tools, nvcc among them, into target/tools
  generate          rewrite the generated headers, docs/functions.md and the table of licences
  package [DIR]     put a .tar.gz and a .deb for every GPU in DIR (target/packages)
  notices           print the licences of the crates that the binaries hold
  gpu-bundle [DIR]  put the GPU tests in DIR (target/gpu-tests), for a machine without cargo";

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn package(directory: &Path) -> Result<()> {
    packages::make(&tools::Tools::for_tests()?, directory, &["-DOXPP_CUDA=required", "-DOXPP_CUDA_ARCHS=all"])
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["demo"] => demo::run(&shell::root().join("examples/astronaut.jpg")),
        ["demo", image] => demo::run(Path::new(image)),
        ["test", steps @ ..] => suite::run(steps),
        ["bench", options @ ..] => bench::run(options),
        ["bench-opencv", arguments @ ..] => opencv::bench(arguments),
        ["bench-interfaces"] => bench::interfaces(),
        ["setup"] => tools::Tools::for_tests().map(drop),
        ["generate"] => generated::write(),
        ["gpu-bundle"] => bundle::make(&tools::Tools::for_building()?, &shell::target().join("gpu-tests")),
        ["gpu-bundle", directory] => bundle::make(&tools::Tools::for_building()?, &std::path::absolute(directory)?),
        ["package"] => package(&shell::target().join("packages")),
        ["package", directory] => package(&std::path::absolute(directory)?),
        ["notices"] => licences::notices().map(|text| print!("{text}")),
        _ => bail!(USAGE),
    }
}
