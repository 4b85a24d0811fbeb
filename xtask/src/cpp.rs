//! The tests of oxpp's own C++ layer.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, root, target};
use crate::tools::Tools;
use crate::{cpp_ops, programs};

const REFUSED: &str = "tests_c/refused.cpp";
const LONGEST_REFUSAL: usize = 16;

pub fn check(tools: &Tools) -> Result<()> {
    for source in ["tests_c/layer.cpp", "tests_c/ops.cpp", "tests_c/kernel_helpers.cpp", "examples/images.cpp"] {
        tools.command(programs::build(source, true)?).env("OXPP_BACKEND", "cpu").run()?;
    }
    every_operation_links()?;
    let cases = fs::read_to_string(root().join(REFUSED))?.matches("if CASE == ").count();
    (1..=cases).try_for_each(|case| is_refused_briefly(case).with_context(|| format!("case {case} of {REFUSED}")))
}

/// A template that nothing uses is hardly compiled.
fn every_operation_links() -> Result<()> {
    let header = fs::read_to_string(root().join(cpp_ops::HEADER))?;
    let instance = |definition: &str| {
        let (parameters, rest) = definition.split_once(">\nvoid ")?;
        let (name, types) = (rest.split_once('(')?.0, vec!["OxppImage&"; parameters.matches("class ").count()]);
        Some(format!("auto* use_{name} = &oxpp::ops::{name}<{}>;\n", types.join(", ")))
    };
    let instances: Option<String> = header.split("\ntemplate <").skip(1).map(instance).collect();
    let (source, instances) = (target().join("every_operation.cpp"), instances.context("a template has no function")?);
    fs::write(&source, format!("#include <oxpp/ops.hpp>\n{instances}int main() {{}}\n"))?;
    programs::build_with(&source.to_string_lossy(), true, &["-O0"]).map(drop)
}

fn is_refused_briefly(case: usize) -> Result<()> {
    let mut compiler = programs::compiler(true)?;
    let output = compiler.args(["-fsyntax-only", &format!("-DCASE={case}")]).arg(root().join(REFUSED)).output()?;
    let message = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<_> = message.lines().filter(|line| line.contains("error: ")).collect();
    let is_one_assertion = matches!(errors[..], [only] if only.contains("static") && only.contains("oxpp"));
    ensure!(is_one_assertion && message.lines().count() <= LONGEST_REFUSAL, "the compiler said:\n{message}");
    Ok(())
}
