//! Every test, as named steps.

use std::process::{Command, Output};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cargo, release, root, target};
use crate::tools::Tools;
use crate::{
    bench, bundle, consumers, cpp, demo, generated, hosts, opencv, operations, packages, platforms, programs, samples,
};

/// Cargo's arguments for the packages that have tests.
pub const RUST_TESTS: &str = "--workspace --exclude oxpp-ffi* --exclude xtask";

pub enum Outcome {
    Passed,
    Skipped(&'static str),
}

type Step = fn(&Tools) -> Result<Outcome>;

const STEPS: [(&str, Step); 27] = [
    ("generated", |_| passed(generated::check())),
    ("headers", |tools| passed(headers(tools))),
    ("rust", |_| passed(cargo(&format!("test --profile checked {RUST_TESTS}")).run())),
    ("memory", memory),
    ("operations", |tools| passed(operations::check(tools))),
    ("numerics", |tools| passed(numerics(tools))),
    ("conformance", |tools| passed(conformance(tools))),
    ("peers", |tools| passed(peers(tools))),
    ("process", |tools| passed(hosts::check(tools))),
    ("extremes", |tools| passed(extremes(tools))),
    ("cpp", |tools| passed(cpp::check(tools))),
    ("opencv", opencv::check_debian),
    ("conda", opencv::check_conda),
    ("bench", |tools| passed(bench::check(tools))),
    ("docs", docs),
    ("installed", |tools| passed(consumers::installed(tools))),
    ("dropin", |tools| passed(consumers::drop_in(tools))),
    ("packages", |tools| passed(packages::check(tools))),
    ("demo", |_| passed(demo::check(&root().join("examples/astronaut.jpg")))),
    ("gpu-build", gpu_build),
    ("gpu", gpu),
    ("lint", |tools| passed(lint(tools))),
    ("fetched", |tools| passed(consumers::fetched(tools))),
    ("crates", |tools| passed(packages::check_crates(tools))),
    ("windows", platforms::windows),
    ("aarch64", platforms::aarch64),
    (ON_REQUEST, platforms::aarch64_rust),
];
/// It runs only when it is named.
const ON_REQUEST: &str = "aarch64-rust";
/// These make builds of their own. In a whole run they go on beside the rest, which often leave a core idle.
static INDEPENDENT: [&str; 5] = ["lint", "fetched", "crates", "windows", "aarch64"];

fn passed(result: Result<()>) -> Result<Outcome> {
    result.map(|()| Outcome::Passed)
}

pub fn run(names: &[&str]) -> Result<()> {
    let known = STEPS.map(|(name, _)| name);
    ensure!(names.iter().all(|name| known.contains(name)), "the steps are: {}", known.join(", "));
    let tools = Tools::for_tests()?;
    let (others, last) = INDEPENDENT.split_at(INDEPENDENT.len() - 1);
    // The last takes as long as the others together.
    let lanes = names.is_empty().then(|| [others, last].map(Aside::start));
    if names.is_empty() || !names.iter().all(|name| INDEPENDENT.contains(name) || *name == ON_REQUEST) {
        tools.build_library()?;
    }

    let (mut report, mut passes, mut failures, mut skips) = (String::new(), 0, 0, 0);
    for (name, step) in STEPS.into_iter().filter(|(name, _)| names.is_empty() || names.contains(name)) {
        println!("\n=== {name}");
        let start = Instant::now();
        let (outcome, time) = match lanes.as_ref().filter(|_| INDEPENDENT.contains(&name)) {
            Some(lanes) => lanes[usize::from(last.contains(&name))].finish_next(),
            None if names.is_empty() && name == ON_REQUEST => {
                (Ok(Outcome::Skipped("it takes ten minutes, so name it to run it")), Duration::ZERO)
            }
            None => (step(&tools), start.elapsed()),
        };
        let (count, verdict) = match outcome {
            Ok(Outcome::Passed) => (&mut passes, "passed".to_owned()),
            Ok(Outcome::Skipped(reason)) => (&mut skips, format!("skipped: {reason}")),
            Err(error) => (&mut failures, format!("FAILED: {error:#}")),
        };
        *count += 1;
        report += &format!("{name:12} {:4} s  {verdict}\n", time.as_secs());
    }
    println!("\n{report}{passes} passed, {failures} failed, {skips} skipped");
    ensure!(failures == 0, "a step failed");
    Ok(())
}

/// Steps that run one after another in the background, each in a process that keeps its output apart.
struct Aside(Receiver<(io::Result<Output>, Duration)>);

impl Aside {
    fn start(names: &'static [&str]) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            names.iter().try_for_each(|name| {
                let start = Instant::now();
                let output =
                    env::current_exe().and_then(|xtask| Command::new("nice").arg(xtask).args(["test", name]).output());
                sender.send((output, start.elapsed()))
            })
        });
        Self(receiver)
    }

    fn finish_next(&self) -> (Result<Outcome>, Duration) {
        let (output, time) = self.0.recv().expect("each step sends its output");
        let outcome = output.context("cannot run `nice`").and_then(|Output { status, stdout, stderr }| {
            if !status.success() {
                print!("{}{}", String::from_utf8_lossy(&stderr), String::from_utf8_lossy(&stdout));
            }
            ensure!(status.success(), "it ended with {status}");
            // The last line of its report is the count.
            let report = String::from_utf8_lossy(&stdout);
            let reason = report.lines().rev().nth(1).and_then(|line| line.split_once("skipped: "));
            Ok(reason.map_or(Outcome::Passed, |(_, reason)| Outcome::Skipped(reason.to_owned().leak())))
        });
        (outcome, time)
    }
}

fn lint(tools: &Tools) -> Result<()> {
    cargo("fmt --all --check").run()?;
    // The kernels' Rust side is the same without nvcc, and compiling them again would take minutes.
    cargo("check --workspace").env("OXPP_CUDA", "off").run()?;
    // This denies the compiler's own warnings too.
    cargo("clippy --workspace --all-targets -- -D warnings").env("OXPP_CUDA", "off").run()?;
    bench::lint()?;
    tools.command("ruff").args(["check", "tools"]).run()?;
    tools.command("ruff").args(["format", "--check", "tools"]).run()
}

/// Each header must compile alone, as C and as C++, with and without CUDA's headers.
fn headers(tools: &Tools) -> Result<()> {
    let cuda_headers = tools.nvcc.as_ref().and_then(|nvcc| nvcc.parent()).map(|bin| bin.join("../include"));
    let mut paths = vec![root().join("include")];
    while let Some(header) = paths.pop() {
        if header.is_dir() {
            paths.extend(fs::read_dir(&header)?.flatten().map(|entry| entry.path()));
        }
        let languages: &[&str] = match header.extension().and_then(|extension| extension.to_str()) {
            Some("h") => &["c", "c++"],
            Some("hpp") => &["c++"],
            _ => &[],
        };
        for language in languages {
            for with_cuda in [None].into_iter().chain(cuda_headers.as_ref().map(Some)) {
                let mut compiler = programs::compiler(*language == "c++")?;
                compiler.args(with_cuda.map(|path| format!("-isystem{}", path.display())));
                compiler.args(["-fsyntax-only", "-x", language, "/dev/null", "-include"]).arg(&header).run()?;
            }
        }
    }
    tools.command("python3").arg("tools/conformance/prototypes.py").arg(root().join("include")).run()
}

/// The tests of base's unsafe code, under Miri or else under valgrind.
fn memory(tools: &Tools) -> Result<Outcome> {
    if cargo("miri --version").works() {
        return passed(cargo("miri test --package oxpp-base --lib").env("OXPP_CUDA", "off").run());
    }
    if !tools.command("valgrind").arg("--version").works() {
        return Ok(Outcome::Skipped("neither Miri nor valgrind is installed"));
    }
    let tests = bundle::rust_tests()?;
    let base = tests.iter().find(|path| path.to_string_lossy().contains("oxpp_base-")).context("base has no tests")?;
    passed(tools.command("valgrind").args(["--quiet", "--error-exitcode=1"]).arg(base).arg("--quiet").run())
}

fn numerics(tools: &Tools) -> Result<()> {
    tools.command(bundle::numeric_twins()?).arg(programs::build("tests_c/numerics.cpp", false)?).run()
}

fn conformance(tools: &Tools) -> Result<()> {
    tools.command("bash").arg("tools/conformance/finished.sh").arg(release().join("liboxpp.so")).arg("host").run()
}

fn peers(tools: &Tools) -> Result<()> {
    let right = ["values", "regions", "contours", "detection"].map(|name| format!("conformance/right_{name}"));
    ["peers/compare".to_owned()].into_iter().chain(right).try_for_each(|script| {
        tools
            .python_with_peers()?
            .args(["-B", &format!("tools/{script}.py")])
            .arg(release().join("liboxpp.so"))
            .arg("host")
            .run()
    })
}

fn extremes(tools: &Tools) -> Result<()> {
    tools.command(programs::build("tests_c/extremes/extremes.cpp", true)?).run()
}

fn docs(_: &Tools) -> Result<Outcome> {
    Ok(if samples::check()? { Outcome::Passed } else { Outcome::Skipped("some samples need libopencv-core-dev") })
}

fn gpu_build(tools: &Tools) -> Result<Outcome> {
    match tools.nvcc {
        Some(_) => passed(bundle::make(tools, &target().join("gpu-tests"))),
        None => Ok(Outcome::Skipped("OXPP_CUDA is off")),
    }
}

fn gpu(tools: &Tools) -> Result<Outcome> {
    if tools.nvcc.is_none() || !tools.command("nvidia-smi").arg("--list-gpus").works() {
        return Ok(Outcome::Skipped("no GPU"));
    }
    passed(tools.command("bash").arg(target().join("gpu-tests/run")).run())
}
