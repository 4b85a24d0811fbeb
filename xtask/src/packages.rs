//! Makes the packages that need no Rust to use, and tries those and the crates as a user would.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cargo, copy_sources, root, target};
use crate::tools::Tools;
use crate::{consumers, licences};

/// What a file of GPU code starts with: its mark, its version and the size of its header.
const FATBIN: &[u8] = b"\x50\xed\x55\xba\x01\0\x10\0";

/// Writes a .tar.gz and a .deb into `output`. `options` are CMake's.
pub fn make(tools: &Tools, output: &Path, options: &[&str]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [build, notices] = ["build", "third-party-notices.txt"].map(|name| scratch.path().join(name));
    fs::write(&notices, licences::notices()?)?;
    let mut all = vec![
        format!("-DOXPP_CARGO_TARGET_DIR={}", target().display()),
        format!("-DOXPP_NOTICES={}", notices.display()),
        "-DCMAKE_INSTALL_LIBDIR=lib".into(),
        // Debian's packages of NPP own /usr/include/npp.h.
        "-DCMAKE_INSTALL_INCLUDEDIR=include/oxpp".into(),
    ];
    all.extend(options.iter().map(|&option| option.into()));
    consumers::configure_and_build(tools, root(), &build, &all)?;
    tools.command("cpack").current_dir(&build).arg("-B").arg(output).run()?;
    Ok(fs::remove_dir_all(output.join("_CPack_Packages"))?)
}

fn matches(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    Ok(glob::glob(&format!("{folder}/{pattern}"))?.collect::<Result<_, _>>()?)
}

/// Installs each package, and builds a C program on it.
pub fn check(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [made, unpacked, system] = ["made", "unpacked", "system"].map(|name| scratch.path().join(name));
    // The `installed` step has the static library, which would take most of the time here.
    make(tools, &made, &["-DOXPP_STATIC=OFF"])?;
    let package = |pattern| matches(&made, pattern)?.pop().context("a package is missing");

    fs::create_dir(&unpacked)?;
    tools
        .command("tar")
        .args(["--strip-components=1", "-xf"])
        .arg(package("*.tar.gz")?)
        .arg("-C")
        .arg(&unpacked)
        .run()?;
    fs::create_dir_all(system.join("var/lib/dpkg"))?;
    let mut dpkg = tools.command("dpkg");
    dpkg.arg(format!("--root={}", system.display())).args(["--log=/dev/null", "--force-not-root", "--force-bad-path"]);
    // The folder has no C library, but the programs use this machine's.
    dpkg.args(["--ignore-depends=libc6,libgcc-s1", "--install"]).arg(package("*.deb")?).run()?;

    for prefix in [unpacked, system.join("usr")] {
        ensure!(matches(&prefix, "include/*.h")?.is_empty(), "headers would collide with NVIDIA's");
        ensure!(matches(&prefix, "lib/libnpp*")?.is_empty(), "libraries would collide with NVIDIA's");
        ensure!(fs::read_to_string(prefix.join("share/doc/oxpp/third-party-notices.txt"))?.contains("===== rayon "));
        consumers::by_pkg_config(tools, &prefix)?;
        let options = [format!("-DCMAKE_PREFIX_PATH={}", prefix.display()), "-DOXPP_LEFT_OUT=static".into()];
        consumers::build_and_test(tools, tempfile::tempdir()?.path(), &options)?;
    }
    Ok(())
}

/// Builds and runs a Rust program on `oxpp-core`: from the packaged crates, and from a git URL.
pub fn check_crates(tools: &Tools) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [packaged, registry] = ["packaged", "registry"].map(|name| scratch.path().join(name));
    // The program's build verifies them.
    let mut package =
        cargo("package --quiet --workspace --exclude xtask --exclude oxpp-testing --allow-dirty --no-verify");
    package.arg("--target-dir").arg(&packaged).run()?;
    tools.command("cp").arg("-rs").arg(consumers::vendor()?).arg(&registry).run()?;
    for archive in matches(&packaged, "package/*.crate")? {
        tools.command("tar").arg("-xf").arg(&archive).arg("-C").arg(&registry).run()?;
        let folder = registry.join(archive.file_stem().context("a crate has a name")?);
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(
                fs::read(folder.join(licence))? == fs::read(root().join(licence))?,
                "{folder:?} has another {licence}"
            );
        }
        fs::write(folder.join(".cargo-checksum.json"), r#"{"files": {}}"#)?;
    }

    let from_git = format!("{{ git = \"{}\" }}", consumers::snapshot(tools, scratch.path())?);
    for dependency in [concat!("\"", env!("CARGO_PKG_VERSION"), "\""), &from_git] {
        let program = scratch.path().join("program");
        copy_sources(&root().join("tests_c/crate_user"), &program)?;
        let manifest = fs::read_to_string(program.join("Cargo.toml.in"))?;
        fs::write(program.join("Cargo.toml"), manifest.replace("@DEPENDENCY@", dependency))?;
        let mut run = cargo("run --quiet --config source.crates-io.replace-with='packaged' --config");
        run.arg(format!("source.packaged.directory='{}'", registry.display())).current_dir(&program);
        run.env("CARGO_HOME", scratch.path().join("home")).env("CARGO_TARGET_DIR", program.join("target"));
        run.envs(tools.nvcc.iter().map(|nvcc| ("NVCC", nvcc))).run()?;
        let bytes = fs::read(program.join("target/debug/crate-user"))?;
        let has_kernels = bytes.windows(FATBIN.len()).any(|start| start == FATBIN);
        ensure!(has_kernels == tools.nvcc.is_some(), "whether the program has kernels: {has_kernels}");
    }
    Ok(())
}
