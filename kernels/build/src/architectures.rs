//! Chooses the GPUs that get machine code.

use std::collections::BTreeSet;
use std::process::Command;

use crate::nvcc::{Nvcc, stdout_of};
use crate::{Result, variable};

/// Every build has PTX for it, which the driver compiles for any later GPU.
pub const OLDEST: u32 = 75;
/// Turing to Blackwell. Machine code also runs on later cards of its major version.
const MAJOR: [u32; 5] = [75, 80, 90, 100, 120];
/// Orin, and Thor under both of its numbers. They take only their own machine code.
const JETSON: [u32; 3] = [87, 101, 110];

fn parse(word: &str) -> Option<u32> {
    word.trim_start_matches("sm_").replace('.', "").parse().ok().filter(|&number| number >= OLDEST)
}

/// The compute capabilities of this machine's GPUs: 86 is 8.6.
pub fn present() -> BTreeSet<u32> {
    let listed = stdout_of(Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv,noheader"]));
    listed.unwrap_or_default().split_whitespace().filter_map(parse).collect()
}

/// `OXPP_CUDA_ARCHS`, or else this machine's GPUs, or else all.
pub(crate) fn for_build(nvcc: &Nvcc) -> Result<BTreeSet<u32>> {
    let supported = stdout_of(Command::new(&nvcc.path).arg("--list-gpu-code"))?;
    let supported = supported.split_whitespace().filter_map(parse).collect();
    let present = if variable("HOST") == variable("TARGET") { present() } else { BTreeSet::new() };
    let is_arm = variable("CARGO_CFG_TARGET_ARCH").as_deref() == Some("aarch64");
    choose(&variable("OXPP_CUDA_ARCHS").unwrap_or_default(), &supported, &present, is_arm)
}

fn choose(named: &str, supported: &BTreeSet<u32>, present: &BTreeSet<u32>, is_arm: bool) -> Result<BTreeSet<u32>> {
    let all = &MAJOR.into_iter().chain(JETSON.into_iter().filter(|_| is_arm)).collect() & supported;
    let mut chosen = BTreeSet::new();
    for word in named.to_lowercase().split([',', ';', ' ', '"', '\'', '\r']).filter(|word| !word.is_empty()) {
        match parse(word) {
            Some(number) if supported.contains(&number) => _ = chosen.insert(number),
            None if word == "all" => chosen.extend(&all),
            _ => return Err(format!("OXPP_CUDA_ARCHS holds `{word}`; this nvcc takes `all`, or {supported:?}").into()),
        }
    }
    Ok([chosen, present & supported].into_iter().find(|set| !set.is_empty()).unwrap_or(all))
}

#[cfg(test)]
mod tests {
    fn chosen(named: &str, present: &[u32], is_arm: bool) -> Option<Vec<u32>> {
        let supported = [75, 80, 86, 87, 89, 90, 100, 110, 120].into();
        super::choose(named, &supported, &present.iter().copied().collect(), is_arm).ok().map(Vec::from_iter)
    }

    #[test]
    fn a_machine_without_a_gpu_builds_for_all() {
        assert_eq!(chosen("", &[], false).unwrap(), [75, 80, 90, 100, 120]);
        assert_eq!(chosen("", &[], true).unwrap(), [75, 80, 87, 90, 100, 110, 120]);
        assert_eq!(chosen("", &[86, 130], false).unwrap(), [86]);
    }

    #[test]
    fn the_variable_is_read_as_people_type_it() {
        assert_eq!(chosen("'8.6; SM_90'\r", &[75], false).unwrap(), [86, 90]);
        assert_eq!(chosen("All,89", &[75], false).unwrap(), [75, 80, 89, 90, 100, 120]);
        assert_eq!(
            [chosen("61", &[], false), chosen("91", &[], false), chosen("hopper", &[], false)],
            [None, None, None]
        );
    }
}
