use crate::form::Form;
use crate::records::Record;
use crate::{Error, arguments};

/// One exported function.
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// The header that declares it, without `.h`.
    pub header: String,
    /// Its definition in Rust.
    pub source: String,
}

pub fn expand(family: &Record, header: &str, kinds: &[Record]) -> Result<Vec<Function>, Error> {
    let names = family.heads.iter().flat_map(|pattern| expand_braces(pattern));
    names
        .map(|name| Ok(Function { source: definition(&name, header, family, kinds)?, name, header: header.into() }))
        .collect()
}

/// As a shell does: `a{b,c}{,d}` is ab, abd, ac and acd.
fn expand_braces(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.into()];
    };
    choices.split(',').flat_map(|choice| expand_braces(&format!("{before}{choice}{after}"))).collect()
}

fn definition(name: &str, header: &str, family: &Record, kinds: &[Record]) -> Result<String, Error> {
    let form = Form::of(name, header)?;
    let takes = family.field("takes").ok_or("no `takes` line")?;
    let words = takes.split_whitespace().chain(name.ends_with("_Ctx").then_some("stream"));
    let mut arguments = words.map(|word| arguments::resolve(word, &form, kinds)).collect::<Result<Vec<_>, _>>()?;

    let (mut parameters, mut arrays) = (Vec::new(), Vec::new());
    for parameter in arguments.iter().flat_map(|argument| &argument.parameters) {
        // A pointer to an array type, `*const [f64; 3]`, has brackets of its own.
        let (declaration, length) =
            parameter.rsplit_once('[').filter(|(_, length)| !length.contains(';')).unwrap_or((parameter, ""));
        if let Some(length) = length.strip_suffix(']') {
            arrays.push(format!("[{};{length}]", declaration.split(':').next().unwrap_or_default()));
        }
        parameters.push(declaration);
    }
    let parameters = parameters.join(", ");
    let arrays = if arrays.is_empty() {
        String::new()
    } else {
        format!("/// cbindgen:ptrs-as-arrays=[{}]\n", arrays.join(", "))
    };

    arguments.sort_by_key(|argument| !argument.early);
    let statements: String = arguments.iter().map(|argument| format!("        {}\n", argument.statement)).collect();
    let call = form.fill(&family.field("calls").ok_or("no `calls` line")?);
    let (returns, guard) =
        family.field("returns").map_or(("NppStatus".into(), "guard"), |pointer| (form.fill(&pointer), "guard_pointer"));
    Ok(format!(
        "{doc}{arrays}#[unsafe(no_mangle)]\npub unsafe extern \"C\" fn {name}({parameters}) -> {returns} {{\n    \
         // SAFETY: the C caller vouches for its pointers and its stream.\n    \
         {guard}(\"{name}\", &mut |call| unsafe {{\n{statements}        Ok({call}?)\n    }})\n}}\n",
        doc = family.doc,
    ))
}
