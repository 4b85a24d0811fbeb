//! What a colour function's name says about its frames. `nppiBGRToYCrCb420_709CSC_8u_AC4P3R_Ctx` has two
//! colour models, each with a subsampling and a layout, and a matrix.

const MODELS: [&str; 10] = ["RGB", "BGR", "YCbCr", "YCrCb", "CbYCr", "YUV", "NV", "P01", "UYVY", "UYVP"];

/// The name with both types in one word. `nppiRGB_8u_ToUYVY16_16u_C3C3R` becomes `nppiRGBToUYVY16_8u16u_C3C3R`.
fn with_types_joined(name: &str) -> String {
    match name.splitn(5, '_').collect::<Vec<_>>()[..] {
        // Ten bits are in bytes.
        [from, source, to, output, rest] if to.starts_with("To") => {
            format!("{from}{to}_{source}{output}_{rest}").replace("10u", "8u")
        }
        _ if name.starts_with("nppiP01") => name.replacen('_', "_16u", 1),
        _ => name.into(),
    }
}

/// The name with only the words that other families have: the operation, the types and the layouts.
pub fn plain_name(name: &str) -> String {
    let is_plain =
        |word: &&str| !["709CSC", "709HDTV", "JPEG", "601", "BT2020", "ColorTwist32f", "Advanced"].contains(word);
    let name = with_types_joined(name);
    let words: Vec<_> = name.split('_').filter(is_plain).collect();
    // Three bytes are no element type.
    words
        .join("_")
        .replace("24u", "8u")
        .replace("_32fC_", "_32f_")
        .replace("IP3R", "P3IR")
        .replace("A0", "")
        .replace("AP4", "P4")
}

/// The colour family's `arguments.txt` describes them.
pub fn variables(name: &str, layouts: [&str; 2]) -> Vec<(&'static str, String)> {
    let name = &with_types_joined(name);
    let operation = name.trim_start_matches("nppi").split('_').next().unwrap_or_default();
    let (from, to) = operation.split_once("To").unwrap_or((operation, operation));
    let planes = |layout: &str| layout.strip_prefix('P').unwrap_or("1").to_owned();
    // NPP's twists put chroma first in packed 4:2:2, whatever their names say.
    let format = |side, layout| match format(side, layout) {
        format if name.contains("Twist") => format.replace("YUYV", "UYVY"),
        format => format,
    };
    vec![
        ("$FROM", format(from, layouts[0])),
        ("$TO", format(to, layouts[1])),
        ("$V", if name.contains("_32f_") { "Npp32f" } else { "Npp32s" }.into()),
        ("$INS", planes(layouts[0])),
        ("$OUTS", planes(layouts[1])),
        ("$YUV", matrix(name).into()),
    ]
}

fn format(side: &str, layout: &str) -> String {
    let model = MODELS.into_iter().find(|model| side.starts_with(model)).unwrap_or_default();
    let subsampling = ["422", "420", "411"].into_iter().find(|digits| side.contains(digits));
    let count = &layout[layout.len() - 1..];
    let packing = match (model, subsampling, layout) {
        ("NV" | "P01", ..) => "NV12".into(),
        ("UYVP", _, "P3") => "planar(3).subsampled(Subsampling::S422)".into(),
        ("UYVP", ..) => "UYVP_LITTLE_ENDIAN".into(),
        ("UYVY", ..) | ("CbYCr", _, "C2") => "UYVY".into(),
        (_, Some(_), "C2") => "YUYV".into(),
        (_, Some(digits), "P2") => format!("NV12.subsampled(Subsampling::S{digits})"),
        (_, Some(digits), _) => format!("planar(3).subsampled(Subsampling::S{digits})"),
        _ if layout.starts_with('P') => format!("planar({count})"),
        _ => format!("interleaved({count})"),
    };
    let order = match model {
        "BGR" => ".reversed()",
        _ if model == "YCrCb" || side == "NV21" => ".with_chroma_swapped()",
        _ => "",
    };
    format!("Format::{packing}{order}")
}

fn matrix(name: &str) -> &'static str {
    let is_nv12 = name.contains("NV12");
    match () {
        _ if name.contains("709CSC") => "LIMITED_709",
        _ if name.contains("709HDTV") && is_nv12 => "ANALOGUE_709",
        _ if name.contains("709HDTV") => "FULL_709",
        _ if name.contains("JPEG") || name.contains("NV21") => "FULL_601",
        _ if name.contains("YUV") || is_nv12 => "ANALOGUE_601",
        _ => "LIMITED_601",
    }
}
