//! Writes the page that says which of NPP's functions exist.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use anyhow::Result;

use crate::shell::root;

const LIBRARIES: [(&str, &str); 11] = [
    ("nppc", "Core"),
    ("nppisu", "Allocation"),
    ("nppial", "Arithmetic and logic"),
    ("nppitc", "Thresholds and comparisons"),
    ("nppidei", "Data exchange"),
    ("nppif", "Filters"),
    ("nppim", "Morphology"),
    ("nppicc", "Colour"),
    ("nppig", "Geometry"),
    ("nppist", "Statistics"),
    ("npps", "Signals"),
];

/// A function's name up to its types: `nppiThreshold_GTVal_8u_C1R_Ctx` is in `nppiThreshold_GTVal`.
fn family(name: &str) -> String {
    let words =
        name.split('_').take_while(|word| !word.starts_with(|first: char| first.is_ascii_digit()) && *word != "Ctx");
    words.collect::<Vec<_>>().join("_")
}

pub fn page(declared: &BTreeSet<String>) -> Result<String> {
    // By library and family: how many exist, and how many NPP has.
    let mut counts: BTreeMap<&str, BTreeMap<String, (usize, usize)>> = BTreeMap::new();
    let mut newer = 0;
    let api = fs::read_to_string(root().join("tools/conformance/api.tsv"))?;
    for mut fields in api.lines().skip(1).map(|line| line.split('\t')) {
        let (name, library) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        // After its type and its parameters, a function that NPP 13.0 lacks has the release that brought it.
        newer += usize::from(fields.nth(2).is_some());
        let count = counts.entry(library).or_default().entry(family(name)).or_default();
        *count = (count.0 + usize::from(declared.contains(name)), count.1 + 1);
    }
    let total = |families: &BTreeMap<String, (usize, usize)>| {
        families.values().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1))
    };
    let (ours, all) = counts.values().map(total).fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));

    let mut page = format!(
        "# Functions\n\noxpp has {ours} of NPP 13's {all} functions, of which {newer} came after NPP 13.0.\n\
         Each one that it has works on the GPU and on the CPU, whichever release it stands in for.\n\
         A number is how many forms a family has. `cargo xtask generate` writes this page.\n\n\
         | Library | Area | In oxpp | In NPP |\n|---|---|--:|--:|\n"
    );
    for (library, area) in LIBRARIES {
        let (ours, all) = total(&counts[library]);
        writeln!(page, "| {library} | {area} | {ours} | {all} |")?;
    }
    for (library, area) in LIBRARIES {
        writeln!(page, "\n## {area}")?;
        for (label, present) in [("Present", true), ("Not yet", false)] {
            let entry = |(name, &(ours, all)): (&String, &(usize, usize))| match if present { ours } else { all - ours }
            {
                0 => None,
                some if some < all => Some(format!("{name} ({some} of {all})")),
                _ => Some(format!("{name} ({all})")),
            };
            let entries: Vec<_> = counts[library].iter().filter_map(entry).collect();
            if !entries.is_empty() {
                writeln!(page, "\n**{label}:** {}", entries.join(", "))?;
            }
        }
    }
    Ok(page)
}
