//! Writes a module's entry points in CUDA C++.

use std::collections::BTreeSet;

use crate::catalog::{self, Kernel, Kind, Module, Operand, Signature};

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
            "    case {code}: return thread.template step<{}, {}>();\n",
            kernel.spelling(),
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
        Kind::Plain { params, bounds } => (bounds.as_str(), params.as_str(), format!("{}::run", kernel.spelling())),
        Kind::Map(signature) => {
            let pads = signature.inputs.iter().any(|input| input.role == "Padded");
            let bounds = if pads { "MAP_THREADS, PADDED_BLOCKS" } else { "MAP_THREADS" };
            (bounds, "MapParams", map_instance(kernel, signature))
        }
        Kind::Transpose(side) => {
            ("TRANSPOSE_THREADS", "TransposeParams", format!("transpose<{}, {side}>", kernel.arguments.join(", ")))
        }
        Kind::Separable => {
            let call = format!("separable_loop::run<{}>", kernel.arguments.join(", "));
            // A column's window of doubles needs the registers of two blocks.
            let is_wide = kernel.arguments[1..] == ["f64", "2"];
            (
                if is_wide { "SEPARABLE_THREADS, 1" } else { "SEPARABLE_THREADS, SEPARABLE_BLOCKS" },
                "SeparableParams",
                call,
            )
        }
    };
    format!(
        "extern \"C\" __global__ void __launch_bounds__({bounds}) {}(const __grid_constant__ {params} params) {{\n    \
         {call}(params);\n}}\n",
        kernel.symbol()
    )
}

fn map_instance(kernel: &Kernel, signature: &Signature) -> String {
    let shape = format!("{}, {}", signature.chunk_units(), signature.unroll());
    let loaded = |(index, input)| format!(", Loaded<{}, {shape}, {index}>", operand_type(input));
    let inputs: String = signature.inputs.iter().enumerate().map(loaded).collect();
    format!("map<{}, {}, {shape}{inputs}>", kernel.spelling(), operand_type(&signature.output))
}

fn operand_type(operand: &Operand) -> String {
    match operand.lanes {
        Some(lanes) => format!("{}<Vec<{}, {lanes}>>", operand.role, operand.scalar),
        None => format!("{}<{}>", operand.role, operand.scalar),
    }
}
