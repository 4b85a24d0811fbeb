//! The library in processes as they really are: threaded, forked, long-lived, and with drivers good and bad.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::programs;
use crate::shell::{Run, release, root, target};
use crate::tools::Tools;

const DRIVER: &str = "libcuda.so.1";
/// The mock's options, whether it has a GPU, and a part of the reason that oxpp must give.
const UNUSABLE_DRIVERS: [(&[&str], [&str; 2]); 6] = [
    (&["-DINIT_CODE=34"], ["absent", "cuInit failed with an unknown error (34)"]),
    (&["-DINIT_CODE=100"], ["absent", "CUDA_ERROR_NO_DEVICE"]),
    (&["-DINIT_CODE=803"], ["present", "(803)"]),
    (&["-DVERSION=11080", "-DCUDA_11"], ["present", "the driver is for CUDA 11.8"]),
    (&["-DVERSION=11080"], ["present", "the driver is for CUDA 11.8"]),
    (&["-DMAJOR=6"], ["present", "compute capability 6.0"]),
];

pub fn check(tools: &Tools) -> Result<()> {
    tools.command(programs::build("tests_c/process.c", false)?).arg(release().join("liboxpp.so")).run()?;
    for source in ["tests_c/threads.c", "tests_c/leaks.c", "tests_c/guest.c", "tests_c/exhaustion.c"] {
        tools.command(programs::build(source, true)?).run()?;
    }
    drivers(tools)
}

fn drivers(tools: &Tools) -> Result<()> {
    let (unusable, usable) =
        (programs::build("tests_c/driver/unusable.c", true)?, programs::build("tests_c/driver/usable.c", true)?);
    let with_driver = |program: &Path| -> Command {
        let mut command = tools.command(program);
        command.env("LD_LIBRARY_PATH", driver_directory());
        command
    };
    // A file that cannot be loaded hides the machine's own driver, if it has one.
    fs::create_dir_all(driver_directory())?;
    fs::write(driver_directory().join(DRIVER), "")?;
    with_driver(&unusable).args(["absent", "is not installed"]).run()?;
    for (options, reason) in UNUSABLE_DRIVERS {
        build_mock(options)?;
        with_driver(&unusable).args(reason).run()?;
    }
    build_mock(&["-DPLATFORMS=1"])?;
    with_driver(&programs::build("tests_c/driver/platforms.c", true)?).run()?;
    build_mock(&[])?;
    with_driver(&usable).run()?;
    let mut misuse = with_driver(Path::new("python3"));
    misuse.args(["-B", "tools/conformance/misuse.py", "--mixed"]).arg(release().join("liboxpp.so")).run()
}

fn driver_directory() -> PathBuf {
    target().join("programs/mock-driver")
}

fn build_mock(options: &[&str]) -> Result<()> {
    let mut compiler = programs::compiler(false)?;
    compiler.args(["-shared", "-fPIC"]).args(options).arg(root().join("tests_c/driver/mock.c"));
    compiler.arg("-o").arg(driver_directory().join(DRIVER)).run()
}
