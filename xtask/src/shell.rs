//! Paths and processes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use oxpp_kernel_build::architectures;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Cargo's target directory, which holds this program in `debug/`.
pub fn target() -> PathBuf {
    let program = std::env::current_exe().ok();
    program.as_deref().and_then(|path| path.ancestors().nth(2)).map_or_else(|| root().join("target"), Path::to_owned)
}

pub fn release() -> PathBuf {
    target().join("release")
}

pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root()).args(arguments.split(' '));
    set_build_environment(&mut command);
    command
}

/// For a command that may start cargo.
pub fn set_build_environment(command: &mut Command) {
    /// Without a GPU, one architecture shows that the kernels compile. The GPU tests are run on this one.
    static ARCHITECTURE: LazyLock<Option<&str>> = LazyLock::new(|| architectures::present().is_empty().then_some("90"));
    if let (None, Some(architecture)) = (std::env::var_os("OXPP_CUDA_ARCHS"), *ARCHITECTURE) {
        command.env("OXPP_CUDA_ARCHS", architecture);
    }
    if std::env::var_os("OXPP_KERNEL_CACHE").is_none() {
        command.env("OXPP_KERNEL_CACHE", target().join("kernels"));
    }
    // Cargo sets these for this program, and build scripts that watch them would run again.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
}

pub trait Run {
    /// Runs it, and fails if it does.
    fn run(&mut self) -> Result<()>;
    /// The same, and returns what it printed.
    fn read(&mut self) -> Result<String>;
    /// Whether it runs and succeeds, in silence.
    fn works(&mut self) -> bool;
}

fn words(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot run {:?}", self.get_program()))?;
        ensure!(status.success(), "`{}` ended with {status}", words(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output =
            self.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {:?}", self.get_program()))?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        ensure!(output.status.success(), "{text}`{}` ended with {}", words(self), output.status);
        Ok(text)
    }

    fn works(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}

/// Copies a tree, less its build outputs and hidden files.
pub fn copy_sources(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        let generated = ["CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|mark| path.join(mark).exists());
        if generated
            || path == target()
            || path == root().join("target")
            || name == "__pycache__"
            || name.to_string_lossy().starts_with('.')
        {
            continue;
        }
        if path.is_dir() {
            copy_sources(&path, &to.join(name))?;
        } else {
            fs::copy(&path, to.join(name))?;
        }
    }
    Ok(())
}
