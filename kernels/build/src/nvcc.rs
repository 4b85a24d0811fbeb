//! Finds NVIDIA's compiler and runs it.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use crate::Result;

/// Where `cargo xtask setup` puts it, from the workspace's root.
const FETCHED_NVCC: &str = "target/tools/nvidia/cu13/bin/nvcc";
const OLDEST_ARCHITECTURE: u32 = 75;
const DEFAULT_ARCHITECTURE: u32 = 90;

/// NVIDIA's compiler, of version 12 or later.
pub struct Nvcc {
    /// The program.
    pub path: PathBuf,
    version: String,
    /// Major and minor.
    pub release: (u32, u32),
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Nvcc {
    /// The one that `NVCC` names, or else the first in `CUDA_HOME`, `PATH` or the workspace's tools.
    pub fn find(workspace: &Path) -> Result<Self> {
        if let Some(named) = variable("NVCC") {
            return Self::at(named.into());
        }
        let home = variable("CUDA_HOME").map(|home| Path::new(&home).join("bin/nvcc"));
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&path).map(|directory| directory.join("nvcc"));
        let mut found = Err("nvcc was not found in NVCC, CUDA_HOME, PATH or target/tools".into());
        for path in home.into_iter().chain(on_path).chain([workspace.join(FETCHED_NVCC)]).filter(|path| path.is_file())
        {
            found = found.or_else(|_| Self::at(path));
        }
        found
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
            Err(reason) if required => {
                Err(format!("OXPP_CUDA is `required`, but {reason}. `cargo xtask setup` fetches it.").into())
            }
            Err(reason) => {
                println!(
                    "cargo::warning={reason}, so this build runs on the CPU only. `cargo xtask setup` fetches it."
                );
                Ok(None)
            }
        }
    }

    pub(crate) fn at(path: PathBuf) -> Result<Self> {
        let version = stdout_of(Command::new(&path).arg("--version"))?;
        let mut numbers = version.split("release ").nth(1).unwrap_or_default().split(['.', ',']).map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major @ 12..)), Some(Ok(minor))) => Ok(Self { path, version, release: (major, minor) }),
            _ => Err(format!("{} is not nvcc 12 or later", path.display()).into()),
        }
    }

    /// OXPP_CUDA_ARCHS, or else this machine's GPUs, or else the default.
    pub(crate) fn architectures(&self) -> Result<BTreeSet<u32>> {
        let parse = |word: &str| word.trim_start_matches("sm_").replace('.', "").parse::<u32>().ok();
        if let Some(list) = variable("OXPP_CUDA_ARCHS") {
            let checked = |word| {
                let refusal = || format!("OXPP_CUDA_ARCHS holds `{word}`; it takes numbers from 75 up, as in `80,90`");
                parse(word).filter(|&number| number >= OLDEST_ARCHITECTURE).ok_or_else(|| refusal().into())
            };
            return list.split([',', ';', ' ']).filter(|word| !word.is_empty()).map(checked).collect();
        }
        let supported = stdout_of(Command::new(&self.path).arg("--list-gpu-code"))?;
        let supported: BTreeSet<u32> = supported.split_whitespace().filter_map(parse).collect();
        let present = stdout_of(Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv,noheader"]));
        let usable = |number: &u32| *number >= OLDEST_ARCHITECTURE && supported.contains(number);
        let present: BTreeSet<u32> =
            present.unwrap_or_default().split_whitespace().filter_map(parse).filter(usable).collect();
        Ok(if present.is_empty() { [DEFAULT_ARCHITECTURE].into() } else { present })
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
        flags.push(format!("-gencode=arch=compute_{OLDEST_ARCHITECTURE},code=compute_{OLDEST_ARCHITECTURE}"));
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
            let folders = includes.iter().map(|directory| format!("-I{}", directory.display()));
            stdout_of(Command::new(&self.path).args(flags).args(folders).arg(source).arg("-o").arg(fatbin))?;
            fs::write(stamp, digest)?;
        }
        Ok(read)
    }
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
