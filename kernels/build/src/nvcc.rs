//! Finds NVIDIA's compiler and runs it.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use crate::architectures::OLDEST;
use crate::{Result, variable};

/// Where `cargo xtask setup` puts it, from the workspace's root.
const FETCHED: &str = "target/tools/nvidia/cu13/bin";

/// NVIDIA's compiler, of version 12 or later.
pub struct Nvcc {
    /// The program.
    pub path: PathBuf,
    version: String,
    /// Major and minor.
    pub release: (u32, u32),
}

/// The major and minor version that follow `mark`.
fn version_after(text: &str, mark: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split_once(mark)?.1.trim_start().split(|character: char| !character.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The newest CUDA that this machine's driver runs, if it has one.
pub fn driver_release() -> Option<(u32, u32)> {
    version_after(&stdout_of(&mut Command::new("nvidia-smi")).ok()?, "CUDA Version:")
}

pub(crate) fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Nvcc {
    /// The one that `NVCC` names, or else the first in `CUDA_HOME`, `PATH` or the workspace's tools whose
    /// kernels this machine's driver can load. A build that names its architectures may be for another machine.
    pub fn find(workspace: &Path) -> Result<Self> {
        if let Some(named) = variable("NVCC") {
            return Self::at(named.into());
        }
        let home = variable("CUDA_HOME").map(|home| Path::new(&home).join("bin"));
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = home.into_iter().chain(env::split_paths(&path)).chain([workspace.join(FETCHED)]);
        let driver = driver_release().filter(|_| variable("OXPP_CUDA_ARCHS").is_none());
        let mut found = Err(
            "nvcc was not found in NVCC, CUDA_HOME, PATH or target/tools, where `cargo xtask setup` puts it".into(),
        );
        for path in folders.map(|folder| folder.join(format!("nvcc{}", env::consts::EXE_SUFFIX))) {
            if path.is_file() {
                found = found
                    .or_else(|_| Self::at(path).and_then(|nvcc| Self::suits(nvcc.release.0, driver).map(|()| nvcc)));
            }
        }
        found
    }

    /// Whether that driver can load what an nvcc of this major version makes.
    pub fn suits(major: u32, driver: Option<(u32, u32)>) -> Result<()> {
        let remedy = match driver {
            Some((own, minor)) if own < 12 => format!("is for CUDA {own}.{minor}. Install one for CUDA 12 or later"),
            Some((own, minor)) if own < major => format!(
                "is for CUDA {own}.{minor}. Update it, or install the nvcc of CUDA {own} (NVIDIA's package \
                 cuda-nvcc-{own}-{minor}, or conda-forge's cuda-nvcc={own}.{minor}) and name it in NVCC"
            ),
            _ => return Ok(()),
        };
        Err(format!("the kernels of nvcc {major} would not load, because this machine's driver {remedy}").into())
    }

    /// `None` means a build for the CPU alone.
    pub(crate) fn for_build(workspace: &Path) -> Result<Option<Self>> {
        let required = match variable("OXPP_CUDA").as_deref() {
            None | Some("auto") => false,
            Some("required") => true,
            Some("off") => return Ok(None),
            Some(other) => return Err(format!("OXPP_CUDA is `{other}`; it must be auto, required or off").into()),
        };
        match Self::find(workspace) {
            Ok(nvcc) => Ok(Some(nvcc)),
            Err(reason) if variable("NVCC").is_some() => Err(reason),
            Err(reason) if required => Err(format!("OXPP_CUDA is `required`, but {reason}").into()),
            Err(reason) => {
                println!("cargo::warning=this build runs on the CPU only: {reason}");
                Ok(None)
            }
        }
    }

    pub(crate) fn at(path: PathBuf) -> Result<Self> {
        let version = stdout_of(Command::new(&path).arg("--version"))?;
        match version_after(&version, "release ") {
            Some(release @ (12.., _)) => Ok(Self { path, version, release }),
            _ => Err(format!("{} is not nvcc 12 or later", path.display()).into()),
        }
    }

    /// Makes `x.fatbin` from each `x.cu`, unless nothing that it is made from has changed. Returns the files
    /// that they are made from.
    pub(crate) fn compile_all<'a>(
        &self,
        sources: &[PathBuf],
        architectures: impl Iterator<Item = &'a str>,
        includes: &[PathBuf],
    ) -> Result<BTreeSet<PathBuf>> {
        // Rust never fuses a * b + c, so the kernels may not either.
        let mut flags = ["--fatbin", "-std=c++20", "-fmad=false", "-Xfatbin=-compress-all"].map(String::from).to_vec();
        flags.push(format!("-gencode=arch=compute_{OLDEST},code=compute_{OLDEST}"));
        flags.extend(architectures.map(|number| format!("-gencode=arch=compute_{number},code=sm_{number}")));
        if self.release >= (12, 4) {
            // Otherwise the fused loop chooses each step by a tree of branches.
            flags.push("--jump-table-density=50".into());
        }
        println!("cargo::rerun-if-env-changed=OXPP_DENY_WARNINGS");
        if variable("OXPP_DENY_WARNINGS").is_some() {
            flags.extend(["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"].map(String::from));
        }

        let next = AtomicUsize::new(0);
        let work = || -> Result<BTreeSet<PathBuf>> {
            let mut read = BTreeSet::new();
            while let Some(source) = sources.get(next.fetch_add(1, Ordering::Relaxed)) {
                read.append(&mut self.compile(source, &flags, includes)?);
            }
            Ok(read)
        };
        let jobs: usize = env::var("NUM_JOBS")?.parse()?;
        thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            let finished = workers.into_iter().map(|worker| worker.join().map_err(|_| "a compile job panicked")?);
            Ok(finished.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    fn compile(&self, source: &Path, flags: &[String], includes: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
        let (mut hasher, mut read) = (DefaultHasher::new(), BTreeSet::new());
        (&self.version, flags).hash(&mut hasher);
        hash_with_includes(source, includes, &mut read, &mut hasher)?;
        let (fatbin, stamp) = (source.with_extension("fatbin"), source.with_extension("stamp"));
        let digest = hasher.finish().to_string();
        if !fatbin.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&digest) {
            fs::write(&stamp, "")?;
            let cached = variable("OXPP_KERNEL_CACHE").map(|cache| Path::new(&cache).join(&digest));
            if cached.as_ref().is_none_or(|cached| fs::copy(cached, &fatbin).is_err()) {
                let folders = includes.iter().map(|directory| format!("-I{}", directory.display()));
                stdout_of(Command::new(&self.path).args(flags).args(folders).arg(source).arg("-o").arg(&fatbin))?;
                cached.map(|cached| keep(&fatbin, &cached)).transpose()?;
            }
            fs::write(stamp, digest)?;
        }
        Ok(read)
    }
}

/// Another build may be reading the cache, so the copy appears whole.
fn keep(fatbin: &Path, cached: &Path) -> Result<()> {
    let partial = cached.with_extension(std::process::id().to_string());
    fs::create_dir_all(cached.parent().ok_or("OXPP_KERNEL_CACHE is no folder")?)?;
    fs::copy(fatbin, &partial)?;
    Ok(fs::rename(partial, cached)?)
}

fn hash_with_includes(
    file: &Path,
    includes: &[PathBuf],
    seen: &mut BTreeSet<PathBuf>,
    hasher: &mut DefaultHasher,
) -> Result<()> {
    if !seen.insert(file.canonicalize()?) {
        return Ok(());
    }
    let text = fs::read_to_string(file)?;
    text.lines().filter(|line| !line.trim_start().starts_with("//")).for_each(|line| line.hash(hasher));
    for name in text.lines().filter_map(|line| line.strip_prefix("#include ")?.split(['"', '<', '>']).nth(1)) {
        let directories = file.parent().into_iter().chain(includes.iter().map(PathBuf::as_path));
        if let Some(found) = directories.map(|directory| directory.join(name)).find(|path| path.is_file()) {
            hash_with_includes(&found, includes, seen, hasher)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_that_is_too_old_for_the_compiler_is_told_what_to_install() {
        let driver =
            version_after("| NVIDIA-SMI 550.54   Driver Version: 550.54   CUDA Version: 12.4     |", "CUDA Version:");
        assert!(Nvcc::suits(13, driver).unwrap_err().to_string().contains("cuda-nvcc-12-4"));
        assert!(Nvcc::suits(12, Some((11, 8))).unwrap_err().to_string().contains("Install one for CUDA 12"));
        assert!(
            Nvcc::suits(12, driver).is_ok() && Nvcc::suits(12, Some((13, 0))).is_ok() && Nvcc::suits(13, None).is_ok()
        );
    }
}
