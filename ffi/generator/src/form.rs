//! What a function's name says about it. `nppiConvert_8u32f_C3R_Ctx` has an operation, its source and
//! destination types, and its layouts and flags. `nppsAdd_16s_ISfs_Ctx` has no layout.

use crate::{Error, colour};

pub struct Form {
    /// The `$NAME`s of a table, longest first, with their values.
    variables: Vec<(&'static str, String)>,
    /// What `when` lines can ask for.
    traits: Vec<&'static str>,
    /// The source's and the destination's `PixelType`, in Rust. They are bytes if the name has none.
    pub pixels: [String; 2],
}

/// Splits `text` before each character at which `starts(previous, character)`.
fn split_before(text: &str, starts: impl Fn(char, char) -> bool) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for character in text.chars() {
        match parts.last_mut() {
            Some(part) if !starts(part.chars().last().unwrap_or(character), character) => part.push(character),
            _ => parts.push(character.into()),
        }
    }
    parts
}

fn pixel(element: &str, layout: &str) -> String {
    let (bits, kind) = element.split_at(element.find(char::is_alphabetic).unwrap_or_default());
    let element = match kind {
        "u" => "U",
        "s" => "I",
        "f" => "F",
        "sc" => "ComplexI",
        _ => "ComplexF",
    };
    // NPP calls a colour and an alpha "one channel".
    format!("PixelType::new(ElementType::{element}{bits}, LayoutType::{})", layout.replace("AC1", "C2"))
}

impl Form {
    pub fn of(name: &str, header: &str) -> Result<Self, Error> {
        let is_colour = header == "nppi_color_conversion";
        let plain = if is_colour { colour::plain_name(name) } else { name.into() };
        let mut words = plain.split('_').skip_while(|word| !word.starts_with(|first: char| first.is_ascii_digit()));
        let types = words.next();
        let shape = match words.next() {
            flags if header.starts_with("npps_") => Some(format!("C1{}", flags.unwrap_or_default())),
            shape => shape.map(String::from),
        };
        let (Some(types), Some(shape)) = (types, shape) else {
            let variables = types.map(|only| ("$D", format!("Npp{only}"))).into_iter().collect();
            return Ok(Self { variables, traits: Vec::new(), pixels: [0, 1].map(|_| pixel("8u", "C1")) });
        };
        let types = split_before(types, |previous, this| !previous.is_ascii_digit() && this.is_ascii_digit());
        let flags = shape.rsplit(|character: char| character.is_ascii_digit()).next().unwrap_or_default();
        let layouts = split_before(&shape[..shape.len() - flags.len()], |previous, _| previous.is_ascii_digit());
        let (Some(source), Some(destination)) = (layouts.first(), layouts.last()) else {
            return Err(format!("{name} has no layout").into());
        };
        let written = |layout: &str| if layout == "AC4" { "3".into() } else { layout[layout.len() - 1..].to_owned() };
        // Planes are images of one channel.
        let interleaved = |layout: &str| if layout.starts_with('P') { "C1".into() } else { layout.to_owned() };
        let pixels = [(&types[0], source), (&types[types.len() - 1], destination)];
        let pixels = pixels.map(|(element, layout)| pixel(element, &interleaved(layout)));
        let mut variables = vec![
            ("$S", format!("Npp{}", types[0])),
            ("$D", format!("Npp{}", types[types.len() - 1])),
            ("$K", format!("Npp{}", types[0].replace("16f", "32f"))),
            ("$N", written(source)),
            ("$W", written(destination)),
            ("$M", destination[destination.len() - 1..].into()),
        ];
        if header.starts_with("npps_") {
            variables.push(("$B", format!("Npp{}", types.get(1).unwrap_or(&types[0]))));
            variables.push(("$P", format!("Npp{}", types[0].trim_end_matches('c'))));
        }
        if is_colour {
            variables.extend(colour::variables(name, [source, destination]));
        }
        let traits = [
            ("in_place", flags.contains('I')),
            ("masked", flags.contains('M')),
            ("scaled", flags.ends_with("Sfs")),
            ("single", written(source) == "1"),
            ("from_planes", source.starts_with('P')),
            ("to_planes", destination.starts_with('P')),
        ];
        let traits = traits.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect();
        Ok(Self { variables, traits, pixels })
    }

    pub fn has(&self, name: &str) -> bool {
        self.traits.contains(&name)
    }

    pub fn fill(&self, template: &str) -> String {
        self.variables.iter().fold(template.into(), |text: String, (name, value)| text.replace(name, value))
    }
}
