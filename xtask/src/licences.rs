//! The licences of the crates that are compiled into the libraries and `oxpp-check`, by the lock file.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::consumers;
use crate::shell::{Run, cargo, root};

pub const PAGE: &str = "docs/licences.md";
/// The page's own text ends here.
const TABLE: &str = "| Crate | Version | Licence |\n";

/// Each one's name, version and licence, on any system.
fn crates() -> Result<BTreeSet<[String; 3]>> {
    let mut tree = cargo("tree --locked --target all --edges normal,no-proc-macro --prefix none --no-dedupe");
    let lines = tree.args(["--format", "{p}|{l}"]).read()?;
    let fields = |line: &str| {
        let (package, licence) = line.split_once('|')?;
        let (name, version) = package.split_once(" v")?;
        Some([name, version, licence].map(String::from))
    };
    Ok(lines.lines().filter(|line| !line.starts_with("oxpp")).filter_map(fields).collect())
}

pub fn page() -> Result<String> {
    let old = fs::read_to_string(root().join(PAGE))?;
    let rows: String = crates()?.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    Ok(format!("{}{TABLE}|---|---|---|\n{rows}", old.split_once(TABLE).context("the page has no table")?.0))
}

/// The crates' own licence files.
pub fn notices() -> Result<String> {
    let vendored = consumers::vendor()?;
    let mut text = String::from(
        "oxpp's binaries hold code of Rust's standard library (MIT OR Apache-2.0), and of these crates.\n",
    );
    for [name, version, licence] in crates()? {
        let files = fs::read_dir(vendored.join(format!("{name}-{version}")))?.flatten().map(|entry| entry.path());
        let is_licence =
            |file: &str| ["LICEN", "COPY", "NOTICE"].iter().any(|start| file.to_uppercase().starts_with(start));
        let files: BTreeSet<_> = files
            .filter(|path| path.is_file() && is_licence(&path.file_name().unwrap_or_default().to_string_lossy()))
            .collect();
        ensure!(!files.is_empty(), "{name} {version} has no licence file");
        for file in files {
            text += &format!("\n===== {name} {version}: {licence}\n\n{}", fs::read_to_string(file)?);
        }
    }
    Ok(text)
}
