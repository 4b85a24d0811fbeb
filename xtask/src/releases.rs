//! What the C headers take from the table of NPP's releases.

#[path = "../../ffi/arguments/src/releases.rs"]
#[allow(dead_code, reason = "the rest is the library's")]
mod table;

use self::table::{DEFAULT_RELEASE, RELEASES, RENUMBERED, Release};

fn header(release: &Release) -> String {
    let [major, minor, patch, build] = release.npp;
    let [count, watershed] = [release.counts_in_ints(), release.watershed_counts_in_ints()]
        .map(|is_int| if is_int { "int" } else { "size_t" });
    let context = if release.histogram_queries_take_context() { " , NppStreamContext nppStreamCtx" } else { "" };
    let status = if release.renumbers_statuses() { "since" } else { "before" };
    // CUDA 12.2 put NPP_CH_P2 before the other planar layouts.
    let planar = if release.cuda < [12, 2] { "(number - 1)" } else { "number" };
    let aligned = if release.cuda < [12, 2] { " OXPP_ALIGNED(bytes)" } else { "" };
    let spare = if release.cuda >= [13, 4] {
        "OXPP_NAMELESS union { unsigned int hWorkspace, nReserved0; }"
    } else {
        "int nReserved0"
    };
    format!(
        "#include <stddef.h>\n\n#define NPP_VER_MAJOR {major}\n#define NPP_VER_MINOR {minor}\n#define NPP_VER_PATCH {patch}\n\
         #define NPP_VER_BUILD {build}\n\n\
         /* What the statistics' size queries write, and a signal's length. */\ntypedef {count} OxppCount;\n\
         typedef {watershed} OxppWatershedCount;\n\
         #define OXPP_HISTOGRAM_CONTEXT{context}\n#define OXPP_STATUS(before, since) {status}\n\
         #define OXPP_PLANAR(number) {planar}\n#define OXPP_SPARE_FIELD {spare}\n\
         #define OXPP_COMPLEX_ALIGNMENT(bytes){aligned}\n"
    )
}

/// The path within `include` and the text of each release's header.
pub fn headers() -> Vec<(String, String)> {
    let default = format!("#include \"{}.{}.h\"\n", DEFAULT_RELEASE[0], DEFAULT_RELEASE[1]);
    let each = RELEASES.iter().map(|release| (release.name(), header(release))).chain([("default".into(), default)]);
    each.map(|(name, text)| (format!("oxpp/releases/{name}.h"), text)).collect()
}

/// A line of one of cbindgen's headers, with those headers' macros for what depends on the release.
pub fn for_any_release(line: &str) -> String {
    let renumbered = RENUMBERED.iter().find(|(name, before, _)| line == format!("  {name} = {before},"));
    match (renumbered, line.split_once(" = ")) {
        (Some((name, before, since)), _) => format!("  {name} = OXPP_STATUS({before}, {since}),"),
        (_, Some((name @ ("  NPP_CH_P3" | "  NPP_CH_P4"), number))) => {
            format!("{name} = OXPP_PLANAR({}),", number.trim_end_matches(','))
        }
        _ if ["} Npp32uc;", "} Npp32sc;", "} Npp32fc;"].contains(&line) => {
            line.replace("}", "} OXPP_COMPLEX_ALIGNMENT(8)")
        }
        _ if ["} Npp64sc;", "} Npp64fc;"].contains(&line) => line.replace("}", "} OXPP_COMPLEX_ALIGNMENT(16)"),
        _ if line == "  int nReserved0;" => "  OXPP_SPARE_FIELD;".into(),
        _ if line.starts_with("NppStatus nppiHistogram") && line.contains("GetBufferSize") => {
            line.replace(", NppStreamContext nppStreamCtx)", " OXPP_HISTOGRAM_CONTEXT)")
        }
        _ => line.into(),
    }
}
