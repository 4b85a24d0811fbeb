"""What the sweep draws: a function, a size, a layout in memory and settings. See README.md."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import draws
from api import Function, functions
from cases import HOST_ONLY
from workloads import taps, window

FEWEST_PIXELS, MOST_PIXELS = 224 * 224, 7680 * 4320
USUAL_SIZES = (
    (224, 224), (512, 512), (640, 480), (640, 640), (1280, 720), (1366, 768), (1920, 1080), (2448, 2048), (2560, 1440),
    (3840, 2160), (7680, 4320),
)  # fmt: skip
# A window's area times the image's stays below this, or a few draws would take most of the run.
MOST_TAPS = 2e9
DRAWS_PER_SEED = 100_000
NEAREST, LINEAR, CUBIC, SUPER, LANCZOS = 1, 2, 4, 8, 16
REPLICATE = 2
UNTIMED = (
    # They take no images.
    rf"BatchInit|Buffer|{HOST_ONLY}"
    # NPP reads its constants on the host, and crashes.
    r"|MulDeviceCScale_8u_C4IR"
    # Their time depends on the scene, so they have benchmarks of their own.
    r"|Label|Flood|Watershed|Contours|Hough|HistogramOfGradients|DistanceTransform"
)
SUBSAMPLED = r"CFA|42[02]|411|NV\d\d|P01\d|UYV"
# The first that matches LIBRARY:FUNCTION.
LOOPS = {
    "resize": "Resize", "warp": "Warp|Rotate|Remap", "pyramid": "Pyramid", "mirror": "Mirror", "transpose": "Transpose",
    "demosaic": "CFA", "lookup": "LUT|nppiGamma", "frame": "nppicc:", "median": "Median", "bilateral": "Bilateral",
    "canny": "Canny", "mask": "(Dilate|Erode)(Border)?_|Morph",
    "separable": "Filter(Gauss|Box|Row|Column|Max|Min|Unsharp|Threshold)|SumWindow",
    "convolution": "Filter(Border)?(32f)?_", "window": "nppif:|nppim:|Subpix", "matching": "CrossCorr|SqrDistance",
    "histogram": "Histogram", "integral": "Integral|RectStdDev", "reduce": "nppist:(?!.*Every)", "map": "",
}  # fmt: skip
# The settings that a draw's description shows, if its function takes them.
SHOWN = (
    "oMaskSize", "oKernelSize", "nMaskSize", "eMaskSize", "nFilterTaps", "nRadius", "nRate", "oTplRoiSize", "eBorderType",
    "eInterpolation", "oDstSize", "nXFactor", "nAngle", "flip", "nScaleFactor", "eAlphaOp", "nLevels",
)  # fmt: skip


def loop_of(function: Function) -> str:
    return next(loop for loop, pattern in LOOPS.items() if re.search(pattern, f"{function.library}:{function.name}"))


@dataclass(frozen=True)
class Draw:
    """Everything follows from the function's name and the number."""

    name: str
    number: int

    @classmethod
    def parse(cls, text: str) -> "Draw":
        name, number = text.split(":")
        return cls(f"nppi{name}_Ctx", int(number))

    def __str__(self) -> str:
        return f"{self.name[4:-4]}:{self.number}"

    @property
    def function(self) -> Function:
        return functions()[self.name]

    def dice(self, purpose: str) -> draws.Dice:
        return draws.Dice(f"{self}:{purpose}")

    def whole_groups(self, pixels: int) -> int:
        """NPP does nothing, or less, where pixels that share their chroma are parted."""
        group = 4 if "411" in self.name else 2 if re.search(SUBSAMPLED, self.name) else 1
        return -(-pixels // group) * group

    @cached_property
    def size(self) -> tuple[int, int]:
        dice = self.dice("size")
        pixels, aspect = FEWEST_PIXELS * (MOST_PIXELS / FEWEST_PIXELS) ** dice.unit(), 2 ** dice.real(-0.5, 1)
        any_size = (max(round(math.sqrt(pixels * ratio)), 224) for ratio in (aspect, 1 / aspect))
        width, height = map(self.whole_groups, dice.one_of(dice.one_of(*USUAL_SIZES), any_size))
        return width, height

    @property
    def roi(self) -> tuple[int, int]:
        """A pyramid's ROI is its output, and the draw's size that of the larger layer."""
        return smaller_layer(self.size, self.settings["nRate"]) if "LayerDown" in self.name else self.size

    @cached_property
    def alignment(self) -> int:
        """Of the pitch: tight, or as nppiMalloc pads it."""
        return self.dice("pitch").one_of(1, 512)

    @cached_property
    def offsets(self) -> tuple[int, int]:
        """The columns to the left of the sources' ROI, and of the destinations'."""
        dice = self.dice("offsets")
        first, second = (self.whole_groups(dice.whole(1, 40)) for _ in "sd")
        return dice.one_of((0, 0), (0, 0), (0, 0), (first, first), (first, 0), (first, second))

    @cached_property
    def settings(self) -> dict[str, Any]:
        """They replace those of `draws.values`, which are for small images."""
        dice, library = self.dice("settings"), self.function.library
        if library == "nppig":
            return geometry(dice, self.name, *self.size)
        if library in ("nppif", "nppim"):
            return windows(dice, self.name, self.size)
        if "HistogramEven" in self.name:
            return {"nLevels": dice.one_of(17, 65, 257)}
        if "Threshold" in self.name:  # the other comparisons are refused
            return {"eComparisonOperation": dice.one_of(0, 4)}
        return {"oTplRoiSize": (dice.one_of(*sides_within(math.prod(self.size), 32)),) * 2}


def sides_within(pixels: int, largest: int) -> list[int]:
    return [side for side in (3, 3, 3, 5, 5, 7, 9, 11, 15, 21, 31) if side <= largest and side**2 * pixels <= MOST_TAPS]


def smaller_layer(size: tuple[int, int], rate: float) -> tuple[int, int]:
    return math.ceil(size[0] / rate), math.ceil(size[1] / rate)


def windows(dice: draws.Dice, name: str, size: tuple[int, int]) -> dict[str, Any]:
    sides = sides_within(math.prod(size), 11 if re.search("Median|Bilateral", name) else 21)
    side, other = dice.one_of(*sides), dice.whole(1, max(sides))
    table = window(side) | taps(dice.one_of(*sides_within(0, 11 if "Pyramid" in name else 31)))
    if dice.unit() < 0.2:
        table |= {"oMaskSize": (side, other), "oKernelSize": (side, other), "oAnchor": (side // 2, other // 2)}
    if re.search("Canny|Harris|Adaptive|Vector(Prewitt|Scharr)", name):
        table["eMaskSize"] = 200
    border = dice.one_of(REPLICATE, dice.whole(1, 5))
    table |= {"nRadius": side // 2, "nRate": dice.one_of(2, 2, dice.real(1.2, 3)), "eBorderType": border}
    if "Pyramid" in name:
        table |= {"oSrcOffset": (0, 0), "oSrcSize": size if "Down" in name else smaller_layer(size, table["nRate"])}
    return table


def geometry(dice: draws.Dice, name: str, width: int, height: int) -> dict[str, Any]:
    whole = (0, 0, width, height)
    table = {"oSrcROI": whole, "oSrcRectROI": whole, "oDstROI": whole}
    if "Resize" not in name:
        return table | {"eInterpolation": dice.one_of(NEAREST, LINEAR, LINEAR, CUBIC)}
    ratio = dice.one_of(0.5, dice.one_of(0.25, 1 / 3, 2 / 3, 1.5, 2), 2 ** dice.real(-3, 1.5))
    ratio = min(ratio, math.sqrt(MOST_PIXELS / width / height))
    scaled = (round(width * ratio), round(height * ratio))
    size = dice.one_of(scaled, scaled, scaled, dice.one_of(*USUAL_SIZES[:7]))
    shrinks = size[0] < width and size[1] < height
    return table | {
        "oDstSize": size, "oSmallestDstSize": size, "oDstRectROI": (0, 0, *size), "oDstROI": (0, 0, *size),
        "nMaxWidth": size[0], "nMaxHeight": size[1], "nXFactor": size[0] / width, "nYFactor": size[1] / height,
        "nXShift": 0, "nYShift": 0,
        "eInterpolation": dice.one_of(NEAREST, LINEAR, LINEAR, CUBIC, LANCZOS, SUPER if shrinks else CUBIC),
    }  # fmt: skip


def drawn(seed: int, only: str) -> Iterator[Draw]:
    """Every other function is one that public programs call. `only` is a regex over LOOP:FUNCTION."""
    names = [
        name
        for name, function in functions().items()
        if re.fullmatch(r"nppi\w+_Ctx", name)
        and not re.search(UNTIMED, name)
        and (not only or re.search(only, f"{loop_of(function)}:{name}"))
    ]
    if not names:
        raise SystemExit(f"no function matches {only}")
    used = set((Path(__file__).parent / "lists/used-in-public-programs.txt").read_text().split())
    public = [name for name in names if {name, name.removesuffix("_Ctx")} & used]
    dice = draws.Dice(f"sweep:{seed}")
    for index, among in zip(range(DRAWS_PER_SEED), itertools.cycle((public or names, names))):
        yield Draw(among[dice.whole(0, len(among) - 1)], seed * DRAWS_PER_SEED + index)
