//! cv::cuda on a stock OpenCV: its tests and its benchmark, built as an unchanged project builds them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::consumers::configure_and_build;
use crate::demo::write_ppm;
use crate::shell::{Run, root, target};
use crate::suite::Outcome;
use crate::tools::{self, Tools};
use crate::{programs, samples};

const CONDA_RELEASES: [&str; 2] = ["4", "5"];

/// Whether Debian's OpenCV is there with its CMake package.
pub fn is_installed() -> bool {
    Path::new(&format!("/usr/lib/{}-linux-gnu/cmake/opencv4", std::env::consts::ARCH)).is_dir()
}

fn folder(name: &str) -> PathBuf {
    target().join("opencv").join(name)
}

fn install_oxpp(tools: &Tools) -> Result<PathBuf> {
    let (build, prefix) = (folder("oxpp"), folder("prefix"));
    let cargo_folder = format!("-DOXPP_CARGO_TARGET_DIR={}", target().display());
    let options = [cargo_folder, "-DCMAKE_INSTALL_LIBDIR=lib".into(), "-DOXPP_DROP_IN=OFF".into()];
    configure_and_build(tools, root(), &build, &options)?;
    // Installing keeps the files' times, so what has not changed is not built again.
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    tools.command("cmake").arg("--install").arg(build).arg("--prefix").arg(&prefix).read()?;
    Ok(prefix)
}

/// Builds `targets` of `tests_c/opencv`, against the OpenCV under `opencv` or else the system's.
fn build(tools: &Tools, name: &str, opencv: Option<&Path>, targets: &[&str]) -> Result<PathBuf> {
    let (build, switch) = (folder(name), install_oxpp(tools)?.join("lib/cmake/oxpp/oxppAsOpenCVCuda.cmake"));
    let mut configure = tools.command("cmake");
    configure.args(["-G", "Ninja", "-S", "tests_c/opencv", "-B"]).arg(&build);
    configure.arg(format!("-DCMAKE_PROJECT_INCLUDE={}", switch.display()));
    if let Some(opencv) = opencv {
        // conda-forge's libraries need its own C++ library, which is newer than the compiler's.
        configure.arg("-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined");
        configure.arg(format!("-DCMAKE_PREFIX_PATH={}", opencv.display()));
    } else if let Some(nvcc) = &tools.nvcc {
        // PyPI's toolkit has its libraries where nvcc does not look.
        configure.arg(format!("-DCMAKE_CUDA_FLAGS=-L{}", nvcc.with_file_name("../lib").display()));
        configure.arg(format!("-DCMAKE_CUDA_COMPILER={}", nvcc.display()));
    }
    configure.read()?;
    tools.command("cmake").arg("--build").arg(&build).arg("--target").args(targets).read()?;
    Ok(build)
}

/// The programs that test it, and the example. They use a GPU if there is one.
pub fn programs(tools: &Tools) -> Result<Vec<PathBuf>> {
    let build = build(tools, "debian", None, &["all"])?;
    let tests =
        fs::read_dir(&build)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with("test_"));
    let tests: Vec<_> = tests.map(|entry| entry.path()).collect();
    ensure!(!tests.is_empty(), "no test of cv::cuda was built");
    Ok(tests.into_iter().chain([build.join("example/cv_cuda")]).collect())
}

/// It needs a GPU. [`programs`] builds it, if there is an nvcc.
pub fn own_kernel() -> PathBuf {
    folder("debian/own_kernel")
}

fn benchmark(tools: &Tools) -> Result<Command> {
    let (build, photograph) = (build(tools, "debian", None, &["cv_cuda_bench"])?, folder("photograph.ppm"));
    write_ppm(&root().join("tools/conformance/photograph.jpg"), &photograph)?;
    let mut command = tools.command(build.join("cv_cuda_bench"));
    command.arg(photograph);
    Ok(command)
}

pub fn bench(arguments: &[&str]) -> Result<()> {
    ensure!(is_installed(), "libopencv-dev is not installed");
    benchmark(&Tools::for_tests()?)?.args(arguments).run()
}

pub fn check_debian(tools: &Tools) -> Result<Outcome> {
    if !is_installed() {
        return Ok(Outcome::Skipped("libopencv-dev is not installed"));
    }
    let with_own_layer = |source| programs::build_with(source, true, &samples::OPENCV_OPTIONS);
    let on_mats = [with_own_layer("examples/opencv.cpp")?, with_own_layer("tests_c/opencv_types.cpp")?];
    for program in on_mats.into_iter().chain(programs(tools)?) {
        tools.command(program).env("OXPP_BACKEND", "cpu").run()?;
    }
    benchmark(tools)?.args(["", "96x64"]).env("OXPP_BACKEND", "cpu").read()?;
    tools.command("bash").arg("tests_c/opencv/linking/run.sh").arg(folder("prefix")).run()?;
    Ok(Outcome::Passed)
}

/// The example and the tests of the core, whose header differs between OpenCV's releases.
pub fn check_conda(tools: &Tools) -> Result<Outcome> {
    if !tools.command("micromamba").arg("--version").works() {
        return Ok(Outcome::Skipped("micromamba is not installed"));
    }
    for release in CONDA_RELEASES {
        let name = format!("conda-opencv{release}");
        let opencv = tools::directory().join(&name);
        if !opencv.join(format!("lib/cmake/opencv{release}")).is_dir() {
            let mut create = tools.command("micromamba");
            create.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(&opencv);
            create.arg(format!("libopencv={release}")).run()?;
        }
        let build = build(tools, &name, Some(&opencv), &["cv_cuda", "test_core"])?;
        for program in ["example/cv_cuda", "test_core"] {
            tools.command(build.join(program)).env("OXPP_BACKEND", "cpu").run()?;
        }
    }
    Ok(Outcome::Passed)
}
