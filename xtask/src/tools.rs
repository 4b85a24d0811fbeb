//! Finds the tools that builds and tests need, and fetches missing ones from PyPI into `target/tools`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use oxpp_kernel_build::{Nvcc, driver_release};

use crate::shell::{Run, cargo, root, set_build_environment};

const NVCC_PACKAGES: [&str; 5] = [
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
];
/// A release for each kind of NPP's headers. Two have CUDA's headers and runtime too.
const TOOLKIT_PACKAGES: [(&str, &[&str]); 5] = [
    ("11.8", &["nvidia-npp-cu11==11.8.0.86"]),
    ("12.2", &["nvidia-npp-cu12==12.2.1.4"]),
    ("13.4", &["nvidia-npp==13.2.0.93"]),
    ("13.0", &["nvidia-npp==13.0.1.2", "nvidia-cuda-runtime==13.0.96", "nvidia-cuda-crt==13.0.88"]),
    ("12.4", &["nvidia-npp-cu12==12.2.5.30", "nvidia-cuda-runtime-cu12==12.4.127", "nvidia-cuda-nvcc-cu12==12.4.131"]),
];
/// A program, and the package that has it.
const PROGRAMS: [(&str, &str); 4] =
    [("cmake", "cmake>=3.20"), ("ninja", "ninja"), ("pkg-config", "pkgconf"), ("ruff", "ruff")];

/// The libraries that give the right values.
const PEER_PACKAGES: [&str; 3] = ["pillow<14", "opencv-python-headless<6", "scipy<2"];

pub struct Tools {
    /// `None` if `OXPP_CUDA` is `off`.
    pub nvcc: Option<PathBuf>,
}

pub fn directory() -> PathBuf {
    root().join("target/tools")
}

fn fetch(packages: &[&str], into: &Path) -> Result<()> {
    eprintln!("Fetching {} into {}", packages.join(", "), into.display());
    let pip = ["-m", "pip", "install", "--quiet", "--upgrade", "--only-binary=:all:", "--target"];
    Command::new("python3")
        .args(pip)
        .arg(into)
        .args(packages)
        .env("PIP_ROOT_USER_ACTION", "ignore")
        .run()
        .context("pip could not fetch them")
}

impl Tools {
    pub fn for_building() -> Result<Self> {
        if env::var("OXPP_CUDA").is_ok_and(|switch| switch == "off") {
            return Ok(Self { nvcc: None });
        }
        if Nvcc::find(root()).is_err() && env::var_os("NVCC").is_none_or(|name| name.is_empty()) {
            // PyPI has no whole nvcc of an earlier CUDA.
            Nvcc::suits(13, driver_release())
                .map_err(|error| anyhow!("{error}. OXPP_CUDA=off builds for the CPU alone."))?;
            fetch(&NVCC_PACKAGES, &directory())?;
            // An earlier build for the CPU alone would not notice the new compiler.
            cargo("clean --quiet --release --package oxpp-base").run()?;
        }
        Ok(Self { nvcc: Some(Nvcc::find(root()).map_err(|error| anyhow!(error))?.path) })
    }

    pub fn for_tests() -> Result<Self> {
        let tools = Self::for_building()?;
        for (program, package) in PROGRAMS {
            if !tools.command(program).arg("--version").works() {
                // pip replaces a target's whole `bin`, so each program has its own.
                fetch(&[package], &directory().join(program))?;
            }
        }
        if !tools
            .command("python3")
            .args(["-c", "import numpy; assert int(numpy.__version__.split('.')[0]) >= 2"])
            .works()
        {
            fetch(&["numpy>=2"], &directory().join("numpy"))?;
        }
        Ok(tools)
    }

    /// Python, with Pillow, OpenCV and SciPy.
    pub fn python_with_peers(&self) -> Result<Command> {
        if !self.command("python3").args(["-c", "import PIL, cv2, scipy"]).works() {
            fetch(&PEER_PACKAGES, &directory().join("peers"))?;
        }
        Ok(self.command("python3"))
    }

    /// The folder that holds one of NVIDIA's packages for each release.
    pub fn nvidia_toolkits(&self) -> Result<PathBuf> {
        let toolkits = directory().join("toolkits");
        for (release, packages) in TOOLKIT_PACKAGES {
            if !toolkits.join(release).is_dir() {
                fetch(packages, &toolkits.join(release))?;
            }
        }
        Ok(toolkits)
    }

    /// A command that sees the fetched tools.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        self.command_within(&[], program)
    }

    /// The same, with the programs of these folders of `target/tools` too.
    pub fn command_within(&self, more: &[&str], program: impl AsRef<std::ffi::OsStr>) -> Command {
        let names = PROGRAMS.iter().map(|(program, _)| *program).chain(["numpy", "peers"]).chain(more.iter().copied());
        let homes: Vec<_> = names.map(|name| directory().join(name)).filter(|home| home.is_dir()).collect();
        let prepend = |variable: &str, paths: Vec<PathBuf>| {
            let inherited = env::var_os(variable).filter(|value| !value.is_empty());
            env::join_paths(paths.into_iter().chain(inherited.iter().flat_map(env::split_paths))).unwrap_or_default()
        };
        let mut command = Command::new(program);
        command.current_dir(root()).env("PATH", prepend("PATH", homes.iter().map(|home| home.join("bin")).collect()));
        // Cargo points this at its own outputs, which would hide a program's wrong run path.
        command.env("PYTHONPATH", prepend("PYTHONPATH", homes)).env("LD_LIBRARY_PATH", users_library_path());
        set_build_environment(&mut command);
        command
    }

    pub fn build_library(&self) -> Result<()> {
        cargo("build --release").run()
    }
}

fn users_library_path() -> std::ffi::OsString {
    let paths = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&paths).filter(|path| !path.starts_with(crate::shell::target())))
        .unwrap_or_default()
}
