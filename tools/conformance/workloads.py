"""The calls that speed is judged on. Sizes are of a 3840 x 2160 source unless a row says otherwise."""

import argparse
import re
from dataclasses import dataclass, field, replace
from typing import Any

W, H = 3840, 2160


@dataclass(frozen=True)
class Workload:
    group: str
    function: str
    note: str
    traffic: float  # fewest bytes read plus written, per source pixel
    overrides: dict[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.function[4:-4]} {self.note}".strip()

    def at(self, width: int, height: int) -> "Workload":
        """For another size of source. A resize keeps its ratio, and a turn stays about the centre."""
        if "oDstSize" in self.overrides:
            (w, h), mode = self.overrides["oDstSize"], self.overrides["eInterpolation"]
            w, h = max(w * width // W, 1), max(h * height // H, 1)
            return replace(self, note=re.sub(r"\d+x\d+", f"{w}x{h}", self.note), overrides=resize(w, h, mode))
        return replace(self, overrides=turn(width, height)) if "aCoeffs" in self.overrides else self


def add_geometry_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=int, nargs=2, default=(W, H), metavar=("WIDTH", "HEIGHT"), help="of the source")
    parser.add_argument("--shift", type=int, default=0, help="pixels by which each ROI starts off alignment")


def window(n: int) -> dict[str, Any]:
    return {"oMaskSize": (n, n), "oKernelSize": (n, n), "oAnchor": (n // 2, n // 2)}


def taps(n: int) -> dict[str, Any]:
    counts = dict.fromkeys(("nMaskSize", "nFilterTaps", "nRowTaps", "nColumnTaps"), n)
    return counts | dict.fromkeys(("nAnchor", "nRowAnchor", "nColumnAnchor"), n // 2)


def resize(w: int, h: int, mode: int) -> dict[str, Any]:
    return {"oDstSize": (w, h), "oDstRectROI": (0, 0, w, h), "eInterpolation": mode}


def turn(w: int, h: int) -> dict[str, Any]:
    cos, sin, tilt = 0.966, 0.259, 0.00001 * (W / w)
    x, y = round(((1 - cos) * w - sin * h) / 2), round((sin * w + (1 - cos) * h) / 2)
    return {"aCoeffs": (cos, sin, x, -sin, cos, y, tilt, tilt, 1), "eInterpolation": 2}


TURN = turn(W, H)
ROWS = {
    "pointwise": [
        ("Sqr_16f_C1R", "", 4), ("Sqr_16f_C3R", "", 12), ("Sqrt_16f_C4IR", "", 16), ("Sqrt_32f_C1R", "", 8),
        ("Add_8u_C1RSfs", "", 3), ("Add_8u_C3RSfs", "", 9), ("Mul_16u_C1RSfs", "", 6, {"nScaleFactor": 16}),
        ("Div_8u_C1RSfs", "", 3), ("MulC_32f_C3R", "", 24), ("AddC_8u_AC4RSfs", "", 8), ("Exp_32f_C1R", "", 8),
        ("AbsDiff_8u_C3R", "", 9), ("And_8u_C1R", "", 3), ("Threshold_GTVal_8u_C1R", "", 2),
        ("Compare_32f_C1R", "", 9), ("AlphaComp_8u_AC4R", "", 12), ("Convert_8u32f_C3R", "", 15),
        ("Convert_32f8u_C3R", "", 15), ("Convert_32f16f_C1R", "", 6), ("Set_8u_C3R", "", 3),
        ("Copy_8u_C3P3R", "", 6), ("Copy_32f_C3P3R", "", 24), ("SwapChannels_8u_C3R", "", 6),
        ("CopyConstBorder_8u_C3R", "", 6), ("Transpose_8u_C1R", "", 2), ("Transpose_32f_C1R", "", 8),
    ],
    "filter": [
        ("FilterRowBorder_32f_C1R", "17 taps", 8, taps(17)), ("FilterColumnBorder_32f_C1R", "17 taps", 8, taps(17)),
        ("FilterGaussAdvancedBorder_32f_C1R", "17 taps", 8, taps(17)),
        ("FilterGaussBorder_8u_C1R", "5x5", 2, {"eMaskSize": 201}), ("FilterGaussBorder_8u_C3R", "5x5", 6, {"eMaskSize": 201}),
        ("FilterGaussBorder_8u_C3R", "15x15", 6, {"eMaskSize": 800}), ("FilterBorder_32f_C1R", "3x3", 8, window(3)),
        ("FilterBorder_32f_C1R", "7x7", 8, window(7)), ("FilterBorder_8u_C3R", "5x5", 6, window(5)),
        ("FilterBoxBorder_8u_C1R", "5x5", 2, window(5)), ("FilterBoxBorder_8u_C1R", "21x21", 2, window(21)),
        ("FilterSobelHorizBorder_8u16s_C1R", "3x3", 3), ("FilterMedian_8u_C1R", "3x3", 2, window(3)),
        ("FilterMedian_8u_C1R", "5x5", 2, window(5)), ("FilterMedian_8u_C1R", "11x11", 2, window(11)),
        ("FilterMaxBorder_8u_C1R", "15x15", 2, window(15)), ("Dilate3x3Border_8u_C1R", "", 2),
        ("ErodeBorder_8u_C1R", "7x7 mask", 2, window(7)), ("FilterBilateralGaussBorder_8u_C3R", "radius 3", 6, {"nRadius": 3}),
        ("FilterCannyBorder_8u_C1R", "", 2, {"eNorm": 2}),
    ],
    "colour": [
        ("NV12ToRGB_8u_P2C3R", "", 4.5), ("NV12ToRGB_709CSC_8u_P2C3R", "", 4.5), ("YUV420ToRGB_8u_P3C3R", "", 4.5),
        ("RGBToYUV420_8u_C3P3R", "", 4.5), ("RGBToGray_8u_C3C1R", "", 4), ("RGBToHSV_8u_C3R", "", 6),
        ("ColorTwist32f_8u_C3R", "", 6), ("CFAToRGB_8u_C1C3R", "", 4), ("LUT_Linear_8u_C3R", "", 6),
    ],
    "geometry": [
        ("Resize_8u_C3R", "linear to 1920x1080", 3.75, resize(1920, 1080, 2)),
        ("Resize_8u_C3R", "cubic to 2560x1440", 4.33, resize(2560, 1440, 4)),
        ("Resize_8u_C3R", "super to 640x360", 3.08, resize(640, 360, 8)),
        ("Resize_8u_C1R", "lanczos to 1920x1080", 1.25, resize(1920, 1080, 16)),
        ("Resize_32f_C1R", "linear to 4800x2700", 10.25, resize(4800, 2700, 2)),
        ("WarpAffine_8u_C3R", "linear, 15 degrees", 5.3, TURN), ("WarpPerspective_32f_C1R", "linear", 7, TURN),
        ("Remap_8u_C3R", "linear", 14, {"eInterpolation": 2}), ("Mirror_8u_C3R", "both axes", 6, {"flip": 2}),
    ],
    "statistics": [
        ("Sum_8u_C1R", "", 1), ("Mean_StdDev_32f_C1R", "", 4), ("MinMaxIndx_32f_C1R", "", 4),
        ("NormDiff_L2_8u_C3R", "", 6), ("HistogramEven_8u_C1R", "256 bins", 1, {"nLevels": 257}),
        ("Integral_8u32s_C1R", "", 5), ("SSIM_8u_C1R", "", 2),
    ],
}  # fmt: skip
WORKLOADS = [Workload(group, f"nppi{row[0]}_Ctx", *row[1:]) for group, rows in ROWS.items() for row in rows]
# oxpp's own functions, which NPP cannot run, so they count in no mean.
EXTENSIONS = [Workload("extension", "oxppFilterSeparable_32f_C1R_Ctx", "17 taps", 8, taps(17))]
