"""Makes the arguments of one call from a function's parameter names and types.

Every device pointer points into the middle of a buffer full of seeded data, so a filter
may read around its ROI, and a write outside the ROI shows as a difference.
"""

import ctypes as C
import re
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

import batches
import draws
from api import Function, Parameter, as_used
from values import Buffer, Call, Scratch

MARGIN_ROWS = 12
SPECIAL = 99  # the variant whose float inputs hold NaN, infinities, denormals and ties
FAULTS = ("null-input", "null-output", "zero-size", "negative-size", "zero-step", "short-step")
MODE_COUNTS = {"eInterpolation": 10, "eMaskSize": 7, "eAlphaOp": 13, "eComparisonOperation": 5,
               "flip": 3, "eRoundMode": 3, "rndMode": 3, "eNorm": 3, "eGrid": 4, "oMaskSize": 4,
               "oKernelSize": 4, "nScaleFactor": 4, "aTwist": 3, "eColorSpace": 3}  # fmt: skip
HOST_ONLY = r"Get(Affine|Perspective|Resize|Rotate)|DstROI$|EvenLevelsHost"
CUBE_LEVELS = ([0, 40, 128, 201, 255], [0, 85, 170, 255], [0, 100, 255])
POINTWISE = ("nppial", "nppitc", "nppidei", "npps")


class NoCase(Exception):
    """The function takes something that cannot be made up from its name and type."""


@dataclass(frozen=True)
class Case:
    function: str
    variant: int
    fault: str = ""
    width: int = 36
    height: int = 6
    seed: int = 1


def variants(function: Function) -> list[int]:
    """Two variants of every function, and every mode of its most used forms."""
    common = re.search(r"_(8u_C[13]|32f_C1|16s_C1)R|_8u_AC4R.*|UYV.+C3C3R|RGBToNV12_8u_C3", function.name)
    modes = [MODE_COUNTS.get(p.name, 2) for p in function.parameters] if common else []
    found = list(range(max([4 if re.search(HOST_ONLY, function.name) else 2, *modes])))
    if function.library in POINTWISE and re.search(r"_(16f|32f)\w*_C1R", function.name):
        found.append(SPECIAL)
    return found


def bits(seed: int, count: int) -> np.ndarray:
    """SplitMix64, so that the inputs do not depend on NumPy's generators."""
    z = (np.arange(1, count + 1, dtype="u8") + np.uint64(seed << 32 & (2**64 - 1))) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


def samples(dtype: np.dtype, flavour: str, seed: int, count: int) -> np.ndarray:
    z = bits(seed, count)
    unit = (z >> np.uint64(40)).astype("f8") / 2**24
    choice = (z >> np.uint64(8)).astype("i8") & 0xFFFF
    if flavour == "mask":
        return np.where(choice % 3 == 0, 0, 1 + choice % 200).astype(dtype)
    if flavour == "points":
        return np.where(choice % 6 == 0, 255, 0).astype(dtype)
    if flavour == "taps":
        return (unit * 0.3 - 0.08 if dtype.kind == "f" else choice % 9 - 2).astype(dtype)
    if flavour == "small":
        return (unit * 6 + 0.5 if dtype.kind == "f" else choice % 7 + 1).astype(dtype)
    if flavour == "levels":
        top = 1.0 if dtype.kind == "f" else 256
        return (np.minimum(np.arange(count), 16) * top / 8 - (top / 4 if dtype.kind == "f" else 0)).astype(dtype)
    if flavour == "byte":
        return (unit if dtype.kind == "f" else choice % 256).astype(dtype)
    if dtype.kind == "f":
        values = unit if flavour == "unit" else (unit - 0.4) * (16 if dtype.itemsize == 2 or flavour == "mild" else 600)
        if flavour == "special":
            info = np.finfo(dtype)
            odd = np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, float(info.tiny) / 4, info.max, info.min,
                            0.5, 1.5, 2.5, -0.5, -1.5, 254.5, 255.5, -1.0])  # fmt: skip
            values = np.where(choice % 2 == 0, odd[choice // 2 % len(odd)], values)
        return values.astype(dtype)
    values, info = z.astype(dtype), np.iinfo(dtype)
    if flavour == "mild":
        return values >> (choice % (8 * dtype.itemsize - 1)).astype(dtype)
    if flavour == "unit":
        return values >> dtype.type(max(0, 8 * dtype.itemsize - 16))
    edges = np.array([0, 1, info.max, info.min, info.max - 1, info.max // 2 + 1], dtype)
    return np.where(choice % 8 == 0, edges[choice // 8 % len(edges)], values)


@lru_cache(maxsize=96)
def content(dtype: np.dtype, flavour: str, seed: int, rows: int, pitch: int) -> np.ndarray:
    columns = pitch // dtype.itemsize
    if flavour == "blobs":  # flat patches with edges, for detectors and fills
        patches = samples(dtype, "byte", seed, rows * columns).reshape(rows, columns)
        values = patches[np.arange(rows)[:, None] // 3, np.arange(columns) // 7]
        values = values if dtype.kind == "f" else values // 64 * 40
    elif flavour.startswith("map"):
        values = samples(dtype, "unit", seed, rows * columns) * dtype.type(int(flavour[3:]) + 2) - dtype.type(1)
    elif flavour in ("levels", "taps"):  # tables start at the pointer, so every row is the same
        values = np.tile(samples(dtype, flavour, seed, columns), rows)
    else:
        values = samples(dtype, flavour, seed, rows * columns)
    return np.ascontiguousarray(values.astype(dtype)).view("u1").reshape(rows, pitch)


@cache
def record_type(dtype: np.dtype, count: int) -> type:
    element = np.ctypeslib.as_ctypes_type(dtype)
    return type("Record", (C.Structure,), {"_fields_": [(f"v{i}", element) for i in range(count)]})


class Builder:
    """Builds one call. `overrides` replaces plain values by parameter name."""

    def __init__(self, function: Function, case: Case, overrides: dict[str, Any] | None = None) -> None:
        self.function, self.case, self.overrides = as_used(function), case, overrides or {}
        self.dice = draws.Dice(f"{case.function}:{case.variant}:{case.seed}") if case.variant >= draws.FIRST else None
        self.k = self.dice.whole(0, 1 << 20) if self.dice else case.variant % SPECIAL
        self.pitch = 0  # of the latest image, for the step that follows it
        self.slot = 0

    def pick(self, *options: Any) -> Any:
        return options[self.k % len(options)]

    def named(self, pattern: str) -> bool:
        return re.search(pattern, self.function.name) is not None

    def build(self) -> Call:
        drawn = draws.values(self.dice, self.function, self.case.width, self.case.height) if self.dice else {}
        table = self.plain_values() | drawn | self.overrides
        call = Call({p.name: self.value(p, table) for p in self.function.parameters})
        if self.case.fault:
            self.spoil(call)
        return call

    def plain_values(self) -> dict[str, Any]:
        w, h, pick, jitter = self.case.width, self.case.height, self.pick, self.case.seed % 7 / 64
        size, whole = (w, h), (0, 0, w, h)
        resized = pick((w * 5 // 8, h * 2 // 3), (w * 5 // 4, h * 4 // 3))
        window = pick((3, 3), (5, 3), (5, 5), (4, 6))
        shift = self.named("Shift")
        table = {
            "oSizeROI": size, "oROI": size, "oRoiSize": size, "oSrcRoiSize": size, "oSrcSizeROI": size,
            "nLength": 3 * w + 1, "oSrcRectROI": whole, "oDstSize": resized, "oDstRectROI": (0, 0, *resized),
            "oSrcROI": whole, "oDstROI": whole, "oTplRoiSize": (5, 3), "oRect": (1, 1, 3, 3),
            "oDstSizeROI": (w + 5, h + 3) if self.named("Border") else size,
            "oSrcSize": pick(size, (w + 3, h + 2)) if self.named("Border") else size,
            "oSrcOffset": pick((0, 0), (2, 1)), "eBorderType": 2, "nTopBorderHeight": 2, "nLeftBorderWidth": 3,
            "oMaskSize": window, "oKernelSize": window, "oAnchor": pick((1, 1), (1, 2), (2, 2), (3, 1)),
            "nMaskSize": pick(5, 8), "nAnchor": pick(2, 5), "nDivisor": pick(16, 23), "nFilterTaps": pick(5, 7),
            "eMaskSize": pick(200, 201, 400, 500, 600, 700, 800), "eAvgWindowSize": 200, "eFilterType": pick(0, 1),
            "nScaleFactor": pick(0, 1, -1, 7), "eAlphaOp": self.k % 13, "nppAlphaOp": 0, "flip": self.k % 3,
            "eComparisonOperation": pick(0, 4, 1, 3, 2), "nRelOp": pick(0, 4), "hint": pick(0, 2), "eGrid": self.k % 4,
            "eRoundMode": self.k % 3, "rndMode": self.k % 3, "nRndMode": self.k % 3,
            "eNorm": 2 if self.named("Canny") else pick(1, 2, 0) if self.named("Gradient") else self.k % 3,
            "eInterpolation": 0 if self.named("CFA") else (2, 2, 1, 1, 4, 4, 8, 6, 16, 16)[self.k % 10],
            "nXFactor": pick(0.617, 1.231) + jitter, "nYFactor": pick(0.683, 1.319),
            "nXShift": pick(0, 0.3), "nYShift": pick(0, -0.2), "nDx": 0.31 + jitter, "nDy": 0.72,
            "nAngle": pick(7.3, -4.1) + jitter, "nShiftX": 0.37, "nShiftY": pick(2.21, -0.83),
            "aSrcQuad": (0, 0, w - 1, 0, w - 1, h - 1, 0, h - 1),
            "aDstQuad": (1.31, 0.23, w - 3.12, 0.71, w - 2.03, h - 1.27, 2.40, h - 1.75),
            "aTwist": pick((0.9, 0.2, -0.1, 3.1), (0.31, -0.6, 0.47, 0.2), (1.164, 0.013, 1.596, -16)),
            "aDstOrder": pick((2, 1, 0, 3), (1, 2, 0, 0)), "nCOI": 1 + self.k % 3, "nBitSize": pick(8, 5),
            "nLevels": 9, "nLowerLevel": pick(0, 10), "nUpperLevel": pick(256, 201), "nEpsilon": 90.0,
            "nLowerBound": 20, "nUpperBound": 120, "aLowerBound": 20, "aUpperBound": 120, "nValSqr": 3,
            "nRadius": pick(2, 1), "nSigma": 1.3, "nWeight": 0.8, "nRate": 2, "nStepBetweenSrcPixels": 1,
            "nValSquareSigma": 900.0, "nPosSquareSigma": 4.0, "aNoise": 0.1, "nK": 0.04, "nScale": 1.0,
            "nLowThreshold": 40, "nHighThreshold": 130, "oSeed": (9, 3), "nMinSiteValue": 0, "nMaxSiteValue": 10,
            "nMin": 0 if self.named("Flood") else -90, "nMax": 90, "aMin": 0, "aMax": 90, "nChannels": 1,
            "nThresholdLT": 30, "nThresholdGT": 100, "rThresholdsLT": 30, "rThresholdsGT": 100,
            "nThreshold": 0.01 if self.named("Unsharp") else pick(77, 5), "nLevel": pick(77, 5),
            "nAlpha": 0.3 if self.named("AddWeighted") else 99, "nAlpha1": 201, "nAlpha2": 99,
            "nSubPixelXShift": 0, "nSubPixelYShift": 0, "eSegmentBoundaryType": 0, "nStartingNumber": w * h,
            "nRowTaps": pick(5, 8), "nRowAnchor": 2, "nColumnTaps": pick(7, 2), "nColumnAnchor": 1, "eBorder": pick(2, 1),
        }  # fmt: skip
        table["aTwist"] = [np.roll(table["aTwist"][:3], r).tolist() + [table["aTwist"][3] * (r + 1)] for r in range(4)]
        affine = pick((0.913 + jitter, 0.071, 1.37, -0.043, 1.087, 0.61), (1.117, -0.093, -0.77, 0.029, 0.871, 0.13))
        table["aCoeffs"] = (*affine, 0.0007, -0.0011, 1) if self.named("Warp") else (0.27, 0.6, 0.11, 0.02)
        table |= {
            "nBatchSize": batches.BATCH, "oMaxSizeROI": size, "oSmallestSrcSize": size, "oSmallestDstSize": resized,
            "nMaxWidth": resized[0], "nMaxHeight": resized[1], "eInterpolationMode": 17,
            "eConvention": pick(301, 303, 303, 301, 302),
            "aLevels": [len(levels) for levels in CUBE_LEVELS],
        }  # fmt: skip
        table["eColorSpace"] = pick(2, 3, 1)
        if self.named("UYV"):
            table |= {"oSrcOffset": (0, 0), "nAlphaValue": 0.75}
        if self.named("RadialProfile"):
            table |= {
                "oCenter": pick((w // 2, h // 2), (w * 0.283 + jitter, -2.61)),
                "nProfileSamples": pick(w // 3, w + h),
            }
            table |= {"nAstigmatismRatio": pick(1.53, 1.07), "nOrientationRadians": pick(0.47, -2.09) + jitter}
        if self.named("AdvancedScratch"):
            table |= {"nSizeofDstData": 8, "nSrcChannels": 4}
        if self.named("TwistBatch"):
            table |= {"nMin": pick(0, 20.5), "nMax": pick(255, 200.5)} if self.named("8u") else {"nMin": -2, "nMax": 7}
        if self.named(HOST_ONLY):
            rectangle = (0, 0, w, h) if self.k < 2 else (5, 3, w - 1, h + 2)
            table |= {"oSrcROI": rectangle, "oSrcRectROI": rectangle, "aCoeffs": (*affine, 0.0007, -0.0011, 1)}
            table |= {"aQuad": table["aDstQuad"], "quad": table["aDstQuad"], "nRate": pick(2, 1.5, 3.3, 10)}
            table |= {"nSrcROIWidth": w + self.k, "nSrcROIHeight": h + self.k}
        if self.named("Hough|HistogramOfGradients"):
            table |= {"nDelta": (1, 1), "nThreshold": pick(4, 6) + w * h // 1000, "nMaxLineCount": 2000}
            table |= {"oDstROI": (w // 2, 20.5, w, 120.5), "oSrcSize": (w + 3, h + 2), "nLocations": 3}
            table |= {"oHOGConfig": pick((2, 4, 9, 8, 4), (2, 4, 5, 4, 4)), "hpLocations": (0, 0, 5, 1, 20, h - 4)}
        if self.named("ZeroCrossing"):
            table["tZCType"] = pick(2, 1, 0)
        if shift:
            table |= {"nConstant": pick(3, 1), "nValue": pick(3, 1), "aConstants": (3, 1, 0, 5)}
        return table

    def value(self, p: Parameter, table: dict[str, Any]) -> Any:
        if p.type == "NppStreamContext":
            return "context"
        if p.type in batches.STRUCTS:
            lists = [batches.records(self, p, plane, table) for plane in range(max(p.count, 1))]
            return lists if p.count else lists[0]
        if self.named(HOST_ONLY) and not p.const and (p.pointer or p.count):
            return Buffer(p.name, p.layout[0], np.full((1, 128), 0xA5, "u1"), 0, True, on_host=True)
        if self.named("Trilinear") and p.name == "pLevels":
            tables = (np.array([levels], "u1") for levels in CUBE_LEVELS)
            return [Buffer(f"pLevels[{i}]", t.dtype, t, 0, False, on_host=True) for i, t in enumerate(tables)]
        if self.named("Trilinear") and p.name == "pValues":
            return batches.small_table(p.name, bits(self.case.seed, 256).view("u4"))
        if p.type == "NppiConnectedRegion" or p.pointer and re.search("Voronoi|Antialiasing", p.name):
            return None
        if p.name == "hpLocations":
            return (C.c_int * len(table[p.name]))(*table[p.name])
        if p.pointer and re.match(r"hp|nBufferSize", p.name) and self.named("Size"):
            return (C.c_size_t * 2)()
        if p.name == "pDeviceBuffer" and self.named("Hough"):  # each angle counts the diagonal's distances
            return Scratch(4096 * (self.case.width + self.case.height) + 4 * self.case.width * self.case.height)
        if p.pointer and "Buffer" in p.name and p.type == "Npp8u":
            return Scratch(max(1 << 20, 64 * self.case.width * self.case.height))
        if p.layout is None:
            if p.pointer or p.name not in table:
                raise NoCase(p.name)
            return C.c_int(table[p.name])
        if p.pointer and p.name.startswith("hp"):
            raise NoCase(p.name)
        host_array = p.name == "pConstants" and self.named("Compare")
        if p.pointer and not host_array:
            return [self.buffer(p, plane) for plane in range(p.count)] if p.count else self.buffer(p, 0)
        if p.count and self.function.library == "nppist" and not re.search("Level|Bound", p.name):
            return self.buffer(p, 0)
        return self.plain(p, table, 4 if host_array else p.count)

    def plain(self, p: Parameter, table: dict[str, Any], count: int) -> Any:
        dtype, width = p.layout
        total = width * max(count, 1)
        if "Step" in p.name and p.name not in table:
            numbers = np.full(total, self.pitch)
        elif p.name in table:
            numbers = np.ravel(table[p.name])
            numbers = numbers[2:] if p.type == "NppiSize" and len(numbers) == 4 else np.resize(numbers, total)
        elif p.type.startswith("Nppi") or p.type in ("size_t", "double"):
            raise NoCase(p.name)
        else:
            flavour = self.pick("small", "byte" if dtype.kind == "f" else "noise")
            numbers = samples(dtype, flavour, self.case.seed + zlib.crc32(p.name.encode()) % 9973, total)
        numbers = np.asarray(numbers).astype(dtype)
        if dtype == "f2":
            numbers, dtype = numbers.view("u2"), np.dtype("u2")
        element = np.ctypeslib.as_ctypes_type(dtype)
        if count:
            return (element * total)(*numbers.tolist())
        return (record_type(dtype, width) if width > 1 else element)(*numbers.tolist())

    def flavour(self, p: Parameter) -> str:
        by_name = {"pMask": "mask", "pKernel": "taps", "pRowKernel": "taps", "pColumnKernel": "taps",
                   "pLevels": "levels", "pValues": "byte",
                   "pConstant": "small", "pConstants": "small",
                   "pXMap": f"map{self.case.width}", "pYMap": f"map{self.case.height}"}  # fmt: skip
        if p.name in by_name:
            return by_name[p.name]
        if self.case.variant == SPECIAL:
            return "special"
        if self.named("Canny|Flood|Label|Watershed|DistanceTransform"):
            return "blobs"
        if self.named("Hough"):
            return "points"
        if self.function.library in POINTWISE:
            return self.pick("noise", "mild")
        colour = self.function.library == "nppicc" or self.named("Histogram")
        wide_integer = p.layout[0].kind != "f" and p.layout[0].itemsize >= 4
        return "unit" if colour or wide_integer else self.pick("noise", "unit")

    def geometry(self, p: Parameter) -> tuple[int, int]:
        """Rows and pitch. Outputs get another pitch than inputs."""
        dtype, width = p.layout
        w, h = self.case.width, self.case.height
        channels = max([1, *map(int, re.findall(r"C(\d)", self.function.name.split("_", 1)[1]))])
        channels = 4 if self.function.library in ("nppicc", "npps") else channels
        row_bytes = (w * 5 // 4 + 24) * channels * width * dtype.itemsize
        if self.named("_AC1R"):  # a colour and an alpha
            row_bytes = max(row_bytes, (w + 24) * 2 * dtype.itemsize)
        rows = max(w, h) if self.named("Transpose") else h * (2 if self.named("LayerUp|Resize") else 1) + 4
        rows = max(rows, h * 4 // 3) if self.named("Warp.*Batch") else rows  # their rectangle is the enlarged one
        row_bytes *= 2 if self.named("LayerUp") else 1
        row_bytes = max(row_bytes, h * channels * dtype.itemsize) if self.named("Transpose") else row_bytes
        return rows + 2 * MARGIN_ROWS, -(-row_bytes // 256) * 256 + (0 if p.const else 256)

    def buffer(self, p: Parameter, plane: int) -> Buffer:
        rows, self.pitch = self.geometry(p)
        is_input = p.const or "Src" in p.name
        self.slot += is_input
        seed = self.case.seed * 64 + (self.slot if is_input else 0)
        data = content(p.layout[0], self.flavour(p) if is_input else "byte", seed, rows, self.pitch)
        name = f"{p.name}[{plane}]" if p.count and p.pointer else p.name
        return Buffer(name, p.layout[0], data, MARGIN_ROWS * self.pitch, not p.const)

    def outside_changed(self, call: Call) -> Call:
        """The same call with other data around the source image, to show reads beyond it."""
        size, source = call.values.get("oSrcSize"), call.values.get("pSrc")
        layout = re.search(r"_A?C(\d)", self.function.name)
        if size is None or not isinstance(source, Buffer) or not layout:
            return call
        offset = call.values.get("oSrcOffset") or record_type(np.dtype("i4"), 2)()
        pixel, pitch = int(layout[1]) * source.dtype.itemsize, source.content.shape[1]
        first = source.origin - offset.v1 * pitch - offset.v0 * pixel
        inside = first + np.arange(size.v1)[:, None] * pitch + np.arange(size.v0 * pixel)
        other = np.roll(source.content, 5, axis=0)
        other.ravel()[inside] = source.content.ravel()[inside]
        source.content = other
        return call

    def spoil(self, call: Call) -> None:
        fault, values = self.case.fault, call.values
        if fault.startswith("null"):
            names = [n for n, v in values.items() if isinstance(v, Buffer) and v.output == (fault == "null-output")]
            value = None
        elif fault.endswith("size"):
            names = [p.name for p in self.function.parameters if p.name in ("oSizeROI", "oROI", "oSrcSize")][-1:]
            value = record_type(np.dtype("i4"), 2)(0 if fault == "zero-size" else -4, self.case.height)
        else:
            names = [n for n, v in values.items() if n.endswith("Step") and isinstance(v, C.c_int)][-1:]
            value = C.c_int(0 if fault == "zero-step" else 16)
        if not names:
            raise NoCase(fault)
        values[names[0]] = value
