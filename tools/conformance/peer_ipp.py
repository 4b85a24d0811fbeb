"""Intel IPP's form of a workload's call. NPP follows IPP's interface, so most arguments carry over."""

import ctypes as C
import importlib.metadata
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from cases import record_type
from footprints import MASK_SIDES

PARTS = ("core", "s", "i", "cc", "cv")
TYPES = {"8u": 1, "16s": 7, "32f": 13}
REPLICATE, TRANSPARENT, LINEAR, SUPER, MASK_3X3, TOWARDS_ZERO, FORWARD = 1, 7, 2, 8, 33, 0, 0
FILTERS = {LINEAR: "Linear", 4: "Cubic", SUPER: "Super"}
Pair = record_type(np.dtype("i4"), 2)
ZEROS = (C.c_double * 4)()
SAME_ARGUMENTS = (
    r"Sqrt|Add|Mul|Div|Exp|AbsDiff|Compare|Convert|Copy|SwapChannels|Transpose|RGBTo(YUV420|Gray|HSV)|Remap"
    r"|Mean|MinMaxIndx|Integral"
)

Arguments = dict[str, Any]
Planned = tuple[str, list[Any]]


class Version(C.Structure):
    _fields_ = [("numbers", C.c_int * 4), ("target", C.c_char * 4), ("name", C.c_char_p), ("version", C.c_char_p)]


def images(a: Arguments) -> list[Any]:
    return [a["pSrc"], a["nSrcStep"], a["pDst"], a["nDstStep"]]


def table(pointer: C.c_void_p, kind: type, count: int) -> C.Array:
    return (kind * count).from_address(pointer.value)


class Ipp:
    def __init__(self) -> None:
        try:
            wheel = importlib.metadata.distribution("ipp")
        except importlib.metadata.PackageNotFoundError:
            raise SystemExit("IPP is not installed: pip install ipp") from None
        # Each part looks beside itself for the processor's code, by a longer name than the wheel's file has.
        self.folder, minor = tempfile.TemporaryDirectory(), wheel.version.split(".")[1]
        for file in (file for file in wheel.files if file.name.startswith("libipp")):
            for name in (file.name, f"{file.name}.{minor}"):
                Path(self.folder.name, name).symlink_to(file.locate())
        self.parts = [C.CDLL(str(min(Path(self.folder.name).glob(f"libipp{part}.so*")))) for part in PARTS]

    def symbol(self, name: str) -> Any:
        return next(getattr(part, f"ippi{name}") for part in self.parts if hasattr(part, f"ippi{name}"))

    def version(self) -> str:
        """With the code path that IPP chose for this processor."""
        get = self.symbol("GetLibVersion")
        get.restype = C.POINTER(Version)
        return f"IPP {get()[0].version.decode().split()[0]} {get()[0].target.decode()}"

    def call(self, name: str, *arguments: Any) -> None:
        if (status := self.symbol(name)(*arguments)) < 0:
            raise RuntimeError(f"ippi{name} returned {status}")

    def buffers(self, query: str, *arguments: Any, count: int = 1) -> list[C.Array]:
        """Memory of each size that the query gives, on cache lines as ippMalloc's is."""
        sizes = [C.c_int() for _ in range(count)]
        self.call(query, *arguments, *map(C.byref, sizes))
        rooms = [np.zeros(size.value + 64, "u1") for size in sizes]
        return [(C.c_char * size.value).from_buffer(room, -room.ctypes.data % 64) for size, room in zip(sizes, rooms)]

    def separable(self, a: Arguments, types: str, channels: int) -> Planned:
        size, kind, count = a["oSizeROI"], TYPES[types], a["nFilterTaps"].value
        window = Pair(count, count)
        (spec,) = self.buffers("FilterSeparableGetSpecSize", window, kind, channels)
        self.call("FilterSeparableInit_32f", a["pKernel"], a["pKernel"], window, kind, channels, spec)
        work = self.buffers("FilterSeparableGetBufferSize", size, window, kind, kind, channels)
        return "FilterSeparable", [*images(a), size, REPLICATE, C.c_float(), spec, *work]

    def row(self, a: Arguments, types: str, channels: int) -> Planned:
        size, count = a["oSizeROI"], a["nMaskSize"].value
        taps = [(C.c_float * count)(*table(a["pKernel"], C.c_float, count)[::-1]), count, a["nAnchor"]]
        rows = (C.c_void_p * size.v1)(*(a["pDst"].value + y * a["nDstStep"].value for y in range(size.v1)))
        work = self.buffers(f"FilterRowBorderPipelineGetBufferSize_{types}_C{channels}R", size, a["nMaskSize"])
        return "FilterRowBorderPipeline", [*images(a)[:2], rows, size, *taps, REPLICATE, C.c_float(), *work]

    def gauss(self, a: Arguments, types: str, channels: int) -> Planned:
        size, kind, side = a["oSizeROI"], TYPES[types], MASK_SIDES[a["eMaskSize"].value]
        spec, work = self.buffers("FilterGaussianGetBufferSize", size, side, kind, channels, count=2)
        self.call("FilterGaussianInit", size, side, C.c_float(0.4 + 0.2 * side), REPLICATE, kind, channels, spec, work)
        return "FilterGaussianBorder", [*images(a), size, ZEROS, spec, work]

    def convolution(self, a: Arguments, types: str, channels: int) -> Planned:
        size, window, kind, whole = a["oSizeROI"], a["oKernelSize"], TYPES[types], "nDivisor" in a
        given = table(a["pKernel"], C.c_int if whole else C.c_float, window.v0 * window.v1)
        # IPP correlates, and its integer taps have 16 bits.
        taps, tap_type = ((C.c_short if whole else C.c_float) * len(given))(*given[::-1]), "16s" if whole else "32f"
        spec, work = self.buffers("FilterBorderGetSize", window, size, kind, TYPES[tap_type], channels, count=2)
        divisor = [a["nDivisor"]] if whole else []
        self.call(f"FilterBorderInit_{tap_type}", taps, window, *divisor, kind, channels, TOWARDS_ZERO, spec)
        return "FilterBorder", [*images(a), size, REPLICATE, ZEROS, spec, work]

    def window(self, name: str, outside: Any, a: Arguments, types: str, channels: int) -> Planned:
        work = self.buffers(f"{name}GetBufferSize", a["oSizeROI"], a["oMaskSize"], TYPES[types], channels)
        return name, [*images(a), a["oSizeROI"], a["oMaskSize"], REPLICATE, outside, *work]

    def sobel(self, a: Arguments, types: str, channels: int) -> Planned:
        size = a["oSizeROI"]
        work = self.buffers("FilterSobelHorizBorderGetBufferSize", size, MASK_3X3, TYPES["8u"], TYPES["16s"], channels)
        return "FilterSobelHorizBorder", [*images(a), size, MASK_3X3, REPLICATE, 0, *work]

    def nv12(self, a: Arguments, types: str, channels: int) -> Planned:
        """IPP has it only with BT.601's weights, which are as much work."""
        planes = [x for plane in a["pSrc"] for x in (C.c_void_p(plane), a["rSrcStep"])]
        return "YCbCr420ToRGB", [*planes, a["pDst"], a["nDstStep"], a["oSizeROI"]]

    def resize(self, a: Arguments, types: str, channels: int) -> Planned:
        sizes, name = [a["oSrcSize"], a["oDstSize"]], FILTERS[a["eInterpolation"].value]
        # IPP's ippCubic is 6, and takes Mitchell and Netravali's B and C.
        mode = 6 if name == "Cubic" else a["eInterpolation"].value
        spec, start = self.buffers(f"ResizeGetSize_{types}", *sizes, mode, 0, count=2)
        rest = [C.c_float(0), C.c_float(0.5), spec, start] if name == "Cubic" else [spec]
        self.call(f"Resize{name}Init_{types}", *sizes, *rest)
        work = self.buffers(f"ResizeGetBufferSize_{types}", spec, a["oDstSize"], channels)
        border = [] if mode == SUPER else [REPLICATE, ZEROS]
        return f"Resize{name}", [*images(a), Pair(), a["oDstSize"], *border, spec, *work]

    def warp(self, a: Arguments, types: str, channels: int) -> Planned:
        size = a["oSrcSize"]
        setting = [size, size, TYPES[types], a["aCoeffs"]]
        spec, _ = self.buffers("WarpAffineGetSize", *setting, LINEAR, FORWARD, TRANSPARENT, count=2)
        self.call("WarpAffineLinearInit", *setting, FORWARD, channels, TRANSPARENT, ZEROS, 0, spec)
        return "WarpAffineLinear", [*images(a), Pair(), size, spec, *self.buffers("WarpGetBufferSize", spec, size)]

    def histogram(self, a: Arguments, types: str, channels: int) -> Planned:
        size, kind, levels = a["oSizeROI"], TYPES[types], C.byref(a["nLevels"])
        spec, work = self.buffers("HistogramGetBufferSize", kind, size, levels, channels, 1, count=2)
        ends = (C.byref(C.c_float(a[end].value)) for end in ("nLowerLevel", "nUpperLevel"))
        self.call("HistogramUniformInit", kind, *ends, levels, channels, spec)
        return "Histogram", [a["pSrc"], a["nSrcStep"], size, a["pHist"], spec, work]

    def prepared(self, function: str, a: Arguments) -> Callable[[], int] | None:
        """None if IPP has no such function. Its tables and buffers are made once, outside the timing."""
        operation, types, layout = re.fullmatch(r"nppi(\w+?)_(\d+[usf]\w*?)_([CP]\d\w*)_Ctx", function).groups()
        plans = {
            "FilterRowBorder": self.row,
            "FilterGaussAdvancedBorder": self.separable,
            "FilterGaussBorder": self.gauss,
            "FilterBorder": self.convolution,
            "FilterBoxBorder": lambda *rest: self.window("FilterBoxBorder", ZEROS, *rest),
            "FilterMedian": lambda *rest: self.window("FilterMedianBorder", 0, *rest),
            "FilterMaxBorder": lambda *rest: self.window("FilterMaxBorder", 0, *rest),
            "FilterSobelHorizBorder": self.sobel,
            "NV12ToRGB_709CSC": self.nv12,
            "Resize": self.resize,
            "WarpAffine": self.warp,
            "HistogramEven": self.histogram,
        }
        if operation in plans:
            name, arguments = plans[operation](a, types, int(layout[1]))
        elif re.fullmatch(SAME_ARGUMENTS, operation.split("_")[0]):
            name, arguments = operation, [v for key, v in a.items() if key not in ("pDeviceBuffer", "nppStreamCtx")]
        else:
            return None
        self.call(f"{name}_{types}_{layout}", *arguments)
        symbol = self.symbol(f"{name}_{types}_{layout}")
        return lambda: symbol(*arguments)
