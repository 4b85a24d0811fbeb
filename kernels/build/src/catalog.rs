//! Parses a family's catalog, whose format `kernels/README.md` describes.

use std::fs;
use std::path::Path;

use crate::Result;

pub struct Module {
    pub name: String,
    pub header: String,
    pub kernels: Vec<Kernel>,
}

pub struct Kernel {
    pub operation: String,
    /// Template arguments: scalar types, numbers and constants.
    pub arguments: Vec<String>,
    /// The struct of its operation's settings, if it has any.
    pub settings: Option<String>,
    pub kind: Kind,
}

pub enum Kind {
    /// It brings its own loop.
    Plain {
        params: String,
        bounds: String,
    },
    Map(Signature),
}

pub struct Signature {
    pub inputs: Vec<Operand>,
    pub output: Operand,
    /// Its number among the fused loop's steps, if it is one.
    pub step: Option<usize>,
}

pub struct Operand {
    /// The C++ template that loads or stores it.
    pub role: &'static str,
    pub scalar: String,
    pub scalar_bytes: usize,
    /// `None` for a bare scalar.
    pub lanes: Option<usize>,
}

impl Kernel {
    pub fn symbol(&self) -> String {
        format!("oxpp_{}", [std::slice::from_ref(&self.operation), &self.arguments].concat().join("_"))
    }

    /// The type of its one parameter, in both languages.
    pub fn params(&self, of_loop: &str) -> String {
        self.settings.as_ref().map_or(of_loop.into(), |settings| format!("WithSettings<{of_loop}, {settings}>"))
    }

    /// The same in both languages.
    pub fn spelling(&self) -> String {
        match self.arguments.as_slice() {
            [] => self.operation.clone(),
            arguments => format!("{}<{}>", self.operation, arguments.join(", ")),
        }
    }
}

impl Operand {
    pub fn planes(&self) -> usize {
        if self.role == "Planar" { self.lanes.unwrap_or(1) } else { 1 }
    }

    /// Scalars at one place of one plane.
    pub fn plane_lanes(&self) -> usize {
        self.lanes.unwrap_or(1) / self.planes()
    }

    /// The bytes that a thread holds for each unit.
    fn least_bytes(&self) -> usize {
        if self.role == "Strided" { self.scalar_bytes } else { self.unit_bytes() }
    }

    fn unit_bytes(&self) -> usize {
        self.scalar_bytes * self.plane_lanes()
    }
}

impl Signature {
    fn in_memory(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().filter(|input| input.role != "Constant").chain([&self.output])
    }

    /// Units in a thread's chunk: the fewest that are whole words of every operand, and whole
    /// 16-byte accesses of the widest.
    pub fn chunk_units(&self) -> usize {
        let widest = self.in_memory().map(Operand::unit_bytes).max().unwrap_or(1);
        let fits = |units: &usize| {
            (units * widest).is_multiple_of(16)
                && self
                    .inputs
                    .iter()
                    .chain([&self.output])
                    .all(|operand| (units * operand.least_bytes()).is_multiple_of(4))
        };
        [1, 2, 4, 8].into_iter().find(fits).unwrap_or(16)
    }

    /// Chunks for each thread. It takes 16 bytes of loads in flight a thread to keep memory busy.
    pub fn unroll(&self) -> usize {
        let images = self.inputs.iter().filter(|input| input.role != "Constant");
        let loaded = self.chunk_units() * images.map(Operand::unit_bytes).sum::<usize>();
        // With nothing to load, it takes several stores to repay starting a thread.
        if loaded == 0 { 4 } else { 16_usize.div_ceil(loaded) }
    }
}

pub fn read(path: &Path) -> Result<Vec<Module>> {
    let (mut modules, family) = (Vec::new(), path.parent().and_then(Path::file_name).unwrap_or_default());
    for (number, line) in fs::read_to_string(path)?.lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if !line.is_empty() {
            parse_line(line, &family.to_string_lossy(), &mut modules)
                .map_err(|error| format!("{}:{}: {error}", path.display(), number + 1))?;
        }
    }
    Ok(modules)
}

/// The `step` rows, in the order of their numbers.
pub fn steps(modules: &[Module]) -> impl Iterator<Item = (&Module, &Kernel, &Signature)> {
    let kernels = modules.iter().flat_map(|module| module.kernels.iter().map(move |kernel| (module, kernel)));
    kernels.filter_map(|(module, kernel)| match &kernel.kind {
        Kind::Map(signature) if signature.step.is_some() => Some((module, kernel, signature)),
        _ => None,
    })
}

fn parse_line(line: &str, family: &str, modules: &mut Vec<Module>) -> Result<()> {
    let (keyword, rest) = line.split_once(' ').ok_or("a keyword stands alone")?;
    if keyword == "module" {
        let (name, header) = rest.split_once(' ').ok_or("a module needs a name and a header")?;
        if modules.iter().any(|module| module.name == name) {
            return Err(format!("there is already a module {name}").into());
        }
        let header = format!("families/{family}/{}", header.trim());
        modules.push(Module { name: name.into(), header, kernels: Vec::new() });
        return Ok(());
    }
    let mut next_step = steps(modules).count()..;
    let module = modules.last_mut().ok_or("a kernel comes before the first module")?;
    for instance in expand(rest)? {
        let (spelling, signature) = instance.split_once(':').unwrap_or((&instance, ""));
        let (spelling, settings) = spelling.split_once(" with ").map_or((spelling, None), |(a, b)| (a, Some(b.into())));
        let mut words = spelling.split(['<', ',', '>', ' ']).filter(|word| !word.is_empty()).map(String::from);
        let kind = match keyword {
            "kernel" => {
                let (params, bounds) = signature.split_once(',').ok_or("a kernel needs `: params, bounds`")?;
                Kind::Plain { params: params.trim().into(), bounds: bounds.trim().into() }
            }
            "map" => Kind::Map(parse_signature(signature)?),
            "step" => Kind::Map(Signature { step: next_step.next(), ..parse_signature(signature)? }),
            _ => return Err(format!("{keyword} is not a loop").into()),
        };
        module.kernels.push(Kernel {
            operation: words.next().ok_or("no operation")?,
            arguments: words.collect(),
            settings,
            kind,
        });
    }
    Ok(())
}

/// One copy of the row for each combination of its `for $T in ...` clauses.
fn expand(row: &str) -> Result<Vec<String>> {
    let mut clauses = row.split(" for ");
    let mut instances = vec![clauses.next().unwrap_or_default().to_owned()];
    for clause in clauses {
        let (variable, values) = clause.split_once(" in ").ok_or("`for` without `in`")?;
        let substitute =
            |text: &String| values.split_whitespace().map(|value| text.replace(variable, value)).collect::<Vec<_>>();
        instances = instances.iter().flat_map(substitute).collect();
    }
    Ok(instances)
}

fn parse_signature(text: &str) -> Result<Signature> {
    let (inputs, output) = text.split_once("->").ok_or("a map needs `: inputs -> output`")?;
    let input_roles = [("", "Image"), ("const", "Constant"), ("either", "ImageOrConstant"), ("padded", "Padded")];
    Ok(Signature {
        inputs: inputs.split(',').map(|input| parse_operand(input, &input_roles)).collect::<Result<_>>()?,
        output: parse_operand(
            output,
            &[("", "Dense"), ("planar", "Planar"), ("sparse", "Sparse"), ("strided", "Strided")],
        )?,
        step: None,
    })
}

fn parse_operand(text: &str, roles: &[(&str, &'static str)]) -> Result<Operand> {
    let (word, unit) = text.trim().split_once(' ').unwrap_or(("", text.trim()));
    let role = roles.iter().find(|role| role.0 == word).ok_or_else(|| format!("`{word}` cannot stand here"))?.1;
    let (scalar, lanes) = match unit.split_once('x') {
        Some((scalar, lanes)) => (scalar, Some(lanes.parse()?)),
        None => unit.strip_prefix('c').map_or((unit, None), |part| (part, Some(2))),
    };
    let bits: usize = scalar.get(1..).unwrap_or_default().parse().map_err(|_| format!("`{scalar}` is not a type"))?;
    Ok(Operand { role, scalar: scalar.into(), scalar_bytes: bits / 8, lanes })
}
