//! The tests of oxpp.h's functions for any type, which are in `tests_c/operations`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use oxpp_ffi_generator::Interface;

use crate::shell::{Run, root, target};
use crate::tools::Tools;
use crate::{programs, settings};

pub fn sources() -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(root().join("tests_c/operations"))?.flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.extension() == Some("c".as_ref())).collect())
}

/// Each program's name starts with `operations_`.
pub fn build() -> Result<Vec<PathBuf>> {
    let build = |source: &PathBuf| {
        let built = programs::build(&source.to_string_lossy(), true)?;
        let named = built.with_file_name(format!("operations_{}", built.file_name().unwrap_or_default().display()));
        fs::rename(built, &named)?;
        Ok(named)
    };
    sources()?.iter().map(build).collect()
}

/// Writes a program that reads each default through the header's struct, so that it fails if C's layout is not Rust's.
fn defaults_program(functions: &[&str]) -> Result<PathBuf> {
    let mut checks = String::new();
    for function in functions {
        let settings = format!("{}Settings", function.trim_start_matches("oxpp").trim_end_matches("Defaults"));
        let conditions = settings::default_conditions(&settings, &format!("{function}()"))?;
        ensure!(!conditions.is_empty(), "{settings} has no default that a test can read");
        checks.extend(conditions.iter().map(|condition| format!("    CHECK({condition});\n")));
    }
    let (source, helpers) = (target().join("defaults.c"), root().join("tests_c/operations/images.h"));
    fs::write(&source, format!("#include {helpers:?}\nint main(void) {{\n{checks}    return 0;\n}}\n"))?;
    programs::build(&source.to_string_lossy(), true)
}

/// They must pass, and call every such function.
pub fn check(tools: &Tools) -> Result<()> {
    let text = sources()?.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    let words: Vec<_> = text.split(|character: char| !character.is_alphanumeric()).collect();
    let functions = Interface::whole(&root().join("ffi")).map_err(|error| anyhow!(error))?.functions;
    let names = functions.iter().map(|function| function.name.as_str());
    let ours = names.filter(|name| name.starts_with("oxpp") && !name.contains('_'));
    let (defaults, mut untested): (Vec<_>, Vec<_>) = ours.partition(|name| name.ends_with("Defaults"));
    untested.retain(|name| !words.contains(name));
    ensure!(untested.is_empty(), "no test in tests_c/operations calls {untested:?}");
    build()?
        .into_iter()
        .chain([defaults_program(&defaults)?])
        .try_for_each(|program| tools.command(program).env("OXPP_BACKEND", "cpu").run())
}
