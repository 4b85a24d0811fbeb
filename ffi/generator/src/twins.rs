//! NPP's older interface: each `_Ctx` function without its context, which uses `nppSetStream`'s stream.

use std::path::Path;

use crate::{Error, Function};

const START: &str = "extern \"C\" fn ";

/// The exports of one file of a crate's `src/exports`, each with its comments and signature as its source.
pub fn handwritten(path: &Path) -> Result<Vec<Function>, Error> {
    let (text, header) = (std::fs::read_to_string(path)?, path.file_stem().unwrap_or_default().to_string_lossy());
    let function = |item: &str| {
        let name = item.split_once(START)?.1.split_once('(')?.0.into();
        Some(Function { name, header: header.to_string(), source: item.into(), body: None })
    };
    Ok(text.split("\n\n").filter(|item| item.contains("#[unsafe(no_mangle)]")).filter_map(function).collect())
}

/// `module` is the path to the function's own, if it is not beside its twin.
pub fn twin(function: &Function, module: &str) -> Option<Function> {
    let name = function.name.strip_suffix("_Ctx").filter(|name| name.starts_with("npp"))?;
    let (comments, signature) = function.source.split_once(&format!("{START}{}(", function.name))?;
    let (parameters, rest) = signature.split_once(')')?;
    let mut parameters: Vec<_> = parameters.split(',').map(str::trim).filter(|text| !text.is_empty()).collect();
    parameters.pop();
    let arguments: String =
        parameters.iter().filter_map(|text| Some(format!("{}, ", text.split_once(':')?.0))).collect();
    let arrays: String =
        comments.lines().filter(|line| line.starts_with("/// cbindgen:")).flat_map(|line| [line, "\n"]).collect();
    let source = format!(
        "{arrays}#[unsafe(no_mangle)]\npub unsafe {START}{name}({}){}{{\n    \
         // SAFETY: the twin asks the same of these arguments, and the stream is the one that nppSetStream was given.\n    \
         unsafe {{ {module}{name}_Ctx({arguments}current_context()) }}\n}}\n",
        parameters.join(", "),
        rest.split_once('{')?.0,
    );
    Some(Function { name: name.into(), header: function.header.clone(), source, body: None })
}
