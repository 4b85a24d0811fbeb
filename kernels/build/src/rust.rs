//! Writes the Rust side: a family's embedded fatbins, and a type for each kernel.

use std::collections::BTreeSet;

use crate::catalog::{Kernel, Kind, Module, Operand};
use crate::declarations::Declarations;

/// `release` is nvcc's version, or `None` if there is none.
pub fn compiler_source(release: Option<(u32, u32)>, architectures: &BTreeSet<u32>) -> String {
    format!(
        "/// Whether this build holds the kernels.\npub const COMPILED: bool = {};\n\
         /// Whether it was asked not to, by `OXPP_CUDA=off`.\npub const CPU_ONLY: bool = {};\n\
         /// The compiler's version, in CUDA's form: 12030 is 12.3.\npub const CUDA_VERSION: u32 = {};\n\
         /// The compute capabilities that have machine code: 86 is 8.6.\npub const ARCHITECTURES: &[i32] = &{:?};\n\
         /// Whether a kernel's parameters may exceed 4 KiB.\npub const LONG_PARAMETERS: bool = {};\n",
        release.is_some(),
        std::env::var("OXPP_CUDA").is_ok_and(|switch| switch == "off"),
        release.map_or(0, |(major, minor)| 1000 * major + 10 * minor),
        Vec::from_iter(architectures),
        release >= Some((12, 1)),
    )
}

pub fn catalog_source(modules: &[Module], declarations: &Declarations, family: &str, is_compiled: bool) -> String {
    let (mut text, mut declared) = (String::new(), BTreeSet::new());
    for module in modules {
        let (name, count) = (module.name.to_uppercase(), module.kernels.len());
        let bytes = if is_compiled { format!("*include_bytes!(\"{}.fatbin\")", module.name) } else { "[]".into() };
        text += &format!(
            "static {name}_HANDLES: Handles<[Handle; {count}]> = Handles::new();\n\
             static {name}_FATBIN: &Fatbin<[u8]> = &Fatbin({bytes});\n\
             static {name}_MODULE: Module = Module::new({name}_FATBIN, || &{name}_HANDLES);\n"
        );
        for (index, kernel) in module.kernels.iter().enumerate() {
            if declared.insert(&kernel.operation) {
                text += &marker_type(kernel);
            }
            text += &instance(kernel, &format!("Kernel::new(&{name}_MODULE, {index}, c\"{}\")", kernel.symbol()));
        }
    }
    let import = |item: &crate::declarations::Item| {
        let package = if item.package == family { "crate".into() } else { format!("oxpp_{}", item.package) };
        format!("use {package}::{}::{};\n", item.module, item.head.name)
    };
    let imports: BTreeSet<_> = declarations.named_in(&text).map(import).collect();
    format!(
        "use oxpp_base::cuda::kernel::*;\nuse oxpp_base::{{Complex, f16}};\n\
         use oxpp_loops::map::{{AsStep, MapKernel, MapShape, Unit}};\n{}{text}",
        String::from_iter(imports)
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
    let name = ["i16", "i32", "i64", "f32", "f64"]
        .iter()
        .fold(kernel.spelling(), |name, part| name.replace(&format!("c{part}"), &format!("Complex<{part}>")));
    let (descriptor, value) = match &kernel.kind {
        Kind::Plain { params, .. } => (format!("Kernel<{}>", kernel.params(params)), format!("unsafe {{ {entry} }}")),
        Kind::Map(signature) => {
            let inputs: Vec<_> = signature.inputs.iter().map(unit).collect();
            let fetches = signature.inputs.iter().any(|input| input.role == "ImageOrConstant");
            let step = signature.step.map_or("None".into(), |code| {
                format!("Some(AsStep {{ code: {code}, fetches: {fetches}, fused: &crate::fused::KERNELS }})")
            });
            let value = format!(
                "unsafe {{ MapKernel::new(MapShape {{ kernel: const {{ &{entry} }}, inputs: &[{}], outputs: &[{}; {}], \
                 warp_units: {}, step: {step} }}) }}",
                inputs.join(", "),
                unit(&signature.output),
                signature.output.planes(),
                32 * signature.chunk_units() * signature.unroll(),
            );
            (format!("MapKernel<{}>", kernel.settings.as_deref().unwrap_or("()")), value)
        }
    };
    format!(
        "impl {name} {{\n    // SAFETY: the entry point was written from the same row.\n    \
         pub const KERNEL: &'static {descriptor} = &{value};\n}}\n"
    )
}

fn unit(operand: &Operand) -> String {
    let half = operand.scalar == "f16";
    format!("Unit {{ scalar_bytes: {}, lanes: {}, half: {half} }}", operand.scalar_bytes, operand.plane_lanes())
}
