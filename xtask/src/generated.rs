//! The committed files that are made from the tables.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use oxpp_ffi_generator::Interface;

use crate::shell::{Run, release, root};
use crate::{coverage, cpp_ops, headers, licences, supported, type_tables};

/// Every symbol that a release has exported, for `oxpp-check` too. Generating only adds to it, so one that disappears is
/// noticed.
const SYMBOLS: &str = "check/symbols.txt";

fn listed_symbols() -> Result<BTreeSet<String>> {
    Ok(fs::read_to_string(root().join(SYMBOLS))?.lines().map(String::from).collect())
}

fn files() -> Result<Vec<(PathBuf, String)>> {
    let interface = Interface::whole(&root().join("ffi")).map_err(|error| anyhow!(error))?;
    let headers = headers::all(&interface)?;
    let declared = declared(headers.iter().map(|(_, text)| text));
    let page = coverage::page(&declared)?;
    let symbols = listed_symbols()?.union(&declared).flat_map(|name| [name.as_str(), "\n"]).collect();
    let (tables, own_header) = (type_tables::read()?, headers.iter().find(|(name, _)| *name == "oxpp.h"));
    let operations = cpp_ops::header(&interface, &own_header.context("there is no oxpp.h")?.1, &tables)?;
    let headers = headers.into_iter().map(|(name, text)| (root().join("include").join(name), text));
    let others = [
        ("docs/functions.md", page),
        (licences::PAGE, licences::page()?),
        (SYMBOLS, symbols),
        (supported::HEADER, supported::header(&tables)?),
        (cpp_ops::HEADER, operations),
    ];
    Ok(headers.chain(others.map(|(path, text)| (root().join(path), text))).collect())
}

/// The functions that C headers declare. cbindgen starts each on a line of its own.
fn declared<'a>(headers: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    let lines = headers.flat_map(|text| text.lines()).filter(|line| line.starts_with(char::is_alphabetic));
    let lines = lines.filter(|line| !line.starts_with("static ") && !line.starts_with("extern void (*"));
    lines.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next().map(String::from)).collect()
}

pub fn write() -> Result<()> {
    files()?.into_iter().try_for_each(|(path, text)| Ok(fs::write(path, text)?))
}

/// They must be fresh, and declare exactly what the library exports.
pub fn check() -> Result<()> {
    let files = files()?;
    for (path, text) in &files {
        ensure!(
            fs::read_to_string(path).ok().as_ref() == Some(text),
            "{} is stale: run `cargo xtask generate`",
            path.display()
        );
    }
    let declared =
        declared(files.iter().filter(|(path, _)| path.extension() == Some("h".as_ref())).map(|(_, text)| text));
    let symbols = Command::new("nm").args(["-D", "--defined-only"]).arg(release().join("liboxpp.so")).read()?;
    let exported: BTreeSet<String> =
        symbols.lines().filter_map(|line| line.split(' ').next_back().map(String::from)).collect();
    let differing: Vec<_> = declared.symmetric_difference(&exported).collect();
    ensure!(differing.is_empty(), "declared or exported, but not both: {differing:?}");
    let gone: Vec<_> = listed_symbols()?.into_iter().filter(|name| !exported.contains(name)).collect();
    ensure!(gone.is_empty(), "{SYMBOLS} has symbols that are no longer exported, and programs may need: {gone:?}");
    println!("{} functions are declared and exported", exported.len());
    Ok(())
}
