//! The tests of oxpp.h's functions for any type, which are in `tests_c/operations`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use oxpp_ffi_generator::Interface;

use crate::programs;
use crate::shell::{Run, root};
use crate::tools::Tools;

fn sources() -> Result<Vec<PathBuf>> {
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

/// They must pass, and call every such function.
pub fn check(tools: &Tools) -> Result<()> {
    let text = sources()?.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    let words: Vec<_> = text.split(|character: char| !character.is_alphanumeric()).collect();
    let functions = Interface::whole().map_err(|error| anyhow!(error))?.functions;
    let names = functions.iter().map(|function| function.name.as_str());
    let untested: Vec<_> =
        names.filter(|name| name.starts_with("oxpp") && !name.contains('_') && !words.contains(name)).collect();
    ensure!(untested.is_empty(), "no test in tests_c/operations calls {untested:?}");
    build()?.into_iter().try_for_each(|program| tools.command(program).env("OXPP_BACKEND", "cpu").run())
}
