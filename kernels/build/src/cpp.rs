//! Writes the CUDA C++ side: the modules' entry points, and what Rust declares for both languages.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{self, Kernel, Kind, Module, Operand, Signature};
use crate::declarations::{self, Declarations, Item};

fn header_of(item: &Item) -> String {
    format!("declared/{}/{}.cuh", item.package, item.module)
}

/// A header for each top-level Rust module, so that a change recompiles only the kernels that include it.
pub fn declaration_headers(all: &Declarations) -> BTreeMap<String, String> {
    let (mut headers, mut done) = (BTreeMap::new(), BTreeSet::new());
    all.0.iter().for_each(|item| declare(item, all, &mut done, &mut headers));
    headers
}

/// Each item follows those that it names.
fn declare<'a>(
    item: &'a Item,
    all: &'a Declarations,
    done: &mut BTreeSet<(&'a str, &'a str)>,
    headers: &mut BTreeMap<String, String>,
) {
    if !done.insert((&item.package, &item.head.name)) {
        return;
    }
    let (mut text, name) = (String::new(), &item.head.name);
    let uses = item.members.iter().map(|member| &member.type_name).chain(&item.head.value);
    for other in uses.flat_map(|text| all.named_in(text)) {
        declare(other, all, done, headers);
        if header_of(other) != header_of(item) {
            text += &format!("#include <{}>\n", header_of(other));
        }
    }
    let valued = |member: &declarations::Member| {
        member.name.clone() + &member.value.as_ref().map(|value| format!(" = {value}")).unwrap_or_default()
    };
    let members = item.members.iter();
    text += &match item.kind {
        declarations::Kind::Constant => format!("constexpr int {};\n", valued(&item.head)),
        declarations::Kind::Enum => {
            format!("enum class {name} : u32 {{ {} }};\n", members.map(valued).collect::<Vec<_>>().join(", "))
        }
        declarations::Kind::Struct => {
            let fields: String = members.map(|member| field(&member.type_name, &member.name)).collect();
            format!("struct {name} {{\n{fields}}};\n")
        }
    };
    *headers.entry(header_of(item)).or_insert_with(|| "#pragma once\n#include <base/scalars.cuh>\n".into()) += &text;
}

fn field(type_name: &str, name: &str) -> String {
    match type_name.strip_prefix('[').and_then(|array| array.strip_suffix(']')?.rsplit_once("; ")) {
        Some((element, length)) => field(element, &format!("{name}[{}]", length.replace(" as usize", ""))),
        None => format!("    {} {name};\n", type_name.replace("*mut u8", "u8*")),
    }
}

pub fn module_source(module: &Module) -> String {
    let entries: String = module.kernels.iter().map(entry_point).collect();
    format!("#include <{}>\n{entries}", module.header)
}

/// The fused loop's choice among the `step` rows.
pub fn steps_source(modules: &[Module]) -> String {
    let (mut includes, mut cases) = (BTreeSet::new(), String::new());
    for (code, (module, kernel, signature)) in catalog::steps(modules).enumerate() {
        includes.insert(format!("#include <{}>\n", module.header));
        let operands: Vec<_> = [&signature.output].into_iter().chain(&signature.inputs).map(operand_type).collect();
        cases += &format!(
            "    case {code}: return thread.template step<{}, {}, {}>();\n",
            kernel.spelling(),
            map_settings(kernel),
            operands.join(", ")
        );
    }
    format!(
        "#pragma once\n{}DEVICE void run_step(u32 code, auto& thread) {{\n    switch (code) {{\n{cases}    \
         default: __builtin_unreachable();\n    }}\n}}\n",
        String::from_iter(includes)
    )
}

fn entry_point(kernel: &Kernel) -> String {
    let (bounds, params, call) = match &kernel.kind {
        Kind::Plain { params, bounds } => {
            // Rust's `()` adds no bytes, and an empty member would in C++.
            let params = if kernel.settings.as_deref() == Some("()") { params.clone() } else { kernel.params(params) };
            (bounds.as_str(), params, format!("{}::run", kernel.spelling()))
        }
        Kind::Map(signature) => {
            let pads = signature.inputs.iter().any(|input| input.role == "Padded");
            let bounds = if pads { "MAP_THREADS, PADDED_BLOCKS" } else { "MAP_THREADS" };
            (bounds, "MapParams".into(), map_instance(kernel, signature))
        }
    };
    let bounds = match bounds.split_once(',') {
        Some((threads, blocks)) => format!("{threads}, fitting_blocks({threads},{blocks})"),
        None => bounds.to_owned(),
    };
    format!(
        "extern \"C\" __global__ void __launch_bounds__({bounds}) {}(const __grid_constant__ {params} params) {{\n    \
         {call}(params);\n}}\n",
        kernel.symbol()
    )
}

fn map_settings(kernel: &Kernel) -> &str {
    kernel.settings.as_deref().unwrap_or("NoSettings")
}

fn map_instance(kernel: &Kernel, signature: &Signature) -> String {
    let shape = format!("{}, {}", signature.chunk_units(), signature.unroll());
    let loaded = |(index, input)| format!(", Loaded<{}, {shape}, {index}>", operand_type(input));
    let inputs: String = signature.inputs.iter().enumerate().map(loaded).collect();
    format!(
        "map<{}, {}, {}, {shape}{inputs}>",
        kernel.spelling(),
        map_settings(kernel),
        operand_type(&signature.output)
    )
}

fn operand_type(operand: &Operand) -> String {
    match operand.lanes {
        Some(lanes) => format!("{}<Vec<{}, {lanes}>>", operand.role, operand.scalar),
        None => format!("{}<{}>", operand.role, operand.scalar),
    }
}
