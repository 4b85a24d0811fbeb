//! Writes the `catalog` module: the embedded fatbins, and a type for each kernel.

use std::collections::BTreeSet;

use crate::catalog::{Kernel, Kind, Module, Operand};

/// `release` is nvcc's version, or `None` if nothing was compiled.
pub fn catalog_source(modules: &[Module], release: Option<(u32, u32)>, architectures: &BTreeSet<u32>) -> String {
    let mut text = format!(
        "use half::f16;\nuse crate::params::*;\nuse crate::*;\n\
         /// Whether this build holds the kernels.\npub const COMPILED: bool = {};\n\
         /// Whether it was asked not to, by `OXPP_CUDA=off`.\npub const CPU_ONLY: bool = {};\n\
         /// The compiler's version, in CUDA's form: 12030 is 12.3.\npub const CUDA_VERSION: u32 = {};\n\
         /// The compute capabilities that have machine code: 86 is 8.6.\npub const ARCHITECTURES: &[i32] = &{:?};\n\
         /// Whether a kernel's parameters may exceed 4 KiB.\npub const LONG_PARAMETERS: bool = {};\n\
         /// How many modules there are.\npub const MODULE_COUNT: usize = {};\n\
         #[repr(align(16))]\nstruct Aligned<T: ?Sized>(T);\n",
        release.is_some(),
        std::env::var("OXPP_CUDA").is_ok_and(|switch| switch == "off"),
        release.map_or(0, |(major, minor)| 1000 * major + 10 * minor),
        Vec::from_iter(architectures),
        release >= Some((12, 1)),
        modules.len(),
    );
    let (mut kernels, mut declared) = (Vec::new(), BTreeSet::new());
    for (index, module) in modules.iter().enumerate() {
        let bytes = match release {
            Some(_) => format!("*include_bytes!(\"{}.fatbin\")", module.name),
            None => "[]".into(),
        };
        text += &format!("static IMAGE_{index}: &Aligned<[u8]> = &Aligned({bytes});\n");
        text += &format!("static MODULE_{index}: Module = Module {{ index: {index}, image: &IMAGE_{index}.0 }};\n");
        for kernel in &module.kernels {
            if declared.insert(&kernel.operation) {
                text += &marker_type(kernel);
            }
            let number = kernels.len();
            text += &format!(
                "static KERNEL_{number}: Kernel = Kernel {{ index: {number}, module: &MODULE_{index}, name: c\"{}\" }};\n",
                kernel.symbol()
            );
            kernels.push(format!("&KERNEL_{number}"));
            text += &instance(kernel, &kernels[number]);
        }
    }
    text + &format!(
        "/// How many kernels there are.\npub const KERNEL_COUNT: usize = {};\n\
         /// Every kernel.\npub static KERNELS: [&Kernel; KERNEL_COUNT] = [{}];\n",
        kernels.len(),
        kernels.join(", ")
    )
}

fn marker_type(kernel: &Kernel) -> String {
    let (mut parameters, mut fields) = (Vec::new(), Vec::new());
    for (index, argument) in kernel.arguments.iter().enumerate() {
        if argument.parse::<usize>().is_ok() {
            parameters.push(format!("const N{index}: usize"));
        } else if argument.starts_with(char::is_uppercase) {
            parameters.push(format!("const N{index}: u32"));
        } else {
            parameters.push(format!("T{index}"));
            fields.push(format!("pub T{index}"));
        }
    }
    let name = &kernel.operation;
    format!("/// Names the `{name}` kernels.\npub struct {name}<{}>({});\n", parameters.join(", "), fields.join(", "))
}

fn instance(kernel: &Kernel, entry: &str) -> String {
    let name = ["i16", "i32", "f32"]
        .iter()
        .fold(kernel.spelling(), |name, part| name.replace(&format!("c{part}"), &format!("Complex<{part}>")));
    let (interface, descriptor, value) = match &kernel.kind {
        Kind::Plain { params, .. } => {
            return format!("impl Instance<{params}> for {name} {{ const KERNEL: &'static Kernel = {entry}; }}\n");
        }
        Kind::Map(signature) => {
            let inputs: Vec<_> = signature.inputs.iter().map(unit).collect();
            let fetches = signature.inputs.iter().any(|input| input.role == "ImageOrConstant");
            let step = signature
                .step
                .map_or("None".into(), |code| format!("Some(AsStep {{ code: {code}, fetches: {fetches} }})"));
            let value = format!(
                "&MapKernel {{ kernel: {entry}, inputs: &[{}], outputs: &[{}; {}], warp_units: {}, step: {step} }}",
                inputs.join(", "),
                unit(&signature.output),
                signature.output.planes(),
                32 * signature.chunk_units() * signature.unroll(),
            );
            ("MapInstance", "MapKernel", value)
        }
        Kind::Transpose(side) => {
            ("TransposeInstance", "TransposeKernel", format!("&TransposeKernel {{ kernel: {entry}, side: {side} }}"))
        }
        Kind::Separable => ("SeparableInstance", "Kernel", entry.into()),
    };
    format!("impl {interface} for {name} {{ const KERNEL: &'static {descriptor} = {value}; }}\n")
}

fn unit(operand: &Operand) -> String {
    let half = operand.scalar == "f16";
    format!("Unit {{ scalar_bytes: {}, lanes: {}, half: {half} }}", operand.scalar_bytes, operand.plane_lanes())
}
