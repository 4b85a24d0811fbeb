//! Turns a table's record into exports. Each only passes its arguments and its form to a body, which is compiled once
//! for all the exports whose code reads alike.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Error;
use crate::arguments::{self, Argument};
use crate::form::Form;
use crate::records::Record;

/// The variables that stand for element types.
const ELEMENTS: [&str; 3] = ["$S", "$D", "$K"];

/// One exported function.
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// The header that declares it, without `.h`.
    pub header: String,
    /// Its definition in Rust.
    pub source: String,
    /// The definition of the function that it calls, if a table gives that.
    pub body: Option<String>,
}

pub fn expand(group: &Record, header: &str, kinds: &[Record]) -> Result<Vec<Function>, Error> {
    let (takes, mut forms) = (group.field("takes").ok_or("no `takes` line")?, Vec::new());
    for name in group.heads.iter().flat_map(|pattern| expand_braces(pattern)) {
        let form = Form::of(&name, header)?;
        let words = takes.split_whitespace().chain(name.ends_with("_Ctx").then_some("stream"));
        let arguments = words.map(|word| arguments::resolve(word, &form, kinds)).collect::<Result<Vec<_>, _>>()?;
        forms.push((name, form, arguments));
    }
    let mut parameter_docs = Vec::new();
    for argument in forms.iter().flat_map(|form| &form.2).filter(|argument| !argument.parameters.is_empty()) {
        let names: Vec<_> = argument.parameters.iter().map(|parameter| split(parameter).0).collect();
        let line = format!("/// @param {} {}\n", names.join(","), argument.doc);
        if !parameter_docs.contains(&line) {
            parameter_docs.push(line);
        }
    }
    // The first of a group has the parameters of all its forms.
    let mut doc = group.doc.clone() + &parameter_docs.concat();
    let function = |(name, form, arguments): (String, Form, _)| {
        let (source, body) = definition(&name, &form, group, arguments)?;
        let source = std::mem::replace(&mut doc, group.doc.clone()) + &source;
        Ok(Function { name, header: header.into(), source, body: Some(body) })
    };
    forms.into_iter().map(function).collect()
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

/// A parameter's name, its type, and its length if C declares it as an array.
fn split(parameter: &str) -> (&str, &str, Option<&str>) {
    let (name, rest) = parameter.split_once(": ").unwrap_or((parameter, ""));
    // A pointer to an array type, `*const [f64; 3]`, has brackets of its own.
    match rest.rsplit_once('[').filter(|(_, length)| !length.contains(';')) {
        Some((type_name, length)) => (name, type_name, length.strip_suffix(']')),
        None => (name, rest, None),
    }
}

/// The export, and its body.
fn definition(
    name: &str,
    form: &Form,
    group: &Record,
    mut arguments: Vec<Argument>,
) -> Result<(String, String), Error> {
    let [mut declared, mut erased, mut passed] = [const { String::new() }; 3];
    let mut arrays = Vec::new();
    for (name, type_name, length) in arguments.iter().flat_map(|argument| &argument.parameters).map(|text| split(text))
    {
        let (seen, value) = match ELEMENTS.into_iter().find(|element| type_name.ends_with(element)) {
            Some(element) if element == type_name => ("AnyValues".into(), format!("one_value({name})")),
            Some(element) => (type_name.replace(element, "c_void"), format!("{name} as _")),
            None => (type_name.into(), name.into()),
        };
        declared += &form.fill(&format!("{name}: {type_name}, "));
        erased += &form.fill(&format!("{name}: {seen}, "));
        passed += &format!("{value}, ");
        arrays.extend(length.map(|length| form.fill(&format!("[{name};{length}]"))));
    }
    let arrays = if arrays.is_empty() {
        String::new()
    } else {
        format!("/// cbindgen:ptrs-as-arrays=[{}]\n", arrays.join(", "))
    };

    arguments.sort_by_key(|argument| !argument.early);
    let statements: String = arguments.iter().map(|argument| format!("        {}\n", argument.statement)).collect();
    let call = form.fill(&group.field("calls").ok_or("no `calls` line")?);
    let (returns, guard) =
        group.field("returns").map_or(("NppStatus".into(), "guard"), |pointer| (form.fill(&pointer), "guard_pointer"));
    // The form comes last, so that the arguments stay in their registers.
    let body = format!(
        "({erased}form: &'static Form) -> {returns} {{\n    \
         // SAFETY: each pointer is null or leads to what its parameter's comment says, and the stream is live.\n    \
         {guard}(form.name, &mut |call| unsafe {{\n{statements}        Ok({call}?)\n    }})\n}}\n"
    );
    let mut hasher = DefaultHasher::new();
    body.hash(&mut hasher);
    let (body_name, [src, dst]) = (format!("body_{:x}", hasher.finish()), &form.pixels);
    let export = format!(
        "{arrays}#[unsafe(no_mangle)]\npub unsafe extern \"C\" fn {name}({}) -> {returns} {{\n    \
         // SAFETY: the body takes the same pointers, to the form's types.\n    \
         unsafe {{ {body_name}({passed}const {{ &Form {{ name: \"{name}\", src: {src}, dst: {dst} }} }}) }}\n}}\n",
        declared.trim_end_matches(", "),
    );
    Ok((export, format!("#[inline(never)]\nunsafe fn {body_name}{body}")))
}

/// `oxppNAMEDefaults`, for each `settings(NAME)` of a record.
pub fn defaults(group: &Record, header: &str) -> Vec<Function> {
    let takes = group.field("takes").unwrap_or_default();
    let names = takes.split_whitespace().filter_map(|word| word.strip_prefix("settings(")?.strip_suffix(')'));
    let function = |name| Function {
        name: format!("oxpp{name}Defaults"),
        header: header.into(),
        source: format!(
            "#[unsafe(no_mangle)]\npub extern \"C\" fn oxpp{name}Defaults() -> Oxpp{name}Settings {{\n    \
             Default::default()\n}}\n"
        ),
        body: Some(format!("type Oxpp{name}Settings = {name}Settings;\n")),
    };
    names.map(function).collect()
}
